#include "dialect/spelling.h"
#include "formats/load.h"
#include "graph/declared_types.h"
#include "graph/graph_def.h"
#include "graph/signature.h"
#include "graph/validate.h"
#include "transforms/cut/cut.h"
#include "transforms/cut/feed_type.h"
#include "transforms/entry/arg_nodes.h"
#include "transforms/prune.h"
#include "transforms/shapes/shapes.h"
#include "translate/steps.h"

typedef struct preparation {
  graphferry_graph *graph;
  const graphferry_translate_options *options;
  graphferry_error *error;
} preparation;

/* Gives each input that is a LegacyFedInput, in `nodes`. */
static graphferry_status convert_legacy_fed_inputs(const preparation *job,
                                                   const graph_node **nodes) {
  graphferry_graph *graph = job->graph;
  string_map names;
  TRY_ALLOC(job->error, function_index_names(graph->memory, graph_main(graph), &names));
  for (size_t i = 0; i < job->options->cut.inputs.count; i++) {
    graph_node *node = string_map_get(&names, tensor_node_name(job->options->cut.inputs.items[i]));
    if (!node || !text_equal(node->op, "LegacyFedInput")) continue;
    nodes[i] = node;
    /* The op stays unknown, so that the flags can give its one output any type. */
    node->inputs.count = node->controls.count = 0;
    if (node->output_count > 1) node->output_count = 1;
  }
  return GRAPHFERRY_OK;
}

/* The flags may give a fed tensor another type than it has in the graph. */
static graphferry_status override_fed_types(const preparation *job, bool *any) {
  const graphferry_cut *cut = &job->options->cut;
  arena *memory = job->graph->memory;
  string_map names;
  TRY_ALLOC(job->error, function_index_names(memory, graph_main(job->graph), &names));
  for (size_t i = 0; i < cut->inputs.count && i < cut->input_types.count; i++) {
    span name;
    uint32_t port;
    value_type given = {0};
    tensor_name_split(span_of(cut->inputs.items[i]), &name, &port);
    graph_node *node = string_map_get(&names, name);
    /* Feeding reports what is wrong with a name or a type. */
    if (!node || port >= node->output_count ||
        feed_parse_type(memory, span_of(cut->input_types.items[i]), &given, NULL) !=
            GRAPHFERRY_OK ||
        dtype_base(given.dtype) == dtype_base(node->outputs[port].dtype) || node->outputs_unknown ||
        node->output_count > 1)
      continue;
    TRY_ALLOC(job->error, node->outputs = arena_copy(memory, node->outputs, sizeof *node->outputs));
    node->outputs->dtype = given.dtype;
    *any = true;
  }
  return GRAPHFERRY_OK;
}

/* The attribute that gives input `index` its type and nothing else one, as a Cast's SrcT does. */
static const char *attr_only_for_input(const graph_node *node, size_t index) {
  const OpDef *def = node->info ? node->info->def : NULL;
  if (!def || def->n_input_arg != node->inputs.count) return NULL;
  const ArgDef *input = def->input_arg[index];
  for (size_t i = 0; i < def->n_input_arg + def->n_output_arg; i++) {
    const ArgDef *other =
        i < def->n_input_arg ? def->input_arg[i] : def->output_arg[i - def->n_input_arg];
    if (other != input && text_equal(other->type_attr, input->type_attr)) return NULL;
  }
  return *input->type_attr && !*input->number_attr ? input->type_attr : NULL;
}

/* The dialect derives such an attribute from the operand. Any other reader of the new type would
 * make invalid IR. */
static graphferry_status retype_readers(const preparation *job) {
  const graph_function *main = graph_main(job->graph);
  for (size_t i = 0; i < main->nodes.count; i++) {
    graph_node *node = main->nodes.items[i];
    input_cursor cursor = node_expected_inputs(node);
    DataType wanted;
    for (size_t j = 0; j < node->inputs.count && input_cursor_next(&cursor, &wanted); j++) {
      graph_edge input = node->inputs.items[j];
      if (input.node->kind != NODE_ARGUMENT || input.port || wanted == DT(INVALID)) continue;
      DataType given = dtype_base(edge_type(input).dtype);
      if (given == dtype_base(wanted)) continue;
      const char *key = attr_only_for_input(node, j);
      if (!key)
        return node_error(job->error, GRAPHFERRY_INVALID_ARGUMENT, main, node,
                          "input '%s' is given as %s, incompatible with expected %s",
                          input.node->name, dtype_enum_name(given), dtype_enum_name(wanted));
      TRY_ALLOC(job->error, attr_set(job->graph->memory, &node->attrs, key,
                                     attr_type(job->graph->memory, given)));
    }
  }
  return GRAPHFERRY_OK;
}

static graphferry_status feed_and_fetch(const preparation *job, bool *changes_types) {
  const graphferry_translate_options *options = job->options;
  graphferry_graph *graph = job->graph;
  graphferry_cut cut = options->cut;
  if (options->graph_as_function && (cut.inputs.count || cut.outputs.count || options->prune))
    return error_set(
        job->error, GRAPHFERRY_INVALID_ARGUMENT,
        "Pruning of graph is currently unsupported when the main graph is converted to a function: "
        "`graph_as_function` takes its inputs and outputs from _Arg and _Retval nodes, so it goes "
        "with no input arrays or output arrays either");
  const graph_node **legacy = ARENA_ARRAY(graph->memory, const graph_node *, cut.inputs.count);
  TRY_ALLOC(job->error, legacy);
  if (options->convert_legacy_fed_inputs) TRY(convert_legacy_fed_inputs(job, legacy));
  if (cut.input_types.count) TRY(override_fed_types(job, changes_types));
  if (!cut.input_shapes.count) {
    const char **scalars = ARENA_ARRAY(graph->memory, const char *, cut.inputs.count);
    TRY_ALLOC(job->error, scalars);
    for (size_t i = 0; i < cut.inputs.count; i++) scalars[i] = "";
    cut.input_shapes = (graphferry_strings){scalars, cut.inputs.count};
  }
  if (!cut_is_empty(&cut)) TRY(graph_feed_and_fetch(graph, &cut, job->error));
  for (size_t i = 0; i < cut.inputs.count; i++)
    if (legacy[i]) graph_main(graph)->arguments.items[i]->device = legacy[i]->device;
  if (!options->prune) return GRAPHFERRY_OK;
  /* Not graph_prune, which would also update _class: TensorFlow leaves that stale. */
  graph_function *main = graph_main(graph);
  bool *kept = ARENA_ARRAY(graph->memory, bool, function_size(main));
  TRY_ALLOC(job->error, kept && function_remove_unneeded(graph->memory, main, kept));
  return GRAPHFERRY_OK;
}

static graphferry_status normalize_devices(const preparation *job, const graph_function *function,
                                           string_map *known) {
  for (size_t i = 0; i < function->nodes.count; i++) {
    graph_node *node = function->nodes.items[i];
    if (!*node->device) continue;
    void **full = string_map_slot(job->graph->memory, known, span_of(node->device));
    TRY_ALLOC(job->error, full && (*full || normalize_device(job->graph->memory, node->device,
                                                             (const char **)full)));
    if (!*full)
      return node_error(job->error, GRAPHFERRY_INVALID_GRAPH, function, node,
                        "it has invalid device name '%s'; they are spelt like /device:GPU:0",
                        node->device);
    node->device = *full;
  }
  return GRAPHFERRY_OK;
}

static void drop_controls_from_entry(const graph_function *function) {
  for (size_t i = 0; i < function->nodes.count; i++) {
    node_list *controls = &function->nodes.items[i]->controls;
    size_t kept = 0;
    for (size_t j = 0; j < controls->count; j++) {
      graph_node *source = controls->items[j];
      if (source->kind != NODE_MISSING && !node_has_trait(source, TRAIT_ARGUMENT))
        controls->items[kept++] = source;
    }
    controls->count = kept;
  }
}

/* Without inference, TensorFlow takes shapes from fewer attributes than the graph model does. With
 * `use_output_shapes` it also takes every _output_shapes. */
static graphferry_status set_uninferred_shapes(const preparation *job,
                                               const graph_function *function) {
  for (size_t i = 0; i < function->nodes.count; i++) {
    const graph_node *node = function->nodes.items[i];
    bool heeded;
    bool is_lost = declared_shape_attr(node, &heeded) && !heeded;
    const AttrValue__ListValue *listed = attr_as_list(
        job->options->use_output_shapes ? attr_find(node->attrs, OUTPUT_SHAPES_KEY) : NULL);
    for (size_t port = 0; port < node->output_count; port++) {
      if (is_lost) node->outputs[port].shape = UNRANKED_SHAPE;
      if (port < listed->n_shape)
        TRY_ALLOC(job->error, shape_from_proto(job->graph->memory, listed->shape[port],
                                               &node->outputs[port].shape));
    }
  }
  return GRAPHFERRY_OK;
}

static graphferry_status add_function_attrs(const preparation *job, graph_function *function) {
  const graphferry_translate_options *options = job->options;
  arena *memory = job->graph->memory;
  attr_map *attrs = &function->attrs;
  if (function->name && options->set_original_names)
    TRY_ALLOC(job->error, attr_set(memory, attrs, ORIGINAL_NAME_KEY,
                                   attr_string(memory, span_of(function->name))));
  if (function->name || !options->graph_as_function) return GRAPHFERRY_OK;
  TRY_ALLOC(job->error, attr_set(memory, attrs, "allow_soft_placement",
                                 attr_bool(memory, options->soft_placement)));
  if (options->xla_device_type && *options->xla_device_type)
    TRY_ALLOC(job->error, attr_set(memory, attrs, "_xla_compile_device_type",
                                   attr_string(memory, span_of(options->xla_device_type))));
  return GRAPHFERRY_OK;
}

/* TensorFlow keeps only the internal attributes of an argument or result that are not its type. */
static bool is_kept_on_value(const char *key) {
  return *key == '_' && !word_list_has(OUTPUT_SHAPES_KEY " _handle_dtypes _handle_shapes", key);
}

static graphferry_status drop_signature_attrs(const preparation *job) {
  arena *memory = job->graph->memory;
  for (size_t id = 0; id < job->graph->functions.count; id++) {
    const graph_function *function = job->graph->functions.items[id];
    for (size_t i = 0; i < function->arguments.count; i++)
      TRY_ALLOC(job->error,
                attr_filter(memory, &function->arguments.items[i]->attrs, is_kept_on_value));
    for (size_t i = 0; i < function->results.count; i++)
      TRY_ALLOC(job->error,
                attr_filter(memory, &function->results.items[i].attrs, is_kept_on_value));
  }
  return GRAPHFERRY_OK;
}

static graphferry_status prepare_functions(const preparation *job) {
  graphferry_graph *graph = job->graph;
  string_map devices = {0};
  for (size_t id = 0; id < graph->functions.count; id++) {
    graph_function *function = graph->functions.items[id];
    TRY_ALLOC(job->error, sort_nodes_as_tensorflow(graph->memory, function));
    if (!id && job->options->graph_as_function) TRY(entry_from_arg_nodes(graph, false, job->error));
    drop_controls_from_entry(function);
    TRY(normalize_devices(job, function, &devices));
    TRY(add_function_attrs(job, function));
    if (!job->options->infer_shapes) TRY(set_uninferred_shapes(job, function));
  }
  return GRAPHFERRY_OK;
}

static graphferry_status read_debug_info(arena *memory, const char *path,
                                         const GraphDebugInfo **out, graphferry_error *error) {
  ProtobufCMessage *message;
  graphferry_status status =
      load_message_file(memory, &graph_debug_info__descriptor, path, &message, error);
  if (status == GRAPHFERRY_OK)
    *out = (const GraphDebugInfo *)message;
  else
    error_blame_file(error, "debug info", path);
  return status;
}

graphferry_status prepare_import(graphferry_graph *graph,
                                 const graphferry_translate_options *options,
                                 const graphferry_listener *listener, import_options *out,
                                 graphferry_error *error) {
  preparation job = {graph, options, error};
  name_pool library = {.memory = graph->memory};
  *out = (import_options){.lossy = true, .entry_function = options->graph_as_function};
  if (options->debug_info && *options->debug_info)
    TRY(read_debug_info(graph->memory, options->debug_info, &out->debug_info, error));
  TRY_ALLOC(error, name_pool_reserve_functions(&library, graph));
  for (size_t id = 0; id < graph->functions.count; id++)
    TRY_ALLOC(error, sort_controls_as_tensorflow(graph->memory, graph->functions.items[id]));
  bool changes_types = false;
  TRY(feed_and_fetch(&job, &changes_types));
  if (changes_types) TRY(retype_readers(&job));
  TRY(graph_prune_library(graph, error));
  TRY(graph_validate(graph, listener, error));
  if (options->upgrade_legacy) TRY(upgrade_legacy(graph, error));
  TRY(prepare_functions(&job));
  TRY(encode_handle_constants(graph, error));
  TRY_ALLOC(error, out->symbols = arrange_library_as_tensorflow(graph, library));
  if (options->infer_shapes)
    TRY(shapes_infer_like_tensorflow(graph, options->use_output_shapes, error));
  return drop_signature_attrs(&job);
}
