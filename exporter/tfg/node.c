/* One TFG op as a node. Its attributes are the node's, so nothing is derived from types. */
#include "exporter/tfg/tfg.h"
#include "graph/full_type.h"
#include "graph/resolve.h"

static graphferry_status copy_string(exporter *ex, MlirAttribute attribute, const char *name,
                                     const char **out) {
  span text = string_of_attribute(attribute);
  if (text.data) return converter_copy_name(&ex->conv, text, out);
  return error_set(ex->error, GRAPHFERRY_INVALID_GRAPH, "attribute '%s' must be a string", name);
}

static graphferry_status identify(exporter *ex, graph_node *node) {
  node->kind = node_kind_of_op(node->op);
  TRY(op_registry_find(&ex->graph->ops, span_of(node->op), &node->info, ex->error));
  if (!node->info) node->callee = graph_find_function(ex->graph, node->op);
  return GRAPHFERRY_OK;
}

static graphferry_status read_attributes(exporter *ex, exported_node *made) {
  for (size_t i = 0; i < ex->attributes.count; i++) {
    MlirNamedAttribute attribute = ex->attributes.items[i];
    const char *key;
    TRY(copy_identifier(ex, attribute.name, &key));
    if (span_starts_with(span_of(key), ESCAPE_PREFIX))
      TRY(add_entry(ex, made->notes, attribute, key + strlen(ESCAPE_PREFIX)));
    else if (text_equal(key, TFG_DEVICE_ATTR))
      TRY(copy_string(ex, attribute.attribute, key, &made->node.device));
    else if (!text_equal(key, OUTPUTS_ATTR))
      TRY(add_entry(ex, made->notes, attribute, key));
  }
  TRY(take_entries(ex, &made->node.attrs));
  if (notes_have(made->notes, NOTE_OMITTED)) drop_omitted(made);
  return read_port_names(ex, &made->node);
}

/* A noted full type has what the attribute cannot show, and applies while the two agree. */
static graphferry_status read_full_type(exporter *ex, MlirAttribute attribute, NodeDef *extra) {
  MlirAttribute noted = {NULL};
  if (extra->experimental_type) TRY(full_type_to_mlir(&ex->conv, extra->experimental_type, &noted));
  if (noted.ptr == attribute.ptr) return GRAPHFERRY_OK;
  extra->experimental_type = NULL;
  return attribute.ptr ? full_type_from_mlir(&ex->conv, attribute, &extra->experimental_type)
                       : GRAPHFERRY_OK;
}

/* Forgets a full type that import inferred, while it is still the one that would be inferred. */
static graphferry_status drop_inferred_full_type(exporter *ex, const exported_node *made,
                                                 MlirAttribute *attribute) {
  FullTypeDef *type = NULL;
  MlirAttribute inferred = {NULL};
  if (!made->node.info || !note_lists(made->notes, NOTE_OMITTED, TFG_FULL_TYPE_ATTR))
    return GRAPHFERRY_OK;
  TRY_ALLOC(ex->error, infer_full_type(ex->scratch, &made->node, &type));
  if (type) TRY(full_type_to_mlir(&ex->conv, type, &inferred));
  if (inferred.ptr == attribute->ptr) attribute->ptr = NULL;
  return GRAPHFERRY_OK;
}

/* Every name in the location is one of the nodes that this one came from. */
static graphferry_status read_extra_fields(exporter *ex, exported_node *made, MlirLocation location,
                                           MlirAttribute full_type) {
  const ProtobufCMessage *noted;
  location_list members;
  size_t named = 0;
  if (full_type.ptr) TRY(drop_inferred_full_type(ex, made, &full_type));
  TRY(message_of_note(&ex->conv, made->notes->values[NOTE_EXTRA_FIELDS], &node_def__descriptor,
                      &noted));
  TRY(location_members(ex, location, &members));
  for (size_t i = 0; i < members.count; i++)
    if (location_text(ex, members.items[i]).data) members.items[named++] = members.items[i];
  if (!noted && !named && !full_type.ptr) return GRAPHFERRY_OK;
  NodeDef *extra = message_start_from(ex->memory, noted, &node_def__descriptor);
  TRY_ALLOC(ex->error, made->node.extra_fields = extra);
  if (named) TRY(read_origins(ex, members.items, named, extra));
  return read_full_type(ex, full_type, extra);
}

static graphferry_status read_op_and_attributes(exporter *ex, exported_node *made) {
  graph_node *node = &made->node;
  exported_op *place;
  const graph_node *cached;
  TRY(find_cached_node(ex, made, &place, &cached));
  if (cached) {
    node->info = cached->info;
    node->device = cached->device;
    node->attrs = cached->attrs;
    return GRAPHFERRY_OK;
  }
  TRY(identify(ex, node));
  TRY(read_attributes(ex, made));
  /* A Const may disagree with its value in a GraphDef too, which validation then reports. */
  const TensorProto *value = attr_as_tensor(attr_find(node->attrs, "value"));
  made->as_written = value && node_has_trait(node, TRAIT_CONSTANT) &&
                     value->dtype != attr_as_type(attr_find(node->attrs, "dtype"));
  return cache_node(ex, made, place);
}

static graphferry_status fill_node(exporter *ex, exported_node *made, MlirOperation op,
                                   MlirIdentifier mlir_name) {
  graph_node *node = &made->node;
  MlirLocation location = mlirOperationGetLocation(op);
  TRY(copy_identifier(ex, mlir_name, &node->op));
  made->mlir_name = span_of(node->op);
  node->op +=
      strlen(span_starts_with(made->mlir_name, TFG_ESCAPED_OP_PREFIX) ? TFG_ESCAPED_OP_PREFIX
                                                                      : TFG_PREFIX);
  MlirAttribute name = named_attributes_take(&ex->attributes, TFG_NAME_ATTR),
                full_type = named_attributes_take(&ex->attributes, TFG_FULL_TYPE_ATTR);
  made->anonymous = !name.ptr;
  TRY(name.ptr ? copy_string(ex, name, TFG_NAME_ATTR, &node->name) : name_after_op(ex, made));
  TRY(location_notes(ex, location, &made->notes));
  respell_inputs(made);
  TRY(read_op_and_attributes(ex, made));
  return read_extra_fields(ex, made, location, full_type);
}

graphferry_status fill_tfg_node(exporter *ex, exported_node *made, MlirOperation op,
                                MlirIdentifier mlir_name) {
  made->node.position = position_of_op(ex, op);
  ex->op = op;
  graphferry_status status = fill_node(ex, made, op, mlir_name);
  return status == GRAPHFERRY_OK ? status : graph_blame(ex->error, status, NULL, &made->node);
}
