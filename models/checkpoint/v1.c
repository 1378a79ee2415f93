/* A file of a V1 checkpoint is one table. Its first row lists the tensors and their slices, and
 * each further row has one slice, under the key that V2 gives it. So it is read as if it were V2.
 */
#include "graph/tensor.h"
#include "models/checkpoint/stored.h"
#include "proto/field.h"
#include "proto/wire.h"

static graphferry_status decode_row(arena *memory, span row, const CheckpointV1Row **out,
                                    graphferry_error *error) {
  ProtobufCMessage *message;
  TRY(wire_decode(memory, &checkpoint_v1_row__descriptor, row, &message, error));
  *out = (const CheckpointV1Row *)message;
  return GRAPHFERRY_OK;
}

static graphferry_status add_slice(checkpoint *from, const stored_tensor *whole,
                                   const CheckpointSlice *box, const string_map *rows,
                                   graphferry_error *error) {
  slice part;
  TRY(slice_from_proto(from->memory, box, whole->shape, &part, error));
  writer text = {0};
  slice_write_key(&text, whole->key, &part);
  span key = {.size = text.size};
  CheckpointRecord *record = message_new(from->memory, &checkpoint_record__descriptor);
  TRY_ALLOC(error, (key.data = writer_take(&text, from->memory)) && record &&
                       (record->shape = shape_to_proto(from->memory, part.shape)));
  record->dtype = whole->record->dtype;
  const table_row *row = string_map_get(rows, key);
  if (!row || !row->value.size)
    return error_set(error, GRAPHFERRY_MALFORMED, "a slice that it lists is not in the file");
  stored_tensor *piece;
  TRY(checkpoint_add(from, key, record, &piece, error));
  piece->v1_row = row->value;
  return GRAPHFERRY_OK;
}

/* Another file may have had other slices of the tensor. */
static graphferry_status add_tensor(checkpoint *from, const CheckpointV1Row__Tensor *listed,
                                    const string_map *rows, graphferry_error *error) {
  stored_tensor *whole = string_map_get(&from->tensors, span_of(listed->name));
  if (!whole) {
    CheckpointRecord *record = message_new(from->memory, &checkpoint_record__descriptor);
    TRY_ALLOC(error, record);
    record->dtype = listed->type;
    record->shape = listed->shape;
    TRY(checkpoint_add(from, span_of(listed->name), record, &whole, error));
  }
  if (!listed->n_slice || listed->type != whole->record->dtype ||
      !message_equal((const void *)listed->shape, (const void *)whole->record->shape))
    return error_set(error, GRAPHFERRY_MALFORMED,
                     "it has no slices, or they differ in type or shape");
  CheckpointRecord *record = (CheckpointRecord *)whole->record;
  for (size_t i = 0; i < listed->n_slice; i++) {
    TRY_ALLOC(error, MESSAGE_APPEND(from->memory, record, slices, listed->slice[i]));
    TRY(add_slice(from, whole, listed->slice[i], rows, error));
  }
  return GRAPHFERRY_OK;
}

graphferry_status checkpoint_add_v1_file(checkpoint *from, span file, graphferry_error *error) {
  table_rows rows = {0};
  string_map by_key = {0};
  const CheckpointV1Row *first = NULL;
  from->is_v1 = true;
  TRY(table_read(from->memory, &from->crc, file, &rows, error));
  if (rows.count && !rows.items[0].key.size)
    (void)decode_row(from->memory, rows.items[0].value, &first, NULL);
  if (!first || !first->contents)
    return error_set(
        error, GRAPHFERRY_MALFORMED,
        "this is no V1 checkpoint; if it is the index of a later one, its name must end in .index");
  for (size_t i = 1; i < rows.count; i++)
    TRY_ALLOC(error, string_map_put(from->memory, &by_key, rows.items[i].key, &rows.items[i]));
  for (size_t i = 0; i < first->contents->n_tensor; i++)
    TRY_AT(error, add_tensor(from, first->contents->tensor[i], &by_key, error), "tensor '%s'",
           first->contents->tensor[i]->name);
  return GRAPHFERRY_OK;
}

graphferry_status checkpoint_decode_v1_slice(checkpoint *from, stored_tensor *piece,
                                             graphferry_error *error) {
  const CheckpointV1Row *row;
  TRY(decode_row(from->memory, piece->v1_row, &row, error));
  TensorProto *value = message_start_from(from->memory, row->slice ? row->slice->data : NULL,
                                          &tensor_proto__descriptor);
  TRY_ALLOC(error, value);
  value->dtype = piece->record->dtype;
  value->tensor_shape = piece->record->shape;
  if (tensor_list_length(value) != piece->count)
    return error_set(error, GRAPHFERRY_MALFORMED,
                     "the value is corrupt: its size does not match its shape");
  tensor_view view;
  TRY(tensor_decode(from->memory, value, &view, error));
  piece->elements = !view.count ? "" : view.strings ? (const char *)view.strings : view.bytes;
  return GRAPHFERRY_OK;
}
