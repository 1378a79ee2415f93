#include "versions/cycle_rules.h"

#include "graph/order.h"

/* The loader counts down a Merge's inputs, leaving out all that come from a NextIteration. For a
 * loop's Merge it starts from one more than the control inputs. It refuses a count that stays above
 * zero, and crashes on one that falls below. */
void cycle_rules_check_merge(findings *found) {
  const graph_node *node = found->node;
  if (node->kind != NODE_MERGE) return;
  size_t back_edges = 0, back_controls = 0;
  for (size_t i = 0; i < node->inputs.count; i++)
    back_edges += node->inputs.items[i].node->kind == NODE_NEXT_ITERATION;
  for (size_t i = 0; i < node->controls.count; i++)
    back_controls += node->controls.items[i]->kind == NODE_NEXT_ITERATION;
  size_t others = node->inputs.count - back_edges;
  if (back_edges ? others == 1 + back_controls : !back_controls) return;
  finding_kind what = {CAUSE_STRUCTURE, .releases = release_all()};
  if (back_controls)
    findings_add(found, what, "a Merge cannot have a NextIteration as a control input");
  else
    findings_add(found, what,
                 "a Merge that reads a NextIteration needs just one other input, not %zu", others);
}

bool cycle_rules_find_unmerged(arena *scratch, const graph_function *function,
                               const graph_node **out) {
  node_list sorted;
  const graph_node *in_plain_cycle = NULL;
  if (!graph_find_unmerged_cycle(scratch, function, out)) return false;
  if (*out && !graph_sort(scratch, function, &sorted, &in_plain_cycle)) return false;
  if (in_plain_cycle) *out = NULL; /* Validation reports that. */
  return true;
}

/* The function that the loader enters to infer the node's shapes, or NULL. It stays out of the
 * functions of If, Case and While, so a recursion through one of those loads. */
static const graph_function *entered_function(const graphferry_graph *graph,
                                              const graph_node *node) {
  if (attr_as_bool(attr_find(node->attrs, "_disable_call_shape_inference"), false)) return NULL;
  if (!node_has_trait(node, TRAIT_PARTITIONED_CALL)) return node->callee;
  const NameAttrList *named = attr_as_func(attr_find(node->attrs, "f"));
  return named ? graph_find_function(graph, named->name) : NULL;
}

bool cycle_rules_find_recursion(arena *scratch, const graphferry_graph *graph,
                                recursive_calls *out) {
  enum { UNSEEN, ON_PATH, LEFT };
  typedef struct {
    const graph_function *function;
    size_t next;
  } step;
  uint8_t *state = ARENA_ARRAY(scratch, uint8_t, graph->functions.count);
  step *path = ARENA_ARRAY(scratch, step, graph->functions.count);
  if (!state || !path) return false;
  path[0].function = graph_main(graph);
  for (size_t depth = graph->functions.count > 1; depth;) {
    step *top = &path[depth - 1];
    if (top->next == top->function->nodes.count) {
      state[top->function->id] = LEFT;
      depth--;
      continue;
    }
    const graph_node *node = top->function->nodes.items[top->next++];
    const graph_function *callee = entered_function(graph, node);
    if (!callee || state[callee->id] == LEFT) continue;
    if (state[callee->id] == UNSEEN) {
      state[callee->id] = ON_PATH;
      path[depth++] = (step){callee, 0};
    } else if (!VECTOR_PUSH(scratch, out, (recursive_call){top->function, callee, node})) {
      return false;
    }
  }
  return true;
}
