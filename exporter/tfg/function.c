/* A tfg.graph as the main graph, and each tfg.func as a library function. */
#include "dialect/attributes.h"
#include "dialect/types.h"
#include "exporter/tfg/tfg.h"
#include "graph/graph_def.h"
#include "graph/resolve.h"

typedef struct tfg_function {
  MlirOperation op, terminator;
  const notes *notes;
  bool is_generic;

  MlirAttribute result_attributes;
} tfg_function;

graphferry_status read_tfg_version(exporter *ex, MlirOperation graph, VersionDef *out) {
  ex->was_graph_def = true;
  TRY(load_op_attributes(ex, graph));
  graphferry_status status = version_from_mlir(&ex->conv, find_attribute(ex, "version"), out);
  if (status != GRAPHFERRY_OK) error_locate(ex->error, position_of_op(ex, graph));
  return status;
}

/* The signature as the op has it, from `ex->attributes`. */
static graphferry_status read_signature(exporter *ex, const tfg_function *job, FunctionDef **out) {
  tfg_signature signature = {.is_generic = job->is_generic, .attributes = ex->attributes};
  MlirAttribute held = find_attribute(ex, "function_type"),
                of_arguments = find_attribute(ex, "arg_attrs");
  MlirType type =
      held.ptr && mlirAttributeIsAType(held) ? mlirTypeAttrGetValue(held) : (MlirType){NULL};
  MlirType control = tfg_control_type(ex->conv.context);
  if (!type.ptr || !mlirTypeIsAFunction(type))
    return error_set(ex->error, GRAPHFERRY_INVALID_GRAPH,
                     "it needs the attribute function_type = (arguments) -> (results)");
  MlirBlock block = op_only_block(job->op);
  for (intptr_t i = 0; i < mlirBlockGetNumArguments(block); i += 2)
    TRY_ALLOC(ex->error, VECTOR_PUSH(ex->scratch, &signature.arguments,
                                     (tfg_value){mlirValueGetType(mlirBlockGetArgument(block, i)),
                                                 dictionary_at(of_arguments, i)}));
  for (intptr_t i = 0; i < mlirFunctionTypeGetNumResults(type) &&
                       mlirFunctionTypeGetResult(type, i).ptr != control.ptr;
       i++)
    TRY_ALLOC(ex->error, VECTOR_PUSH(ex->scratch, &signature.results,
                                     (tfg_value){mlirFunctionTypeGetResult(type, i),
                                                 dictionary_at(job->result_attributes, i)}));
  if ((intptr_t)signature.results.count != tfg_data_operand_count(control, job->terminator))
    return error_set(ex->error, GRAPHFERRY_INVALID_GRAPH,
                     "its type has %zu data results, but it returns %td", signature.results.count,
                     tfg_data_operand_count(control, job->terminator));
  return signature_from_mlir(&ex->conv, &signature, out);
}

/* The note applies while importing it would give what the op has. */
static graphferry_status prefer_noted_signature(exporter *ex, const tfg_function *job,
                                                FunctionDef **header) {
  const ProtobufCMessage *message;
  TRY(message_of_note(&ex->conv, job->notes->values[NOTE_SIGNATURE], &function_def__descriptor,
                      &message));
  const FunctionDef *noted = (const FunctionDef *)message;
  if (!noted || !noted->signature ||
      (!job->is_generic && signature_needs_generic(noted->signature)))
    return GRAPHFERRY_OK;
  tfg_signature signature = {.is_generic = job->is_generic};
  FunctionDef *again;
  graphferry_status status = signature_to_mlir(&ex->conv, noted, &signature);
  if (status == GRAPHFERRY_OK) status = signature_from_mlir(&ex->conv, &signature, &again);
  if (status == GRAPHFERRY_OK && message_equal(&again->base, &(*header)->base))
    *header = (FunctionDef *)noted;
  return status == GRAPHFERRY_NO_MEMORY ? status : GRAPHFERRY_OK;
}

static graphferry_status keep_unmapped_attributes(exporter *ex) {
  static const char *const taken[] = {"arg_attrs", "control_output", "function_type", "generic",
                                      "gradient",  "res_attrs",      "sym_name",      "version"};

  for (size_t i = 0; i < ex->attributes.count; i++) {
    span name = identifier_text(ex->attributes.items[i].name);
    bool is_mapped = ex->function->name && is_signature_attribute(name);
    for (size_t j = 0; !is_mapped && j < COUNT_OF(taken); j++) is_mapped = span_is(name, taken[j]);
    if (!is_mapped) TRY(keep_unmapped(ex, ex->function, "the function", ex->attributes.items[i]));
  }
  return GRAPHFERRY_OK;
}

/* All that a caller needs to know, so that bodies can come in any order. */
static graphferry_status declare(exporter *ex, tfg_function *job, const char **gradient) {
  TRY(location_notes(ex, mlirOperationGetLocation(job->op), &job->notes));
  TRY(load_op_attributes(ex, job->op));
  TRY(keep_unmapped_attributes(ex));
  if (!ex->function->name) return GRAPHFERRY_OK;
  job->terminator = block_last_op(op_only_block(job->op));
  job->is_generic = find_attribute(ex, "generic").ptr != NULL;
  job->result_attributes = find_attribute(ex, "res_attrs");
  MlirAttribute symbol = find_attribute(ex, "gradient");
  const AttrValue *named = NULL;
  if (symbol.ptr) TRY(attribute_from_mlir(&ex->conv, symbol, &named));
  if (named && !attr_as_func(named))
    return error_set(ex->error, GRAPHFERRY_INVALID_GRAPH, "its gradient must be a symbol");
  if (named) *gradient = named->func->name;
  FunctionDef *header;
  TRY(read_signature(ex, job, &header));
  TRY(prefer_noted_signature(ex, job, &header));
  return function_declare(ex->graph, ex->function, header, ex->error);
}

static graphferry_status bind_arguments(exporter *ex, const tfg_function *job) {
  MlirBlock block = op_only_block(job->op);
  for (size_t i = 0; i < ex->function->arguments.count; i++) {
    graph_node *argument = ex->function->arguments.items[i];
    MlirValue data = mlirBlockGetArgument(block, 2 * (intptr_t)i);
    value_type type = {0};
    argument->position = ex->function->position;
    if (!job->is_generic) TRY(tensor_type_from_mlir(&ex->conv, mlirValueGetType(data), &type));
    if (type.shape.ranked) argument->outputs->shape = type.shape;
    TRY(bind_argument(ex, argument, data, mlirBlockGetArgument(block, 2 * (intptr_t)i + 1)));
  }
  return GRAPHFERRY_OK;
}

/* Only the graph's own linker can tell what "node:output:1" means, so a generic function goes
 * through a FunctionDef. So does a function that only stands for a broken one. */
static graphferry_status leave_to_linker(exporter *ex, const tfg_function *job) {
  graph_function *function = ex->function;
  const ProtobufCMessage *def = NULL;
  if (!function_size(function))
    TRY(message_of_note(&ex->conv, job->notes->values[NOTE_BROKEN_FUNCTION],
                        &function_def__descriptor, &def));
  if (!def && job->is_generic)
    TRY_ALLOC(ex->error, def = (const ProtobufCMessage *)function_to_def(ex->memory, function));
  if (!def) return GRAPHFERRY_OK;
  TRY_ALLOC(ex->error, pointer_map_put(ex->scratch, &ex->from_def, function, def));
  *function = (graph_function){.name = function->name,
                               .position = function->position,
                               .broken_def = (const FunctionDef *)def,
                               .id = function->id};
  return GRAPHFERRY_OK;
}

static graphferry_status define(exporter *ex, const tfg_function *job) {
  graph_function *function = ex->function;
  ex->edges = (pointer_map){0};
  TRY(bind_arguments(ex, job));
  TRY(export_tfg_nodes(ex, op_only_block(job->op), job->is_generic));
  if (!function->name) return name_function(ex, job->notes);
  for (size_t i = 0; i < function->results.count; i++)
    TRY(tfg_operand_edge(ex, job->terminator, (intptr_t)i, &function->results.items[i].source));
  TRY(load_op_attributes(ex, job->terminator));
  TRY(job->is_generic ? take_control_results(ex, job->terminator, job->result_attributes,
                                             (intptr_t)function->results.count)
                      : take_control_results(ex, job->terminator,
                                             find_attribute(ex, TFG_CONTROL_RETURNS_ATTR), 0));
  TRY(name_function(ex, job->notes));
  return leave_to_linker(ex, job);
}

graphferry_status export_tfg_functions(exporter *ex, const notes *module_notes,
                                       const MlirOperation *ops, const char **gradients) {
  graphferry_graph *graph = ex->graph;
  size_t count = graph->functions.count; /* Regions add more. */
  tfg_function *jobs = ARENA_ARRAY(ex->scratch, tfg_function, count);
  TRY_ALLOC(ex->error, jobs);
  for (size_t step = 0; step < 2 * count; step++) {
    size_t id = step % count;
    graph_function *function = ex->function = graph->functions.items[id];
    if (!(jobs[id].op = ops[id]).ptr) continue;
    TRY_IN(ex->error, step < count ? declare(ex, &jobs[id], &gradients[id]) : define(ex, &jobs[id]),
           function, NULL);
  }
  TRY(graph_restore_broken_functions(graph, ex->error));
  TRY(graph_resolve(graph, ex->error));
  for (size_t id = 0; id < graph->functions.count; id++) {
    graph_function *function = graph->functions.items[id];
    mlir_details *details = function_details(ex, function);
    TRY_ALLOC(ex->error, details);
    details->form = TFG_FORM;
    if (pointer_map_get(&ex->from_def, function)) continue;
    function->has_unique_names = !function->polymorphic;
    if (!ex->options->trust_attributes) TRY(check_exported_function(ex, function));
  }
  TRY(check_exported_shapes(ex, module_notes));
  for (size_t id = 0; id < graph->functions.count; id++)
    if (!pointer_map_get(&ex->from_def, graph->functions.items[id]))
      restore_module_shapes(ex, graph->functions.items[id]);
  return GRAPHFERRY_OK;
}
