#include <stdlib.h>

#include "dialect/spelling.h"
#include "graph/full_type.h"
#include "graph/order.h"
#include "graph/validate.h"
#include "transforms/entry/arg_nodes.h"
#include "translate/steps.h"

static bool add_defaults(arena *memory, graph_node *node) {
  const OpDef *def = node->info->def;
  for (size_t i = 0; i < def->n_attr; i++)
    if (def->attr[i]->default_value && !attr_find(node->attrs, def->attr[i]->name) &&
        !attr_set(memory, &node->attrs, def->attr[i]->name, def->attr[i]->default_value))
      return false;
  return true;
}

static bool is_same_type_cast(const graph_node *node) {
  return text_equal(node->op, "Cast") && !attr_as_bool(node_attr(node, "Truncate"), false) &&
         attr_as_type(node_attr(node, "SrcT")) == attr_as_type(node_attr(node, "DstT"));
}

static bool make_identity(arena *memory, graph_node *node) {
  node->op = "Identity";
  return attr_set(memory, &node->attrs, "T", node_attr(node, "SrcT")) &&
         attr_remove(memory, &node->attrs, "SrcT") && attr_remove(memory, &node->attrs, "DstT");
}

static bool add_output_shapes(arena *memory, graph_node *node) {
  if (!node->output_count || node->kind == NODE_NEXT_ITERATION ||
      attr_find(node->attrs, OUTPUT_SHAPES_KEY))
    return true;
  return attr_set(memory, &node->attrs, OUTPUT_SHAPES_KEY,
                  attr_shape_list(memory, node->outputs, node->output_count));
}

static int compare_names(const void *a, const void *b) {
  return strcmp((*(graph_node *const *)a)->name, (*(graph_node *const *)b)->name);
}

static graphferry_status finish_node(graphferry_graph *graph, graph_node *node,
                                     graphferry_error *error) {
  arena *memory = graph->memory;
  TRY_ALLOC(error, add_output_shapes(memory, node));
  VECTOR_SORT(&node->controls, compare_names);
  if (!node->info) return GRAPHFERRY_OK;
  TRY_ALLOC(error, add_defaults(memory, node));
  NodeDef *extra = message_start_from(memory, node->extra_fields, &node_def__descriptor);
  TRY_ALLOC(error, extra && infer_full_type(memory, node, &extra->experimental_type));
  node->extra_fields = extra;
  if (!is_same_type_cast(node)) return GRAPHFERRY_OK;
  TRY_ALLOC(error, make_identity(memory, node));
  return op_registry_find(&graph->ops, span_of(node->op), &node->info, error);
}

/* Lower case, with "_" for all but letters and digits, from the first letter on. */
static const char *signature_name(arena *memory, const char *name) {
  char *plain = arena_text(memory, span_of(name));
  for (char *c = plain; c && *c; c++) {
    if (*c >= 'A' && *c <= 'Z')
      *c += 'a' - 'A';
    else if (!(*c >= 'a' && *c <= 'z') && !(is_digit(*c)))
      *c = '_';
  }
  while (plain && *plain && !(*plain >= 'a' && *plain <= 'z')) plain++;
  return plain && !*plain ? "unknown" : plain;
}

static bool rename_for_library(arena *memory, graph_function *function) {
  name_pool names = {.memory = memory};
  for (size_t i = 0; i < function->results.count; i++) {
    graph_result *result = &function->results.items[i];
    result->name = name_pool_take_numbered(&names, signature_name(memory, result->name), "_", 0);
    if (!result->name) return false;
  }
  for (size_t id = 0; id < function_size(function); id++) {
    graph_node *node = function_node(function, id);
    const char *wanted =
        node->kind == NODE_ARGUMENT ? signature_name(memory, node->name) : node->name;
    if (!(node->name = name_pool_take_numbered(&names, wanted, "_", 0))) return false;
  }
  return true;
}

static void sort_control_results(graph_function *function) {
  graph_control_result *results = function->control_results.items;
  size_t count = function->control_results.count, kept = count > 0;
  function_sort_control_results(function);
  for (size_t i = 1; i < count; i++)
    if (results[i].node != results[kept - 1].node) results[kept++] = results[i];
  function->control_results.count = kept;
}

static graphferry_status finish_function(graphferry_graph *graph, graph_function *function,
                                         graphferry_error *error) {
  for (size_t i = 0; i < function->arguments.count; i++)
    TRY_ALLOC(error, add_output_shapes(graph->memory, function->arguments.items[i]));
  if (function->name && !function->polymorphic)
    TRY_ALLOC(error, rename_for_library(graph->memory, function));
  for (size_t i = 0; i < function->nodes.count; i++)
    TRY(finish_node(graph, function->nodes.items[i], error));
  sort_control_results(function);
  return GRAPHFERRY_OK;
}

static graphferry_status move_main_to_library(graphferry_graph *graph, graphferry_error *error) {
  graph_function *main = graph_main(graph), *moved = graph_add_function(graph, "main");
  TRY_ALLOC(error, moved);
  size_t id = moved->id;
  *moved = *main;
  moved->name = "main";
  moved->id = id;
  *main = (graph_function){0};
  return GRAPHFERRY_OK;
}

graphferry_status finish_export(graphferry_graph *graph,
                                const graphferry_translate_options *options,
                                const graphferry_listener *listener, graphferry_error *error) {
  TRY(graph_validate(graph, listener, error));
  if (options->export_entry_to_library) TRY(move_main_to_library(graph, error));
  for (size_t id = 0; id < graph->functions.count; id++)
    TRY(finish_function(graph, graph->functions.items[id], error));
  graph_sort_library(graph);
  GraphDef *extra = message_new(graph->memory, &graph_def__descriptor);
  TRY_ALLOC(error, extra && (extra->library =
                                 message_new(graph->memory, &function_def_library__descriptor)));
  graph->extra_fields = extra;
  return entry_to_arg_nodes(graph, error);
}
