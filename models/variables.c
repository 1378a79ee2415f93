#include "models/variables.h"

#include "graph/signature.h"
#include "transforms/effects.h"

/* The shared_name with which each run of the op makes a new, private resource. */
static const char anonymous[] = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";

bool variable_is_ref(const graph_node *node) {
  return node_has_trait(node, TRAIT_REF_VARIABLE);
}

bool node_is_variable(const graph_node *node) {
  return variable_is_ref(node) ||
         (node_has_trait(node, TRAIT_RESOURCE_VARIABLE) &&
          !span_is(attr_as_string(node_attr(node, "shared_name")), anonymous));
}

bool node_makes_resource(const graph_node *node) {
  return node_has_trait(node, TRAIT_DENSE_TABLE) ||
         (node->kind == NODE_OP && !node->inputs.count && node_is_stateful(node));
}

bool node_is_resource(const graph_node *node) {
  return node_makes_resource(node) && node->output_count &&
         (node->outputs->dtype == DT(RESOURCE) || dtype_is_ref(node->outputs->dtype));
}

bool variable_type(arena *memory, const graph_node *node, value_type *out) {
  const TensorShapeProto *declared = attr_as_shape(node_attr(node, "shape"));
  *out = (value_type){.dtype = attr_as_type(node_attr(node, "dtype"))};
  /* The older op spells an unknown shape as a scalar. */
  if (!declared || (text_equal(node->op, "Variable") && !declared->n_dim)) return true;
  return shape_from_proto(memory, declared, &out->shape);
}

const char *resource_key(arena *memory, const graph_node *node) {
  span container = attr_as_string(node_attr(node, "container"));
  span name = attr_as_string(node_attr(node, "shared_name"));
  writer key = {0};
  writer_format(&key, "%d %zu ", variable_is_ref(node), container.size);
  writer_span(&key, container);
  writer_span(&key, name.size ? name : span_of(node->name));
  return writer_take(&key, memory);
}

bool resource_spell_name(arena *memory, graph_node *node) {
  if (!node_makes_resource(node) || !node->info || !op_find_attr(node->info->def, "shared_name") ||
      attr_as_string(node_attr(node, "shared_name")).size)
    return true;
  return attr_set(memory, &node->attrs, "shared_name", attr_string(memory, span_of(node->name)));
}

bool table_make_lasting(graph_node *node) {
  static const char *const pairs[][2] = {
      {"AnonymousHashTable", "HashTableV2"},
      {"AnonymousMutableHashTable", "MutableHashTableV2"},
      {"AnonymousMutableHashTableOfTensors", "MutableHashTableOfTensorsV2"},
      {"AnonymousMutableDenseHashTable", "MutableDenseHashTableV2"},
  };
  for (size_t i = 0; i < COUNT_OF(pairs); i++) {
    if (!text_equal(node->op, pairs[i][0])) continue;
    node->op = pairs[i][1];
    return true;
  }
  return false;
}

/* The argument that an input belongs to, or NULL. */
static const ArgDef *find_arg(const graph_node *node, size_t input) {
  if (!node->info) return NULL;
  const OpDef *def = node->info->def;
  for (size_t i = 0, length; i < def->n_input_arg; i++) {
    const ArgDef *arg = def->input_arg[i];
    if (!signature_length(def, arg, node->attrs, &length)) return NULL;
    if (input < length) return arg;
    input -= length;
  }
  return NULL;
}

typedef struct use_row {
  const char *op;
  variable_use use;
} use_row;

static const use_row uses_of_refs[] = {
    {"IsVariableInitialized", {USE_READ, "Const", 0}},
    {"RefIdentity", {USE_FORWARD, "Identity", 0}},
    {"RefSwitch", {USE_FORWARD, "Switch", 0}},
    {"RefMerge", {USE_FORWARD, "Merge", 0}},
    {"RefEnter", {USE_FORWARD, "Enter", 0}},
    {"RefExit", {USE_FORWARD, "Exit", 0}},
    {"RefNextIteration", {USE_FORWARD, "NextIteration", 0}},
};

static const use_row uses_of_handles[] = {
    {"ReadVariableOp", {USE_READ, "Identity", 0}},
    {"DisableCopyOnRead", {USE_READ, "Identity", 0}},
    {"_ReadVariablesOp", {USE_READ, "IdentityN", 0}},
    {"ResourceGather", {USE_READ, "GatherV2", 0}},
    {"ResourceGatherNd", {USE_READ, "GatherNd", 0}},
    {"VariableShape", {USE_READ, "Shape", 0}},
    {"VarIsInitializedOp", {USE_READ, "Const", 0}},
    {"Identity", {USE_FORWARD, "Identity", 0}},
    {"IdentityN", {USE_FORWARD, "IdentityN", 0}},
    {"Cast", {USE_FORWARD, "Cast", 0}}, /* TensorFlow's MLIR has it forget the type of the value. */
    {"StopGradient", {USE_FORWARD, "StopGradient", 0}},
    {"Switch", {USE_FORWARD, "Switch", 0}},
    {"_SwitchN", {USE_FORWARD, "_SwitchN", 0}},
    {"Merge", {USE_FORWARD, "Merge", 0}},
    {"Enter", {USE_FORWARD, "Enter", 0}},
    {"Exit", {USE_FORWARD, "Exit", 0}},
    {"NextIteration", {USE_FORWARD, "NextIteration", 0}},
    {"PartitionedCall", {USE_CALL, NULL, 0}},
    {"StatefulPartitionedCall", {USE_CALL, NULL, 0}},
    {"BatchFunction", {USE_CALL, NULL, 0}},
};

variable_use variable_use_of(const graph_node *user, size_t input, bool is_ref) {
  const use_row *rows = is_ref ? uses_of_refs : uses_of_handles;
  size_t row_count = is_ref ? COUNT_OF(uses_of_refs) : COUNT_OF(uses_of_handles);
  if (is_ref) {
    const ArgDef *arg = find_arg(user, input);
    if (user->callee || (arg && !arg->is_ref)) return (variable_use){.kind = USE_VALUE};
  } else if (user->kind == NODE_CALL || user->kind == NODE_WHILE) {
    return (variable_use){.kind = USE_CALL};
  } else if (user->kind == NODE_IF || user->kind == NODE_CASE) {
    return (variable_use){.kind = input ? USE_CALL : USE_UNKNOWN, .first_passed = 1};
  }
  for (size_t i = 0; i < row_count; i++)
    if (text_equal(user->op, rows[i].op)) return rows[i].use;
  bool writes = is_ref ? user->info != NULL
                       : node_has_trait(user, TRAIT_UPDATES_VARIABLE) ||
                             node_has_trait(user, TRAIT_OPTIMIZER_STEP);
  return (variable_use){.kind = writes ? USE_WRITE : USE_UNKNOWN};
}
