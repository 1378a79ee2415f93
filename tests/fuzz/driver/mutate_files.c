/* Takes each kind of input apart, has it changed, and puts it together again. */
#include <ctype.h>
#include <inttypes.h>

#include "models/checkpoint/table.h"
#include "models/checkpoint/take.h"
#include "proto/model.pb-c.h"
#include "proto/text.h"
#include "proto/wire.h"
#include "tests/fuzz/driver/mutate.h"
#include "tests/support/random_graph.h"

static void write_cut(mutator *m, writer *out) {
  static const char *const sides[] = {"inputs", "outputs", "outputs", "control-outputs"};
  static const char *const ports[] = {"", "", "", "", ":0", ":1", ":2"};
  const GraphDef *graph = any_message(m, &graph_def__descriptor, m->own_count);
  for (size_t count = graph && graph->n_node ? 1 + below(m, 4) : 0; count; count--) {
    span name = span_of(graph->node[below(m, graph->n_node)]->name);
    writer_format(out, " %s=%.*s%s", ONE_OF(m, sides), (int)span_find(name, '\n'), name.data,
                  ONE_OF(m, ports));
  }
}

/* Writes a first line for fuzz_steps, with names from `m->messages`. */
static void write_steps(mutator *m, writer *out) {
  static const char *const words[] = {
      "repair",
      "functionalize",
      "flat",
      "infer-shapes",
      "infer-shapes",
      "lower",
      "lower",
      "canonical",
      "check",
      "info",
      "draw",
      "draw fold",
      "diff",
      "diff exact",
      "diff ignore-names",
      "diff tolerance",
      "json",
      "pretty",
      "pb",
      "mlirbc",
      "tfg",
      "tfg pretty",
      "tfg mlirbc",
      "target=1.10",
      "target=1.15",
      "target=1.13",
      "target=2.3",
      "target=2.19",
      "input-types=DT_INT32",
      "input-shapes=?,3",
      "whole-graph",
      "checkpoint",
      "explicit-state",
      "keep-variables",
      "set=p=true",
      "set=x=[[1,2],[3,-4]]",
      "signature=inner.f:1",
      "signature=price",
  };
  static const char *const translate_words[] = {
      "prune",        "legacy-fed",    "as-function",    "functionalize",
      "infer-shapes", "output-shapes", "original-names", "to-library",
      "pretty",       "generic",       "split",          "tfg",
  };
  bool translates = !below(m, 5);
  writer_text(out, translates ? "# translate" : "# graphferry");
  for (size_t count = below(m, 4); count; count--)
    writer_format(out, " %s", translates ? ONE_OF(m, translate_words) : ONE_OF(m, words));
  if (!below(m, 4)) write_cut(m, out);
  const SignatureEntry *signature = any_message(m, &signature_entry__descriptor, m->own_count);
  if (signature && below(m, 2))
    writer_format(out, " signature=%.*s", (int)strcspn(signature->key, "\n"), signature->key);
  if (any_message(m, &saved_model__descriptor, m->own_count)) writer_text(out, " module");
  writer_char(out, '\n');
}

/* Writes the first line of `input`, or sometimes a new one. */
static void write_first_line(mutator *m, span input, writer *out) {
  if (steps_line(input).size && below(m, 6))
    writer_span(out, steps_line(input));
  else
    write_steps(m, out);
}

static ProtobufCMessage *read_message(mutator *m, span input, bool is_model) {
  const ProtobufCMessageDescriptor *type = &graph_def__descriptor;
  input = span_after(input, steps_line(input).size);
  if (is_model)
    type = span_starts_with(input, "\x08") ? &saved_model__descriptor : &meta_graph_def__descriptor;
  ProtobufCMessage *message;
  if (wire_decode(m->memory, type, input, &message, NULL) != GRAPHFERRY_OK &&
      text_decode(m->memory, type, input, NULL, &message, NULL) != GRAPHFERRY_OK)
    message = message_new(m->memory, type);
  collect_messages(m, message);
  return message;
}

static void mutate_message(mutator *m, span input, span other, bool is_model, writer *out) {
  ProtobufCMessage *message = read_message(m, input, is_model);
  m->own_count = m->messages.count;
  if (other.size) (void)read_message(m, other, is_model);
  if (other.size || below(m, 2))
    mutate_field(m);
  else
    mutate_nodes(m);
  write_first_line(m, input, out);
  (void)wire_encode(message, out, NULL);
}

void mutate_graph(mutator *m, span input, span other, writer *out) {
  if (!below(m, 200)) input = span_of(random_graph_text(m->memory, m->seed));
  mutate_message(m, input, other, false, out);
}

void mutate_model(mutator *m, span input, span other, writer *out) {
  mutate_message(m, input, other, true, out);
}

static bool is_one_of(char character, const char *set) {
  return character && strchr(set, character);
}

static bool is_in_word(char character) {
  return isalnum((unsigned char)character) || is_one_of(character, "_.%#!@^?*");
}

/* What the bracket at `start` opens, or else the rest of the line. */
static span group_at(span text, size_t start) {
  size_t end = start;
  for (int depth = 0; end < text.size && (depth || end == start); end++)
    depth += is_one_of(text.data[end], "([{<") -
             (is_one_of(text.data[end], ")]}>") && (!end || text.data[end - 1] != '-'));
  return (span){text.data + start, end - start};
}

/* A word, a line, or a group in brackets: the first of the kind from a random place on. */
static span any_piece(mutator *m, span text, char kind) {
  size_t start = below(m, text.size), end = start;
  if (kind != 'w' && kind != '\n')
    return group_at(text, start + span_find(span_after(text, start), kind));
  while (start && (kind == 'w' ? is_in_word(text.data[start - 1]) : text.data[start - 1] != kind))
    start--;
  while (end < text.size && (kind == 'w' ? is_in_word(text.data[end]) : text.data[end] != kind))
    end++;
  return (span){text.data + start, end - start};
}

/* Puts one piece in the place of another of its kind. */
void mutate_mlir(mutator *m, span input, span other, writer *out) {
  static const char kinds[] = {'w', 'w', 'w', '\n', '(', '[', '{', '<'};
  span text = span_after(input, steps_line(input).size);
  if (steps_line(input).size || !below(m, 8)) write_first_line(m, input, out);
  if (!text.size || (!other.size && !below(m, 3))) {
    writer_span(out, mutate_bytes(m, text));
    return;
  }
  char kind = ONE_OF(m, kinds);
  span old = any_piece(m, text, kind), piece = any_piece(m, other.size ? other : text, kind);
  writer_bytes(out, text.data, (size_t)(old.data - text.data));
  if (old.size && isdigit((unsigned char)old.data[0]) && below(m, 2))
    writer_format(out, "%" PRId64, telling_integer(m));
  else if (below(m, 8))
    writer_span(out, piece);
  writer_span(out, span_after(text, (size_t)(old.data - text.data) + (below(m, 8) ? old.size : 0)));
}

/* Appends the checksum of all from `start` on. */
static void seal_block(writer *out, size_t start) {
  crc32c_engine engine;
  crc32c_prepare(&engine);
  uint32_t crc = crc32c_mask(crc32c_extend(&engine, 0, span_after(writer_contents(out), start)));
  writer_bytes(out, &crc, sizeof crc);
}

/* Changes the first block of a table, and builds a table with right checksums around it. */
void mutate_index(mutator *m, span input, span other, writer *out) {
  enum { MAGIC_SIZE = 8, CRC_SIZE = 4 };
  (void)other;
  uint64_t end = 0;
  span footer = table_recognize(input) ? span_after(input, input.size - FOOTER_SIZE) : span_of("");
  if (!take_varint(&footer, &end) || end <= CRC_SIZE || end > input.size || !below(m, 4)) {
    writer_span(out, mutate_bytes(m, input));
    return;
  }
  span block = mutate_bytes(m, (span){input.data, end - CRC_SIZE});
  writer_span(out, block);
  seal_block(out, 0);

  size_t index_start = out->size;
  writer_bytes(out, "\0\0\0\0", 4); /* A row with no key, for the block at offset 0. */
  write_varint(out, block.size - 1);
  out->data[index_start + 2] = (char)(out->size - index_start - 3);
  writer_bytes(out, "\0\0\0\0\0", 5); /* No restarts, and no compression. */
  size_t index_size = out->size - index_start - 1;
  seal_block(out, index_start);

  size_t footer_start = out->size;
  const uint64_t places[] = {index_start, 0, index_start, index_size};
  for (size_t i = 0; i < COUNT_OF(places); i++) write_varint(out, places[i]);
  while (out->size - footer_start < FOOTER_SIZE - MAGIC_SIZE) writer_char(out, '\0');
  writer_span(out, span_after(input, input.size - MAGIC_SIZE));
}

/* Changes some records of a TFRecord file, and gives each its right length and checksums. */
void mutate_records(mutator *m, span input, span other, writer *out) {
  span rest = input, record, checksum;
  for (uint64_t size; take_number(&rest, sizeof size, &size) && take_bytes(&rest, 4, &checksum) &&
                      take_bytes(&rest, size, &record) && take_bytes(&rest, 4, &checksum);) {
    if (below(m, 2)) record = mutate_bytes(m, record);
    size = record.size;
    writer_bytes(out, &size, sizeof size);
    seal_block(out, out->size - sizeof size);
    writer_span(out, record);
    seal_block(out, out->size - record.size);
  }
  writer_bytes(out, other.data, below(m, other.size + 1));
}
