#include "models/checkpoint/checkpoint.h"

#include <inttypes.h>
#include <unistd.h>

#include "models/checkpoint/stored.h"
#include "models/checkpoint/take.h"
#include "proto/wire.h"
#include "support/input.h"

enum { FORMAT_VERSION = 1, PROGRESS_STEP = 1 << 24 };
static const char progress_task[] = "verifying the checkpoint";

static graphferry_status read_header(checkpoint *from, const table_rows *rows,
                                     graphferry_error *error) {
  if (!rows->count || rows->items[0].key.size)
    return error_set(error, GRAPHFERRY_MALFORMED, "the index has no header");
  ProtobufCMessage *message;
  TRY(wire_decode(from->memory, &checkpoint_header__descriptor, rows->items[0].value, &message,
                  error));
  const CheckpointHeader *header = (const CheckpointHeader *)message;
  if (header->big_endian)
    return error_set(error, GRAPHFERRY_UNSUPPORTED,
                     "the checkpoint is big-endian; save it again on a little-endian machine");
  if (header->version && header->version->min_consumer > FORMAT_VERSION)
    return error_set(error, GRAPHFERRY_UNSUPPORTED,
                     "the checkpoint needs a reader of version %d, and this one is of version %d",
                     header->version->min_consumer, FORMAT_VERSION);
  from->shard_count = header->num_shards;
  return GRAPHFERRY_OK;
}

checkpoint *checkpoint_create(arena *memory, const char *prefix,
                              const graphferry_listener *listener) {
  checkpoint *from = ARENA_NEW(memory, checkpoint);
  if (!from) return NULL;
  from->memory = memory;
  from->prefix = prefix;
  if (listener) from->listener = *listener;
  crc32c_prepare(&from->crc);
  return from;
}

graphferry_status checkpoint_add(checkpoint *from, span key, const CheckpointRecord *record,
                                 stored_tensor **out, graphferry_error *error) {
  stored_tensor *tensor = *out = ARENA_NEW(from->memory, stored_tensor);
  TRY_ALLOC(error, tensor && shape_from_proto(from->memory, record->shape, &tensor->shape));
  if (!shape_element_count(tensor->shape, &tensor->count) || record->offset < 0 || record->size < 0)
    return error_set(error, GRAPHFERRY_MALFORMED, "its shape or its place is impossible");
  tensor->key = key;
  tensor->record = record;
  from->total_bytes += (uint64_t)record->size;
  TRY_ALLOC(error, string_map_put(from->memory, &from->tensors, key, tensor) &&
                       VECTOR_PUSH(from->memory, &from->listed, tensor));
  return GRAPHFERRY_OK;
}

static graphferry_status add_tensor(checkpoint *from, table_row row, graphferry_error *error) {
  ProtobufCMessage *record;
  stored_tensor *added;
  TRY(wire_decode(from->memory, &checkpoint_record__descriptor, row.value, &record, error));
  return checkpoint_add(from, row.key, (const CheckpointRecord *)record, &added, error);
}

graphferry_status checkpoint_decode(arena *memory, span index, const char *prefix,
                                    const graphferry_listener *listener, checkpoint **out,
                                    graphferry_error *error) {
  checkpoint *from = checkpoint_create(memory, prefix, listener);
  TRY_ALLOC(error, from);
  table_rows rows = {0};
  TRY(table_read(memory, &from->crc, index, &rows, error));
  TRY(read_header(from, &rows, error));
  for (size_t i = 1; i < rows.count; i++)
    TRY_AT(error, add_tensor(from, rows.items[i], error), "the record of '%.*s'",
           SPAN_FORMAT(rows.items[i].key));
  *out = from;
  return GRAPHFERRY_OK;
}

static graphferry_status find_bytes(checkpoint *from, const CheckpointRecord *record,
                                    const char *path, span *out, graphferry_error *error) {
  span *shard = string_map_get(&from->shards, span_of(path));
  if (!shard) {
    TRY_ALLOC(error, shard = ARENA_NEW(from->memory, span));
    TRY(input_map(from->memory, path, shard, error));
    TRY_ALLOC(error, string_map_put(from->memory, &from->shards, span_of(path), shard));
  }
  uint64_t end = (uint64_t)record->offset + (uint64_t)record->size;
  if (end > shard->size)
    return error_set(error, GRAPHFERRY_MALFORMED,
                     "the file is cut short: it has %zu bytes, and the value ends at %" PRIu64,
                     shard->size, end);
  *out = (span){record->size ? shard->data + record->offset : "", (size_t)record->size};
  return GRAPHFERRY_OK;
}

static uint32_t checksum_with_progress(checkpoint *from, uint32_t crc, span bytes) {
  for (span step; bytes.size; bytes = span_after(bytes, step.size)) {
    step = (span){bytes.data, bytes.size < PROGRESS_STEP ? bytes.size : PROGRESS_STEP};
    crc = crc32c_extend(&from->crc, crc, step);
    from->verified_bytes += step.size;
    if (from->verified_bytes % PROGRESS_STEP < step.size &&
        from->verified_bytes < from->total_bytes)
      listener_progress(&from->listener, progress_task, from->verified_bytes, from->total_bytes);
  }
  return crc;
}

void checkpoint_finish(const checkpoint *from) {
  if (from->verified_bytes >= PROGRESS_STEP)
    listener_progress(&from->listener, progress_task, from->total_bytes, from->total_bytes);
}

static graphferry_status corrupt(graphferry_error *error, const char *how) {
  return error_set(error, GRAPHFERRY_MALFORMED, "the value is corrupt: %s; copy the file again",
                   how);
}

/* Strings are their lengths as varints, a checksum of those, and then their bytes. This takes the
 * lengths off `bytes` and starts `crc`, which counts each as 4 bytes, or 8 if it needs them. */
static graphferry_status split_strings(checkpoint *from, uint64_t count, span *bytes, uint32_t *crc,
                                       const char **out, graphferry_error *error) {
  if (count > bytes->size) return corrupt(error, "its size does not match its shape");
  ProtobufCBinaryData *strings = ARENA_ARRAY(from->memory, ProtobufCBinaryData, count);
  TRY_ALLOC(error, strings);
  for (uint64_t i = 0, length; i < count; i++) {
    if (!take_varint(bytes, &length)) return corrupt(error, "its lengths are cut short");
    *crc = crc32c_extend(&from->crc, *crc, (span){(char *)&length, length > UINT32_MAX ? 8 : 4});
    strings[i].len = length;
  }
  span rest = *bytes, text;
  bool fits = take_bytes(&rest, sizeof *crc, &text);
  for (uint64_t i = 0; fits && i < count; i++)
    if ((fits = take_bytes(&rest, strings[i].len, &text))) strings[i] = bytes_of_span(text);
  *out = (const char *)strings;
  return fits ? GRAPHFERRY_OK : corrupt(error, "its strings are longer than it is");
}

static size_t element_size(DataType dtype) {
  return dtype == DT(STRING) ? sizeof(ProtobufCBinaryData) : dtype_describe(dtype)->size;
}

static graphferry_status verify_in(checkpoint *from, stored_tensor *tensor, const char *path,
                                   graphferry_error *error) {
  span bytes;
  TRY(find_bytes(from, tensor->record, path, &bytes, error));
  const char *elements = bytes.data;
  uint32_t crc = 0;
  uint64_t size;
  if (tensor->record->dtype == DT(STRING)) {
    TRY(split_strings(from, tensor->count, &bytes, &crc, &elements, error));
  } else if (__builtin_mul_overflow(tensor->count, element_size(tensor->record->dtype), &size) ||
             size != bytes.size) {
    return corrupt(error, "its size does not match its shape");
  }
  if (crc32c_mask(checksum_with_progress(from, crc, bytes)) != tensor->record->crc32c)
    return corrupt(error, "it fails its checksum");
  tensor->elements = elements;
  return GRAPHFERRY_OK;
}

static const char *shard_path(const checkpoint *from, int32_t shard) {
  return arena_format(from->memory, "%s.data-%05d-of-%05d", from->prefix, shard, from->shard_count);
}

/* Sets the tensor's `elements`. */
static graphferry_status verify(checkpoint *from, stored_tensor *tensor, graphferry_error *error) {
  if (tensor->elements) return GRAPHFERRY_OK;
  if (from->is_v1) return checkpoint_decode_v1_slice(from, tensor, error);
  const char *path = shard_path(from, tensor->record->shard_id);
  TRY_ALLOC(error, path);
  graphferry_status status = verify_in(from, tensor, path, error);
  return status == GRAPHFERRY_OK ? status : error_prefix(error, status, "%s", path);
}

/* The tensor that holds just `part` of `whole`, or NULL. */
static graphferry_status find_piece(const checkpoint *from, span key, stored_tensor *whole,
                                    const slice *part, stored_tensor **out,
                                    graphferry_error *error) {
  stored_tensor *piece = whole;
  if (whole->record->n_slices) {
    writer piece_key = {0};
    slice_write_key(&piece_key, key, part);
    piece = string_map_get(&from->tensors, writer_contents(&piece_key));
    TRY(writer_close(&piece_key, GRAPHFERRY_OK, error));
  }
  bool fits = piece && piece->record->dtype == whole->record->dtype &&
              shape_equal(piece->shape, part->shape);
  *out = fits ? piece : NULL;
  return GRAPHFERRY_OK;
}

/* A tensor that was saved whole counts as one slice. */
static size_t slice_count(const stored_tensor *whole) {
  return whole->record->n_slices ? whole->record->n_slices : 1;
}

static graphferry_status list_slices(arena *memory, stored_tensor *whole, graphferry_error *error) {
  if (whole->slices) return GRAPHFERRY_OK;
  slice *slices = ARENA_ARRAY(memory, slice, slice_count(whole));
  TRY_ALLOC(error, slices);
  if (!whole->record->n_slices) TRY(slice_parse(memory, span_of(""), whole->shape, slices, error));
  for (size_t i = 0; i < whole->record->n_slices; i++)
    TRY(slice_from_proto(memory, whole->record->slices[i], whole->shape, &slices[i], error));
  whole->slices = slices;
  return GRAPHFERRY_OK;
}

/* Puts `wanted` together from slices that were cut otherwise. */
static graphferry_status assemble(checkpoint *from, span key, stored_tensor *whole,
                                  const slice *wanted, const char **out, graphferry_error *error) {
  SCOPED_ARENA scratch = arena_create();
  TRY_ALLOC(error, scratch);
  TRY(list_slices(from->memory, whole, error));
  stored_tensor **pieces = ARENA_ARRAY(scratch, stored_tensor *, slice_count(whole));
  TRY_ALLOC(error, pieces);
  uint64_t count = slice_overlap(wanted, wanted), found = 0;
  for (size_t i = 0; i < slice_count(whole); i++) {
    uint64_t shared = slice_overlap(&whole->slices[i], wanted);
    if (shared) TRY(find_piece(from, key, whole, &whole->slices[i], &pieces[i], error));
    if (!pieces[i]) continue;
    TRY(verify(from, pieces[i], error));
    found += shared;
  }
  if (found < count)
    return error_set(error, GRAPHFERRY_MALFORMED,
                     "the saved slices hold only %" PRIu64 " of its %" PRIu64 " elements", found,
                     count);
  size_t size = element_size(whole->record->dtype);
  char *elements = arena_alloc(from->memory, count, size);
  char *filled = ARENA_ARRAY(scratch, char, count);
  TRY_ALLOC(error, elements && filled);
  for (size_t i = 0; i < slice_count(whole); i++)
    if (pieces[i] &&
        !slice_copy(&whole->slices[i], pieces[i]->elements, wanted, elements, size, filled))
      return error_set(error, GRAPHFERRY_MALFORMED, "the saved slices overlap");
  *out = elements;
  return GRAPHFERRY_OK;
}

static graphferry_status read_elements(checkpoint *from, span key, stored_tensor *whole,
                                       const slice *wanted, const char **out,
                                       graphferry_error *error) {
  stored_tensor *piece;
  TRY(find_piece(from, key, whole, wanted, &piece, error));
  if (!piece) return assemble(from, key, whole, wanted, out, error);
  TRY(verify(from, piece, error));
  *out = piece->elements;
  return GRAPHFERRY_OK;
}

graphferry_status checkpoint_read(checkpoint *from, span key, span slice_text, TensorProto **out,
                                  graphferry_error *error) {
  stored_tensor *whole = string_map_get(&from->tensors, key);
  if (!whole)
    return error_set(error, GRAPHFERRY_INVALID_GRAPH,
                     "the checkpoint '%s' has no key '%.*s'; is it of another model?", from->prefix,
                     SPAN_FORMAT(key));
  DataType dtype = whole->record->dtype;
  const dtype_info *info = dtype_describe(dtype);
  if (!info || dtype_is_ref(dtype) || info->family == DTYPE_HANDLE)
    return error_set(error, GRAPHFERRY_UNSUPPORTED, "a saved value of type %s cannot be a constant",
                     info ? dtype_enum_name(dtype) : "unknown");
  slice wanted;
  const char *elements;
  TRY(slice_parse(from->memory, slice_text, whole->shape, &wanted, error));
  TRY(read_elements(from, key, whole, &wanted, &elements, error));

  TensorProto *tensor = message_new(from->memory, &tensor_proto__descriptor);
  TRY_ALLOC(error, tensor && (tensor->tensor_shape = shape_to_proto(from->memory, wanted.shape)));
  uint64_t count = slice_overlap(&wanted, &wanted);
  tensor->dtype = dtype;
  if (dtype == DT(STRING)) {
    tensor->string_val = (ProtobufCBinaryData *)elements;
    tensor->n_string_val = count;
  } else {
    tensor->tensor_content = bytes_of_span((span){elements, count * info->size});
  }
  *out = tensor;
  return GRAPHFERRY_OK;
}

graphferry_status checkpoint_list(const checkpoint *from, checkpoint_entries *out,
                                  graphferry_error *error) {
  *out = (checkpoint_entries){0};
  for (size_t i = 0; i < from->listed.count; i++) {
    const stored_tensor *tensor = from->listed.items[i];
    checkpoint_entry entry = {tensor->key,
                              {.dtype = tensor->record->dtype, .shape = tensor->shape},
                              tensor->record->crc32c};
    bool is_slice = tensor->key.size && !tensor->key.data[0];
    TRY_ALLOC(error, is_slice || VECTOR_PUSH(from->memory, out, entry));
  }
  return GRAPHFERRY_OK;
}

bool checkpoint_is_v1(const checkpoint *from) {
  return from->is_v1;
}

graphferry_status checkpoint_verify_files(checkpoint *from, name_list *endings,
                                          graphferry_error *error) {
  for (size_t i = 0; i < from->listed.count; i++) {
    stored_tensor *tensor = from->listed.items[i];
    const dtype_info *info = dtype_describe(tensor->record->dtype);
    if (info && info->family != DTYPE_HANDLE && !tensor->record->n_slices)
      TRY(verify(from, tensor, error));
  }
  checkpoint_finish(from);
  for (int32_t i = 0; i < from->shard_count; i++) {
    const char *path = shard_path(from, i);
    TRY_ALLOC(error, path && VECTOR_PUSH(from->memory, endings, path + strlen(from->prefix)));
    /* Without this, a damaged header would have us list two billion. */
    if (access(path, F_OK) != 0)
      return error_set(error, GRAPHFERRY_IO_FAILED, "%s is missing", path);
  }
  TRY_ALLOC(error, VECTOR_PUSH(from->memory, endings, ".index"));
  return GRAPHFERRY_OK;
}
