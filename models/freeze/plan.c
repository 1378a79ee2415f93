/* Decides what to take from a model: its whole graph, a signature, or a cut that the user names. */
#include "models/freeze/freeze.h"

#include "graph/graph_def.h"
#include "graph/names.h"
#include "models/freeze/freezer.h"
#include "transforms/cut/cut.h"
#include "transforms/cut/set.h"

typedef struct planner {
  graphferry_graph *graph;
  const graphferry_model *model;
  const graphferry_cut *asked;
  const graphferry_listener *listener;
  graphferry_error *error;
  bool explicit_state;
  object_graph *objects; /* NULL unless the signature is a function of the object graph. */
  string_map nodes;
  name_pool names;          /* Of the inputs and outputs. */
  signature_tensors inputs; /* Those of the signature that are not set. */
} planner;

/* Lists the signatures and then the functions, or only the traces of the function at `path`. */
static graphferry_status list_choices(const planner *plan, const char *cause,
                                      object_function_list functions, const char *path) {
  writer choices = {0};
  for (size_t i = 0; !path && i < plan->model->signatures.count; i++)
    writer_format(&choices, "%s'%s'", i ? ", " : "", plan->model->signatures.items[i].name);
  for (size_t i = 0, listed = 0; i < functions.count && choices.size < sizeof plan->error->message;
       i++) {
    const object_function *function = &functions.items[i];
    /* Keras hangs dozens of its own on each layer. */
    bool is_private = *function->path == '_' && !text_equal(function->path, "__call__");
    if (path ? !text_equal(function->path, path)
             : is_private || (plan->model->signatures.count && strchr(function->path, '.')))
      continue;
    writer_format(&choices, "%s%s'%s'", choices.size ? ", " : "",
                  listed++ || path ? "" : "the functions ", function->name);
    if (path) object_graph_describe(plan->model, function, &choices);
  }
  span text = writer_contents(&choices);
  if (text.size)
    error_describe(
        plan->error, "%s; choose with `signature` from %.*s", cause,
        (int)(text.size < sizeof plan->error->message ? text.size : sizeof plan->error->message),
        text.data);
  else if (plan->model->meta->object_graph_def)
    error_describe(plan->error, "the model has no signature and no traced function, so it computes "
                                "nothing; save it again with "
                                "a signature, or keep its variables with `whole_graph`");
  else
    error_describe(plan->error, "the model has no signature; name the tensors to freeze with "
                                "`outputs`, or keep its variables with `whole_graph`");
  writer_release(&choices);
  return GRAPHFERRY_INVALID_ARGUMENT;
}

/* NULL if none has the name or, without a name, if none is the obvious one. */
static const model_signature *find_signature(const graphferry_model *model, const char *name) {
  if (!name && model->signatures.count == 1) return model->signatures.items;
  for (size_t i = 0; i < model->signatures.count; i++)
    if (text_equal(model->signatures.items[i].name, name ? name : "serving_default"))
      return &model->signatures.items[i];
  return NULL;
}

static bool graph_has(const planner *plan, const char *tensor) {
  return string_map_get(&plan->nodes, tensor_node_name(tensor)) != NULL;
}

static bool graph_has_all(const planner *plan, graphferry_strings tensors) {
  for (size_t i = 0; i < tensors.count; i++)
    if (!graph_has(plan, tensors.items[i])) return false;
  return true;
}

/* The tensors on one side of a cut, and what each is to be called. */
typedef struct side {
  name_list tensors, names;
} side;

static bool add_port(planner *plan, side *to, const signature_tensor *port) {
  arena *memory = plan->graph->memory;
  const char *name = name_pool_take(&plan->names, name_for_new_node(memory, span_of(port->key)));
  if (name && !text_equal(name, port->key))
    listener_tell(
        plan->listener, GRAPHFERRY_SEVERITY_NOTE, NO_POSITION,
        "the signature's '%s' is named '%s', since names of nodes must be legal and distinct",
        port->key, name);
  return name && VECTOR_PUSH(memory, &to->tensors, port->tensor) &&
         VECTOR_PUSH(memory, &to->names, name);
}

/* Fills a side with all of `ports` or, if the user named any tensors, with those. The user may name
 * a key or a tensor of the graph. `*found` becomes false if one is neither. */
static bool choose_ports(planner *plan, const signature_tensors *ports, graphferry_strings asked,
                         side *out, bool *found) {
  arena *memory = plan->graph->memory;
  string_map by_key = {0};
  for (size_t i = 0; i < ports->count; i++)
    if (!(asked.count
              ? string_map_put(memory, &by_key, span_of(ports->items[i].key), &ports->items[i])
              : add_port(plan, out, &ports->items[i])))
      return false;
  for (size_t i = 0; i < asked.count; i++) {
    const signature_tensor *port = string_map_get(&by_key, span_of(asked.items[i]));
    const char *tensor = arena_text(memory, span_of(asked.items[i]));
    if (!tensor) return false;
    *found &= port || graph_has(plan, tensor);
    if (port ? !add_port(plan, out, port)
             : !VECTOR_PUSH(memory, &out->tensors, tensor) ||
                   !VECTOR_PUSH(memory, &out->names, tensor))
      return false;
  }
  return true;
}

/* Respells the settings that name a key, and gives the inputs that are not set. */
static bool choose_settings(planner *plan, const signature_tensors *ports, graphferry_strings asked,
                            name_list *settings, signature_tensors *others, bool *found) {
  arena *memory = plan->graph->memory;
  string_map tensor_of = {0}, is_set = {0};
  for (size_t i = 0; i < ports->count; i++)
    if (!string_map_put(memory, &tensor_of, span_of(ports->items[i].key), ports->items[i].tensor))
      return false;
  for (size_t i = 0; i < asked.count; i++) {
    span name = setting_name(asked.items[i]), node;
    uint32_t port;
    const char *tensor = string_map_get(&tensor_of, name);
    if (!tensor && !(tensor = arena_text(memory, name))) return false;
    const char *setting = arena_format(memory, "%s%s", tensor, asked.items[i] + name.size);
    *found &= graph_has(plan, tensor);
    tensor_name_split(span_of(tensor), &node, &port);
    const char *key = arena_format(memory, "%.*s:%u", SPAN_FORMAT(node), port);
    if (!setting || !key || !VECTOR_PUSH(memory, settings, setting) ||
        !string_map_put(memory, &is_set, span_of(key), key))
      return false;
  }
  for (size_t i = 0; i < ports->count; i++)
    if (!string_map_get(&is_set, span_of(ports->items[i].tensor)) &&
        !VECTOR_PUSH(memory, others, ports->items[i]))
      return false;
  return true;
}

/* Cuts at the signature, except on a side for which `asked` names tensors. */
static graphferry_status plan_signature(planner *plan, const model_signature *signature,
                                        const graphferry_cut *asked, freeze_request *out,
                                        bool *found) {
  side inputs = {0}, outputs = {0};
  name_list settings = {0};
  plan->inputs = (signature_tensors){0};
  plan->names = (name_pool){.memory = plan->graph->memory};
  *found = graph_has_all(plan, asked->control_outputs);
  TRY_ALLOC(
      plan->error,
      choose_settings(plan, &signature->inputs, asked->set, &settings, &plan->inputs, found) &&
          choose_ports(plan, &plan->inputs, asked->inputs, &inputs, found) &&
          choose_ports(plan, &signature->outputs, asked->outputs, &outputs, found));
  *out = (freeze_request){*asked, inputs.names.items, outputs.names.items,
                          NULL,   plan->listener,     plan->explicit_state,
                          false,  plan->objects};
  out->cut.set = (graphferry_strings){settings.items, settings.count};
  out->cut.inputs = (graphferry_strings){inputs.tensors.items, inputs.tensors.count};
  out->cut.outputs = (graphferry_strings){outputs.tensors.items, outputs.tensors.count};
  return GRAPHFERRY_OK;
}

/* The user names nodes that are inside the signature's call, so that must be inlined first. */
static graphferry_status plan_inner_cut(planner *plan, const model_signature *signature,
                                        freeze_request *out) {
  bool found;
  TRY(plan_signature(plan, signature, &(graphferry_cut){0}, out, &found));
  graphferry_cut *inner = arena_copy(plan->graph->memory, plan->asked, sizeof *inner);
  TRY_ALLOC(plan->error, inner);
  name_list inputs = {0};
  for (size_t i = 0; !inner->inputs.count && i < out->cut.inputs.count; i++) {
    bool is_set = false;
    for (size_t k = 0; k < inner->set.count; k++)
      is_set |= span_is(setting_name(inner->set.items[k]), out->input_names[i]);
    TRY_ALLOC(plan->error,
              is_set || VECTOR_PUSH(plan->graph->memory, &inputs, out->input_names[i]));
  }
  if (!inner->inputs.count) inner->inputs = (graphferry_strings){inputs.items, inputs.count};
  if (!inner->outputs.count && !inner->control_outputs.count)
    inner->outputs = (graphferry_strings){out->output_names, out->cut.outputs.count};
  out->inner_cut = inner;
  return GRAPHFERRY_OK;
}

static graphferry_status freeze_signature(planner *plan, const model_signature *signature) {
  freeze_request request;
  bool found;
  TRY(plan_signature(plan, signature, plan->asked, &request, &found));
  if (!found) TRY(plan_inner_cut(plan, signature, &request));
  TRY_AT(plan->error, freeze_cut(plan->graph, plan->model, &request, plan->error), "%s '%s'",
         plan->objects ? "function" : "signature", signature->name);
  if (!plan->asked->inputs.count && !plan->asked->input_shapes.count &&
      (found || !plan->asked->set.count))
    signature_refine_shapes(graph_main(plan->graph), &plan->inputs);
  return GRAPHFERRY_OK;
}

/* Without a signature, the saver's two calls are all that the main graph of a TensorFlow 2 model
 * computes. */
static bool names_saver(const MetaGraphDef *meta, graphferry_strings outputs) {
  for (size_t i = 0; meta->object_graph_def && meta->saver_def && i < outputs.count; i++)
    if (span_equal(tensor_node_name(outputs.items[i]),
                   tensor_node_name(meta->saver_def->save_tensor_name)) ||
        span_equal(tensor_node_name(outputs.items[i]),
                   tensor_node_name(meta->saver_def->restore_op_name)))
      return true;
  return false;
}

/* Freezes the function of the object graph that has the name, or says what there is to choose. */
static graphferry_status freeze_function(planner *plan, const char *name) {
  arena *memory = plan->graph->memory;
  object_function_list functions;
  const char *several = NULL, *cause;
  TRY_ALLOC(plan->error, object_graph_list_functions(memory, plan->model, &functions));
  for (size_t i = 0; name && i < functions.count; i++) {
    if (text_equal(functions.items[i].path, name)) several = name;
    if (!text_equal(functions.items[i].name, name)) continue;
    object_graph *objects = plan->objects = ARENA_NEW(memory, object_graph);
    TRY_ALLOC(plan->error, objects);
    *objects = (object_graph){.memory = memory, .model = plan->model, .graph = plan->graph};
    model_signature signature;
    TRY_ALLOC(plan->error, object_graph_index(objects));
    TRY_AT(plan->error,
           object_graph_add_call(objects, &functions.items[i], &signature, plan->error),
           "function '%s'", name);
    TRY_ALLOC(plan->error, function_index_names(memory, graph_main(plan->graph), &plan->nodes));
    return freeze_signature(plan, &signature);
  }
  if (name)
    cause = arena_format(
        memory, several ? "function '%s' was traced several times" : "there is no signature '%s'",
        name);
  else
    cause = plan->model->signatures.count
                ? "there are several signatures, and none is 'serving_default'"
                : "the model has no signature";
  TRY_ALLOC(plan->error, cause);
  return list_choices(plan, cause, functions, several);
}

graphferry_status model_freeze(const graphferry_model *model, graphferry_graph *graph,
                               const graphferry_read_options *options, graphferry_error *error) {
  const graphferry_cut *cut = &options->cut;
  const char *name = options->model.signature;
  bool names_outputs = cut->outputs.count || cut->control_outputs.count;
  if (options->model.whole_graph ||
      (!name && !names_outputs && !model->signatures.count && !model->variables.count)) {
    TRY(refuse_unused_checkpoint(model, error));
    if (options->model.explicit_state)
      return error_set(error, GRAPHFERRY_INVALID_ARGUMENT,
                       "nothing is frozen, so `explicit_state` would have no effect");
    return cut_is_empty(cut) ? GRAPHFERRY_OK : graph_cut(graph, cut, error);
  }

  planner plan = {.graph = graph,
                  .model = model,
                  .asked = cut,
                  .listener = &options->listener,
                  .error = error,
                  .explicit_state = options->model.explicit_state};
  TRY_ALLOC(error, function_index_names(graph->memory, graph_main(graph), &plan.nodes));
  const model_signature *signature = find_signature(model, name);
  bool names_graph = graph_has_all(&plan, cut->inputs) && graph_has_all(&plan, cut->outputs) &&
                     graph_has_all(&plan, cut->control_outputs);
  if (!name && names_saver(model->meta, cut->outputs)) {
    object_function_list functions;
    TRY_ALLOC(error, object_graph_list_functions(graph->memory, model, &functions));
    return list_choices(&plan, "`outputs` names the model's saver, which computes nothing",
                        functions, NULL);
  }
  if (!name && names_outputs && (names_graph || !signature))
    return freeze_cut(graph, model,
                      &(freeze_request){.cut = *cut,
                                        .listener = plan.listener,
                                        .explicit_state = plan.explicit_state},
                      error);
  return signature ? freeze_signature(&plan, signature) : freeze_function(&plan, name);
}
