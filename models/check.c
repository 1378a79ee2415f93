#include "models/check.h"

#include <unistd.h>

#include "graph/graph_def.h"
#include "models/loaders.h"
#include "models/retarget.h"
#include "models/values.h"
#include "versions/check.h"
#include "versions/findings.h"

static void refuse(findings *found, release_set releases, const char *remedy, const char *message,
                   const char *detail) {
  findings_add(found, (finding_kind){CAUSE_MODEL, releases, remedy, .is_exact = true}, "%s%s",
               message, detail);
}

static graphferry_status check_checkpoint(const graphferry_model *model, findings *found,
                                          graphferry_error *error) {
  arena *scratch = arena_create_child(found->memory);
  TRY_ALLOC(error, scratch);
  model_values *values;
  graphferry_error fault = {0};
  /* A graph whose restore op cannot be followed has findings of its own, or loads all the same. */
  graphferry_status status = model_values_create(scratch, model, NULL, &values, &fault);
  if (status == GRAPHFERRY_OK) {
    status = model_values_verify(values, &fault);
    if (status != GRAPHFERRY_OK && status != GRAPHFERRY_UNSUPPORTED)
      refuse(found, release_all(), "copy the whole folder again",
             "its checkpoint cannot be restored: ", fault.message);
  }
  arena_destroy(scratch);
  TRY_ALLOC(error, status != GRAPHFERRY_NO_MEMORY);
  return GRAPHFERRY_OK;
}

static bool has_node_of(const string_map *nodes, const char *tensor) {
  return !*tensor || string_map_get(nodes, tensor_node_name(tensor));
}

/* A session loads the model all the same, and fails when the signature is called. */
static void check_signature(const string_map *nodes, const char *name,
                            const signature_tensors *tensors, findings *found) {
  for (size_t i = 0; i < tensors->count; i++)
    if (!has_node_of(nodes, tensors->items[i].tensor))
      findings_add(found,
                   (finding_kind){CAUSE_MODEL, release_all(), "save the model again",
                                  .is_warning = true, .is_exact = true},
                   "signature '%s' cannot be called: the graph has no '%s'", name,
                   tensors->items[i].tensor);
}

static bool check_named_nodes(const graphferry_model *model, findings *found) {
  string_map nodes;
  if (!function_index_names(found->memory, graph_main(model->graph), &nodes)) return false;
  for (size_t i = 0; i <= model->init_ops.count; i++) {
    const char *op = i ? model->init_ops.items[i - 1] : model->restore_op;
    if (op && (i || model->has_checkpoint) && !has_node_of(&nodes, op))
      refuse(found, release_all(), "save the model again",
             "a loader runs a node that the graph lacks: ", op);
  }
  for (size_t i = 0; i < model->signatures.count; i++) {
    const model_signature *signature = &model->signatures.items[i];
    check_signature(&nodes, signature->name, &signature->inputs, found);
    check_signature(&nodes, signature->name, &signature->outputs, found);
  }
  return true;
}

static graphferry_status check_files(const graphferry_model *model, findings *found,
                                     graphferry_error *error) {
  if (!model->folder) return GRAPHFERRY_OK;
  if (model->variables.count && model->restore_op && !model->has_checkpoint)
    refuse(found, release_all(), "copy the whole folder",
           "its checkpoint is missing: ", SAVED_MODEL_CHECKPOINT ".index");
  if (model->restore_op && model->has_checkpoint) TRY(check_checkpoint(model, found, error));
  for (size_t i = 0; i < model->assets.count; i++) {
    model_file file;
    graphferry_status status = model_find_asset(found->memory, model, i, &file, NULL);
    TRY_ALLOC(error, status != GRAPHFERRY_NO_MEMORY);
    if (status == GRAPHFERRY_OK && file.path && access(file.path, F_OK) != 0)
      findings_add(found,
                   (finding_kind){CAUSE_MODEL, release_all(), "copy the whole folder",
                                  .is_warning = !model->init_ops.count, .is_exact = true},
                   "an asset is missing: %s", file.name);
  }
  return GRAPHFERRY_OK;
}

static void check_loaders(const graphferry_model *model, findings *found) {
  static const char remedy[] = "`retarget` of the whole model rewrites it";
  for (release_id id = 0; id < release_count; id++) {
    const char *obstacle = loader_obstacle(model, id);
    if (obstacle)
      refuse(found, release_bit(id), remedy, "the loader of SavedModels does not know ", obstacle);
  }
}

static bool merge_findings(const findings *found, graphferry_check *out) {
  graphferry_check own = {0};
  if (!findings_publish(found, &own)) return false;
  graphferry_finding *all =
      ARENA_ARRAY(found->memory, graphferry_finding, out->finding_count + own.finding_count);
  if (!all) return false;
  for (size_t i = 0; i < out->finding_count; i++) all[i] = out->findings[i];
  for (size_t i = 0; i < own.finding_count; i++) all[out->finding_count++] = own.findings[i];
  out->findings = all;

  const char **names = (const char **)out->releases.items;
  size_t count = out->releases.count;
  release_set loading = 0;
  out->releases.count = 0;
  for (size_t i = 0; i < count; i++) {
    release_id id;
    if (release_parse(names[i], &id, NULL) != GRAPHFERRY_OK || found->refusing & release_bit(id))
      continue;
    loading |= release_bit(id);
    names[out->releases.count++] = names[i];
  }
  out->loads = loading != 0;
  return (out->range = release_set_text(found->memory, loading)) != NULL;
}

graphferry_status model_check(const graphferry_model *model, graphferry_graph *clone,
                              const char *release, graphferry_check *out, graphferry_error *error) {
  findings found = {.memory = clone->memory, .considered = release_all()};
  release_id target;
  if (release) TRY(release_parse(release, &target, error));
  if (release) found.considered = release_bit(target);
  if (model->meta->object_graph_def) TRY_ALLOC(error, reach_whole_library(clone));
  TRY(graph_check(clone, release, out, error));
  if (model->source.format == GRAPHFERRY_FORMAT_SAVED_MODEL) {
    check_loaders(model, &found);
    TRY_ALLOC(error, check_named_nodes(model, &found));
  }
  TRY(check_files(model, &found, error));
  TRY_ALLOC(error, merge_findings(&found, out));
  out->is_of_model = true;
  return GRAPHFERRY_OK;
}
