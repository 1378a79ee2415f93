/* Works out what each variable holds once the model is loaded, by following the assignments of
 * the restore op and the init ops. */
#include <inttypes.h>

#include "graph/graph_def.h"
#include "graph/order.h"
#include "models/freeze/freezer.h"
#include "models/variables.h"
#include "proto/wire.h"
#include "transforms/effects.h"
#include "transforms/replace_op.h"

static bool hands_on_first_input(const graph_node *node) {
  if (!node->inputs.count || node->kind == NODE_MERGE || node->kind == NODE_NEXT_ITERATION ||
      node_has_trait(node, TRAIT_IDENTITY_N))
    return false;
  return (node_has_trait(node, TRAIT_ASSIGNS) && node->output_count) ||
         variable_use_of(node, 0, true).kind == USE_FORWARD ||
         variable_use_of(node, 0, false).kind == USE_FORWARD;
}

graph_edge load_trace_origin(const load_trace *trace, graph_edge edge) {
  return trace->origins[edge.node->id].node ? trace->origins[edge.node->id] : edge;
}

bool load_trace_make(const freezer *freeze, load_trace *out) {
  size_t size = function_size(freeze->main);
  for (size_t stage = 0; stage < STAGE_COUNT; stage++) {
    if (!(out->runs[stage] = ARENA_ARRAY(freeze->scratch, bool, size))) return false;
    out->runs[stage][freeze->stages[stage]->id] = true;
    if (!graph_mark_dependencies(freeze->scratch, freeze->main, out->runs[stage])) return false;
  }
  out->origins = ARENA_ARRAY(freeze->scratch, graph_edge, size);
  out->crosses_v1_flow = ARENA_ARRAY(freeze->scratch, bool, size);
  node_list order = {0};
  if (!out->origins || !out->crosses_v1_flow ||
      !graph_sort(freeze->scratch, freeze->main, &order, NULL))
    return false;
  for (size_t i = 0; i < order.count; i++) {
    const graph_node *node = order.items[i];
    if (!hands_on_first_input(node)) continue;
    out->origins[node->id] = load_trace_origin(out, node->inputs.items[0]);
    out->crosses_v1_flow[node->id] =
        node_is_v1_control_flow(node) || out->crosses_v1_flow[node->inputs.items[0].node->id];
  }
  return true;
}

static bool collect_variables(freezer *freeze) {
  string_map by_key = {0};
  for (size_t i = 0; i < freeze->main->nodes.count; i++) {
    graph_node *node = freeze->main->nodes.items[i];
    if (!node_is_variable(node)) continue;
    const char *key = resource_key(freeze->scratch, node);
    void **slot = key ? string_map_slot(freeze->scratch, &by_key, span_of(key)) : NULL;
    if (!slot) return false;
    if (!*slot) {
      variable *added = *slot = ARENA_NEW(freeze->scratch, variable);
      if (!added) return false;
      *added = (variable){.name = node->name, .node = node, .is_ref = variable_is_ref(node)};
      if (!variable_type(freeze->graph->memory, node, &added->type) ||
          !VECTOR_PUSH(freeze->scratch, &freeze->variables, added))
        return false;
    }
    if (!pointer_map_put(freeze->scratch, &freeze->variable_of, node, *slot)) return false;
  }
  return true;
}

static const saved_value *saved_source(const freezer *freeze, const load_trace *trace,
                                       const graph_node *assignment) {
  graph_edge value = assignment->inputs.items[1];
  if (trace->crosses_v1_flow[value.node->id]) return NULL;
  return pointer_map_get(&freeze->saved_of, load_trace_origin(trace, value).node);
}

static bool restore_alike(const saved_value *a, const saved_value *b) {
  return a && b && span_equal(a->key, b->key) && span_equal(a->slice, b->slice);
}

/* Records that loading runs `user`, which takes the variable as input number `input`. */
static bool note_use(freezer *freeze, const load_trace *trace, graph_node *user, size_t input,
                     variable *used) {
  use_kind kind = variable_use_of(user, input, used->is_ref).kind;
  if (kind == USE_VALUE || kind == USE_READ || (kind == USE_FORWARD && hands_on_first_input(user)))
    return true;
  load_stage stage = trace->runs[STAGE_INIT][user->id] ? STAGE_INIT : STAGE_RESTORE;
  bool assigns = node_has_trait(user, TRAIT_ASSIGNS) && input == 0 && user->inputs.count == 2 &&
                 !trace->crosses_v1_flow[user->inputs.items[0].node->id];
  if (assigns && (!used->assignment || stage > used->stage)) {
    used->assignment = user;
    used->stage = stage;
    return true;
  }
  if (assigns &&
      (stage < used->stage || restore_alike(saved_source(freeze, trace, user),
                                            saved_source(freeze, trace, used->assignment))))
    return true;
  used->fault = arena_format(freeze->scratch,
                             "loading the model runs node '%s' (%s), which may change it in a way "
                             "that a constant cannot stand for",
                             user->name, user->op);
  return used->fault != NULL;
}

static bool follow_loading(freezer *freeze, const load_trace *trace) {
  for (size_t i = 0; i < freeze->main->nodes.count; i++) {
    graph_node *node = freeze->main->nodes.items[i];
    if (!trace->runs[STAGE_RESTORE][node->id] && !trace->runs[STAGE_INIT][node->id]) continue;
    for (size_t k = 0; k < node->inputs.count; k++) {
      variable *used = pointer_map_get(&freeze->variable_of,
                                       load_trace_origin(trace, node->inputs.items[k]).node);
      if (used && !note_use(freeze, trace, node, k, used)) return false;
    }
  }
  return true;
}

/* Maps node names to the Partition of each partitioned variable. */
static graphferry_status index_partitions(const freezer *freeze, string_map *out) {
  const CollectionDef *listed = meta_graph_collection(freeze->model->meta, "variables");
  for (size_t i = 0; listed && listed->bytes_list && i < listed->bytes_list->n_value; i++) {
    ProtobufCMessage *message;
    TRY(wire_decode(freeze->scratch, &variable_def__descriptor,
                    span_of_bytes(listed->bytes_list->value[i]), &message, freeze->error));
    const VariableDef *def = (const VariableDef *)message;
    TRY_ALLOC(freeze->error,
              string_map_put(freeze->scratch, out, tensor_node_name(def->variable_name),
                             def->save_slice_info_def));
  }
  return GRAPHFERRY_OK;
}

/* For a model without a saver, TensorFlow makes one that goes by the variables' names. */
static bool restore_by_name(freezer *freeze, variable *target,
                            const VariableDef__SaveSliceInfo *part) {
  writer text = {0};
  for (size_t i = 0; part && i < part->n_full_shape; i++)
    writer_format(&text, "%" PRId64 " ", part->full_shape[i]);
  for (size_t i = 0; part && i < part->n_var_offset && i < part->n_var_shape; i++)
    writer_format(&text, "%s%" PRId64 ",%" PRId64, i ? ":" : "", part->var_offset[i],
                  part->var_shape[i]);
  const char *slice = writer_take(&text, freeze->scratch);
  return slice &&
         freezer_add_saved(freeze, (saved_value){
                                       .node = target->node,
                                       .dtype = target->type.dtype,
                                       .key = span_of(part ? part->full_name : target->name),
                                       .slice = span_of(slice),
                                       .owner = target,
                                   });
}

/* The restore op may miss a variable of the object graph, as it misses all of a Keras 3 model that
 * tf.saved_model.save wrote. */
static bool restore_by_object(freezer *freeze, variable *target) {
  graphferry_error failure = {0};
  saved_value value = {
      .node = target->node, .dtype = target->type.dtype, .slice = span_of(""), .owner = target};
  graphferry_status status = object_graph_key(freeze->objects, target->node, &value.key, &failure);
  if (value.key.data) return freezer_add_saved(freeze, value);
  target->fault = status == GRAPHFERRY_OK
                      ? "it has no value: the model neither restores nor initializes it"
                      : arena_text(freeze->scratch, span_of(failure.message));
  return target->fault && status != GRAPHFERRY_NO_MEMORY &&
         node_replace_with_const(freeze->graph, target->node, target->type.dtype, NULL);
}

static bool give_value(freezer *freeze, const load_trace *trace, const bool *constant,
                       const string_map *partitions, variable *target) {
  const graph_node *assignment = target->fault ? NULL : target->assignment;
  if (assignment) {
    const saved_value *saved = saved_source(freeze, trace, assignment);
    graph_edge value = assignment->inputs.items[1];
    if (saved) {
      saved_value own = {target->node, target->type.dtype, saved->key, saved->slice,
                         target,       saved->fault};
      return freezer_add_saved(freeze, own);
    }
    if (constant[value.node->id])
      return node_replace_with_identity(freeze->graph, target->node, value, target->type.dtype);
    target->fault = "loading the model sets it to a value that is not constant";
  } else if (!target->fault && (!freeze->model->restore_op || freeze->model->restores_by_name)) {
    return restore_by_name(freeze, target, string_map_get(partitions, span_of(target->name)));
  } else if (!target->fault) {
    return restore_by_object(freeze, target);
  }
  return node_replace_with_const(freeze->graph, target->node, target->type.dtype, NULL);
}

/* The assignment has nothing left to do, but initializers may wait for it or read through it. */
static bool retire_assignment(freezer *freeze, const variable *target) {
  graph_node *assignment = target->assignment;
  if (!assignment || target->fault) return true;
  if (target->is_ref) {
    assignment->inputs.count = 1;
    assignment->op = "RefIdentity";
    assignment->attrs = (attr_map){0};
    return attr_set(freeze->graph->memory, &assignment->attrs, "T",
                    attr_type(freeze->graph->memory, target->type.dtype));
  }
  node_replace_op(assignment, "NoOp");
  return true;
}

/* Makes `node`, which shares its name with `first`, hand that one on. */
static bool join_alias(freezer *freeze, graph_node *node, const variable *first) {
  DataType dtype = first->is_ref ? first->type.dtype : DT(RESOURCE);
  if (!node_replace_with_identity(freeze->graph, node, (graph_edge){.node = first->node}, dtype))
    return false;
  if (first->is_ref) node->op = "RefIdentity";
  return true;
}

graphferry_status freezer_settle_variables(freezer *freeze, const load_trace *trace) {
  graphferry_error *error = freeze->error;
  const bool *constant = graph_mark_pure(freeze->scratch, freeze->main, true);
  TRY_ALLOC(error, constant && collect_variables(freeze) && follow_loading(freeze, trace));
  string_map partitions = {0};
  if (!freeze->model->restore_op) TRY(index_partitions(freeze, &partitions));
  for (size_t i = 0; i < freeze->variables.count; i++) {
    variable *target = freeze->variables.items[i];
    TRY_ALLOC(error, give_value(freeze, trace, constant, &partitions, target));
    target->node->device = ""; /* Often a parameter server's, which a constant does not need. */
  }
  for (size_t i = 0; i < freeze->variables.count; i++)
    TRY_ALLOC(error, retire_assignment(freeze, freeze->variables.items[i]));
  for (size_t id = 0; id < function_size(freeze->main); id++) {
    graph_node *node = function_node(freeze->main, id);
    const variable *named = pointer_map_get(&freeze->variable_of, node);
    if (named && named->node != node) TRY_ALLOC(error, join_alias(freeze, node, named));
  }
  return GRAPHFERRY_OK;
}
