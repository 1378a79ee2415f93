/* The reader's entry points, and what lies outside any op. */
#include <mlir-c/BuiltinTypes.h>

#include "mlir_io/text/read_file.h"
#include "mlir_io/text/reader.h"
#include "support/escape.h"

static graphferry_status start_reader(reader *r, MlirContext context, span input,
                                      graphferry_error *error) {
  if (!input.size) input.data = "";
  *r = (reader){.context = context,
                .input = input,
                .end = input.data + input.size,
                .cursor = {.line_start = input.data, .line = 1},
                .memory = arena_create(),
                .error = error,
                .unknown = mlirLocationUnknownGet(context),
                .i64 = mlirIntegerTypeGet(context, 64)};
  TRY_ALLOC(error, r->memory);
  diagnostics_start(&r->diagnostics, context);
  advance_to(r, input.data);
  return GRAPHFERRY_OK;
}

/* Ops may use values of other regions, so all uses must be dropped before any op is destroyed.
 * Destroying a region does that for its contents, so move them all into one. */
static void destroy_regions(reader *r) {
  if (r->regions.count > 1) {
    MlirOperationState holder = mlirOperationStateGet(ref_of_text("unread.op"), r->unknown);
    mlirOperationStateAddOwnedRegions(&holder, (intptr_t)r->regions.count - 1,
                                      r->regions.items + 1);
    mlirBlockAppendOwnedOperation(mlirRegionGetFirstBlock(r->regions.items[0]),
                                  mlirOperationCreate(&holder));
  }
  if (r->regions.count) mlirRegionDestroy(r->regions.items[0]);
  if (r->values.placeholders.ptr) mlirBlockDestroy(r->values.placeholders);
}

static void stop_reader(reader *r) {
  destroy_regions(r);
  diagnostics_stop(&r->diagnostics);
  if (r->upstream.ptr) mlirContextDestroy(r->upstream);
  writer_release(&r->text);
  writer_release(&r->elements_read);
  arena_destroy(r->memory);
}

/* The file's one module, or a new one around its ops. */
static MlirModule take_module(reader *r, const region_scope *file) {
  MlirOperationState state =
      mlirOperationStateGet(ref_of_span(op_kind_name(OP_MODULE)), r->unknown);
  mlirOperationStateAddOwnedRegions(&state, 1, &file->region);
  r->regions.count = 0;
  return module_unwrap(mlirModuleFromOperation(mlirOperationCreate(&state)));
}

/* Untouched pages cost nothing, while growing a vector in an arena keeps every old copy. */
static graphferry_status reserve_for_ops(reader *r) {
  enum { BYTES_PER_OP = 100, MOST_RESERVED = 4 << 20 };
  size_t ops = r->input.size / BYTES_PER_OP;
  if (ops > MOST_RESERVED) ops = MOST_RESERVED;
  TRY_ALLOC(r->error, !r->sources || op_sources_reserve(r->sources, ops));
  TRY_ALLOC(r->error, VECTOR_GUESS(r->memory, &r->values.bindings, ops / 2));
  return GRAPHFERRY_OK;
}

static graphferry_status read_file(reader *r, MlirModule *out) {
  region_scope file;
  TRY(reserve_for_ops(r));
  TRY(open_region(r, &file));
  TRY(start_block(r));
  while (peek(r) >= 0) {
    if (peek(r) == '#' || peek(r) == '!')
      TRY(read_alias_definition(r));
    else
      TRY(span_starts_with(rest_of_input(r), "{-#") ? read_file_metadata(r) : read_op(r));
  }
  TRY(close_region(r));
  TRY(check_forward_uses(r, 0));
  TRY(resolve_deferred_locations(r));
  *out = take_module(r, &file);
  return GRAPHFERRY_OK;
}

graphferry_status module_read_text(MlirContext context, span input,
                                   const module_read_options *options, MlirModule *out,
                                   graphferry_error *error) {
  reader r;
  TRY(start_reader(&r, context, without_byte_order_mark(input), error));
  r.store = r.weights = side_tables_weights(options->tables);
  r.sources = side_tables_sources(options->tables);
  r.unwraps_islands = options->unwraps_islands && r.sources;
  r.is_mapped = options->is_mapped;
  r.cursor.line += options->lines_before;
  r.executor = executor_types_of(context);
  graphferry_status status = read_file(&r, out);
  stop_reader(&r);
  if (status != GRAPHFERRY_OK && error && error->position.line)
    error->position.line += options->lines_before;
  return status;
}

graphferry_status attribute_read(MlirContext context, span text, MlirAttribute *out,
                                 graphferry_error *error) {
  reader r;
  TRY(start_reader(&r, context, text, error));
  graphferry_status status = read_attribute(&r, out);
  if (status == GRAPHFERRY_OK && peek(&r) >= 0) status = expected(&r, "nothing more");
  if (status != GRAPHFERRY_OK && error) error->position = NO_POSITION;
  stop_reader(&r);
  return status;
}
