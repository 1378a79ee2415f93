#include "formats/recognize.h"

#include "formats/event_file.h"
#include "formats/foreign.h"
#include "mlir_io/module_io.h"
#include "proto/text_scan.h"
#include "proto/wire_scan.h"
#include "support/escape.h"

/* How much is looked at, so that the cost does not grow with the file. */
enum { FIELDS_SAMPLED = 32, BYTES_SAMPLED = 1024 };

static const char op_list_refusal[] =
    "this is a list of op definitions, not a graph; pass it with `op_files`";
static const char other_text_refusal[] =
    "this text has no nodes, so it is not a graph; is it a configuration file?";

/* A format, or else why the input is refused. A zeroed one means "cannot tell". */
typedef struct recognition {
  bool is_known;
  graphferry_format format;
  const char *refusal;
} recognition;

#define FORMAT(name) {true, GRAPHFERRY_FORMAT_##name, NULL}
#define REFUSAL(text) {.is_known = true, .refusal = (text)}

static bool is_one_of(span text, const char *bytes) {
  return text.size && text.data[0] && strchr(bytes, text.data[0]);
}

/* Binary messages. The numbers are those of TensorFlow's and ONNX's schemas. */

/* The first field of that number and type, which may be cut short. Its number is 0 if absent. */
static wire_field find_field(span rest, uint32_t number, wire_type type) {
  for (size_t i = 0; i < FIELDS_SAMPLED && rest.size; i++) {
    wire_field field;
    wire_outcome outcome = wire_next(&rest, &field);
    if (field.number == number && field.type == type) return field;
    if (outcome != WIRE_FOUND) break;
  }
  return (wire_field){0};
}

static span child(span message, uint32_t number) {
  return find_field(message, number, WIRE_BYTES).bytes;
}

static bool has(span message, uint32_t number, wire_type type) {
  return find_field(message, number, type).number != 0;
}

/* Whether a message starts with whole fields, whose numbers are at most `highest`. */
static bool has_whole_fields(span rest, uint32_t highest) {
  for (size_t i = 0; i < FIELDS_SAMPLED && rest.size; i++) {
    wire_field field;
    if (wire_next(&rest, &field) != WIRE_FOUND || field.number > highest) return false;
  }
  return true;
}

static bool is_message(span input) {
  return has_whole_fields(input, UINT32_MAX);
}

/* Other bytes are less likely to pass for fields with low numbers. */
static bool is_sound(span input) {
  enum { HIGHEST_NUMBER = 31 };
  return has_whole_fields(input, HIGHEST_NUMBER);
}

/* Field 2 of a NodeDef is its op. In the messages that could stand in its place, it is absent or
 * is a message, which starts with the tag '\n'. */
static bool is_node(span message) {
  span op = child(message, 2);
  return op.size && op.data[0] != '\n';
}

/* Whether one of the first items of field 1 has arguments, as an OpDef does. */
static bool lists_ops(span rest) {
  wire_field item;
  for (size_t i = 0; i < FIELDS_SAMPLED && wire_next(&rest, &item) == WIRE_FOUND; i++)
    if (item.number == 1 && span_starts_with(child(item.bytes, 2), "\n")) return true;
  return false;
}

/* For a message whose field 1 is a number. */
static recognition classify_versioned(span input) {
  enum { ONNX_GRAPH = 7 };
  if (has(input, 2, WIRE_VARINT))
    return (recognition)REFUSAL("this is a SavedModel's fingerprint; name its folder instead");
  if (has(input, ONNX_GRAPH, WIRE_BYTES)) return (recognition)REFUSAL(ONNX_REFUSAL);
  if (has(input, 2, WIRE_BYTES)) return (recognition)FORMAT(SAVED_MODEL);
  return (recognition){0};
}

static recognition classify_binary(span input) {
  enum { KERAS_LAYER_PATH = 3 };
  static const char first_tags[] = "\x08\x0A\x12\x18\x22\x2A";
  span first = child(input, 1), second = child(input, 2);
  bool starts_well = is_one_of(input, first_tags);
  if (is_node(first) && (starts_well || has(first, 1, WIRE_BYTES)))
    return (recognition)FORMAT(GRAPH_BINARY);
  if (!starts_well) return (recognition){0};
  if (has(input, 1, WIRE_VARINT)) return classify_versioned(input);
  if (is_node(child(second, 1))) return (recognition)FORMAT(META_GRAPH);
  if (is_node(child(child(second, 2), 1))) return (recognition)FORMAT(SAVED_MODEL);
  if (span_is(child(first, KERAS_LAYER_PATH), "root"))
    return (recognition)REFUSAL("this is a SavedModel's Keras metadata; name its folder instead");
  /* A MetaGraph starts with its ops, and seldom with a name. */
  if (child(first, 2).size && (second.data || !has(first, 1, WIRE_BYTES)))
    return (recognition)FORMAT(META_GRAPH);
  if (lists_ops(input)) return (recognition)REFUSAL(op_list_refusal);
  /* What is left are graphs without nodes, and those whose first node is broken. */
  if (is_message(input) || is_one_of(input, "\n\x12")) return (recognition)FORMAT(GRAPH_BINARY);
  return (recognition){0};
}

/* A binary graph starts with a newline, and its lengths and names can pass for comments or words,
 * so its structure is tested first. Text almost never parses as nested messages. */
static bool is_surely_binary(span input) {
  span first = child(input, 1);
  return span_starts_with(input, "\n") && span_starts_with(first, "\n") && is_sound(first) &&
         (is_sound(input) || has(first, 2, WIRE_BYTES));
}

static bool has_control_bytes(span input) {
  for (size_t i = 0; i < input.size && i < BYTES_SAMPLED; i++) {
    unsigned char byte = (unsigned char)input.data[i];
    if (byte < '\t' || (byte > '\r' && byte < ' ')) return true;
  }
  return false;
}

/* Text. */

static const struct {
  const char *word;
  recognition recognition;
} first_fields[] = {
    {"node", FORMAT(GRAPH_TEXT)},
    {"library", FORMAT(GRAPH_TEXT)},
    {"version", FORMAT(GRAPH_TEXT)},
    {"versions", FORMAT(GRAPH_TEXT)},
    {"debug_info", FORMAT(GRAPH_TEXT)},
    {"saved_model_schema_version", FORMAT(SAVED_MODEL)},
    {"meta_graphs", FORMAT(SAVED_MODEL)},
    {"meta_info_def", FORMAT(META_GRAPH)},
    {"graph_def", FORMAT(META_GRAPH)},
    {"saver_def", FORMAT(META_GRAPH)},
    {"collection_def", FORMAT(META_GRAPH)},
    {"signature_def", FORMAT(META_GRAPH)},
    {"asset_file_def", FORMAT(META_GRAPH)},
    {"object_graph_def", FORMAT(META_GRAPH)},
    {"op", REFUSAL(op_list_refusal)},
    {"item",
     REFUSAL("this is a label map, which names the classes of a detection model, not a graph")},
    {"ir_version", REFUSAL(ONNX_REFUSAL)},
    {"model_checkpoint_path",
     REFUSAL("this is a list of TensorFlow checkpoints; name the .meta file of one of them")},
};

static span without_blanks(span text) {
  while (is_one_of(text, " \t\n\v\f\r")) text = span_after(text, 1);
  return text;
}

static span first_word(span text) {
  span rest = text;
  while (is_one_of(rest, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.$"))
    rest = span_after(rest, 1);
  return (span){text.data, text.size - rest.size};
}

typedef struct opening {
  span code;       /* What follows the comments of either language. */
  bool hints_mlir; /* One was "// ...", or could be the alias "#name = ...". */
  bool has_comment;
} opening;

static opening skip_comments(span input) {
  opening found = {.code = without_blanks(without_byte_order_mark(input))};
  while (span_starts_with(found.code, "#") || span_starts_with(found.code, "//")) {
    span line = first_line(found.code);
    span name = first_word(span_after(line, 1));
    found.hints_mlir |=
        line.data[0] == '/' ||
        (name.size && is_one_of(without_blanks(span_after(line, 1 + name.size)), "="));
    found.has_comment = true;
    found.code = without_blanks(span_after(found.code, line.size));
  }
  return found;
}

/* The name of the text-format field that `code` starts with, or nothing. */
static span first_field(span code) {
  span word = first_word(code), after = without_blanks(span_after(code, word.size));
  return !after.size || is_one_of(after, ":{<[#") ? word : span_of("");
}

static recognition classify_by_field(span code) {
  span field = first_field(code);
  for (size_t i = 0; i < COUNT_OF(first_fields); i++)
    if (span_is(field, first_fields[i].word)) return first_fields[i].recognition;
  return (recognition){0};
}

static bool starts_like_mlir(span code) {
  span word = first_word(code);
  return span_is(word, "module") || span_is(word, "func") || span_starts_with(word, "func.") ||
         span_starts_with(word, "builtin.") || span_starts_with(word, "tf_executor.") ||
         span_starts_with(word, "tfg.") || span_starts_with(code, "\"tfg.") ||
         span_starts_with(code, "\"builtin.") || span_starts_with(code, "\"func.");
}

static recognition classify_other_text(opening start) {
  span code = start.code;
  if (start.hints_mlir || is_one_of(code, "\"!%") || span_starts_with(code, "{-#"))
    return (recognition)FORMAT(MLIR_TEXT);
  if (!code.size)
    return start.has_comment ? (recognition)REFUSAL("the file is empty but for comments")
                             : (recognition)REFUSAL("the file is empty but for white space");
  if (span_starts_with(code, "<?xml"))
    return (recognition)REFUSAL("this is XML or HTML, not a graph; did a download fail?");
  if (is_one_of(code, "<"))
    return (recognition)REFUSAL("this is an HTML page, not a graph; download the raw file instead");
  if (is_one_of(code, "{["))
    return (recognition)REFUSAL(
        "this is JSON, such as a Keras or TensorFlow.js model, not a GraphDef; "
        "export the model as a SavedModel");
  if (!first_field(code).size) return (recognition){0};
  if (memmem(code.data, code.size, "node", strlen("node"))) return (recognition)FORMAT(GRAPH_TEXT);
  return (recognition)REFUSAL(other_text_refusal);
}

bool recognize_text(span input) {
  if (is_surely_binary(input)) return false;
  if (!has_control_bytes(input)) return true;
  /* Strings and comments may hold any byte. */
  span code = skip_comments(input).code;
  return classify_by_field(code).is_known || starts_like_mlir(code);
}

static recognition classify_text(span input) {
  opening start = skip_comments(input);
  if (starts_like_mlir(start.code)) return (recognition)FORMAT(MLIR_TEXT);
  recognition by_field = classify_by_field(start.code);
  return by_field.is_known ? by_field : classify_other_text(start);
}

static graphferry_status classify(span input, bool is_text, recognition *out,
                                  graphferry_error *error) {
  if (!input.size) return error_set(error, GRAPHFERRY_MALFORMED, "the file is empty");
  *out = is_text ? classify_text(input) : classify_binary(input);
  /* Another format's magic bytes can occur in a name or a tensor, so a well-formed graph wins. */
  bool is_plain = out->is_known && (is_text ? !has_control_bytes(input) : is_sound(input));
  return is_plain ? GRAPHFERRY_OK : foreign_refuse(input, error);
}

graphferry_status recognize_foreign(span input, graphferry_error *error) {
  recognition found = {0};
  if (!module_is_bytecode(input)) TRY(classify(input, recognize_text(input), &found, error));
  if (!found.refusal || found.refusal == op_list_refusal || found.refusal == other_text_refusal)
    return GRAPHFERRY_OK;
  return error_set(error, GRAPHFERRY_MALFORMED, "%s", found.refusal);
}

static graphferry_status refuse_unknown(span input, bool is_text, graphferry_error *error) {
  static const char summary[] = "this is not a GraphDef, SavedModel, MetaGraph or MLIR module";
  /* Weights can read as a message too. */
  static const char hint[] = "if it is a checkpoint's .data file, it has only weights";
  if (is_text) return error_set(error, GRAPHFERRY_MALFORMED, "%s", summary);
  wire_field first;
  if (!is_message(input) || wire_next(&input, &first) != WIRE_FOUND)
    return error_set(error, GRAPHFERRY_MALFORMED, "%s; %s", summary, hint);
  return error_set(error, GRAPHFERRY_MALFORMED,
                   "%s: read as protobuf, it has no nodes, and starts with an unknown field "
                   "(number %u); %s",
                   summary, first.number, hint);
}

graphferry_status recognize(span input, recognized *out, graphferry_error *error) {
  *out = (recognized){module_is_bytecode(input) ? GRAPHFERRY_FORMAT_MLIR_BYTECODE
                                                : GRAPHFERRY_FORMAT_GRAPH_BINARY,
                      false};
  if (module_is_bytecode(input) || event_file_recognize(input)) return GRAPHFERRY_OK;
  bool is_text = recognize_text(input);
  recognition found;
  TRY(classify(input, is_text, &found, error));
  if (!found.is_known) return refuse_unknown(input, is_text, error);
  if (found.refusal) return error_set(error, GRAPHFERRY_MALFORMED, "%s", found.refusal);
  *out = (recognized){found.format, is_text};
  return GRAPHFERRY_OK;
}
