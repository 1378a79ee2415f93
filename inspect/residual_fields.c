#include "inspect/residual_fields.h"

#include <stdlib.h>

#include "graph/graph_def.h"

NodeDef node_residual(const graph_node *node, const graphferry_diff_options *options) {
  NodeDef residual = node_extra_fields(node);
  if (!options->exact) residual.experimental_debug_info = NULL;
  return residual;
}

bool drop_empty_arg_attrs(arena *memory, FunctionDef *def) {
  FunctionDef__ArgAttrEntry **kept =
      ARENA_ARRAY(memory, FunctionDef__ArgAttrEntry *, def->n_arg_attr);
  if (!kept) return false;
  size_t count = 0;
  for (size_t i = 0; i < def->n_arg_attr; i++)
    if (!message_is_empty(&def->arg_attr[i]->value->base)) kept[count++] = def->arg_attr[i];
  def->arg_attr = kept;
  def->n_arg_attr = count;
  return true;
}

/* The arguments of a signature that is not polymorphic were made for this residual. Empty ones at
 * the end go, so that one argument more is not reported twice. */
static void strip_args(ArgDef **args, size_t *count) {
  for (size_t i = 0; i < *count; i++) {
    args[i]->name = (char *)protobuf_c_empty_string;
    args[i]->type = DT(INVALID);
  }
  while (*count && message_is_empty(&args[*count - 1]->base)) --*count;
}

/* Leaves of arg_attr what the attributes of the arguments do not show. The entries of arguments
 * were made for this residual. */
static void strip_arg_attrs(FunctionDef *residual) {
  size_t kept = 0;
  for (size_t i = 0; i < residual->n_arg_attr; i++) {
    FunctionDef__ArgAttrEntry *entry = residual->arg_attr[i];
    if (!arg_attr_entry_is_unused(entry, residual->signature->n_input_arg)) {
      if (!entry->value->base.n_unknown_fields) continue;
      entry->value->n_attr = 0;
    }
    residual->arg_attr[kept++] = entry;
  }
  residual->n_arg_attr = kept;
}

const FunctionDef *function_residual(arena *memory, const graph_function *function,
                                     const graphferry_diff_options *options) {
  if (!function->name) return message_new(memory, &function_def__descriptor);
  graph_function hollow = *function;
  hollow.nodes.count = 0;
  FunctionDef *residual = function_to_def(memory, &hollow);
  if (!residual) return NULL;

  OpDef *signature = residual->signature;
  strip_arg_attrs(residual);
  residual->n_attr = 0;
  function_put_stray_returns(function, residual);

  signature->name = (char *)protobuf_c_empty_string;
  signature->is_stateful = false;
  signature->n_control_output = 0;
  for (size_t i = 0; i < function->stray_controls.listed.count; i++)
    if (*function->stray_controls.listed.items[i])
      signature->control_output[signature->n_control_output++] =
          function->stray_controls.listed.items[i];
  if (!function->polymorphic) {
    strip_args(signature->input_arg, &signature->n_input_arg);
    strip_args(signature->output_arg, &signature->n_output_arg);
  }
  if (message_is_empty(&signature->base)) residual->signature = NULL;
  return options->exact || drop_empty_arg_attrs(memory, residual) ? residual : NULL;
}

GraphDef *graph_residual(arena *memory, const graphferry_graph *graph,
                         const graphferry_diff_options *options) {
  GraphDef *residual = message_new(memory, &graph_def__descriptor);
  const GraphDef *extra = graph->extra_fields;
  if (!residual || !extra) return residual;
  residual->base = extra->base;
  if (!options->ignore_versions) residual->version = extra->version;
  if (options->exact) residual->debug_info = extra->debug_info;
  if (!extra->library) return residual;

  FunctionDefLibrary *library = message_new(memory, &function_def_library__descriptor);
  if (!library) return NULL;
  library->base = extra->library->base;
  bool is_spelt_empty = graph->functions.count == 1 && !graph->gradients.count &&
                        !extra->library->n_registered_gradients;
  if (!message_is_empty(&library->base) || (options->exact && is_spelt_empty))
    residual->library = library;
  return residual;
}

static int compare_versions(const void *a, const void *b) {
  return (*(const int32_t *)a > *(const int32_t *)b) - (*(const int32_t *)a < *(const int32_t *)b);
}

VersionDef *normal_versions(arena *memory, const graphferry_graph *graph) {
  if (!graph->versions) return message_new(memory, &version_def__descriptor);
  size_t count = graph->versions->n_bad_consumers;
  VersionDef *versions = message_shallow_copy(memory, &graph->versions->base);
  int32_t *bad = arena_copy(memory, graph->versions->bad_consumers, count * sizeof *bad);
  if (!versions || !bad) return NULL;
  qsort(bad, count, sizeof *bad, compare_versions);
  versions->bad_consumers = bad;
  versions->n_bad_consumers = 0;
  for (size_t i = 0; i < count; i++)
    if (!i || bad[i] != bad[i - 1]) bad[versions->n_bad_consumers++] = bad[i];
  return versions;
}
