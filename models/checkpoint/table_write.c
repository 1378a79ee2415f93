/* Writes the format that table.c reads. No key shares a prefix with the one before it, so each row
 * is a point from which a reader can restart its search. */
#include "models/checkpoint/table.h"

enum { BLOCK_SIZE = 1 << 18 };

typedef struct block {
  writer rows, restarts;
} block;

typedef struct table_writer {
  const crc32c_engine *crc;
  writer *out;
  uint64_t size;
} table_writer;

size_t write_varint(writer *out, uint64_t value) {
  size_t size = 1;
  for (; value >= 0x80; value >>= 7, size++) writer_char(out, (char)(value | 0x80));
  writer_char(out, (char)value);
  return size;
}

static void write_uint32(writer *out, uint64_t value) {
  writer_bytes(out, &(uint32_t){(uint32_t)value}, sizeof(uint32_t));
}

static void add_row(block *to, table_row row) {
  write_uint32(&to->restarts, to->rows.size);
  write_varint(&to->rows, 0);
  write_varint(&to->rows, row.key.size);
  write_varint(&to->rows, row.value.size);
  writer_span(&to->rows, row.key);
  writer_span(&to->rows, row.value);
}

/* Writes the block and empties it, and appends its offset and size to `place`. */
static void flush_block(table_writer *table, block *full, writer *place) {
  if (!full->restarts.size) write_uint32(&full->restarts, 0);
  writer_span(&full->rows, writer_contents(&full->restarts));
  write_uint32(&full->rows, full->restarts.size / sizeof(uint32_t));
  write_varint(place, table->size);
  write_varint(place, full->rows.size);
  writer_char(&full->rows, BLOCK_PLAIN);
  write_uint32(&full->rows,
               crc32c_mask(crc32c_extend(table->crc, 0, writer_contents(&full->rows))));
  writer_span(table->out, writer_contents(&full->rows));
  table->size += full->rows.size;
  full->rows.size = full->restarts.size = 0;
}

graphferry_status table_write(const crc32c_engine *crc, const table_rows *rows, writer *out,
                              graphferry_error *error) {
  table_writer table = {crc, out, 0};
  block data = {0}, index = {0};
  writer place = {0};
  for (size_t i = 0; i < rows->count; i++) {
    add_row(&data, rows->items[i]);
    if (data.rows.size < BLOCK_SIZE && i + 1 < rows->count) continue;
    flush_block(&table, &data, &place);
    add_row(&index, (table_row){rows->items[i].key, writer_contents(&place)});
    place.size = 0;
  }
  flush_block(&table, &data, &place); /* The block of metadata, which stays empty. */
  flush_block(&table, &index, &place);
  writer_span(out, writer_contents(&place));
  for (size_t size = place.size; size < FOOTER_SIZE - strlen(TABLE_MAGIC); size++)
    writer_char(out, '\0');
  writer_text(out, TABLE_MAGIC);
  writer *const used[] = {&data.rows, &data.restarts, &index.rows, &index.restarts, &place};
  graphferry_status status = GRAPHFERRY_OK;
  for (size_t i = 0; i < COUNT_OF(used); i++) status = writer_close(used[i], status, error);
  return status;
}
