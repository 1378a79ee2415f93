/* Calls, conditionals, loops and assertions. */
#include "lowering/function.h"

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
  if (op->in[0]) build_assert(b, read_only_element(b, op->in[0]), "the assertion failed");
  return NULL;
}

/* What the values that meet in a result or a loop variable have in common. A size that they do not
 * share, or that is computed inside, is NULL. */
typedef struct common_type {
  bool is_set;
  tensor *unchanged; /* They are all this one from outside, so nothing need be passed. */
  tensor_kind kind;
  DataType dtype;
  dims shape;
} common_type;

static scalar outer_size(scalar size, size_t depth) {
  return size->depth <= depth ? size : NULL;
}

/* Widens `type` to hold `x` too, and tells whether that changed it. The op is at `depth`. */
static bool widen(builder *b, common_type *type, tensor *x, size_t depth) {
  common_type old = *type;
  if (x->kind == TENSOR_HANDLE || x->kind == TENSOR_TEXT) {
    if (old.is_set && (old.kind != x->kind || old.unchanged->grows != x->grows))
      refuse(b, "it chooses between unlike values");
    *type = (common_type){true, x, x->kind, .dtype = x->dtype};
    return false;
  }
  if (x != old.unchanged) type->unchanged = NULL;
  if (!old.is_set || (old.kind == TENSOR_BLANK_LIST && x->kind == TENSOR_LIST)) {
    *type = (common_type){true, !old.is_set && x->depth <= depth ? x : NULL, x->kind, x->dtype,
                          x->shape};
    for (size_t i = 0; i < x->shape.rank; i++)
      type->shape.at[i] = outer_size(x->shape.at[i], depth);
    if (old.is_set && old.shape.at[0] != x->shape.at[0]) type->shape.at[0] = NULL;
    return true;
  }
  bool is_blank = x->kind == TENSOR_BLANK_LIST && old.kind == TENSOR_LIST;
  if (x->dtype != old.dtype ||
      (!is_blank && (x->kind != old.kind || x->shape.rank != old.shape.rank))) {
    refuse(b, "one of its values has rank %zu or %zu, depending on the path taken", old.shape.rank,
           x->shape.rank);
    return false;
  }
  for (size_t i = 0; i < x->shape.rank; i++)
    if (x->shape.at[i] != old.shape.at[i]) type->shape.at[i] = NULL;
  return !dims_equal(type->shape, old.shape);
}

/* A scalar is passed as such, and a blank list as its length. */
static MlirType passed_type(builder *b, const common_type *type) {
  if (type->kind == TENSOR_BLANK_LIST) return element_type(b, DT_INDEX);
  return type->shape.rank ? tensor_type(b, type->dtype, type->shape) : element_type(b, type->dtype);
}

static MlirValue pass(builder *b, const common_type *type, tensor *x) {
  if (type->kind == TENSOR_BLANK_LIST) return scalar_value(b, x->shape.at[0]);
  if (!type->shape.rank) return scalar_value(b, read_element(b, x, NO_DIMS));
  if (x->kind == TENSOR_BLANK_LIST) {
    dims extents = dims_with(type->shape, 0, x->shape.at[0]);
    for (size_t i = 1; i < extents.rank; i++)
      extents.at[i] = extents.at[i] ? extents.at[i] : index_of(b, 0);
    x = build_zeros(b, x->dtype, extents);
  }
  return tensor_value_as(b, x, type->shape);
}

static tensor *receive(builder *b, const common_type *type, MlirValue value) {
  if (!type->shape.rank)
    return build_scalar(b, scalar_wrap(b, type->dtype, value, b->scope->depth));
  if (type->kind == TENSOR_BLANK_LIST) {
    scalar length =
        type->shape.at[0] ? type->shape.at[0] : scalar_wrap(b, DT_INDEX, value, b->scope->depth);
    return tensor_create(b,
                         (tensor){.kind = type->kind, .dtype = type->dtype, .shape = DIMS(length)});
  }
  tensor *x = tensor_wrap(b, type->dtype, type->shape, value);
  x->kind = type->kind;
  return x;
}

/* The results of a conditional, or the variables of a loop. */
typedef struct meeting {
  size_t count;
  common_type *types;
  MlirValue *passed; /* Room for `count`. */
} meeting;

static bool meeting_start(builder *b, meeting *at, size_t count) {
  *at = (meeting){count, BUILDER_ARRAY(b, common_type, count),
                  BUILDER_ARRAY(b, MlirValue, count + 1)};
  return !b->out_of_memory;
}

static bool are_lowered(tensor *const *values, size_t count) {
  for (size_t i = 0; values && i < count; i++)
    if (!values[i]) return false;
  return values != NULL;
}

static size_t pass_all(builder *b, const meeting *at, tensor *const *values, MlirValue *out) {
  size_t count = 0;
  for (size_t i = 0; i < at->count; i++)
    if (!at->types[i].unchanged) out[count++] = pass(b, &at->types[i], values[i]);
  return count;
}

/* Appends an op of two blocks, whose results are the values that are passed. */
static MlirOperation append_meeting(builder *b, const meeting *at, MlirOperationState *state,
                                    const scope blocks[2]) {
  for (size_t i = 0; i < at->count; i++)
    if (!at->types[i].unchanged) op_add_result(state, passed_type(b, &at->types[i]));
  for (size_t i = 0; i < 2; i++) op_add_region(state, &blocks[i]);
  MlirOperation made = op_append(b, state);
  for (size_t i = 0; i < 2; i++) op_keep_if_asserting(b, made, &blocks[i]);
  return made;
}

static tensor *receive_all(builder *b, const operation *op, const meeting *at, MlirOperation made) {
  for (size_t i = 0, result = 0; i < at->count; i++)
    op->out[i] = at->types[i].unchanged
                     ? at->types[i].unchanged
                     : receive(b, &at->types[i], mlirOperationGetResult(made, (intptr_t)result++));
  return at->count ? op->out[0] : NULL;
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
static MlirOperation join_branches(builder *b, const meeting *at, scalar choice,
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
  return append_meeting(b, at, &state, halves);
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
  meeting at;
  if (!meeting_start(b, &at, outputs)) return NULL;
  bool is_whole = choice != NULL;
  for (size_t i = 0; i < count; i++) {
    scope_open(b, &blocks[i]);
    results[i] =
        lower_block(b, op, &blocks[i],
                    named_function(b, op, branch_function(op, i), inputs, outputs), op->in + 1);
    is_whole &= results[i] != NULL;
  }
  for (size_t i = 0; is_whole && i < count * outputs; i++)
    (void)widen(b, &at.types[i % outputs], results[i / outputs][i % outputs], b->scope->depth);
  if (!is_whole || b->refusal) {
    for (size_t i = 0; i < count; i++) mlirBlockDestroy(blocks[i].block);
    return NULL;
  }
  for (size_t i = 0; i < count; i++) {
    b->scope = &blocks[i];
    scope_close(b, "scf.yield", at.passed, pass_all(b, &at, results[i], at.passed));
  }
  return receive_all(b, op, &at, join_branches(b, &at, choice, blocks, 0, count));
}

/* Whether the body gives a variable back as it got it. */
static bool is_invariant(const graph_function *body, size_t variable) {
  const graph_node *source = body->results.items[variable].source.node;
  while (node_has_trait(source, TRAIT_IDENTITY)) source = source->inputs.items[0].node;
  return source == body->arguments.items[variable];
}

/* Opens a block that takes the variables, and gives them in `variables`. */
static void open_loop_block(builder *b, const meeting *at, scope *block, tensor **variables) {
  scope_open(b, block);
  for (size_t i = 0; i < at->count; i++) {
    const common_type *type = &at->types[i];
    variables[i] = type->unchanged || !type->is_set
                       ? type->unchanged
                       : receive(b, type, scope_add_argument(b, passed_type(b, type)));
  }
}

/* Forgets the sizes of the variables, and tells whether there were any. */
static bool forget_sizes(const meeting *at) {
  bool had_any = false;
  for (size_t i = 0; i < at->count; i++) {
    for (size_t k = 0; !at->types[i].unchanged && k < at->types[i].shape.rank; k++) {
      had_any |= at->types[i].shape.at[k] != NULL;
      at->types[i].shape.at[k] = NULL;
    }
  }
  return had_any;
}

/* Supposes that the variables keep the sizes that they enter with, and starts again wherever the
 * body shows otherwise. Gives the body's results, or NULL having destroyed the block. */
static tensor **lower_body(builder *b, const operation *op, const meeting *at,
                           const graph_function *body, scope *block) {
  size_t refusals = op->job->refusals.count;
  for (;;) {
    op->job->refusals.count = refusals;
    open_loop_block(b, at, block, op->out);
    tensor **results = lower_block(b, op, block, body, op->out);
    /* A branch that is refused for the first sizes may run only with later ones. */
    bool changed = op->job->refusals.count > refusals && !refusals && forget_sizes(at);
    for (size_t i = 0; results && i < at->count; i++)
      if (!at->types[i].unchanged && at->types[i].is_set)
        changed |= widen(b, &at->types[i], results[i], b->scope->depth);
    if (!changed && results && !b->refusal) return results;
    mlirBlockDestroy(block->block);
    if (!changed || b->refusal || b->out_of_memory) return NULL;
  }
}

static tensor *lower_while(builder *b, const operation *op) {
  size_t count = op->input_count;
  const graph_function *body = named_function(b, op, function_attr(op, "body"), count, count);
  const graph_function *condition = named_function(b, op, function_attr(op, "cond"), count, 1);
  meeting at;
  if (!body || !condition || !meeting_start(b, &at, count)) return NULL;
  for (size_t i = 0; i < count; i++) {
    if (op->in[i]) (void)widen(b, &at.types[i], op->in[i], b->scope->depth);
    if (at.types[i].kind < TENSOR_HANDLE)
      at.types[i].unchanged = is_invariant(body, i) ? op->in[i] : NULL;
  }
  scope blocks[2];
  tensor **next = lower_body(b, op, &at, body, &blocks[1]);
  open_loop_block(b, &at, &blocks[0], op->out);
  tensor **goes_on = lower_block(b, op, &blocks[0], condition, op->out);
  memset(op->out, 0, count * sizeof *op->out);
  if (!next || !goes_on || !are_lowered(op->in, count)) {
    mlirBlockDestroy(blocks[0].block);
    if (next) mlirBlockDestroy(blocks[1].block);
    return NULL;
  }
  b->scope = &blocks[1];
  size_t passed = pass_all(b, &at, next, at.passed);
  scope_close(b, "scf.yield", at.passed, passed);
  b->scope = &blocks[0];
  at.passed[0] = scalar_value(b, to_bool(b, goes_on[0]));
  for (size_t i = 0; i < passed; i++)
    at.passed[i + 1] = mlirBlockGetArgument(blocks[0].block, (intptr_t)i);
  scope_close(b, "scf.condition", at.passed, passed + 1);

  MlirOperationState state = op_start(b, "scf.while");
  pass_all(b, &at, op->in, at.passed);
  for (size_t i = 0; i < passed; i++) op_add_operand(&state, at.passed[i]);
  return receive_all(b, op, &at, append_meeting(b, &at, &state, blocks));
}

#define CONTROL(name, function, pattern) {name, function, pattern, .takes_missing_inputs = true}

const lowering_rule call_rule = CONTROL(NULL, lower_call, "?");

const lowering_rule control_flow_rules[] = {
    CONTROL("Assert", lower_assert, "*?"),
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
