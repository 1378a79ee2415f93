#include "lowering/function.h"

#include <ctype.h>

#include "graph/order.h"
#include "graph/resolve.h"
#include "transforms/callees.h"
#include "transforms/decompose/decompose.h"
#include "transforms/effects.h"

enum { MAX_NESTING = 100, NODE_ALLOWANCE = 200000, LOWERINGS_PER_NODE = 64 };

void visit_lowering_rules(void (*visit)(void *user, const lowering_rule *rule), void *user) {
  static const lowering_rule *const tables[] = {
      box_rules,         cast_rules,    check_rules,   control_flow_rules, convolution_rules,
      elementwise_rules, fourier_rules, gather_rules,  image_rules,        list_rules,
      matmul_rules,      matrix_rules,  pooling_rules, recurrent_rules,    reduction_rules,
      scatter_rules,     search_rules,  shape_rules,   slice_rules,        sorting_rules};
  for (size_t i = 0; i < COUNT_OF(tables); i++)
    for (const lowering_rule *rule = tables[i]; rule->op; rule++) visit(user, rule);
}

static void index_rule(void *user, const lowering_rule *rule) {
  lowering *job = user;
  job->builder.out_of_memory |=
      !string_map_put(job->builder.memory, &job->rules, span_of(rule->op), rule);
}

typedef struct inlining {
  const lowering *job;
  uint64_t *sizes; /* By function id. 0 until it is visited. */
  uint64_t total;
  size_t depth;
} inlining;

/* Adds how many nodes a function has once all its callees are inlined, up to the limit. */
static graphferry_status add_inlined_size(void *user, graph_function *function) {
  inlining *outer = user;
  uint64_t *size = &outer->sizes[function->id], limit = outer->job->nodes_left;
  if (!*size && outer->depth < MAX_NESTING) {
    inlining inner = {outer->job, outer->sizes, function->nodes.count + 1, outer->depth + 1};
    *size = inner.total;
    TRY(function_visit_references(outer->job->graph, function, add_inlined_size, &inner));
    *size = inner.total < limit ? inner.total : limit;
  }
  outer->total += *size;
  return GRAPHFERRY_OK;
}

/* Where the limit is sure to be reached, has every call refused at once. */
static void limit_inlining(lowering *job) {
  graph_function *main = graph_main(job->graph);
  inlining all = {.job = job,
                  .sizes = BUILDER_ARRAY(&job->builder, uint64_t, job->graph->functions.count)};
  if (!all.sizes || add_inlined_size(&all, main) != GRAPHFERRY_OK) return;
  if (all.total >= job->nodes_left) job->nodes_left = 0;
}

bool lowering_start(lowering *job) {
  size_t functions = job->graph->functions.count;
  job->plans = BUILDER_ARRAY(&job->builder, node_list, functions);
  job->is_active = BUILDER_ARRAY(&job->builder, bool, functions);
  job->nodes_left = NODE_ALLOWANCE;
  for (size_t id = 0; id < functions; id++)
    job->nodes_left += LOWERINGS_PER_NODE * function_size(job->graph->functions.items[id]);
  limit_inlining(job);
  visit_lowering_rules(index_rule, job);
  return !job->builder.out_of_memory;
}

void note_refusal(lowering *job, const graph_function *function, const graph_node *node,
                  const char *reason) {
  job->builder.out_of_memory |=
      !VECTOR_PUSH(job->builder.memory, &job->refusals, (refusal){function, node, reason});
}

bool declared_dims(builder *b, value_type type, dims *out) {
  if (!dtype_is_lowered(type.dtype) || !type.shape.ranked || type.shape.rank > MAX_RANK)
    return false;
  out->rank = type.shape.rank;
  for (size_t i = 0; i < out->rank; i++)
    out->at[i] = type.shape.dims[i] == UNKNOWN_SIZE ? NULL : index_of(b, type.shape.dims[i]);
  return true;
}

static const lowering_rule *find_rule(const lowering *job, const graph_node *node) {
  return node->callee ? &call_rule : string_map_get(&job->rules, span_of(node->op));
}

static char input_pattern(const lowering_rule *rule, size_t input) {
  size_t length = rule ? strlen(rule->inputs) : 0;
  return rule ? rule->inputs[input < length ? input : length - 1] : '*';
}

/* `x` is NULL if only its type is known. */
static void check_input(builder *b, size_t index, char pattern, DataType dtype, const tensor *x) {
  if (pattern == '?' || pattern == '-') return;
  if (pattern == 'L' || pattern == 'H') {
    bool fits = !x || (pattern == 'H' ? x->kind == TENSOR_HANDLE
                                      : x->kind == TENSOR_LIST || x->kind == TENSOR_BLANK_LIST);
    if (!fits) refuse(b, "its input %zu does not come from a TensorList or TensorArray op", index);
  } else if (!dtype_is_lowered(dtype)) {
    refuse_unlowered_type(b, dtype);
  } else if (x && x->kind != TENSOR_PLAIN) {
    refuse(b, "it computes with the flow of a TensorArray");
  } else if (x && ((pattern == '+' && !x->shape.rank) ||
                   (isdigit(pattern) && x->shape.rank != (size_t)(pattern - '0')))) {
    refuse(b, "its input %zu cannot have rank %zu", index, x->shape.rank);
  }
}

static void check_types(builder *b, const graph_node *node, const lowering_rule *rule,
                        tensor *const *in) {
  for (size_t i = 0; i < node->inputs.count; i++)
    check_input(b, i, input_pattern(rule, i), edge_type(node->inputs.items[i]).dtype, in[i]);
  for (size_t i = 0; i < node->output_count && input_pattern(rule, SIZE_MAX) != '?'; i++) {
    DataType dtype = node->outputs[i].dtype;
    if (!dtype_is_lowered(dtype) &&
        !(rule && dtype_describe(dtype) && family_of(dtype) == DTYPE_HANDLE))
      refuse_unlowered_type(b, dtype);
  }
}

/* Whether the tensor could be a shape, a list of axes or a few paddings. */
static bool is_small(const tensor *x) {
  int64_t count = dims_known_count(x->shape);
  return count >= 0 && count <= MAX_UNROLLED &&
         (x->splat || x->elements || count == 1 ||
          (is_integral(x->dtype) && x->shape.rank == 1 && count <= 8));
}

/* Gives a node the shapes that its values turned out to have, for a decomposition to read. */
static bool describe_outputs(builder *b, graph_node *node, tensor *const *values) {
  value_type *types = BUILDER_ARRAY(b, value_type, node->output_count);
  for (size_t i = 0; types && i < node->output_count; i++) {
    int64_t *sizes = BUILDER_ARRAY(b, int64_t, values[i]->shape.rank);
    if (!sizes) return false;
    for (size_t k = 0; k < values[i]->shape.rank; k++)
      sizes[k] =
          values[i]->shape.at[k]->is_constant ? values[i]->shape.at[k]->integer : UNKNOWN_SIZE;
    types[i] = (value_type){.dtype = values[i]->dtype,
                            .shape = {true, (uint32_t)values[i]->shape.rank, sizes}};
  }
  if (types) node->outputs = types;
  return types != NULL;
}

/* The values of a function's nodes, by id and port. */
static tensor **gather_inputs(builder *b, const graph_node *node, tensor **const *values) {
  tensor **in = BUILDER_ARRAY(b, tensor *, node->inputs.count);
  for (size_t i = 0; in && i < node->inputs.count; i++) {
    graph_edge edge = node->inputs.items[i];
    in[i] = values[edge.node->id] ? values[edge.node->id][edge.port] : NULL;
  }
  return in;
}

/* Copies the node into a function of its own, after one node for each input. A Const stays one, as
 * decompositions may read its value. */
static bool isolate(lowering *job, const graph_node *node, tensor **in, graph_function *into) {
  builder *b = &job->builder;
  size_t count = node->inputs.count;
  graph_node *copies = BUILDER_ARRAY(b, graph_node, count + 1);
  if (!copies) return false;
  graph_node *copy = &copies[count];
  *copy = *node;
  copy->inputs.count = copy->inputs.capacity = 0;
  copy->controls = (node_list){0};
  for (size_t i = 0; i < count; i++) {
    const graph_node *source = node->inputs.items[i].node;
    copies[i] = node_has_trait(source, TRAIT_CONSTANT)
                    ? *source
                    : (graph_node){.name = "", .op = "_Arg", .device = "", .output_count = 1};
    if (!describe_outputs(b, &copies[i], &in[i]) ||
        !VECTOR_PUSH(b->memory, &copy->inputs, (graph_edge){.node = &copies[i]}))
      return false;
  }
  for (size_t i = 0; i <= count; i++)
    if (!VECTOR_PUSH(b->memory, &into->nodes, &copies[i])) return false;
  return true;
}

tensor *lower_decomposed(const operation *op) {
  lowering *job = op->job;
  builder *b = &job->builder;
  const graph_node *node = op->node;
  graph_function parts = {.name = node->name};
  graphferry_error error;
  b->out_of_memory |= !isolate(job, node, op->in, &parts);
  if (b->out_of_memory) return NULL;
  size_t own = node->inputs.count;
  rewriter rewrite = {.graph = job->graph,
                      .function = &parts,
                      .node = parts.nodes.items[own],
                      .error = &error,
                      .scratch = b->memory};
  if (!decompose_node(&rewrite))
    refuse(b, "it is not lowered with these types, shapes or attributes");
  if (!b->refusal && !rewrite.status)
    rewrite.status = graph_resolve_node(job->graph, &parts, rewrite.node, &error);
  b->out_of_memory |= rewrite.status == GRAPHFERRY_NO_MEMORY;
  if (rewrite.status != GRAPHFERRY_OK) refuse(b, "%s", error.message);
  function_renumber(&parts);
  tensor ***values = BUILDER_ARRAY(b, tensor **, parts.nodes.count);
  for (size_t i = 0; values && i < own; i++) values[i] = &op->in[i];
  for (size_t i = own + 1; i <= parts.nodes.count && !b->refusal && !b->out_of_memory; i++) {
    graph_node *part = i < parts.nodes.count ? parts.nodes.items[i] : rewrite.node;
    tensor **inputs = gather_inputs(b, part, values);
    values[part->id] = BUILDER_ARRAY(b, tensor *, part->output_count);
    if (!b->out_of_memory) lower_op(job, part, inputs, values[part->id]);
  }
  if (b->refusal || b->out_of_memory) return NULL;
  for (size_t i = 0; i < node->output_count && i < rewrite.node->output_count; i++)
    op->out[i] = values[own][i];
  return op->out[0];
}

void lower_op(lowering *job, const graph_node *node, tensor **in, tensor **out) {
  builder *b = &job->builder;
  const lowering_rule *rule = find_rule(job, node);
  if (!rule && !decomposition_find(node->op)) refuse_unlowered_op(b, node);
  if (!b->refusal) check_types(b, node, rule, in);
  bool has_inputs = true;
  b->unrolls = true;
  for (size_t i = 0; i < node->inputs.count; i++) {
    has_inputs &= in[i] || input_pattern(rule, i) == '-';
    b->unrolls &= in[i] && is_small(in[i]);
  }
  if (b->refusal || !(has_inputs || (rule && rule->takes_missing_inputs))) return;
  operation op = {node, rule, in, out, node->inputs.count, job};
  tensor *first = rule ? rule->lower(b, &op) : lower_decomposed(&op);
  if (node->output_count) out[0] = first;
}

/* Stands in for a float that could not be lowered, so that its readers get checked in full. An
 * integer may be needed as a constant, and a scalar as the flow of a TensorArray: their readers
 * would be blamed for that. */
static tensor *stand_in(builder *b, value_type type) {
  dims extents;
  if (!declared_dims(b, type, &extents) || is_integral(type.dtype) || !extents.rank) return NULL;
  MlirOperationState op = op_start(b, "tensor.empty");
  return tensor_finish(b, &op, dtype_base(type.dtype), extents);
}

static tensor **lower_node(lowering *job, const graph_function *function, const graph_node *node,
                           tensor **const *values) {
  builder *b = &job->builder;
  tensor **in = gather_inputs(b, node, values),
         **out = BUILDER_ARRAY(b, tensor *, node->output_count);
  if (b->out_of_memory) return NULL;
  builder_enter_node(b, node->name);
  lower_op(job, node, in, out);
  const char *reason = b->refusal;
  b->refusal = NULL;
  if (reason) note_refusal(job, function, node, reason);
  for (size_t i = 0; job->refusals.count && i < node->output_count; i++)
    if (reason || !out[i]) out[i] = stand_in(b, node->outputs[i]);
  return out;
}

/* What the results need, and what has side effects. */
static bool plan_function(lowering *job, const graph_function *function, node_list *out) {
  builder *b = &job->builder;
  bool *is_needed = BUILDER_ARRAY(b, bool, function_size(function));
  node_list order;
  if (!is_needed || !graph_sort(b->memory, function, &order, NULL)) return false;
  for (size_t i = 0; i < function->results.count; i++)
    is_needed[function->results.items[i].source.node->id] = true;
  for (size_t i = 0; i < function->control_results.count; i++)
    is_needed[function->control_results.items[i].node->id] = true;
  for (size_t i = order.count; i--;) {
    const graph_node *node = order.items[i];
    if (!(is_needed[node->id] |= node_is_stateful(node))) continue;
    const lowering_rule *rule = find_rule(job, node);
    for (size_t k = 0; k < node->inputs.count; k++)
      is_needed[node->inputs.items[k].node->id] |= input_pattern(rule, k) != '-';
    for (size_t k = 0; k < node->controls.count; k++) is_needed[node->controls.items[k]->id] = true;
  }
  *out = order;
  out->count = 0;
  for (size_t i = 0; i < order.count; i++)
    if (is_needed[order.items[i]->id]) out->items[out->count++] = order.items[i];
  return true;
}

static bool may_enter(lowering *job, const graph_function *function) {
  builder *b = &job->builder;
  node_list *plan = &job->plans[function->id];
  b->out_of_memory |= !plan->items && !plan_function(job, function, plan);
  if (function->polymorphic)
    refuse(b, "its function '%s' has attributes of its own, which is not lowered", function->name);
  if (job->is_active[function->id]) refuse(b, "its function '%s' calls itself", function->name);
  if (job->depth == MAX_NESTING) refuse(b, "functions are nested over %d deep", MAX_NESTING);
  if (function->name && job->nodes_left <= plan->count) {
    job->nodes_left = 0;
    refuse(b, "inlining the functions makes the graph over %d times larger", LOWERINGS_PER_NODE);
  }
  return !b->refusal && !b->out_of_memory;
}

tensor **lower_function(lowering *job, const graph_function *function, tensor *const *arguments) {
  builder *b = &job->builder;
  if (!may_enter(job, function)) return NULL;
  const node_list *plan = &job->plans[function->id];
  const char *caller = b->node_name;
  tensor ***values = BUILDER_ARRAY(b, tensor **, function_size(function));
  tensor **results = BUILDER_ARRAY(b, tensor *, function->results.count);
  if (b->out_of_memory) return NULL;
  if (function->name) job->nodes_left -= plan->count + 1;
  job->is_active[function->id] = true;
  job->depth++;
  for (size_t i = 0; i < function->arguments.count; i++) values[i] = (tensor **)&arguments[i];
  for (size_t i = 0; i < plan->count && !b->out_of_memory; i++)
    values[plan->items[i]->id] = lower_node(job, function, plan->items[i], values);
  job->depth--;
  job->is_active[function->id] = false;
  builder_enter_node(b, caller);
  b->unrolls = false;
  if (b->out_of_memory) return NULL;
  for (size_t i = 0; i < function->results.count; i++) {
    graph_edge source = function->results.items[i].source;
    results[i] = values[source.node->id][source.port];
  }
  return results;
}
