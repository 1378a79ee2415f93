/* Works in rounds. The nodes that one round adds get their turn in the next, when their shapes have
 * been inferred. */
#include "versions/fit_nodes.h"

#include "graph/references.h"
#include "graph/resolve.h"
#include "versions/attributes.h"
#include "versions/casts.h"
#include "versions/kernels.h"
#include "versions/node_rules.h"
#include "versions/quirks.h"
#include "versions/rewrites.h"
#include "versions/saved_types.h"

/* What a node keeps from round to round, and hands on to those that take its place. */
typedef struct node_state {
  release_set origin;
  const rewrite_trail *trail;
  bool is_new, may_be_fetched, is_settled;
} node_state;

typedef struct function_state {
  rewriter rewrite;
  VECTOR(node_state) nodes;
} function_state;

typedef struct round_result {
  bool has_rewritten, has_added, has_unsettled;
} round_result;

static void count_rewrite(node_fitting *job, node_context *context, const char *op,
                          const char *with) {
  if (context->is_new) return;
  for (size_t i = 0; i < job->counts.count; i++) {
    rewrite_count *each = &job->counts.items[i];
    if (!text_equal(each->op, op) || !text_equal(each->with, with)) continue;
    each->count++;
    return;
  }
  rewrite_require(context->rewrite,
                  VECTOR_PUSH(job->scratch, &job->counts, (rewrite_count){op, with, 1}));
}

static bool is_retired(const node_fitting *job, const revision_list *revisions) {
  for (size_t i = 0; i < revisions->count; i++) {
    const op_revision *revision = &revisions->items[i];
    if (revision->def && revision->def->deprecation &&
        revision->def->deprecation->version <= release_table[job->target].producer &&
        (releases_with_neighbours(revision->releases) & release_bit(job->target)))
      return true;
  }
  return false;
}

/* Gives what took the node's place, or NULL. */
static const char *apply_rule(node_context *context, bool is_well_formed, bool may_decompose) {
  rewriter *rewrite = context->rewrite;
  const rewrite_rule *rule = rewrite_find(rewrite->node->op, context);
  if (rule) {
    if (!rule->apply) rewrite_rename(rewrite, rule->to);
    if (!rule->apply || (is_well_formed && rule->apply(rewrite))) return rule->to;
  }
  /* A decomposition may lead back to the op through a rule. */
  const op_info *op = rewrite->node->info;
  if (!may_decompose || trail_has(context->trail, op) || !decompose_node(rewrite)) return NULL;
  trail_add(context, op);
  return "simpler ops";
}

/* Makes one rewrite, and gives what took the node's place; or NULL, with `*is_fit` saying whether
 * the node needed none. */
static const char *rewrite_once(node_fitting *job, node_context *context, bool *is_fit) {
  graph_node *node = context->rewrite->node;
  bool is_well_formed = node_is_well_formed(node);
  bool is_accepted = node_rules_accept(node, context->revisions, job->target);
  /* Inv and InvGrad were retired, and only later let back in. */
  *is_fit = is_accepted && !word_list_has("Inv InvGrad", node->op) &&
            !(is_well_formed && (kernels_needed(context) & release_bit(job->target)));
  attr_map attrs;
  if (is_well_formed && !*is_fit && casts_find(context, job->target, &attrs)) {
    casts_apply(context->rewrite, attrs);
    return "casts";
  }
  quirk_outcome outcome =
      is_well_formed ? quirks_rewrite(context, job->target, *is_fit) : QUIRKS_UNCHANGED;
  if (outcome == QUIRKS_REWRITTEN) return "ops that compute the same there";
  if (*is_fit || outcome == QUIRKS_MEANING_IS_LOST) return NULL;
  /* A decomposition knows the op as the newest release has it. */
  bool may_decompose = is_well_formed && !is_accepted &&
                       node_rules_accept(node, context->revisions, release_count - 1);
  return apply_rule(context, is_well_formed, may_decompose);
}

/* The loader adds no defaults inside a function, and Grappler in 1.10 crashes on a missing one. */
static void add_defaults(const node_fitting *job, rewriter *rewrite) {
  if (!rewrite->function->name || !job->needs_defaults) return;
  const graph_node *node = rewrite->node;
  for (size_t i = 0; node->info && i < node->info->def->n_attr; i++) {
    const AttrDef *attr = node->info->def->attr[i];
    if (attr->default_value && !attr_find(node->attrs, attr->name))
      rewrite_set(rewrite, attr->name, attr->default_value);
  }
}

static graphferry_status fit_node(node_fitting *job, node_context *context, round_result *round,
                                  bool *is_settled) {
  rewriter *rewrite = context->rewrite;
  graph_node *node = rewrite->node;
  size_t node_count = rewrite->function->nodes.count;
  bool is_fit = false;
  if (releases_with_neighbours(quirks_of_shapes(node)) & release_bit(job->target))
    rewrite_unset(rewrite, "_output_shapes");
  add_defaults(job, rewrite);
  for (const char *with = ""; with;) {
    if (rewrite->function->nodes.count > node_count || node->callee) return rewrite->status;
    const char *op = node->op;
    TRY(history_find(&job->tables.history, op, &context->revisions, job->error));
    TRY_ALLOC(job->error,
              attributes_adapt(job->graph->memory, node, context->revisions, job->target));
    with = rewrite_once(job, context, &is_fit);
    if (with) count_rewrite(job, context, op, with);
    if (node->op != op) add_defaults(job, rewrite);
    round->has_rewritten |= with != NULL;
    TRY(rewrite->status);
  }
  if (!is_fit && is_retired(job, context->revisions)) job->retired_op = node->op;
  round->has_unsettled |= !is_fit;
  size_t reported = job->remaining.added;
  job->remaining.node = node;
  if (node_is_well_formed(node)) {
    /* The op lists have said enough about a node that the target refuses. */
    if (!is_fit && node_rules_accept(node, context->revisions, job->target))
      kernels_check(&job->remaining, context, NULL);
    quirks_check(&job->remaining, context, false);
  }
  *is_settled = is_fit && job->remaining.added == reported;
  return rewrite->status;
}

static graphferry_status fit_function(node_fitting *job, function_state *state,
                                      round_result *round) {
  rewriter *rewrite = &state->rewrite;
  const graph_function *function = rewrite->function;
  const uint8_t *read_ports = function_read_ports(job->scratch, function);
  TRY_ALLOC(job->error, read_ports);
  size_t count = function->nodes.count;
  TRY_ALLOC(job->error, VECTOR_RESERVE(job->scratch, &state->nodes, count));
  for (size_t i = state->nodes.count; i < count; i = ++state->nodes.count)
    state->nodes.items[i] =
        (node_state){job->origin, .may_be_fetched = !read_ports[function->nodes.items[i]->id]};
  for (size_t i = 0; i < count; i++) {
    node_state now = state->nodes.items[i];
    graph_node *node = rewrite->node = function->nodes.items[i];
    if (now.is_settled) continue;
    if (node->callee) {
      TRY_ALLOC(job->error, attributes_adapt_call(job->graph->memory, node, job->target));
      continue;
    }
    node_context context = {rewrite,
                            &job->tables,
                            .origin = now.origin,
                            .is_new = now.is_new,
                            .trail = now.trail,
                            .read_ports = read_ports[node->id],
                            .may_be_fetched = now.may_be_fetched};
    const op_info *op = node->info;
    TRY(fit_node(job, &context, round, &now.is_settled));
    state->nodes.items[i] = (node_state){node->info == op ? context.origin : 0, context.trail,
                                         now.is_new, now.may_be_fetched, now.is_settled};
    /* A copy of the node means what the node did. */
    for (size_t j = state->nodes.count; j < function->nodes.count; j++) {
      bool is_copy = function->nodes.items[j]->info == op;
      node_state added = {is_copy ? context.origin : 0, context.trail, .is_new = true};
      TRY_ALLOC(job->error, VECTOR_PUSH(job->scratch, &state->nodes, added));
      round->has_added = job->has_added = true;
    }
  }
  return GRAPHFERRY_OK;
}

graphferry_status fit_nodes(node_fitting *job) {
  graphferry_graph *graph = job->graph;
  const bool *reached = graph_reached_functions(job->scratch, graph);
  function_state *states = ARENA_ARRAY(job->scratch, function_state, graph->functions.count);
  TRY_ALLOC(job->error, reached && states);
  for (size_t id = 0; id < graph->functions.count; id++)
    states[id].rewrite =
        (rewriter){graph, graph->functions.items[id], .error = job->error, .scratch = job->scratch};
  job->needs_defaults =
      releases_with_neighbours(releases_before("1.14")) & release_bit(job->target);
  job->origin = release_origin(graph_producer(graph));
  TRY(types_infer(graph, job->error));
  /* Inference may see less through the rewritten nodes than through the given ones. */
  saved_types given = {0};
  TRY_ALLOC(job->error, types_save(job->scratch, graph, &given));
  for (;;) {
    round_result round = {0};
    job->remaining = (findings){.memory = job->scratch, .considered = release_bit(job->target)};
    job->retired_op = NULL;
    for (size_t id = 0; id < graph->functions.count; id++) {
      job->remaining.function = graph->functions.items[id];
      job->remaining.is_unreached = !reached[id];
      TRY(fit_function(job, &states[id], &round));
    }
    /* A node may have been waiting for its readers to be rewritten. */
    if (!round.has_added && !(round.has_rewritten && round.has_unsettled)) return GRAPHFERRY_OK;
    TRY(graph_resolve(graph, job->error));
    TRY(types_infer(graph, job->error));
    types_restore(&given);
  }
}
