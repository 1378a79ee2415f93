#include "dialect/verify.h"

#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>

#include "mlir_io/invalid_op.h"
#include "mlir_io/tfg_ops.h"

/* A region, such as a graph's, in which MLIR has nothing to check, and a place for its body. */
typedef struct plain_graph {
  MlirRegion region, aside;
} plain_graph;

typedef struct verifier {
  arena *memory;
  side_tables *tables;
  graphferry_error *error;
  executor_types types;
  MlirType tfg_control;
  bool in_tfg; /* Inside a TFG graph or function, where ops may come in any order. */
  size_t depth;
  MlirOperation isolated; /* The nearest function or module around the op at hand. */
  size_t left_to_mlir;    /* Counts registered ops and uses of several blocks, which MLIR checks. */
  VECTOR(plain_graph) plain_graphs;
} verifier;

/* A location ends with the node's name, if it has one. */
static span node_name_of(const verifier *v, MlirOperation op) {
  MlirLocation location = mlirOperationGetLocation(op), parts[16];
  for (size_t depth = 0; depth < MAX_VALUE_DEPTH; depth++) {
    if (mlirLocationIsAName(location)) return location_name(v->tables, op, location);
    if (mlirLocationIsACallSite(location)) {
      location = mlirLocationCallSiteGetCallee(location);
      continue;
    }
    size_t count = mlirLocationIsAFused(location) ? mlirLocationFusedGetNumLocations(location) : 0;
    if (!count || count > COUNT_OF(parts)) break;
    mlirLocationFusedGetLocations(location, parts);
    location = parts[count - 1];
  }
  return span_of("");
}

static graphferry_position position_of(const verifier *v, MlirOperation op) {
  graphferry_position position = op_position(v->tables, op);
  MlirLocation location = mlirOperationGetLocation(op);
  if (position.line || !mlirLocationIsAFileLineColRange(location)) return position;
  return (graphferry_position){(uint32_t)mlirLocationFileLineColRangeGetStartLine(location),
                               (uint32_t)mlirLocationFileLineColRangeGetStartColumn(location)};
}

static bool is_function(MlirOperation op) {
  return op_kind_of(op) == OP_FUNCTION || tfg_kind_of(op) == TFG_FUNCTION;
}

/* Puts the function, the node and the op in front of the cause. */
static graphferry_status blame(const verifier *v, MlirOperation op) {
  span node = op_string_attribute(op, TFG_NAME_ATTR), name = op_name_of(op);
  if (!node.data) node = node_name_of(v, op);
  node.size = span_find(node, '@');
  if (node.size)
    error_add_place(v->error, "node '%.*s' (%.*s)", SPAN_FORMAT(node), SPAN_FORMAT(name));
  else if (!is_function(op))
    error_add_place(v->error, "op '%.*s'", SPAN_FORMAT(name));
  error_locate(v->error, position_of(v, op));
  while (op.ptr && !is_function(op)) op = mlirOperationGetParentOperation(op);
  span function = op.ptr ? op_string_attribute(op, "sym_name") : (span){0};
  if (function.data) error_add_place(v->error, "function '%.*s'", SPAN_FORMAT(function));
  return GRAPHFERRY_INVALID_GRAPH;
}

#define fault(v, op, ...) (error_describe((v)->error, __VA_ARGS__), blame(v, op))

static graphferry_status check_placement(const verifier *v, MlirOperation op, op_kind kind,
                                         op_kind parent) {
  bool belongs_in_graph = kind > OP_GRAPH && kind != OP_YIELD;
  if (parent == OP_GRAPH && kind == OP_GRAPH)
    return fault(v, op, "a tf_executor.graph cannot be directly inside another");
  if (parent == OP_GRAPH && !belongs_in_graph)
    return fault(v, op, "it cannot be directly inside a tf_executor.graph; put it in an island");
  if (belongs_in_graph && parent != OP_GRAPH)
    return fault(v, op, "it must be directly inside a tf_executor.graph");
  if (kind == OP_YIELD && parent != OP_ISLAND)
    return fault(v, op, "it must be directly inside a tf_executor.island");
  if ((kind == OP_YIELD || kind == OP_FETCH || kind == OP_RETURN) &&
      mlirOperationGetNextInBlock(op).ptr)
    return fault(v, op, "it must be the last op of its block");
  return GRAPHFERRY_OK;
}

/* MLIR checks this only where it knows the enclosing op. It numbers each block's ops once. */
static bool is_defined_before(verifier *v, MlirValue value, MlirOperation user) {
  MlirOperation definer = {NULL};
  if (mlirValueIsAOpResult(value)) definer = mlirOpResultGetOwner(value);
  MlirBlock block = definer.ptr ? mlirOperationGetBlock(definer) : mlirBlockArgumentGetOwner(value);
  if (!block.ptr) return false;
  /* Nothing is seen from outside the nearest function or module. */
  for (MlirOperation op = user; op.ptr != v->isolated.ptr; op = mlirOperationGetParentOperation(op))
    if (mlirOperationGetBlock(op).ptr == block.ptr)
      return !definer.ptr || v->in_tfg || mlirOperationIsBeforeInBlock(definer, op);
  /* MLIR does check dominance between the blocks of a region. */
  v->left_to_mlir++;
  MlirRegion region = mlirBlockGetParentRegion(block);
  for (MlirOperation op = user; op.ptr != v->isolated.ptr; op = mlirOperationGetParentOperation(op))
    if (mlirBlockGetParentRegion(mlirOperationGetBlock(op)).ptr == region.ptr) return true;
  return false;
}

static graphferry_status check_operands(verifier *v, MlirOperation op, op_kind kind) {
  for (intptr_t i = 0, count = mlirOperationGetNumOperands(op); i < count; i++) {
    MlirValue value = mlirOperationGetOperand(op, i);
    if (!is_defined_before(v, value, op))
      return fault(v, op,
                   "operand %td does not dominate this use: define it earlier, and close a loop "
                   "only with NextIteration.Source and NextIteration.Sink",
                   i);
    if (kind < OP_GRAPH && mlirValueGetType(value).ptr == v->types.control.ptr)
      return fault(v, op, "operand %td is a control; give it to the island instead", i);
  }
  return GRAPHFERRY_OK;
}

static graphferry_status check_source(const verifier *v, MlirOperation source) {
  MlirOpOperand use = mlirValueGetFirstUse(mlirOperationGetResult(source, 1));
  if (!use.ptr || mlirOpOperandGetNextUse(use).ptr ||
      op_kind_of(mlirOpOperandGetOwner(use)) != OP_SINK)
    return fault(v, source, "its token must be used exactly once, by a NextIteration.Sink");
  return GRAPHFERRY_OK;
}

static graphferry_status check_sink(const verifier *v, MlirOperation sink) {
  MlirValue token = mlirOperationGetOperand(sink, 0);
  MlirOperation source = {NULL};
  if (mlirValueIsAOpResult(token)) source = mlirOpResultGetOwner(token);
  if (!source.ptr || op_kind_of(source) != OP_SOURCE ||
      mlirOperationGetBlock(source).ptr != mlirOperationGetBlock(sink).ptr)
    return fault(v, sink, "its token must come from a NextIteration.Source of the same graph");
  if (operand_type(sink, 1).ptr != result_type(source, 0).ptr)
    return fault(v, sink, "it takes %s, but its NextIteration.Source gives %s",
                 type_label_of(operand_type(sink, 1)).text,
                 type_label_of(result_type(source, 0)).text);
  return GRAPHFERRY_OK;
}

static graphferry_status check_switch_n(const verifier *v, MlirOperation op) {
  MlirAttribute outputs = op_attribute(op, "num_outs");
  intptr_t count = mlirOperationGetNumResults(op) - 1;
  if (!outputs.ptr || !mlirAttributeIsAInteger(outputs) ||
      mlirIntegerAttrGetValueInt(outputs) != count)
    return fault(v, op, "num_outs must be the number of its data results, %td", count);
  return GRAPHFERRY_OK;
}

/* A fetch or yield against the results of the graph or island around it. */
static graphferry_status check_terminator(const verifier *v, MlirOperation op, op_kind kind) {
  MlirOperation owner = mlirOperationGetParentOperation(op);
  const char *noun = kind == OP_FETCH ? "graph" : "island";
  intptr_t given = data_operand_count(&v->types, op);
  intptr_t wanted = mlirOperationGetNumResults(owner) - (kind == OP_YIELD);
  if (given != wanted)
    return fault(v, op, "it has %td data operands, but the %s has %td data results", given, noun,
                 wanted);
  for (intptr_t i = 0; i < given; i++)
    if (operand_type(op, i).ptr != result_type(owner, i).ptr)
      return fault(v, op, "operand %td has type %s, but that result of the %s has type %s", i,
                   type_label_of(operand_type(op, i)).text, noun,
                   type_label_of(result_type(owner, i)).text);
  return GRAPHFERRY_OK;
}

static graphferry_status check_executor_op(const verifier *v, MlirOperation op, op_kind kind) {
  const char *cause = executor_op_fault(&v->types, op, kind);
  if (cause) return fault(v, op, "%s", cause);
  switch (kind) {
  case OP_FETCH:
  case OP_YIELD: return check_terminator(v, op, kind);
  case OP_SOURCE: return check_source(v, op);
  case OP_SINK: return check_sink(v, op);
  case OP_SWITCH_N: return check_switch_n(v, op);
  default: return GRAPHFERRY_OK;
  }
}

/* MLIR's check of a return crashes without this, unless it has checked the function first. */
static graphferry_status check_function(const verifier *v, MlirOperation op) {
  MlirAttribute type = op_attribute(op, "function_type");
  if (!type.ptr || !mlirAttributeIsAType(type) || !mlirTypeIsAFunction(mlirTypeAttrGetValue(type)))
    return fault(v, op, "it needs the attribute function_type = (arguments) -> (results)");
  return GRAPHFERRY_OK;
}

/* MLIR finds no callee from within an unregistered op of one region, such as an island, which for
 * all it knows is a symbol table. So a call is no reason to show it one; export checks the rest. */
static graphferry_status check_call(const verifier *v, MlirOperation op) {
  MlirAttribute callee = op_attribute(op, "callee");
  if (!callee.ptr || !mlirAttributeIsAFlatSymbolRef(callee))
    return fault(v, op, "it needs the attribute callee = @function");
  return GRAPHFERRY_OK;
}

static graphferry_status check_tfg_op(const verifier *v, MlirOperation op, tfg_kind kind,
                                      op_kind parent) {
  if (kind <= TFG_FUNCTION ? parent != OP_MODULE : !v->in_tfg)
    return fault(v, op, "it must be %s",
                 kind <= TFG_FUNCTION ? "directly inside a module"
                                      : "inside a tfg.graph or tfg.func");
  const char *cause = tfg_op_fault(v->tfg_control, op, kind);
  return cause ? fault(v, op, "%s", cause) : GRAPHFERRY_OK;
}

static graphferry_status check_op(verifier *v, MlirOperation op, op_kind kind, op_kind parent);

static graphferry_status check_block(verifier *v, MlirBlock block, MlirOperation owner,
                                     op_kind owner_kind) {
  op_kind last = OP_OTHER;
  v->left_to_mlir += mlirBlockGetNextInRegion(block).ptr != NULL;
  FOR_EACH_OP (op, block) {
    last = op_kind_of(op);
    TRY(check_op(v, op, last, owner_kind));
  }
  op_kind wanted = last;
  if (owner_kind == OP_GRAPH) wanted = OP_FETCH;
  if (owner_kind == OP_ISLAND) wanted = OP_YIELD;
  if (owner_kind == OP_FUNCTION && op_only_block(owner).ptr) wanted = OP_RETURN;
  if (last != wanted) return fault(v, owner, "its body must end in %s", op_kind_name(wanted).data);
  return GRAPHFERRY_OK;
}

static graphferry_status check_op(verifier *v, MlirOperation op, op_kind kind, op_kind parent) {
  if (kind == OP_OTHER && parent == OP_GRAPH && op_is_unwrapped(v->tables, op))
    return check_operands(v, op, OP_ISLAND);
  if (kind == OP_OTHER && span_starts_with(op_name_of(op), "tf_executor."))
    return fault(v, op, "the tf_executor dialect has no such op");
  TRY(check_placement(v, op, kind, parent));
  TRY(check_operands(v, op, kind));
  tfg_kind in_tfg = kind == OP_OTHER ? tfg_kind_of(op) : TFG_NONE;
  if (in_tfg) TRY(check_tfg_op(v, op, in_tfg, parent));
  if (kind == OP_FUNCTION) TRY(check_function(v, op));
  if (kind == OP_CALL) TRY(check_call(v, op));
  if (kind >= OP_GRAPH) TRY(check_executor_op(v, op, kind));
  bool is_registered = mlirOperationGetTypeID(op).ptr;
  v->left_to_mlir += (is_registered && kind != OP_CALL) || mlirOperationGetNumSuccessors(op);
  intptr_t regions = mlirOperationGetNumRegions(op);
  if (!regions) return GRAPHFERRY_OK;
  if (v->depth == MAX_REGION_DEPTH) {
    (void)fault(v, op, "regions nest more than %d deep", MAX_REGION_DEPTH);
    return GRAPHFERRY_TOO_LARGE;
  }
  size_t left_before = v->left_to_mlir, inner_graphs = v->plain_graphs.count;
  MlirOperation isolated = v->isolated;
  bool was_in_tfg = v->in_tfg, starts_tfg = in_tfg == TFG_GRAPH || in_tfg == TFG_FUNCTION;
  if (kind == OP_FUNCTION || kind == OP_MODULE || starts_tfg) v->isolated = op;
  v->in_tfg = in_tfg != TFG_NONE;
  v->depth++;
  for (intptr_t i = 0; i < regions; i++)
    FOR_EACH_BLOCK (block, mlirOperationGetRegion(op, i)) TRY(check_block(v, block, op, kind));
  v->depth--;
  v->isolated = isolated;
  v->in_tfg = was_in_tfg;
  if (is_registered || regions > 1 || kind == OP_ISLAND || v->left_to_mlir != left_before)
    return GRAPHFERRY_OK;
  v->plain_graphs.count = inner_graphs;
  plain_graph graph = {.region = mlirOperationGetRegion(op, 0)};
  TRY_ALLOC(v->error, VECTOR_PUSH(v->memory, &v->plain_graphs, graph));
  return GRAPHFERRY_OK;
}

/* MLIR takes several times as long as we do to walk a graph, and we have checked all that it would.
 * So it sees the module with those graphs empty. */
static graphferry_status check_outline_with_mlir(const verifier *v, MlirOperation module) {
  plain_graph *graphs = v->plain_graphs.items;
  for (size_t i = 0; i < v->plain_graphs.count; i++) {
    graphs[i].aside = mlirRegionCreate();
    mlirRegionTakeBody(graphs[i].aside, graphs[i].region);
  }
  diagnostic_capture capture;
  MlirOperation invalid = find_invalid_op(v->memory, module, &capture);
  for (size_t i = 0; i < v->plain_graphs.count; i++) {
    mlirRegionTakeBody(graphs[i].region, graphs[i].aside);
    mlirRegionDestroy(graphs[i].aside);
  }
  return invalid.ptr ? fault(v, invalid, "%s", capture.message) : GRAPHFERRY_OK;
}

graphferry_status module_verify(MlirModule module, side_tables *tables, graphferry_error *error) {
  SCOPED_ARENA scratch = arena_create();
  verifier v = {.memory = scratch,
                .tables = tables,
                .error = error,
                .tfg_control = tfg_control_type(mlirModuleGetContext(module)),
                .types = executor_types_of(mlirModuleGetContext(module))};
  TRY_ALLOC(error, v.memory);
  MlirOperation op = v.isolated = mlirModuleGetOperation(module);
  TRY(check_op(&v, op, OP_MODULE, OP_OTHER));
  return check_outline_with_mlir(&v, op);
}
