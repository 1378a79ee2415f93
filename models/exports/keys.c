/* The keys of an assembled signature. */
#include "models/exports/assembler.h"

/* The tensor of a part, or NULL. Its entry loses its key, which marks it for removal. */
static TensorInfo *take_part(string_map *flat, arena *memory, const char *key, const char *part) {
  const char *whole = part ? arena_format(memory, "%s/%s", key, part) : key;
  TensorInfoEntry *entry = whole ? string_map_get(flat, span_of(whole)) : NULL;
  if (entry) entry->key = NULL;
  return entry ? entry->value : NULL;
}

/* Points a sparse or ragged value at the parts that model.c splits it into. False if one is gone.
 */
static bool join_parts(string_map *flat, arena *memory, const char *key, TensorInfo **info) {
  TensorInfo__CooSparse *sparse = (*info)->coo_sparse;
  TensorInfo__CompositeTensor *composite = (*info)->composite_tensor;
  if (sparse) {
    static const char *const parts[] = {"indices", "values", "dense_shape"};
    char **names[] = {&sparse->indices_tensor_name, &sparse->values_tensor_name,
                      &sparse->dense_shape_tensor_name};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
      const TensorInfo *part = take_part(flat, memory, key, parts[i]);
      if (!part) return false;
      *names[i] = part->name;
    }
  }
  for (size_t i = 0; composite && i < composite->n_components; i++) {
    const char *part = arena_format(memory, "%s/%zu", key, i);
    if (!part || !join_parts(flat, memory, part, &composite->components[i])) return false;
  }
  return sparse || composite || (*info = take_part(flat, memory, key, NULL));
}

/* Each composite takes the place of at least one part, so the entries need no more room. */
graphferry_status signature_join_composites(arena *memory, TensorInfoEntry *const *composites,
                                            size_t composite_count, TensorInfoEntry **entries,
                                            size_t *count, graphferry_error *error) {
  string_map flat = {0};
  for (size_t i = 0; composite_count && i < *count; i++)
    TRY_ALLOC(error, string_map_put(memory, &flat, span_of(entries[i]->key), entries[i]));
  size_t kept = 0, joined = 0;
  while (joined < composite_count &&
         join_parts(&flat, memory, composites[joined]->key, &composites[joined]->value))
    joined++;
  for (size_t i = 0; i < *count; i++)
    if (entries[i]->key) entries[kept++] = entries[i];
  if (joined < composite_count || kept + joined > *count)
    return error_set(
        error, GRAPHFERRY_INVALID_GRAPH,
        "the function lacks a part of '%s', which its graphferry.signature_def describes",
        composites[joined < composite_count ? joined : 0]->key);
  for (size_t i = 0; i < joined; i++) entries[kept++] = composites[i];
  *count = kept;
  return GRAPHFERRY_OK;
}

bool signature_make_keys(arena *memory, exported_values *values, const graph_function *named) {
  name_pool taken = {.memory = memory};
  exported_values keyed = {0};
  for (size_t i = 0; i < values->count; i++) {
    const index_path *path = &values->items[i].path;
    span own =
        named ? attr_as_string(attr_find(named->arguments.items[i]->attrs, "_user_specified_name"))
              : (span){0};
    writer key = {0};
    if (path->count && !path->items->key && own.size)
      writer_span(&key, own);
    else if (!path->count || !path->items->key)
      writer_text(&key, named ? "args" : path->count ? "output" : "output_0");
    for (size_t k = 0; k < path->count && !(own.size && !path->items->key); k++) {
      if (key.size) writer_char(&key, '_');
      if (path->items[k].key)
        writer_text(&key, path->items[k].key);
      else
        writer_int(&key, path->items[k].index);
    }
    exported_value value = {.tensor = values->items[i].tensor};
    path_step step = {.key = name_pool_take(&taken, writer_take(&key, memory))};
    if (!step.key || !VECTOR_PUSH(memory, &value.path, step) || !VECTOR_PUSH(memory, &keyed, value))
      return false;
  }
  *values = keyed;
  return true;
}
