/* Follows each variable from its node to everything that takes it. Wherever its handle went, its
 * value now goes, so a function that took handles is copied, once for each list of types. Any use
 * that is not known to be a read is refused. state_values.h says how state is passed along. */
#include "graph/order.h"
#include "graph/resolve.h"
#include "models/freeze/state_values.h"
#include "models/variables.h"
#include "transforms/callees.h"
#include "transforms/copy.h"
#include "transforms/effects.h"

enum { NESTING_LIMIT = 200 };

/* A copy of a function that takes values. */
typedef struct frozen_function {
  graph_function *function; /* NULL while it is being made. */
  size_t *returned;         /* For each result: 1 + the argument whose variable it is, or 0. */
  bool writes_state;
} frozen_function;

typedef struct use_rewriter {
  freezer *freeze;
  string_map frozen; /* By the name of the original and the types of its variables. */
  name_pool function_names;
  size_t allowance, depth;
} use_rewriter;

/* The state for one function. */
typedef struct body {
  graph_function *function;
  const graph_function *original; /* For messages. */
  carried *outputs;               /* By node id; NULL if no output carries a variable. */
  name_pool *names;
  state_values *state;
} body;

static graphferry_status rewrite_body(use_rewriter *rewrite, const body *in);

static const variable *carried_by(const body *in, graph_edge edge) {
  carried outputs = in->outputs[edge.node->id];
  return outputs ? outputs[edge.port] : NULL;
}

static bool alike(const variable *a, const variable *b) {
  return a == b || (a && b && !a->is_state && a->type.dtype == b->type.dtype &&
                    shape_equal(a->type.shape, b->type.shape));
}

static graphferry_status refuse(const use_rewriter *rewrite, const body *in, const graph_node *node,
                                const variable *used, const char *cause) {
  return node_error(rewrite->freeze->error, GRAPHFERRY_UNSUPPORTED, in->original, node,
                    "variable '%s' cannot be frozen: %s; choose another `signature` or `outputs`, "
                    "or keep the variables with `whole_graph`",
                    used->name, cause);
}

static const char mixed[] =
    "it is chosen at run time from among values of other types or shapes, or is state";

static const char *frozen_key(arena *memory, const graph_function *original, carried arguments,
                              function_role role) {
  writer key = {0};
  writer_format(&key, "%zu", original->id);
  for (size_t i = 0; i < original->arguments.count; i++) {
    if (!arguments[i]) continue;
    if (arguments[i]->is_state) writer_format(&key, " %d %zu", role, arguments[i]->argument->id);
    writer_format(&key, " %zu:%d", i, arguments[i]->type.dtype);
    for (size_t k = 0; k < arguments[i]->type.shape.rank; k++) {
      writer_char(&key, ',');
      writer_int(&key, arguments[i]->type.shape.dims[k]);
    }
    if (!arguments[i]->type.shape.ranked) writer_char(&key, '*');
  }
  return writer_take(&key, memory);
}

static graphferry_status make_frozen(use_rewriter *rewrite, const graph_function *original,
                                     carried arguments, function_role role, frozen_function *out) {
  freezer *freeze = rewrite->freeze;
  arena *scratch = freeze->scratch;
  const char *suffix = span_ends_with(span_of(original->name), "_frozen") ? "" : "_frozen";
  const char *name =
      name_pool_take(&rewrite->function_names,
                     arena_format(freeze->graph->memory, "%s%s", original->name, suffix));
  name_pool names = {.memory = freeze->graph->memory};
  body in = {.original = original, .names = &names};
  in.function = name ? retype_copy_function(freeze, original, name, arguments) : NULL;
  in.outputs = ARENA_ARRAY(scratch, carried, function_size(original));
  out->returned = ARENA_ARRAY(scratch, size_t, original->results.count);
  TRY_ALLOC(freeze->error, in.function && in.outputs && out->returned &&
                               name_pool_reserve_nodes(&names, in.function));
  pointer_map argument_of = {0};
  state_values state = state_values_make(freeze, in.function, &names);
  in.state = &state;
  for (size_t i = 0; i < original->arguments.count; i++) {
    if (!arguments[i]) continue;
    in.outputs[i] = &arguments[i];
    TRY_ALLOC(freeze->error,
              !arguments[i]->is_state ||
                  state_start(&state, arguments[i], in.function->arguments.items[i]));
    TRY_ALLOC(freeze->error,
              pointer_map_put(scratch, &argument_of, arguments[i], map_value_of_index(i)));
  }
  rewrite->depth++;
  TRY(rewrite_body(rewrite, &in));
  rewrite->depth--;
  for (size_t i = 0; i < in.function->results.count; i++) {
    const variable *returned = carried_by(&in, in.function->results.items[i].source);
    if (!returned) continue;
    in.function->results.items[i].dtype = returned->type.dtype;
    out->returned[i] = 1 + map_index_of_value(pointer_map_get(&argument_of, returned));
  }
  TRY_ALLOC(freeze->error, state_return_arguments(&state, arguments, role));
  out->writes_state = state.is_written;
  TRY(graph_resolve_function(freeze->graph, in.function, freeze->error));
  in.function->is_stateful = false;
  for (size_t i = 0; i < in.function->nodes.count; i++)
    in.function->is_stateful |= node_is_stateful(in.function->nodes.items[i]);
  out->function = in.function;
  return GRAPHFERRY_OK;
}

/* A node that hands variables to functions. */
typedef struct call_site {
  const body *in;
  graph_node *node;
  const variable *example; /* One of the variables, for messages. */
  carried arguments, outputs;
  size_t argument_count;
  bool outputs_known;
  bool is_stateful; /* One of its functions still is. */
} call_site;

static graphferry_status find_frozen(use_rewriter *rewrite, const call_site *call, const char *name,
                                     function_role role, const frozen_function **out) {
  freezer *freeze = rewrite->freeze;
  const graph_function *original = graph_find_function(freeze->graph, name);
  if (!original || original->polymorphic || original->arguments.count != call->argument_count)
    return refuse(rewrite, call->in, call->node, call->example,
                  "it is passed to a function that is generic, or takes other arguments");
  const char *key = frozen_key(freeze->scratch, original, call->arguments, role);
  TRY_ALLOC(freeze->error, key);
  frozen_function *frozen = string_map_get(&rewrite->frozen, span_of(key));
  if (frozen && !frozen->function)
    return refuse(rewrite, call->in, call->node, call->example,
                  "it is passed to a recursive function");
  if (!frozen) {
    size_t weight = function_weight(original);
    if (rewrite->depth == NESTING_LIMIT || weight > rewrite->allowance)
      return refuse(rewrite, call->in, call->node, call->example,
                    "the functions that take it are nested too deeply, or need too many copies");
    rewrite->allowance -= weight;
    frozen = ARENA_NEW(freeze->scratch, frozen_function);
    TRY_ALLOC(freeze->error,
              frozen && string_map_put(freeze->scratch, &rewrite->frozen, span_of(key), frozen));
    TRY(make_frozen(rewrite, original, call->arguments, role, frozen));
  }
  *out = frozen;
  return GRAPHFERRY_OK;
}

/* Changes `*name` to that of the frozen function. Unless that is the condition of a loop, what it
 * returns must agree with what the node's other functions do. */
static graphferry_status call_frozen(use_rewriter *rewrite, call_site *call, function_role role,
                                     const char **name) {
  const frozen_function *frozen;
  TRY(find_frozen(rewrite, call, *name, role, &frozen));
  *name = frozen->function->name;
  call->is_stateful |= frozen->function->is_stateful;
  call->in->state->is_written |= frozen->writes_state;
  if (role == ROLE_LOOP_CONDITION && frozen->writes_state)
    return refuse(rewrite, call->in, call->node, call->example,
                  "the condition of this loop writes state, which only its body can return");
  if (role == ROLE_LOOP_CONDITION) return GRAPHFERRY_OK;
  for (size_t i = 0; i < call->node->output_count && i < frozen->function->results.count; i++) {
    const variable *returned =
        frozen->returned[i] ? call->arguments[frozen->returned[i] - 1] : NULL;
    if (call->outputs_known && !alike(returned, call->outputs[i]))
      return refuse(rewrite, call->in, call->node, returned ? returned : call->outputs[i], mixed);
    call->outputs[i] = returned;
  }
  call->outputs_known = true;
  return GRAPHFERRY_OK;
}

static graphferry_status rewrite_function_attr(use_rewriter *rewrite, call_site *call,
                                               const AttrEntry *entry) {
  arena *memory = rewrite->freeze->graph->memory;
  graphferry_error *error = rewrite->freeze->error;
  bool is_single = attr_as_func(entry->value) != NULL;
  size_t count = is_single ? 1 : attr_as_list(entry->value)->n_func;
  if (!count || *entry->key == '_') return GRAPHFERRY_OK;
  AttrValue *value = attr_new(memory, entry->value->value_case);
  NameAttrList **functions = ARENA_ARRAY(memory, NameAttrList *, count);
  TRY_ALLOC(error, value && functions);
  for (size_t i = 0; i < count; i++) {
    const NameAttrList *old = is_single ? entry->value->func : entry->value->list->func[i];
    const char *name = old->name;
    function_role role = text_equal(entry->key, "cond") ? ROLE_LOOP_CONDITION : ROLE_LOOP_BODY;
    TRY(call_frozen(rewrite, call, call->node->kind == NODE_WHILE ? role : ROLE_CALLEE, &name));
    TRY_ALLOC(error, functions[i] = message_shallow_copy(memory, &old->base));
    functions[i]->name = (char *)name;
  }
  if (is_single) {
    value->func = functions[0];
  } else {
    value->list->func = functions;
    value->list->n_func = count;
  }
  TRY_ALLOC(error, attr_set(memory, &call->node->attrs, entry->key, value));
  return GRAPHFERRY_OK;
}

/* What TensorFlow would have chosen, had there been no variables. */
static const char *stateless_op(const char *op) {
  static const char *const pairs[][2] = {{"If", "StatelessIf"},
                                         {"Case", "StatelessCase"},
                                         {"While", "StatelessWhile"},
                                         {"StatefulPartitionedCall", "PartitionedCall"}};
  for (size_t i = 0; i < COUNT_OF(pairs); i++)
    if (text_equal(op, pairs[i][0])) return pairs[i][1];
  return op;
}

static graphferry_status rewrite_call(use_rewriter *rewrite, call_site *call) {
  graph_node *node = call->node;
  if (node->kind == NODE_CALL) return call_frozen(rewrite, call, ROLE_CALLEE, &node->op);
  /* A loop that never runs returns what it was given. */
  call->outputs_known = node->kind == NODE_WHILE && node->output_count == call->argument_count;
  for (size_t i = 0; call->outputs_known && i < node->output_count; i++)
    call->outputs[i] = call->arguments[i];
  attr_map attrs = node->attrs;
  for (size_t i = 0; i < attrs.count; i++)
    TRY(rewrite_function_attr(rewrite, call, attrs.entries[i]));
  if (!call->is_stateful) node->op = stateless_op(node->op);
  return GRAPHFERRY_OK;
}

static void forward(const graph_node *node, carried inputs, const variable *first,
                    carried outputs) {
  for (size_t i = 0; i < node->output_count; i++) {
    if (node_has_trait(node, TRAIT_IDENTITY_N))
      outputs[i] = i < node->inputs.count ? inputs[i] : NULL;
    else if (node->kind != NODE_MERGE || i == 0)
      outputs[i] = first;
  }
}

static graphferry_status rewrite_read(use_rewriter *rewrite, const body *in, graph_node *node,
                                      const char *plain_op, carried inputs, const variable *first) {
  freezer *freeze = rewrite->freeze;
  for (size_t i = 0; i < (text_equal(plain_op, "IdentityN") ? node->inputs.count : 1); i++)
    if (!inputs[i])
      return refuse(rewrite, in, node, first, "it is read along with other resources");
  /* Whether it is initialized is about to be answered with yes. */
  if (first->fault && !first->is_state && text_equal(plain_op, "Const"))
    return refuse(rewrite, in, node, first, first->fault);
  TRY_ALLOC(freeze->error,
            retype_read(freeze->graph, in->function, in->names, node, plain_op, inputs) &&
                pointer_map_put(freeze->scratch, &freeze->bypassable, node, node));
  return GRAPHFERRY_OK;
}

static graphferry_status refuse_write(const use_rewriter *rewrite, const body *in,
                                      const graph_node *node, const variable *written) {
  if (strstr(written->name, "seed_generator_state"))
    return node_error(rewrite->freeze->error, GRAPHFERRY_UNSUPPORTED, in->original, node,
                      "variable '%s' cannot be frozen: it seeds a random layer that was saved in "
                      "training mode, so each call gives other outputs; export model(x, "
                      "training=False) from Keras, or feed the seed with `explicit_state`",
                      written->name);
  return node_error(rewrite->freeze->error, GRAPHFERRY_UNSUPPORTED, in->original, node,
                    "variable '%s' cannot be frozen: this node writes it, and the outputs depend "
                    "on that; make it an input and an output with `explicit_state`, turn training "
                    "off with `set`, or keep the variables with `whole_graph`",
                    written->name);
}

static graphferry_status rewrite_write(const use_rewriter *rewrite, const body *in,
                                       graph_node *node, carried inputs, const variable *first) {
  if (state_write(in->state, node, inputs)) return in->state->builder.status;
  return refuse(rewrite, in, node, first,
                "this node writes it, and no op gives the new value instead");
}

/* `inputs` carry at least one variable. */
static graphferry_status rewrite_user(use_rewriter *rewrite, const body *in, graph_node *node,
                                      carried inputs) {
  freezer *freeze = rewrite->freeze;
  variable_use use = {.kind = USE_VALUE};
  const variable *first = NULL;
  for (size_t i = 0; i < node->inputs.count; i++) {
    if (!inputs[i]) continue;
    variable_use own = variable_use_of(node, i, inputs[i]->is_ref);
    if (own.kind == USE_WRITE && !inputs[i]->is_state)
      return refuse_write(rewrite, in, node, inputs[i]);
    if (own.kind == USE_UNKNOWN)
      return refuse(rewrite, in, node, inputs[i],
                    "this node takes the variable itself, not its value");
    if (own.kind == USE_VALUE) inputs[i] = NULL;
    if (first || own.kind == USE_VALUE) continue;
    first = inputs[i];
    use = own;
  }
  if (!first) return GRAPHFERRY_OK;
  TRY_ALLOC(freeze->error, use.kind == USE_FORWARD || state_give(in->state, node, inputs));
  if (use.kind == USE_WRITE) return rewrite_write(rewrite, in, node, inputs, first);
  if (use.kind == USE_READ) return rewrite_read(rewrite, in, node, use.plain_op, inputs, first);

  carried outputs = ARENA_ARRAY(freeze->scratch, const variable *, node->output_count);
  TRY_ALLOC(freeze->error, outputs);
  call_site call = {.in = in, .node = node, .example = first, .outputs = outputs};
  if (use.kind == USE_FORWARD) {
    forward(node, inputs, first, outputs);
    node->op = use.plain_op;
  } else {
    call.arguments = inputs + use.first_passed;
    call.argument_count = node->inputs.count - use.first_passed;
    TRY(rewrite_call(rewrite, &call));
  }
  in->outputs[node->id] = outputs;
  TRY_ALLOC(freeze->error, retype_node(freeze->graph->memory, node, inputs, outputs));
  if (use.kind != USE_CALL || !first->is_state) return GRAPHFERRY_OK;
  if (!node_passes_arguments(node))
    return refuse(rewrite, in, node, first, "it is state, which this node cannot return");
  TRY_ALLOC(freeze->error,
            state_take_back(in->state, node, call.arguments, call.argument_count, outputs));
  return GRAPHFERRY_OK;
}

/* A Merge was rewritten before what closes its loop was known. */
static graphferry_status check_merge(const use_rewriter *rewrite, const body *in,
                                     graph_node *merge) {
  const variable *merged = carried_by(in, (graph_edge){.node = merge});
  for (size_t i = 0; i < merge->inputs.count; i++) {
    const variable *input = carried_by(in, merge->inputs.items[i]);
    if (merged ? !alike(input, merged)
               : input && variable_use_of(merge, i, input->is_ref).kind != USE_VALUE)
      return refuse(rewrite, in, merge, merged ? merged : input, mixed);
  }
  return GRAPHFERRY_OK;
}

static graphferry_status rewrite_body(use_rewriter *rewrite, const body *in) {
  freezer *freeze = rewrite->freeze;
  node_list order = {0};
  TRY_ALLOC(freeze->error, graph_sort(freeze->scratch, in->function, &order, NULL));
  for (size_t i = 0; i < order.count; i++) {
    graph_node *node = order.items[i];
    carried inputs = NULL;
    for (size_t k = 0; k < node->inputs.count; k++) {
      const variable *input = carried_by(in, node->inputs.items[k]);
      if (!input) continue;
      if (!inputs)
        TRY_ALLOC(freeze->error,
                  inputs = ARENA_ARRAY(freeze->scratch, const variable *, node->inputs.count));
      inputs[k] = input;
    }
    if (inputs) TRY(rewrite_user(rewrite, in, node, inputs));
  }
  for (size_t i = 0; i < order.count; i++)
    if (order.items[i]->kind == NODE_MERGE) TRY(check_merge(rewrite, in, order.items[i]));
  return GRAPHFERRY_OK;
}

graphferry_status freezer_rewrite_uses(freezer *freeze, bool of_state) {
  use_rewriter rewrite = {.freeze = freeze, .allowance = graph_copy_allowance(freeze->graph)};
  rewrite.function_names.memory = freeze->graph->memory;
  body in = {.function = freeze->main, .original = freeze->main, .names = &freeze->names};
  state_values state = state_values_make(freeze, freeze->main, &freeze->names);
  in.state = &state;
  in.outputs = ARENA_ARRAY(freeze->scratch, carried, function_size(freeze->main));
  TRY_ALLOC(freeze->error,
            in.outputs && name_pool_reserve_functions(&rewrite.function_names, freeze->graph));
  for (size_t i = 0; i < freeze->variables.count; i++) {
    const variable *own = freeze->variables.items[i];
    graph_node *node = own->is_state ? own->argument : own->node;
    if (own->is_state != of_state || !freezer_has_node(freeze, node)) continue;
    in.outputs[node->id] = (carried)&freeze->variables.items[i];
    if (!of_state) continue;
    node->outputs[0] = own->type;
    TRY_ALLOC(freeze->error, state_start(&state, own, node));
  }
  TRY(rewrite_body(&rewrite, &in));
  for (size_t i = 0; i < freeze->main->results.count; i++) {
    const variable *returned = carried_by(&in, freeze->main->results.items[i].source);
    if (returned && !returned->is_ref)
      return refuse(&rewrite, &in, NULL, returned, "an output is its handle, not its value");
  }
  for (size_t i = 0; of_state && i < freeze->variables.count; i++) {
    const variable *own = freeze->variables.items[i];
    if (!own->is_state) continue;
    TRY_ALLOC(freeze->error,
              state_return(&state, own,
                           arena_format(freeze->graph->memory, "%s/new", own->argument->name)));
    listener_tell(freeze->listener, GRAPHFERRY_SEVERITY_NOTE, NO_POSITION,
                  "state: feed '%s' (%s %s), and take its next value from '%s'",
                  own->argument->name, dtype_describe(own->type.dtype)->name,
                  shape_label_of(own->type.shape).text,
                  freeze->main->results.items[freeze->main->results.count - 1].name);
  }
  return GRAPHFERRY_OK;
}
