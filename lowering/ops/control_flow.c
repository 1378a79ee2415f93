/* Calls, conditionals, loops and assertions. */
#include "lowering/function.h"
#include "lowering/ops/carried.h"

static const graph_function *checked(builder *b, const graph_function *function, size_t arguments,
                                     size_t results) {
  if (function && function->arguments.count == arguments && function->results.count == results)
    return function;
  return refuse(b, "its function is missing, or does not fit it");
}

static const graph_function *named_function(builder *b, const operation *op,
                                            const NameAttrList *name, size_t arguments,
                                            size_t results) {
  return checked(b, name ? graph_find_function(op->job->graph, name->name) : NULL, arguments,
                 results);
}

static const NameAttrList *function_attr(const operation *op, const char *key) {
  return attr_as_func(node_attr(op->node, key));
}

static tensor *call(const operation *op, const graph_function *function, tensor *const *arguments) {
  tensor **results = function ? lower_function(op->job, function, arguments) : NULL;
  for (size_t i = 0; results && i < op->node->output_count; i++) op->out[i] = results[i];
  return results && op->node->output_count ? results[0] : NULL;
}

static tensor *lower_call(builder *b, const operation *op) {
  size_t results = op->node->output_count;
  return call(op,
              op->node->callee
                  ? checked(b, op->node->callee, op->input_count, results)
                  : named_function(b, op, function_attr(op, "f"), op->input_count, results),
              op->in);
}

/* As If and While take a condition: a scalar unless it is zero, and another tensor unless empty. */
static scalar to_bool(builder *b, tensor *x) {
  if (!x || x->kind != TENSOR_PLAIN) {
    if (x) refuse(b, "its condition is not a number");
    return scalar_integer(b, DT(BOOL), 0);
  }
  return convert(b, x->shape.rank ? dims_product(b, x->shape) : read_element(b, x, NO_DIMS),
                 DT(BOOL));
}

static tensor *lower_assert(builder *b, const operation *op) {
  build_assert(b, read_only_element(b, op->in[0]), "the assertion failed");
  return NULL;
}

static bool are_lowered(tensor *const *values, size_t count) {
  for (size_t i = 0; values && i < count; i++)
    if (!values[i]) return false;
  return values != NULL;
}

/* Lowers a function into a new block, and leaves that without a terminator. */
static tensor **lower_block(builder *b, const operation *op, scope *block,
                            const graph_function *function, tensor *const *arguments) {
  tensor **results = function ? lower_function(op->job, function, arguments) : NULL;
  b->scope = block->parent;
  return results && are_lowered(results, function->results.count) ? results : NULL;
}

static const NameAttrList *branch_function(const operation *op, size_t branch) {
  if (op->node->kind == NODE_IF) return function_attr(op, branch ? "else_branch" : "then_branch");
  return attr_as_list(node_attr(op->node, "branches"))->func[branch];
}

/* An If's condition, or the branch of a Case, which is the last for an index that is out of range.
 */
static scalar read_choice(builder *b, const operation *op, size_t count) {
  if (op->node->kind == NODE_IF) return to_bool(b, op->in[0]);
  scalar index = input_index(b, op, 0), last = index_of(b, (int64_t)count - 1);
  return choose(b, is_within(b, index, last), index, last);
}

/* A tree of scf.if over two or more branches. MLIR 22 does not see that a result of
 * scf.index_switch may share a buffer with what it yields, and overwrites that. */
static MlirOperation join_branches(builder *b, const carried_values *at, scalar choice,
                                   const scope *branches, size_t first, size_t end) {
  size_t bounds[3] = {first, (first + end) / 2, end};
  scope halves[2];
  for (size_t i = 0; i < 2; i++) {
    halves[i] = branches[bounds[i]];
    if (bounds[i + 1] - bounds[i] == 1) continue;
    scope_open(b, &halves[i]);
    MlirOperation inner = join_branches(b, at, choice, branches, bounds[i], bounds[i + 1]);
    intptr_t count = mlirOperationGetNumResults(inner);
    for (intptr_t k = 0; k < count; k++) at->passed[k] = mlirOperationGetResult(inner, k);
    scope_close(b, "scf.yield", at->passed, (size_t)count);
  }
  scalar is_first =
      choice->dtype == DT(BOOL) ? choice : less(b, choice, index_of(b, (int64_t)bounds[1]));
  MlirOperationState state = op_start(b, "scf.if");
  op_add_operand(&state, scalar_value(b, is_first));
  return carried_append_op(b, at, &state, halves);
}

static tensor *lower_conditional(builder *b, const operation *op) {
  bool is_if = op->node->kind == NODE_IF;
  size_t count = is_if ? 2 : attr_as_list(node_attr(op->node, "branches"))->n_func;
  size_t inputs = op->input_count - 1, outputs = op->node->output_count;
  if (!count) return refuse(b, "it has no branches");
  scalar choice = op->in[0] ? read_choice(b, op, count) : NULL;
  if (choice && (choice->is_constant || count == 1)) {
    size_t taken = is_if ? !choice->integer : (size_t)choice->integer;
    return call(op, named_function(b, op, branch_function(op, taken), inputs, outputs), op->in + 1);
  }
  scope *blocks = BUILDER_ARRAY(b, scope, count);
  tensor ***results = BUILDER_ARRAY(b, tensor **, count);
  carried_values at;
  if (!carried_start(b, &at, outputs)) return NULL;
  bool is_whole = choice != NULL;
  for (size_t i = 0; i < count; i++) {
    scope_open(b, &blocks[i]);
    results[i] =
        lower_block(b, op, &blocks[i],
                    named_function(b, op, branch_function(op, i), inputs, outputs), op->in + 1);
    is_whole &= results[i] != NULL;
  }
  for (size_t i = 0; is_whole && i < count * outputs; i++)
    (void)carried_widen(b, &at.types[i % outputs], results[i / outputs][i % outputs],
                        b->scope->depth);
  if (!is_whole || b->refusal) {
    for (size_t i = 0; i < count; i++) mlirBlockDestroy(blocks[i].block);
    return NULL;
  }
  for (size_t i = 0; i < count; i++) {
    b->scope = &blocks[i];
    scope_close(b, "scf.yield", at.passed, carried_pass(b, &at, results[i], at.passed));
  }
  return carried_receive(b, op, &at, join_branches(b, &at, choice, blocks, 0, count));
}

/* Whether the body gives a variable back as it got it. */
static bool is_invariant(const graph_function *body, size_t variable) {
  const graph_node *source = body->results.items[variable].source.node;
  while (node_has_trait(source, TRAIT_IDENTITY)) source = source->inputs.items[0].node;
  return source == body->arguments.items[variable];
}

/* Supposes that the variables keep the sizes that they enter with, and starts again wherever the
 * body shows otherwise. Gives the body's results, or NULL having destroyed the block. */
static tensor **lower_body(builder *b, const operation *op, const carried_values *at,
                           const graph_function *body, scope *block) {
  size_t refusals = op->job->refusals.count;
  for (;;) {
    size_t failures = b->sure_failures;
    op->job->refusals.count = refusals;
    carried_open_block(b, at, block, op->out);
    tensor **results = lower_block(b, op, block, body, op->out);
    /* A branch that would fail with the first sizes may run only with later ones. */
    bool changed = b->sure_failures > failures && op->job->refusals.count > refusals &&
                   carried_forget_sizes(at);
    for (size_t i = 0; results && i < at->count; i++)
      if (!at->types[i].unchanged && at->types[i].is_set)
        changed |= carried_widen(b, &at->types[i], results[i], b->scope->depth);
    if (!changed && results && !b->refusal) return results;
    mlirBlockDestroy(block->block);
    if (!changed || b->refusal || b->out_of_memory) return NULL;
  }
}

static tensor *lower_while(builder *b, const operation *op) {
  size_t count = op->input_count;
  const graph_function *body = named_function(b, op, function_attr(op, "body"), count, count);
  const graph_function *condition = named_function(b, op, function_attr(op, "cond"), count, 1);
  carried_values at;
  if (!body || !condition || !carried_start(b, &at, count)) return NULL;
  for (size_t i = 0; i < count; i++) {
    if (op->in[i]) (void)carried_widen(b, &at.types[i], op->in[i], b->scope->depth);
    if (at.types[i].kind < TENSOR_HANDLE)
      at.types[i].unchanged = is_invariant(body, i) ? op->in[i] : NULL;
  }
  scope blocks[2];
  tensor **next = lower_body(b, op, &at, body, &blocks[1]);
  carried_open_block(b, &at, &blocks[0], op->out);
  tensor **goes_on = lower_block(b, op, &blocks[0], condition, op->out);
  memset(op->out, 0, count * sizeof *op->out);
  if (!next || !goes_on || !are_lowered(op->in, count)) {
    mlirBlockDestroy(blocks[0].block);
    if (next) mlirBlockDestroy(blocks[1].block);
    return NULL;
  }
  b->scope = &blocks[1];
  size_t passed = carried_pass(b, &at, next, at.passed);
  scope_close(b, "scf.yield", at.passed, passed);
  b->scope = &blocks[0];
  at.passed[0] = scalar_value(b, to_bool(b, goes_on[0]));
  for (size_t i = 0; i < passed; i++)
    at.passed[i + 1] = mlirBlockGetArgument(blocks[0].block, (intptr_t)i);
  scope_close(b, "scf.condition", at.passed, passed + 1);

  MlirOperationState state = op_start(b, "scf.while");
  carried_pass(b, &at, op->in, at.passed);
  for (size_t i = 0; i < passed; i++) op_add_operand(&state, at.passed[i]);
  return carried_receive(b, op, &at, carried_append_op(b, &at, &state, blocks));
}

#define CONTROL(name, function, pattern) {name, function, pattern, .takes_missing_inputs = true}

const lowering_rule call_rule = CONTROL(NULL, lower_call, "?");

const lowering_rule control_flow_rules[] = {
    RULE("Assert", lower_assert, "*-"),
    CONTROL("BatchFunction", lower_call, "?"),
    CONTROL("Case", lower_conditional, "*?"),
    CONTROL("If", lower_conditional, "*?"),
    CONTROL("PartitionedCall", lower_call, "?"),
    CONTROL("StatefulPartitionedCall", lower_call, "?"),
    CONTROL("StatelessCase", lower_conditional, "*?"),
    CONTROL("StatelessIf", lower_conditional, "*?"),
    CONTROL("StatelessWhile", lower_while, "?"),
    CONTROL("While", lower_while, "?"),
    {0},
};
