/* The problems of inputs and results: their sources, number and types. */
#include <stdio.h>

#include "graph/checker.h"
#include "graph/graph_def.h"
#include "graph/signature.h"
#include "ops/frozen_replacements.h"
#include "support/suggest.h"

/* Each suggestion scans all names, so only the first few problems get one. */
enum { SUGGESTION_LIMIT = 8 };

static void report_missing_source(checker *check, const char *place, const char *spelling) {
  span name = tensor_node_name(spelling);
  if (check->function->name) name.size = span_find(span_of(spelling), ':');
  if (string_map_get(names_of_function(check), name)) {
    checker_report(check, PROBLEM_BAD_INPUT, true, "%s: '%s' is no output of node '%.*s'%s", place,
                   spelling, SPAN_FORMAT(name),
                   check->function->name ? "; in a function, say node:output:index" : "");
    return;
  }
  suggestion search = {.typed = name};
  if (check->suggestions++ < SUGGESTION_LIMIT)
    for (size_t id = 0; id < function_size(check->function); id++)
      suggestion_offer(&search, function_node(check->function, id)->name);
  checker_report(check, PROBLEM_BAD_INPUT, true, "%s: no node named '%.*s'%s%s%s", place,
                 SPAN_FORMAT(name), search.best ? "; did you mean '" : "",
                 search.best ? search.best : "", search.best ? "'?" : "");
}

void check_edge(checker *check, const char *what, size_t index, graph_edge edge,
                DataType expected) {
  const graph_node *source = edge.node;
  if (source->kind == NODE_MISSING) {
    char place[48];
    (void)snprintf(place, sizeof place, "%s %zu", what, index);
    report_missing_source(check, place, source->name);
    return;
  }
  if (edge.port >= source->output_count) {
    checker_report(check, PROBLEM_BAD_INPUT, true,
                   "%s %zu: node '%s' (%s) has no output %u, only %zu in all", what, index,
                   source->name, source->op, edge.port, source->output_count);
    return;
  }
  DataType actual = source->outputs[edge.port].dtype;
  if (actual == expected || actual == DT(INVALID) || expected == DT(INVALID)) return;
  if (dtype_base(actual) != dtype_base(expected))
    checker_report(
        check, PROBLEM_TYPE_MISMATCH, false,
        "%s %zu must be %s, but node '%s' (%s) gives %s, so TensorFlow will refuse the graph", what,
        index, dtype_describe(expected)->name, source->name, source->op,
        dtype_describe(actual)->name);
  else if (dtype_is_ref(expected))
    checker_report(
        check, PROBLEM_REF_MISMATCH, false,
        "%s %zu is a Ref input, but the %s '%s' feeds it a plain value, so TensorFlow will "
        "refuse the graph; %s",
        what, index, source->op, source->name,
        check->node && frozen_replacement_of(check->node->op)
            ? "`repair` mends what freezing left behind"
            : "cut the node away with `outputs`, or keep its variable unfrozen");
}

/* Reports the first attribute that keeps an argument from binding. True if it reports none. */
static bool check_bindings(checker *check, const OpDef *def, ArgDef *const *args, size_t count) {
  for (size_t i = 0; i < count; i++) {
    const char *name = signature_unbound_attr(def, args[i], check->node->attrs);
    if (!name) continue;
    const AttrValue *value = attr_find(check->node->attrs, name);
    if (value && value->value_case == ATTR_KIND(PLACEHOLDER) && check->function->name) continue;
    if (value)
      checker_report(check, PROBLEM_BAD_ATTR, false,
                     "attribute '%s' does not give argument '%s' a type, or a length from 0 to %d",
                     name, args[i]->name, ARGUMENT_LENGTH_LIMIT);
    else
      checker_report(
          check, PROBLEM_MISSING_ATTR, false,
          "attribute '%s' is missing, and argument '%s' needs it, so TensorFlow will refuse the "
          "graph",
          name, args[i]->name);
    return false;
  }
  return true;
}

bool may_read_whole_list(const checker *check, const graph_node *node) {
  for (size_t i = 0; check->function->name && i < node->inputs.count; i++) {
    graph_edge input = node->inputs.items[i];
    if (input.node->kind == NODE_ARGUMENT && check->function->polymorphic) return true;
    if (input.node->outputs_unknown && input.port < input.node->port_names.count &&
        !strchr(input.node->port_names.items[input.port], ':'))
      return true;
  }
  return false;
}

typedef struct input_count {
  size_t singles; /* Of the arguments that are not lists. */
  size_t total;
  bool is_known; /* `total` is. */
} input_count;

static input_count count_expected_inputs(const graph_node *node, const OpDef *def) {
  size_t arguments = !def && node->callee ? node->callee->arguments.count : 0;
  input_count count = {arguments, arguments, def || node->callee};
  for (size_t i = 0; def && i < def->n_input_arg; i++) {
    const ArgDef *arg = def->input_arg[i];
    size_t length = 0;
    count.is_known &= signature_length(def, arg, node->attrs, &length);
    count.singles += !*arg->number_attr && !*arg->type_list_attr;
    count.total += length;
  }
  return count;
}

/* True if the inputs are known to be as many as the node takes. */
static bool check_input_count(checker *check, const OpDef *def) {
  const graph_node *node = check->node;
  input_count expected = count_expected_inputs(node, def);
  size_t actual = node->inputs.count;
  if (expected.is_known && expected.total == actual) return true;
  if (!expected.is_known || may_read_whole_list(check, node)) {
    if (actual < expected.singles)
      checker_report(check, PROBLEM_INPUT_COUNT, true,
                     "it takes at least %zu data inputs, but has %zu", expected.singles, actual);
  } else if (actual > expected.total) {
    checker_report(
        check, PROBLEM_INPUT_COUNT, true,
        "it takes %zu data inputs, but has %zu; if '%s' is a control input, it lost its '^'",
        expected.total, actual, node->inputs.items[expected.total].node->name);
  } else {
    checker_report(check, PROBLEM_INPUT_COUNT, true, "it takes %zu data inputs, but has %zu",
                   expected.total, actual);
  }
  return false;
}

void check_inputs(checker *check, bool is_cached) {
  const graph_node *node = check->node;
  const OpDef *def = node_binding_signature(node);
  if (!is_cached && def && check_bindings(check, def, def->input_arg, def->n_input_arg))
    (void)check_bindings(check, def, def->output_arg, def->n_output_arg);
  bool fits = !is_cached && check_input_count(check, def);
  if (node->data_after_control)
    checker_report(check, PROBLEM_BAD_INPUT, true,
                   "a data input follows a control input; list the '^' inputs last");
  input_cursor types = node_expected_inputs(node);
  for (size_t i = 0; i < node->inputs.count; i++) {
    DataType dtype;
    check_edge(check, "input", i, node->inputs.items[i],
               fits && input_cursor_next(&types, &dtype) ? dtype : DT(INVALID));
  }
  for (size_t i = 0; i < node->controls.count; i++)
    if (node->controls.items[i]->kind == NODE_MISSING)
      report_missing_source(check, "control input", node->controls.items[i]->name);
}
