/* A model's graph without what differs between two saves of one model. */
#include "graph/clone.h"
#include "graph/graph_def.h"
#include "graph/resolve.h"
#include "inspect/diff/comparison.h"
#include "models/values.h"
#include "transforms/callees.h"
#include "transforms/prune.h"

typedef struct preparation {
  arena *memory;
  const graphferry_model *model;
  graphferry_graph *graph;
  string_map nodes;
} preparation;

static graph_node *node_of_tensor(const preparation *self, const char *tensor, uint32_t *port) {
  span name;
  tensor_name_split(span_of(tensor), &name, port);
  return string_map_get(&self->nodes, name);
}

/* Gives the node of `tensor` an attribute: `text` or, if that is NULL, the tensor's port. */
static bool mark_tensor(const preparation *self, const char *tensor, const char *key,
                        const char *text) {
  uint32_t port;
  graph_node *node = node_of_tensor(self, tensor, &port);
  return !node || (key && attr_set(self->memory, &node->attrs, key,
                                   text ? attr_string(self->memory, span_of(text))
                                        : attr_int(self->memory, port)));
}

static bool mark_signature(const preparation *self, const char *name, const char *side,
                           const signature_tensors *tensors) {
  for (size_t i = 0; i < tensors->count; i++)
    if (!mark_tensor(self, tensors->items[i].tensor,
                     arena_format(self->memory, "%s of %s, %s", side, name, tensors->items[i].key),
                     NULL))
      return false;
  return true;
}

/* TensorFlow 2 makes its saver from the objects: two calls, and a constant that lists them. */
static bool remove_saver(const preparation *self) {
  const SaverDef *saver = self->model->meta->saver_def;
  const char *const tensors[] = {saver->save_tensor_name, saver->restore_op_name};
  graphferry_graph *graph = self->graph;
  graph_function *main = graph_main(graph);
  bool *kept = ARENA_ARRAY(self->memory, bool, function_size(main));
  if (!kept) return false;
  memset(kept, true, function_size(main));
  for (size_t i = 0; i < COUNT_OF(tensors); i++) {
    const graph_node *call = node_of_tensor(self, tensors[i], &(uint32_t){0});
    if (!call || !node_has_trait(call, TRAIT_PARTITIONED_CALL) || !call->inputs.count) continue;
    const graph_node *last = call->inputs.items[call->inputs.count - 1].node;
    const graph_function *callee = node_callee(graph, call, 0);
    kept[call->id] = false;
    if (node_has_trait(last, TRAIT_CONSTANT)) kept[last->id] = false;
    for (size_t id = 1; id < graph->functions.count; id++)
      if (graph->functions.items[id] == callee)
        graph->functions.items[id] = graph->functions.items[--graph->functions.count];
  }
  return function_remove_unneeded(self->memory, main, kept) && graph_index_functions(graph);
}

/* The argument for a captured variable is named after a counter of tensors. */
static bool drop_numbered_names(const preparation *self) {
  static const char key[] = "_user_specified_name";
  for (size_t id = 1; id < self->graph->functions.count; id++) {
    const node_list *arguments = &self->graph->functions.items[id]->arguments;
    for (size_t i = 0; i < arguments->count; i++)
      if (span_to_index(attr_as_string(attr_find(arguments->items[i]->attrs, key)),
                        &(uint32_t){0}) &&
          !attr_remove(self->memory, &arguments->items[i]->attrs, key))
        return false;
  }
  return true;
}

/* For each node id, where among all the inputs of calls the node first comes, from 1; else 0. */
static size_t *rank_by_first_call(arena *memory, const graph_function *main) {
  size_t *ranks = ARENA_ARRAY(memory, size_t, function_size(main)), count = 0;
  for (size_t i = 0; ranks && i < main->nodes.count; i++) {
    const graph_node *node = main->nodes.items[i];
    for (size_t k = 0; node_has_trait(node, TRAIT_PARTITIONED_CALL) && k < node->inputs.count;
         k++) {
      const graph_node *source = node->inputs.items[k].node;
      if (source->kind != NODE_MISSING && !ranks[source->id]) ranks[source->id] = ++count;
    }
  }
  return ranks;
}

/* With the saver gone, each variable says which key it is restored from. Keras 3 numbers those of
 * _all_variables in another order each time, so they go by their nodes. */
static bool mark_keys(const preparation *self, const model_values *values, bool ignores_names,
                      string_map *renamed) {
  const size_t *ranks = rank_by_first_call(self->memory, graph_main(self->graph));
  for (size_t i = 0; ranks && i < self->model->variables.count; i++) {
    const char *name = self->model->variables.items[i].name;
    graph_node *node = string_map_get(&self->nodes, span_of(name));
    if (!node || !model_values_has(values, i)) continue;
    span key = variable_of_key(model_values_key(values, i));
    const char *label = arena_text(self->memory, key);
    if (span_starts_with(key, ALL_VARIABLES "/") && (!ignores_names || ranks[node->id])) {
      label = ignores_names
                  ? arena_format(self->memory, ALL_VARIABLES ", argument %zu of the calls",
                                 ranks[node->id])
                  : arena_format(self->memory, ALL_VARIABLES ", node %s", name);
      if (!label ||
          !string_map_put(self->memory, renamed, span_after(key, strlen(ALL_VARIABLES "/")), label))
        return false;
    }
    if (!label || !attr_set(self->memory, &node->attrs, "restored from",
                            attr_string(self->memory, span_of(label))))
      return false;
  }
  return ranks != NULL;
}

static bool drop_saving(const preparation *self, bool ignores_names, string_map *renamed) {
  model_values *values;
  if (!self->model->meta->object_graph_def || !self->model->meta->saver_def) return true;
  graphferry_status status = model_values_create(self->memory, self->model, NULL, &values, NULL);
  if (status != GRAPHFERRY_OK) return status != GRAPHFERRY_NO_MEMORY;
  return remove_saver(self) && drop_numbered_names(self) &&
         mark_keys(self, values, ignores_names, renamed);
}

const graphferry_graph *comparable_graph(comparison *self, int side,
                                         const graphferry_model *model) {
  const graphferry_diff_options *options = &self->rules.options;
  arena *memory = self->rules.memory;
  preparation job = {memory, model, .graph = graph_owned_by(memory, graph_clone(model->graph))};
  if (!job.graph || !function_index_names(memory, graph_main(job.graph), &job.nodes)) return NULL;
  /* A loader feeds an asset's tensor, so the path that it was saved with means nothing. */
  for (size_t i = 0; !options->exact && i < model->assets.count; i++)
    if (!mark_tensor(&job, model->assets.items[i].tensor, "value", model->assets.items[i].file))
      return NULL;
  /* Where names are ignored, the nodes of a signature are marked instead. */
  for (size_t i = 0; options->ignore_names && i < model->signatures.count; i++) {
    const model_signature *signature = &model->signatures.items[i];
    if (!mark_signature(&job, signature->name, "input", &signature->inputs) ||
        !mark_signature(&job, signature->name, "output", &signature->outputs))
      return NULL;
  }
  return options->exact || drop_saving(&job, options->ignore_names, &self->renamed_variables[side])
             ? job.graph
             : NULL;
}
