/* The names and tensor encodings that TensorFlow's exporter chooses. */
#include "exporter/function.h"
#include "graph/graph_def.h"
#include "graph/names.h"
#include "translate/steps.h"

static uint64_t load(const uint8_t *bytes, size_t size) {
  uint64_t word = 0;
  memcpy(&word, bytes, size);
  return word;
}

static uint64_t rotate_right(uint64_t word, unsigned count) {
  return word >> count | word << (64 - count);
}

static uint64_t mix_pair(uint64_t first, uint64_t second, uint64_t factor) {
  uint64_t mixed = (first ^ second) * factor;
  mixed = (second ^ mixed ^ mixed >> 47) * factor;
  return (mixed ^ mixed >> 47) * factor;
}

enum { SHORT_FINGERPRINT_LIMIT = 32 };

/* FarmHash's Fingerprint64, for 4 to 32 bytes. */
static uint64_t short_fingerprint(const uint8_t *bytes, size_t size) {
  const uint64_t k1 = 0xB492B66FBE98F273U, k2 = 0x9AE16A3B2F90404FU, factor = k2 + 2 * size;
  if (size < 8) return mix_pair(size + (load(bytes, 4) << 3), load(bytes + size - 4, 4), factor);
  uint64_t head = load(bytes, 8), tail = load(bytes + size - 8, 8);
  if (size <= 16)
    return mix_pair(rotate_right(tail, 37) * factor + head + k2,
                    (rotate_right(head + k2, 25) + tail) * factor, factor);
  uint64_t second = load(bytes + 8, 8);
  head *= k1;
  tail *= factor;
  return mix_pair(rotate_right(head + second, 43) + rotate_right(tail, 30) +
                      load(bytes + size - 16, 8) * k2,
                  head + rotate_right(second + k2, 18) + tail, factor);
}

/* What stands between a repeated name and its number: a hash of a graph with an empty library and
 * the versions. NULL without memory. */
static const char *clash_suffix(const exporter *ex) {
  FunctionDefLibrary library = FUNCTION_DEF_LIBRARY__INIT;
  GraphDef empty = GRAPH_DEF__INIT;
  empty.library = &library;
  empty.versions = (VersionDef *)ex->graph->versions;
  size_t size = graph_def__get_packed_size(&empty);
  uint8_t *bytes = arena_alloc(ex->scratch, size, 1);
  if (!bytes) return NULL;
  (void)graph_def__pack(&empty, bytes);
  uint64_t hash =
      short_fingerprint(bytes, size < SHORT_FINGERPRINT_LIMIT ? size : SHORT_FINGERPRINT_LIMIT);
  return arena_format(ex->scratch, "_%d_", (int32_t)(uint32_t)hash);
}

/* The name of the _Arg or _Retval node for an entry's tensor, or for none: the function's own. */
static graphferry_status take_entry_name(exporter *ex, name_pool *pool, const char *symbol,
                                         const char **name) {
  const char *legal = *name && **name ? name_legalize(ex->memory, tensor_node_name(*name)) : symbol;
  TRY_ALLOC(ex->error, *name = name_pool_take_numbered(pool, legal, "", 1));
  return GRAPHFERRY_OK;
}

static graphferry_status make_names_unique(exporter *ex, const char *symbol) {
  const char *suffix = clash_suffix(ex);
  TRY_ALLOC(ex->error, suffix);
  graph_function *function = ex->function;
  name_pool pool = {.memory = ex->memory};
  bool has_outputs = function->results.count && function->results.items[0].name;
  for (size_t i = 0; has_outputs && i < function->results.count; i++)
    TRY(take_entry_name(ex, &pool, symbol, &function->results.items[i].name));
  for (size_t i = 0; i < function->arguments.count && !function->polymorphic; i++)
    TRY(take_entry_name(ex, &pool, symbol, &function->arguments.items[i]->name));
  for (size_t i = 0; i < function->nodes.count; i++) {
    graph_node *node = function->nodes.items[i];
    TRY_ALLOC(ex->error, node->name = name_pool_take_numbered(&pool, node->name, suffix, 1));
  }
  for (size_t i = 0; !has_outputs && i < function->results.count; i++)
    TRY(take_entry_name(ex, &pool, symbol, &function->results.items[i].name));
  for (size_t i = 0; i < function->control_results.count; i++)
    function->control_results.items[i].name = function->control_results.items[i].node->name;
  return GRAPHFERRY_OK;
}

void strip_refs(attr_map attrs) {
  for (size_t i = 0; i < attrs.count; i++) {
    AttrValue *value = attrs.entries[i]->value;
    const AttrValue__ListValue *list = attr_as_list(value);
    if (value->value_case == ATTR_KIND(TYPE)) value->type = dtype_base(value->type);
    for (size_t j = 0; j < list->n_type; j++) list->type[j] = dtype_base(list->type[j]);
  }
}

/* TensorFlow treats every function both as an entry and as a library function. */
static graphferry_status finish_function(function_export *job) {
  exporter *ex = job->ex;
  const char *symbol;
  TRY(read_library_attributes(job));
  TRY(read_entry_function(job));
  for (size_t id = 0; id < function_size(job->function); id++) {
    graph_node *node = function_node(job->function, id);
    strip_refs(node->attrs);
    if (node->kind == NODE_ARGUMENT)
      TRY_ALLOC(ex->error, attr_remove(ex->memory, &node->attrs, ALIASING_KEY));
  }
  TRY(converter_copy_name(&ex->conv, op_string_attribute(job->op, "sym_name"), &symbol));
  return make_names_unique(ex, symbol);
}

/* Debug info comes only from call sites: from the members of a fused location but the last, or from
 * a lone one that is named other than its node. */
static graphferry_status name_node(exporter *ex, MlirLocation location, exported_node *made,
                                   NodeDef *extra) {
  span name;
  location_list members;
  size_t count = 0;
  TRY(join_location_names(ex, location, &name));
  made->anonymous = !name.size;
  TRY_ALLOC(ex->error,
            made->node.name = name_legalize(ex->memory, name.size ? name : made->mlir_name));
  TRY(location_members(ex, location, &members));
  for (size_t i = 0; i + mlirLocationIsAFused(location) < members.count; i++) {
    span text = location_text(ex, members.items[i]);
    if (mlirLocationIsACallSite(members.items[i]) && text.data && !span_is(text, made->node.name))
      members.items[count++] = members.items[i];
  }
  return read_origins(ex, members.items, count, extra);
}

/* Unlike TensorFlow, it does not take -0.0 for zero. */
static tensor_encoding choose_encoding(converter *conv, const tensor_view *tensor) {
  const dtype_info *info = dtype_describe(tensor->dtype);
  if (info->family == DTYPE_COMPLEX && tensor_may_expand(conv, tensor))
    return (tensor_encoding)tensor->count;
  uint64_t shortest = tensor_shortest_list(tensor);
  if (shortest <= 1) return shortest && (info->family == DTYPE_STRING || !tensor_is_zero(tensor));
  bool has_content = info->family == DTYPE_SIGNED || info->family == DTYPE_UNSIGNED ||
                     (info->family == DTYPE_FLOAT && info->size >= sizeof(float));
  return has_content ? ENCODING_CONTENT : (tensor_encoding)tensor->count;
}

export_options tensorflow_export_options(const graphferry_translate_options *options) {
  static const export_hooks hooks = {name_node, finish_function, choose_encoding};
  return (export_options){.entry = options->entry,
                          .needs_main = true,
                          .ignore_notes = true,
                          .trust_attributes = true,
                          .original_function_names = options->export_original_names,
                          .hooks = &hooks};
}
