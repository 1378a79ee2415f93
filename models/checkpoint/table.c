/* A table is data blocks, a block that says where those are, and a footer that says where that
 * is. A block is rows, each of which spells only what its key does not share with the last. */
#include "models/checkpoint/table.h"

#include <inttypes.h>

#include "models/checkpoint/take.h"

enum {
  SNAPPY_GROWTH_LIMIT = 22, /* At best, 3 bytes stand for 64. */
  KEY_GROWTH_LIMIT = 32,    /* TensorFlow spells out every 16th key. */
};

typedef struct table_reader {
  arena *memory;
  const crc32c_engine *crc;
  span file;
  uint64_t next_offset; /* Blocks may not overlap, or a small file could hold endless rows. */
  graphferry_error *error;
} table_reader;

static graphferry_status damaged(const table_reader *reader, const char *how) {
  return error_set(reader->error, GRAPHFERRY_MALFORMED, "the index is damaged: %s", how);
}

bool table_recognize(span bytes) {
  return bytes.size >= FOOTER_SIZE && span_ends_with(bytes, TABLE_MAGIC);
}

/* Snappy data is a series of literals, and of copies from earlier in the output. */
static bool expand_snappy(span input, char *out, uint64_t size) {
  uint64_t filled = 0, tag, distance;
  while (take_number(&input, 1, &tag)) {
    uint64_t kind = tag & 3, length = tag >> 2;
    if (kind == 0) {
      span literal;
      if (length >= 60 && !take_number(&input, length - 59, &length)) return false;
      if (!take_bytes(&input, length + 1, &literal) || literal.size > size - filled) return false;
      memcpy(out + filled, literal.data, literal.size);
      filled += literal.size;
      continue;
    }
    if (!take_number(&input, kind == 3 ? 4 : kind, &distance)) return false;
    if (kind == 1) distance |= tag >> 5 << 8;
    length = kind == 1 ? (length & 7) + 4 : length + 1;
    if (!distance || distance > filled || length > size - filled) return false;
    for (; length; length--, filled++) out[filled] = out[filled - distance];
  }
  return filled == size;
}

static graphferry_status decompress(const table_reader *reader, span *block) {
  uint64_t size;
  if (!take_varint(block, &size) || size / SNAPPY_GROWTH_LIMIT > block->size)
    return damaged(reader, "a compressed block has an impossible size");
  char *expanded = ARENA_ARRAY(reader->memory, char, size);
  TRY_ALLOC(reader->error, expanded);
  if (!expand_snappy(*block, expanded, size))
    return damaged(reader, "a compressed block does not expand");
  *block = (span){expanded, size};
  return GRAPHFERRY_OK;
}

/* `place` starts with the offset and the size of the block. */
static graphferry_status load_block(table_reader *reader, span place, span *block) {
  uint64_t offset, size, compression, checksum;
  span rest = reader->file, skipped;
  if (!take_varint(&place, &offset) || !take_varint(&place, &size) ||
      offset < reader->next_offset || !take_bytes(&rest, offset, &skipped) ||
      !take_bytes(&rest, size, block) || !take_number(&rest, 1, &compression) ||
      !take_number(&rest, 4, &checksum))
    return damaged(reader, "a block is out of place");
  reader->next_offset = reader->file.size - rest.size;
  if (crc32c_mask(crc32c_extend(reader->crc, 0, (span){block->data, size + 1})) != checksum)
    return error_set(reader->error, GRAPHFERRY_MALFORMED,
                     "the index is damaged: the block at byte %" PRIu64 " fails its checksum",
                     offset);
  if (compression == BLOCK_SNAPPY) return decompress(reader, block);
  return compression == BLOCK_PLAIN ? GRAPHFERRY_OK
                                    : damaged(reader, "a block has an unknown compression");
}

/* Drops the offsets that end a block and their count, which serve only for searching. */
static bool drop_restarts(span *block) {
  uint64_t count;
  if (block->size < 4) return false;
  span tail = span_after(*block, block->size - 4);
  if (!take_number(&tail, 4, &count) || count >= block->size / 4) return false;
  block->size -= (count + 1) * 4;
  return true;
}

static graphferry_status read_block(table_reader *reader, span place, table_rows *out) {
  span block, key = {"", 0};
  TRY(load_block(reader, place, &block));
  if (!drop_restarts(&block)) return damaged(reader, "a block is too short");
  uint64_t allowance = (uint64_t)block.size * KEY_GROWTH_LIMIT;
  while (block.size) {
    uint64_t shared, own_size, value_size;
    span own, value;
    if (!take_varint(&block, &shared) || !take_varint(&block, &own_size) ||
        !take_varint(&block, &value_size) || !take_bytes(&block, own_size, &own) ||
        !take_bytes(&block, value_size, &value) || shared > key.size || shared > allowance)
      return damaged(reader, "a row does not fit its block");
    allowance -= shared;
    char *joined = ARENA_ARRAY(reader->memory, char, shared + own.size);
    TRY_ALLOC(reader->error, joined);
    memcpy(joined, key.data, shared);
    memcpy(joined + shared, own.data, own.size);
    key = (span){joined, shared + own.size};
    TRY_ALLOC(reader->error, VECTOR_PUSH(reader->memory, out, (table_row){key, value}));
  }
  return GRAPHFERRY_OK;
}

graphferry_status table_read(arena *memory, const crc32c_engine *crc, span bytes, table_rows *out,
                             graphferry_error *error) {
  table_reader reader = {.memory = memory, .crc = crc, .file = bytes, .error = error};
  if (!table_recognize(bytes))
    return error_set(error, GRAPHFERRY_MALFORMED,
                     "this is not the index of a checkpoint, or it is cut short");
  span footer = span_after(bytes, bytes.size - FOOTER_SIZE);
  uint64_t unused; /* First comes the place of a block that checkpoints leave empty. */
  for (int i = 0; i < 2; i++)
    if (!take_varint(&footer, &unused)) return damaged(&reader, "its footer is unreadable");
  table_rows blocks = {0};
  TRY(read_block(&reader, footer, &blocks));
  reader.next_offset = 0;
  for (size_t i = 0; i < blocks.count; i++) TRY(read_block(&reader, blocks.items[i].value, out));
  return GRAPHFERRY_OK;
}
