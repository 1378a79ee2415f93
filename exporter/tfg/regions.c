/* IfRegion, CaseRegion, WhileRegion and ForRegion as the ops that call functions. What their
 * regions read from outside becomes further operands. */
#include "exporter/tfg/tfg.h"
#include "graph/graph_def.h"
#include "graph/resolve.h"
#include "mlir_io/text/tokens.h"

/* For one region: the attribute that names its function, and those that TensorFlow's passes leave
 * with the attributes of that reference and of the function itself. A Case has lists. */
typedef struct region_role {
  const char *function, *reference_attrs, *function_attrs;
} region_role;

static const struct {
  const char *op, *stateless_op;
  region_role roles[2];
} forms[] = {
    [TFG_IF] = {"tfg.If",
                "tfg.StatelessIf",
                {{"then_branch", "then_attrs", "then_region_attrs"},
                 {"else_branch", "else_attrs", "else_region_attrs"}}},
    [TFG_CASE] = {"tfg.Case", "tfg.StatelessCase", {{"branches", "branch_attrs", "region_attrs"}}},
    [TFG_WHILE] = {"tfg.While",
                   "tfg.StatelessWhile",
                   {{"cond", "cond_attrs", "cond_region_attrs"},
                    {"body", "body_attrs", "body_region_attrs"}}},
    [TFG_FOR] = {"tfg.For", NULL, {{"body", "body_attrs", "region_attrs"}}},
};

typedef struct outliner {
  exporter *ex;
  MlirOperation op;
  graph_node *node;
  tfg_kind kind;
  bool is_loop, is_stateless;
  value_list captured, captured_controls; /* In order of first use. */
  pointer_map seen;
  bool out_of_memory;
} outliner;

/* Values that the regions define have no edge yet. */
static MlirWalkResult note_captures(MlirOperation op, void *user) {
  outliner *job = user;
  arena *memory = job->ex->scratch;
  for (intptr_t i = 0; op.ptr != job->op.ptr && i < mlirOperationGetNumOperands(op); i++) {
    MlirValue value = mlirOperationGetOperand(op, i);
    const graph_edge *edge = pointer_map_get(&job->ex->edges, value.ptr);
    if (!edge || pointer_map_get(&job->seen, value.ptr)) continue;
    job->out_of_memory |=
        !pointer_map_put(memory, &job->seen, value.ptr, edge) ||
        !(edge->port == CONTROL_PORT ? VECTOR_PUSH(memory, &job->captured_controls, value)
                                     : VECTOR_PUSH(memory, &job->captured, value));
  }
  return MlirWalkResultAdvance;
}

/* No function can take a control, so the whole op waits for those that its regions read. */
static graphferry_status pass_captured(const outliner *job, exported_node *made) {
  exporter *ex = job->ex;
  size_t regions = (size_t)mlirOperationGetNumRegions(job->op);
  if (regions > 2) ex->branch_arguments += regions * job->captured_controls.count;
  TRY(pass_captured_values(ex, made, job->op, job->captured, job->is_loop));
  for (size_t i = 0; i < job->captured_controls.count; i++) {
    graph_node *source = edge_of_value(ex, job->captured_controls.items[i]).node;
    TRY_ALLOC(ex->error, graph_add_control(ex->graph, job->node, source));
  }
  return GRAPHFERRY_OK;
}

/* Of `ex->attributes`. Null if there is none. */
static MlirAttribute role_attribute(const outliner *job, const char *name, intptr_t index) {
  MlirAttribute found = find_attribute(job->ex, name);
  if (!found.ptr || job->kind != TFG_CASE) return found;
  return mlirAttributeIsAArray(found) && index < mlirArrayAttrGetNumElements(found)
             ? mlirArrayAttrGetElement(found, index)
             : mlirAttributeGetNull();
}

/* The first part of #tfg.region_attrs<{function} [arguments] [results]>, and the name in it. */
static graphferry_status read_function_attrs(exporter *ex, MlirAttribute preserved,
                                             tfg_signature *out, span *name) {
  if (!preserved.ptr || !mlirAttributeIsAOpaque(preserved)) return GRAPHFERRY_OK;
  span text = span_of_ref(mlirOpaqueAttrGetData(preserved));
  text = span_after(text, span_find(text, '{'));
  const char *end = text.size ? token_skip_group(text.data, text.data + text.size) : NULL;
  if (!end) return GRAPHFERRY_OK;
  MlirAttribute dictionary;
  TRY(attribute_read(ex->conv.context, (span){text.data, (size_t)(end - text.data)}, &dictionary,
                     ex->error));
  for (intptr_t i = 0; i < mlirDictionaryAttrGetNumElements(dictionary); i++) {
    MlirNamedAttribute entry = mlirDictionaryAttrGetElement(dictionary, i);
    span key = identifier_text(entry.name);
    if (span_is(key, "sym_name")) *name = string_of_attribute(entry.attribute);
    /* The arguments may have changed, so what goes by their index is stale. */
    if (span_starts_with(key, TF_PREFIX) && !span_is(key, TF_PREFIX "_input_shapes"))
      TRY_ALLOC(ex->error, VECTOR_PUSH(ex->scratch, &out->attributes, entry));
  }
  return GRAPHFERRY_OK;
}

static graphferry_status add_function(const outliner *job, const region_role *role, span wanted,
                                      graph_function **out) {
  exporter *ex = job->ex;
  const char *name = "";
  if (wanted.size) TRY(converter_copy_name(&ex->conv, wanted, &name));
  while (!*name || graph_find_function(ex->graph, name) ||
         string_map_get(&ex->conv.renames, span_of(name)))
    TRY_ALLOC(ex->error,
              name = arena_format(ex->memory, "region_%s_%zu", role->function, ex->regions++));
  TRY_ALLOC(ex->error, *out = graph_add_function(ex->graph, name));
  (*out)->position = position_of_op(ex, job->op);
  return GRAPHFERRY_OK;
}

/* A condition passes its arguments on to the body, which a While does by itself. */
static bool results_fit(const outliner *job, MlirBlock block, MlirOperation end, intptr_t count) {
  intptr_t results = mlirOperationGetNumResults(job->op) - 1;
  bool is_condition = tfg_kind_of(end) == TFG_CONDITION, fits = count == results + is_condition;
  for (intptr_t i = 0; fits && i < results; i++)
    fits = is_condition
               ? mlirOperationGetOperand(end, i + 1).ptr == mlirBlockGetArgument(block, i).ptr
               : dtype_base(
                     edge_type(edge_of_value(job->ex, mlirOperationGetOperand(end, i))).dtype) ==
                     dtype_base(job->node->outputs[i].dtype);
  return fits;
}

/* Inside the function, a captured control is there from the start, as that of an argument is. A
 * function without arguments gets a NoOp for it. */
static graphferry_status bind_captured_controls(const outliner *job, graph_node **no_op) {
  exporter *ex = job->ex;
  graph_node *source = ex->function->arguments.count ? ex->function->arguments.items[0] : NULL;
  if (!source && job->captured_controls.count) {
    exported_node *made = node_create(ex, "NoOp");
    TRY_ALLOC(ex->error, made);
    source = *no_op = &made->node;
  }
  for (size_t i = 0; i < job->captured_controls.count; i++)
    TRY(bind_argument(ex, source, (MlirValue){NULL}, job->captured_controls.items[i]));
  return GRAPHFERRY_OK;
}

static graphferry_status fill_function(const outliner *job, MlirBlock block,
                                       tfg_signature signature) {
  exporter *ex = job->ex;
  graph_function *function = ex->function;
  intptr_t own = mlirBlockGetNumArguments(block) / 2, count = own + (intptr_t)job->captured.count;
  FunctionDef *header;
  for (intptr_t i = 0; i < count; i++) {
    MlirValue value = i < own ? mlirBlockGetArgument(block, i) : job->captured.items[i - own];
    TRY_ALLOC(ex->error, VECTOR_PUSH(ex->scratch, &signature.arguments,
                                     (tfg_value){.type = mlirValueGetType(value)}));
  }
  TRY(signature_from_mlir(&ex->conv, &signature, &header));
  TRY(function_declare(ex->graph, function, header, ex->error));
  function->is_stateful = !job->is_stateless;
  for (intptr_t i = 0; i < count; i++)
    TRY(i < own ? bind_argument(ex, function->arguments.items[i], mlirBlockGetArgument(block, i),
                                mlirBlockGetArgument(block, own + i))
                : bind_argument(ex, function->arguments.items[i], job->captured.items[i - own],
                                (MlirValue){NULL}));
  graph_node *no_op = NULL;
  TRY(bind_captured_controls(job, &no_op));
  TRY(export_tfg_nodes(ex, block, false));
  if (no_op) TRY_ALLOC(ex->error, VECTOR_PUSH(ex->memory, &function->nodes, no_op));

  MlirOperation end = block_last_op(block);
  bool is_condition = tfg_kind_of(end) == TFG_CONDITION;
  intptr_t data = tfg_data_operand_count(tfg_control_type(ex->conv.context), end);
  if (!results_fit(job, block, end, data))
    return refuse_op(ex, end,
                     is_condition
                         ? "after its predicate it must pass on its block's arguments, in order"
                         : "its operands are not the results of the op around it");
  for (intptr_t i = 0; i < (is_condition ? 1 : data); i++) {
    graph_result result = {.source = edge_of_value(ex, mlirOperationGetOperand(end, i))};
    TRY_ALLOC(ex->error, VECTOR_PUSH(ex->memory, &function->results, result));
  }
  for (intptr_t i = own; job->is_loop && !is_condition && i < count; i++)
    TRY_ALLOC(ex->error, VECTOR_PUSH(ex->memory, &function->results,
                                     (graph_result){.source.node = function->arguments.items[i]}));
  for (size_t i = 0; i < function->results.count; i++)
    function->results.items[i].dtype =
        dtype_base(edge_type(function->results.items[i].source).dtype);
  TRY(take_control_results(ex, end, mlirAttributeGetNull(), 0));
  return name_function(ex, &(notes){0});
}

static graphferry_status outline_region(const outliner *job, intptr_t index, NameAttrList **out) {
  exporter *ex = job->ex;
  const region_role *role = &forms[job->kind].roles[job->kind == TFG_CASE ? 0 : index];
  tfg_signature signature = {0};
  span name = {0};
  graph_function *outer = ex->function, *function;
  TRY(load_op_attributes(ex, job->op));
  TRY(read_function_attrs(ex, role_attribute(job, role->function_attrs, index), &signature, &name));
  TRY(add_function(job, role, name, &function));

  MlirAttribute given = role_attribute(job, role->reference_attrs, index);
  attr_map attrs;
  for (intptr_t i = 0; given.ptr && mlirAttributeIsADictionary(given) &&
                       i < mlirDictionaryAttrGetNumElements(given);
       i++) {
    MlirNamedAttribute entry = mlirDictionaryAttrGetElement(given, i);
    const char *key;
    TRY(copy_identifier(ex, entry.name, &key));
    TRY(add_entry(ex, &(notes){0}, entry, key));
  }
  TRY(take_entries(ex, &attrs));
  const AttrValue *reference = attr_func(ex->memory, function->name, attrs);
  TRY_ALLOC(ex->error, reference);
  *out = reference->func;

  pointer_map outer_edges = ex->edges;
  ex->function = function;
  ex->edges = (pointer_map){0};
  graphferry_status status = fill_function(
      job, mlirRegionGetFirstBlock(mlirOperationGetRegion(job->op, index)), signature);
  ex->function = outer;
  ex->edges = outer_edges;
  if (status != GRAPHFERRY_OK) error_locate(ex->error, function->position);
  return status;
}

/* Leaves in `ex->attributes` those that are the node's. */
static graphferry_status load_node_attributes(const outliner *job) {
  named_attribute_list *list = &job->ex->attributes;
  size_t kept = 0;
  TRY(load_op_attributes(job->ex, job->op));
  for (size_t i = 0; i < list->count; i++) {
    span name = identifier_text(list->items[i].name);
    bool is_the_nodes = !span_is(name, TFG_SEGMENTS_ATTR);
    for (size_t j = 0; j < 2 && forms[job->kind].roles[j].function; j++)
      is_the_nodes &= !span_is(name, forms[job->kind].roles[j].reference_attrs) &&
                      !span_is(name, forms[job->kind].roles[j].function_attrs);
    /* These list the outputs, of which a loop may now have more. */
    if (job->is_loop && job->captured.count)
      is_the_nodes &= !span_is(name, OUTPUT_SHAPES_KEY) && !span_is(name, TFG_FULL_TYPE_ATTR);
    if (is_the_nodes) list->items[kept++] = list->items[i];
  }
  list->count = kept;
  return GRAPHFERRY_OK;
}

static graphferry_status add_functional_attrs(const outliner *job, NameAttrList **functions,
                                              size_t count) {
  exporter *ex = job->ex;
  graph_node *node = job->node;
  for (size_t i = 0; i < (job->kind == TFG_CASE ? 1 : count); i++) {
    AttrValue *value =
        attr_new(ex->memory, job->kind == TFG_CASE ? ATTR_KIND(LIST) : ATTR_KIND(FUNC));
    TRY_ALLOC(ex->error,
              attr_set(ex->memory, &node->attrs, forms[job->kind].roles[i].function, value));
    if (job->kind == TFG_CASE) {
      value->list->func = functions;
      value->list->n_func = count;
    } else {
      value->func = functions[i];
    }
  }
  node->kind = node_kind_of_op(node->op);
  TRY_ALLOC(ex->error,
            derive_node_attrs(&ex->derive, node, (segment_sizes){0}, (segment_sizes){0}));
  for (size_t i = 0; i < ex->derive.attrs.count; i++)
    TRY_ALLOC(ex->error, attr_set(ex->memory, &node->attrs, ex->derive.attrs.items[i].name,
                                  ex->derive.attrs.items[i].value));
  return GRAPHFERRY_OK;
}

graphferry_status fill_region_node(exporter *ex, exported_node *made, MlirOperation op) {
  outliner job = {.ex = ex,
                  .op = op,
                  .node = &made->node,
                  .kind = tfg_kind_of(op),
                  .is_stateless = span_starts_with(op_name_of(op), TFG_PREFIX "Stateless")};
  job.is_loop = job.kind == TFG_WHILE || job.kind == TFG_FOR;
  size_t count = (size_t)mlirOperationGetNumRegions(op);
  mlirOperationWalk(op, note_captures, &job, MlirWalkPreOrder);
  NameAttrList **functions = ARENA_ARRAY(ex->memory, NameAttrList *, count);
  TRY_ALLOC(ex->error, functions && !job.out_of_memory);
  TRY(pass_captured(&job, made));
  for (size_t i = 0; i < count; i++) TRY(outline_region(&job, (intptr_t)i, &functions[i]));
  TRY(load_node_attributes(&job));
  const char *name = job.is_stateless ? forms[job.kind].stateless_op : forms[job.kind].op;
  TRY(fill_tfg_node(ex, made, op, converter_identifier(&ex->conv, span_of(name))));
  return add_functional_attrs(&job, functions, count);
}
