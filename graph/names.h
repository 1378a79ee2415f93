/* TensorFlow's rules for names, and making new ones. */
#ifndef GRAPH_NAMES_H
#define GRAPH_NAMES_H

#include "graph/graph.h"

bool name_is_legal(const char *node_name);

/* A legal node name: `name` with a dot for each character that is not. NULL without memory. */
char *name_legalize(arena *memory, span name);

/* The same without a leading underscore, which only TensorFlow's own nodes may have. */
char *name_for_new_node(arena *memory, span wanted);

/* Hands out names that differ from each other. Start with `{.memory = arena}`. */
typedef struct name_pool {
  arena *memory;
  string_map taken;
} name_pool;

/* These mark names as taken, borrow them, and return false when memory runs out. */
bool name_pool_reserve(name_pool *pool, const char *name);
bool name_pool_reserve_nodes(name_pool *pool, const graph_function *function);
bool name_pool_reserve_functions(name_pool *pool, const graphferry_graph *graph);

bool name_pool_has(const name_pool *pool, const char *name);

/* `wanted` if it is free, otherwise `wanted`, `separator` and the first free number from `first`.
 * Constant time, however many clash. NULL without memory, or if `wanted` is NULL. */
const char *name_pool_take_numbered(name_pool *pool, const char *wanted, const char *separator,
                                    size_t first);

/* As TensorFlow numbers nodes: "x", "x_1", "x_2". */
static inline const char *name_pool_take(name_pool *pool, const char *wanted) {
  return name_pool_take_numbered(pool, wanted, "_", 1);
}

#endif
