/* The object graph of an assembled model. Each exported name, such as "layers.0.kernel", becomes a
 * path of attributes from the object that tf.saved_model.load gives. */
#include "graph/tensor.h"
#include "models/build.h"
#include "models/exports/assembler.h"
#include "proto/field.h"
#include "proto/wire.h"

/* Python's lists are rebuilt item by item, so an index may not be absurd. */
enum { INDEX_LIMIT = 1 << 16, PATH_LIMIT = 24 };

#define KIND(name) STRUCTURED_VALUE__KIND_##name##_VALUE

typedef struct builder {
  assembler *build;
  arena *memory;
  graphferry_error *error;
  SavedObjectGraph *objects;
  string_map ids;         /* Of objects, by their parent's id and their name in it. */
  pointer_map global_ids; /* Of objects, by model_global. */
  string_map functions; /* Each SavedObject__Function that is as it was saved, by its first name. */
} builder;

/* These give NULL when memory runs out. */
static StructuredValue *new_value(arena *memory, StructuredValue__KindCase kind) {
  const ProtobufCFieldDescriptor *field =
      protobuf_c_message_descriptor_get_field(&structured_value__descriptor, kind);
  StructuredValue *value = message_new(memory, &structured_value__descriptor);
  if (!value) return NULL;
  value->kind_case = kind;
  if (field->type != PROTOBUF_C_TYPE_MESSAGE) return value;
  return (*(void **)member_at(&value->base, field->offset) = message_new(memory, field->descriptor))
             ? value
             : NULL;
}

static StructuredValue *string_value(arena *memory, const char *text) {
  StructuredValue *value = text ? new_value(memory, KIND(STRING)) : NULL;
  if (value) value->string_value = bytes_of_span(span_of(text));
  return value;
}

/* Moves `*at` to its item for the step, and makes what is missing. Keys come in order. An index
 * does not tell a list from a tuple, so it stands for the `sequence` that is usual there. */
static graphferry_status descend(const builder *to, StructuredValue ***at, path_step step,
                                 StructuredValue__KindCase sequence) {
  arena *memory = to->memory;
  StructuredValue__KindCase kind = step.key ? KIND(DICT) : sequence;
  if (!**at || (**at)->kind_case == KIND(NONE))
    TRY_ALLOC(to->error, **at = new_value(memory, kind));
  if ((**at)->kind_case != kind || step.index < 0 || step.index >= INDEX_LIMIT)
    return error_set(to->error, GRAPHFERRY_INVALID_GRAPH, "its index paths describe no structure");
  if (step.key) {
    StructuredValue__Dict *dict = (**at)->dict_value;
    if (!dict->n_fields || !text_equal(dict->fields[dict->n_fields - 1]->key, step.key)) {
      StructuredValue__FieldEntry *entry =
          message_new(memory, &structured_value__field_entry__descriptor);
      TRY_ALLOC(to->error, entry && MESSAGE_APPEND(memory, dict, fields, entry));
      entry->key = (char *)step.key;
    }
    *at = &dict->fields[dict->n_fields - 1]->value;
    return GRAPHFERRY_OK;
  }
  StructuredValue__Sequence *items = (**at)->list_value;
  StructuredValue *none = new_value(memory, KIND(NONE));
  while (items->n_values <= (size_t)step.index)
    TRY_ALLOC(to->error, none && MESSAGE_APPEND(memory, items, values, none));
  *at = &items->values[step.index];
  return GRAPHFERRY_OK;
}

static graphferry_status place_tensor(const builder *to, StructuredValue **at,
                                      const index_path *path, value_type type) {
  if (path->count > PATH_LIMIT)
    return error_set(to->error, GRAPHFERRY_TOO_LARGE, "an index path has more than %d steps",
                     PATH_LIMIT);
  for (size_t i = 0; i < path->count; i++)
    TRY(descend(to, &at, path->items[i], i ? KIND(LIST) : KIND(TUPLE)));
  if (*at && (*at)->kind_case != KIND(NONE))
    return error_set(to->error, GRAPHFERRY_INVALID_GRAPH, "two of its values have one index path");
  TRY_ALLOC(to->error,
            (*at = new_value(to->memory, KIND(TENSOR_SPEC))) &&
                ((*at)->tensor_spec_value->shape = shape_to_proto(to->memory, type.shape)));
  (*at)->tensor_spec_value->dtype = dtype_base(type.dtype);
  if (path->count == 1 && path->items->key)
    (*at)->tensor_spec_value->name = (char *)path->items->key;
  return GRAPHFERRY_OK;
}

/* Describes a function that assembler_wrap sorted, by its index paths. An input whose path starts
 * with a key is a keyword argument. */
static graphferry_status describe_trace(const builder *to, const exported_function *exported,
                                        SavedConcreteFunction **out) {
  arena *memory = to->memory;
  const graph_function *function = graph_find_function(to->build->graph, exported->name);
  SavedConcreteFunction *trace = *out = message_new(memory, &saved_concrete_function__descriptor);
  StructuredValue *both = new_value(memory, KIND(TUPLE));
  StructuredValue *args = new_value(memory, KIND(TUPLE)), *kwargs = new_value(memory, KIND(DICT));
  TRY_ALLOC(to->error, trace && both && args && kwargs &&
                           MESSAGE_APPEND(memory, both->tuple_value, values, args) &&
                           MESSAGE_APPEND(memory, both->tuple_value, values, kwargs) &&
                           (trace->output_signature = new_value(memory, KIND(NONE))));
  trace->canonicalized_input_signature = both;
  for (size_t i = 0; i < exported->inputs.count; i++) {
    const index_path *path = &exported->inputs.items[i].path;
    TRY(place_tensor(to, path->count && path->items->key ? &kwargs : &args, path,
                     *function->arguments.items[i]->outputs));
  }
  for (size_t i = 0; i < exported->outputs.count; i++)
    TRY(place_tensor(to, &trace->output_signature, &exported->outputs.items[i].path,
                     edge_type(function->results.items[i].source)));
  return GRAPHFERRY_OK;
}

static bool add_trace(builder *to, const exported_function *wrapped, SavedConcreteFunction *trace) {
  SavedObjectGraph__FunctionEntry *entry =
      message_new(to->memory, &saved_object_graph__function_entry__descriptor);
  if (!entry) return false;
  entry->key = (char *)wrapped->name;
  entry->value = trace;
  trace->bound_inputs = NULL;
  trace->n_bound_inputs = 0;
  for (size_t i = 0; i < wrapped->bound.count; i++) {
    size_t id = map_index_of_value(pointer_map_get(&to->global_ids, wrapped->bound.items[i]));
    if (!MESSAGE_APPEND(to->memory, trace, bound_inputs, (int32_t)id)) return false;
  }
  return MESSAGE_APPEND(to->memory, to->objects, concrete_functions, entry);
}

static SavedObject *add_object(builder *to, size_t *id) {
  SavedObject *object = message_new(to->memory, &saved_object__descriptor);
  *id = to->objects->n_nodes;
  return object && MESSAGE_APPEND(to->memory, to->objects, nodes, object) ? object : NULL;
}

static bool add_container(builder *to, const char *identifier, size_t *id) {
  SavedObject *object = saved_object_of_kind(to->memory, identifier);
  *id = to->objects->n_nodes;
  return object && MESSAGE_APPEND(to->memory, to->objects, nodes, object);
}

/* Makes `*child` the parent's attribute, unless it has one of that name: then that is `*child`.
 * With SIZE_MAX for `*child`, a new attribute is a plain object. */
static bool attach(builder *to, size_t parent, const char *name, size_t *child) {
  const char *key = name ? arena_format(to->memory, "%zu %s", parent, name) : NULL;
  const void *found = key ? string_map_get(&to->ids, span_of(key)) : NULL;
  if (found) *child = map_index_of_value(found);
  if (found || !key) return key != NULL;
  ObjectReference *reference = message_new(to->memory, &object_reference__descriptor);
  if (!reference || (*child == SIZE_MAX && !add_container(to, PLAIN_OBJECT, child))) return false;
  reference->node_id = (int32_t)*child;
  reference->local_name = (char *)name;
  return MESSAGE_APPEND(to->memory, to->objects->nodes[parent], children, reference) &&
         string_map_put(to->memory, &to->ids, span_of(key), map_value_of_index(*child));
}

/* Only a plain object takes attributes, so "f.trace_0.capture_1" is left out. */
static bool attach_by_names(builder *to, const name_list *names, size_t id) {
  for (size_t i = 0; i < names->count; i++) {
    size_t parent = 0;
    for (span rest = span_of(names->items[i]); rest.size;) {
      const SavedObject__User *user = to->objects->nodes[parent]->user_object;
      if (!user || *user->identifier != '_') break;
      span part = {rest.data, span_find(rest, '.')};
      size_t child = part.size == rest.size ? id : SIZE_MAX;
      if (!attach(to, parent, arena_text(to->memory, part), &child)) return false;
      rest = span_after(rest, part.size + (part.size < rest.size));
      parent = child;
    }
  }
  return true;
}

/* A checkpoint restores only what can be reached from the root. */
static bool attach_hidden(builder *to, const char *kind, size_t id) {
  return attach(to, 0, arena_format(to->memory, "_%s_%zu", kind, id), &id);
}

static bool add_globals(builder *to) {
  const model_exports *exports = to->build->exports;
  for (size_t i = 0, assets = 0, id; i < exports->globals.count; i++) {
    const model_global *global = exports->globals.items[i];
    SavedObject *object = add_object(to, &id);
    if (!object || !attach_hidden(to, "global", id) ||
        !pointer_map_put(to->memory, &to->global_ids, global, map_value_of_index(id)))
      return false;
    if (!global->value) {
      if (!(object->asset = message_new(to->memory, &saved_object__asset__descriptor)))
        return false;
      object->asset->asset_file_def_index = (int32_t)assets;
      assets += !global_is_checkpoint(global);
      continue;
    }
    SavedVariable *variable = object->variable =
        message_new(to->memory, &saved_variable__descriptor);
    if (!variable || !(variable->shape = shape_to_proto(to->memory, global->type.shape)))
      return false;
    variable->dtype = global->type.dtype;
    variable->trainable =
        global->is_mutable && dtype_describe(variable->dtype)->family == DTYPE_FLOAT;
  }
  return true;
}

/* TensorFlow names a tensor after its parameter and then its keys, as "b_k" for b["k"]. */
static const char *parameter_name(arena *memory, const graph_node *argument,
                                  const index_path *path) {
  span name = attr_as_string(attr_find(argument->attrs, "_user_specified_name"));
  for (size_t i = path->count; i-- > 1;) {
    const char *key = path->items[i].key;
    if (key && name.size > strlen(key) + 1 && span_ends_with(name, key))
      name.size -= strlen(key) + 1;
  }
  const char *text = arena_text(memory, name);
  if (!text) return NULL;
  bool is_identifier =
      *text > '9' &&
      !text[strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789")];
  return is_identifier && !text_equal(text, "kwargs") ? text : "arg";
}

/* What Python's inspect.getfullargspec gives for `def f(x, arg_1, **kwargs)`. */
static FunctionSpec *describe_arguments(arena *memory, const exported_function *exported,
                                        const graph_function *original, size_t positional) {
  static const char *const keys[] = {"args",       "varargs",        "varkw",      "defaults",
                                     "kwonlyargs", "kwonlydefaults", "annotations"};
  FunctionSpec *spec = message_new(memory, &function_spec__descriptor);
  StructuredValue *none = new_value(memory, KIND(NONE)), *args = new_value(memory, KIND(LIST));
  StructuredValue *values[] = {args,
                               none,
                               string_value(memory, "kwargs"),
                               none,
                               new_value(memory, KIND(LIST)),
                               none,
                               new_value(memory, KIND(DICT))};
  const char **names = ARENA_ARRAY(memory, const char *, positional);
  name_pool taken = {.memory = memory};
  if (!spec || !args || !names || !(spec->fullargspec = new_value(memory, KIND(NAMED_TUPLE))))
    return NULL;
  for (size_t i = 0; i < exported->inputs.count; i++) {
    const index_path *path = &exported->inputs.items[i].path;
    if (!path->count || path->items->key || names[path->items->index]) continue;
    if (!(names[path->items->index] = parameter_name(memory, original->arguments.items[i], path)))
      return NULL;
  }
  for (size_t i = 0; i < positional; i++) {
    StructuredValue *name =
        string_value(memory, name_pool_take(&taken, names[i] ? names[i] : "arg"));
    if (!name || !MESSAGE_APPEND(memory, args->list_value, values, name)) return NULL;
  }
  spec->fullargspec->named_tuple_value->name = "FullArgSpec";
  for (size_t i = 0; i < COUNT_OF(keys); i++) {
    StructuredValue__Pair *pair = message_new(memory, &structured_value__pair__descriptor);
    if (!pair || !values[i] ||
        !MESSAGE_APPEND(memory, spec->fullargspec->named_tuple_value, values, pair))
      return NULL;
    pair->key = (char *)keys[i];
    pair->value = values[i];
  }
  spec->input_signature = none;
  return spec;
}

static graphferry_status add_bare_function(builder *to, const exported_function *wrapped,
                                           size_t *id) {
  SavedConcreteFunction *trace;
  TRY(describe_trace(to, wrapped, &trace));
  SavedObject *object = add_object(to, id);
  SavedObject__BareFunction *bare =
      message_new(to->memory, &saved_object__bare_function__descriptor);
  TRY_ALLOC(to->error,
            object && (object->bare_concrete_function = bare) && add_trace(to, wrapped, trace));
  bare->concrete_function_name = (char *)wrapped->name;
  bare->allowed_positional_arguments = wrapped->inputs.count == 1;
  for (size_t i = 0; i < wrapped->inputs.count; i++)
    TRY_ALLOC(to->error, MESSAGE_APPEND(to->memory, bare, argument_keywords,
                                        (char *)wrapped->inputs.items[i].path.items->key));
  return GRAPHFERRY_OK;
}

/* A loader initializes each resource, in order. This one is nothing but that. */
static graphferry_status add_initializer(builder *to, const exported_function *wrapped) {
  size_t function, resource;
  TRY(add_bare_function(to, wrapped, &function));
  SavedObject *object = add_object(to, &resource);
  TRY_ALLOC(to->error,
            object &&
                (object->resource = message_new(to->memory, &saved_object__resource__descriptor)) &&
                attach(to, resource, "_initialize", &function) &&
                attach_hidden(to, "initializer", resource));
  return GRAPHFERRY_OK;
}

static bool are_alike(arena *memory, nested_tensor saved, const index_path *path, value_type type,
                      bool compares_shapes) {
  shape dims;
  return index_path_compare(&saved.path, path) == 0 && saved.spec->dtype == type.dtype &&
         (!compares_shapes ||
          (shape_from_proto(memory, saved.spec->shape, &dims) && shape_equal(dims, type.shape)));
}

/* An edit of the index paths or the types beats what the function was saved with. */
static bool is_as_saved(const builder *to, const exported_function *exported) {
  if (!exported->python || exported->is_private) return exported->is_private;
  const graph_function *function = graph_find_function(to->build->graph, exported->name);
  nested_tensors inputs, outputs;
  bool alike =
      assembler_require(
          to->build, trace_list_tensors(to->memory, exported->python->concrete_functions[0]->value,
                                        &inputs, &outputs)) &&
      inputs.count == exported->inputs.count && outputs.count == exported->outputs.count;
  for (size_t i = 0; alike && i < inputs.count; i++)
    alike = are_alike(to->memory, inputs.items[i], &exported->inputs.items[i].path,
                      *function->arguments.items[i]->outputs, true);
  for (size_t i = 0; alike && i < outputs.count; i++)
    alike = are_alike(to->memory, outputs.items[i], &exported->outputs.items[i].path,
                      edge_type(function->results.items[i].source), false);
  return alike;
}

/* A later trace of a function joins the object of its first. */
static bool add_as_saved(builder *to, const exported_function *wrapped) {
  const SavedObject *saved = *wrapped->python->nodes;
  if (!add_trace(to, wrapped, wrapped->python->concrete_functions[0]->value)) return false;
  void **first =
      string_map_slot(to->memory, &to->functions, span_of(*wrapped->exported_names.items));
  if (!first) return false;
  if (!*first || !saved->function) {
    size_t id;
    SavedObject *object = add_object(to, &id);
    if (!object || !attach_by_names(to, &wrapped->exported_names, id)) return false;
    object->bare_concrete_function = saved->bare_concrete_function;
    *first = object->function = saved->function;
  }
  if (saved->function)
    return MESSAGE_APPEND(to->memory, (SavedObject__Function *)*first, concrete_functions,
                          (char *)wrapped->name);
  saved->bare_concrete_function->concrete_function_name = (char *)wrapped->name;
  return true;
}

static graphferry_status add_function(builder *to, const exported_function *exported) {
  exported_function wrapped = *exported;
  bool as_saved = !exported->initializer_type && is_as_saved(to, exported);
  assembler_wrap(to->build, &wrapped, !as_saved);
  TRY_ALLOC(to->error, !to->build->failed && (!as_saved || add_as_saved(to, &wrapped)));
  if (as_saved) return GRAPHFERRY_OK;
  if (exported->initializer_type) return add_initializer(to, &wrapped);
  SavedConcreteFunction *trace;
  TRY(describe_trace(to, &wrapped, &trace));
  size_t positional =
             trace->canonicalized_input_signature->tuple_value->values[0]->tuple_value->n_values,
         id;
  SavedObject *object = add_object(to, &id);
  SavedObject__Function *function = message_new(to->memory, &saved_object__function__descriptor);
  TRY_ALLOC(to->error,
            object && (object->function = function) && add_trace(to, &wrapped, trace) &&
                MESSAGE_APPEND(to->memory, function, concrete_functions, (char *)wrapped.name) &&
                (function->function_spec = describe_arguments(
                     to->memory, exported, graph_find_function(to->build->graph, exported->name),
                     positional)) &&
                attach_by_names(to, &exported->exported_names, id));
  return GRAPHFERRY_OK;
}

static void mark_if_list(SavedObject *object) {
  uint32_t index;
  for (size_t i = 0; i < object->n_children; i++)
    if (!span_to_index(span_of(object->children[i]->local_name), &index) || index >= INDEX_LIMIT)
      return;
  if (object->n_children && object->user_object && *object->user_object->identifier == '_')
    object->user_object->identifier = "trackable_list_wrapper";
}

/* The checkpoint has a graph of the same objects, which gives each variable's key. */
static graphferry_status add_checkpoint_graph(builder *to) {
  arena *memory = to->memory;
  assembler *build = to->build;
  TrackableObjectGraph graph = TRACKABLE_OBJECT_GRAPH__INIT;
  for (size_t i = 0; i < to->objects->n_nodes; i++) {
    TrackableObjectGraph__Object *object =
        message_new(memory, &trackable_object_graph__object__descriptor);
    TRY_ALLOC(to->error, object && MESSAGE_APPEND(memory, &graph, nodes, object));
    object->children = to->objects->nodes[i]->children;
    object->n_children = to->objects->nodes[i]->n_children;
  }
  for (size_t i = 0; i < build->exports->globals.count; i++) {
    const model_global *global = build->exports->globals.items[i];
    if (!global->value) continue;
    TrackableObjectGraph__Object *object =
        graph.nodes[map_index_of_value(pointer_map_get(&to->global_ids, global))];
    TrackableObjectGraph__SerializedTensor *saved =
        message_new(memory, &trackable_object_graph__serialized_tensor__descriptor);
    TRY_ALLOC(to->error, saved && MESSAGE_APPEND(memory, object, attributes, saved));
    saved->name = "VARIABLE_VALUE";
    saved->checkpoint_key = (char *)assembler_checkpoint_key(build, global);
  }
  span bytes;
  ProtobufCBinaryData *string = ARENA_NEW(memory, ProtobufCBinaryData);
  TRY_ALLOC(to->error, string);
  TRY(wire_encode_to_arena(memory, &graph.base, &bytes, to->error));
  *string = bytes_of_span(bytes);
  checkpoint_value value = {
      "_CHECKPOINTABLE_OBJECT_GRAPH",
      tensor_encode_list(memory, &(tensor_view){DT(STRING), SCALAR_SHAPE, 1, 1, NULL, string}, 1)};
  TRY_ALLOC(to->error, value.tensor && VECTOR_PUSH(memory, &build->values, value));
  return GRAPHFERRY_OK;
}

graphferry_status assemble_objects(assembler *build, const exported_functions *signatures,
                                   graphferry_error *error) {
  builder to = {.build = build, .memory = build->memory, .error = error};
  const model_exports *exports = build->exports;
  size_t root, map, id;
  to.objects = build->meta->object_graph_def =
      message_new(to.memory, &saved_object_graph__descriptor);
  TRY_ALLOC(error, to.objects && add_container(&to, PLAIN_OBJECT, &root) &&
                       add_container(&to, "signature_map", &map) &&
                       attach(&to, root, "signatures", &map) && add_globals(&to));
  for (size_t i = 0; i < signatures->count; i++) {
    const name_list *names = &signatures->items[i]->exported_names;
    TRY(add_bare_function(&to, signatures->items[i], &id));
    for (size_t k = 0; k < names->count; k++)
      TRY_ALLOC(error, attach(&to, map, names->items[k], &(size_t){id}));
  }
  for (size_t i = 0; i < exports->functions.count; i++) {
    const exported_function *exported = exports->functions.items[i];
    TRY_AT(error, exported->is_signature ? GRAPHFERRY_OK : add_function(&to, exported),
           "function '%s'", exported->name);
  }
  for (size_t i = 0; i < exports->globals.count; i++) {
    const model_global *global = exports->globals.items[i];
    TRY_ALLOC(error, attach_by_names(&to, &global->exported_names,
                                     map_index_of_value(pointer_map_get(&to.global_ids, global))));
  }
  for (size_t i = 1; i < to.objects->n_nodes; i++) mark_if_list(to.objects->nodes[i]);
  TRY_ALLOC(error, message_settle_maps(to.memory, &to.objects->base));
  return add_checkpoint_graph(&to);
}
