/* One node as an op: its name, result types, location and notes. */
#include "dialect/types.h"
#include "graph/colocation.h"
#include "graph/graph_def.h"
#include "graph/names.h"
#include "importer/state.h"
#include "transforms/effects.h"

/* What all nodes of one op share. */
typedef struct op_form {
  const char *mlir_name;
  MlirLocation label; /* "Op:" */
} op_form;

static graphferry_status find_form(importer *im, const graph_node *node, const op_form **out) {
  void **slot = string_map_slot(im->scratch, &im->op_forms, span_of(node->op));
  TRY_ALLOC(im->error, slot);
  *out = *slot;
  if (*out) return GRAPHFERRY_OK;
  op_form *form = ARENA_NEW(im->scratch, op_form);
  const char *label = arena_format(im->scratch, "%s:", node->op);
  TRY_ALLOC(im->error, form && label);
  TRY_ALLOC(im->error, form->mlir_name = arena_format(im->scratch, TF_PREFIX "%s", node->op));
  if (node->kind != NODE_CALL && text_equal(form->mlir_name, CALL_OP))
    return error_set(im->error, GRAPHFERRY_UNSUPPORTED, "the dialect keeps this op name for calls");
  form->label = mlirLocationNameGet(im->conv.context, ref_of_text(label), im->unknown);
  *out = *slot = form;
  return GRAPHFERRY_OK;
}

bool is_executor_node(const graph_node *node) {
  const special_op *special = special_op_of_kind(node->kind);
  return special && special->in_executor && !node->outputs_unknown;
}

value_type imported_type(graph_edge edge) {
  const graph_node *node = edge.node;
  return edge_type(node->kind == NODE_NEXT_ITERATION && node->inputs.count ? node->inputs.items[0]
                                                                           : edge);
}

bool edge_gives(graph_edge edge, DataType dtype) {
  return dtype_base(edge_type(edge).dtype) == dtype &&
         dtype_base(imported_type(edge).dtype) == dtype;
}

/* Whether the names in a location give the debug info back. Fusing drops repeats. */
static bool origins_fit_location(const importer *im, const graph_node *node,
                                 const NodeDef__ExperimentalDebugInfo *origins) {
  enum { MOST = 32 };
  size_t count = origins->n_original_node_names, functions = origins->n_original_func_names;
  if (!count || count > MOST || (functions && functions != count) || origins->base.n_unknown_fields)
    return false;
  const char *own_function = im->function->name ? im->function->name : "";
  for (size_t i = 0; i < count; i++) {
    const char *name = origins->original_node_names[i];
    const char *function = functions ? origins->original_func_names[i] : "";
    if (!name_is_legal(name) || (functions && !*function)) return false;
    if (!im->options->tfg && text_equal(name, node->name) && text_equal(function, own_function))
      return false;
    for (size_t j = 0; j < i; j++)
      if (text_equal(name, origins->original_node_names[j])) return false;
  }
  return true;
}

const NodeDef__ExperimentalDebugInfo *take_origins(const importer *im, const graph_node *node,
                                                   NodeDef *extra) {
  const NodeDef__ExperimentalDebugInfo *origins = extra->experimental_debug_info;
  if (!origins) return NULL;
  if (!im->options->lossy && !origins_fit_location(im, node, origins)) return NULL;
  extra->experimental_debug_info = NULL;
  return origins;
}

static graphferry_status draft_node_location(importer *im, const graph_node *node,
                                             const op_form *form, NodeDef *extra, bool verbatim,
                                             op_parts *out) {
  const NodeDef__ExperimentalDebugInfo *origins =
      verbatim || text_equal(node->op, special_op_of_kind(NODE_NEXT_ITERATION)->op)
          ? NULL
          : take_origins(im, node, extra);
  size_t count = origins ? origins->n_original_node_names : 0;
  MlirLocation plain[2];
  MlirLocation *members = count ? ARENA_ARRAY(im->scratch, MlirLocation, count + 2) : plain;
  TRY_ALLOC(im->error, members);
  members[0] = form->label;
  TRY(origin_locations(im, node, origins, members + 1));
  TRY(own_name_location(im, node, verbatim ? NULL : im->function->name, out, &members[count + 1]));
  TRY(draft_note_extra_fields(im, &extra->base));
  out->location = draft_location(im, members, count + 2);
  return GRAPHFERRY_OK;
}

graphferry_status note_respelt_inputs(importer *im, const graph_node *node) {
  VECTOR(int64_t) respelt = {0};
  for (size_t i = 0; i < node->inputs.count; i++)
    if (node->inputs.items[i].other_spelling)
      TRY_ALLOC(im->error, VECTOR_PUSH(im->scratch, &respelt, (int64_t)i));
  return draft_note_integers(im, NOTE_RESPELT, respelt.items, respelt.count);
}

/* Export takes an op with a ref result for the Ref variant, which is not always what it was. */
static void note_ref_variant(importer *im, const graph_node *node, const special_op *special) {
  if (!special->variant || !node->inputs.count) return;
  value_type passed =
      node->kind == NODE_NEXT_ITERATION ? edge_type(node->inputs.items[0]) : node->outputs[0];
  bool is_variant = text_equal(node->op, special->variant);
  if (is_variant != dtype_is_ref(passed.dtype))
    im->draft.notes.values[NOTE_REF] = mlirBoolAttrGet(im->conv.context, is_variant);
}

static graphferry_status note_stale_colocation(importer *im, const graph_node *node) {
  if (im->function->name || !attr_find(node->attrs, "_class")) return GRAPHFERRY_OK;
  if (!im->main_names.count)
    TRY_ALLOC(im->error, function_index_names(im->scratch, im->function, &im->main_names));
  if (colocation_find_stale(node, &im->main_names).data)
    im->draft.notes.values[NOTE_STALE_CLASS] = mlirUnitAttrGet(im->conv.context);
  return GRAPHFERRY_OK;
}

static graphferry_status draft_afresh(importer *im, const graph_node *node, bool verbatim,
                                      op_parts *out) {
  const op_form *form;
  TRY(find_form(im, node, &form));
  const special_op *special = special_op_of_kind(node->kind);
  out->name = node->kind == NODE_CALL ? CALL_OP : form->mlir_name;
  out->attributes = &im->draft.attributes;
  if (special && (!special->in_executor || is_executor_node(node))) out->name = special->mlir;
  if (special && is_executor_node(node)) note_ref_variant(im, node, special);

  NodeDef extra = node_extra_fields(node);
  TRY(draft_node_attributes(im, node, &extra));
  TRY(note_respelt_inputs(im, node));
  TRY(note_stale_colocation(im, node));
  TRY(draft_node_location(im, node, form, &extra, verbatim, out));
  for (size_t i = 0; i < node->output_count; i++)
    TRY(type_to_mlir(&im->conv, node->outputs[i], &im->types.items[i]));
  return GRAPHFERRY_OK;
}

/* To TensorFlow's passes an op on a ref is pure, so they merge two that look alike, even across an
 * assignment. They merge none whose attributes differ, and every exporter ignores `name`. */
static graphferry_status tell_apart(importer *im, const graph_node *node, bool *is_repeat) {
  if (!im->refs_change || node->kind != NODE_OP || !is_transient_attr(node, span_of("name")))
    return GRAPHFERRY_OK;
  for (size_t i = 0; i < node->inputs.count; i++) {
    if (!edge_shows_variable(node->inputs.items[i])) continue;
    const char *use = arena_format(im->scratch, "%zu %zu %s", im->function->id,
                                   node->inputs.items[i].node->id, node->op);
    void **first = use ? string_map_slot(im->scratch, &im->ref_uses, span_of(use)) : NULL;
    TRY_ALLOC(im->error, first);
    if (!*first) *first = (void *)node;
    *is_repeat |= *first != node;
  }
  return *is_repeat ? draft_set(im, "name", converter_string(&im->conv, span_of(node->name)))
                    : GRAPHFERRY_OK;
}

graphferry_status draft_node(importer *im, const graph_node *node, op_parts *out) {
  if (arena_is_cancelled(im->graph->memory)) return error_cancelled(im->error);
  /* With room for the control result of an island or executor op. */
  TRY_ALLOC(im->error, VECTOR_RESERVE(im->scratch, &im->types, node->output_count + 1));
  *out = (op_parts){.types = im->types.items, .type_count = node->output_count};
  bool is_legal = name_is_legal(node->name), verbatim = !is_legal && !im->options->lossy;
  /* A NextIteration is drafted twice, and its two ops must have one location. */
  if ((is_legal || verbatim) && node->kind != NODE_NEXT_ITERATION &&
      !(node->extra_fields && node->extra_fields->experimental_debug_info))
    TRY(choose_table_name(im, node, verbatim ? NULL : im->function->name, out));
  if (verbatim) im->draft.notes.values[NOTE_VERBATIM] = mlirUnitAttrGet(im->conv.context);
  bool is_repeat = false;
  TRY(tell_apart(im, node, &is_repeat));
  if (is_repeat || !out->table_name.data || !may_cache_draft(im, node))
    return draft_afresh(im, node, verbatim, out);
  if (recall_draft(im, node, out)) return GRAPHFERRY_OK;
  TRY(draft_afresh(im, node, verbatim, out));
  return keep_draft(im, node, out);
}
