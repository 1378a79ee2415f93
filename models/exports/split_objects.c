/* Exports the functions and variables of the object graph, under their paths from its root. */
#include "models/exports/splitter.h"

/* Names would grow quadratically along a chain of objects. */
enum { NAME_LIMIT = 512 };

/* Gives each object a name for each attribute that holds it, after the shortest path to the holder.
 * NULL when memory runs out. */
static name_list *name_objects(arena *memory, const SavedObjectGraph *all) {
  name_list *names = ARENA_ARRAY(memory, name_list, all->n_nodes);
  size_t *queue = ARENA_ARRAY(memory, size_t, all->n_nodes);
  if (!names || !queue) return NULL;
  for (size_t next = 0, count = all->n_nodes > 0; next < count; next++) {
    const SavedObject *holder = all->nodes[queue[next]];
    const char *path = next ? *names[queue[next]].items : "";
    for (size_t i = 0; holder->user_object && strlen(path) < NAME_LIMIT && i < holder->n_children;
         i++) {
      const ObjectReference *child = holder->children[i];
      size_t id = (size_t)child->node_id;
      if (!id || id >= all->n_nodes) continue;
      const char *name = arena_format(memory, "%s%s%s", path, next ? "." : "", child->local_name);
      if (!names[id].count) queue[count++] = id;
      if (!name || !VECTOR_PUSH(memory, &names[id], name)) return NULL;
    }
  }
  return names;
}

/* Appends the path of each tensor, in the order of tf.nest.flatten. The depth of messages is
 * bounded, and so is this recursion. */
static bool list_paths(arena *memory, const StructuredValue *value, index_path *path,
                       exported_values *out) {
  StructuredValue__KindCase kind = value ? value->kind_case : STRUCTURED_VALUE__KIND__NOT_SET;
  if (kind == STRUCTURED_VALUE__KIND_TENSOR_SPEC_VALUE) {
    exported_value found = {
        .path = {arena_copy(memory, path->items, path->count * sizeof *path->items), path->count,
                 path->count}};
    return found.path.items && VECTOR_PUSH(memory, out, found);
  }
  bool is_sequence =
      kind == STRUCTURED_VALUE__KIND_LIST_VALUE || kind == STRUCTURED_VALUE__KIND_TUPLE_VALUE;
  size_t count = is_sequence                                 ? value->list_value->n_values
                 : kind == STRUCTURED_VALUE__KIND_DICT_VALUE ? value->dict_value->n_fields
                 : kind == STRUCTURED_VALUE__KIND_NAMED_TUPLE_VALUE
                     ? value->named_tuple_value->n_values
                     : 0;
  for (size_t i = 0; i < count; i++) {
    path_step step = {.index = is_sequence ? (int64_t)i : 0};
    const StructuredValue *item;
    if (is_sequence) {
      item = value->list_value->values[i];
    } else if (kind == STRUCTURED_VALUE__KIND_DICT_VALUE) {
      step.key = value->dict_value->fields[i]->key;
      item = value->dict_value->fields[i]->value;
    } else {
      step.key = value->named_tuple_value->values[i]->key;
      item = value->named_tuple_value->values[i]->value;
    }
    if (!VECTOR_PUSH(memory, path, step) || !list_paths(memory, item, path, out)) return false;
    path->count--;
  }
  return true;
}

/* `out->call` stays NULL for a function that the dialect cannot describe. */
static graphferry_status add_call(splitter *split, const SavedObject__Function *function,
                                  object_call *out) {
  const char *name = *function->concrete_functions;
  const SavedConcreteFunction *trace = string_map_get(&split->objects.traces, span_of(name));
  const graph_function *callee = graph_find_function(split->graph, name);
  if (function->n_concrete_functions > 1 || !trace || !callee) return GRAPHFERRY_OK;
  index_path path = {0};
  TRY_ALLOC(split->error,
            list_paths(split->memory, trace->canonicalized_input_signature, &path, &out->inputs) &&
                list_paths(split->memory, trace->output_signature, &path, &out->outputs));
  if (out->inputs.count + trace->n_bound_inputs != callee->arguments.count ||
      out->outputs.count != callee->results.count)
    return GRAPHFERRY_OK;
  for (size_t i = 0; i < out->inputs.count;
       i++) { /* The first step chose between args and kwargs. */
    index_path *own = &out->inputs.items[i].path;
    if (own->count) *own = (index_path){own->items + 1, own->count - 1, own->count - 1};
  }
  const node_list *nodes = &graph_main(split->graph)->nodes;
  size_t first = nodes->count;
  object_function traced = {*out->names.items, *out->names.items, name, NULL};
  TRY_AT(split->error,
         object_graph_add_call(&split->objects, &traced, &out->signature, split->error),
         "function '%s'", traced.name);
  out->call = nodes->items[first];
  return GRAPHFERRY_OK;
}

static graphferry_status name_variable(splitter *split, size_t id, name_list names) {
  graph_node *node;
  TRY(object_graph_node(&split->objects, (int32_t)id, &node, split->error));
  model_global global = {.symbol =
                             arena_format(split->memory, "__sm_node%zu__%s", id, *names.items),
                         .exported_names = names};
  const model_global *kept = arena_copy(split->memory, &global, sizeof global);
  TRY_ALLOC(split->error, global.symbol && kept &&
                              pointer_map_put(split->memory, &split->named_variables, node, kept));
  return GRAPHFERRY_OK;
}

graphferry_status split_add_object_calls(splitter *split) {
  const SavedObjectGraph *all = split->model->meta->object_graph_def;
  if (!all)
    return error_set(split->error, GRAPHFERRY_UNSUPPORTED,
                     "the model has no object graph; only TensorFlow 2 writes one");
  name_list *names = name_objects(split->memory, all), left_out = {0};
  TRY_ALLOC(split->error, names);
  for (size_t id = 1; id < all->n_nodes; id++) {
    const SavedObject *object = all->nodes[id];
    object_call added = {0};
    for (size_t i = 0; i < names[id].count; i++)
      if (split_is_chosen(split, names[id].items[i]))
        TRY_ALLOC(split->error, VECTOR_PUSH(split->memory, &added.names, names[id].items[i]));
    if (!added.names.count) continue;
    if (object->variable) TRY(name_variable(split, id, added.names));
    if (!object->function || !object->function->n_concrete_functions) continue;
    TRY(add_call(split, object->function, &added));
    TRY_ALLOC(split->error, added.call ? VECTOR_PUSH(split->memory, &split->calls, added)
                                       : VECTOR_PUSH(split->memory, &left_out, *added.names.items));
  }
  static const char cause[] = "the dialect has no place for several traces of one function, or for "
                              "sparse and ragged values";
  if (left_out.count && split->options->exported_names.count)
    return error_set(split->error, GRAPHFERRY_UNSUPPORTED, "function '%s': %s", *left_out.items,
                     cause);
  for (size_t i = 0; i < left_out.count; i++)
    listener_tell(&split->options->listener, GRAPHFERRY_SEVERITY_WARNING, NO_POSITION,
                  "function '%s' is left out: %s", left_out.items[i], cause);
  return GRAPHFERRY_OK;
}

graphferry_status split_object_calls(splitter *split) {
  for (size_t i = 0; i < split->calls.count; i++) {
    const object_call *call = &split->calls.items[i];
    exported_function *exported;
    TRY(split_signature(split, &call->signature, call->outputs.count ? NULL : call->call->name,
                        &exported));
    const node_list *arguments = &graph_find_function(split->graph, exported->name)->arguments;
    const graph_function *traced =
        graph_find_function(split->graph, attr_as_func(node_attr(call->call, "f"))->name);
    for (size_t k = 0; k < call->inputs.count; k++) {
      const AttrValue *name = attr_find(traced->arguments.items[k]->attrs, "_user_specified_name");
      TRY_ALLOC(split->error, !name || attr_set(split->memory, &arguments->items[k]->attrs,
                                                "_user_specified_name", name));
    }
    exported->exported_names = call->names;
    exported->inputs = call->inputs;
    exported->outputs = call->outputs;
  }
  return GRAPHFERRY_OK;
}
