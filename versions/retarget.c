/* Rewrites a graph for one release, then checks the result. */
#include "versions/retarget.h"

#include "graph/broken_functions.h"
#include "graph/order.h"
#include "graph/resolve.h"
#include "graph/signature.h"
#include "transforms/shapes/shapes.h"
#include "versions/attributes.h"
#include "versions/check.h"
#include "versions/node_rules.h"
#include "versions/quirks.h"
#include "versions/rewrites.h"
#include "versions/schema.h"
#include "versions/stale_hints.h"

enum {
  FIRST_VERSION_WITH_SCALAR_PLACEHOLDERS = 22,
  FIRST_VERSION_WITH_FUNCTION_BODIES = 12,
  NAMED_BLOCKER_LIMIT = 10, /* For each finding. */
};

typedef struct rule_use {
  const rewrite_rule *rule;
  size_t count;
} rule_use;

typedef struct saved_types {
  graph_node *node;
  const value_type *types;
  size_t count;
} saved_types;

typedef struct retargeting {
  graphferry_graph *graph;
  release_id target;
  arena *scratch;
  const graphferry_listener *listener;
  graphferry_error *error;
  op_history history;
  VECTOR(rule_use) uses;
  VECTOR(saved_types) saved;
  findings quirks;        /* Found while the shapes and the old version are still at hand. */
  const char *retired_op; /* One that has no rewrite, so that `producer` cannot rise. */
} retargeting;

static graphferry_status reject_invalid(retargeting *job) {
  problem_list problems = {0};
  if (!job->graph->validated)
    TRY(graph_find_problems(job->scratch, job->graph, &problems, job->error));
  TRY(graph_stub_broken_functions(job->scratch, job->graph, &problems,
                                  job->graph->problems_reported ? NULL : job->listener,
                                  job->error));
  for (size_t i = 0; i < problems.count; i++)
    if (problems.items[i].fatal && problems.items[i].kind != PROBLEM_VERSION)
      return problem_to_error(&problems.items[i], job->error);
  return GRAPHFERRY_OK;
}

/* Without the shapes, some rewrites are longer or refused. The checker reports a contradiction. */
static graphferry_status infer_shapes(retargeting *job) {
  graphferry_status status = shapes_infer(job->graph, &(shape_options){0}, job->error);
  return status == GRAPHFERRY_INVALID_GRAPH ? GRAPHFERRY_OK : status;
}

static bool upgrade_placeholder(retargeting *job, const graph_function *function,
                                graph_node *node) {
  graphferry_graph *graph = job->graph;
  if (graph_producer(graph) >= FIRST_VERSION_WITH_SCALAR_PLACEHOLDERS ||
      !text_equal(node->op, "Placeholder"))
    return true;
  const TensorShapeProto *declared = attr_as_shape(attr_find(node->attrs, "shape"));
  if (!declared || declared->n_dim || declared->unknown_rank) return true;
  tell_change(job->listener, function, node,
              "wrote its empty shape as unknown, which it means before "
              "GraphDef version 22");
  return attr_set(graph->memory, &node->attrs, "shape", attr_shape(graph->memory, UNRANKED_SHAPE));
}

static bool is_refused(const retargeting *job, const graph_node *node,
                       const revision_list *revisions) {
  findings found = {.considered = release_bit(job->target), .node = node};
  node_rules_check(&found, (node_rules){release_table[job->target].producer, true}, revisions);
  return found.refusing != 0;
}

static bool count_use(retargeting *job, const rewrite_rule *rule) {
  for (size_t i = 0; i < job->uses.count; i++)
    if (job->uses.items[i].rule == rule) return ++job->uses.items[i].count;
  return VECTOR_PUSH(job->scratch, &job->uses, (rule_use){rule, 1});
}

static bool binds_its_types(const graph_node *node) {
  const OpDef *def = node->info->def;
  for (size_t i = 0; i < def->n_input_arg; i++)
    if (signature_unbound_attr(def, def->input_arg[i], node->attrs)) return false;
  return true;
}

/* A rewrite relies on the node to have the inputs of its op, and their types to be known. */
static bool is_well_formed(const graph_node *node) {
  for (size_t i = 0; i < node->inputs.count; i++)
    if (edge_type(node->inputs.items[i]).dtype == DT(INVALID)) return false;
  size_t expected;
  return !node->outputs_unknown && count_op_inputs(node->info->def, node->attrs, &expected) &&
         expected == node->inputs.count && binds_its_types(node);
}

static bool apply_rule(rewriter *rewrite, const rewrite_rule *rule) {
  if (rule->apply) return is_well_formed(rewrite->node) && rule->apply(rewrite);
  rewrite_rename(rewrite, rule->to);
  return true;
}

static void note_retirement(retargeting *job, const graph_node *node,
                            const revision_list *revisions) {
  for (size_t i = 0; i < revisions->count; i++) {
    const op_revision *revision = &revisions->items[i];
    if (revision->def && revision->def->deprecation &&
        revision->def->deprecation->version <= release_table[job->target].producer &&
        (releases_with_neighbours(revision->releases) & release_bit(job->target)))
      job->retired_op = node->op;
  }
}

/* A rewrite may give an op that needs another, but the table has no cycle. */
static graphferry_status fit_node(retargeting *job, rewriter *rewrite) {
  graph_node *node = rewrite->node;
  if (node->info && node->info->record && is_well_formed(node)) quirks_apply(rewrite, job->target);
  TRY(rewrite->status);
  for (;;) {
    const revision_list *revisions;
    TRY(history_find(&job->history, node->op, &revisions, job->error));
    TRY_ALLOC(job->error, attributes_adapt(job->graph->memory, node, revisions, job->target));
    if (!is_refused(job, node, revisions) && !quirks_want_rewrite(rewrite, job->target))
      return GRAPHFERRY_OK;
    const rewrite_rule *rule = rewrite_find(node->op);
    if (!rule || !apply_rule(rewrite, rule)) {
      note_retirement(job, node, revisions);
      job->quirks.node = node;
      quirks_refuse(&job->quirks, rewrite, job->target);
      return rewrite->status;
    }
    TRY(rewrite->status);
    TRY_ALLOC(job->error, count_use(job, rule));
  }
}

/* The nodes that rewrites append get their turn too. */
static graphferry_status fit_function(retargeting *job, graph_function *function) {
  rewriter rewrite = {
      .graph = job->graph, .function = function, .error = job->error, .scratch = job->scratch};
  for (size_t i = 0; i < function->nodes.count; i++) {
    rewrite.node = function->nodes.items[i];
    if (rewrite.node->callee) {
      TRY_ALLOC(job->error, attributes_adapt_call(job->graph->memory, rewrite.node, job->target));
      continue;
    }
    TRY_ALLOC(job->error, upgrade_placeholder(job, function, rewrite.node));
    TRY(fit_node(job, &rewrite));
  }
  return GRAPHFERRY_OK;
}

/* min_consumer and bad_consumers are not relaxed, since we cannot tell why they were set. */
static graphferry_status stamp(retargeting *job) {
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

static graphferry_status check_result(retargeting *job) {
  graphferry_check check = {0}, quirks = {0};
  release_set loading;
  TRY(check_releases(job->graph, release_bit(job->target), true, &check, &loading, job->error));
  TRY_ALLOC(job->error, findings_publish(&job->quirks, &quirks));
  size_t blockers = report_findings(job->listener, &check);
  blockers += report_findings(job->listener, &quirks);
  if (!blockers) return GRAPHFERRY_OK;
  return error_set(job->error, GRAPHFERRY_INCOMPATIBLE,
                   "the graph cannot be written for TensorFlow %s: %zu blocker%s",
                   release_table[job->target].name, blockers, blockers == 1 ? "" : "s");
}

static void report_changes(const retargeting *job) {
  const graphferry_listener *listener = job->listener;
  for (size_t i = 0; i < job->uses.count; i++) {
    rule_use use = job->uses.items[i];
    listener_tell(listener, GRAPHFERRY_SEVERITY_NOTE, NO_POSITION, "rewrote %zu %s node%s with %s",
                  use.count, use.rule->from, use.count == 1 ? "" : "s", use.rule->to);
  }
  if (job->retired_op)
    listener_tell(listener, GRAPHFERRY_SEVERITY_NOTE, NO_POSITION,
                  "the graph stays at GraphDef version %d, because the retired op %s has no exact "
                  "replacement",
                  graph_producer(job->graph), job->retired_op);
}

/* Resolving forgets the shapes that the caller had inferred, and inferring replaces them. */
static bool save_types(retargeting *job) {
  for (size_t f = 0; f < job->graph->functions.count; f++) {
    const graph_function *function = job->graph->functions.items[f];
    for (size_t id = 0; id < function_size(function); id++) {
      graph_node *node = function_node(function, id);
      size_t size = node->output_count * sizeof *node->outputs;
      saved_types saved = {node, size ? arena_copy(job->scratch, node->outputs, size) : NULL,
                           node->output_count};
      if (size && (!saved.types || !VECTOR_PUSH(job->scratch, &job->saved, saved))) return false;
    }
  }
  return true;
}

/* A rewritten node gives the tensors that it did, but maybe not the last of them. */
static void restore_types(const retargeting *job) {
  for (size_t i = 0; i < job->saved.count; i++) {
    saved_types saved = job->saved.items[i];
    for (size_t port = 0; port < saved.count && port < saved.node->output_count; port++)
      saved.node->outputs[port] = saved.types[port];
  }
}

static graphferry_status retarget(retargeting *job) {
  graphferry_graph *graph = job->graph;
  TRY(reject_invalid(job));
  TRY_ALLOC(job->error, save_types(job));
  if (!release_has_op_list(job->target)) {
    const char *explanation = release_explain_sources(job->scratch, job->target);
    TRY_ALLOC(job->error, explanation);
    listener_tell(job->listener, GRAPHFERRY_SEVERITY_NOTE, NO_POSITION, "%s", explanation);
  }
  TRY(stale_hints_drop(job->scratch, graph, job->listener, job->error));
  TRY(infer_shapes(job));
  const bool *reached = graph_reached_functions(job->scratch, graph);
  TRY_ALLOC(job->error, reached);
  for (size_t id = 0; id < graph->functions.count; id++) {
    job->quirks.function = graph->functions.items[id];
    job->quirks.is_unreached = !reached[id];
    TRY(fit_function(job, graph->functions.items[id]));
  }
  TRY(schema_fit(graph, job->target, job->error));
  TRY(stamp(job));
  TRY(graph_resolve(graph, job->error));
  TRY(infer_shapes(job));
  TRY(check_result(job));
  report_changes(job);
  /* Validating would now warn by the newest release's rules, and not by the target's. */
  graph->validated = true;
  restore_types(job);
  return GRAPHFERRY_OK;
}

graphferry_status graph_retarget(graphferry_graph *graph, const char *release,
                                 const graphferry_listener *listener, graphferry_error *error) {
  retargeting job = {.graph = graph, .listener = listener, .error = error};
  TRY(release_parse(release, &job.target, error));
  TRY_ALLOC(error, job.scratch = arena_create());
  job.history =
      (op_history){.memory = job.scratch, .registry = &graph->ops, .plugins = &graph->plugin_ops};
  job.quirks = (findings){.memory = job.scratch, .considered = release_bit(job.target)};
  graphferry_status status = retarget(&job);
  arena_destroy(job.scratch);
  return status;
}
