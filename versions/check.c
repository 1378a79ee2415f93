#include "versions/check.h"

#include "graph/graph_def.h"
#include "graph/references.h"
#include "graph/validate.h"
#include "transforms/shapes/shapes.h"
#include "versions/casts.h"
#include "versions/cycle_rules.h"
#include "versions/kernels.h"
#include "versions/name_rules.h"
#include "versions/node_rules.h"
#include "versions/quirks.h"
#include "versions/saved_types.h"
#include "versions/value_rules.h"
#include "versions/window_attrs.h"

typedef struct checker {
  graphferry_graph *graph;
  arena *scratch;
  graphferry_error *error;
  node_rules rules;
  release_tables tables;
  findings found;
  const bool *reached;
} checker;

/* CAUSE_COUNT stands for a problem that depends on the release, and so is checked by node_rules. */
static const finding_cause problem_causes[PROBLEM_KIND_COUNT] = {
    [PROBLEM_VERSION] = CAUSE_COUNT,
    [PROBLEM_DUPLICATE_NAME] = CAUSE_STRUCTURE,
    [PROBLEM_BAD_INPUT] = CAUSE_STRUCTURE,
    [PROBLEM_INPUT_COUNT] = CAUSE_STRUCTURE,
    [PROBLEM_CYCLE] = CAUSE_STRUCTURE,
    [PROBLEM_BAD_RESULTS] = CAUSE_STRUCTURE,
    [PROBLEM_MISSING_FUNCTION] = CAUSE_MISSING_FUNCTION,
    [PROBLEM_MISSING_ATTR] = CAUSE_MISSING_ATTR,
    [PROBLEM_BAD_ATTR] = CAUSE_ATTR_VALUE,
    [PROBLEM_UNKNOWN_OP] = CAUSE_COUNT,
    [PROBLEM_RETIRED_OP] = CAUSE_COUNT,
    [PROBLEM_UNKNOWN_ATTR] = CAUSE_COUNT,
    [PROBLEM_TYPE_MISMATCH] = CAUSE_TYPE,
    [PROBLEM_REF_MISMATCH] = CAUSE_REF,
    [PROBLEM_ILLEGAL_NAME] = CAUSE_NAME,
    [PROBLEM_STALE_COLOCATION] = CAUSE_STALE_ATTR,
    [PROBLEM_STALE_SHAPES] = CAUSE_STALE_ATTR,
};

static findings *at(checker *check, const graph_function *function, const graph_node *node) {
  check->found.function = function;
  check->found.node = node;
  check->found.is_unreached = function && !check->reached[function->id];
  return &check->found;
}

static void check_stamp(checker *check, const VersionDef *stamp) {
  findings *found = at(check, NULL, NULL);
  finding_kind too_old = {CAUSE_VERSION, .is_exact = true};
  for (release_id id = 0; id < release_count; id++)
    if (release_table[id].producer < stamp->min_consumer) too_old.releases |= release_bit(id);
  const release_info *newest = release_newest(too_old.releases & found->considered);
  findings_add(found, too_old,
               "min_consumer asks for a reader of GraphDef version %d or later (TensorFlow %s is "
               "%d)",
               stamp->min_consumer, newest->name, newest->producer);
  for (size_t i = 0; i < stamp->n_bad_consumers; i++) {
    finding_kind barred = {CAUSE_VERSION, .is_exact = true};
    for (release_id id = 0; id < release_count; id++)
      if (release_table[id].producer == stamp->bad_consumers[i]) barred.releases |= release_bit(id);
    findings_add(found, barred, "bad_consumers bars readers of GraphDef version %d",
                 stamp->bad_consumers[i]);
  }
  if (stamp->producer < 0)
    findings_add(found, (finding_kind){CAUSE_VERSION, .releases = release_all()},
                 "the producer version, %d, is negative", stamp->producer);
}

/* Leaves out the releases in which the op has other inputs than in the newest. */
static graphferry_status narrow_to_same_inputs(checker *check, const graph_node *node,
                                               release_set *releases) {
  const revision_list *revisions;
  TRY(history_find(&check->tables.history, node->op, &revisions, check->error));
  *releases = 0;
  for (size_t i = 0; i < revisions->count; i++)
    if (!revisions->items[i].def ||
        revisions->items[i].def->n_input_arg == node->info->def->n_input_arg)
      *releases |= revisions->items[i].releases;
  return GRAPHFERRY_OK;
}

static graphferry_status add_problem(checker *check, const graph_problem *problem) {
  finding_kind what = {problem_causes[problem->kind], .releases = release_all()};
  if (what.cause == CAUSE_COUNT) return GRAPHFERRY_OK;
  if (problem->kind == PROBLEM_INPUT_COUNT && problem->node->info)
    TRY(narrow_to_same_inputs(check, problem->node, &what.releases));
  findings *found = at(check, problem->function, problem->node);
  /* The library is indexed by name, with its gradients, whether or not its functions are called. */
  if (!problem->node && (what.cause == CAUSE_NAME || what.cause == CAUSE_MISSING_FUNCTION ||
                         problem->kind == PROBLEM_DUPLICATE_NAME))
    found->is_unreached = false;
  findings_add(found, what, "%s", problem->message);
  return GRAPHFERRY_OK;
}

/* In a GraphDef, the arguments and results of the main function are nodes with their names. */
static graphferry_status check_entry(checker *check) {
  const graph_function *main = graph_main(check->graph);
  for (size_t i = 0; i < main->arguments.count; i++) {
    const graph_node *argument = main->arguments.items[i];
    findings *found = at(check, main, argument);
    span name;
    uint32_t port;
    tensor_name_split(span_of(argument->name), &name, &port);
    const char *text = arena_text(check->scratch, name);
    TRY_ALLOC(check->error, text);
    if (port)
      name_rules_check(found, name);
    else
      name_rules_check_argument(found, text);
    node_rules_check_dtype(found, argument->outputs[0].dtype);
  }
  for (size_t i = 0; i < main->results.count; i++) {
    const graph_result *result = &main->results.items[i];
    name_rules_check(at(check, main, result->source.node), span_of(result->name));
  }
  return GRAPHFERRY_OK;
}

static graphferry_status check_loops(checker *check, const graph_function *function) {
  bool has_loop = false;
  for (size_t i = 0; !has_loop && i < function->nodes.count; i++)
    has_loop = function->nodes.items[i]->kind == NODE_NEXT_ITERATION;
  if (!has_loop) return GRAPHFERRY_OK;
  for (size_t i = 0; i < function->nodes.count; i++)
    cycle_rules_check_merge(at(check, function, function->nodes.items[i]));
  const graph_node *in_cycle;
  TRY_ALLOC(check->error, cycle_rules_find_unmerged(check->scratch, function, &in_cycle));
  if (in_cycle)
    findings_add(at(check, function, in_cycle),
                 (finding_kind){CAUSE_STRUCTURE, .releases = release_all()},
                 "it depends on itself, and not through a Merge that reads a NextIteration");
  return GRAPHFERRY_OK;
}

static graphferry_status check_recursion(checker *check) {
  recursive_calls calls = {0};
  TRY_ALLOC(check->error, cycle_rules_find_recursion(check->scratch, check->graph, &calls));
  for (size_t i = 0; i < calls.count; i++)
    findings_add(at(check, calls.items[i].caller, calls.items[i].node),
                 (finding_kind){CAUSE_STRUCTURE, .releases = release_all()},
                 "function '%.200s' calls itself with no If, Case or While between, which crashes "
                 "TensorFlow as it loads the graph",
                 calls.items[i].callee->name);
  return GRAPHFERRY_OK;
}

/* Retargeting has done this part as it went. */
static void check_kernels(checker *check, const node_context *context, node_rules *rules) {
  release_set considered = check->found.considered;
  release_id oldest = (release_id)__builtin_ctzll(considered);
  const graph_node *node = check->found.node;
  bool is_accepted = node_rules_accept(node, context->revisions, oldest);
  attr_map attrs;
  if ((!is_accepted || (kernels_needed(context) & considered)) &&
      casts_find(context, oldest, &attrs))
    rules->cast_remedy = "`retarget` adds casts";
  if (is_accepted || considered != release_bit(oldest))
    kernels_check(&check->found, context, rules->cast_remedy);
  quirks_check(&check->found, context, true);
}

static graphferry_status check_nodes(checker *check, graph_function *function) {
  rewriter reader = {check->graph, function, .error = check->error, .scratch = check->scratch};
  node_context context = {&reader, &check->tables, .origin = release_origin(check->rules.producer)};
  const uint8_t *read_ports = function_read_ports(check->scratch, function);
  TRY_ALLOC(check->error, read_ports);
  for (size_t i = 0; function->name && !function->polymorphic && i < function->arguments.count;
       i++) {
    const graph_node *argument = function->arguments.items[i];
    name_rules_check_argument(at(check, function, argument), argument->name);
  }
  for (size_t i = 0; i < function->nodes.count; i++) {
    const graph_node *node = reader.node = function->nodes.items[i];
    findings *found = at(check, function, node);
    name_rules_check(found, span_of(node->name));
    if (!function->name) name_rules_check_device(found, node->device);
    value_rules_check(found);
    window_attrs_check(found);
    if (node->callee) {
      node_rules_check_call(found);
      continue;
    }
    TRY(history_find(&check->tables.history, node->op, &context.revisions, check->error));
    context.read_ports = read_ports[node->id];
    context.may_be_fetched = !context.read_ports;
    node_rules rules = check->rules;
    if (!rules.retargeting && node_is_well_formed(node)) check_kernels(check, &context, &rules);
    node_rules_check(found, rules, context.revisions);
  }
  return reader.status;
}

static graphferry_status add_stale_shapes(void *user, graph_function *function, graph_node *node,
                                          const char *reason) {
  finding_kind what = {CAUSE_STALE_ATTR, releases_with_op_lists() & ~quirks_of_shapes(node),
                       "`repair` drops it", .is_warning = function->name != NULL};
  findings_add(at(user, function, node), what, "%s", reason);
  return GRAPHFERRY_OK;
}

/* TensorFlow infers shapes as it loads a graph. */
static graphferry_status add_contradiction(void *user, graph_function *function, graph_node *node,
                                           const char *reason) {
  findings_add(at(user, function, node), (finding_kind){CAUSE_SHAPE, .releases = release_all()},
               "%s", reason);
  return GRAPHFERRY_OK;
}

static graphferry_status check_all(checker *check) {
  graphferry_graph *graph = check->graph;
  problem_list problems = {0};
  TRY_ALLOC(check->error, check->reached = graph_reached_functions(check->scratch, graph));
  TRY(graph_find_problems(check->scratch, graph, &problems, check->error));
  bool has_fatal = false;
  for (size_t i = 0; i < problems.count; i++) {
    TRY(add_problem(check, &problems.items[i]));
    has_fatal |= problems.items[i].fatal;
  }
  if (graph->versions) check_stamp(check, graph->versions);
  TRY(shapes_find_stale_output_shapes(graph, add_stale_shapes, check, check->error));
  TRY(shapes_find_contradictions(graph, add_contradiction, check, check->error));
  TRY(check_entry(check));
  if (!check->rules.retargeting && !has_fatal) TRY(types_infer(graph, check->error));
  for (size_t id = 0; id < graph->functions.count; id++) {
    TRY(check_nodes(check, graph->functions.items[id]));
    TRY(check_loops(check, graph->functions.items[id]));
  }
  return check_recursion(check);
}

graphferry_status check_releases(graphferry_graph *graph, release_set considered, bool retargeting,
                                 graphferry_check *out, release_set *loading,
                                 graphferry_error *error) {
  SCOPED_ARENA scratch = arena_create();
  TRY_ALLOC(error, scratch);
  checker check = {
      .graph = graph,
      .scratch = scratch,
      .error = error,
      .rules = {graph_producer(graph), .retargeting = retargeting},
      .tables.history = {.memory = scratch, .registry = &graph->ops, .plugins = &graph->plugin_ops},
      .found = {.memory = graph->memory, .considered = considered},
  };
  TRY(check_all(&check));
  TRY_ALLOC(error, findings_publish(&check.found, out));
  *loading = considered & ~check.found.refusing;
  return GRAPHFERRY_OK;
}

/* Whether the answer for a release is a guess: it has no op list, and its sources disagree. */
static bool sources_disagree(release_id id, release_set loading) {
  const release_id *sources = release_table[id].sources;
  return !(loading & release_bit(sources[0])) != !(loading & release_bit(sources[1]));
}

static bool describe_releases(arena *memory, release_set loading, release_set considered,
                              graphferry_check *check) {
  const char **names = ARENA_ARRAY(memory, const char *, release_count);
  const char **notes = ARENA_ARRAY(memory, const char *, release_count);
  check->releases.items = names;
  check->notes.items = notes;
  check->range = release_set_text(memory, loading);
  if (!names || !notes || !check->range) return false;
  release_set assumed = 0;
  for (release_id id = 0; id < release_count; id++) {
    if (loading & release_bit(id)) names[check->releases.count++] = release_table[id].name;
    if (release_has_op_list(id) || !(considered & release_bit(id))) continue;
    if (check->target || sources_disagree(id, loading))
      notes[check->notes.count++] = release_explain_sources(memory, id);
    else
      assumed |= loading & release_bit(id);
  }
  const char *others = release_set_text(memory, assumed);
  if (others && assumed)
    notes[check->notes.count++] = arena_format(
        memory, "having no op lists, %s are judged by the releases on both sides", others);
  for (size_t i = 0; i < check->notes.count; i++)
    if (!notes[i]) return false;
  return others != NULL;
}

graphferry_status graph_check(graphferry_graph *graph, const char *release, graphferry_check *check,
                              graphferry_error *error) {
  release_set considered = release_all(), loading;
  if (release) {
    release_id target;
    TRY(release_parse(release, &target, error));
    check->target = release_table[target].name;
    considered = release_bit(target);
  }
  TRY(check_releases(graph, considered, false, check, &loading, error));
  check->loads = loading != 0;
  TRY_ALLOC(error, describe_releases(graph->memory, loading, considered, check));
  return GRAPHFERRY_OK;
}
