#include "models/check.h"

#include <unistd.h>

#include "models/retarget.h"
#include "versions/check.h"
#include "versions/findings.h"

static void refuse(findings *found, release_set releases, const char *remedy, const char *message,
                   const char *detail) {
  findings_add(found, (finding_kind){CAUSE_MODEL, releases, remedy, .is_exact = true}, "%s%s",
               message, detail);
}

static graphferry_status check_files(const graphferry_model *model, findings *found,
                                     graphferry_error *error) {
  if (!model->folder) return GRAPHFERRY_OK;
  if (model->variables.count && model->restore_op && !model->has_checkpoint)
    refuse(found, release_all(), "copy the whole folder",
           "its checkpoint is missing: ", SAVED_MODEL_CHECKPOINT ".index");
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
  if (model->source.format == GRAPHFERRY_FORMAT_SAVED_MODEL) check_loaders(model, &found);
  TRY(check_files(model, &found, error));
  TRY_ALLOC(error, merge_findings(&found, out));
  out->is_of_model = true;
  return GRAPHFERRY_OK;
}
