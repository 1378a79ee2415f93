/* A node's attributes: transient ones stripped, derived ones recomputed, notes applied. */
#include "dialect/attributes.h"
#include "exporter/state.h"
#include "proto/field.h"

typedef struct node_export {
  exporter *ex;
  exported_node *made;
  graph_node *node;
  segment_sizes operand_segments, result_segments;
  const AttrValue *format_template;
  NameAttrList *growing; /* The function that is taking in its `a.k`, which come together. */
  string_map by_key;     /* Indexes of the first `indexed` entries, once a dotted name asks. */
  size_t indexed;
} node_export;

static graphferry_status read_segments(exporter *ex, MlirAttribute attribute, segment_sizes *out) {
  const AttrValue *value;
  if (!mlirAttributeIsADenseIntElements(attribute)) {
    TRY(attribute_from_mlir(&ex->conv, attribute, &value));
    *out = (segment_sizes){attr_as_list(value)->i, attr_as_list(value)->n_i};
    return GRAPHFERRY_OK;
  }
  /* Older releases wrote dense<[1, 2]> : vector<2xi32>. */
  MlirType element = mlirShapedTypeGetElementType(mlirAttributeGetType(attribute));
  size_t count = (size_t)mlirElementsAttrGetNumElements(attribute);
  if (!mlirTypeEqual(element, ex->conv.i32) || count > MAX_OP_ATTRIBUTES) return GRAPHFERRY_OK;
  int64_t *sizes = ARENA_ARRAY(ex->scratch, int64_t, count);
  TRY_ALLOC(ex->error, sizes);
  for (size_t i = 0; i < count; i++)
    sizes[i] = mlirDenseElementsAttrGetInt32Value(attribute, (intptr_t)i);
  *out = (segment_sizes){sizes, count};
  return GRAPHFERRY_OK;
}

static graphferry_status read_transient(node_export *job, span name, MlirNamedAttribute attribute) {
  exporter *ex = job->ex;
  if (is_operand_segments_attr(name))
    return read_segments(ex, attribute.attribute, &job->operand_segments);
  if (is_result_segments_attr(name))
    return read_segments(ex, attribute.attribute, &job->result_segments);
  if (span_is(name, TEMPLATE_ATTR)) {
    TRY(add_entry(ex, job->made->notes, attribute, TEMPLATE_ATTR));
    job->format_template = ex->entries.items[--ex->entries.count]->value;
  }
  if (!span_is(name, "device")) return GRAPHFERRY_OK;
  if (!mlirAttributeIsAString(attribute.attribute))
    return error_set(ex->error, GRAPHFERRY_INVALID_GRAPH, "attribute 'device' must be a string");
  return copy_identifier(ex, (MlirIdentifier){attribute.attribute.ptr}, &job->node->device);
}

/* The index in `ex->entries` of the function that `a.k` belongs to, or SIZE_MAX. */
static graphferry_status find_owner(node_export *job, span name, size_t *out) {
  exporter *ex = job->ex;
  for (; job->indexed < ex->entries.count; job->indexed++)
    TRY_ALLOC(ex->error, string_map_put(ex->scratch, &job->by_key,
                                        span_of(ex->entries.items[job->indexed]->key),
                                        map_value_of_index(job->indexed)));
  void *found = string_map_get(&job->by_key, (span){name.data, span_find(name, '.')});
  bool is_function = found && attr_as_func(ex->entries.items[map_index_of_value(found)]->value);
  *out = is_function ? map_index_of_value(found) : SIZE_MAX;
  return GRAPHFERRY_OK;
}

static bool settle_growing(const node_export *job) {
  return !job->growing || message_settle_maps(job->ex->memory, &job->growing->base);
}

/* Gives `entry` a function of its own, as values are shared. */
static graphferry_status start_growing(node_export *job, AttrEntry *entry) {
  exporter *ex = job->ex;
  const NameAttrList *shared = entry->value->func;
  TRY_ALLOC(ex->error, settle_growing(job));
  entry->value = message_shallow_copy(ex->memory, &entry->value->base);
  job->growing = message_shallow_copy(ex->memory, &shared->base);
  TRY_ALLOC(ex->error, entry->value && job->growing &&
                           array_extend(ex->memory, (void *)&job->growing->attr, 0, shared->n_attr,
                                        sizeof(AttrEntry *)));
  for (size_t i = 0; i < shared->n_attr; i++) job->growing->attr[i] = shared->attr[i];
  entry->value->func = job->growing;
  return GRAPHFERRY_OK;
}

/* Moves the last entry into the attributes of the function that is entry `owner`. */
static graphferry_status fold_into_function(node_export *job, size_t owner) {
  exporter *ex = job->ex;
  AttrEntry *entry = ex->entries.items[owner];
  if (!job->growing || entry->value->func != job->growing) TRY(start_growing(job, entry));
  TRY_ALLOC(ex->error,
            MESSAGE_APPEND(ex->memory, job->growing, attr, ex->entries.items[--ex->entries.count]));
  return GRAPHFERRY_OK;
}

static graphferry_status read_attribute(node_export *job, MlirNamedAttribute attribute) {
  exporter *ex = job->ex;
  const notes *noted = job->made->notes;
  const char *key;
  TRY(copy_identifier(ex, attribute.name, &key));
  span name = identifier_text(attribute.name);
  if (is_transient_attr(job->node, name)) return read_transient(job, name, attribute);
  if (span_find(name, '.') == name.size) return add_entry(ex, noted, attribute, key);

  if (span_is(name, AS_WRITTEN_ATTR) || span_is(name, OUTPUTS_ATTR)) return GRAPHFERRY_OK;
  if (span_starts_with(name, ESCAPE_PREFIX))
    return add_entry(ex, noted, attribute, key + strlen(ESCAPE_PREFIX));
  if (span_starts_with(name, TF_PREFIX))
    return add_entry(ex, noted, attribute, key + strlen(TF_PREFIX));
  size_t owner;
  TRY(find_owner(job, name, &owner));
  if (owner == SIZE_MAX) return add_entry(ex, noted, attribute, key);
  TRY(add_entry(ex, noted, attribute, key + span_find(name, '.') + 1));
  return fold_into_function(job, owner);
}

static graphferry_status set_attr(const node_export *job, const char *key, const AttrValue *value) {
  TRY_ALLOC(job->ex->error, attr_set(job->ex->memory, &job->node->attrs, key, value));
  return GRAPHFERRY_OK;
}

static graphferry_status apply_derived(const node_export *job, derived_attr derived) {
  exporter *ex = job->ex;
  const AttrValue *own = attr_find(job->node->attrs, derived.name), *original;
  if (own && !types_overrule_attr(job->node, derived.name)) {
    if (ex->options->trust_attributes) return GRAPHFERRY_OK;
    bool is_count = derived.value->value_case == ATTR_KIND(I);
    if (!is_count && !derived_agrees(ex->scratch, own, derived.value))
      return error_set(ex->error, GRAPHFERRY_INVALID_GRAPH,
                       "attribute '%s' contradicts the types of its operands and results; change "
                       "it too, or delete it",
                       derived.name);
  }
  TRY(noted_original(ex, job->made->notes, span_of(derived.name), &original));
  bool restores = original && derived_agrees(ex->scratch, original, derived.value);
  return set_attr(job, derived.name, restores ? original : derived.value);
}

/* The dialect's StringFormat has its template twice, and passes may set either. */
static graphferry_status settle_template(const node_export *job) {
  const AttrValue *own = attr_find(job->node->attrs, "template");
  if (job->ex->options->trust_attributes) return set_attr(job, TEMPLATE_ATTR, job->format_template);
  if (!own) return set_attr(job, "template", job->format_template);
  if (attr_equal(own, job->format_template) ||
      span_is(attr_as_string(job->format_template), DEFAULT_TEMPLATE))
    return GRAPHFERRY_OK;
  return error_set(job->ex->error, GRAPHFERRY_INVALID_GRAPH,
                   "attributes 'template' and 'strtemplate' differ; change both, or delete one");
}

static graphferry_status recompute(const node_export *job) {
  exporter *ex = job->ex;
  if (job->format_template) TRY(settle_template(job));
  /* The dialect leaves out a function without a name, but this op must have the attribute. */
  if (!ex->has_notes && text_equal(job->node->op, "XlaHostCompute") &&
      !attr_find(job->node->attrs, "shape_inference_graph"))
    TRY(set_attr(job, "shape_inference_graph", attr_func(ex->memory, "", (attr_map){0})));
  if (job->made->as_written) return GRAPHFERRY_OK;
  TRY_ALLOC(ex->error,
            derive_node_attrs(&ex->derive, job->node, job->operand_segments, job->result_segments));
  for (size_t i = 0; i < ex->derive.attrs.count; i++)
    TRY(apply_derived(job, ex->derive.attrs.items[i]));
  return GRAPHFERRY_OK;
}

static bool holds_default(const graph_node *node, const AttrEntry *entry) {
  const OpDef *signature = node_signature(node);
  const AttrDef *def = signature ? op_find_attr(signature, entry->key) : NULL;
  if (def) return attr_equal(def->default_value, entry->value);
  return node->kind == NODE_CALL && text_equal(entry->key, CALL_SHAPES_KEY) &&
         !attr_as_bool(entry->value, true);
}

void drop_omitted(exported_node *made) {
  attr_map *attrs = &made->node.attrs;
  size_t kept = 0;
  for (size_t i = 0; i < attrs->count; i++) {
    AttrEntry *entry = attrs->entries[i];
    if (!note_lists(made->notes, NOTE_OMITTED, entry->key) || !holds_default(&made->node, entry))
      attrs->entries[kept++] = entry;
  }
  attrs->count = kept;
}

static graphferry_status restore_from_extra_fields(const node_export *job, const NodeDef *extra) {
  exporter *ex = job->ex;
  attr_map *attrs = &job->node->attrs;
  for (size_t i = 0; i < attrs->count; i++)
    TRY_ALLOC(ex->error, VECTOR_PUSH(ex->scratch, &ex->entries, attrs->entries[i]));
  for (size_t i = 0; i < extra->n_attr; i++) {
    AttrEntry *entry = extra->attr[i];
    if (attr_find(*attrs, entry->key)) continue;
    TRY_ALLOC(ex->error, VECTOR_PUSH(ex->scratch, &ex->entries, entry));
    ex->read_output_shapes |=
        text_equal(entry->key, OUTPUT_SHAPES_KEY) && entry->value->value_case == ATTR_KIND(LIST);
  }
  return take_entries(ex, attrs);
}

static graphferry_status restore_noted(const node_export *job) {
  exporter *ex = job->ex;
  const notes *noted = job->made->notes;
  const NodeDef *extra = job->node->extra_fields;
  if (notes_have(noted, NOTE_OMITTED)) drop_omitted(job->made);
  if (notes_have(noted, NOTE_OUTPUT_SHAPES) && !attr_find(job->node->attrs, OUTPUT_SHAPES_KEY)) {
    const AttrValue *shapes;
    TRY(attribute_from_mlir(&ex->conv, noted->values[NOTE_OUTPUT_SHAPES], &shapes));
    TRY(set_attr(job, OUTPUT_SHAPES_KEY, shapes));
    ex->read_output_shapes = true;
  }
  return extra && extra->n_attr ? restore_from_extra_fields(job, extra) : GRAPHFERRY_OK;
}

graphferry_status export_node_attributes(exporter *ex, exported_node *made) {
  node_export job = {.ex = ex, .made = made, .node = &made->node};
  for (size_t i = 0; i < ex->attributes.count; i++)
    TRY(read_attribute(&job, ex->attributes.items[i]));
  TRY_ALLOC(ex->error, settle_growing(&job));
  TRY(take_entries(ex, &job.node->attrs));
  if (job.node->info) TRY(recompute(&job));
  return restore_noted(&job);
}
