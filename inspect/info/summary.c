#include "inspect/info/summary.h"

#include "graph/order.h"
#include "inspect/equality.h"
#include "inspect/roles.h"
#include "models/variables.h"

static bool add_tensor(arena *memory, tensor_list *list, const char *name, graph_edge edge) {
  return name && VECTOR_PUSH(memory, list,
                             (named_tensor){name, edge.node->op, edge_likely_type(memory, edge)});
}

static bool find_inputs(arena *memory, const graph_function *main, tensor_list *out) {
  for (size_t id = 0; id < function_size(main); id++) {
    graph_node *node = function_node(main, id);
    if (role_of(node) == ROLE_INPUT &&
        !add_tensor(memory, out, node->name, (graph_edge){.node = node}))
      return false;
  }
  return true;
}

static bool is_state(const graph_node *node) {
  DataType dtype = node->output_count ? node->outputs[0].dtype : DT(INVALID);
  return dtype_is_ref(dtype) || dtype == DT(RESOURCE);
}

/* Savers, initializers and conditionals leave behind nodes that nothing reads. */
static bool is_housekeeping(const graph_node *node) {
  if (role_of(node) == ROLE_READ && node->inputs.count) {
    const graph_node *source = node->inputs.items[0].node;
    if (role_of(source) == ROLE_VARIABLE ||
        (source->kind == NODE_SWITCH && (span_ends_with(span_of(node->name), "/switch_t") ||
                                         span_ends_with(span_of(node->name), "/switch_f"))))
      return true;
  }
  return is_state(node) || span_starts_with(span_of(node->name), "save/") ||
         text_equal(node->op, "VarIsInitializedOp") ||
         text_equal(node->op, "IsVariableInitialized");
}

/* A sink of the graph is likelier to be an output, the higher this is; at 0 it is none. */
static int output_rank(const graph_node *node) {
  if (!node->outputs_unknown && !node->output_count) return 0;
  node_role role = role_of(node);
  return is_housekeeping(node) || role == ROLE_CONSTANT || role == ROLE_INPUT ? 1 : 2;
}

static bool add_sink(arena *memory, tensor_list *out, graph_node *node) {
  for (uint32_t port = 0; !port || port < node->output_count; port++) {
    const char *name = port ? arena_format(memory, "%s:%u", node->name, port) : node->name;
    if (!add_tensor(memory, out, name, (graph_edge){.node = node, .port = port})) return false;
  }
  return true;
}

static bool find_outputs(arena *memory, const graph_function *main, tensor_list *out) {
  for (size_t i = 0; i < main->results.count; i++)
    if (!add_tensor(memory, out, main->results.items[i].name, main->results.items[i].source))
      return false;
  for (size_t i = 0; i < main->nodes.count; i++) {
    const graph_node *node = main->nodes.items[i];
    if (node_has_trait(node, TRAIT_RETVAL) && node->inputs.count &&
        !add_tensor(memory, out, node->name, node->inputs.items[0]))
      return false;
  }
  use_index uses;
  if (!graph_index_uses(memory, main, &uses)) return false;
  for (int rank = 2; rank > 0 && !out->count; rank--) {
    for (size_t i = 0; i < main->nodes.count; i++) {
      graph_node *node = main->nodes.items[i];
      bool is_sink = uses.first[node->id] == uses.first[node->id + 1];
      if (is_sink && output_rank(node) == rank && !add_sink(memory, out, node)) return false;
    }
  }
  return true;
}

static uint64_t saturating_multiply(uint64_t count, uint64_t size) {
  return size && count > INT64_MAX / size ? INT64_MAX : count * size;
}

static uint64_t string_bytes(const tensor_view *tensor) {
  uint64_t bytes = 0;
  for (uint64_t i = 0; i < tensor->stored; i++) {
    uint64_t repeats = i + 1 == tensor->stored ? tensor->count - i : 1;
    bytes = saturating_add(bytes, saturating_multiply(repeats, tensor_element(tensor, i).size));
  }
  return bytes;
}

static void rank_weight(summary *facts, weight found) {
  size_t place = facts->largest_count;
  if (facts->largest_count < LARGEST_TENSORS) facts->largest_count++;
  for (; place && facts->largest[place - 1].bytes < found.bytes; place--)
    if (place < LARGEST_TENSORS) facts->largest[place] = facts->largest[place - 1];
  if (place < LARGEST_TENSORS) facts->largest[place] = found;
}

static bool count_weight(arena *memory, summary *facts, const graph_function *function,
                         const graph_node *node) {
  weight found = {.tensor = {.name = node->name, .op = node->op}, .function = function->name};
  equality reader = {.memory = memory};
  tensor_view view = {0};
  node_role role = role_of(node);
  if (role == ROLE_VARIABLE) {
    if (!variable_type(memory, node, &found.tensor.type)) return false;
  } else if (role == ROLE_CONSTANT) {
    const TensorProto *value = attr_as_tensor(attr_find(node->attrs, "value"));
    if (!value || !tensor_read(&reader, value, &view)) return !reader.out_of_memory;
    found.tensor.type = (value_type){.dtype = view.dtype, .shape = view.shape};
  }
  const dtype_info *type = dtype_describe(found.tensor.type.dtype);
  if (!type || !shape_element_count(found.tensor.type.shape, &found.elements)) return true;
  found.bytes =
      view.strings ? string_bytes(&view) : saturating_multiply(found.elements, type->size);

  uint64_t *total = role == ROLE_VARIABLE ? &facts->variable_elements : &facts->constant_elements;
  *total = saturating_add(*total, found.elements);
  facts->bytes = saturating_add(facts->bytes, found.bytes);
  rank_weight(facts, found);
  return histogram_add(memory, &facts->elements_by_type, type->name, found.elements);
}

static bool count_nodes(arena *memory, summary *facts, const graph_function *function) {
  facts->node_count += function->nodes.count;
  for (size_t i = 0; i < function->nodes.count; i++) {
    const graph_node *node = function->nodes.items[i];
    bool is_unknown = !node->callee && (!node->info || !node->info->record);
    if (!histogram_add(memory, &facts->ops, node->op, 1) ||
        (is_unknown && !histogram_add(memory, &facts->unknown_ops, node->op, 1)) ||
        (*node->device && !histogram_add(memory, &facts->devices, node->device, 1)) ||
        !count_weight(memory, facts, function, node))
      return false;
  }
  return true;
}

graphferry_status graph_summarize(arena *memory, graphferry_graph *graph, summary *out,
                                  graphferry_error *error) {
  *out = (summary){0};
  if (graph_producer(graph) > 0)
    TRY_ALLOC(error, out->release = release_of_producer(memory, graph_producer(graph)));
  else
    TRY(release_lower_bound(memory, graph, &out->bound, error));

  shaped_graph shaped;
  TRY(graph_with_shapes(memory, graph, &shaped, error));
  out->graph = shaped.graph;
  if (*shaped.fault.message)
    TRY_ALLOC(error, out->fault = arena_text(memory, span_of(shaped.fault.message)));
  const graph_function *main = graph_main(out->graph);
  TRY_ALLOC(error,
            find_inputs(memory, main, &out->inputs) && find_outputs(memory, main, &out->outputs));
  for (size_t id = 0; id < out->graph->functions.count; id++)
    TRY_ALLOC(error, count_nodes(memory, out, out->graph->functions.items[id]));
  histogram_sort(&out->ops);
  histogram_sort(&out->unknown_ops);
  histogram_sort(&out->devices);
  histogram_sort(&out->elements_by_type);
  return GRAPHFERRY_OK;
}
