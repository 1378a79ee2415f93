/* Compares what models have beside their graphs. Each kind of thing is put in an attribute map, by
 * name, so that it is compared and described as attributes are. */
#include <fts.h>
#include <inttypes.h>

#include "inspect/diff/comparison.h"
#include "models/object_graph.h"
#include "support/input.h"

typedef struct collector {
  arena *memory;
  const graphferry_model *model;
  const graphferry_diff_options *options;
  const graphferry_graph *graph; /* As it was compared. */
  const structure *library;
  const string_map *renamed_variables;
  graphferry_error *error;
  VECTOR(AttrEntry *) entries;
  string_map keys;
} collector;

/* A second thing of one name is left out. */
static graphferry_status collect(collector *self, const char *key, const AttrValue *value) {
  TRY_ALLOC(self->error, key && value);
  if (string_map_get(&self->keys, span_of(key))) return GRAPHFERRY_OK;
  AttrEntry *entry = attr_entry(self->memory, key, value);
  TRY_ALLOC(self->error, entry && VECTOR_PUSH(self->memory, &self->entries, entry) &&
                             string_map_put(self->memory, &self->keys, span_of(key), key));
  return GRAPHFERRY_OK;
}

static graphferry_status collect_text(collector *self, const char *key, writer *text) {
  const char *kept = writer_take(text, self->memory);
  return collect(self, key, kept ? attr_string(self->memory, span_of(kept)) : NULL);
}

/* Of a variable's key, or of its path among the objects. */
static const char *stable_name(const collector *self, const char *name) {
  span whole = span_of(name);
  bool is_listed = span_starts_with(whole, ALL_VARIABLES) && whole.size > strlen(ALL_VARIABLES);
  const char *renamed = is_listed ? string_map_get(self->renamed_variables,
                                                   span_after(whole, strlen(ALL_VARIABLES) + 1))
                                  : NULL;
  return renamed ? renamed : name;
}

static const char *tags_text(arena *memory, const MetaGraphDef *meta) {
  writer text = {0};
  for (size_t i = 0; meta->meta_info_def && i < meta->meta_info_def->n_tags; i++)
    writer_format(&text, "%s%s", i ? "," : "", meta->meta_info_def->tags[i]);
  return writer_take(&text, memory);
}

static graphferry_status collect_tensors(collector *self, const char *signature, const char *side,
                                         const signature_tensors *tensors) {
  for (size_t i = 0; i < tensors->count; i++) {
    writer text = {0};
    describe_type(&text, tensors->items[i].type);
    if (!self->options->ignore_names) writer_format(&text, " %s", tensors->items[i].tensor);
    TRY(collect_text(
        self, arena_format(self->memory, "%s, %s %s", signature, side, tensors->items[i].key),
        &text));
  }
  return GRAPHFERRY_OK;
}

static graphferry_status collect_signatures(collector *self) {
  for (size_t i = 0; i < self->model->signatures.count; i++) {
    const model_signature *signature = &self->model->signatures.items[i];
    TRY(collect(self, signature->name, attr_string(self->memory, span_of(signature->method))));
    TRY(collect_tensors(self, signature->name, "input", &signature->inputs));
    TRY(collect_tensors(self, signature->name, "output", &signature->outputs));
    for (size_t k = 0; signature->def && k < signature->def->n_defaults; k++) {
      const SignatureDef__DefaultEntry *entry = signature->def->defaults[k];
      TRY(collect(self,
                  arena_format(self->memory, "%s, default of %s", signature->name, entry->key),
                  attr_tensor(self->memory, entry->value)));
    }
  }
  return GRAPHFERRY_OK;
}

static graphferry_status collect_structure(collector *self, const char *function, const char *side,
                                           const StructuredValue *value) {
  writer text = {0};
  if (value) describe_message(&text, &value->base);
  return collect_text(self, arena_format(self->memory, "%s, %s", function, side), &text);
}

/* Two functions with one body may differ in the variables that they are called with. */
static graphferry_status collect_captures(collector *self, const char *function,
                                          const SavedConcreteFunction *trace, const char **paths) {
  const SavedObjectGraph *objects = self->model->meta->object_graph_def;
  writer text = {0};
  for (size_t i = 0; i < trace->n_bound_inputs; i++) {
    size_t id = (size_t)trace->bound_inputs[i];
    const SavedObject__Constant *constant =
        id < objects->n_nodes ? objects->nodes[id]->constant : NULL;
    const char *name = id < objects->n_nodes ? paths[id] : NULL;
    if (!name && constant && !self->options->ignore_names) name = constant->operation;
    writer_format(&text, "%s%s", i ? ", " : "", name ? stable_name(self, name) : "?");
  }
  return collect_text(self, arena_format(self->memory, "%s, captures", function), &text);
}

/* Where names are ignored, any function with the same body will do. */
static graphferry_status collect_body(collector *self, const object_function *function) {
  const graph_function *body = graph_find_function(self->graph, function->trace);
  if (!body || !self->options->ignore_names)
    return collect(self, function->name, attr_func(self->memory, function->trace, (attr_map){0}));
  writer text = {0};
  writer_format(&text, "hash %016" PRIx64, self->library->vertices[body->id].color);
  return collect_text(self, function->name, &text);
}

/* The functions that tf.saved_model.load gives, whether or not a signature calls them. */
static graphferry_status collect_object_functions(collector *self) {
  const SavedObjectGraph *objects = self->model->meta->object_graph_def;
  object_function_list functions;
  string_map traces = {0};
  TRY_ALLOC(self->error, object_graph_list_functions(self->memory, self->model, &functions));
  if (!functions.count) return GRAPHFERRY_OK;
  named_objects named;
  const char **paths = ARENA_ARRAY(self->memory, const char *, objects->n_nodes);
  TRY_ALLOC(self->error, paths && object_graph_name_objects(self->memory, self->model, &named));
  for (size_t i = 0; i < named.count; i++) paths[named.items[i].id] = *named.items[i].names.items;
  for (size_t i = 0; i < objects->n_concrete_functions; i++)
    TRY_ALLOC(self->error,
              string_map_put(self->memory, &traces, span_of(objects->concrete_functions[i]->key),
                             objects->concrete_functions[i]->value));
  for (size_t i = 0; i < functions.count; i++) {
    const object_function *function = &functions.items[i];
    const SavedConcreteFunction *trace = string_map_get(&traces, span_of(function->trace));
    TRY(collect_body(self, function));
    TRY(collect_structure(self, function->name, "parameters",
                          function->spec ? function->spec->fullargspec : NULL));
    if (!trace) continue;
    TRY(collect_structure(self, function->name, "arguments", trace->canonicalized_input_signature));
    TRY(collect_structure(self, function->name, "results", trace->output_signature));
    TRY(collect_captures(self, function->name, trace, paths));
  }
  return GRAPHFERRY_OK;
}

bool pair_object_functions(comparison *self, const graphferry_model *models[2]) {
  arena *memory = self->rules.memory;
  object_function_list functions[2];
  string_map traces = {0};
  for (int side = 0; side < 2; side++)
    if (!object_graph_list_functions(memory, models[side], &functions[side])) return false;
  for (size_t i = 0; i < functions[1].count; i++)
    if (!string_map_put(memory, &traces, span_of(functions[1].items[i].name),
                        functions[1].items[i].trace))
      return false;
  comparison_enter_nodes(self, NULL, NULL);
  for (size_t i = 0; i < functions[0].count; i++) {
    const char *other = string_map_get(&traces, span_of(functions[0].items[i].name));
    if (other)
      (void)pair_at_call_site(self,
                              (function_reference){.name = span_of(functions[0].items[i].trace)},
                              (function_reference){.name = span_of(other)});
  }
  return true;
}

/* What a loader does, and what tf.saved_model.load gives as attributes. */
static graphferry_status collect_loading(collector *self) {
  const graphferry_model *model = self->model;
  const char *tags = tags_text(self->memory, model->meta);
  TRY(collect(self, "tags", tags ? attr_string(self->memory, span_of(tags)) : NULL));
  writer text = {0};
  for (size_t i = 0; i < model->init_ops.count; i++)
    writer_format(&text, "%s%s", i ? ", " : "",
                  self->options->ignore_names ? "op" : model->init_ops.items[i]);
  TRY(collect_text(self, "init ops", &text));
  const SavedObjectGraph *objects = model->meta->object_graph_def;
  for (size_t i = 0; objects && objects->n_nodes && i < objects->nodes[0]->n_children; i++)
    TRY(collect(self,
                arena_format(self->memory, "has .%s", objects->nodes[0]->children[i]->local_name),
                attr_bool(self->memory, true)));
  return GRAPHFERRY_OK;
}

static graphferry_status collect_value(collector *self, span key, const AttrValue *value) {
  /* It repeats the names of the variables. */
  if (span_is(key, "_CHECKPOINTABLE_OBJECT_GRAPH") && !self->options->exact) return GRAPHFERRY_OK;
  const char *name = arena_text(self->memory, variable_of_key(key));
  return collect(self, name ? stable_name(self, name) : NULL, value);
}

static graphferry_status collect_variables(collector *self) {
  const graphferry_model *model = self->model;
  for (size_t i = 0; i < model->held_values.count; i++)
    TRY(collect_value(self, span_of(model->held_values.items[i].key),
                      attr_tensor(self->memory, model->held_values.items[i].tensor)));
  if (!model->has_checkpoint) return GRAPHFERRY_OK;
  checkpoint *from;
  checkpoint_entries entries;
  TRY(model_open_checkpoint(self->memory, model, NULL, &from, self->error));
  TRY(checkpoint_list(from, &entries, self->error));
  for (size_t i = 0; i < entries.count; i++) {
    const checkpoint_entry *entry = &entries.items[i];
    const dtype_info *type = dtype_describe(entry->type.dtype);
    TensorProto *value = NULL;
    if (type && type->family != DTYPE_HANDLE)
      TRY(checkpoint_read(from, entry->key, span_of(""), &value, self->error));
    TRY(collect_value(self, entry->key,
                      value ? attr_tensor(self->memory, value)
                            : attr_int(self->memory, entry->checksum)));
  }
  return GRAPHFERRY_OK;
}

/* As a tensor of its lines, so that a report gives the first that differs, and how many do. */
static const AttrValue *lines_of(arena *memory, span contents) {
  VECTOR(ProtobufCBinaryData) lines = {0};
  for (size_t size = 0;; contents = span_after(contents, size + 1)) {
    size = span_find(contents, '\n');
    if (!VECTOR_PUSH(memory, &lines, bytes_of_span((span){contents.data, size}))) return NULL;
    if (size == contents.size) break;
  }
  tensor_view view = {DT(STRING),
                      {true, 1, &(int64_t){(int64_t)lines.count}},
                      lines.count,
                      lines.count,
                      .strings = lines.items};
  return attr_tensor(memory, tensor_encode_list(memory, &view, view.count));
}

static graphferry_status collect_file(collector *self, const char *name, const char *path) {
  span contents;
  TRY_AT(self->error, input_map(self->memory, path, &contents, self->error), "%s", path);
  return collect(self, arena_format(self->memory, "%s", name), lines_of(self->memory, contents));
}

/* Some ops read files of assets/ that the model does not list. A listed one may be missing. */
static graphferry_status collect_assets(collector *self) {
  const graphferry_model *model = self->model;
  for (size_t i = 0; !model->folder && i < model->assets.count; i++) {
    model_file file;
    TRY(model_find_asset(self->memory, model, i, &file, self->error));
    if (file.contents.data) TRY(collect(self, file.name, lines_of(self->memory, file.contents)));
  }
  if (!model->folder) return GRAPHFERRY_OK;
  char *roots[] = {arena_format(self->memory, "%s/assets", model->folder),
                   arena_format(self->memory, "%s/assets.extra", model->folder), NULL};
  FTS *walk = roots[0] && roots[1] ? fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, NULL) : NULL;
  TRY_ALLOC(self->error, walk);
  graphferry_status status = GRAPHFERRY_OK;
  for (const FTSENT *found; status == GRAPHFERRY_OK && (found = fts_read(walk));)
    if (found->fts_info == FTS_F)
      status = collect_file(self, found->fts_path + strlen(model->folder) + 1, found->fts_path);
  (void)fts_close(walk);
  return status;
}

static graphferry_status compare_collected(comparison *self, const graphferry_model *models[2],
                                           const char *subject,
                                           graphferry_status (*collect_all)(collector *),
                                           graphferry_error *error) {
  attr_map maps[2];
  for (int side = 0; side < 2; side++) {
    collector found = {.memory = self->rules.memory,
                       .model = models[side],
                       .options = &self->rules.options,
                       .graph = self->graphs[side],
                       .library = &self->libraries[side],
                       .renamed_variables = &self->renamed_variables[side],
                       .error = error};
    TRY(collect_all(&found));
    maps[side] = (attr_map){found.entries.items, found.entries.count};
    if (maps[side].count) attr_sort(maps[side]);
  }
  self->attr_subject = subject;
  compare_attrs(self, maps[0], maps[1]);
  return GRAPHFERRY_OK;
}

static graphferry_status count_differences(comparison *self, const graphferry_model *models[2],
                                           const size_t indexes[2], size_t *out,
                                           graphferry_error *error) {
  graphferry_model others[2];
  for (int side = 0; side < 2; side++)
    TRY(model_of_meta_graph(self->rules.memory, models[side], indexes[side], &others[side], error));
  graphferry_diff *diff;
  TRY(model_diff(&others[0], &others[1], self->rules.options, &diff, error));
  *out = diff->items.count;
  arena_destroy(diff->memory);
  return GRAPHFERRY_OK;
}

/* A report has no place to say which MetaGraph a difference is in, so of the others it counts them.
 */
static graphferry_status compare_other_meta_graphs(comparison *self,
                                                   const graphferry_model *models[2],
                                                   graphferry_error *error) {
  string_map indexes[2] = {0};
  member_list tags[2] = {0};
  for (int side = 0; side < 2; side++) {
    for (size_t i = 0; !models[side]->tags_are_given && i < models[side]->message->n_meta_graphs;
         i++) {
      const MetaGraphDef *meta = models[side]->message->meta_graphs[i];
      if (meta == models[side]->meta) continue;
      const char *text = tags_text(self->rules.memory, meta);
      TRY_ALLOC(error, text && string_map_put(self->rules.memory, &indexes[side], span_of(text),
                                              map_value_of_index(i)));
      add_member(self, &tags[side], (member){.key = text, .text = text});
    }
  }
  compare_sets(self, "MetaGraph", tags);
  for (size_t i = 0, count = 0; i < tags[0].count; i++) {
    span key = span_of(tags[0].items[i].key);
    if (!string_map_get(&indexes[1], key)) continue;
    size_t pair[2] = {map_index_of_value(string_map_get(&indexes[0], key)),
                      map_index_of_value(string_map_get(&indexes[1], key))};
    TRY(count_differences(self, models, pair, &count, error));
    if (!count) continue;
    writer_format(&self->texts[1], "the one tagged %s has ", key.data);
    describe_count(&self->texts[1], count, "difference");
    (void)report(self, "MetaGraph");
  }
  return GRAPHFERRY_OK;
}

graphferry_status compare_models(comparison *self, const graphferry_model *models[2],
                                 graphferry_error *error) {
  bool has_graphs = models[0]->source.format != GRAPHFERRY_FORMAT_CHECKPOINT &&
                    models[1]->source.format != GRAPHFERRY_FORMAT_CHECKPOINT;
  comparison_enter_functions(self, NULL, NULL);
  self->place.in_model = true;
  if (has_graphs) TRY(compare_other_meta_graphs(self, models, error));
  if (has_graphs && self->rules.options.exact) {
    MetaGraphDef residuals[2] = {*models[0]->meta, *models[1]->meta};
    residuals[0].graph_def = residuals[1].graph_def = NULL;
    compare_messages(self, "other fields", &residuals[0], &residuals[1]);
  }
  self->rules.options.ignore_attributes.count = 0;
  TRY(compare_collected(self, models, "variable", collect_variables, error));
  if (!has_graphs) return GRAPHFERRY_OK;
  TRY(compare_collected(self, models, "asset", collect_assets, error));
  TRY(compare_collected(self, models, "signature", collect_signatures, error));
  TRY(compare_collected(self, models, "object function", collect_object_functions, error));
  return compare_collected(self, models, "model", collect_loading, error);
}
