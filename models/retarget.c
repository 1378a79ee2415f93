/* A session loads only the functions that the main graph reaches. tf.saved_model.load imports the
 * whole library and rebuilds the object graph. Where a release cannot do that, the object graph is
 * left out, and tf.saved_model.load then goes by the signatures, as for a model of TensorFlow 1. */
#include "models/retarget.h"

#include "graph/clone.h"
#include "graph/colocation.h"
#include "models/build.h"
#include "models/loaders.h"
#include "transforms/prune.h"
#include "versions/retarget.h"

typedef struct retargeting {
  const graphferry_model *model;
  const char *release;
  release_id id;
  const graphferry_listener *listener;
  graphferry_error *error;
  bool tells_errors, tells_others; /* Of two attempts, the listener hears each message once. */
} retargeting;

static void pass_on(void *user, graphferry_severity severity, graphferry_position position,
                    const char *text) {
  const retargeting *job = user;
  if (severity == GRAPHFERRY_SEVERITY_ERROR ? job->tells_errors : job->tells_others)
    listener_tell(job->listener, severity, position, "%s", text);
}

bool reach_whole_library(graphferry_graph *graph) {
  name_list names = {0};
  for (size_t id = 1; id < graph->functions.count; id++)
    if (!VECTOR_PUSH(graph->memory, &names, graph->functions.items[id]->name)) return false;
  return graph_reach_functions(graph, names);
}

/* Newer releases leave colocations with nodes that are gone, and more shapes than outputs, in their
 * functions. tf.saved_model.load of 1.14 refuses both. */
static bool drop_stale_attrs(arena *memory, const graph_function *function) {
  string_map names;
  bool has_colocations = function_has_attr(function, "_class");
  if (has_colocations && !function_index_names(memory, function, &names)) return false;
  for (size_t id = 0; id < function_size(function); id++) {
    graph_node *node = function_node(function, id);
    if ((has_colocations && !colocation_update(memory, node, &names)) ||
        (attr_as_list(attr_find(node->attrs, "_output_shapes"))->n_shape > node->output_count &&
         !node->outputs_unknown && !attr_remove(memory, &node->attrs, "_output_shapes")))
      return false;
  }
  return true;
}

/* A model that was loaded and saved again makes its tables in functions. 1.14 frees what it has
 * inferred of such a table, and crashes when it comes to a use. */
static bool hide_made_resources(graphferry_graph *graph) {
  const node_list *nodes = &graph_main(graph)->nodes;
  for (size_t i = 0; i < nodes->count; i++) {
    graph_node *node = nodes->items[i];
    if (node_has_trait(node, TRAIT_PARTITIONED_CALL) && node->output_count &&
        node->outputs->dtype == DT(RESOURCE) &&
        !attr_set(graph->memory, &node->attrs, "_disable_call_shape_inference",
                  attr_bool(graph->memory, true)))
      return false;
  }
  return true;
}

static graphferry_status rewrite(retargeting *job, graphferry_graph *graph, bool with_objects,
                                 graphferry_model **out) {
  graphferry_error *error = job->error;
  const graphferry_model *base = job->model;
  attr_map own_attrs = graph_main(graph)->attrs;
  if (with_objects)
    TRY_ALLOC(error, reach_whole_library(graph));
  else if (base->meta->object_graph_def)
    TRY(graph_prune_library(graph, error));
  TRY(graph_retarget(graph, job->release, &(graphferry_listener){.message = pass_on, .user = job},
                     error));
  graph_main(graph)->attrs = own_attrs;
  for (size_t id = 1; id < graph->functions.count; id++)
    TRY_ALLOC(error, drop_stale_attrs(graph->memory, graph->functions.items[id]));
  if (release_is_before(job->id, "2.4")) TRY_ALLOC(error, hide_made_resources(graph));
  TRY(model_with_graph(base, graph, with_objects, out, error));
  return model_fit_loaders(*out, job->id, base->meta->object_graph_def, job->listener, error);
}

static graphferry_status attempt(retargeting *job, bool with_objects, graphferry_model **out) {
  graphferry_graph *clone = graph_clone(job->model->graph);
  TRY_ALLOC(job->error, clone);
  arena_watch(clone->memory, job->listener);
  graphferry_status status = rewrite(job, clone, with_objects, out);
  status = arena_unwatch(clone->memory, status, job->error);
  if (status == GRAPHFERRY_OK) return status;
  graph_destroy(clone);
  *out = NULL;
  return status;
}

static graphferry_status retarget_meta_graph(retargeting job, graphferry_model **out) {
  const SavedObjectGraph *objects = job.model->meta->object_graph_def;
  job.tells_errors = job.tells_others = true;
  if (!objects) return attempt(&job, false, out);
  bool has_signatures = job.model->signatures.count;
  const char *obstacle =
      release_is_before(job.id, "1.14") ? "Python objects" : object_graph_obstacle(objects, job.id);
  if (obstacle && !has_signatures)
    return error_set(job.error, GRAPHFERRY_INCOMPATIBLE,
                     "TensorFlow %s cannot load the object graph, which has %s; freeze one of its "
                     "functions with `signature`",
                     job.release, obstacle);
  if (!obstacle) {
    job.tells_errors = !has_signatures;
    graphferry_status status = attempt(&job, true, out);
    if (status != GRAPHFERRY_INCOMPATIBLE || !has_signatures) return status;
    job.tells_errors = true;
    job.tells_others = false;
    obstacle = "functions that the release refuses";
  }
  TRY(attempt(&job, false, out));
  listener_tell(job.listener, GRAPHFERRY_SEVERITY_WARNING, NO_POSITION,
                "in TensorFlow %s, call the model by its signatures: its object graph is left out, "
                "since that has %s",
                job.release, obstacle);
  return GRAPHFERRY_OK;
}

static graphferry_status retarget_other(retargeting job, graphferry_model *whole, size_t index) {
  graphferry_model *done = NULL, other;
  TRY(model_of_meta_graph(whole->graph->memory, job.model, index, &other, job.error));
  job.model = &other;
  TRY(retarget_meta_graph(job, &done));
  TRY_ALLOC(job.error, graph_owned_by(whole->graph->memory, done->graph));
  whole->message->meta_graphs[index] = (MetaGraphDef *)done->meta;
  return GRAPHFERRY_OK;
}

graphferry_status model_retarget(const graphferry_model *model, const char *release,
                                 const graphferry_listener *listener, graphferry_model **out,
                                 graphferry_error *error) {
  retargeting job = {.model = model, .release = release, .listener = listener, .error = error};
  *out = NULL;
  TRY(release_parse(release, &job.id, error));
  TRY(retarget_meta_graph(job, out));
  for (size_t i = 0; !model->tags_are_given && i < model->message->n_meta_graphs; i++) {
    if (model->message->meta_graphs[i] == model->meta) continue;
    graphferry_status status = retarget_other(job, *out, i);
    if (status == GRAPHFERRY_OK) continue;
    graph_destroy((*out)->graph);
    *out = NULL;
    return error_prefix(error, status, "MetaGraph %zu, which `tags` can leave out", i);
  }
  return GRAPHFERRY_OK;
}
