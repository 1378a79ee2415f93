#include "proto/field.h"

enum { LEAST_CAPACITY = 4, SHORT_MAP = 64, NAMED_LEVELS = 10 };

/* protobuf-c has no place for an array's capacity, so it follows from the count. */
static size_t capacity_for(size_t count) {
  if (count <= LEAST_CAPACITY) return LEAST_CAPACITY;
  return (size_t)2 << (63 - __builtin_clzll(count - 1));
}

void *array_extend(arena *memory, void *items, size_t old_count, size_t count, size_t item_size) {
  char *array;
  memcpy((void *)&array, items, sizeof array);
  if (!old_count || old_count + count > capacity_for(old_count)) {
    char *grown = arena_alloc(memory, capacity_for(old_count + count), item_size);
    if (!grown) return NULL;
    if (old_count) memcpy(grown, array, old_count * item_size);
    array = grown;
    memcpy(items, (void *)&array, sizeof array);
  }
  return array + old_count * item_size;
}

static int compare_keys(const proto_field *key, const ProtobufCMessage *a,
                        const ProtobufCMessage *b) {
  const void *left = member_at(a, key->offset), *right = member_at(b, key->offset);
  if (key->type == PROTOBUF_C_TYPE_STRING)
    return strcmp(*(const char *const *)left, *(const char *const *)right);
  uint64_t sign = field_is_signed(key) ? UINT64_C(1) << 63 : 0;
  uint64_t x = item_bits(key, left) ^ sign, y = item_bits(key, right) ^ sign;
  return (x > y) - (x < y);
}

/* A merge sort, because entries with one key must keep their order. */
static void sort_entries(const proto_field *key, ProtobufCMessage **entries, size_t count,
                         ProtobufCMessage **spare) {
  if (count < 2) return;
  size_t half = count / 2;
  sort_entries(key, entries, half, spare);
  sort_entries(key, entries + half, count - half, spare);
  memcpy((void *)spare, (void *)entries, half * sizeof *entries);
  for (size_t left = 0, right = half, next = 0; left < half; next++) {
    bool right_first = right < count && compare_keys(key, entries[right], spare[left]) < 0;
    entries[next] = right_first ? entries[right++] : spare[left++];
  }
}

/* Gives an entry the key or value that the input left out. */
static bool complete_entry(arena *memory, ProtobufCMessage *entry) {
  for (size_t i = 0; i < 2; i++) {
    const proto_field *field = &entry->descriptor->fields[i];
    void **item = field_place(memory, entry, field);
    if (field->type == PROTOBUF_C_TYPE_STRING && !*item) *item = (char *)protobuf_c_empty_string;
    if (field->type == PROTOBUF_C_TYPE_MESSAGE && !*item &&
        !(*item = message_new(memory, field->descriptor)))
      return false;
  }
  return true;
}

static bool settle_map(arena *memory, ProtobufCMessage **entries, size_t *count) {
  const proto_field *key = &entries[0]->descriptor->fields[0];
  bool settled = true;
  for (size_t i = 0; i < *count; i++) {
    if (!complete_entry(memory, entries[i])) return false;
    settled = settled && (i == 0 || compare_keys(key, entries[i - 1], entries[i]) < 0);
  }
  if (settled) return true;

  ProtobufCMessage *short_spare[SHORT_MAP / 2], **spare = short_spare;
  if (*count > SHORT_MAP && !(spare = ARENA_ARRAY(memory, ProtobufCMessage *, *count / 2)))
    return false;
  sort_entries(key, entries, *count, spare);
  size_t kept = 0;
  for (size_t i = 0; i < *count; i++) {
    ProtobufCMessage *entry = entries[i];
    entries[i] = NULL; /* array_extend hands out the spare items as zeroed. */
    if (i + 1 == *count || compare_keys(key, entry, entries[i + 1]) != 0) entries[kept++] = entry;
  }
  *count = kept;
  return true;
}

bool message_settle_maps(arena *memory, ProtobufCMessage *message) {
  const ProtobufCMessageDescriptor *descriptor = message->descriptor;
  for (size_t i = 0; i < descriptor->n_fields; i++) {
    const proto_field *field = &descriptor->fields[i];
    if (!field_is_repeated(field)) continue;
    size_t *count = member_at(message, field->quantifier_offset);
    if (*count && field_is_map(field) &&
        !settle_map(memory, *(ProtobufCMessage ***)member_at(message, field->offset), count))
      return false;
  }
  return true;
}

/* The name or key that people know a message by, or nothing. */
static span message_label(const ProtobufCMessage *message) {
  if (!message || !message->descriptor->n_fields) return span_of("");
  const proto_field *first = &message->descriptor->fields[0];
  const void *item = member_at(message, first->offset);
  if (first->type == PROTOBUF_C_TYPE_MESSAGE && text_equal(first->name, "signature"))
    return message_label(item_message(item));
  bool is_label = first->type == PROTOBUF_C_TYPE_STRING &&
                  (text_equal(first->name, "name") || text_equal(first->name, "key"));
  return is_label ? item_span(first, item) : span_of("");
}

void error_add_field(graphferry_error *error, const proto_field *field, size_t index,
                     const ProtobufCMessage *child, size_t depth) {
  if (depth > NAMED_LEVELS) return;
  span label = message_label(child);
  if (label.size) {
    error_add_place(error, "%s '%.*s'", field->name, SPAN_FORMAT(label));
  } else if (field_is_repeated(field)) {
    error_add_place(error, "%s %zu", field->name, index);
  } else {
    error_add_place(error, "%s", field->name);
  }
}
