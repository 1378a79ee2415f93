/* Rewrites a graph for one release, then checks the result. */
#include "versions/retarget.h"

#include "graph/broken_functions.h"
#include "graph/resolve.h"
#include "versions/check.h"
#include "versions/fit_nodes.h"
#include "versions/old_stamps.h"
#include "versions/saved_types.h"
#include "versions/schema.h"
#include "versions/stale_attrs.h"

enum {
  FIRST_VERSION_WITH_FUNCTION_BODIES = 12,
  NAMED_BLOCKER_LIMIT = 10, /* For each finding. */
};

static graphferry_status reject_invalid(node_fitting *job, const graphferry_listener *listener) {
  problem_list problems = {0};
  if (!job->graph->validated)
    TRY(graph_find_problems(job->scratch, job->graph, &problems, job->error));
  TRY(graph_stub_broken_functions(job->scratch, job->graph, &problems,
                                  job->graph->problems_reported ? NULL : listener, job->error));
  for (size_t i = 0; i < problems.count; i++)
    if (problems.items[i].fatal && problems.items[i].kind != PROBLEM_VERSION)
      return problem_to_error(&problems.items[i], job->error);
  return GRAPHFERRY_OK;
}

/* min_consumer and bad_consumers are not relaxed, since we cannot tell why they were set. */
static graphferry_status stamp(node_fitting *job) {
  graphferry_graph *graph = job->graph;
  VersionDef *versions =
      message_start_from(graph->memory, graph->versions, &version_def__descriptor);
  TRY_ALLOC(job->error, versions);
  int32_t current = release_table[job->target].producer;
  if (!job->retired_op || versions->producer > current) versions->producer = current;
  if (graph->functions.count > 1 && versions->min_consumer < FIRST_VERSION_WITH_FUNCTION_BODIES)
    versions->min_consumer = FIRST_VERSION_WITH_FUNCTION_BODIES;
  graph->versions = versions;
  return GRAPHFERRY_OK;
}

static void report_finding(const graphferry_listener *listener, const graphferry_finding *finding) {
  graphferry_severity severity =
      finding->blocks ? GRAPHFERRY_SEVERITY_ERROR : GRAPHFERRY_SEVERITY_WARNING;
  size_t count = finding->place_count;
  for (size_t i = 0; i < (count ? count : 1) && i < NAMED_BLOCKER_LIMIT; i++) {
    graphferry_place place = count ? finding->places[i] : (graphferry_place){0};
    graphferry_error line;
    error_describe(&line, "%s%s%s", finding->message, finding->remedy ? "; " : "",
                   finding->remedy ? finding->remedy : "");
    if (place.node) error_add_place(&line, "node '%s' (%s)", place.node, place.op);
    if (place.function) error_add_place(&line, "function '%s'", place.function);
    listener_tell(listener, severity, place.position, "%s", line.message);
  }
  if (count > NAMED_BLOCKER_LIMIT)
    listener_tell(listener, severity, NO_POSITION, "likewise %zu more nodes: %s",
                  count - NAMED_BLOCKER_LIMIT, finding->message);
}

/* Gives the number of blockers. */
static size_t report_findings(const graphferry_listener *listener, const graphferry_check *check) {
  size_t blockers = 0;
  for (size_t i = 0; i < check->finding_count; i++) {
    const graphferry_finding *finding = &check->findings[i];
    report_finding(listener, finding);
    if (finding->blocks) blockers += finding->place_count ? finding->place_count : 1;
  }
  return blockers;
}

static graphferry_status check_result(node_fitting *job, const graphferry_listener *listener) {
  graphferry_check check = {0}, kernels = {0};
  release_set loading;
  TRY(check_releases(job->graph, release_bit(job->target), true, &check, &loading, job->error));
  TRY_ALLOC(job->error, findings_publish(&job->remaining, &kernels));
  size_t blockers = report_findings(listener, &check);
  blockers += report_findings(listener, &kernels);
  if (!blockers) return GRAPHFERRY_OK;
  return error_set(job->error, GRAPHFERRY_INCOMPATIBLE,
                   "the graph cannot be written for TensorFlow %s: %zu blocker%s",
                   release_table[job->target].name, blockers, blockers == 1 ? "" : "s");
}

static void report_changes(const node_fitting *job, const graphferry_listener *listener) {
  for (size_t i = 0; i < job->counts.count; i++) {
    rewrite_count each = job->counts.items[i];
    listener_tell(listener, GRAPHFERRY_SEVERITY_NOTE, NO_POSITION, "rewrote %zu %s node%s with %s",
                  each.count, each.op, each.count == 1 ? "" : "s", each.with);
  }
  if (job->retired_op)
    listener_tell(listener, GRAPHFERRY_SEVERITY_NOTE, NO_POSITION,
                  "the graph stays at GraphDef version %d, because the retired op %s has no exact "
                  "replacement",
                  graph_producer(job->graph), job->retired_op);
}

static graphferry_status retarget(node_fitting *job, const graphferry_listener *listener) {
  graphferry_graph *graph = job->graph;
  TRY(reject_invalid(job, listener));
  saved_types given = {0};
  TRY_ALLOC(job->error, types_save(job->scratch, graph, &given));
  if (!release_has_op_list(job->target)) {
    const char *explanation = release_explain_sources(job->scratch, job->target);
    TRY_ALLOC(job->error, explanation);
    listener_tell(listener, GRAPHFERRY_SEVERITY_NOTE, NO_POSITION, "%s", explanation);
  }
  TRY(stale_attrs_drop(job->scratch, graph, listener, job->error));
  TRY(old_stamps_spell_out(job->scratch, graph, listener, job->error));
  TRY(fit_nodes(job));
  TRY(schema_fit(graph, job->target, job->error));
  TRY(stamp(job));
  TRY(graph_resolve(graph, job->error));
  if (job->has_added) TRY(types_infer(graph, job->error)); /* For the new nodes. */
  TRY(check_result(job, listener));
  report_changes(job, listener);
  /* Validating would now warn by the newest release's rules, and not by the target's. */
  graph->validated = true;
  types_restore(&given);
  return GRAPHFERRY_OK;
}

graphferry_status graph_retarget(graphferry_graph *graph, const char *release,
                                 const graphferry_listener *listener, graphferry_error *error) {
  node_fitting job = {.graph = graph, .error = error};
  TRY(release_parse(release, &job.target, error));
  TRY_ALLOC(error, job.scratch = arena_create());
  job.tables.history =
      (op_history){.memory = job.scratch, .registry = &graph->ops, .plugins = &graph->plugin_ops};
  graphferry_status status = retarget(&job, listener);
  arena_destroy(job.scratch);
  return status;
}
