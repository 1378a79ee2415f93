/* The body of a generic function, where attributes decide how many outputs a node has. Each op
 * gives one value for them all, and a get_result picks from that as the FunctionDef spells it. */
#include "graph/graph_def.h"
#include "importer/tfg/tfg.h"

typedef struct generic_body {
  tfg_body *body;
  string_map nodes;
  string_map picked; /* The results of get_result ops, by spelling. */
} generic_body;

static void place_op(const tfg_body *body, const graph_node *node) {
  MlirOperation op = body->ops[node->id];
  if (op.ptr && !mlirOperationGetBlock(op).ptr) mlirBlockAppendOwnedOperation(body->block, op);
}

/* Whether "node:output" without an index may stand for other than one tensor. */
static bool may_be_list(const graph_node *node, span output) {
  const OpDef *def = node_signature(node);
  for (size_t i = 0; def && i < def->n_output_arg; i++)
    if (span_is(output, def->output_arg[i]->name))
      return *def->output_arg[i]->number_attr || *def->output_arg[i]->type_list_attr;
  return true;
}

/* `output` is "name:1" or "name" of a node, or "1" of an argument. */
static graphferry_status pick(generic_body *generic, const graph_node *node, span output,
                              MlirValue *value) {
  importer *im = generic->body->im;
  size_t start = output.size;
  while (start && output.data[start - 1] != ':') start--;
  span name = {output.data, start ? start - 1 : 0}, digits = span_after(output, start);
  uint32_t number = 0;
  bool has_number = (start || node->kind == NODE_ARGUMENT) && span_to_index(digits, &number) &&
                    number <= INT32_MAX && (digits.size == 1 || *digits.data != '0');
  if (!has_number) name = output;
  bool is_whole = !has_number && (!im->options->lossy || may_be_list(node, name));
  if (!has_number) number = 0;
  const char *key = arena_format(im->scratch, "%zu %d %u %.*s", node->id, is_whole, number,
                                 (int)name.size, name.data);
  void **slot = key ? string_map_slot(im->scratch, &generic->picked, span_of(key)) : NULL;
  TRY_ALLOC(im->error, slot);
  if (!*slot) {
    MlirType type = mlirValueGetType(*value);
    draft_reset(im);
    TRY(draft_set(im, "name", converter_string(&im->conv, name)));
    TRY(draft_set(im, "number", mlirIntegerAttrGet(im->conv.i32, number)));
    if (is_whole) TRY(draft_set(im, TFG_WHOLE_LIST_ATTR, mlirUnitAttrGet(im->conv.context)));
    MlirOperation op = build_op(im, &(op_parts){.name = "tfg.get_result",
                                                .location = im->unknown,
                                                .operands = value,
                                                .operand_count = 1,
                                                .types = &type,
                                                .type_count = 1,
                                                .attributes = &im->draft.attributes});
    mlirBlockAppendOwnedOperation(generic->body->block, op);
    *slot = (void *)mlirOperationGetResult(op, 0).ptr;
  }
  value->ptr = *slot;
  return GRAPHFERRY_OK;
}

/* Appends the value that an input spells to `im->operands`. */
static graphferry_status add_operand(generic_body *generic, span spelling, bool is_control) {
  const tfg_body *body = generic->body;
  importer *im = body->im;
  size_t colon = is_control ? spelling.size : span_find(spelling, ':');
  const graph_node *node = string_map_get(&generic->nodes, (span){spelling.data, colon});
  if (!node)
    return error_set(im->error, GRAPHFERRY_UNSUPPORTED, "TFG cannot spell the input '%.*s'",
                     SPAN_FORMAT(spelling));
  /* TensorFlow puts an op where it is first named, and so loses the order of the file. */
  if (im->options->lossy) place_op(body, node);
  MlirValue value = node->kind == NODE_ARGUMENT
                        ? mlirBlockGetArgument(body->block, 2 * (intptr_t)node->id + is_control)
                        : mlirOperationGetResult(body->ops[node->id], is_control);
  if (colon < spelling.size) TRY(pick(generic, node, span_after(spelling, colon + 1), &value));
  TRY_ALLOC(im->error, VECTOR_PUSH(im->scratch, &im->operands, value));
  return GRAPHFERRY_OK;
}

static graphferry_status connect_node(generic_body *generic, const graph_node *node,
                                      const NodeDef *def) {
  importer *im = generic->body->im;
  im->operands.count = 0;
  for (size_t i = 0; i < def->n_input; i++) {
    bool is_control = i >= def->n_input - node->controls.count;
    TRY(add_operand(generic, span_of(def->input[i] + is_control), is_control));
  }
  mlirOperationSetOperands(generic->body->ops[node->id], (intptr_t)im->operands.count,
                           im->operands.items);
  place_op(generic->body, node);
  return GRAPHFERRY_OK;
}

static graphferry_status build_nodes(generic_body *generic) {
  importer *im = generic->body->im;
  const graph_function *function = im->function;
  const FunctionDef *def = function_to_def(im->scratch, function);
  TRY_ALLOC(im->error, def && function_index_names(im->scratch, function, &generic->nodes));
  for (size_t i = 0, count = function->nodes.count; i < 2 * count; i++) {
    const graph_node *node = function->nodes.items[i % count];
    TRY_IN(im->error,
           i < count ? build_tfg_node(generic->body, node, true, &(value_list){0})
                     : connect_node(generic, node, def->node_def[i - count]),
           NULL, node);
  }
  return GRAPHFERRY_OK;
}

graphferry_status import_generic_body(tfg_body *body) {
  importer *im = body->im;
  const graph_function *function = im->function;
  generic_body generic = {.body = body};
  graphferry_status status = build_nodes(&generic);
  /* After a failure, the block must own every op all the same. */
  for (size_t i = 0; i < function->nodes.count; i++) place_op(body, function->nodes.items[i]);
  TRY(status);
  im->operands.count = 0;
  for (size_t i = 0; i < function->results.count; i++) {
    const char *spelling = edge_spelling(im->scratch, function, function->results.items[i].source);
    TRY_ALLOC(im->error, spelling);
    TRY(add_operand(&generic, span_of(spelling), false));
  }
  for (size_t i = 0; i < function->control_results.count; i++)
    TRY(add_operand(&generic, span_of(function->control_results.items[i].node->name), true));
  return GRAPHFERRY_OK;
}
