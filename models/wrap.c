/* Wraps a graph that has inputs and outputs as a model that a server can load. */
#include "graph/graph_def.h"
#include "graph/names.h"
#include "graph/order.h"
#include "graph/resolve.h"
#include "models/build.h"
#include "models/freeze/freeze.h"
#include "models/variables.h"
#include "transforms/entry/placeholders.h"
#include "transforms/replace_op.h"

typedef struct wrapper {
  graphferry_graph *graph;
  graph_function *main;
  name_pool names;
  node_list inputs;    /* In the end, Placeholders. */
  name_list keys;      /* Of the inputs, then of the results. */
  name_list results;   /* The tensors. */
  graph_node *init_op; /* May be NULL. */
  bool *initializes;   /* By id, whether the init op runs the node. */
} wrapper;

static bool add_key(wrapper *wrap, name_pool *taken, const char *tensor) {
  const char *key = signature_key_of(taken, tensor);
  return key && VECTOR_PUSH(wrap->graph->memory, &wrap->keys, key);
}

/* A Placeholder that the cut did not name must be fed all the same. */
static bool list_tensors(wrapper *wrap) {
  arena *memory = wrap->graph->memory;
  name_pool input_keys = {.memory = memory}, output_keys = {.memory = memory};
  for (size_t id = 0; id < function_size(wrap->main); id++) {
    graph_node *node = function_node(wrap->main, id);
    if ((node->kind == NODE_ARGUMENT || node_has_trait(node, TRAIT_PLACEHOLDER)) &&
        !(VECTOR_PUSH(memory, &wrap->inputs, node) && add_key(wrap, &input_keys, node->name)))
      return false;
  }
  for (size_t i = 0; i < wrap->main->results.count; i++) {
    graph_result *result = &wrap->main->results.items[i];
    span node;
    uint32_t port;
    tensor_name_split(span_of(result->name), &node, &port);
    const char *legal = name_for_new_node(memory, node);
    if (!legal || !add_key(wrap, &output_keys, result->name) ||
        !(result->name = arena_format(memory, "%s:%u", legal, port)) ||
        !VECTOR_PUSH(memory, &wrap->results, result->name))
      return false;
  }
  return true;
}

static graph_node *add_node(wrapper *wrap, const char *name) {
  name = name_pool_take(&wrap->names, name);
  return name ? graph_add_node(wrap->graph, wrap->main, name, "NoOp") : NULL;
}

/* Flags, by id, the nodes that need an input. NULL without memory. */
static bool *mark_fed(const wrapper *wrap) {
  arena *memory = wrap->graph->memory;
  bool *fed = ARENA_ARRAY(memory, bool, function_size(wrap->main));
  node_list order = {0};
  if (!fed || !graph_sort(memory, wrap->main, &order, NULL)) return NULL;
  for (size_t i = 0; i < wrap->inputs.count; i++) fed[wrap->inputs.items[i]->id] = true;
  for (size_t i = 0; i < order.count; i++) {
    const graph_node *node = order.items[i];
    for (size_t k = 0; k < node_predecessor_count(node); k++)
      fed[node->id] |= fed[node_predecessor(node, k)->id];
  }
  return fed;
}

/* A signature has only tensors. A NoOp that needs no input, such as init_tables, runs once when the
 * model is loaded. The outputs wait for every other control result. */
static bool place_control_results(wrapper *wrap) {
  graph_function *main = wrap->main;
  const bool *fed = mark_fed(wrap);
  graph_node *effects = NULL;
  if (!fed || !name_pool_reserve_nodes(&wrap->names, main)) return false;
  for (size_t i = 0; i < main->control_results.count; i++) {
    graph_node *node = main->control_results.items[i].node;
    bool initializes = node_has_trait(node, TRAIT_NO_OP) && !fed[node->id];
    graph_node **group = initializes ? &wrap->init_op : &effects;
    if (!*group && !(*group = add_node(wrap, initializes ? "init_op" : "control_outputs")))
      return false;
    if (!graph_add_control(wrap->graph, *group, node)) return false;
  }
  main->control_results.count = 0;
  for (size_t i = 0; effects && i < main->results.count; i++) {
    graph_result *result = &main->results.items[i];
    graph_node *after = add_node(wrap, "after_control_outputs");
    if (!after ||
        !node_replace_with_identity(wrap->graph, after, result->source, result_dtype(result)) ||
        !graph_add_control(wrap->graph, after, effects))
      return false;
    result->source = (graph_edge){.node = after};
  }
  return true;
}

/* Nothing would give a variable its value, unless the init op takes it. */
static graphferry_status refuse_variables(wrapper *wrap, graphferry_error *error) {
  bool *initialized = wrap->initializes =
      ARENA_ARRAY(wrap->graph->memory, bool, function_size(wrap->main));
  TRY_ALLOC(error, initialized);
  if (wrap->init_op) initialized[wrap->init_op->id] = true;
  TRY_ALLOC(error, graph_mark_dependencies(wrap->graph->memory, wrap->main, initialized));
  for (size_t i = 0; i < wrap->main->nodes.count; i++) {
    const graph_node *node = wrap->main->nodes.items[i];
    if (node_is_variable(node) && !initialized[node->id])
      return error_set(error, GRAPHFERRY_UNSUPPORTED,
                       "variable '%s' would have no value in the SavedModel; give the graph's "
                       "`checkpoint`, or name its initializer as a control output",
                       node->name);
  }
  return GRAPHFERRY_OK;
}

static graph_node *keep_for_signature(wrapper *wrap, graph_node *path) {
  graphferry_graph *graph = wrap->graph;
  graph_node *variable = add_node(wrap, "asset_path/variable"),
             *assign = add_node(wrap, "asset_path/assign");
  graph_node *read = add_node(wrap, "asset_path/read");
  if (!wrap->init_op) wrap->init_op = add_node(wrap, "init_op");
  return variable && assign && read && wrap->init_op &&
                 asset_keep_in_variable(graph, path, variable, assign, read) &&
                 graph_add_control(graph, wrap->init_op, assign)
             ? read
             : NULL;
}

/* Makes the files that a frozen graph opens assets again. */
static bool add_assets(wrapper *wrap, MetaGraphDef *meta) {
  arena *memory = wrap->graph->memory;
  pointer_map reads = {0};
  size_t count = wrap->main->nodes.count;
  for (size_t i = 0; i < count; i++) {
    graph_node *node = wrap->main->nodes.items[i];
    span file = attr_as_string(attr_find(node->attrs, ASSET_FILE_KEY));
    if (!file.size) continue;
    model_asset asset = {arena_text(memory, file), arena_format(memory, "%s:0", node->name)};
    graph_node *read = keep_for_signature(wrap, node);
    if (!asset.file || !read || !meta_graph_add_asset(memory, meta, asset) ||
        !pointer_map_put(memory, &reads, node, read))
      return false;
  }
  for (size_t i = 0; reads.count && i < count; i++) {
    graph_node *node = wrap->main->nodes.items[i];
    for (size_t k = 0; !wrap->initializes[node->id] && k < node->inputs.count; k++) {
      graph_node *read = pointer_map_get(&reads, node->inputs.items[k].node);
      if (read) node->inputs.items[k].node = read;
    }
  }
  return true;
}

graphferry_status model_wrap(graphferry_graph *graph, const graphferry_listener *listener,
                             graphferry_model **out, graphferry_error *error) {
  arena *memory = graph->memory;
  wrapper wrap = {.graph = graph, .main = graph_main(graph), .names.memory = memory};
  if (!wrap.main->results.count)
    return error_set(
        error, GRAPHFERRY_INVALID_ARGUMENT,
        "a SavedModel needs a signature; name the tensors that it gives with `outputs`");
  TRY_ALLOC(error, list_tensors(&wrap) && place_control_results(&wrap));
  TRY(graph_resolve_function(graph, wrap.main, error));
  TRY(refuse_variables(&wrap, error));

  const value_type *types = infer_result_types(memory, graph);
  MetaGraphDef *meta = meta_graph_create(memory, (graphferry_strings){0});
  SignatureDef *signature =
      meta ? meta_graph_add_signature(memory, meta, "serving_default", PREDICT_METHOD) : NULL;
  TRY_ALLOC(error, types && signature && add_assets(&wrap, meta));
  TRY(graph_resolve_function(graph, wrap.main, error));
  TRY(entry_to_placeholders(graph, listener, error));
  const char *const *key = wrap.keys.items;
  for (size_t i = 0; i < wrap.inputs.count; i++) {
    const graph_node *node = wrap.inputs.items[i];
    signature_tensor input = {*key++, arena_format(memory, "%s:0", node->name), *node->outputs};
    TRY_ALLOC(error, signature_add(memory, signature, false, input));
  }
  for (size_t i = 0; i < wrap.results.count; i++)
    TRY_ALLOC(error, signature_add(memory, signature, true,
                                   (signature_tensor){*key++, wrap.results.items[i], types[i]}));
  if (wrap.init_op) TRY_ALLOC(error, meta_graph_set_init_op(memory, meta, wrap.init_op->name));
  return model_create(graph, meta, out, error);
}
