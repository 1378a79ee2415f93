/* What the steps of model_assemble share. Their helpers never fail: once memory has run out they
 * give a dummy, and `failed` says so. */
#ifndef MODELS_EXPORTS_ASSEMBLER_H
#define MODELS_EXPORTS_ASSEMBLER_H

#include "graph/names.h"
#include "models/exports/exports.h"

typedef struct assembler {
  arena *memory;
  model_exports *exports;
  graphferry_graph *graph;
  graph_function *main;
  MetaGraphDef *meta;
  checkpoint_values values;
  name_pool names; /* Of the main function's nodes. */
  bool has_objects, failed;
  graph_node dummy;
} assembler;

/* Notes that memory has run out unless `succeeded`. True if it has not so far. */
static inline bool assembler_require(assembler *build, bool succeeded) {
  build->failed |= !succeeded;
  return !build->failed;
}

/* nodes.c. A node of the main function gets a free name like `name`. */
graph_node *assembler_add(assembler *build, graph_function *function, const char *name,
                          const char *op);
void assembler_input(assembler *build, graph_node *node, graph_node *from, uint32_t port);
void assembler_control(assembler *build, graph_node *node, graph_node *control);
void assembler_set(assembler *build, graph_node *node, const char *key, const AttrValue *value);
const char *assembler_tensor(assembler *build, const graph_node *node, uint32_t port);
graph_node *assembler_add_strings(assembler *build, const char *name, name_list strings,
                                  bool is_scalar);

/* Copies a function into the main one, where `arguments` stand for its own. `*done` is a NoOp that
 * waits for its control results, or NULL if it has none. Gives the copies by id, or NULL. */
typedef struct inlining {
  string_map resources; /* The first node of each, by resource_key. */
  name_pool frames;
} inlining;
graph_node **assembler_inline(assembler *build, inlining *shared, const graph_function *function,
                              graph_node *const *arguments, graph_node **done);

/* The key of a global tensor in the checkpoint. */
const char *assembler_checkpoint_key(assembler *build, const model_global *global);

/* saver.c: adds the nodes that save and restore the global tensors, whose nodes `handles` has. */
graphferry_status assemble_saver(assembler *build, const pointer_map *handles,
                                 graphferry_error *error);

/* keys.c: replaces each path by one key. For inputs, `named` is their function, whose arguments may
 * have their users' names; for outputs it is NULL. False when memory runs out. */
bool signature_make_keys(arena *memory, exported_values *values, const graph_function *named);

/* Puts each sparse or ragged value in the place of its parts among `entries`. */
graphferry_status signature_join_composites(arena *memory, TensorInfoEntry *const *composites,
                                            size_t composite_count, TensorInfoEntry **entries,
                                            size_t *count, graphferry_error *error);

/* assemble_objects.c: adds the object graph, which has `signatures` too. */
graphferry_status assemble_objects(assembler *build, const exported_functions *signatures,
                                   graphferry_error *error);

/* wrappers.c: adds a function that only calls `exported`, and makes `exported` stand for that one.
 * With `sorts`, its inputs and outputs are in the order in which TensorFlow flattens their paths.
 */
void assembler_wrap(assembler *build, exported_function *exported, bool sorts);
int index_path_compare(const index_path *a, const index_path *b);

#endif
