#include "formats/foreign.h"

#include "models/checkpoint/checkpoint.h"
#include "models/checkpoint/table.h"
#include "support/escape.h"

enum { HEAD_SIZE = 1024, ZIP_FIRST_NAME = 30, TAR_MAGIC = 257 };

#define KERAS_REMEDY "export it from Keras as a SavedModel"
#define ZIP_MAGIC "PK\x03\x04"

/* The first row that matches wins. */
static const struct {
  const char *start;
  size_t offset;
  const char *at_offset, *refusal;
} signatures[] = {
    {"\x89HDF\r\n\x1A\n", 0, "", "this is an HDF5 file, such as a Keras .h5 model; " KERAS_REMEDY},
    {ZIP_MAGIC, ZIP_FIRST_NAME, "metadata.json", "this is a Keras .keras archive; " KERAS_REMEDY},
    {ZIP_MAGIC, ZIP_FIRST_NAME, "config.json", "this is a Keras .keras archive; " KERAS_REMEDY},
    {ZIP_MAGIC, 0, "", "this is a zip archive; unpack it, and name the graph or model inside"},
    {"PK\x05\x06", 0, "", "this is an empty zip archive"},
    {"", 4, "TFL3",
     "this is a TFLite model, not a TensorFlow graph; use the model it was made from"},
    {"", TAR_MAGIC, "ustar",
     "this is a tar archive; unpack it, and name the graph or model inside"},
    {"\x1F\x8B", 0, "", "this file is gzipped twice; unpack it with gunzip first"},
    {"\xFD\x37zXZ", 0, "", "this file is compressed with xz; unpack it first"},
    {"\x28\xB5\x2F\xFD", 0, "", "this file is compressed with zstd; unpack it first"},
    {"BZh", 4, "1AY&SY", "this file is compressed with bzip2; unpack it first"},
    {"\x83\xAF\x70\xD1\x0D\x88\x4A\x3F", 0, "",
     "this is a chunked SavedModel (.cpb), which is not supported; save it as saved_model.pb"},
    {"\x1B[", 0, "", "this text has a terminal's colour codes in it; save it without them"},
    {"\x93NUMPY", 0, "", "this is a NumPy array, not a TensorFlow graph"},
};

static bool has_at(span input, size_t offset, const char *text) {
  return input.size >= offset && span_starts_with(span_after(input, offset), text);
}

/* Without a byte-order mark, it shows in that every other byte of ASCII is zero. */
static bool is_utf16(span input) {
  if (span_starts_with(input, "\xFF\xFE") || span_starts_with(input, "\xFE\xFF")) return true;
  enum { SAMPLE = 12 };
  if (input.size < SAMPLE) return false;
  bool zero_first = !input.data[0];
  for (size_t i = 0; i < SAMPLE; i++) {
    signed char byte = (signed char)input.data[i];
    if ((i % 2 == 0) == zero_first ? byte != 0 : byte < '\t') return false;
  }
  return true;
}

static graphferry_status refuse_lfs_pointer(span text, graphferry_error *error) {
  static const char key[] = "\nsize ";
  const char *line =
      memmem(text.data, text.size < HEAD_SIZE ? text.size : HEAD_SIZE, key, sizeof key - 1);
  span rest = span_after(text, line ? (size_t)(line - text.data) + sizeof key - 1 : text.size);
  span size = {rest.data, 0};
  while (size.size < rest.size && is_digit(rest.data[size.size])) size.size++;
  if (!size.size) size = span_of("unknown");
  return error_set(error, GRAPHFERRY_MALFORMED,
                   "this is a Git LFS pointer, which stands for a file of %.*s bytes; fetch that "
                   "with 'git lfs pull'",
                   SPAN_FORMAT(size));
}

graphferry_status foreign_refuse(span input, graphferry_error *error) {
  for (size_t i = 0; i < COUNT_OF(signatures); i++)
    if (span_starts_with(input, signatures[i].start) &&
        has_at(input, signatures[i].offset, signatures[i].at_offset))
      return error_set(error, GRAPHFERRY_MALFORMED, "%s", signatures[i].refusal);
  if (table_recognize(input))
    return error_set(error, GRAPHFERRY_MALFORMED, "%s", CHECKPOINT_HAS_NO_GRAPH);
  if (is_utf16(input))
    return error_set(error, GRAPHFERRY_MALFORMED,
                     "this is UTF-16 text; convert it with 'iconv -f UTF-16 -t UTF-8'");
  span text = without_byte_order_mark(input);
  if (span_starts_with(text, "version https://git-lfs.")) return refuse_lfs_pointer(text, error);
  return GRAPHFERRY_OK;
}
