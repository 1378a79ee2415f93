/* The saver of an assembled model, and the collection by which Python finds its variables. */
#include "models/build.h"
#include "models/exports/assembler.h"
#include "proto/field.h"
#include "proto/wire.h"

static graph_node *add_on_variable(assembler *build, graph_node *handle, const char *op,
                                   const model_global *global) {
  const char *role = text_equal(op, "ReadVariableOp") ? "Read" : "Restore";
  graph_node *node = assembler_add(
      build, build->main, arena_format(build->memory, "%s/%s/%s", handle->name, role, op), op);
  assembler_input(build, node, handle, 0);
  assembler_set(build, node, "dtype", attr_type(build->memory, global->type.dtype));
  return node;
}

static graphferry_status list_variable(assembler *build, CollectionDef__BytesList *list,
                                       graph_node *const nodes[3], graphferry_error *error) {
  VariableDef def = VARIABLE_DEF__INIT;
  def.variable_name = (char *)assembler_tensor(build, nodes[0], 0);
  def.snapshot_name = (char *)assembler_tensor(build, nodes[1], 0);
  def.initializer_name = (char *)nodes[2]->name;
  def.is_resource = true;
  span bytes;
  TRY(wire_encode_to_arena(build->memory, &def.base, &bytes, error));
  TRY_ALLOC(error, MESSAGE_APPEND(build->memory, list, value, bytes_of_span(bytes)));
  return GRAPHFERRY_OK;
}

graphferry_status assemble_saver(assembler *build, const pointer_map *handles,
                                 graphferry_error *error) {
  arena *memory = build->memory;
  name_list keys = {0}, slices = {0}, prefix = {0};
  VECTOR(value_type) types = {0};
  for (size_t i = 0; i < build->exports->globals.count; i++) {
    const model_global *global = build->exports->globals.items[i];
    if (!global->value) continue;
    const char *key = assembler_checkpoint_key(build, global);
    TRY_ALLOC(error,
              VECTOR_PUSH(memory, &keys, key) && VECTOR_PUSH(memory, &slices, "") &&
                  VECTOR_PUSH(memory, &types, global->type) &&
                  VECTOR_PUSH(memory, &build->values, (checkpoint_value){key, global->value}));
  }
  if (!keys.count) return GRAPHFERRY_OK;
  SaverDef *saver = build->meta->saver_def = message_new(memory, &saver_def__descriptor);
  CollectionDef *listed = meta_graph_add_collection(memory, build->meta, "variables");
  TRY_ALLOC(error, saver && listed && VECTOR_PUSH(memory, &prefix, "model") &&
                       (listed->bytes_list =
                            message_new(memory, &collection_def__bytes_list__descriptor)));

  graph_node *inputs[] = {assembler_add_strings(build, "save/Const", prefix, true),
                          assembler_add_strings(build, "save/tensor_names", keys, false),
                          assembler_add_strings(build, "save/shape_and_slices", slices, false)};
  graph_node *save = assembler_add(build, build->main, "save/SaveV2", "SaveV2");
  graph_node *restore = assembler_add(build, build->main, "save/RestoreV2", "RestoreV2");
  graph_node *restored = assembler_add(build, build->main, "save/restore_all", "NoOp");
  graph_node *saved = assembler_add(build, build->main, "save/control_dependency", "Identity");
  for (size_t i = 0; i < COUNT_OF(inputs); i++) {
    assembler_input(build, save, inputs[i], 0);
    assembler_input(build, restore, inputs[i], 0);
  }
  assembler_set(build, save, "dtypes", attr_dtype_list(memory, types.items, types.count));
  restore->attrs = save->attrs;
  assembler_input(build, saved, *inputs, 0);
  assembler_control(build, saved, save);
  assembler_set(build, saved, "T", attr_type(memory, DT(STRING)));
  uint32_t port = 0;
  for (size_t i = 0; i < build->exports->globals.count; i++) {
    const model_global *global = build->exports->globals.items[i];
    if (!global->value) continue;
    graph_node *handle = pointer_map_get(handles, global);
    graph_node *read = add_on_variable(build, handle, "ReadVariableOp", global);
    graph_node *assign = add_on_variable(build, handle, "AssignVariableOp", global);
    assembler_input(build, save, read, 0);
    assembler_input(build, assign, restore, port++);
    assembler_control(build, restored, assign);
    TRY(list_variable(build, listed->bytes_list, (graph_node *[]){handle, read, assign}, error));
  }
  saver->filename_tensor_name = (char *)assembler_tensor(build, *inputs, 0);
  saver->save_tensor_name = (char *)assembler_tensor(build, saved, 0);
  saver->restore_op_name = (char *)restored->name;
  saver->version = SAVER_DEF__FORMAT__V2;
  return GRAPHFERRY_OK;
}
