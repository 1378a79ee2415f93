#include "models/checkpoint/write.h"

#include <stdlib.h>

#include "graph/tensor.h"
#include "models/checkpoint/table.h"
#include "proto/checkpoint.pb-c.h"
#include "proto/wire.h"

enum { PROGRESS_STEP = 1 << 24, REPEAT_BUFFER = 1 << 14 };

typedef struct shard {
  writer *out;
  const graphferry_listener *listener;
  crc32c_engine engine;
  uint32_t crc; /* Of the value that is being written. */
  uint64_t size, expected_size;
} shard;

static void put(shard *to, span bytes) {
  for (span step; bytes.size && !to->out->failure; bytes = span_after(bytes, step.size)) {
    step = (span){bytes.data, bytes.size < PROGRESS_STEP ? bytes.size : PROGRESS_STEP};
    to->crc = crc32c_extend(&to->engine, to->crc, step);
    writer_span(to->out, step);
    to->size += step.size;
    if (to->size % PROGRESS_STEP < step.size && to->size < to->expected_size)
      listener_progress(to->listener, "writing the checkpoint", to->size, to->expected_size);
  }
}

static void put_numbers(shard *to, const tensor_view *tensor) {
  size_t size = dtype_describe(tensor->dtype)->size, per_buffer = REPEAT_BUFFER / size;
  put(to, (span){tensor->bytes, tensor->stored * size});
  uint64_t left = tensor->count - tensor->stored;
  char repeated[REPEAT_BUFFER];
  for (size_t i = 0; i < per_buffer && i < left; i++)
    memcpy(repeated + i * size, tensor_element(tensor, tensor->count - 1).data, size);
  for (size_t step; left && !to->out->failure; left -= step) {
    step = left < per_buffer ? left : per_buffer;
    put(to, (span){repeated, step * size});
  }
}

/* First the lengths as varints, which the checksum counts as 4 bytes each, or 8 if they need them.
 * Then the checksum so far, and the strings. */
static void put_strings(shard *to, const tensor_view *tensor) {
  for (uint64_t i = 0; i < tensor->count && !to->out->failure; i++) {
    uint64_t length = tensor_element(tensor, i).size;
    to->size += write_varint(to->out, length);
    to->crc =
        crc32c_extend(&to->engine, to->crc, (span){(char *)&length, length > UINT32_MAX ? 8 : 4});
  }
  uint32_t masked = crc32c_mask(to->crc);
  put(to, (span){(char *)&masked, sizeof masked});
  for (uint64_t i = 0; i < tensor->count && !to->out->failure; i++)
    put(to, tensor_element(tensor, i));
}

static int compare_keys(const void *a, const void *b) {
  return strcmp(((const table_row *)a)->key.data, ((const table_row *)b)->key.data);
}

static graphferry_status view_value(arena *scratch, const TensorProto *value, tensor_view *out,
                                    graphferry_error *error) {
  TRY(tensor_decode(scratch, value, out, error));
  if (dtype_describe(out->dtype)->family != DTYPE_HANDLE) return GRAPHFERRY_OK;
  return error_set(error, GRAPHFERRY_UNSUPPORTED, "a value of type %s cannot be saved",
                   dtype_enum_name(out->dtype));
}

graphferry_status checkpoint_write(arena *scratch, const checkpoint_values *values, writer *data,
                                   writer *index, const graphferry_listener *listener,
                                   graphferry_error *error) {
  shard *to = ARENA_NEW(scratch, shard);
  tensor_view *views = ARENA_ARRAY(scratch, tensor_view, values->count);
  table_rows rows = {0};
  TRY_ALLOC(error, to && views && VECTOR_RESERVE(scratch, &rows, values->count + 1));
  to->out = data;
  to->listener = listener;
  crc32c_prepare(&to->engine);
  for (size_t i = 0; i < values->count; i++) {
    TRY_AT(error, view_value(scratch, values->items[i].tensor, &views[i], error), "'%s'",
           values->items[i].key);
    to->expected_size += views[i].count * dtype_describe(views[i].dtype)->size;
  }

  VersionDef version = VERSION_DEF__INIT;
  CheckpointHeader header = CHECKPOINT_HEADER__INIT;
  version.producer = header.num_shards = 1;
  header.version = &version;
  rows.items[rows.count++].key = span_of("");
  TRY(wire_encode_to_arena(scratch, &header.base, &rows.items->value, error));
  for (size_t i = 0; i < values->count; i++) {
    if (listener_is_cancelled(listener)) return error_cancelled(error);
    CheckpointRecord record = CHECKPOINT_RECORD__INIT;
    record.dtype = views[i].dtype;
    record.offset = (int64_t)to->size;
    to->crc = 0;
    (record.dtype == DT(STRING) ? put_strings : put_numbers)(to, &views[i]);
    record.size = (int64_t)to->size - record.offset;
    record.crc32c = crc32c_mask(to->crc);
    TRY_ALLOC(error, record.shape = shape_to_proto(scratch, views[i].shape));
    rows.items[rows.count].key = span_of(values->items[i].key);
    TRY(wire_encode_to_arena(scratch, &record.base, &rows.items[rows.count++].value, error));
  }
  if (to->expected_size > PROGRESS_STEP)
    listener_progress(listener, "writing the checkpoint", to->expected_size, to->expected_size);
  VECTOR_SORT(&rows, compare_keys);
  return table_write(&to->engine, &rows, index, error);
}
