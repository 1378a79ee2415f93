/* TensorFlow's custom syntax for the TFG dialect. */
#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>

#include "mlir_io/text/reader.h"
#include "mlir_io/tfg_ops.h"

static const MlirType any_type = {NULL};

static size_t use_count(const reader *r, const op_state *state) {
  return r->names.count - state->first_use;
}

/* `(%a, %b) [%c]`, or either, or neither. `*data` is the number of the op's uses but the controls.
 */
static graphferry_status read_operands(reader *r, const op_state *state, size_t *data) {
  if (accept_text(r, "(")) {
    TRY(read_uses(r));
    EXPECT(r, ")");
  }
  *data = use_count(r, state);
  if (!accept_text(r, "[")) return GRAPHFERRY_OK;
  TRY(read_uses(r));
  EXPECT(r, "]");
  return GRAPHFERRY_OK;
}

static graphferry_status read_one_use(reader *r) {
  const char *start = r->cursor.at;
  size_t before = r->names.count;
  TRY(read_uses(r));
  return r->names.count == before + 1 ? GRAPHFERRY_OK
                                      : syntax_error(r, start, "expected one value");
}

/* Resolves the op's uses: `data` of them as `types` says, and the others as controls. */
static graphferry_status resolve_operands(reader *r, const op_state *state, size_t data,
                                          signature types) {
  if (types.inputs != data)
    return syntax_error(r, state->start.at, "this op has %zu data operands, but types for %zu",
                        data, types.inputs);
  for (size_t i = 0; i < use_count(r, state); i++)
    TRY(resolve_use(r, r->names.items[state->first_use + i],
                    i < data ? types.types[i] : r->tfg_control));
  for (size_t i = 0; i < types.results; i++) PUSH(r, results, types.types[data + i]);
  return GRAPHFERRY_OK;
}

static graphferry_status read_bracketed_types(reader *r) {
  if (!accept_text(r, "(")) return read_type_list(r);
  if (peek(r) != ')') TRY(read_type_list(r));
  EXPECT(r, ")");
  return GRAPHFERRY_OK;
}

/* `: a, b`, `: (a, b)` or `: (a, b) -> (c)`, or nothing. The operands' types start at `first` in
 * `r->types`. */
static graphferry_status read_types(reader *r, const op_state *state, size_t data, size_t first) {
  bool has_types = accept_text(r, ":");
  if (has_types) TRY(read_bracketed_types(r));
  size_t inputs = r->types.count - first;
  if (has_types && accept_text(r, "->")) TRY(read_bracketed_types(r));
  size_t count = r->types.count - first;
  r->types.count = first;
  return resolve_operands(
      r, state, data, (signature){count ? r->types.items + first : NULL, inputs, count - inputs});
}

static graphferry_status read_node_form(reader *r, op_state *state) {
  size_t data;
  TRY(read_operands(r, state, &data));
  for (size_t i = 0; i < TFG_KEYWORD_COUNT; i++) {
    if (!accept_word(r, tfg_keywords[i].keyword)) continue;
    EXPECT(r, "(");
    TRY(read_string_as(r, state, tfg_keywords[i].attribute));
    EXPECT(r, ")");
  }
  TRY(read_optional_attributes(r, state));
  if (!span_starts_with(rest_of_input(r), ": (")) return read_types(r, state, data, r->types.count);
  signature types;
  EXPECT(r, ":");
  TRY(read_op_signature(r, state, &types));
  return resolve_operands(r, state, data, types);
}

/* Its first block takes `r->arguments`, unless the text gives it a label. */
static graphferry_status read_region(reader *r) {
  region_scope scope;
  TRY(open_region(r, &scope));
  scope.implies_tfg = true;
  if (r->arguments.count) TRY(start_block(r));
  TRY(read_blocks(r));
  if (!scope.block.ptr) TRY(start_block(r));
  return close_region(r);
}

static graphferry_status add_segments(reader *r, op_state *state, size_t singles, size_t data) {
  int32_t sizes[TFG_FOR_BOUNDS + 2] = {1, 1, 1};
  sizes[singles] = (int32_t)(data - singles);
  sizes[singles + 1] = (int32_t)(use_count(r, state) - data);
  return add_attribute(r, state, TFG_SEGMENTS_ATTR,
                       mlirDenseI32ArrayGet(r->context, (intptr_t)singles + 2, sizes));
}

/* The text has the bounds last, and the op has them first. */
static graphferry_status read_bounds(reader *r, const op_state *state) {
  static const char *const words[TFG_FOR_BOUNDS][2] = {
      {"from", "'from'"}, {"to", "'to'"}, {"by", "'by'"}};
  for (size_t i = 0; i < TFG_FOR_BOUNDS; i++) {
    if (!accept_word(r, words[i][0])) return expected(r, words[i][1]);
    TRY(read_one_use(r));
    value_name *place = r->names.items + state->first_use + i,
               bound = r->names.items[r->names.count - 1];
    memmove(place + 1, place, (use_count(r, state) - i - 1) * sizeof *place);
    *place = bound;
  }
  return GRAPHFERRY_OK;
}

static graphferry_status read_region_form(reader *r, op_state *state, tfg_kind kind) {
  size_t data, bounds = kind == TFG_FOR ? TFG_FOR_BOUNDS : 0;
  bool is_loop = kind == TFG_WHILE || kind == TFG_FOR;
  if (!is_loop) TRY(read_one_use(r));
  TRY(read_operands(r, state, &data));
  if (bounds) TRY(read_bounds(r, state));
  if (kind == TFG_IF && !accept_word(r, "then")) return expected(r, "'then'");
  TRY(read_region(r));
  if (kind == TFG_IF && !accept_word(r, "else")) return expected(r, "'else'");
  if (kind == TFG_WHILE && !accept_word(r, "do")) return expected(r, "'do'");
  if (kind == TFG_IF || kind == TFG_WHILE) TRY(read_region(r));
  while (kind == TFG_CASE && accept_text(r, ",")) TRY(read_region(r));
  TRY(read_optional_attributes(r, state));
  if (is_loop) TRY(add_segments(r, state, bounds, bounds + data));
  return read_types(r, state, bounds + data, r->types.count);
}

/* A yield, or a condition, which starts with `%predicate : type`. */
static graphferry_status read_yield_form(reader *r, op_state *state, bool is_condition) {
  size_t data, first = r->types.count;
  if (is_condition) {
    MlirType type;
    TRY(read_one_use(r));
    EXPECT(r, ":");
    TRY(read_type(r, &type));
    PUSH(r, types, type);
  }
  TRY(read_operands(r, state, &data));
  TRY(read_optional_attributes(r, state));
  TRY(add_segments(r, state, is_condition, data));
  return read_types(r, state, data, first);
}

/* Pushes the dictionary at the cursor, or an empty one, on `r->elements`. */
static graphferry_status push_optional_dictionary(reader *r) {
  MlirAttribute dictionary = mlirDictionaryAttrGet(r->context, 0, NULL);
  if (peek(r) == '{') TRY(read_attribute(r, &dictionary));
  PUSH(r, elements, dictionary);
  return GRAPHFERRY_OK;
}

/* Adds `r->elements` as a list, and leaves them empty. */
static graphferry_status add_list(reader *r, op_state *state, const char *name) {
  MlirAttribute list = mlirArrayAttrGet(r->context, (intptr_t)r->elements.count, r->elements.items);
  r->elements.count = 0;
  return add_attribute(r, state, name, list);
}

static graphferry_status read_return_form(reader *r, op_state *state) {
  if (accept_text(r, "(")) {
    TRY(read_uses(r));
    EXPECT(r, ")");
  }
  size_t data = use_count(r, state);
  if (accept_text(r, "[")) {
    for (bool more = peek(r) != ']'; more; more = accept_text(r, ",")) {
      size_t before = r->names.count;
      if (peek(r) != '%') return expected(r, "a value");
      TRY(read_uses(r));
      while (++before < r->names.count)
        PUSH(r, elements, mlirDictionaryAttrGet(r->context, 0, NULL));
      TRY(push_optional_dictionary(r));
    }
    EXPECT(r, "]");
  }
  TRY(add_list(r, state, TFG_CONTROL_RETURNS_ATTR));
  TRY(read_optional_attributes(r, state));
  return read_types(r, state, data, r->types.count);
}

static graphferry_status read_get_result_form(reader *r, op_state *state) {
  uint32_t number;
  MlirType tensor = tfg_generic_type(r->context);
  EXPECT(r, "(");
  TRY(read_one_use(r));
  EXPECT(r, ")");
  TRY(read_string_as(r, state, "name"));
  EXPECT(r, ":");
  TRY(read_number(r, &number));
  TRY(add_attribute(r, state, "number",
                    mlirIntegerAttrGet(mlirIntegerTypeGet(r->context, 32), number)));
  TRY(read_optional_attributes(r, state));
  return resolve_operands(r, state, 1, (signature){(MlirType[]){any_type, tensor}, 1, 1});
}

/* `%a: type {attributes}` stands for two arguments, `%a` and its control `%a.ctl`. */
static graphferry_status read_function_argument(reader *r) {
  if (peek(r) != '%') return expected(r, "a value");
  TRY(read_argument(r, true));
  block_argument data = r->arguments.items[r->arguments.count - 1];
  const char *control = arena_format(r->memory, "%.*s.ctl", (int)data.name.size, data.name.data);
  TRY_ALLOC(r->error, control);
  PUSH(r, arguments, (block_argument){.name = span_of(control), .type = r->tfg_control});
  PUSH(r, elements,
       mlirDictionaryAttrGet(r->context, (intptr_t)data.attributes.count, data.attributes.items));
  PUSH(r, elements, mlirDictionaryAttrGet(r->context, 0, NULL));
  PUSH(r, types, data.type);
  PUSH(r, types, r->tfg_control);
  return GRAPHFERRY_OK;
}

static graphferry_status read_function_results(reader *r) {
  bool is_bracketed = accept_text(r, "(");
  for (bool more = peek(r) != ')'; more; more = is_bracketed && accept_text(r, ",")) {
    MlirType type;
    TRY(read_type(r, &type));
    PUSH(r, types, type);
    if (is_bracketed)
      TRY(push_optional_dictionary(r));
    else
      PUSH(r, elements, mlirDictionaryAttrGet(r->context, 0, NULL));
  }
  if (is_bracketed) EXPECT(r, ")");
  return GRAPHFERRY_OK;
}

static graphferry_status read_function_head(reader *r, op_state *state) {
  TRY(read_visibility(r, state));
  if (accept_word(r, "generic"))
    TRY(add_attribute(r, state, "generic", mlirUnitAttrGet(r->context)));
  TRY(read_own_name(r, state));
  size_t first = r->types.count;
  EXPECT(r, "(");
  for (bool more = peek(r) != ')'; more; more = accept_text(r, ",")) TRY(read_function_argument(r));
  EXPECT(r, ")");
  TRY(add_list(r, state, "arg_attrs"));
  intptr_t inputs = (intptr_t)(r->types.count - first);
  if (accept_text(r, "->")) TRY(read_function_results(r));
  TRY(add_list(r, state, "res_attrs"));
  intptr_t results = (intptr_t)(r->types.count - first) - inputs;
  const MlirType *types = inputs + results ? r->types.items + first : &any_type;
  r->types.count = first;
  return add_attribute(
      r, state, "function_type",
      mlirTypeAttrGet(mlirFunctionTypeGet(r->context, inputs, types, results, types + inputs)));
}

static graphferry_status read_graph_or_function(reader *r, op_state *state, tfg_kind kind) {
  size_t forward_uses = r->values.forward_uses.count;
  MlirAttribute version;
  if (kind == TFG_FUNCTION) {
    TRY(read_function_head(r, state));
  } else {
    if (peek(r) != '#')
      return expected(r, "a version, as in #tf_type.version<producer = 0, min_consumer = 0>");
    TRY(read_attribute(r, &version));
    TRY(add_attribute(r, state, "version", version));
  }
  if (accept_word(r, "attributes")) TRY(read_optional_attributes(r, state));
  TRY(read_region(r));
  return check_forward_uses(r, forward_uses);
}

/* A node's name is among them, so the whole never repeats, but most entries do. */
graphferry_status read_tfg_attributes(reader *r, op_state *state) {
  op_cache *cache = state->cache;
  if (!cache->entries)
    TRY_ALLOC(r->error, cache->entries = ARENA_ARRAY(r->memory, recent_entry, RECENT_ENTRIES));
  state->attribute_sources++;
  return push_entries(r, cache->entries);
}

graphferry_status name_tfg_op(reader *r, span *name) {
  if (!r->scope->implies_tfg || span_find(*name, '.') < name->size) return GRAPHFERRY_OK;
  r->text.size = 0;
  writer_text(&r->text, TFG_PREFIX);
  writer_span(&r->text, *name);
  *name = writer_contents(&r->text);
  return writer_finish(&r->text, r->error);
}

graphferry_status read_tfg_form(reader *r, op_state *state) {
  tfg_kind kind = tfg_kind_named(state->cache->name);
  if (!r->tfg_control.ptr) r->tfg_control = tfg_control_type(r->context);
  switch (kind) {
  case TFG_GRAPH:
  case TFG_FUNCTION: return read_graph_or_function(r, state, kind);
  case TFG_GET_RESULT: return read_get_result_form(r, state);
  case TFG_RETURN: return read_return_form(r, state);
  case TFG_YIELD:
  case TFG_CONDITION: return read_yield_form(r, state, kind == TFG_CONDITION);
  default:
    TRY(kind == TFG_NODE ? read_node_form(r, state) : read_region_form(r, state, kind));
    PUSH(r, results, r->tfg_control);
    return GRAPHFERRY_OK;
  }
}
