/* Prepares the variables that become inputs and outputs. uses.c then passes their values along. It
 * needs a resource variable and one order for each function, so refs become resources here, and v1
 * control flow is functionalized after this. */
#include "graph/order.h"
#include "graph/resolve.h"
#include "models/freeze/freezer.h"
#include "models/variables.h"
#include "transforms/replace_op.h"
#include "transforms/rewriter.h"

typedef struct ref_converter {
  rewriter rewrite;
  name_pool *names;
  const variable *
      *handles;     /* By node id: the variable whose ref it gave, and now gives the handle of. */
  bool *is_awaited; /* By node id: a control edge or a result leads from it. */
} ref_converter;

static const variable *handle_in(const ref_converter *refs, graph_edge edge) {
  return edge.node->kind == NODE_MERGE && edge.port ? NULL : refs->handles[edge.node->id];
}

static void give_handle(ref_converter *refs, const char *op, const variable *carried) {
  rewriter *rewrite = &refs->rewrite;
  rewrite->node->op = op;
  rewrite_set(rewrite, "T", attr_type(rewrite->graph->memory, DT(RESOURCE)));
  rewrite_unset(rewrite, "_output_shapes");
  refs->handles[rewrite->node->id] = carried;
}

/* A read for one input, which happens when the node would have run. */
static void add_read(ref_converter *refs, size_t input, const variable *carried) {
  rewriter *rewrite = &refs->rewrite;
  graph_node *reader = rewrite->node;
  graph_edge value = rewrite_emit_with(rewrite, "ReadVariableOp", "dtype",
                                       attr_type(rewrite->graph->memory, carried->type.dtype),
                                       EDGES(reader->inputs.items[input]));
  rewrite->node = value.node;
  for (size_t k = 0; k < reader->inputs.count && reader->kind != NODE_MERGE; k++)
    if (k != input && reader->inputs.items[k].node->kind != NODE_ARGUMENT)
      rewrite_wait_for(rewrite, reader->inputs.items[k]);
  rewrite->node = reader;
  reader->inputs.items[input] = value;
}

/* The write moves to a new node, and the old one hands on the handle once that is done. */
static void convert_write(ref_converter *refs, const variable *carried) {
  rewriter *rewrite = &refs->rewrite;
  graph_node *node = rewrite->node;
  arena *memory = rewrite->graph->memory;
  graph_edge handle = rewrite_input(rewrite, 0);
  graph_node *write = graph_add_node(
      rewrite->graph, rewrite->function,
      name_pool_take(refs->names, arena_format(memory, "%s/write", node->name)), "NoOp");
  if (!rewrite_require(rewrite, write && write->name) || !write) return;
  write->device = node->device;
  write->op = arena_format(
      memory, span_starts_with(span_of(node->op), "Assign") ? "%sVariableOp" : "Resource%s",
      node->op);
  write->attrs = node->attrs;
  write->inputs = node->inputs;
  write->controls = node->controls;
  memset(&node->inputs, 0, sizeof node->inputs);
  node->controls = (node_list){0};
  rewrite_require(
      rewrite,
      write->op &&
          attr_set(memory, &write->attrs, "dtype", attr_type(memory, carried->type.dtype)) &&
          node_replace_with_identity(rewrite->graph, node, handle, DT(RESOURCE)) &&
          graph_add_control(rewrite->graph, node, write));
  refs->handles[node->id] = carried;
}

/* An Identity of a ref shares the variable's buffer, as do a Switch and an Enter of that. Unless an
 * edge says when it runs, it is its readers that read the variable. */
static bool shares_buffer(const ref_converter *refs, const graph_node *node, size_t input) {
  if (node_has_trait(node, TRAIT_IDENTITY))
    return !node->controls.count && !refs->is_awaited[node->id];
  return (node->kind == NODE_SWITCH && input == 0) ||
         (node->kind == NODE_ENTER && attr_as_bool(node_attr(node, "is_constant"), false));
}

static void convert_user(ref_converter *refs) {
  graph_node *node = refs->rewrite.node;
  const variable *first = NULL;
  variable_use use = {.kind = USE_VALUE};
  for (size_t k = 0; k < node->inputs.count; k++) {
    const variable *carried = handle_in(refs, node->inputs.items[k]);
    if (!carried) continue;
    variable_use own = variable_use_of(node, k, true);
    if (own.kind == USE_VALUE && shares_buffer(refs, node, k))
      own = (variable_use){USE_FORWARD, node->op, 0};
    if (own.kind == USE_VALUE) add_read(refs, k, carried);
    if (first || own.kind == USE_VALUE) continue;
    first = carried;
    use = own;
  }
  if (use.kind == USE_FORWARD) give_handle(refs, use.plain_op, first);
  if (use.kind == USE_READ) rewrite_rename(&refs->rewrite, "VarIsInitializedOp");
  if (use.kind == USE_WRITE) convert_write(refs, first);
}

static graphferry_status convert_refs(freezer *freeze, ref_converter *refs) {
  graph_function *main = freeze->main;
  node_list order;
  TRY_ALLOC(freeze->error,
            graph_sort(freeze->scratch, main, &order, NULL) &&
                (refs->is_awaited = ARENA_ARRAY(freeze->scratch, bool, function_size(main))));
  for (size_t i = 0; i < order.count; i++)
    for (size_t k = 0; k < order.items[i]->controls.count; k++)
      refs->is_awaited[order.items[i]->controls.items[k]->id] = true;
  for (size_t i = 0; i < order.count && refs->rewrite.status == GRAPHFERRY_OK; i++) {
    refs->rewrite.node = order.items[i];
    convert_user(refs);
  }
  for (size_t i = 0; i < main->results.count; i++) {
    graph_edge *source = &main->results.items[i].source;
    const variable *carried = handle_in(refs, *source);
    refs->rewrite.node = source->node;
    if (carried)
      *source =
          rewrite_emit_with(&refs->rewrite, "ReadVariableOp", "dtype",
                            attr_type(freeze->graph->memory, carried->type.dtype), EDGES(*source));
  }
  return refs->rewrite.status;
}

/* The variable's node hands on the new argument, which takes its name unless an input or output has
 * that. */
static bool add_state_argument(freezer *freeze, const name_pool *entry_names, variable *state) {
  graph_node *node = state->node;
  const char *name = name_pool_has(entry_names, node->name)
                         ? name_pool_take(&freeze->names, node->name)
                         : node->name;
  if (!name) return false;
  state->argument =
      graph_add_argument(freeze->graph, freeze->main, name, (value_type){.dtype = DT(RESOURCE)});
  node->name =
      name_pool_take(&freeze->names, arena_format(freeze->graph->memory, "%s/handle", name));
  return state->argument && node->name &&
         node_replace_with_identity(freeze->graph, node, (graph_edge){.node = state->argument},
                                    DT(RESOURCE)) &&
         pointer_map_put(freeze->scratch, &freeze->bypassable, node, node);
}

static bool add_state_arguments(freezer *freeze) {
  const graph_function *main = freeze->main;
  name_pool entry_names = {.memory = freeze->scratch};
  for (size_t i = 0; i < main->arguments.count; i++)
    if (!name_pool_reserve(&entry_names, main->arguments.items[i]->name)) return false;
  for (size_t i = 0; i < main->results.count; i++)
    if (!name_pool_reserve(&entry_names, main->results.items[i].name)) return false;
  for (size_t i = 0; i < freeze->variables.count; i++)
    if (freeze->variables.items[i]->is_state &&
        !add_state_argument(freeze, &entry_names, freeze->variables.items[i]))
      return false;
  return true;
}

graphferry_status freezer_add_state_arguments(freezer *freeze) {
  TRY_ALLOC(freeze->error, add_state_arguments(freeze));
  TRY(graph_resolve_function(freeze->graph, freeze->main, freeze->error));
  ref_converter refs = {.names = &freeze->names,
                        .rewrite = {.graph = freeze->graph,
                                    .function = freeze->main,
                                    .error = freeze->error,
                                    .scratch = freeze->scratch}};
  TRY_ALLOC(freeze->error, refs.handles = ARENA_ARRAY(freeze->scratch, const variable *,
                                                      function_size(freeze->main)));
  for (size_t i = 0; i < freeze->variables.count; i++) {
    const variable *state = freeze->variables.items[i];
    if (state->is_state && state->is_ref) refs.handles[state->node->id] = state;
  }
  TRY(convert_refs(freeze, &refs));
  for (size_t i = 0; i < freeze->variables.count; i++)
    freeze->variables.items[i]->is_ref &= !freeze->variables.items[i]->is_state;
  TRY_ALLOC(freeze->error, name_pool_reserve_nodes(&freeze->names, freeze->main));
  return graph_resolve_function(freeze->graph, freeze->main, freeze->error);
}
