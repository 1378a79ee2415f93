/* Tells which variables the graph writes, and which of those writes an output can see, in this call
 * or a later one. Both are searches in one dependency graph over the nodes and tensors of all
 * functions. The tensors that carry one handle need each other, so they are reached together. */
#include "graph/resolve.h"
#include "models/freeze/freezer.h"
#include "models/variables.h"
#include "transforms/effects.h"
#include "transforms/replace_op.h"
#include "transforms/rewriter.h"

typedef struct dependency {
  size_t needed;
  bool is_alias; /* Both ends carry the same handle. */
  const struct dependency *next;
} dependency;

typedef VECTOR(size_t) vertex_list;

/* The first vertices stand for the functions, and need all that decides whether one runs. Then each
 * node is one vertex, and its outputs are the next. */
typedef struct write_search {
  freezer *freeze;
  size_t **vertices; /* By function id, then by node id. */
  size_t count;
  const dependency **needs;
  vertex_list observed; /* What is seen whatever the outputs need. */
  vertex_list written;  /* The handles that writes take. */
  bool out_of_memory;
} write_search;

static size_t node_vertex(const write_search *search, const graph_function *in,
                          const graph_node *node) {
  return search->vertices[in->id][node->id];
}

static size_t tensor_vertex(const write_search *search, const graph_function *in, graph_edge edge) {
  return node_vertex(search, in, edge.node) +
         (edge.port < edge.node->output_count ? 1 + edge.port : 0);
}

static void add_vertex(write_search *search, vertex_list *list, size_t vertex) {
  search->out_of_memory |= !VECTOR_PUSH(search->freeze->scratch, list, vertex);
}

static void add_need(write_search *search, size_t from, size_t needed, bool is_alias) {
  dependency *added = ARENA_NEW(search->freeze->scratch, dependency);
  search->out_of_memory |= !added;
  if (!added) return;
  *added = (dependency){needed, is_alias, search->needs[from]};
  search->needs[from] = added;
}

static bool is_handle_type(DataType dtype) {
  return dtype == DT(RESOURCE) || dtype_is_ref(dtype);
}

/* A variable's own node is a constant by now, and no longer has the type of a handle. */
static bool carries_handle(const freezer *freeze, graph_edge edge, bool *is_ref) {
  const variable *named = pointer_map_get(&freeze->variable_of, edge.node);
  *is_ref = named ? named->is_ref : dtype_is_ref(edge_type(edge).dtype);
  return named || is_handle_type(edge_type(edge).dtype);
}

/* `to` is the value of `from`, passed on. */
static void pass(write_search *search, const graph_function *from_in, graph_edge from,
                 const graph_function *to_in, graph_node *to, size_t port) {
  graph_edge target = {.node = to, .port = (uint32_t)port};
  size_t source = tensor_vertex(search, from_in, from),
         vertex = tensor_vertex(search, to_in, target);
  bool is_alias = is_handle_type(edge_type(target).dtype);
  add_need(search, vertex, source, is_alias);
  if (is_alias) add_need(search, source, vertex, true);
}

/* A node and one of the functions that it names. */
typedef struct call_link {
  write_search *search;
  const graph_function *caller;
  graph_node *node;
  bool is_condition;
} call_link;

static void link_function(const call_link *call, const graph_function *callee) {
  write_search *search = call->search;
  graph_node *node = call->node;
  size_t first = node->kind == NODE_IF || node->kind == NODE_CASE;
  bool is_followed = node_may_be_split(node) &&
                     callee->arguments.count + first == node->inputs.count &&
                     (call->is_condition || callee->results.count == node->output_count);
  add_need(search, callee->id, call->caller->id, false);
  if (first && node->inputs.count)
    add_need(search, callee->id, tensor_vertex(search, call->caller, node->inputs.items[0]), false);
  for (size_t port = 0; port < node->output_count; port++)
    add_need(search, node_vertex(search, call->caller, node) + 1 + port, callee->id, false);
  for (size_t i = 0; i < callee->arguments.count; i++) {
    graph_node *argument = callee->arguments.items[i];
    if (is_followed)
      pass(search, call->caller, node->inputs.items[first + i], callee, argument, 0);
    else
      add_vertex(search, &search->observed,
                 tensor_vertex(search, callee, (graph_edge){.node = argument}));
    /* A loop's output stands for its variable in every iteration. */
    if (is_followed && node->kind == NODE_WHILE)
      pass(search, call->caller, (graph_edge){.node = node, .port = (uint32_t)i}, callee, argument,
           0);
  }
  for (size_t i = 0; i < callee->results.count; i++) {
    graph_edge result = callee->results.items[i].source;
    if (is_followed && !call->is_condition)
      pass(search, callee, result, call->caller, node, i);
    else
      add_vertex(search, &search->observed, tensor_vertex(search, callee, result));
  }
  if (!is_followed) add_vertex(search, &search->observed, node_vertex(search, call->caller, node));
}

static graphferry_status link_named(void *user, const NameAttrList *named) {
  const call_link *call = user;
  const graph_function *callee = graph_find_function(call->search->freeze->graph, named->name);
  if (callee) link_function(call, callee);
  return GRAPHFERRY_OK;
}

static bool is_write(const graph_node *node) {
  return node_has_trait(node, TRAIT_UPDATES_VARIABLE) || node_has_trait(node, TRAIT_OPTIMIZER_STEP);
}

/* Of the writes that also give a value, we know a stand-in only for the random generator's. */
static bool can_drop(const graph_node *write) {
  return !write->output_count || dtype_is_ref(write->outputs->dtype) ||
         text_equal(write->op, "RngReadAndSkip");
}

/* Links the handles that an op takes, and tells whether it hands one on. */
static bool link_handles(write_search *search, const graph_function *in, graph_node *node) {
  size_t vertex = node_vertex(search, in, node);
  bool forwards = false, is_ref;
  for (size_t k = 0; k < node->inputs.count; k++) {
    graph_edge input = node->inputs.items[k];
    if (!carries_handle(search->freeze, input, &is_ref)) continue;
    use_kind kind = variable_use_of(node, k, is_ref).kind;
    if (kind == USE_WRITE && is_write(node)) {
      add_vertex(search, &search->written, tensor_vertex(search, in, input));
      if (can_drop(node))
        add_need(search, tensor_vertex(search, in, input), vertex, false);
      else
        add_vertex(search, &search->observed, vertex);
    } else if (kind != USE_VALUE && kind != USE_READ && kind != USE_FORWARD) {
      add_vertex(search, &search->observed, vertex);
    }
    if (kind != USE_FORWARD && !(kind == USE_WRITE && is_ref && k == 0)) continue;
    forwards = true;
    for (size_t port = 0; port < node->output_count; port++)
      if (is_handle_type(node->outputs[port].dtype)) pass(search, in, input, in, node, port);
  }
  return forwards;
}

static void link_op(write_search *search, const graph_function *in, graph_node *node) {
  size_t vertex = node_vertex(search, in, node);
  bool has_known_handle =
      link_handles(search, in, node) || pointer_map_get(&search->freeze->variable_of, node);
  for (size_t port = 0; port < node->output_count; port++) {
    if (!node_has_trait(node, TRAIT_TESTS_VARIABLE))
      add_need(search, vertex + 1 + port, vertex, false);
    if (!has_known_handle && is_handle_type(node->outputs[port].dtype))
      add_vertex(search, &search->observed, vertex + 1 + port);
  }
  if (node_is_stateful(node) && !is_write(node) && !node_is_v1_control_flow(node) &&
      !node_has_trait(node, TRAIT_ONLY_READS_STATE))
    add_vertex(search, &search->observed, vertex);
}

static void link_node(write_search *search, const graph_function *in, graph_node *node) {
  call_link call = {search, in, node, false};
  add_need(search, node_vertex(search, in, node), in->id, false);
  for (size_t k = 0; k < node->inputs.count; k++) {
    graph_edge input = node->inputs.items[k];
    add_need(search, node_vertex(search, in, node), tensor_vertex(search, in, input), false);
    if (node->kind == NODE_WHILE || node_has_trait(node, TRAIT_IDENTITY_N))
      pass(search, in, input, in, node, k);
    /* The predicate of a Switch may decide whether any side effect after it happens. */
    if (k == 1 && node_is_switch(node))
      add_vertex(search, &search->observed, tensor_vertex(search, in, input));
  }
  if (node->callee) link_function(&call, node->callee);
  for (size_t i = 0; i < node->attrs.count; i++) {
    call.is_condition = node->kind == NODE_WHILE && text_equal(node->attrs.entries[i]->key, "cond");
    (void)attr_visit_functions(node->attrs.entries[i]->value, link_named, &call);
  }
  if (!node_may_be_split(node)) link_op(search, in, node);
}

static bool build(write_search *search) {
  const graphferry_graph *graph = search->freeze->graph;
  arena *scratch = search->freeze->scratch;
  if (!(search->vertices = ARENA_ARRAY(scratch, size_t *, graph->functions.count))) return false;
  for (size_t id = 0; id < graph->functions.count; id++) {
    const graph_function *function = graph->functions.items[id];
    if (!(search->vertices[id] = ARENA_ARRAY(scratch, size_t, function_size(function))))
      return false;
    for (size_t i = 0; i < function_size(function); i++) {
      search->vertices[id][i] = search->count;
      search->count += 1 + function_node(function, i)->output_count;
    }
  }
  if (!(search->needs = ARENA_ARRAY(scratch, const dependency *, search->count))) return false;
  for (size_t id = 0; id < graph->functions.count; id++) {
    const graph_function *function = graph->functions.items[id];
    for (size_t i = 0; i < function->nodes.count; i++)
      link_node(search, function, function->nodes.items[i]);
  }
  const graph_function *main = search->freeze->main;
  for (size_t i = 0; i < main->arguments.count; i++)
    add_vertex(search, &search->observed,
               tensor_vertex(search, main, (graph_edge){.node = main->arguments.items[i]}));
  for (size_t i = 0; i < main->results.count; i++)
    add_vertex(search, &search->observed,
               tensor_vertex(search, main, main->results.items[i].source));
  return !search->out_of_memory;
}

/* Flags all that `start` needs, and uses up `start`. NULL without memory. */
static bool *reach(write_search *search, vertex_list *start, bool only_aliases) {
  bool *reached = ARENA_ARRAY(search->freeze->scratch, bool, search->count);
  while (reached && start->count) {
    size_t vertex = start->items[--start->count];
    if (reached[vertex]) continue;
    reached[vertex] = true;
    for (const dependency *need = search->needs[vertex]; need; need = need->next)
      if (need->is_alias || !only_aliases) add_vertex(search, start, need->needed);
  }
  return search->out_of_memory ? NULL : reached;
}

/* The write stays as a node that hands on its variable, so that it still orders what waits for it.
 */
static void drop_write(rewriter *rewrite, const freezer *freeze) {
  graph_node *write = rewrite->node;
  if (write->output_count && !dtype_is_ref(write->outputs->dtype)) {
    rewrite_replace(rewrite, "ReadVariableOp", EDGES(rewrite_input(rewrite, 0)));
    rewrite_set(rewrite, "dtype", attr_type(freeze->graph->memory, write->outputs->dtype));
    return;
  }
  bool is_ref;
  (void)carries_handle(freeze, rewrite_input(rewrite, 0), &is_ref);
  for (size_t k = 1; k < write->inputs.count; k++)
    rewrite_wait_for(rewrite, rewrite_input(rewrite, k));
  rewrite_replace(rewrite, is_ref ? "RefIdentity" : "Identity", EDGES(rewrite_input(rewrite, 0)));
  if (!is_ref) rewrite_set(rewrite, "T", attr_type(freeze->graph->memory, DT(RESOURCE)));
}

static graphferry_status drop_writes(const write_search *search, const bool *seen) {
  graphferry_graph *graph = search->freeze->graph;
  for (size_t id = 0; id < graph->functions.count; id++) {
    graph_function *function = graph->functions.items[id];
    rewriter rewrite = {.graph = graph,
                        .function = function,
                        .error = search->freeze->error,
                        .scratch = search->freeze->scratch};
    for (size_t i = 0, count = function->nodes.count; i < count; i++) {
      graph_node *node = rewrite.node = function->nodes.items[i];
      if (is_write(node) && node->info && node->inputs.count &&
          !seen[node_vertex(search, function, node)])
        drop_write(&rewrite, search->freeze);
    }
    TRY(rewrite.status);
  }
  return graph_resolve(graph, search->freeze->error);
}

/* A loop may still carry the variable, but any value will do, so it needs none from the checkpoint.
 */
static bool give_zeros(const freezer *freeze, variable *unseen) {
  arena *memory = freeze->graph->memory;
  const dtype_info *type = dtype_describe(unseen->type.dtype);
  uint64_t count;
  if (!type || !type->size || !shape_element_count(unseen->type.shape, &count)) return true;
  TensorProto *zeros = message_new(memory, &tensor_proto__descriptor);
  if (!zeros || !(zeros->tensor_shape = shape_to_proto(memory, unseen->type.shape))) return false;
  zeros->dtype = unseen->type.dtype;
  unseen->fault = NULL;
  return node_replace_with_const(freeze->graph, unseen->node, zeros->dtype, zeros);
}

graphferry_status freezer_sort_out_writes(freezer *freeze) {
  if (!graph_any_node(freeze->graph, is_write)) return GRAPHFERRY_OK;
  write_search search = {.freeze = freeze, .count = freeze->graph->functions.count};
  const bool *written = build(&search) ? reach(&search, &search.written, true) : NULL;
  const bool *seen = written ? reach(&search, &search.observed, false) : NULL;
  TRY_ALLOC(freeze->error, seen);
  const freeze_request *request = freeze->request;
  /* Whoever names a node to run wants its writes. */
  bool may_drop = !request->explicit_state && !request->cut.control_outputs.count &&
                  !(request->inner_cut && request->inner_cut->control_outputs.count);
  for (size_t i = 0; i < freeze->variables.count; i++) {
    variable *target = freeze->variables.items[i];
    if (!freezer_has_node(freeze, target->node)) continue;
    size_t vertex = tensor_vertex(&search, freeze->main, (graph_edge){.node = target->node});
    target->is_state = written[vertex] && request->explicit_state;
    target->lost_writes = written[vertex] && may_drop && !seen[vertex];
    TRY_ALLOC(freeze->error, !target->lost_writes || give_zeros(freeze, target));
    freeze->changed_writes |= target->is_state || target->lost_writes;
  }
  return freeze->changed_writes && may_drop ? drop_writes(&search, seen) : GRAPHFERRY_OK;
}
