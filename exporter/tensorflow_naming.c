/* The names that TensorFlow's exporter gives, for graphferry-translate. */
#include "exporter/state.h"
#include "graph/graph_def.h"
#include "graph/names.h"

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

/* It is a hash of the graph before any node is in it: of an empty library and the versions. */
graphferry_status choose_clash_suffix(exporter *ex) {
  FunctionDefLibrary library = FUNCTION_DEF_LIBRARY__INIT;
  GraphDef empty = GRAPH_DEF__INIT;
  empty.library = &library;
  empty.versions = (VersionDef *)ex->graph->versions;
  size_t size = graph_def__get_packed_size(&empty);
  uint8_t *bytes = arena_alloc(ex->scratch, size, 1);
  TRY_ALLOC(ex->error, bytes);
  (void)graph_def__pack(&empty, bytes);
  uint64_t hash =
      short_fingerprint(bytes, size < SHORT_FINGERPRINT_LIMIT ? size : SHORT_FINGERPRINT_LIMIT);
  TRY_ALLOC(ex->error,
            ex->clash_suffix = arena_format(ex->scratch, "_%d_", (int32_t)(uint32_t)hash));
  return GRAPHFERRY_OK;
}

/* The name of the _Arg or _Retval node for an entry's tensor, or for none: the function's own. */
static graphferry_status take_entry_name(exporter *ex, name_pool *pool, const char *symbol,
                                         const char **name) {
  span node = span_of(*name && **name ? *name : symbol);
  uint32_t port;
  tensor_name_split(node, &node, &port);
  const char *legal = *name && **name ? name_legalize(ex->memory, node) : symbol;
  TRY_ALLOC(ex->error, *name = name_pool_take_numbered(pool, legal, "", 1));
  return GRAPHFERRY_OK;
}

graphferry_status name_function_as_tensorflow(exporter *ex, const char *symbol) {
  graph_function *function = ex->function;
  name_pool pool = {.memory = ex->memory};
  bool has_outputs = function->results.count && function->results.items[0].name;
  for (size_t i = 0; has_outputs && i < function->results.count; i++)
    TRY(take_entry_name(ex, &pool, symbol, &function->results.items[i].name));
  for (size_t i = 0; i < function->arguments.count && !function->polymorphic; i++)
    TRY(take_entry_name(ex, &pool, symbol, &function->arguments.items[i]->name));
  for (size_t i = 0; i < function->nodes.count; i++) {
    graph_node *node = function->nodes.items[i];
    TRY_ALLOC(ex->error,
              node->name = name_pool_take_numbered(&pool, node->name, ex->clash_suffix, 1));
  }
  for (size_t i = 0; !has_outputs && i < function->results.count; i++)
    TRY(take_entry_name(ex, &pool, symbol, &function->results.items[i].name));
  for (size_t i = 0; i < function->control_results.count; i++)
    function->control_results.items[i].name = function->control_results.items[i].node->name;
  return GRAPHFERRY_OK;
}
