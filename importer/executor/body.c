/* A function's nodes as one tf_executor.graph. */
#include "dialect/types.h"
#include "graph/order.h"
#include "importer/state.h"

/* What is known of each node, by id. */
typedef struct built_node {
  MlirOperation op; /* Its island or executor op; for a NextIteration, its Source. */
  const graph_node *last_controlled;
  size_t control_index; /* Among the control operands of `last_controlled`. */
  bool hoisted;         /* It comes before a node that the file lists first. */
} built_node;

typedef struct body_builder {
  importer *im;
  MlirBlock entry, block;
  executor_types types;
  built_node *built;
  int64_t last_moved;
  value_list controls;
} body_builder;

static MlirValue data_value(const body_builder *body, graph_edge edge) {
  if (edge.node->kind == NODE_ARGUMENT)
    return mlirBlockGetArgument(body->entry, (intptr_t)edge.node->id);
  return mlirOperationGetResult(body->built[edge.node->id].op, edge.port);
}

static MlirValue control_value(const body_builder *body, const graph_node *node) {
  MlirOperation op = body->built[node->id].op;
  return mlirOperationGetResult(op, mlirOperationGetNumResults(op) - 1);
}

/* Control operands cannot repeat or be arguments. If the inputs did that, a note lists them. */
static graphferry_status collect_controls(body_builder *body, const graph_node *node) {
  importer *im = body->im;
  body->controls.count = 0;
  if (!node->controls.count) return GRAPHFERRY_OK;
  int64_t *order = ARENA_ARRAY(im->scratch, int64_t, node->controls.count);
  TRY_ALLOC(im->error, order && VECTOR_RESERVE(im->scratch, &body->controls, node->controls.count));
  for (size_t i = 0; i < node->controls.count; i++) {
    const graph_node *source = node->controls.items[i];
    built_node *built = &body->built[source->id];
    if (source->kind != NODE_ARGUMENT && built->last_controlled != node) {
      built->last_controlled = node;
      built->control_index = body->controls.count;
      body->controls.items[body->controls.count++] = control_value(body, source);
    }
    order[i] =
        source->kind == NODE_ARGUMENT ? -1 - (int64_t)source->id : (int64_t)built->control_index;
  }
  if (body->controls.count == node->controls.count) return GRAPHFERRY_OK;
  return draft_note_integers(im, NOTE_CONTROL_ORDER, order, node->controls.count);
}

static void append_island(body_builder *body, const graph_node *node, op_parts parts) {
  importer *im = body->im;
  MlirOperation inner = build_op(im, &parts);
  MlirBlock block = mlirBlockCreate(0, NULL, NULL);
  MlirRegion region = mlirRegionCreate();
  mlirRegionAppendOwnedBlock(region, block);
  mlirBlockAppendOwnedOperation(block, inner);
  for (size_t i = 0; i < parts.type_count; i++)
    im->operands.items[i] = mlirOperationGetResult(inner, (intptr_t)i);
  mlirBlockAppendOwnedOperation(block,
                                build_op(im, &(op_parts){.name = "tf_executor.yield",
                                                         .location = parts.location,
                                                         .table_name = parts.table_name,
                                                         .operands = im->operands.items,
                                                         .operand_count = parts.type_count}));
  im->types.items[parts.type_count] = body->types.control;
  MlirOperation island = build_op(im, &(op_parts){.name = "tf_executor.island",
                                                  .location = parts.location,
                                                  .table_name = parts.table_name,
                                                  .operands = body->controls.items,
                                                  .operand_count = body->controls.count,
                                                  .types = im->types.items,
                                                  .type_count = parts.type_count + 1,
                                                  .region = region});
  mlirBlockAppendOwnedOperation(body->block, island);
  body->built[node->id].op = island;
}

static void append_executor_op(body_builder *body, const graph_node *node, op_parts parts) {
  importer *im = body->im;
  built_node *built = &body->built[node->id];
  for (size_t i = 0; i < body->controls.count; i++)
    im->operands.items[parts.operand_count++] = body->controls.items[i];
  if (node->kind == NODE_NEXT_ITERATION) {
    parts.type_count = 0;
    mlirOperationSetLocation(built->op, parts.location);
    mlirBlockAppendOwnedOperation(body->block, build_op(im, &parts));
    return;
  }
  im->types.items[parts.type_count++] = body->types.control;
  built->op = build_op(im, &parts);
  mlirBlockAppendOwnedOperation(body->block, built->op);
}

static graphferry_status append_node(body_builder *body, const graph_node *node) {
  importer *im = body->im;
  const built_node *built = &body->built[node->id];
  op_parts parts;
  draft_reset(im);
  if (built->hoisted) {
    /* A difference from the last index, so that a graph listed backwards needs only one note. */
    int64_t place = (int64_t)(node->id - im->function->arguments.count);
    im->draft.notes.values[NOTE_MOVED] = converter_int(&im->conv, place - body->last_moved);
    body->last_moved = place;
  }
  TRY(collect_controls(body, node));
  TRY(draft_node(im, node, &parts));

  size_t room = 1 + node->inputs.count + body->controls.count + node->output_count;
  TRY_ALLOC(im->error, VECTOR_RESERVE(im->scratch, &im->operands, room));
  MlirValue *operands = im->operands.items;
  parts.operands = operands;
  if (node->kind == NODE_NEXT_ITERATION)
    operands[parts.operand_count++] = mlirOperationGetResult(built->op, 1);
  for (size_t i = 0; i < node->inputs.count; i++)
    operands[parts.operand_count++] = data_value(body, node->inputs.items[i]);
  if (is_executor_node(node))
    append_executor_op(body, node, parts);
  else
    append_island(body, node, parts);
  return GRAPHFERRY_OK;
}

/* A NextIteration is split in two, so that the cycle through it needs no forward reference. Its
 * Source comes first, and has the type of the value that the Sink will take. */
static graphferry_status append_loop_source(body_builder *body, const graph_node *node) {
  importer *im = body->im;
  op_parts parts;
  draft_reset(im);
  TRY(draft_node(im, node, &parts));
  MlirType types[] = {{NULL}, body->types.token, body->types.control};
  TRY(type_to_mlir(&im->conv, imported_type((graph_edge){.node = (graph_node *)node}), types));
  parts.name = "tf_executor.NextIteration.Source";
  parts.types = types;
  parts.type_count = COUNT_OF(types);
  body->built[node->id].op = build_op(im, &parts);
  mlirBlockAppendOwnedOperation(body->block, body->built[node->id].op);
  return GRAPHFERRY_OK;
}

static graphferry_status append_nodes(body_builder *body) {
  importer *im = body->im;
  node_list sorted;
  TRY_ALLOC(im->error, graph_sort(im->scratch, im->function, &sorted, NULL));
  size_t earliest_later = SIZE_MAX;
  for (size_t i = sorted.count; i-- > 0;) {
    const graph_node *node = sorted.items[i];
    body->built[node->id].hoisted = node->id > earliest_later;
    if (node->id < earliest_later) earliest_later = node->id;
    TRY_IN(im->error,
           node->kind == NODE_NEXT_ITERATION ? append_loop_source(body, node) : GRAPHFERRY_OK, NULL,
           node);
  }
  for (size_t i = 0; i < sorted.count; i++)
    TRY_IN(im->error, append_node(body, sorted.items[i]), NULL, sorted.items[i]);
  return GRAPHFERRY_OK;
}

/* Leaves the types of the data results in `im->types`. */
static graphferry_status append_fetch(body_builder *body) {
  importer *im = body->im;
  const graph_function *function = im->function;
  size_t data = function->results.count, count = data + function->control_results.count;
  TRY_ALLOC(im->error, VECTOR_RESERVE(im->scratch, &im->operands, count) &&
                           VECTOR_RESERVE(im->scratch, &im->types, data));
  for (size_t i = 0; i < data; i++) {
    im->operands.items[i] = data_value(body, function->results.items[i].source);
    im->types.items[i] = mlirValueGetType(im->operands.items[i]);
  }
  for (size_t i = data; i < count; i++)
    im->operands.items[i] = control_value(body, function->control_results.items[i - data].node);
  mlirBlockAppendOwnedOperation(body->block,
                                build_op(im, &(op_parts){.name = "tf_executor.fetch",
                                                         .location = im->unknown,
                                                         .operands = im->operands.items,
                                                         .operand_count = count}));
  return GRAPHFERRY_OK;
}

graphferry_status import_executor_body(importer *im, MlirBlock block, value_list *results) {
  size_t count = im->function->results.count;
  body_builder body = {.im = im,
                       .entry = block,
                       .types = executor_types_of(im->conv.context),
                       .built = ARENA_ARRAY(im->scratch, built_node, function_size(im->function))};
  TRY_ALLOC(im->error, body.built && VECTOR_RESERVE(im->scratch, results, count));
  MlirRegion region = mlirRegionCreate();
  body.block = mlirBlockCreate(0, NULL, NULL);
  mlirRegionAppendOwnedBlock(region, body.block);
  graphferry_status status = append_nodes(&body);
  if (status == GRAPHFERRY_OK) status = append_fetch(&body);
  if (status != GRAPHFERRY_OK) {
    mlirRegionDestroy(region);
    return status;
  }
  MlirOperation graph = build_op(im, &(op_parts){.name = "tf_executor.graph",
                                                 .location = im->unknown,
                                                 .types = im->types.items,
                                                 .type_count = count,
                                                 .region = region});
  mlirBlockAppendOwnedOperation(block, graph);
  for (size_t i = 0; i < count; i++)
    results->items[results->count++] = mlirOperationGetResult(graph, (intptr_t)i);
  return GRAPHFERRY_OK;
}
