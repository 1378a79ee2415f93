/* Decides what to take from a model: its whole graph, a signature, or a cut that the user names. */
#include "models/freeze/freeze.h"

#include "graph/graph_def.h"
#include "graph/names.h"
#include "models/freeze/freezer.h"
#include "transforms/cut/cut.h"

typedef struct planner {
  graphferry_graph *graph;
  const graphferry_model *model;
  const graphferry_cut *asked;
  const graphferry_listener *listener;
  graphferry_error *error;
  string_map nodes;
  name_pool names; /* Of the inputs and outputs. */
} planner;

static graphferry_status list_signatures(const planner *plan, const char *cause) {
  if (!plan->model->signatures.count)
    return error_set(plan->error, GRAPHFERRY_INVALID_ARGUMENT,
                     "the model has no signature; name the tensors to freeze with `outputs`, or "
                     "keep its variables with `whole_graph`");
  writer choices = {0};
  for (size_t i = 0; i < plan->model->signatures.count; i++)
    writer_format(&choices, "%s'%s'", i ? ", " : "", plan->model->signatures.items[i].name);
  span text = writer_contents(&choices);
  error_describe(
      plan->error, "%s; choose with `signature` from %.*s", cause,
      (int)(text.size < sizeof plan->error->message ? text.size : sizeof plan->error->message),
      text.data);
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
  span node;
  uint32_t port;
  tensor_name_split(span_of(tensor), &node, &port);
  return string_map_get(&plan->nodes, node) != NULL;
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
  const char *name = name_pool_take(&plan->names, name_legalize(memory, span_of(port->key)));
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

/* Cuts at the signature, except on a side for which `asked` names tensors. */
static graphferry_status plan_signature(planner *plan, const model_signature *signature,
                                        const graphferry_cut *asked, freeze_request *out,
                                        bool *found) {
  side inputs = {0}, outputs = {0};
  plan->names = (name_pool){.memory = plan->graph->memory};
  *found = graph_has_all(plan, asked->control_outputs);
  TRY_ALLOC(plan->error,
            choose_ports(plan, &signature->inputs, asked->inputs, &inputs, found) &&
                choose_ports(plan, &signature->outputs, asked->outputs, &outputs, found));
  *out = (freeze_request){*asked, inputs.names.items, outputs.names.items, NULL, plan->listener};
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
  if (!inner->inputs.count)
    inner->inputs = (graphferry_strings){out->input_names, out->cut.inputs.count};
  if (!inner->outputs.count && !inner->control_outputs.count)
    inner->outputs = (graphferry_strings){out->output_names, out->cut.outputs.count};
  out->inner_cut = inner;
  return GRAPHFERRY_OK;
}

/* An input in the middle of a graph often has its shape only in the signature. */
static void take_signature_shapes(graph_function *main, const signature_tensors *ports) {
  for (size_t i = 0; i < main->arguments.count && i < ports->count; i++) {
    shape *own = &main->arguments.items[i]->outputs->shape;
    if (!own->ranked && ports->items[i].type.shape.rank) *own = ports->items[i].type.shape;
  }
}

static graphferry_status freeze_signature(planner *plan, const model_signature *signature) {
  freeze_request request;
  bool found;
  TRY(plan_signature(plan, signature, plan->asked, &request, &found));
  if (!found) TRY(plan_inner_cut(plan, signature, &request));
  graphferry_status status = freeze_cut(plan->graph, plan->model, &request, plan->error);
  if (status != GRAPHFERRY_OK)
    return error_prefix(plan->error, status, "signature '%s'", signature->name);
  if (!plan->asked->inputs.count && !plan->asked->input_shapes.count)
    take_signature_shapes(graph_main(plan->graph), &signature->inputs);
  return GRAPHFERRY_OK;
}

graphferry_status model_freeze(const graphferry_model *model, graphferry_graph *graph,
                               const graphferry_read_options *options, graphferry_error *error) {
  const graphferry_cut *cut = &options->cut;
  const char *name = options->model.signature;
  bool names_outputs = cut->outputs.count || cut->control_outputs.count;
  if (options->model.whole_graph ||
      (!name && !names_outputs && !model->signatures.count && !model->variables.count)) {
    TRY(refuse_unused_checkpoint(model, error));
    return cut_is_empty(cut) ? GRAPHFERRY_OK : graph_cut(graph, cut, error);
  }

  planner plan = {
      .graph = graph, .model = model, .asked = cut, .listener = &options->listener, .error = error};
  TRY_ALLOC(error, function_index_names(graph->memory, graph_main(graph), &plan.nodes));
  const model_signature *signature = find_signature(model, name);
  bool names_graph = graph_has_all(&plan, cut->inputs) && graph_has_all(&plan, cut->outputs) &&
                     graph_has_all(&plan, cut->control_outputs);
  if (!name && names_outputs && (names_graph || !signature))
    return freeze_cut(graph, model, &(freeze_request){.cut = *cut, .listener = plan.listener},
                      error);
  if (signature) return freeze_signature(&plan, signature);
  const char *cause = name ? arena_format(graph->memory, "there is no signature '%s'", name)
                           : "there are several signatures, and none is 'serving_default'";
  TRY_ALLOC(error, cause);
  return list_signatures(&plan, cause);
}
