/* One node as a TFG op, which has all of its attributes, and its name and device among them. */
#include "dialect/types.h"
#include "graph/full_type.h"
#include "graph/graph_def.h"
#include "importer/tfg/tfg.h"

graphferry_status tfg_type_of(importer *im, value_type type, MlirType *out) {
  value_type plain = {.dtype = dtype_base(type.dtype)};
  if (im->graph->has_inferred_shapes) plain.shape = type.shape;
  return type_to_mlir(&im->conv, plain, out);
}

static graphferry_status add_attribute(importer *im, const char *key, const AttrValue *value) {
  bool is_reserved = !*key || text_equal(key, TFG_NAME_ATTR) || text_equal(key, TFG_DEVICE_ATTR) ||
                     text_equal(key, TFG_FULL_TYPE_ATTR) ||
                     span_starts_with(span_of(key), "graphferry.");
  const char *name = is_reserved ? arena_format(im->scratch, ESCAPE_PREFIX "%s", key) : key;
  TRY_ALLOC(im->error, name);
  graphferry_status status = draft_add(im, name, value);
  return status == GRAPHFERRY_OK ? status : error_prefix(im->error, status, "attribute '%s'", key);
}

static graphferry_status add_defaults(importer *im, const graph_node *node) {
  const OpDef *def = node_signature(node);
  for (size_t i = 0; def && i < def->n_attr; i++) {
    const AttrDef *attr = def->attr[i];
    if (!attr->default_value || attr_find(node->attrs, attr->name) ||
        op_find_attr(def, attr->name) != attr)
      continue;
    TRY(draft_omit(im, attr->name));
    TRY(add_attribute(im, attr->name, attr->default_value));
  }
  return GRAPHFERRY_OK;
}

/* Takes the full type out of `extra`, unless the attribute would not give it back. */
static graphferry_status add_full_type(importer *im, NodeDef *extra) {
  MlirAttribute attribute;
  FullTypeDef *again = NULL;
  TRY(full_type_to_mlir(&im->conv, extra->experimental_type, &attribute));
  TRY(full_type_from_mlir(&im->conv, attribute, &again));
  if (message_equal(&again->base, &extra->experimental_type->base)) extra->experimental_type = NULL;
  return draft_set(im, TFG_FULL_TYPE_ATTR, attribute);
}

/* TensorFlow spells out the full type that an op declares, as it does a default. */
static graphferry_status add_inferred_full_type(importer *im, const graph_node *node) {
  FullTypeDef *type;
  MlirAttribute attribute;
  TRY_ALLOC(im->error, infer_full_type(im->scratch, node, &type));
  if (!type) return GRAPHFERRY_OK;
  TRY(full_type_to_mlir(&im->conv, type, &attribute));
  TRY(draft_omit(im, TFG_FULL_TYPE_ATTR));
  return draft_set(im, TFG_FULL_TYPE_ATTR, attribute);
}

static graphferry_status draft_tfg_location(importer *im, const graph_node *node, NodeDef *extra,
                                            MlirLocation *out) {
  const NodeDef__ExperimentalDebugInfo *origins = take_origins(im, node, extra);
  size_t count = origins ? origins->n_original_node_names : 0;
  MlirLocation *members = ARENA_ARRAY(im->scratch, MlirLocation, count);
  TRY_ALLOC(im->error, members);
  TRY(origin_locations(im, node, origins, members));
  TRY(draft_note_extra_fields(im, &extra->base));
  *out = draft_location(im, members, count);
  return GRAPHFERRY_OK;
}

/* The name is null so far, so that like nodes can share the draft. */
static graphferry_status draft_tfg_node(importer *im, const graph_node *node, bool is_generic,
                                        op_parts *out) {
  TRY_ALLOC(im->error, out->name = arena_format(im->scratch, TFG_PREFIX "%s", node->op));
  if (tfg_kind_named(span_of(out->name)) != TFG_NODE ||
      span_starts_with(span_of(out->name), TFG_ESCAPED_OP_PREFIX))
    TRY_ALLOC(im->error,
              out->name = arena_format(im->scratch, TFG_ESCAPED_OP_PREFIX "%s", node->op));
  out->attributes = &im->draft.attributes;
  NodeDef extra = node_extra_fields(node);
  TRY(draft_set(im, TFG_NAME_ATTR, mlirAttributeGetNull()));
  if (*node->device)
    TRY(draft_set(im, TFG_DEVICE_ATTR, converter_string(&im->conv, span_of(node->device))));
  if (extra.experimental_type)
    TRY(add_full_type(im, &extra));
  else if (node->info && !is_generic)
    TRY(add_inferred_full_type(im, node));
  for (size_t i = 0; i < node->attrs.count; i++)
    TRY(add_attribute(im, node->attrs.entries[i]->key, node->attrs.entries[i]->value));
  if (is_generic) {
    im->types.items[0] = tfg_generic_type(im->conv.context);
  } else {
    TRY(add_defaults(im, node));
    TRY(draft_output_names(im, node));
    TRY(note_respelt_inputs(im, node));
    for (size_t i = 0; i < node->output_count; i++)
      TRY(tfg_type_of(im, node->outputs[i], &im->types.items[i]));
  }
  return draft_tfg_location(im, node, &extra, &out->location);
}

graphferry_status build_tfg_node(tfg_body *body, const graph_node *node, bool is_generic,
                                 const value_list *operands) {
  importer *im = body->im;
  size_t results = is_generic ? 1 : node->output_count;
  TRY_ALLOC(im->error, VECTOR_RESERVE(im->scratch, &im->types, results + 1));
  op_parts parts = {.operands = operands->items,
                    .operand_count = operands->count,
                    .types = im->types.items,
                    .type_count = results};
  draft_reset(im);
  bool may_cache = !is_generic && may_cache_draft(im, node) &&
                   !(node->extra_fields && node->extra_fields->experimental_debug_info);
  if (!may_cache || !recall_draft(im, node, &parts)) {
    TRY(draft_tfg_node(im, node, is_generic, &parts));
    if (may_cache) TRY(keep_draft(im, node, &parts));
  }
  MlirNamedAttribute *name = parts.attributes->items;
  while (name->attribute.ptr) name++;
  name->attribute = converter_string(&im->conv, span_of(node->name));
  im->types.items[parts.type_count++] = body->control;
  body->ops[node->id] = build_op(im, &parts);
  name->attribute.ptr = NULL;
  return GRAPHFERRY_OK;
}
