/* The whole graph as a module: its versions, its symbols and its gradients. */
#include "dialect/edit_hash.h"
#include "dialect/verify.h"
#include "graph/names.h"
#include "graph/node_cache.h"
#include "importer/state.h"
#include "transforms/effects.h"

static graphferry_status choose_symbols(importer *im) {
  const graphferry_graph *graph = im->graph;
  name_pool taken = {.memory = im->scratch};
  im->symbols = ARENA_ARRAY(im->scratch, const char *, graph->functions.count);
  TRY_ALLOC(im->error, im->symbols && name_pool_reserve(&taken, "main") &&
                           name_pool_reserve_functions(&taken, graph));
  im->symbols[0] = "main";
  for (size_t id = 1; id < graph->functions.count; id++) {
    const char *name = graph->functions.items[id]->name, *symbol = name;
    bool is_first = graph_find_function(graph, name)->id == id;
    if (im->options->symbols)
      symbol = im->options->symbols[id];
    else if (!is_first || (text_equal(name, "main") && !im->options->tfg))
      symbol = name_pool_take(&taken, name);
    TRY_ALLOC(im->error, im->symbols[id] = symbol);
    if (is_first && symbol != name)
      TRY_ALLOC(im->error, string_map_put(im->scratch, &im->conv.renames, span_of(name), symbol));
  }
  return GRAPHFERRY_OK;
}

/* Each function's gradient, by id. `*in_order` says whether those make up the graph's list. */
static const char **assign_gradients(const importer *im, bool *in_order) {
  const graphferry_graph *graph = im->graph;
  const char **gradients = ARENA_ARRAY(im->scratch, const char *, graph->functions.count);
  size_t previous = 0;
  *in_order = true;
  for (size_t i = 0; gradients && i < graph->gradients.count; i++) {
    const GradientDef *entry = graph->gradients.items[i];
    const graph_function *function = graph_find_function(graph, entry->function_name);
    if (!function || !*entry->gradient_func) {
      *in_order = false;
      continue;
    }
    *in_order &= function->id > previous && !entry->base.n_unknown_fields;
    previous = function->id;
    if (!gradients[function->id]) gradients[function->id] = entry->gradient_func;
  }
  return gradients;
}

const VersionDef *imported_versions(const importer *im) {
  static const VersionDef none = VERSION_DEF__INIT;
  return im->graph->versions ? im->graph->versions : &none;
}

static graphferry_status add_versions(importer *im, MlirOperation module) {
  const VersionDef *versions = imported_versions(im);
  converter *conv = &im->conv;
  MlirAttribute *bad = ARENA_ARRAY(im->scratch, MlirAttribute, versions->n_bad_consumers);
  TRY_ALLOC(im->error, bad);
  for (size_t i = 0; i < versions->n_bad_consumers; i++)
    bad[i] = mlirIntegerAttrGet(conv->i32, versions->bad_consumers[i]);
  MlirNamedAttribute members[] = {
      converter_named(conv, "bad_consumers",
                      mlirArrayAttrGet(conv->context, (intptr_t)versions->n_bad_consumers, bad)),
      converter_named(conv, "min_consumer", mlirIntegerAttrGet(conv->i32, versions->min_consumer)),
      converter_named(conv, "producer", mlirIntegerAttrGet(conv->i32, versions->producer)),
  };
  mlirOperationSetDiscardableAttributeByName(
      module, ref_of_text(VERSIONS_ATTR),
      mlirDictionaryAttrGet(conv->context, COUNT_OF(members), members));
  return GRAPHFERRY_OK;
}

static graphferry_status note_graph_extra_fields(importer *im, bool gradients_in_order) {
  const graphferry_graph *graph = im->graph;
  GraphDef extra = graph->extra_fields ? *graph->extra_fields : (GraphDef)GRAPH_DEF__INIT;
  FunctionDefLibrary library =
      extra.library ? *extra.library : (FunctionDefLibrary)FUNCTION_DEF_LIBRARY__INIT;
  VersionDef versions = VERSION_DEF__INIT;
  extra.n_node = library.n_function = 0;
  library.gradient = graph->gradients.items;
  library.n_gradient = gradients_in_order ? 0 : graph->gradients.count;
  /* An empty `library` field needs a note only if no function implies that it is there. */
  bool is_only_sign = extra.library && graph->functions.count == 1;
  extra.library = is_only_sign || !message_is_empty(&library.base) ? &library : NULL;
  if (graph->versions)
    versions.base = graph->versions->base;
  else
    TRY(draft_omit(im, "versions"));
  extra.versions = versions.base.n_unknown_fields ? &versions : NULL;
  return draft_note_extra_fields(im, &extra.base);
}

static graphferry_status append_function(importer *im, const char *gradient, MlirModule module) {
  bool is_tfg = im->options->tfg;
  MlirRegion region = mlirRegionCreate();
  MlirBlock block = mlirBlockCreate(0, NULL, NULL);
  mlirRegionAppendOwnedBlock(region, block);
  graphferry_status status = (is_tfg ? import_tfg_function : import_function)(im, gradient, block);
  if (status != GRAPHFERRY_OK) {
    mlirRegionDestroy(region);
    return graph_blame(im->error, status, im->function, NULL);
  }
  op_parts parts = {.name = !is_tfg              ? "func.func"
                            : im->function->name ? "tfg.func"
                                                 : "tfg.graph",
                    .location = draft_location(im, NULL, 0),
                    .attributes = &im->draft.attributes,
                    .region = region};
  mlirBlockAppendOwnedOperation(mlirModuleGetBody(module), build_op(im, &parts));
  return GRAPHFERRY_OK;
}

static graphferry_status fill_module(importer *im, MlirModule module) {
  const graphferry_graph *graph = im->graph;
  bool gradients_in_order;
  const char **gradients = assign_gradients(im, &gradients_in_order);
  im->node_cache = ARENA_ARRAY(im->scratch, struct drafted_node *, NODE_CACHE_SLOTS);
  TRY_ALLOC(im->error,
            gradients && im->node_cache && reserve_node_names(im) &&
                index_traces(im->scratch,
                             graph->extra_fields ? graph->extra_fields->debug_info : NULL,
                             &im->own_traces) &&
                index_traces(im->scratch, im->options->debug_info, &im->other_traces));
  TRY(choose_symbols(im));
  for (size_t id = 0; id < graph->functions.count; id++) {
    im->function = graph->functions.items[id];
    TRY(append_function(im, gradients[id], module));
  }

  MlirOperation op = mlirModuleGetOperation(module);
  if (!im->options->tfg) TRY(add_versions(im, op));
  draft_reset(im);
  im->draft.notes.values[NOTE_FORMAT] = converter_int(&im->conv, NOTES_FORMAT);
  if (!im->options->lossy)
    im->draft.notes.values[NOTE_EDIT_HASH] =
        converter_int(&im->conv, graph_edit_hash(graph, EDIT_HASH_WHOLE));
  TRY(note_graph_extra_fields(im, gradients_in_order));
  mlirOperationSetLocation(op, draft_location(im, NULL, 0));
  return module_verify(module, im->options->tables, im->error);
}

graphferry_status import_graph(MlirContext context, const graphferry_graph *graph,
                               const import_options *options, MlirModule *out,
                               graphferry_error *error) {
  *out = (MlirModule){NULL};
  SCOPED_ARENA scratch = arena_create();
  TRY_ALLOC(error, scratch);
  importer im = {.graph = graph,
                 .options = options,
                 .error = error,
                 .scratch = scratch,
                 .conv = {.context = context,
                          .memory = scratch,
                          .scratch = scratch,
                          .tables = options->tables,
                          .is_tfg = options->tfg,
                          .error = error},
                 .derive.memory = scratch,
                 .refs_change = !options->lossy && graph_any_node(graph, node_writes_a_ref),
                 .unknown = mlirLocationUnknownGet(context)};
  converter_open(&im.conv);
  MlirModule module = mlirModuleCreateEmpty(im.unknown);
  graphferry_status status = fill_module(&im, module);
  converter_close(&im.conv);
  if (status == GRAPHFERRY_OK)
    *out = module;
  else
    mlirModuleDestroy(module);
  return status;
}
