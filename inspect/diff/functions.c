/* Compares what a function has beside its nodes. */
#include "graph/resolve.h"
#include "inspect/diff/comparison.h"
#include "inspect/diff/mlir_details.h"
#include "inspect/residual_fields.h"

static const char *result_device(const graph_result *result) {
  return result->device ? result->device : "";
}

static bool results_same(const comparison *self, const graph_result *a, const graph_result *b) {
  const graphferry_diff_options *options = &self->rules.options;
  return edges_same(self, a->source, b->source) && result_dtype(a) == result_dtype(b) &&
         (options->ignore_names || text_equal(a->name, b->name)) &&
         (options->ignore_devices || text_equal(result_device(a), result_device(b)));
}

static void describe_result(comparison *self, int side, const graph_result *result) {
  writer *out = &self->texts[side];
  describe_dtype(out, result_dtype(result));
  writer_format(out, " %s = ", result->name);
  describe_compared_edge(self, side, result->source);
  if (*result_device(result)) writer_format(out, " on %s", result->device);
}

static void compare_result_attrs(comparison *self, const graph_result *a, const graph_result *b) {
  /* They come from a _Retval node, and are reported as that node's. */
  graph_node nodes[2] = {{.name = a->name, .op = "_Retval"}, {.name = b->name, .op = "_Retval"}};
  comparison_enter_nodes(self, &nodes[0], &nodes[1]);
  compare_attrs(self, a->attrs, b->attrs);
  comparison_enter_nodes(self, NULL, NULL);
}

static void compare_results(comparison *self, const graph_function *a, const graph_function *b) {
  for (size_t i = 0; i < a->results.count || i < b->results.count; i++) {
    const graph_result *results[2] = {i < a->results.count ? &a->results.items[i] : NULL,
                                      i < b->results.count ? &b->results.items[i] : NULL};
    bool in_both = results[0] && results[1];
    if (!in_both || !results_same(self, results[0], results[1])) {
      for (int side = 0; side < 2; side++)
        if (results[side]) describe_result(self, side, results[side]);
      (void)report_numbered(self, "result", i);
    }
    if (in_both) compare_result_attrs(self, results[0], results[1]);
  }
}

static member control_result_member(comparison *self, int side, graph_control_result result) {
  arena *memory = self->rules.memory;
  const char *remark = result.unlisted ? " (not in the signature)" : "";
  member made = node_member(self, side, result.node);
  made.key = arena_format(memory, "%s = %s%s", self->rules.options.ignore_names ? "" : result.name,
                          made.key, remark);
  made.text = text_equal(result.name, result.node->name)
                  ? arena_format(memory, "%s%s", result.name, remark)
                  : arena_format(memory, "%s = %s%s", result.name, result.node->name, remark);
  return made;
}

static void compare_control_results(comparison *self) {
  member_list sets[2] = {0};
  for (int side = 0; side < 2; side++) {
    const graph_function *function = self->functions[side];
    for (size_t i = 0; i < function->control_results.count; i++)
      add_member(self, &sets[side],
                 control_result_member(self, side, function->control_results.items[i]));
  }
  compare_sets(self, "control result", sets);
}

static void compare_unmapped(comparison *self) {
  member_list sets[2] = {0};
  for (int side = 0; side < 2; side++) {
    const mlir_details *details = mlir_details_of(self->graphs[side], self->functions[side]);
    for (size_t i = 0; details && i < details->unmapped.count; i++) {
      unmapped_attribute item = details->unmapped.items[i];
      if (!attr_is_ignored(&self->rules.options, item.name))
        add_member(self, &sets[side], (member){.key = item.text, .text = item.text});
    }
  }
  compare_sets(self, "MLIR attribute", sets);
}

static const char *form_of(const comparison *self, int side) {
  const mlir_details *details = mlir_details_of(self->graphs[side], self->functions[side]);
  return details ? details->form : "tf_executor.graph";
}

void compare_functions(comparison *self, const graph_function *a, const graph_function *b) {
  comparison_enter_functions(self, a, b);
  if (!pair_nodes(self)) return;
  if (self->compares_types) compare_texts(self, "form", form_of(self, 0), form_of(self, 1));
  compare_texts(self, "is_stateful", a->is_stateful ? "true" : "false",
                b->is_stateful ? "true" : "false");
  compare_texts(self, "fault", a->fault ? a->fault : "", b->fault ? b->fault : "");
  compare_attrs(self, a->attrs, b->attrs);
  if (self->both_are_modules) compare_unmapped(self);
  compare_results(self, a, b);
  compare_control_results(self);
  const FunctionDef *residuals[2] = {
      function_residual(self->rules.memory, a, &self->rules.options),
      function_residual(self->rules.memory, b, &self->rules.options)};
  if (comparison_check(self, residuals[0] && residuals[1]))
    compare_messages(self, "other fields", residuals[0], residuals[1]);
  compare_nodes(self);
}
