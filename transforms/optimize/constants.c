/* Replaces a node whose outputs are known by a Const. Inference knows the small values; larger ones
 * are evaluated here. An op that has no kernel is decomposed, on a copy, into ops that do. */
#include <math.h>

#include "transforms/decompose/decompose.h"
#include "transforms/effects.h"
#include "transforms/optimize/sweep.h"
#include "transforms/replace_op.h"

enum {
  /* How many bytes larger a constant may be than all that it comes from. */
  GROWTH_ALLOWANCE = 16 << 10,
  /* How much larger the steps of a decomposed op may be, all together. */
  STEP_FACTOR = 64,
  DECOMPOSITION_DEPTH_LIMIT = 16,
};

static uint64_t size_of(const tensor_view *value, uint64_t count) {
  uint64_t size = 0;
  return __builtin_mul_overflow(count, dtype_describe(value->dtype)->size, &size) ? UINT64_MAX
                                                                                  : size;
}

/* The contents of a numeric Const, or NULL. */
static const partial_tensor *decode_constant(sweep *s, const graph_node *node) {
  const TensorProto *proto =
      node_has_trait(node, TRAIT_CONSTANT) ? attr_as_tensor(attr_find(node->attrs, "value")) : NULL;
  const dtype_info *type = proto ? dtype_describe(proto->dtype) : NULL;
  if (!type || !type->size || proto->dtype != node->outputs->dtype) return NULL;
  partial_tensor *value = ARENA_NEW(s->scratch, partial_tensor);
  graphferry_status status =
      value ? tensor_decode(s->scratch, proto, &value->view, NULL) : GRAPHFERRY_NO_MEMORY;
  return sweep_require(s, status != GRAPHFERRY_NO_MEMORY) && status == GRAPHFERRY_OK ? value : NULL;
}

const tensor_view *known_value(sweep *s, graph_edge edge) {
  if (edge.port >= edge.node->output_count || state_of(s, edge.node)->is_untouchable) return NULL;
  fact *known = &state_of(s, edge.node)->facts[edge.port];
  if (!known->value) known->value = decode_constant(s, edge.node);
  return known->value && !known->value->unknown ? &known->value->view : NULL;
}

/* As TensorFlow spells constants. Other readers know a short list only for a scalar. */
static const TensorProto *encode_constant(arena *memory, tensor_view value) {
  uint64_t size = size_of(&value, value.stored);
  if (size <= GROWTH_ALLOWANCE &&
      !(value.bytes = arena_copy(memory, size ? value.bytes : "", size)))
    return NULL;
  bool is_long_splat =
      value.stored < value.count && size_of(&value, value.count) > GROWTH_ALLOWANCE;
  return value.count == 1 || is_long_splat ? tensor_encode_list(memory, &value, value.stored)
                                           : tensor_encode_content(memory, &value);
}

static bool replace_with_constant(sweep *s, graph_node *node, const tensor_view *value) {
  const TensorProto *proto = encode_constant(s->graph->memory, *value);
  state_of(s, node)->is_refined = true;
  return sweep_require(s, proto && node_replace_with_const(s->graph, node, value->dtype, proto));
}

graph_edge sweep_add_constant(sweep *s, graph_node *origin, const tensor_view *value,
                              graph_edge after) {
  graph_node *node = sweep_start_node(s, origin, "Const");
  if (node && replace_with_constant(s, node, value) && after.node) wait_for(s, node, after);
  fact output = {.type = {.dtype = value->dtype, .shape = value->shape}};
  return (graph_edge){.node = sweep_finish_node(s, node, output, origin)};
}

bool reserve_constant(sweep *s, uint64_t size, uint64_t source_size) {
  if (size > source_size + GROWTH_ALLOWANCE || size > s->shared->fold_budget) return false;
  s->shared->fold_budget -= size;
  return true;
}

typedef struct evaluation {
  sweep *s;
  pointer_map outputs; /* For each node that has been evaluated, its array of fold_operand. */
  arena *memory;       /* For the elements of all steps, of which only the last are kept. */
  uint64_t room;
} evaluation;

static const partial_tensor *operand_value(evaluation *job, graph_edge edge) {
  const fold_operand *outputs = pointer_map_get(&job->outputs, edge.node);
  const partial_tensor *value =
      outputs ? outputs[edge.port].value : decode_constant(job->s, edge.node);
  return value && !value->unknown ? value : NULL;
}

/* Infers the node for other inputs than this round's inference had. It has no `outputs` if memory
 * ran out. */
static rule_context infer_again(sweep *s, const graph_node *node, const fact *inputs) {
  inference *shared = &s->shared->facts;
  fact *outputs = STORE_ARRAY(&shared->store, fact, node->output_count);
  fact *small = STORE_ARRAY(&shared->store, fact, node->inputs.count);
  if (!outputs || !small) return (rule_context){0};
  for (size_t i = 0; i < node->output_count; i++) outputs[i].type = node->outputs[i];
  for (size_t i = 0; i < node->inputs.count; i++) {
    small[i] = inputs[i];
    if (inputs[i].value && inputs[i].value->view.count > VALUE_LIMIT) small[i].value = NULL;
  }
  rule_context c = {.store = &shared->store, .node = node, .inputs = small, .outputs = outputs};
  infer_op(&shared->tables, &c);
  c.inputs = inputs;
  return c;
}

/* A new constant may tell a shape, and that the next constant. This spares a round for each. */
static void refine_facts(sweep *s, graph_node *node) {
  node_state *state = state_of(s, node);
  bool has_news = false;
  for (size_t i = 0; i < node->inputs.count; i++)
    has_news |= state_of(s, node->inputs.items[i].node)->is_refined;
  if (!has_news || node->kind != NODE_OP || node_passes_arguments(node)) return;
  fact *inputs = ARENA_ARRAY(s->scratch, fact, node->inputs.count);
  if (!sweep_require(s, inputs != NULL)) return;
  for (size_t i = 0; i < node->inputs.count; i++) {
    (void)known_value(s, node->inputs.items[i]);
    inputs[i] = fact_of(s, node->inputs.items[i]);
  }
  rule_context c = infer_again(s, node, inputs);
  state->fails = c.contradiction != NULL;
  for (size_t i = 0; c.outputs && i < node->output_count; i++) {
    if (known_value(s, (graph_edge){.node = node, .port = (uint32_t)i})) continue;
    state->is_refined |= !fact_equal(state->facts[i], c.outputs[i]);
    state->facts[i] = c.outputs[i];
  }
}

/* For an x of -0, these give -0 from vector instructions and 0 from the others. */
static bool depends_on_machine(const graph_node *node, const fact *inputs) {
  if (!word_list_has("Xdivy Xlog1py Xlogy", node->op)) return false;
  const tensor_view *x = &inputs[0].value->view;
  for (uint64_t i = 0; i < x->stored; i++)
    if (tensor_number(x, i, 0) == 0 && signbit(tensor_number(x, i, 0)))
      return x->count > 1 || inputs[1].value->view.count > 1;
  return false;
}

static const fold_operand *evaluate(evaluation *job, graph_node *node, size_t depth);

/* The steps go into a function of their own, which is then dropped. */
static const fold_operand *evaluate_in_steps(evaluation *job, const graph_node *node,
                                             size_t depth) {
  sweep *s = job->s;
  graph_function steps = {.name = s->function->name};
  graph_node *last = graph_add_node(s->graph, &steps, node->name, node->op);
  if (!sweep_require(s, last != NULL)) return NULL;
  last->attrs = node->attrs;
  last->info = node->info;
  last->output_count = node->output_count;
  last->outputs = arena_copy(s->scratch, node->outputs, node->output_count * sizeof *node->outputs);
  for (size_t i = 0; i < node->inputs.count; i++)
    sweep_require(s, graph_add_input(s->graph, last, node->inputs.items[i]));
  rewriter rewrite = {.graph = s->graph, .function = &steps, .node = last, .scratch = s->scratch};
  if (!sweep_require(s, last->outputs != NULL)) return NULL;
  bool is_decomposed = decompose_node(&rewrite);
  if (!sweep_require(s, rewrite.status != GRAPHFERRY_NO_MEMORY) || rewrite.status || !is_decomposed)
    return NULL;
  for (size_t i = 1; i < steps.nodes.count; i++)
    if (!node_has_trait(steps.nodes.items[i], TRAIT_CONSTANT) &&
        !evaluate(job, steps.nodes.items[i], depth + 1))
      return NULL;
  return evaluate(job, last, depth + 1);
}

/* The node's outputs, all known, or NULL. */
static const fold_operand *evaluate(evaluation *job, graph_node *node, size_t depth) {
  sweep *s = job->s;
  fact *inputs = ARENA_ARRAY(s->scratch, fact, node->inputs.count);
  if (!sweep_require(s, inputs != NULL) || node_is_stateful(node)) return NULL;
  for (size_t i = 0; i < node->inputs.count; i++) {
    const partial_tensor *value = operand_value(job, node->inputs.items[i]);
    if (!value) return NULL;
    inputs[i] = (fact){{.dtype = value->view.dtype, .shape = value->view.shape}, .value = value};
  }
  const fold_operand *outputs = NULL;
  const op_tables *tables = &s->shared->facts.tables;
  if (string_map_get(&tables->kernels, span_of(node->op))) {
    rule_context c = infer_again(s, node, inputs);
    if (c.outputs) outputs = evaluate_op(tables, &c, job->memory, &job->room);
  } else if (depth < DECOMPOSITION_DEPTH_LIMIT && decomposition_find(node->op) &&
             !depends_on_machine(node, inputs)) {
    outputs = evaluate_in_steps(job, node, depth);
  }
  for (size_t i = 0; outputs && i < node->output_count; i++) {
    if (!outputs[i].value || outputs[i].value->unknown) return NULL;
    /* Later steps are decomposed for these shapes. */
    if (depth > 0) node->outputs[i].shape = outputs[i].shape;
  }
  return sweep_require(s, pointer_map_put(s->scratch, &job->outputs, node, outputs)) ? outputs
                                                                                     : NULL;
}

/* The sizes of a node's distinct inputs, as stored and as TensorFlow expands them. False unless all
 * are Consts. */
static bool measure_inputs(sweep *s, const graph_node *node, uint64_t *stored, uint64_t *expanded) {
  for (size_t i = 0; i < node->inputs.count; i++)
    if (!node_has_trait(node->inputs.items[i].node, TRAIT_CONSTANT)) return false;
  size_t stamp = ++s->stamp;
  for (size_t i = 0; i < node->inputs.count; i++) {
    const tensor_view *value = known_value(s, node->inputs.items[i]);
    node_state *source = state_of(s, node->inputs.items[i].node);
    if (!value) return false;
    if (source->stamp == stamp) continue;
    source->stamp = stamp;
    *stored += size_of(value, value->stored);
    if (__builtin_add_overflow(*expanded, size_of(value, value->count), expanded)) return false;
  }
  return node->inputs.count > 0 && *expanded < UINT64_MAX - GROWTH_ALLOWANCE;
}

static bool is_small_enough(const fold_operand *outputs, size_t count, uint64_t stored,
                            uint64_t expanded) {
  for (size_t i = 0; i < count; i++) {
    const tensor_view *value = &outputs[i].value->view;
    if (size_of(value, value->stored) > stored || size_of(value, value->count) > expanded)
      return false;
    stored -= size_of(value, value->stored);
    expanded -= size_of(value, value->count);
  }
  return true;
}

static bool is_content_of_input(const graph_node *node, const char *bytes) {
  for (size_t i = 0; i < node->inputs.count; i++) {
    const TensorProto *proto = attr_as_tensor(node_attr(node->inputs.items[i].node, "value"));
    if (bytes == (const char *)proto->tensor_content.data) return true;
  }
  return false;
}

/* A copy that outlasts the evaluation. A reshaped weight goes on sharing its elements. */
static const partial_tensor *keep_value(sweep *s, const graph_node *node, tensor_view view) {
  uint64_t size = size_of(&view, view.stored);
  if (!is_content_of_input(node, view.bytes))
    view.bytes = arena_copy(s->graph->memory, size ? view.bytes : "", size);
  if (view.shape.rank)
    view.shape.dims = arena_copy(s->scratch, view.shape.dims, view.shape.rank * sizeof(int64_t));
  const partial_tensor *kept = arena_copy(s->scratch, &(partial_tensor){view, NULL}, sizeof *kept);
  bool is_whole = kept && (view.bytes || !size) && (view.shape.dims || !view.shape.rank);
  return sweep_require(s, is_whole) ? kept : NULL;
}

/* Gives the facts of the node's outputs their values, if its inputs are Consts. */
static void evaluate_outputs(sweep *s, graph_node *node) {
  optimizer *shared = s->shared;
  uint64_t stored = 0, expanded = 0;
  if (!measure_inputs(s, node, &stored, &expanded) || stored > shared->fold_budget ||
      pointer_map_get(&shared->too_large, node) || pointer_map_get(&shared->failing, node))
    return;
  bool has_kernel = string_map_get(&shared->facts.tables.kernels, span_of(node->op));
  if (!has_kernel && !decomposition_find(node->op)) return;
  uint64_t room = (stored + GROWTH_ALLOWANCE) * (has_kernel ? 1 : STEP_FACTOR);
  evaluation job = {s, .memory = arena_create(), .room = room};
  const fold_operand *outputs =
      sweep_require(s, job.memory != NULL) ? evaluate(&job, node, 0) : NULL;
  if (job.room < room) shared->fold_budget -= stored;
  if (outputs && is_small_enough(outputs, node->output_count, stored + GROWTH_ALLOWANCE,
                                 expanded + GROWTH_ALLOWANCE)) {
    for (size_t i = 0; i < node->output_count; i++)
      state_of(s, node)->facts[i].value = keep_value(s, node, outputs[i].value->view);
  } else {
    uint64_t count = 0;
    bool is_small = !outputs && expanded <= GROWTH_ALLOWANCE &&
                    shape_element_count(state_of(s, node)->facts->type.shape, &count) &&
                    count <= GROWTH_ALLOWANCE / sizeof(double);
    pointer_map *declined = is_small ? &shared->failing : &shared->too_large;
    sweep_require(s, pointer_map_put(shared->memory, declined, node, node));
  }
  arena_destroy(job.memory);
}

/* Whether the op fails for its constant second input, whatever the values of its first are. */
static bool has_bad_operand(sweep *s, const graph_node *node) {
  bool divides = word_list_has("Div FloorDiv FloorMod Mod TruncateDiv TruncateMod", node->op);
  if (!divides && !word_list_has("Gather GatherV2", node->op)) return false;
  const tensor_view *operand = known_value(s, node->inputs.items[1]);
  const dtype_info *type = operand ? dtype_describe(operand->dtype) : NULL;
  if (!type || (type->family != DTYPE_SIGNED && type->family != DTYPE_UNSIGNED)) return false;
  const tensor_view *axis = node->inputs.count > 2 ? known_value(s, node->inputs.items[2]) : NULL;
  if (node->inputs.count > 2 && (!axis || axis->count != 1)) return false;
  int64_t size = dim(input_shape(s, node, 0), axis ? tensor_integer(axis, 0) : 0);
  for (uint64_t i = 0; i < operand->stored; i++) {
    int64_t item = tensor_integer(operand, i);
    if (divides ? item == 0 : item < 0 || (size >= 0 && item >= size)) return true;
  }
  return false;
}

/* Readers look through an Identity, unless it waits for something more than its input. */
static bool is_worth_folding(const sweep *s, const graph_node *node) {
  if (node_has_trait(node, TRAIT_IDENTITY))
    return node->controls.count && !needs_identity(s, node->inputs.items[0]) &&
           state_of(s, node)->facts->value &&
           state_of(s, node)->facts->value->view.count <= VALUE_LIMIT;
  return node->output_count && !node_is_v1_control_flow(node) &&
         !node_has_trait(node, TRAIT_CONSTANT) && !node_has_trait(node, TRAIT_IDENTITY_N);
}

bool fold_constants(sweep *s, graph_node *node) {
  node_state *state = state_of(s, node);
  if (state->purity != PURE) return false;
  refine_facts(s, node);
  if (!is_worth_folding(s, node)) return false;
  graph_edge output = {.node = node};
  if (!known_value(s, output) && !state->fails) evaluate_outputs(s, node);
  /* It now has an effect, so that it stays even if only its shape is read. */
  state->fails |= pointer_map_get(&s->shared->failing, node) || has_bad_operand(s, node);
  if (state->fails) return true;
  /* Each of several outputs gets a Const when it is read. */
  const tensor_view *value = node->output_count == 1 ? known_value(s, output) : NULL;
  if (!value) return false;
  inherit_waits(s, node, node, NO_INPUT);
  replace_with_constant(s, node, value);
  sweep_update_node(s, node);
  return true;
}
