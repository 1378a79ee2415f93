#include "lowering/refusals.h"

#include <stdlib.h>

static const char cut_it_off[] = "feed its result with `inputs`, or stop before it with `outputs`";

void *refuse_unlowered_type(builder *b, DataType dtype) {
  const dtype_info *type = dtype_describe(dtype);
  return refuse(b, "%s values are not lowered; %s", type ? type->name : "untyped", cut_it_off);
}

/* DT_INVALID if every input and output has a type that is lowered. */
static DataType first_unlowered_type(const graph_node *node) {
  for (size_t i = 0; i < node->inputs.count + node->output_count; i++) {
    value_type type = i < node->output_count
                          ? node->outputs[i]
                          : edge_type(node->inputs.items[i - node->output_count]);
    if (!dtype_is_lowered(type.dtype)) return type.dtype;
  }
  return DT(INVALID);
}

void refuse_unlowered_op(builder *b, const graph_node *node) {
  if (!node->info)
    refuse(b, "the op is unknown; %s", cut_it_off);
  else if (node_has_trait(node, TRAIT_UPDATES_VARIABLE) ||
           node_has_trait(node, TRAIT_OPTIMIZER_STEP))
    refuse(b, "it writes a variable; `explicit_state` makes that an input and an output");
  else if (node_has_trait(node, TRAIT_REF_VARIABLE) ||
           node_has_trait(node, TRAIT_RESOURCE_VARIABLE) ||
           node_has_trait(node, TRAIT_READS_VARIABLE))
    refuse(b, "the variable is not frozen; use `explicit_state` if it is written, or else a model "
              "with its checkpoint, or feed its value with `inputs`");
  else if (node_has_trait(node, TRAIT_TABLE_OP))
    refuse(b, "lookup tables are not lowered; %s", cut_it_off);
  else if (node_has_trait(node, TRAIT_RANDOM))
    refuse(
        b,
        "random numbers are not lowered; turn training off with `set`, or feed them with `inputs`");
  else if (first_unlowered_type(node) == DT(STRING))
    refuse_unlowered_type(b, DT(STRING));
  else
    refuse(b, "the op is not lowered; %s", cut_it_off);
}

static const char *op_of(const graph_node *node) {
  return node->kind == NODE_ARGUMENT ? "Placeholder" : node->op;
}

static int compare_refusals(const void *left, const void *right) {
  const refusal *x = left, *y = right;
  int order = strcmp(op_of(x->node), op_of(y->node));
  if (!order) order = strcmp(x->reason, y->reason);
  if (!order) order = (x->function->id > y->function->id) - (x->function->id < y->function->id);
  return order ? order : (x->node->id > y->node->id) - (x->node->id < y->node->id);
}

/* Starts a finding, whose reason has any remedy after a semicolon. */
static bool start_finding(arena *memory, const refusal *first, const graphferry_place *places,
                          graphferry_finding *out) {
  char *message = arena_text(memory, span_of(first->reason)),
       *end = message ? strstr(message, "; ") : NULL;
  if (end) *end = '\0';
  *out =
      (graphferry_finding){op_of(first->node), message, end ? end + 2 : NULL, "", true, places, 0};
  return message != NULL;
}

graphferry_status report_refusals(arena *memory, refusal_list *refusals,
                                  const graphferry_listener *listener, graphferry_check *out,
                                  graphferry_error *error) {
  graphferry_finding *findings = ARENA_ARRAY(memory, graphferry_finding, refusals->count);
  graphferry_place *places = ARENA_ARRAY(memory, graphferry_place, refusals->count);
  TRY_ALLOC(error, findings && places);
  VECTOR_SORT(refusals, compare_refusals);
  size_t nodes = 0, count = 0;
  for (const refusal *each = refusals->items; each < refusals->items + refusals->count; each++) {
    bool is_alike = count && text_equal(op_of(each[-1].node), op_of(each->node)) &&
                    text_equal(each[-1].reason, each->reason);
    if (is_alike && each[-1].node == each->node) continue;
    if (!is_alike)
      TRY_ALLOC(error, start_finding(memory, each, places + nodes, &findings[count++]));
    findings[count - 1].place_count++;
    places[nodes++] = (graphferry_place){each->function->name, each->node->name, op_of(each->node),
                                         each->node->position};
    graphferry_error line;
    error_describe(&line, "node '%s' (%s): %s", each->node->name, op_of(each->node), each->reason);
    if (each->function->name) error_add_place(&line, "function '%s'", each->function->name);
    if (!out)
      listener_tell(listener, GRAPHFERRY_SEVERITY_ERROR, each->node->position, "%s", line.message);
  }
  if (out) {
    out->findings = findings;
    out->finding_count = count;
  }
  return error_set(error, GRAPHFERRY_INCOMPATIBLE,
                   "the graph cannot be lowered, because of %zu node%s", nodes,
                   nodes == 1 ? "" : "s");
}
