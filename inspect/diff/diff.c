/* Compares whole graphs. */
#include <inttypes.h>
#include <math.h>

#include "graph/clone.h"
#include "inspect/diff/comparison.h"
#include "inspect/residual_fields.h"
#include "inspect/structure_hashes.h"
#include "models/model.h"
#include "transforms/entry/placeholders.h"

static void compare_versions(comparison *self) {
  const VersionDef *versions[2];
  for (int side = 0; side < 2; side++) {
    versions[side] = self->graphs[side]->versions;
    if (self->rules.options.exact) continue;
    versions[side] = normal_versions(self->rules.memory, self->graphs[side]);
    if (!comparison_check(self, versions[side])) return;
  }
  compare_messages(self, "versions", versions[0], versions[1]);
}

/* What graph A calls the function, marked so that no name without a partner reads the same. */
static const char *common_name(const comparison *self, int side, const char *name) {
  const graph_function *function = graph_find_function(self->graphs[side], name);
  size_t partner = function ? self->function_partners[side][function->id] : NO_VERTEX;
  if (side && partner != NO_VERTEX) name = self->graphs[0]->functions.items[partner]->name;
  return arena_format(self->rules.memory, "%c%s", partner == NO_VERTEX ? '-' : '+', name);
}

/* Empty unless the message has unknown fields. NULL when memory runs out. */
static const char *unknown_fields_note(arena *memory, const ProtobufCMessage *message) {
  if (!message->n_unknown_fields) return "";
  AttrValue holder = unknown_fields_of(message);
  return arena_format(memory, " with unknown fields, hash %016" PRIx64,
                      hash_message(0, &holder.base));
}

static member gradient_member(comparison *self, int side, const ProtobufCMessage *entry,
                              const char *of, const char *gradient) {
  arena *memory = self->rules.memory;
  const char *names[2] = {common_name(self, side, of), common_name(self, side, gradient)};
  const char *note = unknown_fields_note(memory, entry);
  if (!names[0] || !names[1] || !note) return (member){0};
  return (member){
      .id = strlen(names[0]),
      .key = arena_format(memory, "%s%s%s", names[0], note, names[1]),
      .text = arena_format(memory, "%s for %s%s", gradient, of, note),
  };
}

static void compare_gradients(comparison *self) {
  member_list gradients[2] = {0};
  member_list registered[2] = {0};
  for (int side = 0; side < 2; side++) {
    const graphferry_graph *graph = self->graphs[side];
    for (size_t i = 0; i < graph->gradients.count; i++) {
      const GradientDef *entry = graph->gradients.items[i];
      add_member(
          self, &gradients[side],
          gradient_member(self, side, &entry->base, entry->function_name, entry->gradient_func));
    }
    for (size_t i = 0; i < registered_gradient_count(graph); i++) {
      const RegisteredGradient *entry = graph->extra_fields->library->registered_gradients[i];
      add_member(self, &registered[side],
                 gradient_member(self, side, &entry->base, entry->registered_op_type,
                                 entry->gradient_func));
    }
  }
  compare_sets(self, "gradient", gradients);
  compare_sets(self, "registered gradient", registered);
}

static void report_lone_functions(comparison *self, int side) {
  const graphferry_graph *graph = self->graphs[side];
  for (size_t id = 1; id < graph->functions.count; id++) {
    const graph_function *function = graph->functions.items[id];
    if (self->function_partners[side][id] != NO_VERTEX && !self->is_missed[side][id]) continue;
    comparison_enter_functions(self, side ? NULL : function, side ? function : NULL);
    describe_count(&self->texts[side], function->nodes.count, "node");
    (void)report(self, "function");
  }
}

static void compare_function_order(comparison *self) {
  size_t counts[2] = {self->graphs[0]->functions.count, self->graphs[1]->functions.count};
  size_t ids[2];
  if (!find_disorder(self->function_partners, (size_t[]){1, 1}, counts, ids)) return;
  comparison_enter_functions(self, self->graphs[0]->functions.items[ids[0]],
                             self->graphs[1]->functions.items[ids[1]]);
  for (int side = 0; side < 2; side++) writer_uint(&self->texts[side], ids[side] - 1);
  (void)report(self, "position");
}

/* Comparing one pair may add others. */
static void compare_paired_functions(comparison *self, size_t *done) {
  for (; *done < self->paired.count && !self->rules.out_of_memory; ++*done) {
    size_t id = self->paired.items[*done];
    compare_functions(self, self->graphs[0]->functions.items[id],
                      self->graphs[1]->functions.items[self->function_partners[0][id]]);
  }
}

static void compare_graphs(comparison *self, const graphferry_model *models[2]) {
  const graphferry_diff_options *options = &self->rules.options;
  if (!options->ignore_versions) compare_versions(self);
  const GraphDef *residuals[2] = {graph_residual(self->rules.memory, self->graphs[0], options),
                                  graph_residual(self->rules.memory, self->graphs[1], options)};
  if (!comparison_check(self, residuals[0] && residuals[1])) return;
  compare_messages(self, "other fields", residuals[0], residuals[1]);

  size_t done = 0;
  pair_main_functions(self);
  compare_paired_functions(self, &done);
  if (self->rules.out_of_memory) return;
  if (models && !comparison_check(self, pair_object_functions(self, models))) return;
  compare_paired_functions(self, &done);
  if (self->rules.out_of_memory) return;
  pair_remaining_functions(self);
  compare_paired_functions(self, &done);
  for (int side = 0; side < 2; side++) report_lone_functions(self, side);
  if (options->exact) compare_function_order(self);
  comparison_enter_functions(self, NULL, NULL);
  compare_gradients(self);
}

static bool is_module(const graphferry_graph *graph) {
  return graph->format == GRAPHFERRY_FORMAT_MLIR_TEXT ||
         graph->format == GRAPHFERRY_FORMAT_MLIR_BYTECODE;
}

/* Beside a plain GraphDef, a graph with arguments or results stands for what it exports to. */
static graphferry_status choose_graphs(comparison *self, const graphferry_graph *graphs[2],
                                       graphferry_error *error) {
  self->both_are_modules = is_module(graphs[0]) && is_module(graphs[1]);
  self->compares_types = self->both_are_modules && !self->rules.options.ignore_types;
  for (int side = 0; side < 2; side++) {
    self->graphs[side] = graphs[side];
    if (self->both_are_modules || graph_has_entry(graphs[!side]) ||
        !(graph_has_entry(graphs[side]) || is_module(graphs[side])))
      continue;
    graphferry_graph *lowered = graph_owned_by(self->rules.memory, graph_clone(graphs[side]));
    TRY_ALLOC(error, lowered);
    TRY(entry_to_placeholders(lowered, NULL, error));
    graph_main(lowered)->attrs = (attr_map){0};
    graph_main(lowered)->is_stateful = false;
    self->graphs[side] = lowered;
  }
  return GRAPHFERRY_OK;
}

/* `models` is NULL for graphs alone. */
static graphferry_status compare_all(comparison *self, const graphferry_graph *graphs[2],
                                     const graphferry_model *models[2], graphferry_error *error) {
  for (int side = 0; models && side < 2; side++)
    if (graphs[side]->format == GRAPHFERRY_FORMAT_CHECKPOINT)
      return compare_models(self, models, error);
  for (int side = 0; models && side < 2; side++)
    TRY_ALLOC(error, graphs[side] = comparable_graph(self, side, models[side]));
  TRY(choose_graphs(self, graphs, error));
  compare_graphs(self, models);
  return models && !self->rules.out_of_memory ? compare_models(self, models, error) : GRAPHFERRY_OK;
}

static graphferry_status fill_diff(graphferry_diff *diff, const graphferry_graph *graphs[2],
                                   const graphferry_model *models[2],
                                   graphferry_diff_options options, graphferry_error *error) {
  comparison self = {
      .rules = {arena_create(), options, pair_at_call_site, &self, .out_of_memory = false},
      .diff = diff,
      .attr_subject = "attribute",
  };
  TRY_ALLOC(error, self.rules.memory);
  arena_watch(self.rules.memory, &options.listener);
  graphferry_status status = compare_all(&self, graphs, models, error);
  if (self.rules.out_of_memory) status = error_no_memory(error);
  status = arena_unwatch(self.rules.memory, status, error);
  for (int side = 0; side < 2; side++) status = writer_close(&self.texts[side], status, error);
  arena_destroy(self.rules.memory);
  return status;
}

static bool is_tolerance(double value) {
  return isfinite(value) && value >= 0;
}

static graphferry_status make_diff(const graphferry_graph *graphs[2],
                                   const graphferry_model *models[2],
                                   graphferry_diff_options options, graphferry_diff **out,
                                   graphferry_error *error) {
  *out = NULL;
  if (!is_tolerance(options.absolute_tolerance) || !is_tolerance(options.relative_tolerance))
    return error_set(error, GRAPHFERRY_INVALID_ARGUMENT,
                     "a tolerance must be finite and not negative");
  arena *memory = arena_create();
  graphferry_diff *diff = memory ? ARENA_NEW(memory, graphferry_diff) : NULL;
  if (diff) diff->memory = memory;
  graphferry_status status =
      diff ? fill_diff(diff, graphs, models, options, error) : error_no_memory(error);
  if (status == GRAPHFERRY_OK)
    *out = diff;
  else
    arena_destroy(memory);
  return status;
}

graphferry_status graph_diff(const graphferry_graph *a, const graphferry_graph *b,
                             graphferry_diff_options options, graphferry_diff **out,
                             graphferry_error *error) {
  return make_diff((const graphferry_graph *[]){a, b}, NULL, options, out, error);
}

graphferry_status model_diff(const graphferry_model *a, const graphferry_model *b,
                             graphferry_diff_options options, graphferry_diff **out,
                             graphferry_error *error) {
  return make_diff((const graphferry_graph *[]){a->graph, b->graph},
                   (const graphferry_model *[]){a, b}, options, out, error);
}
