/* Values as short text for people. Names are written as they are; string values are quoted. */
#ifndef INSPECT_DESCRIBE_H
#define INSPECT_DESCRIBE_H

#include "inspect/equality.h"

void describe_dtype(writer *out, DataType dtype);

/* "float32[?,3]", with any subtypes in angle brackets. */
void describe_type(writer *out, value_type type);

/* Two different elements never read the same: a NaN shows its bits. */
void describe_element(writer *out, const tensor_view *tensor, uint64_t index);

/* The type, and the elements if they are few or all the same. */
void describe_tensor(writer *out, const tensor_view *tensor);

/* With `rules->options.exact`, also how tensors are encoded. */
void describe_attr(equality *rules, writer *out, const AttrValue *value);

/* As one line of protobuf text. `out` must collect in memory, here and for describe_attr. */
void describe_message(writer *out, const ProtobufCMessage *message);

/* "x" or "x:1" */
void describe_edge(writer *out, graph_edge edge);

/* "1,024 nodes", "1 node", or the number alone if `noun` is NULL. */
void describe_count(writer *out, uint64_t count, const char *noun);

/* Writes at most about `limit` bytes of `text` from `start`, with "..." where it is cut. */
void describe_part(writer *out, span text, size_t start, size_t limit);

#endif
