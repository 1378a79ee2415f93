#include "models/object_graph.h"

#include <inttypes.h>

#include "graph/graph_def.h"
#include "graph/resolve.h"
#include "graph/tensor.h"
#include "models/values.h"
#include "models/variables.h"
#include "proto/wire.h"

static const SavedObject *find_object(const graphferry_model *model, int32_t id) {
  const SavedObjectGraph *all = model->meta->object_graph_def;
  return all && id >= 0 && (size_t)id < all->n_nodes ? all->nodes[id] : NULL;
}

bool object_graph_list_traces(arena *memory, const SavedObject *object, const char *path,
                              object_function_list *out) {
  const SavedObject__BareFunction *bare = object->bare_concrete_function;
  if (bare)
    return VECTOR_PUSH(
        memory, out,
        (object_function){path, path, bare->concrete_function_name, bare->function_spec});
  for (size_t i = 0, count = object->function ? object->function->n_concrete_functions : 0;
       i < count; i++) {
    const char *name = count == 1 ? path : arena_format(memory, "%s:%zu", path, i);
    if (!name || !VECTOR_PUSH(memory, out,
                              (object_function){path, name, object->function->concrete_functions[i],
                                                object->function->function_spec}))
      return false;
  }
  return true;
}

/* Names would grow quadratically along a chain of objects. */
enum { PATH_LIMIT = 512 };

bool object_graph_name_objects(arena *memory, const graphferry_model *model, named_objects *out) {
  *out = (named_objects){0};
  pointer_map place_of = {0};
  const SavedObject *root = find_object(model, 0);
  for (size_t next = 0; root && next <= out->count; next++) {
    const SavedObject *holder = next ? out->items[next - 1].object : root;
    const char *path = next ? *out->items[next - 1].names.items : "";
    for (size_t i = 0; holder->user_object && strlen(path) < PATH_LIMIT && i < holder->n_children;
         i++) {
      const ObjectReference *child = holder->children[i];
      const SavedObject *found = find_object(model, child->node_id);
      if (!found || found == root || (!next && text_equal(child->local_name, "signatures")))
        continue;
      if (!pointer_map_get(&place_of, found) &&
          !(pointer_map_put(memory, &place_of, found, map_value_of_index(out->count)) &&
            VECTOR_PUSH(memory, out, (named_object){(size_t)child->node_id, found, holder, {0}})))
        return false;
      name_list *names = &out->items[map_index_of_value(pointer_map_get(&place_of, found))].names;
      const char *name = arena_format(memory, "%s%s%s", path, next ? "." : "", child->local_name);
      if (!name || !VECTOR_PUSH(memory, names, name)) return false;
    }
  }
  return true;
}

bool object_graph_list_functions(arena *memory, const graphferry_model *model,
                                 object_function_list *out) {
  named_objects named;
  *out = (object_function_list){0};
  if (!object_graph_name_objects(memory, model, &named)) return false;
  for (size_t i = 0; i < named.count; i++) {
    const name_list *names = &named.items[i].names;
    /* The root may have several names for one function. */
    for (size_t k = 0; k < names->count && !(k && strchr(names->items[k], '.')); k++)
      if (!object_graph_list_traces(memory, named.items[i].object, names->items[k], out))
        return false;
  }
  return true;
}

#define HOLDS(value, kind) ((value)->kind_case == STRUCTURED_VALUE__KIND_##kind##_VALUE)

static const StructuredValue__Sequence *items_of(const StructuredValue *value) {
  return HOLDS(value, LIST) ? value->list_value : HOLDS(value, TUPLE) ? value->tuple_value : NULL;
}

static void describe_value(const StructuredValue *value, size_t start, writer *out) {
  if (!value) return;
  const StructuredValue__Sequence *items = items_of(value);
  const TensorSpecProto *spec = HOLDS(value, TENSOR_SPEC) ? value->tensor_spec_value : NULL;
  const char *comma = out->size > start ? ", " : "";
  for (size_t i = 0; items && i < items->n_values; i++)
    describe_value(items->values[i], start, out);
  for (size_t i = 0; HOLDS(value, DICT) && i < value->dict_value->n_fields; i++)
    describe_value(value->dict_value->fields[i]->value, start, out);
  if (HOLDS(value, BOOL)) writer_format(out, "%s%s", comma, value->bool_value ? "True" : "False");
  if (HOLDS(value, INT64)) writer_format(out, "%s%" PRId64, comma, value->int64_value);
  if (!spec) return;
  writer_format(out, "%s%s %s [", comma, spec->name, dtype_enum_name(spec->dtype));
  for (size_t i = 0; spec->shape && i < spec->shape->n_dim; i++)
    writer_format(out, "%s%" PRId64, i ? "," : "", spec->shape->dim[i]->size);
  writer_char(out, ']');
}

void object_graph_describe(const graphferry_model *model, const object_function *function,
                           writer *out) {
  const SavedObjectGraph *all = model->meta->object_graph_def;
  writer_text(out, " (");
  for (size_t i = 0; i < all->n_concrete_functions; i++)
    if (text_equal(all->concrete_functions[i]->key, function->trace))
      describe_value(all->concrete_functions[i]->value->canonicalized_input_signature, out->size,
                     out);
  writer_char(out, ')');
}

static bool bind_object(object_graph *objects, int32_t id, graph_node *node) {
  if (!find_object(objects->model, id) || objects->nodes[id]) return true;
  objects->nodes[id] = node;
  return pointer_map_put(objects->memory, &objects->object_of, node,
                         map_value_of_index((size_t)id));
}

/* A call's last inputs are the objects that its function captured. */
static bool bind_inputs(object_graph *objects, const graph_node *call) {
  const NameAttrList *callee = attr_as_func(attr_find(call->attrs, "f"));
  const SavedConcreteFunction *trace =
      callee ? string_map_get(&objects->traces, span_of(callee->name)) : NULL;
  for (size_t i = 0;
       trace && trace->n_bound_inputs <= call->inputs.count && i < trace->n_bound_inputs; i++) {
    graph_node *source = call->inputs.items[call->inputs.count - trace->n_bound_inputs + i].node;
    if (source->output_count == 1 && !bind_object(objects, trace->bound_inputs[i], source))
      return false;
  }
  return true;
}

bool object_graph_index(object_graph *objects) {
  const SavedObjectGraph *all = objects->model->meta->object_graph_def;
  const graph_function *main = graph_main(objects->graph);
  if (!all || objects->nodes) return true;
  if (!(objects->nodes = ARENA_ARRAY(objects->memory, graph_node *, all->n_nodes))) return false;
  for (size_t i = 0; i < all->n_concrete_functions; i++)
    if (!string_map_put(objects->memory, &objects->traces, span_of(all->concrete_functions[i]->key),
                        all->concrete_functions[i]->value))
      return false;
  for (size_t i = 0; i < main->nodes.count; i++)
    if (node_has_trait(main->nodes.items[i], TRAIT_PARTITIONED_CALL) &&
        !bind_inputs(objects, main->nodes.items[i]))
      return false;
  return true;
}

/* A table has the same shared_name wherever it is made. An anonymous one can be told only by its
 * op. */
static const char *table_key(arena *memory, const graph_node *node) {
  return attr_as_string(node_attr(node, "shared_name")).size ? resource_key(memory, node)
                                                             : node->op;
}

static bool index_nodes(object_graph *objects) {
  static const graph_node ambiguous;
  const graph_function *main = graph_main(objects->graph);
  if (objects->names.memory) return true;
  objects->names.memory = objects->graph->memory;
  for (size_t i = 0; i < main->nodes.count; i++) {
    graph_node *node = main->nodes.items[i];
    if (!node_makes_resource(node) || node_is_variable(node)) continue;
    const char *key = table_key(objects->memory, node);
    void **slot =
        key ? string_map_slot(objects->memory, &objects->resources_by_key, span_of(key)) : NULL;
    if (!slot) return false;
    *slot = *slot && key == node->op ? (void *)&ambiguous : node;
  }
  return function_index_names(objects->memory, main, &objects->nodes_by_name) &&
         name_pool_reserve_nodes(&objects->names, main);
}

static graph_node *add_node(object_graph *objects, const char *name, const char *op) {
  name = name ? name_pool_take(&objects->names,
                               name_for_new_node(objects->graph->memory, span_of(name)))
              : NULL;
  return name ? graph_add_node(objects->graph, graph_main(objects->graph), name, op) : NULL;
}

static graphferry_status add_variable(object_graph *objects, int32_t id, const SavedVariable *saved,
                                      graph_node **out, graphferry_error *error) {
  arena *memory = objects->graph->memory;
  const char *own = arena_format(memory, "object %d", id);
  shape declared;
  /* The model's own node of this name is left to its saver. */
  graph_node *namesake = string_map_get(&objects->nodes_by_name, span_of(saved->name));
  graph_node *node = *out =
      add_node(objects, *saved->name ? saved->name : "Variable", "VarHandleOp");
  TRY_ALLOC(error,
            own && node && shape_from_proto(memory, saved->shape, &declared) &&
                attr_set(memory, &node->attrs, "dtype", attr_type(memory, saved->dtype)) &&
                attr_set(memory, &node->attrs, "shape", attr_shape(memory, declared)) &&
                attr_set(memory, &node->attrs, "shared_name", attr_string(memory, span_of(own))));
  if (namesake && node_is_variable(namesake) && !pointer_map_get(&objects->object_of, namesake)) {
    const char *name = namesake->name;
    namesake->name = node->name;
    node->name = name;
  }
  return graph_resolve_node(objects->graph, graph_main(objects->graph), node, error);
}

/* The main graph's node for what the resource's function `_create_resource` makes. */
static bool find_resource(object_graph *objects, const SavedObject *object, graph_node **out) {
  for (size_t i = 0; i < object->n_children; i++) {
    const SavedObject *child = find_object(objects->model, object->children[i]->node_id);
    if (!text_equal(object->children[i]->local_name, "_create_resource") || !child ||
        !child->function || !child->function->n_concrete_functions)
      continue;
    const graph_function *creator =
        graph_find_function(objects->graph, child->function->concrete_functions[0]);
    for (size_t k = 0; creator && k < creator->nodes.count; k++) {
      if (!node_makes_resource(creator->nodes.items[k])) continue;
      const char *key = table_key(objects->memory, creator->nodes.items[k]);
      if (!key) return false;
      *out = string_map_get(&objects->resources_by_key, span_of(key));
    }
  }
  return true;
}

graphferry_status object_graph_node(object_graph *objects, int32_t id, graph_node **out,
                                    graphferry_error *error) {
  const SavedObject *object = find_object(objects->model, id);
  if (!object)
    return error_set(error, GRAPHFERRY_INVALID_GRAPH, "the object graph has no object %d", id);
  if ((*out = objects->nodes[id])) return GRAPHFERRY_OK;
  TRY_ALLOC(error, index_nodes(objects));
  if (object->variable) TRY(add_variable(objects, id, object->variable, out, error));
  if (object->resource) TRY_ALLOC(error, find_resource(objects, object, out));
  if (object->constant)
    *out = string_map_get(&objects->nodes_by_name, span_of(object->constant->operation));
  if (object->asset && (size_t)object->asset->asset_file_def_index < objects->model->assets.count) {
    *out = string_map_get(
        &objects->nodes_by_name,
        tensor_node_name(objects->model->assets.items[object->asset->asset_file_def_index].tensor));
  }
  if (!*out || (*out)->output_count != 1)
    return error_set(
        error, GRAPHFERRY_UNSUPPORTED,
        "it captures object %d, and which node of the graph that is cannot be told; save the "
        "model with this function as a signature",
        id);
  TRY_ALLOC(error, bind_object(objects, id, *out));
  return GRAPHFERRY_OK;
}

/* A message's nesting is limited when it is read, and so is this recursion. */
static bool list_tensors(arena *memory, const StructuredValue *value, index_path *path,
                         nested_tensors *out) {
  if (!value) return true;
  if (HOLDS(value, TENSOR_SPEC)) {
    path_step *steps = arena_copy(memory, path->items, path->count * sizeof *steps);
    return steps && VECTOR_PUSH(memory, out,
                                (nested_tensor){value->tensor_spec_value,
                                                {steps, path->count, path->count}});
  }
  const StructuredValue__Sequence *items = items_of(value);
  size_t count = items                       ? items->n_values
                 : HOLDS(value, DICT)        ? value->dict_value->n_fields
                 : HOLDS(value, NAMED_TUPLE) ? value->named_tuple_value->n_values
                                             : 0;
  for (size_t i = 0; i < count; i++) {
    path_step step = {.index = items ? (int64_t)i : 0};
    const StructuredValue *item;
    if (items) {
      item = items->values[i];
    } else if (HOLDS(value, DICT)) {
      step.key = value->dict_value->fields[i]->key;
      item = value->dict_value->fields[i]->value;
    } else {
      step.key = value->named_tuple_value->values[i]->key;
      item = value->named_tuple_value->values[i]->value;
    }
    if (!VECTOR_PUSH(memory, path, step) || !list_tensors(memory, item, path, out)) return false;
    path->count--;
  }
  return true;
}

bool trace_list_tensors(arena *memory, const SavedConcreteFunction *trace, nested_tensors *inputs,
                        nested_tensors *outputs) {
  const StructuredValue *arguments = trace->canonicalized_input_signature;
  const StructuredValue__Sequence *args_and_kwargs = arguments ? items_of(arguments) : NULL;
  index_path path = {0};
  *inputs = *outputs = (nested_tensors){0};
  for (size_t i = 0; args_and_kwargs && i < args_and_kwargs->n_values; i++)
    if (!list_tensors(memory, args_and_kwargs->values[i], &path, inputs)) return false;
  return list_tensors(memory, trace->output_signature, &path, outputs);
}

/* The path from its outermost dictionary key or field name on, or else `fallback`. */
static const char *key_of_path(arena *memory, const index_path *path, const char *fallback) {
  writer key = {0};
  for (size_t i = 0; i < path->count; i++) {
    path_step step = path->items[i];
    if (step.key)
      writer_format(&key, "%s%s", key.size ? "/" : "", step.key);
    else if (key.size)
      writer_format(&key, "/%" PRId64, step.index);
  }
  const char *text = writer_take(&key, memory);
  return text && !*text ? fallback : text;
}

/* The tensors do not match the function's own arguments or results where some are sparse or ragged.
 * They are then blank. NULL when memory runs out. */
static nested_tensor *match_tensors(arena *memory, nested_tensors tensors, size_t count) {
  return tensors.count == count && count ? tensors.items
                                         : ARENA_ARRAY(memory, nested_tensor, count);
}

static graphferry_status add_input(object_graph *objects, const graph_node *argument,
                                   nested_tensor described, graph_node *call, model_signature *out,
                                   graphferry_error *error) {
  arena *memory = objects->graph->memory;
  signature_tensor input = {.key = key_of_path(memory, &described.path, argument->name),
                            .type = argument->outputs[0]};
  TRY_ALLOC(error, input.key);
  if (described.spec && *described.spec->name) input.key = described.spec->name;
  if (described.spec)
    TRY_ALLOC(error, shape_from_proto(memory, described.spec->shape, &input.type.shape));
  graph_node *node =
      add_node(objects, arena_format(memory, "%s/%s", call->name, input.key), "Placeholder");
  TRY_ALLOC(error,
            node && attr_set(memory, &node->attrs, "dtype", attr_type(memory, input.type.dtype)) &&
                attr_set(memory, &node->attrs, "shape", attr_shape(memory, input.type.shape)) &&
                graph_add_input(objects->graph, call, (graph_edge){.node = node}));
  input.tensor = node->name;
  TRY_ALLOC(error, VECTOR_PUSH(memory, &out->inputs, input));
  return GRAPHFERRY_OK;
}

static bool describe_call(arena *memory, const graph_function *callee, const nested_tensor *results,
                          graph_node *call, model_signature *out) {
  value_type *inputs = ARENA_ARRAY(memory, value_type, callee->arguments.count);
  value_type *outputs = ARENA_ARRAY(memory, value_type, callee->results.count);
  if (!inputs || !outputs) return false;
  for (size_t i = 0; i < callee->arguments.count; i++)
    inputs[i] = callee->arguments.items[i]->outputs[0];
  for (size_t i = 0; i < callee->results.count; i++) {
    outputs[i].dtype = result_dtype(&callee->results.items[i]);
    signature_tensor output = {
        key_of_path(memory, &results[i].path, arena_format(memory, "output_%zu", i)),
        arena_format(memory, "%s:%zu", call->name, i), outputs[i]};
    if (!output.key || !output.tensor ||
        (results[i].spec &&
         !shape_from_proto(memory, results[i].spec->shape, &output.type.shape)) ||
        !VECTOR_PUSH(memory, &out->outputs, output))
      return false;
  }
  return attr_set(memory, &call->attrs, "Tin",
                  attr_dtype_list(memory, inputs, callee->arguments.count)) &&
         attr_set(memory, &call->attrs, "Tout",
                  attr_dtype_list(memory, outputs, callee->results.count)) &&
         attr_set(memory, &call->attrs, "f", attr_func(memory, callee->name, (attr_map){0}));
}

graphferry_status object_graph_add_call(object_graph *objects, const object_function *function,
                                        model_signature *out, graphferry_error *error) {
  arena *memory = objects->graph->memory;
  const SavedConcreteFunction *trace = string_map_get(&objects->traces, span_of(function->trace));
  const graph_function *callee = graph_find_function(objects->graph, function->trace);
  if (!trace || !callee || callee->polymorphic || callee->fault ||
      callee->arguments.count < trace->n_bound_inputs)
    return error_set(error, GRAPHFERRY_INVALID_GRAPH, "its trace '%s' is missing or damaged",
                     function->trace);
  size_t count = callee->arguments.count - trace->n_bound_inputs;
  nested_tensors inputs, outputs;
  nested_tensor *arguments, *results;
  graph_node *call = index_nodes(objects)
                         ? add_node(objects, "StatefulPartitionedCall", "StatefulPartitionedCall")
                         : NULL;
  *out = (model_signature){.name = function->name, .method = ""};
  TRY_ALLOC(error, call && trace_list_tensors(memory, trace, &inputs, &outputs) &&
                       (arguments = match_tensors(memory, inputs, count)) &&
                       (results = match_tensors(memory, outputs, callee->results.count)) &&
                       describe_call(memory, callee, results, call, out));
  for (size_t i = 0; i < count; i++)
    TRY(add_input(objects, callee->arguments.items[i], arguments[i], call, out, error));
  for (size_t i = 0; i < trace->n_bound_inputs; i++) {
    graph_edge captured = {0};
    TRY(object_graph_node(objects, trace->bound_inputs[i], &captured.node, error));
    TRY_ALLOC(error, graph_add_input(objects->graph, call, captured));
  }
  return graph_resolve_function(objects->graph, graph_main(objects->graph), error);
}

static graphferry_status read_saved_objects(object_graph *objects, graphferry_error *error) {
  const saved_location location = {.key = span_of("_CHECKPOINTABLE_OBJECT_GRAPH"),
                                   .slice = span_of("")};
  checkpoint *from = NULL;
  TensorProto *tensor;
  tensor_view view;
  ProtobufCMessage *message;
  TRY(model_read_saved(objects->memory, objects->model, NULL, &from, &location,
                       (value_type){.dtype = DT(STRING), .shape = SCALAR_SHAPE}, &tensor, error));
  TRY(tensor_decode(objects->memory, tensor, &view, error));
  TRY(wire_decode(objects->memory, &trackable_object_graph__descriptor, tensor_element(&view, 0),
                  &message, error));
  objects->saved = (const TrackableObjectGraph *)message;
  return GRAPHFERRY_OK;
}

graphferry_status object_graph_key(object_graph *objects, const graph_node *variable, span *out,
                                   graphferry_error *error) {
  const void *id = pointer_map_get(&objects->object_of, variable);
  *out = (span){0};
  if (!id) return GRAPHFERRY_OK;
  if (!objects->saved) TRY(read_saved_objects(objects, error));
  if (map_index_of_value(id) >= objects->saved->n_nodes) return GRAPHFERRY_OK;
  const TrackableObjectGraph__Object *object = objects->saved->nodes[map_index_of_value(id)];
  for (size_t i = 0; i < object->n_attributes; i++)
    if (text_equal(object->attributes[i]->name, "VARIABLE_VALUE"))
      *out = span_of(object->attributes[i]->checkpoint_key);
  return GRAPHFERRY_OK;
}
