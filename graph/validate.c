#include "graph/validate.h"

#include <stdarg.h>
#include <stdio.h>

#include "graph/colocation.h"
#include "graph/graph_def.h"
#include "graph/names.h"
#include "graph/order.h"
#include "graph/signature.h"
#include "graph/tensor.h"
#include "graph/twins.h"
#include "support/suggest.h"

/* Each suggestion scans all names, so only the first few problems get one. */
enum { SUGGESTION_LIMIT = 8 };

typedef struct checker {
  arena *memory;
  graphferry_graph *graph;
  problem_list *problems;
  bool out_of_memory;
  size_t suggestions;
  const bool *reached;
  const graph_node *
      *sound_nodes; /* By twin_slot: their ops, attributes and types have no problem. */

  const graph_function *function;
  string_map names; /* Filled on first use. */
  const graph_node *node;
  const char *attr;
} checker;

__attribute__((format(printf, 4, 5))) static void report(checker *check, problem_kind kind,
                                                         bool fatal, const char *format, ...) {
  char text[700];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  graph_problem problem = {kind, fatal, check->function, check->node,
                           arena_text(check->memory, span_of(text))};
  if (!problem.message || !VECTOR_PUSH(check->memory, check->problems, problem))
    check->out_of_memory = true;
}

static const string_map *names_of_function(checker *check) {
  if (!check->names.count && !function_index_names(check->memory, check->function, &check->names))
    check->out_of_memory = true;
  return &check->names;
}

static void check_versions(checker *check, const VersionDef *versions) {
  if (versions->producer < 0)
    report(check, PROBLEM_VERSION, true, "GraphDef producer version %d below min producer 0",
           versions->producer);
  if (versions->min_consumer > GRAPH_VERSION)
    report(check, PROBLEM_VERSION, true,
           "GraphDef min consumer version %d above current version %d (TensorFlow 2.19); it "
           "needs a newer reader, or writing again with an older release",
           versions->min_consumer, GRAPH_VERSION);
  for (size_t i = 0; i < versions->n_bad_consumers; i++)
    if (versions->bad_consumers[i] == GRAPH_VERSION)
      report(check, PROBLEM_VERSION, true,
             "GraphDef disallows consumer version %d (TensorFlow 2.19) in bad_consumers",
             GRAPH_VERSION);
}

static void report_missing_source(checker *check, const char *place, const char *spelling) {
  span name = span_of(spelling);
  uint32_t port;
  if (check->function->name)
    name.size = span_find(name, ':');
  else
    tensor_name_split(name, &name, &port);
  if (string_map_get(names_of_function(check), name)) {
    report(check, PROBLEM_BAD_INPUT, true, "%s: '%s' is no output of node '%.*s'%s", place,
           spelling, SPAN_FORMAT(name),
           check->function->name ? "; in a function, say node:output:index" : "");
    return;
  }
  suggestion search = {.typed = name};
  if (check->suggestions++ < SUGGESTION_LIMIT)
    for (size_t id = 0; id < function_size(check->function); id++)
      suggestion_offer(&search, function_node(check->function, id)->name);
  report(check, PROBLEM_BAD_INPUT, true, "%s: no node named '%.*s'%s%s%s", place, SPAN_FORMAT(name),
         search.best ? "; did you mean '" : "", search.best ? search.best : "",
         search.best ? "'?" : "");
}

/* `what` and `index` say where the edge ends, as in "input 2". */
static void check_edge(checker *check, const char *what, size_t index, graph_edge edge,
                       DataType expected) {
  const graph_node *source = edge.node;
  if (source->kind == NODE_MISSING) {
    char place[48];
    (void)snprintf(place, sizeof place, "%s %zu", what, index);
    report_missing_source(check, place, source->name);
    return;
  }
  if (edge.port >= source->output_count) {
    report(check, PROBLEM_BAD_INPUT, true,
           "%s %zu: node '%s' (%s) has no output %u, only %zu in all", what, index, source->name,
           source->op, edge.port, source->output_count);
    return;
  }
  DataType actual = source->outputs[edge.port].dtype;
  if (actual == expected || actual == DT(INVALID) || expected == DT(INVALID)) return;
  if (dtype_base(actual) != dtype_base(expected))
    report(check, PROBLEM_TYPE_MISMATCH, false,
           "%s %zu must be %s, but node '%s' (%s) gives %s, so TensorFlow will refuse the graph",
           what, index, dtype_describe(expected)->name, source->name, source->op,
           dtype_describe(actual)->name);
  else if (dtype_is_ref(expected))
    report(check, PROBLEM_REF_MISMATCH, false,
           "%s %zu is a Ref input, but the %s '%s' feeds it a plain value, so TensorFlow will "
           "refuse the graph; `convert --repair` mends what freezing left behind",
           what, index, source->op, source->name);
}

static void check_control(checker *check, const char *place, const graph_node *source) {
  if (source->kind == NODE_MISSING) report_missing_source(check, place, source->name);
}

/* Reports attributes that keep arguments from binding. True if all bind. */
static bool check_bindings(checker *check, const OpDef *def, ArgDef *const *args, size_t count,
                           const char **reported) {
  bool all_bind = true;
  for (size_t i = 0; i < count; i++) {
    const char *name = signature_unbound_attr(def, args[i], check->node->attrs);
    if (!name) continue;
    all_bind = false;
    if (*reported) continue;
    const AttrValue *value = attr_find(check->node->attrs, name);
    if (value && value->value_case == ATTR_KIND(PLACEHOLDER) && check->function->name) continue;
    *reported = name;
    if (value)
      report(check, PROBLEM_BAD_ATTR, false,
             "attribute '%s' does not give argument '%s' a type, or a length from 0 to %d", name,
             args[i]->name, ARGUMENT_LENGTH_LIMIT);
    else
      report(check, PROBLEM_MISSING_ATTR, false,
             "attribute '%s' is missing, and argument '%s' needs it, so TensorFlow will refuse the "
             "graph",
             name, args[i]->name);
  }
  return all_bind;
}

/* False if the number cannot be told. */
static bool count_expected_inputs(checker *check, size_t *out) {
  const graph_node *node = check->node;
  const OpDef *def = node_binding_signature(node);
  *out = !def && node->callee ? node->callee->arguments.count : 0;
  if (!def) return node->callee != NULL;
  const char *reported = NULL;
  bool inputs_bind = check_bindings(check, def, def->input_arg, def->n_input_arg, &reported);
  (void)check_bindings(check, def, def->output_arg, def->n_output_arg, &reported);
  for (size_t i = 0, length; inputs_bind && i < def->n_input_arg; i++)
    if (signature_length(def, def->input_arg[i], node->attrs, &length)) *out += length;
  return inputs_bind;
}

/* In a function, one input can stand for a list whose length nothing tells. */
static bool may_read_whole_list(const checker *check, const graph_node *node) {
  for (size_t i = 0; check->function->name && i < node->inputs.count; i++) {
    graph_edge input = node->inputs.items[i];
    if (input.node->kind == NODE_ARGUMENT && check->function->polymorphic) return true;
    if (input.node->open && input.port < input.node->port_names.count &&
        !strchr(input.node->port_names.items[input.port], ':'))
      return true;
  }
  return false;
}

static void check_inputs(checker *check, bool has_sound_twin) {
  const graph_node *node = check->node;
  size_t expected = 0, actual = node->inputs.count;
  bool counted = !has_sound_twin && count_expected_inputs(check, &expected);
  bool fits = counted && expected == actual;
  if (counted && !fits && !may_read_whole_list(check, node)) {
    if (actual > expected)
      report(check, PROBLEM_INPUT_COUNT, true,
             "it takes %zu data inputs, but has %zu; if '%s' is a control input, it lost its '^'",
             expected, actual, node->inputs.items[expected].node->name);
    else
      report(check, PROBLEM_INPUT_COUNT, true, "it takes %zu data inputs, but has %zu", expected,
             actual);
  }
  if (node->data_after_control)
    report(check, PROBLEM_BAD_INPUT, true,
           "a data input follows a control input; list the '^' inputs last");
  input_cursor types = node_expected_inputs(node);
  for (size_t i = 0; i < actual; i++) {
    DataType dtype;
    check_edge(check, "input", i, node->inputs.items[i],
               fits && input_cursor_next(&types, &dtype) ? dtype : DT(INVALID));
  }
  for (size_t i = 0; i < node->controls.count; i++)
    check_control(check, "control input", node->controls.items[i]);
}

static void check_tensor(checker *check, const TensorProto *tensor) {
  tensor_view view;
  graphferry_error error;
  graphferry_status status = tensor_decode(check->memory, tensor, &view, &error);
  check->out_of_memory |= status == GRAPHFERRY_NO_MEMORY;
  if (status != GRAPHFERRY_OK)
    report(check, PROBLEM_BAD_ATTR, true, "attribute '%s': %s", check->attr, error.message);
}

static void check_value(checker *check, const AttrValue *value, bool is_used);

/* `is_used` says that TensorFlow would call the function, rather than carry its name along. */
static void check_function_value(checker *check, const NameAttrList *function, bool is_used) {
  for (size_t i = 0; i < function->n_attr; i++) check_value(check, function->attr[i]->value, false);
  if (!*function->name || graph_find_function(check->graph, function->name)) return;
  const op_info *op; /* SymbolicGradient may name an op. */
  if (op_registry_find(&check->graph->ops, span_of(function->name), &op, NULL) != GRAPHFERRY_OK)
    check->out_of_memory = true;
  else if (!op && is_used)
    report(check, PROBLEM_MISSING_FUNCTION, check->reached[check->function->id],
           "attribute '%s' names function '%s', which the library lacks; the tool that wrote "
           "the graph may have dropped the library",
           check->attr, function->name);
}

static void check_value(checker *check, const AttrValue *value, bool is_used) {
  if (value->value_case == ATTR_KIND(TENSOR)) check_tensor(check, value->tensor);
  if (value->value_case == ATTR_KIND(FUNC)) check_function_value(check, value->func, is_used);
  if (value->value_case != ATTR_KIND(LIST)) return;
  for (size_t i = 0; i < value->list->n_tensor; i++) check_tensor(check, value->list->tensor[i]);
  for (size_t i = 0; i < value->list->n_func; i++)
    check_function_value(check, value->list->func[i], is_used);
}

static void check_values(checker *check, attr_map attrs) {
  for (size_t i = 0; i < attrs.count; i++) {
    check->attr = attrs.entries[i]->key;
    check_value(check, attrs.entries[i]->value, *check->attr != '_' && check->node);
  }
}

/* The type of `value` as an OpDef spells it, or NULL if it fits any of several. */
static const char *attr_type_name(const AttrValue *value) {
  const AttrValue__ListValue *list = attr_as_list(value);
  switch (value->value_case) {
  case ATTR_KIND(S): return "string";
  case ATTR_KIND(I): return "int";
  case ATTR_KIND(F): return "float";
  case ATTR_KIND(B): return "bool";
  case ATTR_KIND(TYPE): return "type";
  case ATTR_KIND(SHAPE): return "shape";
  case ATTR_KIND(TENSOR): return "tensor";
  case ATTR_KIND(FUNC): return "func";
  default: break;
  }
  if (list->n_s) return "list(string)";
  if (list->n_i) return "list(int)";
  if (list->n_f) return "list(float)";
  if (list->n_b) return "list(bool)";
  if (list->n_type) return "list(type)";
  if (list->n_shape) return "list(shape)";
  if (list->n_tensor) return "list(tensor)";
  return list->n_func ? "list(func)" : NULL;
}

static void check_attrs_against_op(checker *check, const OpDef *def) {
  attr_map attrs = check->node->attrs;
  size_t declared = 0;
  for (size_t i = 0; i < def->n_attr; i++) {
    const AttrDef *attr = def->attr[i];
    const AttrValue *value = attr_find(attrs, attr->name);
    const char *type = value ? attr_type_name(value) : NULL;
    declared += value != NULL;
    bool is_amiss = value ? type && !text_equal(type, attr->type) : !attr->default_value;
    if (!is_amiss || signature_uses_attr(def, attr->name)) continue;
    if (value)
      report(check, PROBLEM_BAD_ATTR, false,
             "attribute '%s' has type %s, not %s, so TensorFlow will refuse the graph", attr->name,
             type, attr->type);
    else
      report(check, PROBLEM_MISSING_ATTR, false,
             "attribute '%s' is missing, so TensorFlow will refuse the graph", attr->name);
  }
  for (size_t i = 0; declared < attrs.count && i < attrs.count; i++) {
    const char *key = attrs.entries[i]->key;
    if (*key != '_' && !op_find_attr(def, key))
      report(check, PROBLEM_UNKNOWN_ATTR, false,
             "TensorFlow 2.19 knows no attribute '%s' of this op; a newer release may", key);
  }
}

static void check_op(checker *check) {
  const graph_node *node = check->node;
  if (!node->info) {
    if (!*node->op)
      report(check, PROBLEM_UNKNOWN_OP, true, "it has no op");
    else if (!node->callee)
      report(check, PROBLEM_UNKNOWN_OP, false,
             "op '%s' is neither one of TensorFlow 2.19's nor a function of the graph; --ops "
             "gives its definition",
             node->op);
    return;
  }
  const OpDeprecation *retired = node->info->def->deprecation;
  if (retired && graph_producer(check->graph) >= retired->version)
    report(check, PROBLEM_RETIRED_OP, false,
           "the op was retired at GraphDef version %d and the graph is version %d, so TensorFlow "
           "will refuse it; `convert --target 2.19` rewrites retired ops",
           retired->version, graph_producer(check->graph));
  check_attrs_against_op(check, node->info->def);
}

/* TensorFlow checks these in the main graph only. */
static void check_hints(checker *check) {
  const graph_node *node = check->node;
  span stale = attr_find(node->attrs, "_class")
                   ? colocation_find_stale(node, names_of_function(check))
                   : (span){0};
  if (stale.data)
    report(check, PROBLEM_STALE_COLOCATION, false,
           "_class asks for the device of '%.*s', which is not in the graph; `convert --repair` "
           "drops the hint",
           SPAN_FORMAT(stale));
  const AttrValue *shapes = attr_find(node->attrs, "_output_shapes");
  if (shapes && !node->open && attr_as_list(shapes)->n_shape < node->output_count)
    report(check, PROBLEM_STALE_SHAPES, false,
           "_output_shapes has %zu shapes for %zu outputs; `convert --repair` drops the hint",
           attr_as_list(shapes)->n_shape, node->output_count);
}

static void check_name_is_unique(checker *check) {
  const graph_node *node = check->node;
  if (check->function->has_unique_names || (node->kind == NODE_ARGUMENT && !check->function->name))
    return;
  const string_map *names = names_of_function(check);
  if (names->count < function_size(check->function) &&
      string_map_get(names, span_of(node->name)) != node)
    report(check, PROBLEM_DUPLICATE_NAME, true, "its name is not unique");
}

static void check_node(checker *check, const graph_node *node) {
  check->node = node;
  check_name_is_unique(check);
  size_t earlier_problems = check->problems->count;
  const graph_node **twin = &check->sound_nodes[twin_slot(node)];
  bool has_sound_twin = nodes_are_twins(node, *twin);
  if (!has_sound_twin) check_values(check, node->attrs);
  if (node->kind == NODE_ARGUMENT) return;
  if (!name_is_legal(node->name))
    report(check, PROBLEM_ILLEGAL_NAME, !*node->name,
           "TensorFlow will refuse this name, as it allows only letters, digits and . _ / - >; "
           "`convert --repair` renames the node");
  if (!has_sound_twin) check_op(check);
  check_inputs(check, has_sound_twin);
  if (!check->function->name) check_hints(check);
  if (check->problems->count == earlier_problems && !may_read_whole_list(check, node)) *twin = node;
}

static void check_function_name(checker *check) {
  const graph_function *function = check->function;
  const graph_function *first = graph_find_function(check->graph, function->name);
  const op_info *op = NULL;
  if (op_registry_find(&check->graph->ops, span_of(function->name), &op, NULL) != GRAPHFERRY_OK)
    check->out_of_memory = true;
  if (!*function->name) report(check, PROBLEM_ILLEGAL_NAME, true, "it has no name");
  if (op && op->record)
    report(check, PROBLEM_DUPLICATE_NAME, true, "an op of the same name already exists");
  if (!first || first == function) return;
  /* TensorFlow accepts a second definition that is the same as the first. */
  const FunctionDef *a = function_to_def(check->memory, first);
  const FunctionDef *b = function_to_def(check->memory, function);
  if (!a || !b)
    check->out_of_memory = true;
  else if (!message_equal(&a->base, &b->base))
    report(check, PROBLEM_DUPLICATE_NAME, true, "the library has another function of this name");
}

static void check_function(checker *check, const graph_function *function) {
  check->function = function;
  check->node = NULL;
  node_list sorted;
  const graph_node *in_cycle;
  check->names = (string_map){0};
  if (!graph_sort(check->memory, function, &sorted, &in_cycle)) {
    check->out_of_memory = true;
    return;
  }
  if (function->name) check_function_name(check);
  if (function->fault) report(check, PROBLEM_BAD_RESULTS, true, "%s", function->fault);
  check_values(check, function->attrs);
  for (size_t id = 0; id < function_size(function); id++)
    check_node(check, function_node(function, id));

  check->node = in_cycle;
  if (in_cycle)
    report(check, PROBLEM_CYCLE, true, "it depends on itself, and not through a NextIteration");
  check->node = NULL;
  for (size_t i = 0; !function->fault && i < function->results.count; i++)
    check_edge(check, "result", i, function->results.items[i].source,
               function->results.items[i].dtype);
  for (size_t i = 0; i < function->control_results.count; i++)
    check_control(check, "control result", function->control_results.items[i].node);
}

static void check_gradients(checker *check) {
  check->node = NULL;
  for (size_t i = 0; i < check->graph->gradients.count; i++) {
    const GradientDef *entry = check->graph->gradients.items[i];
    check->function = graph_find_function(check->graph, entry->function_name);
    if (check->function && !graph_find_function(check->graph, entry->gradient_func))
      report(check, PROBLEM_MISSING_FUNCTION, false, "the library lacks its gradient, '%s'",
             entry->gradient_func);
  }
}

graphferry_status graph_find_problems(arena *memory, graphferry_graph *graph, problem_list *out,
                                      graphferry_error *error) {
  checker check = {.memory = memory, .graph = graph, .problems = out};
  TRY_ALLOC(error, check.reached = graph_reached_functions(memory, graph));
  TRY_ALLOC(error, check.sound_nodes = ARENA_ARRAY(memory, const graph_node *, TWIN_SLOTS));
  if (graph->versions) check_versions(&check, graph->versions);
  for (size_t id = 0; id < graph->functions.count; id++)
    check_function(&check, graph->functions.items[id]);
  check_gradients(&check);
  TRY_ALLOC(error, !check.out_of_memory);
  return GRAPHFERRY_OK;
}
