#include "versions/quirks.h"

typedef struct placed_quirk {
  const quirk *row;
  release_set known, possible; /* The second has the untested releases on both sides too. */
} placed_quirk;

typedef VECTOR(placed_quirk) quirk_list;

static bool index_quirks(release_tables *tables) {
  arena *memory = tables->history.memory;
  for (size_t i = 0; i < quirk_count; i++) {
    const quirk *row = &quirk_table[i];
    release_set known = releases_between(span_of(row->first), span_of(row->last));
    placed_quirk placed = {row, known, releases_with_untested(known)};
    if (row->fixed_in) placed.possible &= releases_with_neighbours(releases_before(row->fixed_in));
    for (span ops = span_of(row->ops); ops.size;) {
      void **slot = string_map_slot(memory, &tables->quirks, span_take(&ops, ' '));
      if (slot && !*slot) *slot = ARENA_NEW(memory, quirk_list);
      if (!slot || !*slot || !VECTOR_PUSH(memory, (quirk_list *)*slot, placed)) return false;
    }
  }
  return true;
}

static quirk_list quirks_of_op(const node_context *context) {
  release_tables *tables = context->tables;
  if (!tables->quirks.count) rewrite_require(context->rewrite, index_quirks(tables));
  const quirk_list *list = string_map_get(&tables->quirks, span_of(context->rewrite->node->op));
  return list && context->rewrite->status == GRAPHFERRY_OK ? *list : (quirk_list){0};
}

static exposure exposure_to(const quirk *row, const node_context *context) {
  if (trail_has(context->trail, row)) return UNAFFECTED;
  if (row->kind == QUIRK_FAILS_ON_CPU && node_is_off_cpu(context->rewrite->node)) return UNAFFECTED;
  return row->condition ? row->condition(context) : AFFECTED;
}

/* The releases in which the node does not do what it did where it was made. */
static release_set releases_that_differ(placed_quirk placed, exposure level, release_set origin) {
  if (level == UNAFFECTED) return 0;
  bool is_failure =
      placed.row->kind != QUIRK_OTHER_MEANING && placed.row->kind != QUIRK_MISCOMPUTES;
  if (is_failure && level == AFFECTED) return placed.known | (placed.possible & ~origin);
  if (!(origin & placed.known)) return placed.possible & ~origin;
  return placed.row->kind == QUIRK_OTHER_MEANING ? release_all() & ~placed.known & ~origin : 0;
}

static bool must_keep(placed_quirk placed, const node_context *context) {
  return placed.row->kind == QUIRK_OTHER_MEANING && (context->origin & placed.known);
}

/* A graph that fails on a CPU where it was made is meant for another device. */
static bool is_for_other_device(placed_quirk placed, const node_context *context) {
  return placed.row->kind == QUIRK_FAILS_ON_CPU && (context->origin & placed.known);
}

quirk_outcome quirks_rewrite(node_context *context, release_id target, bool can_stay) {
  quirk_list list = quirks_of_op(context);
  for (size_t i = 0; i < list.count; i++) {
    placed_quirk placed = list.items[i];
    if (is_for_other_device(placed, context)) continue;
    exposure level = exposure_to(placed.row, context);
    bool keeps = level != UNAFFECTED && must_keep(placed, context);
    bool differs = releases_that_differ(placed, level, context->origin) & release_bit(target);
    if (!differs && (!keeps || can_stay)) {
      /* The copies that other rewrites make of the node must be left as it is. */
      if (keeps) trail_add(context, placed.row);
      continue;
    }
    decomposition *apply = keeps ? placed.row->keep : placed.row->avoid;
    if (apply && apply(context->rewrite)) {
      if (keeps)
        context->origin = 0;
      else
        trail_add(context, placed.row);
      return QUIRKS_REWRITTEN;
    }
    if (keeps && level == AFFECTED) return QUIRKS_MEANING_IS_LOST;
  }
  return QUIRKS_UNCHANGED;
}

static void report(findings *found, const node_context *context, placed_quirk placed,
                   bool with_remedy) {
  const quirk *row = placed.row;
  exposure level = row->effect ? exposure_to(row, context) : UNAFFECTED;
  bool keeps = must_keep(placed, context);
  finding_kind what = {CAUSE_QUIRK, releases_that_differ(placed, level, context->origin),
                       .is_warning = level != AFFECTED, .is_exact = true};
  if (is_for_other_device(placed, context))
    what.is_warning = true;
  else if (with_remedy && (keeps ? row->keep : row->avoid))
    what.remedy = "`retarget` rewrites it";
  const char *op = found->node->op;
  findings_add(found, what, keeps ? "where the graph was made, %s %s" : "%s %s", op, row->effect);
  if (level != AFFECTED || row->kind != QUIRK_OTHER_MEANING || keeps ||
      !(context->origin & placed.possible))
    return;
  what = (finding_kind){CAUSE_QUIRK, release_all() & ~context->origin, .is_warning = true,
                        .is_exact = true};
  findings_add(found, what,
               "in %s, %s %s; the release that made the graph is untested, and taken not to",
               row->last, op, row->effect);
}

void quirks_check(findings *found, const node_context *context, bool with_remedy) {
  quirk_list list = quirks_of_op(context);
  for (size_t i = 0; i < list.count; i++) report(found, context, list.items[i], with_remedy);
}

release_set quirks_of_shapes(const graph_node *node) {
  bool is_gradient = span_starts_with(span_of(node->op), "FusedBatchNormGrad");
  return is_gradient && !attr_as_bool(node_attr(node, "is_training"), true) ? releases_before("2.4")
                                                                            : 0;
}
