/* Exports the functions and variables of the object graph, under their paths from its root. Those
 * that the dialect has no place for, and all that stand beside signatures, are private. */
#include "models/exports/splitter.h"
#include "proto/field.h"

/* Keras 2 saves several of these for each layer. They serve its own loader, which needs its
 * metadata too. */
static bool is_for_keras(const named_object *function) {
  span holder = span_of(function->holder->user_object->identifier);
  span name = span_of(*function->names.items);
  return span_starts_with(holder, "_tf_keras") &&
         (span_ends_with(name, "conditional_losses") ||
          span_ends_with(name, "_default_save_signature") ||
          (span_ends_with(name, "__call__") && span_ends_with(holder, "layer")));
}

/* Whether index paths can describe the function. */
static graphferry_status fits_dialect(splitter *split, const SavedObject__Function *function,
                                      bool *out) {
  *out = false;
  if (!function || function->n_concrete_functions != 1) return GRAPHFERRY_OK;
  const char *name = *function->concrete_functions;
  const SavedConcreteFunction *trace = string_map_get(&split->objects.traces, span_of(name));
  const graph_function *callee = graph_find_function(split->graph, name);
  if (!trace || !callee) return GRAPHFERRY_OK;
  nested_tensors inputs, outputs;
  TRY_ALLOC(split->error, trace_list_tensors(split->memory, trace, &inputs, &outputs));
  *out = inputs.count + trace->n_bound_inputs == callee->arguments.count &&
         outputs.count == callee->results.count;
  return GRAPHFERRY_OK;
}

static graphferry_status add_calls(splitter *split, const named_object *function) {
  const char *name = *function->names.items;
  const graphferry_listener *listener = &split->options->listener;
  object_function_list traces = {0};
  bool fits;
  TRY_ALLOC(split->error, object_graph_list_traces(split->memory, function->object, name, &traces));
  TRY(fits_dialect(split, function->object->function, &fits));
  bool is_private = !fits || !split->exports_objects;
  if (!traces.count) return GRAPHFERRY_OK;
  if (is_private && !split->keeps_private) {
    static const char cause[] = "the dialect has no place for a concrete function, for several "
                                "traces of one function, or for sparse and ragged values";
    if (split->options->exported_names.count)
      return error_set(split->error, GRAPHFERRY_UNSUPPORTED, "function '%s': %s", name, cause);
    listener_tell(listener, GRAPHFERRY_SEVERITY_WARNING, NO_POSITION,
                  "function '%s' is left out: %s", name, cause);
    return GRAPHFERRY_OK;
  }
  if (is_private && is_for_keras(function)) {
    if (!split->left_out_keras)
      listener_tell(listener, GRAPHFERRY_SEVERITY_NOTE, NO_POSITION,
                    "the functions that Keras saved for its own loader, such as '%s', are left out",
                    name);
    split->left_out_keras = true;
    return GRAPHFERRY_OK;
  }
  const node_list *nodes = &graph_main(split->graph)->nodes;
  for (size_t i = 0; i < traces.count; i++) {
    size_t first = nodes->count;
    object_call added = {.function = function, .is_private = is_private};
    TRY_AT(split->error,
           object_graph_add_call(&split->objects, &traces.items[i], &added.signature, split->error),
           "function '%s'", name);
    added.trace = string_map_get(&split->objects.traces, span_of(traces.items[i].trace));
    added.call = nodes->items[first];
    TRY_ALLOC(split->error, VECTOR_PUSH(split->memory, &split->calls, added));
  }
  return GRAPHFERRY_OK;
}

/* Beside signatures, a variable that one of those takes keeps the symbol that it has without this.
 */
static graphferry_status name_variable(splitter *split, const named_object *variable) {
  bool is_spare = variable->names.count == 1 && !split->objects.nodes[variable->id] &&
                  span_starts_with(span_of(*variable->names.items), ALL_VARIABLES ".");
  if (is_spare && !split->exports_objects) return GRAPHFERRY_OK;
  model_global *global = ARENA_NEW(split->memory, model_global);
  TRY_ALLOC(split->error, global);
  *global =
      (model_global){.exported_names = variable->names, .is_private = !split->exports_objects};
  if (split->exports_objects || !split->objects.nodes[variable->id])
    TRY_ALLOC(split->error, global->symbol = arena_format(split->memory, "__sm_node%zu__%s",
                                                          variable->id, *variable->names.items));
  graph_node *node;
  TRY(object_graph_node(&split->objects, (int32_t)variable->id, &node, split->error));
  TRY_ALLOC(split->error, pointer_map_put(split->memory, &split->named_variables, node, global));
  return GRAPHFERRY_OK;
}

static void name_asset(const splitter *split, const named_object *asset) {
  size_t index = (size_t)asset->object->asset->asset_file_def_index;
  if (!split->keeps_private || index >= split->model->assets.count) return;
  split->assets[index]->exported_names = asset->names;
  split->assets[index]->is_private = true;
}

graphferry_status split_add_object_calls(splitter *split) {
  if (!split->model->meta->object_graph_def)
    return error_set(split->error, GRAPHFERRY_UNSUPPORTED,
                     "the model has no object graph; only TensorFlow 2 writes one");
  const FunctionDefLibrary *library = split->model->meta->graph_def->library;
  if (split->keeps_private && library && library->n_registered_gradients)
    listener_tell(&split->options->listener, GRAPHFERRY_SEVERITY_NOTE, NO_POSITION,
                  "the model's custom gradients are left out; only training needs them");
  named_objects all;
  TRY_ALLOC(split->error, object_graph_name_objects(split->memory, split->model, &all));
  for (size_t object = 0; object < all.count; object++) {
    named_object *each = &all.items[object];
    size_t chosen = 0;
    for (size_t i = 0; i < each->names.count; i++)
      if (split_is_chosen(split, each->names.items[i]))
        each->names.items[chosen++] = each->names.items[i];
    each->names.count = chosen;
    if (chosen && each->object->variable) TRY(name_variable(split, each));
    if (chosen && each->object->asset) name_asset(split, each);
  }
  for (size_t i = 0; i < all.count; i++)
    if (all.items[i].names.count) TRY(add_calls(split, &all.items[i]));
  return GRAPHFERRY_OK;
}

/* NULL when memory runs out. */
static const SavedObjectGraph *describe_for_python(arena *memory, const object_call *call) {
  const SavedObject *saved = call->function->object;
  SavedObjectGraph *python = message_new(memory, &saved_object_graph__descriptor);
  SavedObject *object = message_new(memory, &saved_object__descriptor);
  SavedObjectGraph__FunctionEntry *entry =
      message_new(memory, &saved_object_graph__function_entry__descriptor);
  if (!python || !object || !entry || !MESSAGE_APPEND(memory, python, nodes, object) ||
      !MESSAGE_APPEND(memory, python, concrete_functions, entry) ||
      !(entry->value = message_shallow_copy(memory, &call->trace->base)))
    return NULL;
  entry->value->n_bound_inputs = 0;
  if (saved->bare_concrete_function) {
    object->bare_concrete_function =
        message_shallow_copy(memory, &saved->bare_concrete_function->base);
    if (!object->bare_concrete_function) return NULL;
    object->bare_concrete_function->concrete_function_name = "";
  } else {
    if (!(object->function = message_shallow_copy(memory, &saved->function->base))) return NULL;
    object->function->n_concrete_functions = 0;
  }
  return python;
}

static bool set_paths(arena *memory, const SavedConcreteFunction *trace, exported_function *out) {
  nested_tensors inputs, outputs;
  if (!trace_list_tensors(memory, trace, &inputs, &outputs)) return false;
  for (size_t i = 0; i < inputs.count; i++) out->inputs.items[i].path = inputs.items[i].path;
  for (size_t i = 0; i < outputs.count; i++) out->outputs.items[i].path = outputs.items[i].path;
  return true;
}

graphferry_status split_object_calls(splitter *split) {
  for (size_t i = 0; i < split->calls.count; i++) {
    const object_call *call = &split->calls.items[i];
    exported_function *exported;
    TRY(split_signature(split, &call->signature,
                        call->signature.outputs.count ? NULL : call->call->name, &exported));
    const node_list *arguments = &graph_find_function(split->graph, exported->name)->arguments;
    const graph_function *traced =
        graph_find_function(split->graph, attr_as_func(node_attr(call->call, "f"))->name);
    for (size_t k = 0; k < exported->inputs.count; k++) {
      const AttrValue *name = attr_find(traced->arguments.items[k]->attrs, "_user_specified_name");
      TRY_ALLOC(split->error, !name || attr_set(split->memory, &arguments->items[k]->attrs,
                                                "_user_specified_name", name));
    }
    exported->exported_names = call->function->names;
    exported->is_private = call->is_private;
    TRY_ALLOC(split->error, call->is_private || set_paths(split->memory, call->trace, exported));
    if (!split->options->exports)
      TRY_ALLOC(split->error, exported->python = describe_for_python(split->memory, call));
  }
  return GRAPHFERRY_OK;
}
