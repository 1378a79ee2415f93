/* When two attribute values count as the same. */
#ifndef INSPECT_EQUALITY_H
#define INSPECT_EQUALITY_H

#include "graph/tensor.h"
#include "graphferry/inspect.h"
#include "inspect/references.h"

/* With only `memory` set, it ignores how tensors are encoded and nothing else. */
typedef struct equality {
  arena *memory;
  graphferry_diff_options options;

  /* Decides between function names of the first and the second graph. NULL: by their text. */
  bool (*same_function)(void *user, function_reference a, function_reference b);
  void *user;

  bool out_of_memory; /* It sticks, and voids every answer. */
} equality;

static inline bool has_tolerance(const graphferry_diff_options *options) {
  return options->absolute_tolerance > 0 || options->relative_tolerance > 0;
}

bool attr_is_ignored(const graphferry_diff_options *options, const char *key);

/* Without names, a node's _class is not compared as text, but as links to other nodes. */
static inline bool attr_is_colocation(const graphferry_diff_options *options, const char *key) {
  return options->ignore_names && text_equal(key, "_class") && !attr_is_ignored(options, key);
}

/* Steps through two maps at once. Start with `{.maps = {a, b}}`. */
typedef struct attr_pairs {
  attr_map maps[2];
  size_t next[2];
  const char *key;
  const AttrValue *values[2]; /* NULL on the side that lacks `key`. */
} attr_pairs;

bool attr_pairs_next(attr_pairs *pairs);

/* A message that has only the unknown fields of `message`, and borrows them. */
AttrValue unknown_fields_of(const ProtobufCMessage *message);

/* NULL is the same only as NULL. */
bool attrs_same(equality *rules, const char *key, const AttrValue *a, const AttrValue *b);

/* Whether the node's attribute only spells out its default. Tolerances play no part. */
bool attr_is_default(equality *rules, const graph_node *node, const AttrEntry *entry);

/* False for a malformed tensor, and for resources and variants, which have no plain elements. */
bool tensor_read(equality *rules, const TensorProto *proto, tensor_view *out);

/* Compares the elements of two tensors of one type and shape, in the time that they take stored. */
graphferry_tensor_difference tensor_compare(const graphferry_diff_options *options,
                                            const tensor_view *a, const tensor_view *b);

#endif
