#include "graphferry/versions.h"

#include "api/pass.h"
#include "formats/lowered.h"
#include "models/check.h"
#include "versions/check.h"
#include "versions/repair.h"
#include "versions/report.h"
#include "versions/retarget.h"

/* The findings lie in the arena of the clone that was checked. */
typedef struct owned_check {
  graphferry_check check;
  graphferry_graph *clone;
} owned_check;

static graphferry_status check_clone(const graphferry_graph *graph, const char *release,
                                     bool for_lowering, graphferry_check **out,
                                     const graphferry_listener *listener, graphferry_error *error) {
  *out = NULL;
  graphferry_graph *clone = graph_clone(graph);
  TRY_ALLOC(error, clone);
  owned_check *owned = ARENA_NEW(clone->memory, owned_check);
  arena_watch(clone->memory, listener);
  graphferry_status status = !owned         ? error_no_memory(error)
                             : for_lowering ? check_lowered(clone, &owned->check, error)
                                            : graph_check(clone, release, &owned->check, error);
  status = arena_unwatch(clone->memory, status, error);
  if (!owned || status != GRAPHFERRY_OK) {
    graph_destroy(clone);
    return status;
  }
  owned->clone = clone;
  *out = &owned->check;
  return GRAPHFERRY_OK;
}

graphferry_status graphferry_graph_check(const graphferry_graph *graph, const char *release,
                                         graphferry_check **out,
                                         const graphferry_listener *listener,
                                         graphferry_error *error) {
  return check_clone(graph, release, false, out, listener, error);
}

graphferry_status graphferry_graph_check_lowering(const graphferry_graph *graph,
                                                  graphferry_check **out,
                                                  const graphferry_listener *listener,
                                                  graphferry_error *error) {
  return check_clone(graph, NULL, true, out, listener, error);
}

static void destroy_check(void *check) {
  graphferry_check_destroy(check);
}

static graphferry_status check_frozen(const graphferry_model *model, const char *release,
                                      const graphferry_read_options *options, owned_check *owned,
                                      graphferry_error *error) {
  arena *memory = owned->clone->memory;
  graphferry_graph *frozen;
  graphferry_check *check;
  graphferry_error refusal;
  graphferry_status status = graphferry_model_freeze(model, options, &frozen, &refusal);
  if (status == GRAPHFERRY_NO_MEMORY || status == GRAPHFERRY_CANCELLED)
    return error_set(error, status, "%s", refusal.message);
  if (status != GRAPHFERRY_OK) {
    TRY_ALLOC(error, owned->check.why_not_frozen = arena_text(memory, span_of(refusal.message)));
    return GRAPHFERRY_OK;
  }
  status =
      graphferry_graph_check(frozen, release, &check, options ? &options->listener : NULL, error);
  graph_destroy(frozen);
  TRY(status);
  TRY_ALLOC(error, arena_on_destroy(memory, destroy_check, check));
  owned->check.frozen = check;
  return GRAPHFERRY_OK;
}

graphferry_status graphferry_model_check(const graphferry_model *model, const char *release,
                                         const graphferry_read_options *options,
                                         graphferry_check **out, graphferry_error *error) {
  *out = NULL;
  TRY(model_require_graph(model, error));
  graphferry_graph *clone = graph_clone(model->graph);
  TRY_ALLOC(error, clone);
  owned_check *owned = ARENA_NEW(clone->memory, owned_check);
  if (owned) owned->clone = clone;
  arena_watch(clone->memory, options ? &options->listener : NULL);
  graphferry_status status =
      owned ? model_check(model, clone, release, &owned->check, error) : error_no_memory(error);
  status = arena_unwatch(clone->memory, status, error);
  if (owned && status == GRAPHFERRY_OK && !(options && options->model.whole_graph))
    status = check_frozen(model, release, options, owned, error);
  if (status == GRAPHFERRY_OK)
    *out = &owned->check;
  else
    graph_destroy(clone);
  return status;
}

void graphferry_check_destroy(graphferry_check *check) {
  if (check) graph_destroy(((owned_check *)check)->clone);
}

graphferry_status graphferry_check_write(const graphferry_check *check, bool as_json,
                                         graphferry_sink sink, graphferry_error *error) {
  writer out = {.sink = sink};
  (as_json ? check_write_json : check_write_text)(&out, check);
  return writer_close(&out, GRAPHFERRY_OK, error);
}

graphferry_status graphferry_graph_retarget(graphferry_graph *graph, const char *release,
                                            const graphferry_listener *listener,
                                            graphferry_error *error) {
  RETURN_PASS(graph, listener, error,
              graph_retarget(graph, release ? release : "", listener, error));
}

graphferry_status graphferry_graph_repair(graphferry_graph *graph,
                                          const graphferry_listener *listener,
                                          graphferry_error *error) {
  RETURN_PASS(graph, listener, error, graph_repair(graph, listener, error));
}
