/* The ops of a TFG block as nodes and edges. A use may come before its definition, so every value
 * is bound before any operand is read. */
#include "exporter/tfg/tfg.h"

static graphferry_status bind_edge(exporter *ex, MlirValue value, graph_edge edge) {
  if (!value.ptr || !value_is_used(value)) return GRAPHFERRY_OK;
  return bind_value(ex, value, arena_copy(ex->scratch, &edge, sizeof edge));
}

graphferry_status bind_argument(exporter *ex, graph_node *argument, MlirValue data,
                                MlirValue control) {
  TRY(bind_edge(ex, data, (graph_edge){.node = argument}));
  return bind_edge(ex, control, (graph_edge){.node = argument, .port = CONTROL_PORT});
}

graphferry_status tfg_operand_edge(const exporter *ex, MlirOperation op, intptr_t index,
                                   graph_edge *out) {
  const graph_edge *edge = pointer_map_get(&ex->edges, mlirOperationGetOperand(op, index).ptr);
  if (!edge)
    return refuse_op(
        ex, op, "in a generic function, the data of a node must pass through a tfg.get_result");
  *out = *edge;
  return GRAPHFERRY_OK;
}

/* In a generic function the data result stays unbound, and `by_result` leads from it to the node.
 */
static graphferry_status start_tfg_node(exporter *ex, MlirOperation op, pointer_map *by_result) {
  exported_node *made;
  intptr_t data = mlirOperationGetNumResults(op) - 1;
  TRY(start_node(ex, op, by_result ? 0 : data, &made));
  TRY_ALLOC(ex->error, VECTOR_PUSH(ex->memory, &ex->function->nodes, &made->node));
  if (by_result && data == 1)
    TRY_ALLOC(ex->error,
              pointer_map_put(ex->scratch, by_result, mlirOperationGetResult(op, 0).ptr, made));
  made->node.outputs_unknown = by_result != NULL;
  return bind_edge(ex, mlirOperationGetResult(op, data),
                   (graph_edge){.node = &made->node, .port = CONTROL_PORT});
}

/* Each get_result of a node becomes a port that is spelt as it says. */
static graphferry_status bind_get_result(exporter *ex, MlirOperation op,
                                         const pointer_map *by_result) {
  int64_t number;
  TRY(load_op_attributes(ex, op));
  span name = string_of_attribute(find_attribute(ex, "name"));
  if (!name.data || !integer_of_attribute(find_attribute(ex, "number"), &number) || number < 0 ||
      number > INT32_MAX)
    return refuse_op(ex, op, "it needs a string 'name', and a 'number' from 0 up");
  MlirValue source = mlirOperationGetOperand(op, 0), result = mlirOperationGetResult(op, 0);
  if (mlirValueIsABlockArgument(source))
    return bind_edge(ex, result,
                     (graph_edge){edge_of_value(ex, source).node, (uint32_t)number, true});
  graph_node *node = pointer_map_get(by_result, source.ptr);
  if (!node)
    return refuse_op(ex, op, "its operand must be an argument, or the one data result of a node");
  const char *spelling;
  TRY(converter_copy_name(&ex->conv, name, &spelling));
  if (!find_attribute(ex, TFG_WHOLE_LIST_ATTR).ptr)
    spelling = arena_format(ex->memory, "%s:%d", spelling, (int)number);
  TRY_ALLOC(ex->error, spelling && VECTOR_PUSH(ex->memory, &node->port_names, spelling));
  return bind_edge(ex, result,
                   (graph_edge){.node = node, .port = (uint32_t)node->port_names.count - 1});
}

static graphferry_status finish_tfg_node(exporter *ex, exported_node *made, MlirOperation op) {
  intptr_t count = mlirOperationGetNumOperands(op);
  TRY_ALLOC(ex->error, VECTOR_RESERVE(ex->memory, &made->node.inputs, (size_t)count));
  for (intptr_t i = 0; i < count; i++) {
    graph_edge edge = {0};
    TRY(tfg_operand_edge(ex, op, i, &edge));
    TRY_ALLOC(ex->error, edge.port == CONTROL_PORT
                             ? graph_add_control(ex->graph, &made->node, edge.node)
                             : graph_add_input(ex->graph, &made->node, edge));
  }
  if (mlirOperationGetNumRegions(op)) return fill_region_node(ex, made, op);
  TRY(load_op_attributes(ex, op));
  return fill_tfg_node(ex, made, op, mlirOperationGetName(op));
}

graphferry_status export_tfg_nodes(exporter *ex, MlirBlock block, bool is_generic) {
  VECTOR(MlirOperation) nodes = {0}, get_results = {0};
  pointer_map by_result = {0};
  FOR_EACH_OP (op, block) {
    tfg_kind kind = tfg_kind_of(op);
    if (kind == TFG_GET_RESULT && is_generic) {
      TRY_ALLOC(ex->error, VECTOR_PUSH(ex->scratch, &get_results, op));
    } else if (kind == TFG_NODE || (kind > TFG_NODE && !is_generic)) {
      TRY_ALLOC(ex->error, VECTOR_PUSH(ex->scratch, &nodes, op));
      TRY(start_tfg_node(ex, op, is_generic ? &by_result : NULL));
    } else if (kind == TFG_NONE) {
      return refuse_op(ex, op, "a TFG graph or function may hold only TFG ops");
    } else if (kind < TFG_RETURN || kind > TFG_CONDITION || !ex->function->name) {
      return refuse_op(ex, op,
                       is_generic ? "a generic function cannot hold it" : "it has no place here");
    }
  }
  for (size_t i = 0; i < get_results.count; i++)
    TRY(bind_get_result(ex, get_results.items[i], &by_result));
  for (size_t i = 0; i < nodes.count; i++)
    TRY(finish_tfg_node(ex, exported(ex->function->nodes.items[i]), nodes.items[i]));
  return GRAPHFERRY_OK;
}

MlirAttribute dictionary_at(MlirAttribute list, intptr_t index) {
  if (!list.ptr || !mlirAttributeIsAArray(list) || index >= mlirArrayAttrGetNumElements(list))
    return mlirAttributeGetNull();
  MlirAttribute item = mlirArrayAttrGetElement(list, index);
  return mlirAttributeIsADictionary(item) ? item : mlirAttributeGetNull();
}

static span control_result_name(MlirAttribute names, intptr_t index) {
  MlirAttribute dictionary = dictionary_at(names, index);
  if (!dictionary.ptr) return (span){0};
  return string_of_attribute(dictionary_member(dictionary, TFG_VALUE_NAME_ATTR));
}

graphferry_status take_control_results(exporter *ex, MlirOperation terminator, MlirAttribute names,
                                       intptr_t first_name) {
  intptr_t data = tfg_data_operand_count(tfg_control_type(ex->conv.context), terminator);
  for (intptr_t i = data; i < mlirOperationGetNumOperands(terminator); i++) {
    graph_control_result result = {
        .node = edge_of_value(ex, mlirOperationGetOperand(terminator, i)).node};
    if (result.node->kind == NODE_ARGUMENT) continue; /* There is nothing to run. */
    span name = control_result_name(names, first_name + i - data);
    if (name.data) TRY(converter_copy_name(&ex->conv, name, &result.name));
    TRY_ALLOC(ex->error, VECTOR_PUSH(ex->memory, &ex->function->control_results, result));
  }
  return GRAPHFERRY_OK;
}
