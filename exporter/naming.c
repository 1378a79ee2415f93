/* Gives names to what has none, settles clashes, and restores the order of the file. */
#include "exporter/state.h"
#include "graph/colocation.h"
#include "graph/graph_def.h"
#include "graph/names.h"

typedef struct namer {
  exporter *ex;
  graph_function *function;
  const notes *notes;
  name_pool names;
} namer;

/* `wanted`, or if that is NULL or empty, `stem` and `index`; made unique in `pool`. */
static graphferry_status take_name(const namer *naming, name_pool *pool, const char *wanted,
                                   const char *stem, size_t index, const char **out) {
  arena *memory = naming->ex->memory;
  if (!wanted || !*wanted) wanted = arena_format(memory, "%s_%zu", stem, index);
  const char *name = name_pool_take(pool, wanted);
  if (name && name != wanted) name = arena_text(memory, span_of(name));
  TRY_ALLOC(naming->ex->error, *out = name);
  return GRAPHFERRY_OK;
}

/* Of several nodes with one name, the first keeps it. But a pass that expands an op gives its
 * location to all the new ops, of which the last has the value. The others become anonymous. */
static graphferry_status reserve_node_names(namer *naming) {
  name_pool *pool = &naming->names;
  const node_list *nodes = &naming->function->nodes;
  TRY_ALLOC(naming->ex->error,
            string_map_reserve(pool->memory, &pool->taken, function_size(naming->function)));
  for (size_t i = 0; i < 2 * nodes->count; i++) {
    bool backwards = i >= nodes->count;
    exported_node *made = exported(nodes->items[backwards ? 2 * nodes->count - 1 - i : i]);
    if (made->replaces_op != backwards) continue;
    size_t before = pool->taken.count;
    if (!made->anonymous) TRY_ALLOC(naming->ex->error, name_pool_reserve(pool, made->node.name));
    made->anonymous = made->renamed = pool->taken.count == before;
  }
  return GRAPHFERRY_OK;
}

/* A graph that lost its names may have had a "Neg" or a "Neg_1" that was another node, and which
 * its users still fetch. So new names get a scope of their own. */
static graphferry_status name_remaining_nodes(namer *naming) {
  exporter *ex = naming->ex;
  bool needs_scope = ex->was_graph_def && !naming->function->name;
  bool explains = needs_scope && !ex->conv.is_tfg; /* TFG has its names in attributes. */
  for (size_t i = 0; i < naming->function->nodes.count; i++) {
    graph_node *node = naming->function->nodes.items[i];
    if (!exported(node)->anonymous) continue;
    if (needs_scope)
      TRY_ALLOC(ex->error, node->name = arena_format(ex->memory, "unnamed/%s", node->name));
    TRY(take_name(naming, &naming->names, node->name, "", 0, &node->name));
    if (!explains || !node_has_trait(node, TRAIT_PLACEHOLDER)) continue;
    listener_tell(ex->options->listener, GRAPHFERRY_SEVERITY_NOTE, node->position,
                  "an input has lost its name, and is now '%s'; MLIR's tools keep names only if "
                  "they print debug info",
                  node->name);
    explains = false;
  }
  return GRAPHFERRY_OK;
}

/* Gives an anonymous node the name of the tensor that the entry takes from it. */
static graphferry_status offer_entry_name(namer *naming, const char *tensor, graph_edge source) {
  if (!tensor) return GRAPHFERRY_OK;
  span node_name;
  uint32_t port;
  tensor_name_split(span_of(tensor), &node_name, &port);
  const char *name = arena_text(naming->ex->memory, node_name);
  TRY_ALLOC(naming->ex->error, name);
  if (source.node->kind == NODE_ARGUMENT || !exported(source.node)->anonymous ||
      port != source.port || !name_is_legal(name) || name_pool_has(&naming->names, name))
    return GRAPHFERRY_OK;
  TRY_ALLOC(naming->ex->error, name_pool_reserve(&naming->names, name));
  source.node->name = name;
  exported(source.node)->anonymous = false;
  return GRAPHFERRY_OK;
}

/* TensorFlow refuses a _class that names no node, as after locations were stripped. */
static graphferry_status drop_broken_colocations(const namer *naming) {
  exporter *ex = naming->ex;
  string_map names = {0};
  for (size_t i = 0; i < naming->function->nodes.count; i++) {
    graph_node *node = naming->function->nodes.items[i];
    if (!attr_find(node->attrs, "_class") || notes_have(exported(node)->notes, NOTE_STALE_CLASS))
      continue;
    if (!names.count)
      TRY_ALLOC(ex->error, function_index_names(ex->scratch, naming->function, &names));
    TRY_ALLOC(ex->error, colocation_update(ex->memory, node, &names));
  }
  return GRAPHFERRY_OK;
}

/* A result without an entry name goes by the tensor that it returns, if that has a name. */
static graphferry_status name_main_result(namer *naming, size_t index) {
  graph_result *result = &naming->function->results.items[index];
  const graph_node *source = result->source.node;
  if (result->name) return GRAPHFERRY_OK;
  if (source->kind == NODE_ARGUMENT || !exported(source)->anonymous) {
    TRY_ALLOC(naming->ex->error,
              result->name = edge_spelling(naming->ex->memory, naming->function, result->source));
    return GRAPHFERRY_OK;
  }
  name_pool *pool = &naming->names;
  TRY(take_name(naming, pool, NULL, "output", index, &result->name));
  if (result->source.port) return GRAPHFERRY_OK;
  result->source.node->name = result->name;
  exported(source)->anonymous = false;
  return GRAPHFERRY_OK;
}

static graphferry_status name_main(namer *naming) {
  graph_function *main = naming->function;
  name_pool inputs = {.memory = naming->ex->scratch};
  TRY(reserve_node_names(naming));
  for (size_t i = 0; i < main->arguments.count; i++) {
    graph_node *argument = main->arguments.items[i];
    if (!*argument->name) TRY(take_name(naming, &naming->names, NULL, "input", i, &argument->name));
    if (name_pool_has(&inputs, argument->name))
      return error_set(naming->ex->error, GRAPHFERRY_INVALID_GRAPH,
                       "two arguments are both named '%s'", argument->name);
    TRY_ALLOC(naming->ex->error, name_pool_reserve(&inputs, argument->name) &&
                                     name_pool_reserve(&naming->names, argument->name));
  }
  for (size_t i = 0; i < main->results.count; i++)
    TRY(offer_entry_name(naming, main->results.items[i].name, main->results.items[i].source));
  for (size_t i = 0; i < main->control_results.count; i++)
    TRY(offer_entry_name(naming, main->control_results.items[i].name,
                         (graph_edge){.node = main->control_results.items[i].node}));
  for (size_t i = 0; i < main->results.count; i++) TRY(name_main_result(naming, i));
  TRY(name_remaining_nodes(naming));
  for (size_t i = 0; i < main->control_results.count; i++)
    if (!main->control_results.items[i].name)
      main->control_results.items[i].name = main->control_results.items[i].node->name;
  return naming->ex->conv.is_tfg ? GRAPHFERRY_OK : drop_broken_colocations(naming);
}

/* Item `index` of a note that lists `count` names, or NULL if the note no longer fits. */
static graphferry_status noted_name(const namer *naming, note_key key, size_t index, size_t count,
                                    const char **out) {
  *out = NULL;
  if (note_length(naming->notes, key) != count) return GRAPHFERRY_OK;
  return converter_copy_name(&naming->ex->conv, note_string_at(naming->notes, key, index), out);
}

/* Restores the `ret` and `control_ret` entries that name no output, and reserves their keys. */
static bool restore_strays(const namer *naming, name_pool *outputs, name_pool *controls) {
  graph_function *function = naming->function;
  stray_controls *strays = &function->stray_controls;
  const FunctionDef *extra = function->extra_fields;
  arena *memory = naming->ex->memory;
  bool done = true;
  if (!extra) return true;
  for (size_t i = 0; i < extra->n_ret; i++)
    done &= name_pool_reserve(outputs, extra->ret[i]->key) &&
            VECTOR_PUSH(memory, &function->stray_returns, extra->ret[i]);
  for (size_t i = 0; i < extra->n_control_ret; i++)
    done &= name_pool_reserve(controls, extra->control_ret[i]->key) &&
            VECTOR_PUSH(memory, &strays->returns, extra->control_ret[i]);
  for (size_t i = 0; extra->signature && i < extra->signature->n_control_output; i++)
    done &= VECTOR_PUSH(memory, &strays->listed, extra->signature->control_output[i]);
  return done;
}

static graphferry_status name_function_results(const namer *naming) {
  graph_function *function = naming->function;
  name_pool outputs = {.memory = naming->ex->scratch}, controls = {.memory = naming->ex->scratch};
  size_t count = function->results.count;
  const char *wanted;
  TRY_ALLOC(naming->ex->error, restore_strays(naming, &outputs, &controls));
  for (size_t i = 0; i < count && !function->polymorphic; i++) {
    TRY(noted_name(naming, NOTE_OUTPUTS, i, count, &wanted));
    if (!wanted) wanted = function->results.items[i].name;
    TRY(take_name(naming, &outputs, wanted, "output", i, &function->results.items[i].name));
  }
  for (size_t i = 0; i < note_length(naming->notes, NOTE_RESPELT); i++) {
    uint64_t index = (uint64_t)note_integer_at(naming->notes, NOTE_RESPELT, i);
    if (index < count) function->results.items[index].source.other_spelling = true;
  }
  int64_t unlisted = 0;
  (void)integer_of_attribute(naming->notes->values[NOTE_UNLISTED], &unlisted);
  count = function->control_results.count;
  for (size_t i = 0; i < count; i++) {
    graph_control_result *result = &function->control_results.items[i];
    TRY(noted_name(naming, NOTE_CONTROL_OUTPUTS, i, count, &wanted));
    if (!wanted) wanted = result->name;
    result->name = name_pool_take(&controls, wanted ? wanted : result->node->name);
    TRY_ALLOC(naming->ex->error, result->name && (result->name = arena_text(
                                                      naming->ex->memory, span_of(result->name))));
    result->unlisted = (int64_t)(count - i) <= unlisted;
  }
  return GRAPHFERRY_OK;
}

static graphferry_status name_library_function(namer *naming) {
  for (size_t i = 0; i < naming->function->arguments.count; i++) {
    graph_node *argument = naming->function->arguments.items[i];
    if (naming->function->polymorphic && !*argument->name) continue; /* As its signature says. */
    /* A body could not spell a name with these in it. */
    bool is_usable = naming->function->polymorphic || !strpbrk(argument->name, ":^");
    TRY(take_name(naming, &naming->names, is_usable ? argument->name : NULL, "input", i,
                  &argument->name));
  }
  TRY(reserve_node_names(naming));
  TRY(name_remaining_nodes(naming));
  return name_function_results(naming);
}

/* Nodes that import moved up go back to their noted places, and the others fill the gaps. */
static graphferry_status restore_order(const namer *naming) {
  node_list *nodes = &naming->function->nodes;
  graph_node **placed = NULL;
  size_t unplaced = 0;
  uint64_t position = 0;
  for (size_t i = 0; i < nodes->count; i++) {
    graph_node *node = nodes->items[i];
    int64_t step;
    bool was_moved = integer_of_attribute(exported(node)->notes->values[NOTE_MOVED], &step);
    if (was_moved) position += (uint64_t)step;
    bool has_place = was_moved && position < nodes->count;
    if (has_place && !placed)
      TRY_ALLOC(naming->ex->error,
                placed = ARENA_ARRAY(naming->ex->memory, graph_node *, nodes->count));
    if (has_place && !placed[position])
      placed[position] = node;
    else
      nodes->items[unplaced++] = node;
  }
  if (!placed) return GRAPHFERRY_OK;
  for (size_t i = 0, next = 0; i < nodes->count; i++)
    if (!placed[i]) placed[i] = nodes->items[next++];
  *nodes = (node_list){placed, nodes->count, nodes->count};
  return GRAPHFERRY_OK;
}

graphferry_status name_function(exporter *ex, const notes *noted) {
  namer naming = {ex, ex->function, noted, {.memory = ex->scratch}};
  TRY(ex->function->name ? name_library_function(&naming) : name_main(&naming));
  TRY(link_temporary_variables(ex));
  return restore_order(&naming);
}
