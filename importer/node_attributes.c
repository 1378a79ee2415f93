/* A node's attributes as the dialect has them: defaults filled in, derived ones dropped. */
#include "dialect/attributes.h"
#include "graph/graph_def.h"
#include "graph/signature.h"
#include "importer/state.h"
#include "proto/field.h"

typedef struct node_import {
  importer *im;
  const graph_node *node;
  NodeDef *extra;
  bool is_built_in;
  /* Its attributes and types disagree, so neither may be made from the other. */
  bool as_written;
  segment_sizes operand_segments, result_segments;
} node_import;

static bool inputs_fit(const graph_node *node) {
  input_cursor expected = node_expected_inputs(node);
  DataType dtype;
  for (size_t i = 0; i < node->inputs.count && input_cursor_next(&expected, &dtype); i++)
    if (dtype == DT(INVALID) || !edge_gives(node->inputs.items[i], dtype_base(dtype))) return false;
  return true;
}

static bool outputs_fit(const graph_node *node) {
  for (size_t i = 0; i < node->output_count; i++)
    if (node->outputs[i].dtype == DT(INVALID)) return false;
  const TensorProto *value =
      node_has_trait(node, TRAIT_CONSTANT) ? attr_as_tensor(attr_find(node->attrs, "value")) : NULL;
  return !node->outputs_unknown && (!value || value->dtype == node->outputs->dtype);
}

static graphferry_status measure_segments(node_import *import, ArgDef *const *args, size_t count,
                                          const char *name, segment_sizes *out) {
  importer *im = import->im;
  int64_t *sizes = ARENA_ARRAY(im->scratch, int64_t, count);
  int32_t *narrow = ARENA_ARRAY(im->scratch, int32_t, count);
  TRY_ALLOC(im->error, sizes && narrow);
  for (size_t i = 0, length; i < count; i++) {
    if (!signature_length(import->node->info->def, args[i], import->node->attrs, &length))
      return GRAPHFERRY_OK;
    sizes[i] = narrow[i] = (int32_t)length;
  }
  *out = (segment_sizes){sizes, count};
  return draft_set(im, name, mlirDenseI32ArrayGet(im->conv.context, (intptr_t)count, narrow));
}

/* Leaves the derived attributes in `im->derive`, and sees whether they are the node's own. */
static graphferry_status derive(node_import *import) {
  importer *im = import->im;
  const graph_node *node = import->node;
  const OpDef *def = node->info->def;
  if (node->info->record->operand_segments)
    TRY(measure_segments(import, def->input_arg, def->n_input_arg, "operandSegmentSizes",
                         &import->operand_segments));
  if (node->info->record->result_segments)
    TRY(measure_segments(import, def->output_arg, def->n_output_arg, "resultSegmentSizes",
                         &import->result_segments));
  if (im->options->lossy) return GRAPHFERRY_OK;
  TRY_ALLOC(im->error, derive_node_attrs(&im->derive, node, import->operand_segments,
                                         import->result_segments));
  import->as_written = !outputs_fit(node) || !inputs_fit(node);
  for (size_t i = 0; i < im->derive.attrs.count && !import->as_written; i++) {
    derived_attr derived = im->derive.attrs.items[i];
    const AttrValue *own = node_attr(node, derived.name);
    import->as_written = !own || !derived_agrees(im->scratch, own, derived.value);
  }
  return GRAPHFERRY_OK;
}

/* Keeps an attribute that the op cannot have in the note of extra fields. */
static graphferry_status keep_in_extra_fields(node_import *import, const char *key,
                                              const AttrValue *value) {
  importer *im = import->im;
  NodeDef *extra = import->extra;
  AttrEntry *entry = attr_entry(im->scratch, key, value);
  TRY_ALLOC(im->error, entry && MESSAGE_APPEND(im->scratch, extra, attr, entry));
  return GRAPHFERRY_OK;
}

/* `a = @f`, and `a.k` for each attribute of the function. */
static graphferry_status add_function(node_import *import, const char *key,
                                      const AttrValue *value) {
  importer *im = import->im;
  const NameAttrList *function = value->func;
  if (!*function->name) return keep_in_extra_fields(import, key, value);
  TRY(draft_set(im, key, function_symbol(&im->conv, function->name)));
  for (size_t i = 0; i < function->n_attr; i++) {
    const char *name = arena_format(im->scratch, "%s.%s", key, function->attr[i]->key);
    TRY_ALLOC(im->error, name);
    TRY(draft_add(im, name, function->attr[i]->value));
  }
  if (!value->base.n_unknown_fields && !function->base.n_unknown_fields) return GRAPHFERRY_OK;
  AttrValue bare_value = *value;
  NameAttrList bare_function = *function;
  bare_function.n_attr = 0;
  bare_value.func = &bare_function;
  return draft_keep_original(im, key, &bare_value);
}

static bool is_reserved_prefix(span prefix) {
  return span_is(prefix, "tf") || span_is(prefix, "graphferry");
}

/* Whether export would take the key for something other than an attribute of that name. */
static bool needs_escape(const node_import *import, const char *key, const AttrValue *value) {
  span name = span_of(key), prefix = {key, span_find(name, '.')};
  bool is_function = value->value_case == ATTR_KIND(FUNC);
  if (prefix.size == name.size)
    return !name.size || is_transient_attr(import->node, name) ||
           (is_function && is_reserved_prefix(name));
  const char *owner = arena_text(import->im->scratch, prefix);
  return is_function || is_reserved_prefix(prefix) || !owner ||
         attr_find(import->node->attrs, owner) ||
         (import->node->kind == NODE_CALL && span_is(prefix, "f"));
}

static graphferry_status add_output_shapes(node_import *import, const AttrValue *value) {
  importer *im = import->im;
  if (im->options->lossy) return GRAPHFERRY_OK;
  MlirAttribute shapes;
  bool survives;
  TRY(attribute_to_mlir(&im->conv, value, &shapes));
  TRY(attribute_survives(&im->conv, value, shapes, &survives));
  if (!survives) return keep_in_extra_fields(import, OUTPUT_SHAPES_KEY, value);
  im->draft.notes.values[NOTE_OUTPUT_SHAPES] = shapes;
  return GRAPHFERRY_OK;
}

static graphferry_status add_attribute(node_import *import, const char *key,
                                       const AttrValue *value) {
  importer *im = import->im;
  const graph_node *node = import->node;
  bool lossy = im->options->lossy;
  if (value->value_case == ATTR_KIND(LIST) && text_equal(key, OUTPUT_SHAPES_KEY))
    return add_output_shapes(import, value);
  if (import->is_built_in && !import->as_written) {
    const AttrValue *derived = lossy ? NULL : derived_find(&im->derive, key);
    bool differs = derived && !attr_equal(value, derived);
    if (differs) TRY(draft_keep_original(im, key, value));
    if ((derived || lossy) && op_attr_is_derived(node->info, key)) return GRAPHFERRY_OK;
    if (differs) value = derived;
  }
  bool is_name = text_equal(key, "name");
  if (needs_escape(import, key, value) && !(lossy && (is_name || text_equal(key, TEMPLATE_ATTR)))) {
    if (is_name && import->is_built_in) return keep_in_extra_fields(import, key, value);
    TRY_ALLOC(im->error, key = arena_format(im->scratch, ESCAPE_PREFIX "%s", key));
    return draft_add(im, key, value);
  }
  if (value->value_case == ATTR_KIND(FUNC)) return add_function(import, key, value);
  return draft_add(im, key, value);
}

static graphferry_status add_defaults(node_import *import) {
  const OpDef *def = import->node->info->def;
  for (size_t i = 0; i < def->n_attr; i++) {
    const AttrDef *attr = def->attr[i];
    if (!attr->default_value || attr_find(import->node->attrs, attr->name)) continue;
    const NameAttrList *function = attr_as_func(attr->default_value);
    if (function && !*function->name) continue;
    TRY(draft_omit(import->im, attr->name));
    TRY(add_attribute(import, attr->name, attr->default_value));
  }
  return GRAPHFERRY_OK;
}

/* Function bodies spell outputs by name, and export knows the names of built-in ops alone. */
graphferry_status draft_output_names(importer *im, const graph_node *node) {
  bool has_own_names = node->outputs_unknown || (node->info && !node->info->record);
  if (!im->function->name || !has_own_names || !node->output_count) return GRAPHFERRY_OK;
  MlirAttribute *names = ARENA_ARRAY(im->scratch, MlirAttribute, node->output_count);
  TRY_ALLOC(im->error, names);
  for (size_t port = 0; port < node->output_count; port++) {
    const char *spelling = edge_spelling(im->scratch, im->function,
                                         (graph_edge){(graph_node *)node, (uint32_t)port, false});
    TRY_ALLOC(im->error, spelling);
    names[port] = converter_string(&im->conv, span_of(spelling + strlen(node->name) + 1));
  }
  return draft_set(im, OUTPUTS_ATTR,
                   mlirArrayAttrGet(im->conv.context, (intptr_t)node->output_count, names));
}

/* The attributes that the dialect's op has and the node does not. */
static graphferry_status add_dialect_attributes(const node_import *import) {
  importer *im = import->im;
  const graph_node *node = import->node;
  MlirContext context = im->conv.context;
  const special_op *special = special_op_of_kind(node->kind);
  /* Passes on the flat form treat an op with `device = ""` as already placed. */
  if (*node->device || !im->options->flat)
    TRY(draft_set(im, "device",
                  (MlirAttribute){converter_identifier(&im->conv, span_of(node->device)).ptr}));
  if (special && !special->in_executor)
    TRY(draft_set(im, "is_stateless",
                  mlirBoolAttrGet(context, text_equal(node->op, special->variant))));
  if (node->kind == NODE_WHILE && attr_as_list(node_attr(node, "output_shapes"))->n_shape)
    TRY(draft_set(im, "shape_invariant", mlirUnitAttrGet(context)));
  if (node->kind == NODE_CALL) TRY(draft_set(im, "f", function_symbol(&im->conv, node->op)));
  if (node->kind == NODE_CALL && !attr_find(node->attrs, CALL_SHAPES_KEY)) {
    TRY(draft_omit(im, CALL_SHAPES_KEY));
    TRY(draft_set(im, CALL_SHAPES_KEY, mlirBoolAttrGet(context, false)));
  }
  if (import->is_built_in && is_transient_attr(node, span_of(TEMPLATE_ATTR)) &&
      !(im->options->lossy && attr_find(node->attrs, TEMPLATE_ATTR)))
    TRY(draft_set(im, TEMPLATE_ATTR, converter_string(&im->conv, span_of(DEFAULT_TEMPLATE))));
  if (import->as_written) TRY(draft_set(im, AS_WRITTEN_ATTR, mlirUnitAttrGet(context)));
  return draft_output_names(im, node);
}

graphferry_status draft_node_attributes(importer *im, const graph_node *node, NodeDef *extra) {
  node_import import = {
      .im = im, .node = node, .extra = extra, .is_built_in = node_is_built_in(node)};
  if (import.is_built_in)
    TRY(derive(&import));
  else
    import.as_written = !im->options->lossy && !inputs_fit(node);
  for (size_t i = 0; i < node->attrs.count; i++) {
    const AttrEntry *entry = node->attrs.entries[i];
    TRY_AT(im->error, add_attribute(&import, entry->key, entry->value), "attribute '%s'",
           entry->key);
  }
  if (import.is_built_in) TRY(add_defaults(&import));
  return add_dialect_attributes(&import);
}
