/* One op as a node: which op it is, and what its notes say of its inputs. */
#include "dialect/attributes.h"
#include "dialect/types.h"
#include "exporter/function.h"
#include "graph/resolve.h"

exported_node *node_create(exporter *ex, const char *op) {
  static const notes none;
  exported_node *made = ARENA_NEW(ex->memory, exported_node);
  if (made)
    *made = (exported_node){.node = {.name = op, .op = op, .device = ""},
                            .notes = &none,
                            .mlir_name = span_of(op),
                            .anonymous = true};
  return made;
}

graphferry_status node_take_results(exporter *ex, exported_node *made, MlirOperation op,
                                    size_t count) {
  graph_edge *edges = ARENA_ARRAY(ex->scratch, graph_edge, count);
  made->node.outputs = made->module_types = ARENA_ARRAY(ex->memory, value_type, count);
  TRY_ALLOC(ex->error, edges && made->module_types);
  made->node.output_count = made->module_type_count = count;
  for (size_t i = 0; i < count; i++) {
    MlirValue result = mlirOperationGetResult(op, (intptr_t)i);
    edges[i] = (graph_edge){.node = &made->node, .port = (uint32_t)i};
    TRY(tensor_type_from_mlir(&ex->conv, mlirValueGetType(result), &made->module_types[i]));
    TRY(bind_value(ex, result, &edges[i]));
  }
  return GRAPHFERRY_OK;
}

graphferry_status load_op_attributes(exporter *ex, MlirOperation op) {
  return op_attributes(ex->scratch, ex->options->properties, op, &ex->attributes, ex->error);
}

MlirAttribute find_attribute(const exporter *ex, const char *name) {
  for (size_t i = 0; i < ex->attributes.count; i++)
    if (span_is(identifier_text(ex->attributes.items[i].name), name))
      return ex->attributes.items[i].attribute;
  return (MlirAttribute){NULL};
}

static graphferry_status identify_call(exporter *ex, graph_node *node) {
  MlirAttribute symbol = find_attribute(ex, "f");
  if (mlirAttributeIsNull(symbol) || !mlirAttributeIsAFlatSymbolRef(symbol))
    return error_set(ex->error, GRAPHFERRY_INVALID_GRAPH, "it needs a callee, as in f = @function");
  const AttrValue *callee;
  TRY(attribute_from_mlir(&ex->conv, symbol, &callee));
  if (!graph_find_function(ex->graph, callee->func->name))
    return error_set(ex->error, GRAPHFERRY_INVALID_GRAPH,
                     "'f' refers to an undefined function, @%s", callee->func->name);
  node->op = callee->func->name;
  node->kind = NODE_CALL;
  return GRAPHFERRY_OK;
}

static bool is_true(MlirAttribute attribute) {
  return !mlirAttributeIsNull(attribute) && mlirAttributeIsABool(attribute) &&
         mlirBoolAttrGetValue(attribute);
}

static bool is_variant(const exporter *ex, const exported_node *made, const special_op *special) {
  if (!special->variant) return false;
  if (!special->in_executor) return is_true(find_attribute(ex, "is_stateless"));
  if (notes_have(made->notes, NOTE_REF)) return is_true(made->notes->values[NOTE_REF]);
  return dtype_is_ref(made->node.outputs->dtype);
}

static graphferry_status identify(exporter *ex, exported_node *made, const char *mlir_name) {
  graph_node *node = &made->node;
  if (text_equal(mlir_name, CALL_OP)) return identify_call(ex, node);
  const special_op *special = special_op_of_name(made->mlir_name);
  if (special)
    node->op = is_variant(ex, made, special) ? special->variant : special->op;
  else if (span_starts_with(made->mlir_name, TF_PREFIX))
    node->op = mlir_name + strlen(TF_PREFIX);
  else
    return error_set(ex->error, GRAPHFERRY_UNSUPPORTED, "a GraphDef has no such op");
  node->kind = node_kind_of_op(node->op);
  return op_registry_find(&ex->graph->ops, span_of(node->op), &node->info, ex->error);
}

void respell_inputs(const exported_node *made) {
  for (size_t i = 0; i < note_length(made->notes, NOTE_RESPELT); i++) {
    uint64_t index = (uint64_t)note_integer_at(made->notes, NOTE_RESPELT, i);
    if (index < made->node.inputs.count) made->node.inputs.items[index].other_spelling = true;
  }
}

/* The note counts only while it still names every control operand, and nothing that is gone. */
static graphferry_status restore_control_order(exporter *ex, exported_node *made) {
  size_t count = note_length(made->notes, NOTE_CONTROL_ORDER), distinct = 0;
  const node_list *operands = &made->node.controls, *arguments = &ex->function->arguments;
  node_list controls = {0};
  TRY_ALLOC(ex->error, VECTOR_RESERVE(ex->memory, &controls, count));
  for (size_t i = 0; i < count; i++) {
    int64_t entry = note_integer_at(made->notes, NOTE_CONTROL_ORDER, i);
    const node_list *list = entry < 0 ? arguments : operands;
    uint64_t index = entry < 0 ? (uint64_t)(-1 - entry) : (uint64_t)entry;
    if (index >= list->count || (entry >= 0 && index > distinct)) return GRAPHFERRY_OK;
    distinct += entry >= 0 && index == distinct;
    controls.items[controls.count++] = list->items[index];
  }
  if (count && distinct == operands->count) made->node.controls = controls;
  return GRAPHFERRY_OK;
}

graphferry_status read_port_names(exporter *ex, graph_node *node) {
  MlirAttribute names =
      ex->function->name ? find_attribute(ex, OUTPUTS_ATTR) : (MlirAttribute){NULL};
  if (mlirAttributeIsNull(names)) return GRAPHFERRY_OK;
  const AttrValue *value;
  TRY(attribute_from_mlir(&ex->conv, names, &value));
  const AttrValue__ListValue *list = attr_as_list(value);
  if (list->n_s != node->output_count)
    return error_set(ex->error, GRAPHFERRY_INVALID_GRAPH,
                     OUTPUTS_ATTR " must have a string for each of its %zu results",
                     node->output_count);
  TRY_ALLOC(ex->error, VECTOR_RESERVE(ex->memory, &node->port_names, list->n_s));
  for (size_t i = 0; i < list->n_s; i++)
    TRY(converter_copy_name(&ex->conv, span_of_bytes(list->s[i]),
                            &node->port_names.items[node->port_names.count++]));
  return GRAPHFERRY_OK;
}

/* Sets the name, and the fields that only the location holds. */
static graphferry_status read_location(exporter *ex, exported_node *made, MlirLocation location) {
  NodeDef extra = NODE_DEF__INIT;
  const ProtobufCMessage *noted;
  TRY(message_of_note(&ex->conv, made->notes->values[NOTE_EXTRA_FIELDS], &node_def__descriptor,
                      &noted));
  if (noted) extra = *(const NodeDef *)noted;
  const export_hooks *hooks = ex->options->hooks;
  TRY((hooks ? hooks->name_node : read_node_location)(ex, location, made, &extra));
  if (made->replaces_op) { /* These were true of the other op. */
    extra.experimental_type = NULL;
    extra.n_attr = 0;
  }
  if (noted || extra.experimental_debug_info)
    TRY_ALLOC(ex->error, made->node.extra_fields = arena_copy(ex->memory, &extra, sizeof extra));
  return GRAPHFERRY_OK;
}

static graphferry_status fill_node(exporter *ex, exported_node *made, MlirOperation op) {
  MlirLocation location = mlirOperationGetLocation(op);
  const char *mlir_name;
  TRY(copy_identifier(ex, mlirOperationGetName(op), &mlir_name));
  made->mlir_name = span_of(mlir_name);
  made->node.op = mlir_name;
  TRY(location_notes(ex, location, &made->notes));
  TRY(load_op_attributes(ex, op));
  respell_inputs(made);
  TRY(restore_control_order(ex, made));

  exported_op *place;
  const graph_node *cached;
  TRY(find_cached_node(ex, made, &place, &cached));
  if (cached) {
    made->node.op = cached->op;
    made->node.info = cached->info;
    made->node.device = cached->device;
    made->node.attrs = cached->attrs;
    return read_location(ex, made, location);
  }
  graphferry_status identified = identify(ex, made, mlir_name);
  TRY(read_location(ex, made, location)); /* Even then, so that an error has the node's name. */
  TRY(identified);
  made->as_written = !mlirAttributeIsNull(find_attribute(ex, AS_WRITTEN_ATTR));
  TRY(read_port_names(ex, &made->node));
  TRY(export_node_attributes(ex, made));
  return cache_node(ex, made, place);
}

graphferry_status node_finish(exporter *ex, exported_node *made, MlirOperation op) {
  return node_finish_as(ex, made, op, op);
}

graphferry_status node_finish_as(exporter *ex, exported_node *made, MlirOperation op,
                                 MlirOperation stand_in) {
  made->node.position = position_of_op(ex, op);
  ex->op = op;
  TRY_IN(ex->error, fill_node(ex, made, stand_in), NULL, &made->node);
  TRY_ALLOC(ex->error, VECTOR_PUSH(ex->memory, &ex->function->nodes, &made->node));
  return GRAPHFERRY_OK;
}
