/* Each signature and each op of loading is cut from the main graph and becomes a function. State
 * that is no global tensor, such as a table, is shared between those by its name. */
#include <ctype.h>
#include <sys/stat.h>

#include "graph/clone.h"
#include "graph/graph_def.h"
#include "graph/order.h"
#include "graph/resolve.h"
#include "graph/validate.h"
#include "models/build.h"
#include "models/exports/splitter.h"
#include "models/freeze/freeze.h"
#include "models/variables.h"
#include "proto/field.h"
#include "support/input.h"
#include "transforms/cut/cut.h"
#include "transforms/flatten/flatten.h"
#include "transforms/prune.h"
#include "transforms/replace_op.h"
#include "transforms/shapes/shapes.h"

static graph_node *find_node(const string_map *nodes, const char *tensor) {
  return string_map_get(nodes, tensor_node_name(tensor));
}

/* Gives each resource of the main graph a name. An anonymous table gets one if loading fills it.
 * Colocations would name nodes of other functions, and only advise the placer. */
static bool share_resources(splitter *split) {
  graph_function *main = graph_main(split->graph);
  const graphferry_model *model = split->model;
  bool *loads = ARENA_ARRAY(split->memory, bool, function_size(main));
  if (!loads || !function_index_names(split->memory, main, &split->nodes)) return false;
  for (size_t i = 0; i <= model->init_ops.count; i++) {
    const char *op = i < model->init_ops.count ? model->init_ops.items[i] : model->restore_op;
    const graph_node *node = op ? find_node(&split->nodes, op) : NULL;
    if (node) loads[node->id] = true;
  }
  if (!graph_mark_dependencies(split->memory, main, loads)) return false;
  for (size_t i = 0; i < main->nodes.count; i++) {
    graph_node *node = main->nodes.items[i];
    if (loads[node->id] && table_make_lasting(node) &&
        graph_resolve_node(split->graph, main, node, NULL) != GRAPHFERRY_OK)
      return false;
    if (!attr_remove(split->graph->memory, &node->attrs, "_class") ||
        !resource_spell_name(split->graph->memory, node))
      return false;
  }
  return true;
}

/* A symbol that is also a legal name of a function, which no op may have. */
static const char *function_symbol(splitter *split, const char *wanted) {
  char *name = arena_text(split->memory, span_of(wanted));
  const op_info *op;
  if (!name || op_registry_find(&split->ops, span_of(name), &op, NULL) != GRAPHFERRY_OK)
    return NULL;
  for (char *at = name; *at; at++)
    if (!isalnum((unsigned char)*at)) *at = '_';
  if ((op || !*name) && !name_pool_reserve(&split->symbols, name)) return NULL;
  return name_pool_take(&split->symbols, name);
}

/* Makes the main function of `clone` a function of the library. */
static graphferry_status adopt(splitter *split, graphferry_graph *clone, const char *name,
                               exported_function **out) {
  TRY(graph_prune_library(clone, split->error));
  TRY(graph_validate(clone, NULL, split->error));
  exported_function *exported = *out = ARENA_NEW(split->memory, exported_function);
  TRY_ALLOC(split->error, exported && (exported->name = function_symbol(split, name)));
  graph_function *function = graph_add_function(split->graph, exported->name);
  TRY_ALLOC(split->error, function && VECTOR_PUSH(split->memory, &split->out->functions, exported));
  size_t id = function->id;
  *function = *graph_main(clone);
  function->name = exported->name;
  function->id = id;
  name_pool names = {.memory = split->memory};
  for (size_t i = 0; i < function->nodes.count; i++)
    TRY_ALLOC(split->error, name_pool_reserve(&names, function->nodes.items[i]->name));
  for (size_t i = 0; i < function->arguments.count; i++) {
    const char **own = &function->arguments.items[i]->name;
    TRY_ALLOC(split->error, *own = name_pool_take(
                                &names, name_for_new_node(split->memory, tensor_node_name(*own))));
  }
  for (size_t i = 0; i < function->results.count; i++) {
    graph_result *result = &function->results.items[i];
    result->dtype = result_dtype(result);
    TRY_ALLOC(split->error, result->name = arena_format(split->memory, "output_%zu", i));
  }
  /* Its calls still point at the clone's functions. */
  return graph_resolve_function(split->graph, function, split->error);
}

graph_node *split_bind(splitter *split, exported_function *exported, const model_global *global) {
  const char *name = name_for_new_node(split->memory, span_of(global->symbol));
  if (!name || !VECTOR_PUSH(split->memory, &exported->bound, global)) return NULL;
  return graph_add_argument(split->graph, graph_find_function(split->graph, exported->name), name,
                            global_argument_type(global));
}

/* A copy that has all that the cut names. It is whole if a name is wrong, for the sake of the
 * message. NULL when memory runs out. */
static graphferry_graph *clone_for_cut(splitter *split, const graphferry_cut *cut) {
  const graphferry_strings lists[] = {cut->inputs, cut->outputs, cut->control_outputs};
  node_list roots = {0};
  for (size_t i = 0; i < COUNT_OF(lists); i++) {
    for (size_t k = 0; k < lists[i].count; k++) {
      graph_node *node = find_node(&split->nodes, lists[i].items[k]);
      if (!node) return graph_clone(split->graph);
      if (!VECTOR_PUSH(split->memory, &roots, node)) return NULL;
    }
  }
  return graph_clone_needed(split->graph, roots);
}

/* Cuts a function whose last arguments are `bound`, and then the assets that it needs. A loader
 * feeds those to its own ops alone, so a signature that has a constant for one keeps that. */
static graphferry_status cut_function(splitter *split, const char *name, name_list inputs,
                                      graphferry_cut cut, const model_global *bound,
                                      exported_function **out) {
  graphferry_error *error = split->error;
  string_map nodes;
  cut.inputs = (graphferry_strings){inputs.items, inputs.count};
  graphferry_graph *clone = graph_owned_by(split->memory, clone_for_cut(split, &cut));
  TRY_ALLOC(error, clone);
  TRY(graph_feed_and_fetch(clone, &cut, error));
  TRY(graph_prune(clone, graph_main(clone), error));
  TRY(adopt(split, clone, name, out));
  if (bound) TRY_ALLOC(error, VECTOR_PUSH(split->memory, &(*out)->bound, bound));

  graph_function *function = graph_find_function(split->graph, (*out)->name);
  pointer_map replaced = {0}, argument_of = {0};
  TRY_ALLOC(error, function_index_names(split->memory, function, &nodes));
  for (size_t i = 0; i < split->model->assets.count; i++) {
    const graph_node *node = find_node(&nodes, split->model->assets.items[i].tensor);
    if (!node || node->kind == NODE_ARGUMENT || node->output_count != 1 ||
        (cut.outputs.count && !node_has_trait(node, TRAIT_PLACEHOLDER)))
      continue;
    graph_node *argument = pointer_map_get(&argument_of, split->assets[i]);
    if (!argument) {
      TRY_ALLOC(error,
                (argument = split_bind(split, *out, split->assets[i])) &&
                    pointer_map_put(split->memory, &argument_of, split->assets[i], argument));
      argument->name = node->name;
    }
    TRY_ALLOC(error, pointer_map_put(split->memory, &replaced, node, argument));
  }
  function_replace_nodes(function, &replaced);
  TRY(graph_prune(split->graph, function, error));
  return GRAPHFERRY_OK;
}

static bool describe_values(arena *memory, const signature_tensors *tensors, exported_values *out) {
  for (size_t i = 0; i < tensors->count; i++) {
    exported_value value = {.tensor = tensors->items[i].tensor};
    if (!VECTOR_PUSH(memory, &value.path, (path_step){.key = tensors->items[i].key}) ||
        !VECTOR_PUSH(memory, out, value))
      return false;
  }
  return true;
}

graphferry_status split_signature(splitter *split, const model_signature *signature,
                                  const char *effect, exported_function **out) {
  arena *memory = split->memory;
  name_list inputs = {0}, outputs = {0};
  for (size_t i = 0; i < signature->inputs.count; i++)
    TRY_ALLOC(split->error, VECTOR_PUSH(memory, &inputs, signature->inputs.items[i].tensor));
  for (size_t i = 0; i < signature->outputs.count; i++)
    TRY_ALLOC(split->error, VECTOR_PUSH(memory, &outputs, signature->outputs.items[i].tensor));
  graphferry_cut cut = {.outputs = {outputs.items, outputs.count},
                        .control_outputs = {&effect, effect != NULL}};
  TRY_AT(split->error, cut_function(split, signature->name, inputs, cut, NULL, out),
         "signature '%s'", signature->name);
  signature_refine_shapes(graph_find_function(split->graph, (*out)->name), &signature->inputs);
  TRY_ALLOC(split->error, describe_values(memory, &signature->inputs, &(*out)->inputs) &&
                              describe_values(memory, &signature->outputs, &(*out)->outputs));
  return GRAPHFERRY_OK;
}

static bool keep_composites(arena *memory, TensorInfoEntry *const *entries, size_t count,
                            bool are_outputs, SignatureDef *details) {
  for (size_t i = 0; i < count; i++)
    if ((entries[i]->value->coo_sparse || entries[i]->value->composite_tensor) &&
        !(are_outputs ? MESSAGE_APPEND(memory, details, outputs, entries[i])
                      : MESSAGE_APPEND(memory, details, inputs, entries[i])))
      return false;
  return true;
}

/* The graph is what gives an input its default, whatever the signature says. */
static bool keep_defaults(arena *memory, const string_map *nodes, const model_signature *signature,
                          SignatureDef *details) {
  for (size_t i = 0; i < signature->inputs.count; i++) {
    const graph_node *node = find_node(nodes, signature->inputs.items[i].tensor);
    if (!node_has_trait(node, TRAIT_INPUT) || !node->inputs.count ||
        !node_has_trait(node->inputs.items->node, TRAIT_CONSTANT))
      continue;
    SignatureDef__DefaultEntry *entry =
        message_new(memory, &signature_def__default_entry__descriptor);
    if (!entry || !MESSAGE_APPEND(memory, details, defaults, entry)) return false;
    entry->key = (char *)signature->inputs.items[i].key;
    entry->value = (TensorProto *)attr_as_tensor(node_attr(node->inputs.items->node, "value"));
  }
  return true;
}

bool split_is_chosen(const splitter *split, const char *name) {
  graphferry_strings names = split->options->exported_names;
  for (size_t i = 0; i < names.count; i++)
    if (text_equal(names.items[i], name)) return true;
  return !names.count;
}

/* The first of the tensors whose node the graph lacks, or NULL. */
static const char *find_missing(const string_map *nodes, const signature_tensors *tensors) {
  for (size_t i = 0; i < tensors->count; i++)
    if (!find_node(nodes, tensors->items[i].tensor)) return tensors->items[i].tensor;
  return NULL;
}

static graphferry_status split_signatures(splitter *split) {
  const graphferry_model *model = split->model;
  arena *memory = split->memory;
  string_map nodes;
  TRY_ALLOC(split->error, function_index_names(memory, graph_main(model->graph), &nodes));
  for (size_t i = 0; i < model->signatures.count; i++) {
    const model_signature *signature = &model->signatures.items[i];
    const SignatureDef *def = signature->def;
    exported_function *exported;
    if (!split_is_chosen(split, signature->name)) continue;
    /* TensorFlow loads such a model, and fails only a call of that signature. */
    const char *missing = find_missing(&nodes, &signature->inputs);
    if (!missing) missing = find_missing(&nodes, &signature->outputs);
    if (missing && !split->options->exported_names.count) {
      listener_tell(&split->options->listener, GRAPHFERRY_SEVERITY_WARNING, NO_POSITION,
                    "signature '%s' is left out: the graph has no '%s', so it cannot be called",
                    signature->name, missing);
      continue;
    }
    TRY(split_signature(split, signature, NULL, &exported));
    SignatureDef *details = message_new(memory, &signature_def__descriptor);
    TRY_ALLOC(split->error,
              details && VECTOR_PUSH(memory, &exported->exported_names, signature->name) &&
                  keep_composites(memory, def->inputs, def->n_inputs, false, details) &&
                  keep_composites(memory, def->outputs, def->n_outputs, true, details) &&
                  keep_defaults(memory, &nodes, signature, details));
    if (split->keeps_private && (details->n_inputs || details->n_outputs))
      return error_set(split->error, GRAPHFERRY_UNSUPPORTED,
                       "signature '%s' has sparse or ragged values", signature->name);
    bool is_plain =
        message_is_empty(&details->base) && text_equal(def->method_name, PREDICT_METHOD);
    details->method_name = def->method_name;
    exported->details = is_plain ? NULL : details;
    exported->is_signature = true;
  }
  return GRAPHFERRY_OK;
}

static bool name_tensors(arena *memory, graphferry_strings tensors, signature_tensors *out) {
  name_pool keys = {.memory = memory};
  for (size_t i = 0; i < tensors.count; i++) {
    signature_tensor named = {.key = signature_key_of(&keys, tensors.items[i]),
                              .tensor = tensors.items[i]};
    if (!named.key || !VECTOR_PUSH(memory, out, named)) return false;
  }
  return true;
}

static graphferry_status split_cut(splitter *split) {
  model_signature signature = {.name = "serving_default"};
  exported_function *exported;
  if (!split->options->outputs.count)
    return error_set(split->error, GRAPHFERRY_INVALID_ARGUMENT,
                     "`inputs` make a signature only with `outputs`");
  TRY_ALLOC(split->error,
            name_tensors(split->memory, split->options->inputs, &signature.inputs) &&
                name_tensors(split->memory, split->options->outputs, &signature.outputs));
  TRY(split_signature(split, &signature, NULL, &exported));
  exported->is_signature = true;
  TRY_ALLOC(split->error, VECTOR_PUSH(split->memory, &exported->exported_names, signature.name));
  return GRAPHFERRY_OK;
}

/* A SavedModel may be nothing but its variables, or its graph. */
static graphferry_status report_if_empty(const splitter *split) {
  static const char remedy[] = "the model has no signature, so the module has nothing to call; "
                               "name the tensors of one with `inputs` and `outputs`";
  for (size_t i = 0; i < split->out->functions.count; i++)
    if (!split->out->functions.items[i]->initializer_type) return GRAPHFERRY_OK;
  if (split->model->source.format == GRAPHFERRY_FORMAT_META_GRAPH)
    return error_set(split->error, GRAPHFERRY_INVALID_ARGUMENT, "%s", remedy);
  if (!split->options->exports && !split->options->exported_names.count)
    listener_tell(&split->options->listener, GRAPHFERRY_SEVERITY_WARNING, NO_POSITION, "%s",
                  remedy);
  return GRAPHFERRY_OK;
}

static graphferry_status check_chosen(const splitter *split) {
  string_map found = {0};
  for (size_t i = 0; i < split->out->functions.count + split->out->globals.count; i++) {
    size_t functions = split->out->functions.count;
    const name_list *names = i < functions
                                 ? &split->out->functions.items[i]->exported_names
                                 : &split->out->globals.items[i - functions]->exported_names;
    for (size_t k = 0; k < names->count; k++)
      TRY_ALLOC(split->error,
                string_map_put(split->memory, &found, span_of(names->items[k]), names));
  }
  graphferry_strings chosen = split->options->exported_names;
  for (size_t i = 0; i < chosen.count; i++)
    if (!string_map_get(&found, span_of(chosen.items[i])))
      return error_set(split->error, GRAPHFERRY_INVALID_ARGUMENT,
                       "the model exports nothing named '%s'; `info` lists what it has",
                       chosen.items[i]);
  return GRAPHFERRY_OK;
}

static bool name_initializer(arena *memory, exported_function *exported, const char *type) {
  const char *name =
      arena_format(memory, "__tf_saved_model_session_initializer_%s", exported->name);
  exported->initializer_type = type;
  return name && VECTOR_PUSH(memory, &exported->exported_names, name);
}

static graphferry_status split_op(splitter *split, const char *op, const char *type,
                                  name_list inputs, const model_global *bound) {
  const char *name = arena_text(split->memory, tensor_node_name(op));
  TRY_ALLOC(split->error, name);
  exported_function *exported;
  TRY_AT(split->error,
         cut_function(split, name, inputs, (graphferry_cut){.control_outputs = {&name, 1}}, bound,
                      &exported),
         "the model's %s", type);
  TRY_ALLOC(split->error, name_initializer(split->memory, exported, type));
  return GRAPHFERRY_OK;
}

static model_global *add_asset(splitter *split, const char *symbol, model_file file) {
  model_global global = {.symbol = name_pool_take(&split->symbols, symbol), .asset = file};
  model_global *kept = global.symbol ? arena_copy(split->memory, &global, sizeof global) : NULL;
  return kept && VECTOR_PUSH(split->memory, &split->out->globals, kept) ? kept : NULL;
}

static graphferry_status read_asset(const splitter *split, model_file *file) {
  struct stat found;
  if (file->contents.data) return GRAPHFERRY_OK;
  if (!file->path || stat(file->path, &found) != 0) {
    listener_tell(&split->options->listener, GRAPHFERRY_SEVERITY_WARNING, NO_POSITION,
                  "the asset '%s' is missing", file->name);
    file->path = NULL;
  }
  if (!file->path || !S_ISREG(found.st_mode) || split->options->only_name_assets)
    return GRAPHFERRY_OK;
  graphferry_status status = input_map(split->memory, file->path, &file->contents, split->error);
  if (!file->contents.size) file->contents = span_of("");
  return status == GRAPHFERRY_OK ? status : error_prefix(split->error, status, "%s", file->path);
}

static graphferry_status list_assets(splitter *split) {
  size_t count = split->model->assets.count;
  string_map by_file = {0};
  TRY_ALLOC(split->error, split->assets = ARENA_ARRAY(split->memory, model_global *, count));
  for (size_t i = 0; i < count; i++) {
    model_file file;
    TRY(model_find_asset(split->memory, split->model, i, &file, split->error));
    if ((split->assets[i] = string_map_get(&by_file, span_of(file.name)))) continue;
    TRY(read_asset(split, &file));
    const char *symbol = arena_format(split->memory, "__tf_saved_model_asset%zu_%s", i,
                                      split->model->assets.items[i].file);
    TRY_ALLOC(split->error,
              (split->assets[i] = add_asset(split, symbol, file)) &&
                  string_map_put(split->memory, &by_file, span_of(file.name), split->assets[i]));
  }
  return GRAPHFERRY_OK;
}

static graphferry_status split_restore_op(splitter *split) {
  const graphferry_model *model = split->model;
  if (!model->restore_op || !model->has_checkpoint) return GRAPHFERRY_OK;
  name_list inputs = {0};
  model_file file = {.name = SAVED_MODEL_CHECKPOINT, .path = model->checkpoint};
  const model_global *prefix = add_asset(split, "__tf_saved_model_variables", file);
  TRY_ALLOC(split->error, prefix && VECTOR_PUSH(split->memory, &inputs,
                                                model->meta->saver_def->filename_tensor_name));
  return split_op(split, model->restore_op, "restore_op", inputs, prefix);
}

/* Makes the main function reach the exported ones, and no others, so that passes keep them. */
static graphferry_status reach_exports(splitter *split) {
  graph_function *main = graph_main(split->graph);
  name_list names = {0};
  for (size_t i = 0; i < split->out->functions.count; i++)
    TRY_ALLOC(split->error,
              VECTOR_PUSH(split->memory, &names, split->out->functions.items[i]->name));
  main->nodes.count = 0;
  TRY_ALLOC(split->error, graph_reach_functions(split->graph, names));
  return GRAPHFERRY_OK;
}

/* What the checkpoint holds besides global tensors is restored from constants, before the init ops.
 */
static graphferry_status split_state(splitter *split) {
  graphferry_graph *restoring = graph_owned_by(split->memory, graph_clone(split->graph));
  TRY_ALLOC(split->error, restoring);
  TRY(model_keep_table_restores(split->model, restoring, &split->options->listener, split->error));
  node_list nodes = graph_main(split->graph)->nodes;
  TRY(reach_exports(split));
  TRY(split_variables(split, nodes, graph_main(restoring)));
  if (!graph_main(restoring)->control_results.count) return GRAPHFERRY_OK;
  exported_function *restore;
  TRY(graph_resolve(restoring, split->error));
  TRY(adopt(split, restoring, "restore", &restore));
  TRY_ALLOC(split->error, name_initializer(split->memory, restore, "restore_op"));
  exported_function **functions = split->out->functions.items;
  memmove((void *)(functions + 1), (void *)functions,
          (split->out->functions.count - 1) * sizeof *functions);
  *functions = restore;
  return GRAPHFERRY_OK;
}

static graphferry_status run_passes(splitter *split) {
  const graphferry_model_write_options *options = split->options;
  graphferry_graph *graph = split->graph;
  TRY(reach_exports(split));
  TRY(graph_prune_library(graph, split->error));
  TRY(graph_resolve(graph, split->error));
  graph->validated = graph->problems_reported = false;
  TRY(graph_validate(graph, &options->listener, split->error));
  if (options->flat) TRY(graph_flatten(graph, &options->listener, split->error));
  if (options->infer_shapes) TRY(shapes_infer(graph, split->error));
  graph_main(graph)->attrs = (attr_map){0};
  return GRAPHFERRY_OK;
}

static bool exports_objects(const splitter *split) {
  if (split->options->exports != GRAPHFERRY_EXPORT_DEFAULT)
    return split->options->exports == GRAPHFERRY_EXPORT_OBJECTS;
  for (size_t i = 0; i < split->model->signatures.count; i++)
    if (split_is_chosen(split, split->model->signatures.items[i].name)) return false;
  return split->model->meta->object_graph_def;
}

static graphferry_status run_steps(splitter split) {
  arena *memory = split.symbols.memory = split.memory;
  const graphferry_model *model = split.model;
  const graphferry_model_write_options *options = split.options;
  graphferry_error *error = split.error;
  split.graph = graph_owned_by(memory, graph_clone(model->graph));
  *split.out = (model_exports){.graph = split.graph};
  static const char *const no_tags[1];
  bool serves = model->tags.count == 1 && text_equal(*model->tags.items, "serve");
  if (!serves && model->source.format != GRAPHFERRY_FORMAT_META_GRAPH)
    split.out->tags = model->tags.count ? model->tags : (graphferry_strings){no_tags, 0};
  TRY_ALLOC(error, split.graph && op_registry_copy(memory, &split.graph->ops, &split.ops) &&
                       name_pool_reserve(&split.symbols, "main") &&
                       name_pool_reserve_functions(&split.symbols, split.graph));
  split.objects = (object_graph){.memory = memory, .model = model, .graph = split.graph};
  TRY_ALLOC(error, object_graph_index(&split.objects));
  bool by_cut = options->inputs.count || options->outputs.count;
  split.exports_objects = !by_cut && exports_objects(&split);
  TRY(list_assets(&split));
  if (split.exports_objects || split.keeps_private) TRY(split_add_object_calls(&split));
  TRY_ALLOC(error, share_resources(&split));
  bool keeps_restore_op = options->exports == GRAPHFERRY_EXPORT_UNRESTORED;
  if (keeps_restore_op) TRY(split_restore_op(&split));
  for (size_t i = 0; i < model->init_ops.count; i++)
    TRY(split_op(&split, model->init_ops.items[i], "init_op", (name_list){0}, NULL));
  if (!split.exports_objects) TRY(by_cut ? split_cut(&split) : split_signatures(&split));
  TRY(split_object_calls(&split));
  if (!keeps_restore_op) TRY(split_state(&split));
  TRY(check_chosen(&split));
  TRY(report_if_empty(&split));
  return run_passes(&split);
}

graphferry_status model_split(arena *memory, const graphferry_model *model,
                              const graphferry_model_write_options *options, model_exports *out,
                              graphferry_error *error) {
  splitter split = {
      .memory = memory, .model = model, .options = options, .error = error, .out = out};
  if (!model->meta->object_graph_def || options->exports || options->exported_names.count ||
      options->inputs.count || options->outputs.count)
    return run_steps(split);
  /* What is private must not stand in the way of the exports. */
  graphferry_error cause = {0};
  splitter whole = split;
  whole.keeps_private = true;
  whole.error = &cause;
  graphferry_status status = run_steps(whole);
  if (status == GRAPHFERRY_NO_MEMORY) return error_no_memory(error);
  if (status == GRAPHFERRY_OK) return status;
  TRY(run_steps(split));
  listener_tell(&options->listener, GRAPHFERRY_SEVERITY_WARNING, NO_POSITION,
                "the module has only its exports, and not the rest of the object graph: %s",
                cause.message);
  return GRAPHFERRY_OK;
}
