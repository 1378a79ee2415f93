/* The main graph gets a variable for each global tensor, and a copy of each exported function.
 * Tensors keep their names where they can, since programs often have those written in. */
#include "graph/graph_def.h"
#include "graph/resolve.h"
#include "graph/validate.h"
#include "models/build.h"
#include "models/exports/assembler.h"
#include "models/variables.h"
#include "transforms/prune.h"
#include "transforms/replace_op.h"

typedef struct assembly {
  assembler build;
  graphferry_error *error;
  inlining inlined;
  pointer_map nodes; /* By model_global: its VarHandleOp, or the Const that is fed its path. */
  pointer_map asset_reads; /* By model_global: what gives a signature that path. */
  string_map placeholders; /* By the tensor that they stand for. */
  name_pool shared_names;
  graph_node *initialized;      /* Waits for all that the init op does so far. May be NULL. */
  VECTOR(TensorInfo *) outputs; /* One for each result of the main function. */
  bool reads_checkpoint;
} assembly;

static graph_function *function_of(const assembly *job, const exported_function *exported) {
  return graph_find_function(job->build.graph, exported->name);
}

/* Keeps global tensors apart from variables that a function opens by name. And tf.saved_model.load
 * gives each HashTableV2 node a table of its own, unless it shares by node name. */
static void note_shared_names(assembly *job) {
  assembler *build = &job->build;
  for (size_t id = 1; id < build->graph->functions.count; id++) {
    const node_list *nodes = &build->graph->functions.items[id]->nodes;
    for (size_t i = 0; i < nodes->count; i++) {
      graph_node *node = nodes->items[i];
      span name = attr_as_string(attr_find(node->attrs, "shared_name"));
      if (!name.size) continue;
      const char *kept = arena_text(build->memory, name);
      assembler_require(build, kept && name_pool_reserve(&job->shared_names, kept));
      if (node_has_trait(node, TRAIT_STATIC_TABLE))
        assembler_set(build, node, "use_node_name_sharing", attr_bool(build->memory, true));
    }
  }
}

static graph_node *add_variable(assembly *job, const char *name, value_type type) {
  assembler *build = &job->build;
  graph_node *node = assembler_add(build, build->main, name, "VarHandleOp");
  const char *shared_name = name_pool_take(&job->shared_names, node->name);
  assembler_set(build, node, "dtype", attr_type(build->memory, type.dtype));
  assembler_set(build, node, "shape", attr_shape(build->memory, type.shape));
  assembler_set(build, node, "shared_name",
                shared_name ? attr_string(build->memory, span_of(shared_name)) : NULL);
  return node;
}

static void add_global(assembly *job, const model_global *global) {
  assembler *build = &job->build;
  graph_node *node;
  if (global->value) {
    node = add_variable(job, global->symbol, global->type);
  } else {
    bool is_checkpoint = global_is_checkpoint(global);
    const char *file = global->asset.name + (is_checkpoint ? 0 : strlen("assets/"));
    node = assembler_add_strings(build, is_checkpoint ? "save/Const" : "asset_path",
                                 (name_list){&file, 1, 1}, true);
    model_asset asset = {file, assembler_tensor(build, node, 0)};
    assembler_require(build,
                      is_checkpoint || meta_graph_add_asset(build->memory, build->meta, asset));
  }
  assembler_require(build, pointer_map_put(build->memory, &job->nodes, global, node));
}

static void extend_init_op(assembly *job, graph_node *step) {
  graph_node *both = assembler_add(&job->build, job->build.main, "init_op", "NoOp");
  assembler_control(&job->build, both, job->initialized);
  assembler_control(&job->build, both, step);
  job->initialized = both;
}

static graph_node *read_asset(assembly *job, const model_global *asset) {
  assembler *build = &job->build;
  graph_node *read = pointer_map_get(&job->asset_reads, asset);
  if (read) return read;
  const char *name = name_pool_take(&job->shared_names, "asset_path/variable");
  graph_node *variable = assembler_add(build, build->main, name, "NoOp");
  graph_node *assign = assembler_add(build, build->main, "asset_path/assign", "NoOp");
  read = assembler_add(build, build->main, "asset_path/read", "NoOp");
  assembler_require(build, asset_keep_in_variable(build->graph, pointer_map_get(&job->nodes, asset),
                                                  variable, assign, read));
  extend_init_op(job, assign);
  assembler_require(build, pointer_map_put(build->memory, &job->asset_reads, asset, read));
  return read;
}

/* The nodes for the function's arguments, of which the inputs are still to be filled in. */
static graph_node **bind_arguments(assembly *job, const exported_function *exported) {
  graph_node **arguments =
      ARENA_ARRAY(job->build.memory, graph_node *, exported->inputs.count + exported->bound.count);
  if (!assembler_require(&job->build, arguments)) return NULL;
  for (size_t i = 0; i < exported->bound.count; i++) {
    const model_global *global = exported->bound.items[i];
    arguments[exported->inputs.count + i] = global->value || exported->initializer_type
                                                ? pointer_map_get(&job->nodes, global)
                                                : read_asset(job, global);
  }
  return arguments;
}

static bool binds_checkpoint(const exported_function *exported) {
  for (size_t i = 0; i < exported->bound.count; i++)
    if (global_is_checkpoint(exported->bound.items[i])) return true;
  return false;
}

/* The module has no saver, so a call of this one fails for want of its tensor. */
static graphferry_status use_as_restore_op(assembly *job, const exported_function *exported,
                                           const graph_node *done) {
  assembler *build = &job->build;
  if (build->meta->saver_def)
    return error_set(job->error, GRAPHFERRY_UNSUPPORTED,
                     "function '%s' reads the checkpoint, which global tensors or another function "
                     "stand for already",
                     exported->name);
  SaverDef *saver = build->meta->saver_def = message_new(build->memory, &saver_def__descriptor);
  TRY_ALLOC(job->error, saver);
  for (size_t i = 0; i < exported->bound.count; i++)
    if (global_is_checkpoint(exported->bound.items[i]))
      saver->filename_tensor_name = (char *)assembler_tensor(
          build, pointer_map_get(&job->nodes, exported->bound.items[i]), 0);
  saver->save_tensor_name = "save/unavailable:0";
  saver->restore_op_name = (char *)done->name;
  saver->version = SAVER_DEF__FORMAT__V2;
  job->reads_checkpoint = true;
  return GRAPHFERRY_OK;
}

/* Whether the node starts as soon as the function does. Nodes that only name a resource may be
 * shared with signatures, which must not run the init op. */
static bool starts_function(const graph_node *node) {
  if (node->kind == NODE_ARGUMENT || node_makes_resource(node)) return false;
  for (size_t i = 0; i < node->inputs.count; i++)
    if (node->inputs.items[i].node->kind != NODE_ARGUMENT &&
        !node_makes_resource(node->inputs.items[i].node))
      return false;
  return true;
}

static graphferry_status add_initializer(assembly *job, const exported_function *exported) {
  assembler *build = &job->build;
  const graph_function *function = function_of(job, exported);
  if (!function->control_results.count) return GRAPHFERRY_OK;
  graph_node **arguments = bind_arguments(job, exported), *done;
  graph_node **copies =
      arguments ? assembler_inline(build, &job->inlined, function, arguments, &done) : NULL;
  TRY_ALLOC(job->error, copies);
  if (binds_checkpoint(exported)) return use_as_restore_op(job, exported, done);
  for (size_t id = 0; id < function_size(function); id++) {
    const graph_node *node = function_node(function, id);
    if (starts_function(node) &&
        (!node->controls.count || node_makes_resource(*node->controls.items)))
      assembler_control(build, copies[id], job->initialized);
  }
  extend_init_op(job, done);
  return GRAPHFERRY_OK;
}

static const TensorProto *find_default(const SignatureDef *details, const char *key) {
  for (size_t i = 0; details && i < details->n_defaults; i++)
    if (text_equal(details->defaults[i]->key, key)) return details->defaults[i]->value;
  return NULL;
}

static const char *node_name_of(arena *memory, const char *tensor) {
  return arena_text(memory, tensor_node_name(tensor));
}

/* Signatures that name one tensor share its Placeholder, if they agree on it. */
static graph_node *add_input(assembly *job, const exported_function *signature, size_t index) {
  assembler *build = &job->build;
  arena *memory = build->memory;
  const exported_value *input = &signature->inputs.items[index];
  value_type type = *function_of(job, signature)->arguments.items[index]->outputs;
  const char *key = input->path.items->key;
  const TensorProto *fallback = find_default(signature->details, key);
  graph_node *node =
      input->tensor ? string_map_get(&job->placeholders, span_of(input->tensor)) : NULL;
  const AttrValue *dtype = attr_type(memory, dtype_base(type.dtype)),
                  *dims = attr_shape(memory, type.shape);
  if (node && dtype && dims && !fallback && attr_equal(node_attr(node, "dtype"), dtype) &&
      attr_equal(node_attr(node, "shape"), dims))
    return node;
  const char *name = input->tensor
                         ? node_name_of(memory, input->tensor)
                         : arena_format(memory, "%s_%s", *signature->exported_names.items, key);
  node =
      assembler_add(build, build->main, name, fallback ? "PlaceholderWithDefault" : "Placeholder");
  assembler_set(build, node, "dtype", dtype);
  assembler_set(build, node, "shape", dims);
  if (fallback) {
    graph_node *value =
        assembler_add(build, build->main, arena_format(memory, "%s/default", node->name), "Const");
    assembler_require(build,
                      node_replace_with_const(build->graph, value, fallback->dtype, fallback));
    assembler_input(build, node, value, 0);
  } else if (input->tensor) {
    assembler_require(build,
                      string_map_put(memory, &job->placeholders, span_of(input->tensor), node));
  }
  return node;
}

static graph_edge add_output(assembly *job, const exported_function *signature, size_t index,
                             graph_node *const *copies, graph_node *done) {
  assembler *build = &job->build;
  const exported_value *output = &signature->outputs.items[index];
  const graph_result *result = &function_of(job, signature)->results.items[index];
  graph_edge source = {.node = copies[result->source.node->id], .port = result->source.port};
  if (!done && output->tensor &&
      text_equal(output->tensor, assembler_tensor(build, source.node, source.port)))
    return source;
  const char *name = output->tensor
                         ? node_name_of(build->memory, output->tensor)
                         : arena_format(build->memory, "%s/%s", *signature->exported_names.items,
                                        output->path.items->key);
  graph_node *node = assembler_add(build, build->main, name, "Identity");
  assembler_require(build,
                    node_replace_with_identity(build->graph, node, source, result_dtype(result)));
  assembler_control(build, node, done);
  return (graph_edge){.node = node};
}

static graphferry_status add_signature(assembly *job, const exported_function *signature,
                                       graph_node **arguments) {
  assembler *build = &job->build;
  arena *memory = build->memory;
  const graph_function *function = function_of(job, signature);
  const SignatureDef *details = signature->details;
  graph_node *done, **copies = assembler_inline(build, &job->inlined, function, arguments, &done);
  SignatureDef *def =
      meta_graph_add_signature(memory, build->meta, *signature->exported_names.items,
                               details ? details->method_name : PREDICT_METHOD);
  TRY_ALLOC(job->error, copies && def);
  for (size_t i = 0; i < signature->inputs.count; i++) {
    signature_tensor input = {signature->inputs.items[i].path.items->key,
                              assembler_tensor(build, arguments[i], 0),
                              *function->arguments.items[i]->outputs};
    TRY_ALLOC(job->error, signature_add(memory, def, false, input));
  }
  for (size_t i = 0; i < signature->outputs.count; i++) {
    graph_result result = {.name = "", .source = add_output(job, signature, i, copies, done)};
    signature_tensor output = {signature->outputs.items[i].path.items->key,
                               assembler_tensor(build, result.source.node, result.source.port),
                               edge_type(function->results.items[i].source)};
    output.type.dtype = result_dtype(&function->results.items[i]);
    TRY_ALLOC(job->error, signature_add(memory, def, true, output) &&
                              VECTOR_PUSH(memory, &build->main->results, result) &&
                              VECTOR_PUSH(memory, &job->outputs, def->outputs[i]->value));
  }
  for (size_t i = 1; i < signature->exported_names.count; i++) {
    TRY_ALLOC(job->error, meta_graph_add_signature(memory, build->meta,
                                                   signature->exported_names.items[i], ""));
    build->meta->signature_def[build->meta->n_signature_def - 1]->value = def;
  }
  if (!details) return GRAPHFERRY_OK;
  def->defaults = details->defaults;
  def->n_defaults = details->n_defaults;
  TRY(signature_join_composites(memory, details->inputs, details->n_inputs, def->inputs,
                                &def->n_inputs, job->error));
  return signature_join_composites(memory, details->outputs, details->n_outputs, def->outputs,
                                   &def->n_outputs, job->error);
}

/* A server knows nothing but signatures, so each exported function gets one. */
static graphferry_status list_signatures(assembly *job, exported_functions *out) {
  assembler *build = &job->build;
  for (size_t i = 0; i < build->exports->functions.count; i++) {
    exported_function *exported = build->exports->functions.items[i];
    if (exported->initializer_type || exported->is_private) continue;
    exported_function *signature = arena_copy(build->memory, exported, sizeof *exported);
    TRY_ALLOC(job->error, signature &&
                              signature_make_keys(build->memory, &signature->inputs,
                                                  function_of(job, exported)) &&
                              signature_make_keys(build->memory, &signature->outputs, NULL) &&
                              VECTOR_PUSH(build->memory, out, signature));
    if (build->has_objects) assembler_wrap(build, signature, true);
  }
  TRY_ALLOC(job->error, !build->failed);
  return GRAPHFERRY_OK;
}

static graphferry_status fill_main(assembly *job, const exported_functions *signatures) {
  assembler *build = &job->build;
  const model_exports *exports = build->exports;
  graph_node ***inputs = ARENA_ARRAY(build->memory, graph_node **, signatures->count);
  TRY_ALLOC(job->error, inputs);
  for (size_t i = 0; i < signatures->count; i++) {
    const exported_function *signature = signatures->items[i];
    TRY_ALLOC(job->error,
              inputs[i] = ARENA_ARRAY(build->memory, graph_node *, signature->inputs.count));
    for (size_t k = 0; k < signature->inputs.count; k++)
      inputs[i][k] = add_input(job, signature, k);
  }
  for (size_t i = 0; i < exports->globals.count; i++) add_global(job, exports->globals.items[i]);
  TRY_ALLOC(job->error, !build->failed);
  for (size_t i = 0; i < signatures->count; i++) {
    const exported_function *signature = signatures->items[i];
    graph_node **arguments = bind_arguments(job, signature);
    TRY_ALLOC(job->error, arguments);
    memcpy((void *)arguments, (void *)inputs[i], signature->inputs.count * sizeof *arguments);
    TRY_AT(job->error, add_signature(job, signature, arguments), "signature '%s'",
           *signature->exported_names.items);
  }
  TRY(assemble_saver(build, &job->nodes, job->error));
  for (size_t i = 0; i < exports->functions.count; i++)
    if (exports->functions.items[i]->initializer_type)
      TRY(add_initializer(job, exports->functions.items[i]));
  if (job->initialized)
    assembler_require(build,
                      meta_graph_set_init_op(build->memory, build->meta, job->initialized->name));
  return GRAPHFERRY_OK;
}

/* A signature tells the shapes of its outputs, which the module need not. */
static graphferry_status finish_graph(assembly *job) {
  assembler *build = &job->build;
  const SavedObjectGraph *objects = build->meta->object_graph_def;
  name_list kept = {0};
  for (size_t i = 0; objects && i < objects->n_concrete_functions; i++)
    TRY_ALLOC(job->error, VECTOR_PUSH(build->memory, &kept, objects->concrete_functions[i]->key));
  TRY_ALLOC(job->error, !build->failed && graph_reach_functions(build->graph, kept));
  build->main->has_unique_names = false;
  TRY(graph_resolve(build->graph, job->error));
  TRY(graph_prune_library(build->graph, job->error));
  TRY(graph_validate(build->graph, NULL, job->error));
  const value_type *types = infer_result_types(build->memory, build->graph);
  TRY_ALLOC(job->error, types);
  for (size_t i = 0; i < job->outputs.count; i++)
    if (job->outputs.items[i]->tensor_shape->unknown_rank)
      TRY_ALLOC(job->error, job->outputs.items[i]->tensor_shape =
                                shape_to_proto(build->memory, types[i].shape));
  build->main->attrs = (attr_map){0};
  build->main->results.count = 0;
  build->graph->validated = false; /* Nobody has heard its warnings. */
  return GRAPHFERRY_OK;
}

static bool hold_files(const assembly *job, graphferry_model *model) {
  const assembler *build = &job->build;
  model->held_values = build->values;
  for (size_t i = 0; i < build->values.count; i++)
    if (!string_map_put(build->memory, &model->held_values_by_key,
                        span_of(build->values.items[i].key), build->values.items[i].tensor))
      return false;
  for (size_t i = 0; i < build->exports->globals.count; i++) {
    const model_global *global = build->exports->globals.items[i];
    if (!global->value && !string_map_put(build->memory, &model->held_files,
                                          span_of(global->asset.name), &global->asset))
      return false;
  }
  return true;
}

graphferry_status model_assemble(model_exports *exports, const char *prefix, graphferry_model **out,
                                 graphferry_error *error) {
  arena *memory = exports->graph->memory;
  assembly job = {.build = {.memory = memory,
                            .exports = exports,
                            .graph = exports->graph,
                            .main = graph_main(exports->graph),
                            .names.memory = memory,
                            .dummy = {.name = "", .op = "", .device = ""}},
                  .error = error,
                  .inlined.frames.memory = memory,
                  .shared_names.memory = memory};
  assembler *build = &job.build;
  TRY_ALLOC(error, build->meta = meta_graph_create(memory, exports->tags));
  for (size_t i = 0; i < exports->functions.count; i++)
    build->has_objects |= !exports->functions.items[i]->is_signature &&
                          !exports->functions.items[i]->initializer_type;
  for (size_t i = 0; i < exports->globals.count; i++)
    build->has_objects |= exports->globals.items[i]->exported_names.count > 0;
  note_shared_names(&job);
  exported_functions signatures = {0};
  TRY(list_signatures(&job, &signatures));
  TRY(fill_main(&job, &signatures));
  /* tf.saved_model.load runs no restore op of a model with an object graph. */
  if (build->has_objects && !job.reads_checkpoint) TRY(assemble_objects(build, &signatures, error));
  TRY(finish_graph(&job));
  TRY(model_create(build->graph, build->meta, out, error));
  TRY_ALLOC(error, hold_files(&job, *out));
  build->graph->is_of_model = true;
  if (!job.reads_checkpoint) return GRAPHFERRY_OK;
  (*out)->checkpoint = prefix;
  model_note_checkpoint(*out);
  if ((*out)->has_checkpoint) return GRAPHFERRY_OK;
  return error_set(error, GRAPHFERRY_IO_FAILED,
                   "the module restores its variables from '%s', which is missing; give the "
                   "SavedModel that it came from as `model_folder`",
                   prefix);
}
