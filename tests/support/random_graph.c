#include "tests/support/random_graph.h"

#include "tests/support/test.h"

enum { MAX_NODES = 40, MAX_VALUES = 4 * MAX_NODES };

typedef struct generator {
  arena *memory;
  uint64_t state;
  size_t function_count; /* Functions f0 and up take and return one float. */

  bool in_function;
  const char *nodes[MAX_NODES + 8], *names[MAX_NODES + 8], *floats[MAX_VALUES];
  size_t node_count, name_count, float_count;
} generator;

static size_t below(generator *g, size_t limit) {
  return test_random(&g->state, limit);
}

static bool sometimes(generator *g) {
  return below(g, 5) == 0;
}

#define PICK(g, ...)                                                                               \
  (((const char *[]){                                                                              \
      __VA_ARGS__})[below(g, sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *))])
#define FORMAT(g, ...) arena_format((g)->memory, __VA_ARGS__)

static const char *attr(generator *g, const char *key, const char *value) {
  return FORMAT(g, " attr { key: '%s' value { %s } }", key, value);
}

static const char *random_shape(generator *g) {
  return PICK(g, "", "unknown_rank: true", "dim { size: -1 } dim { size: 0 } dim { size: 3 }",
              "dim { size: 2 name: 'batch' }", "dim { size: -2 }",
              "dim { size: 1 } unknown_rank: true");
}

static const struct {
  const char *dtype, *field, *values[3];
  size_t size;
} tensor_kinds[] = {
    {"DT_FLOAT", "float_val", {"0", "-0.0", "nan"}, 4},
    {"DT_DOUBLE", "double_val", {"0", "0.1", "-inf"}, 8},
    {"DT_HALF", "half_val", {"0", "15360", "32257"}, 2},
    {"DT_INT8", "int_val", {"0", "-1", "300"}, 1},
    {"DT_UINT16", "int_val", {"0", "65535", "7"}, 2},
    {"DT_INT64", "int64_val", {"0", "-9223372036854775808", "1"}, 8},
    {"DT_UINT64", "uint64_val", {"0", "18446744073709551615", "1"}, 8},
    {"DT_BOOL", "bool_val", {"false", "true", "true"}, 1},
    {"DT_COMPLEX64", "scomplex_val", {"[0, 0]", "[1, -0.0]", "[2, 3]"}, 8},
    {"DT_STRING", "string_val", {"''", "'a\\000\\377\"'", "'0x00'"}, 0},
    {"DT_QUINT8", "int_val", {"0", "200", "1"}, 1},
    {"DT_INT4", "int_val", {"0", "-8", "7"}, 1},
};

static const char *random_tensor(generator *g, size_t kind) {
  static const size_t counts[] = {0, 1, 2, 5, 17, 130};
  size_t count = counts[below(g, COUNT_OF(counts))], choices = 1 + below(g, 3);
  writer text = {0};
  writer_format(&text, "tensor { dtype: %s ", tensor_kinds[kind].dtype);
  if (count != 1 || below(g, 4)) writer_format(&text, "tensor_shape { dim { size: %zu } } ", count);
  if (tensor_kinds[kind].size && below(g, 3) == 0) {
    writer_text(&text, "tensor_content: '");
    for (size_t i = 0; i < count * tensor_kinds[kind].size; i++)
      writer_format(&text, "\\00%zu", below(g, choices > 1 ? 2 : 1));
    writer_text(&text, "' ");
  } else {
    size_t length = below(g, 2) ? count : below(g, count + 2);
    for (size_t i = 0; i < length; i++)
      writer_format(&text, "%s: %s ", tensor_kinds[kind].field,
                    tensor_kinds[kind].values[below(g, choices)]);
  }
  writer_text(&text, below(g, 20) ? "}" : "version_number: 1 }");
  return writer_take(&text, g->memory);
}

static const char *random_value(generator *g, int depth) {
  switch (below(g, depth < 2 ? 6 : 4)) {
  case 0: return FORMAT(g, "shape { %s }", random_shape(g));
  case 1: return random_tensor(g, below(g, COUNT_OF(tensor_kinds)));
  case 2:
    return PICK(g, "", "i: -3", "f: -0.0", "f: 1e-45", "b: false", "s: ''", "s: '\\n\\\\\"\\377>'",
                "s: 'tfdtype$DT_FLOAT'", "s: 'tfshape$('", "type: DT_FLOAT_REF", "type: DT_INVALID",
                "type: 77", "placeholder: 'T>\"'", "func {}");
  case 3:
    return PICK(g, "list {}", "list { i: [1, 2] }", "list { b: true s: 'a' f: 2 i: 1 }",
                "list { type: [DT_STRING, DT_QINT8_REF] }",
                "list { shape {} shape { unknown_rank: true } }",
                "list { func { name: 'Neg' } func {} }");
  case 4: return FORMAT(g, "list { %s }", random_tensor(g, below(g, COUNT_OF(tensor_kinds))));
  default:
    return FORMAT(g, "func { name: '%s' %s }", g->function_count ? "f0" : "Neg",
                  attr(g, PICK(g, "k", "a.b", "", "name"), random_value(g, depth + 1)));
  }
}

static const char *random_attrs(generator *g) {
  const char *text = "";
  while (below(g, 3) == 0)
    text = FORMAT(
        g, "%s%s", text,
        attr(g,
             PICK(g, "_a", "_a.k", "a", "a.k", "tf.x", "tf", "graphferry.outputs", "", "name",
                  "device", "gradient", "is_stateless", "f", "operandSegmentSizes", "é \\\""),
             random_value(g, 0)));
  return text;
}

static const char *random_extras(generator *g, const char *name) {
  writer text = {0};
  while (g->name_count && sometimes(g))
    writer_format(&text, " input: '^%s'", g->names[below(g, g->name_count)]);
  if (sometimes(g)) writer_format(&text, " device: '%s'", PICK(g, "/gpu:1", "CPU", "/job:a"));
  if (sometimes(g))
    writer_text(&text,
                attr(g, "_output_shapes", FORMAT(g, "list { shape { %s } }", random_shape(g))));
  if (sometimes(g))
    writer_text(&text,
                attr(g, "_class", PICK(g, "list { s: 'loc:@n0' }", "list { s: 'loc:@gone' }")));
  if (sometimes(g))
    writer_text(&text, " experimental_type { type_id: TFT_PRODUCT args { s: 'x' } }");
  if (sometimes(g))
    writer_format(
        &text, " experimental_debug_info { original_node_names: [%s] original_func_names: [%s] }",
        PICK(g, "", "'a'", "'a', 'b'", "'a', 'a'", "'a@b'", FORMAT(g, "'%s'", name)),
        PICK(g, "", "", "'f0'", "'', 'g@h'"));
  writer_text(&text, random_attrs(g));
  return writer_take(&text, g->memory);
}

/* `rest` has its data inputs and the attributes of its op. */
static const char *add_node(generator *g, const char *op, const char *rest) {
  const char *ending = below(g, 6) ? "" : PICK(g, "/a>b", ";x", "@y", " \\\"", "é");
  const char *name = FORMAT(g, "n%zu%s", g->node_count, g->node_count ? ending : "");
  g->nodes[g->node_count++] =
      FORMAT(g, "%s { name: '%s' op: '%s' %s%s }\n", g->in_function ? "node_def" : "node", name, op,
             rest, random_extras(g, name));
  g->names[g->name_count++] = name;
  return name;
}

/* `output` and `index` spell the port in a function. A NULL index may be left out. */
static const char *add_float(generator *g, const char *node, size_t port, const char *output,
                             const char *index) {
  const char *spelling;
  if (!g->in_function)
    spelling = port || sometimes(g) ? FORMAT(g, "%s:%zu", node, port) : node;
  else if (!index && sometimes(g))
    spelling = FORMAT(g, "%s:%s", node, output);
  else
    spelling = FORMAT(g, "%s:%s:%s", node, output, index ? index : "0");
  return g->floats[g->float_count++] = spelling;
}

static const char *input(generator *g) {
  return FORMAT(g, " input: '%s'", g->floats[below(g, g->float_count)]);
}

static void add_loop(generator *g, const char *of_float) {
  const char *next = FORMAT(g, "next%zu", g->node_count);
  const char *enter = add_node(
      g, "Enter", FORMAT(g, "%s%s%s", input(g), of_float, attr(g, "frame_name", "s: 'L'")));
  const char *entered = add_float(g, enter, 0, "output", NULL);
  const char *merge =
      add_node(g, "Merge",
               FORMAT(g, "input: ['%s', '%s%s']%s%s", entered, next,
                      g->in_function ? ":output:0" : "", of_float, attr(g, "N", "i: 2")));
  (void)add_float(g, merge, 0, "output", NULL);
  g->nodes[g->node_count++] =
      FORMAT(g, "%s { name: '%s' op: '%s' %s%s }\n", g->in_function ? "node_def" : "node", next,
             PICK(g, "NextIteration", "RefNextIteration"), input(g), of_float);
}

static void add_call(generator *g) {
  const char *callee = FORMAT(g, "f%zu", below(g, g->function_count));
  if (below(g, 2)) {
    (void)add_float(g, add_node(g, callee, input(g)), 0, "y", NULL);
    return;
  }
  const char *branch = FORMAT(g, "func { name: '%s' }", callee),
             *floats = "list { type: DT_FLOAT }";
  const char *shapes =
      PICK(g, "", attr(g, "output_shapes", "list {}"),
           attr(g, "output_shapes", FORMAT(g, "list { shape { %s } }", random_shape(g))));
  const char *rest =
      FORMAT(g, "%s%s%s%s%s%s%s%s", input(g), input(g), attr(g, "Tcond", "type: DT_FLOAT"),
             attr(g, "Tin", floats), attr(g, "Tout", floats), attr(g, "then_branch", branch),
             attr(g, "else_branch", branch), shapes);
  (void)add_float(g, add_node(g, PICK(g, "If", "StatelessIf"), rest), 0, "output", NULL);
}

static void add_random_node(generator *g) {
  const char *of_float = attr(g, "T", "type: DT_FLOAT"), *node;
  size_t kind = below(g, COUNT_OF(tensor_kinds));
  switch (below(g, 9)) {
  case 0:
    node = add_node(g, "Const",
                    FORMAT(g, "%s%s",
                           attr(g, "dtype", FORMAT(g, "type: %s", tensor_kinds[kind].dtype)),
                           attr(g, "value", random_tensor(g, kind))));
    if (!kind) (void)add_float(g, node, 0, "output", NULL);
    break;
  case 1:
    node = add_node(
        g, "MatMul",
        FORMAT(g, "%s%s%s%s", input(g), input(g), of_float,
               PICK(g, "", attr(g, "transpose_a", PICK(g, "b: false", "b: true", "i: 1")))));
    (void)add_float(g, node, 0, "product", NULL);
    break;
  case 2:
    node = add_node(g, "Unpack", FORMAT(g, "%s%s%s", input(g), of_float, attr(g, "num", "i: 2")));
    (void)add_float(g, node, 1, "output", "1");
    break;
  case 3:
    node = add_node(g, "AcmeOp", input(g));
    (void)add_float(g, node, below(g, 3), PICK(g, "left", "right"), PICK(g, "0", "4"));
    break;
  case 4:
    node = add_node(g, PICK(g, "Exit", "RefExit", "Identity"),
                    FORMAT(g, "%s%s", input(g),
                           PICK(g, of_float, of_float, attr(g, "T", "type: DT_FLOAT_REF"))));
    if (!g->in_function) (void)add_float(g, node, 0, "output", NULL);
    break;
  case 5:
    (void)add_node(g, "Neg",
                   FORMAT(g, "%s%s", input(g), PICK(g, "", attr(g, "T", "type: DT_INT32"))));
    break;
  case 6: add_loop(g, of_float); break;
  default:
    if (g->function_count)
      add_call(g);
    else
      (void)add_node(g, PICK(g, "NoOp", "ControlTrigger"), "");
  }
}

static void write_body(generator *g, writer *out) {
  for (size_t wanted = below(g, MAX_NODES / 2); g->node_count < wanted;) add_random_node(g);
  for (size_t swaps = below(g, 4) * below(g, 4); swaps && g->node_count; swaps--) {
    size_t a = below(g, g->node_count), b = below(g, g->node_count);
    const char *moved = g->nodes[a];
    g->nodes[a] = g->nodes[b];
    g->nodes[b] = moved;
  }
  for (size_t i = 0; i < g->node_count; i++) writer_text(out, g->nodes[i]);
}

static void write_function(generator *g, const char *name, writer *out) {
  g->in_function = true;
  g->node_count = 0;
  g->names[0] = "x";
  g->floats[0] = PICK(g, "x", "x:0");
  g->name_count = g->float_count = 1;
  writer_text(out, "function {\n");
  write_body(g, out);
  const char *control = g->name_count > 1 && below(g, 2) ? g->names[g->name_count - 1] : NULL;
  const char *key = control ? PICK(g, control, "done") : "";
  writer_format(out,
                "signature { name: '%s' input_arg { name: 'x' type: DT_FLOAT %s } output_arg { "
                "name: 'y' type: DT_FLOAT } %s %s }",
                name, PICK(g, "", "", "description: 'd'"),
                PICK(g, "", "is_stateful: true", "summary: 's'", "attr { name: 'U' type: 'type' }"),
                control && below(g, 4) ? FORMAT(g, "control_output: '%s'", key) : "");
  if (control) writer_format(out, " control_ret { key: '%s' value: '%s' }", key, control);
  writer_format(out, " ret { key: 'y' value: '%s' }", g->floats[below(g, g->float_count)]);
  if (sometimes(g)) writer_text(out, " ret { key: 'stray' value: 'x' }");
  if (sometimes(g))
    writer_text(out, attr(g, "_input_shapes", FORMAT(g, "list { shape { %s } }", random_shape(g))));
  if (sometimes(g))
    writer_format(out, " resource_arg_unique_id { key: %zu value: 7 }", below(g, 2));
  if (below(g, 2))
    writer_format(
        out, " arg_attr { key: %d value { %s %s } }", sometimes(g), random_attrs(g),
        PICK(g, "", attr(g, "_resource_arg_unique_id", PICK(g, "i: 7", "i: 8")),
             attr(g, "_output_shapes", FORMAT(g, "list { shape { %s } }", random_shape(g)))));
  writer_format(out, "%s }\n", random_attrs(g));
}

const char *random_graph_text(arena *memory, uint64_t seed) {
  generator *g = ARENA_NEW(memory, generator);
  *g = (generator){.memory = memory, .state = seed};
  g->function_count = below(g, 3);
  writer out = {0};
  const char *first = add_node(g, "Placeholder", attr(g, "dtype", "type: DT_FLOAT"));
  (void)add_float(g, first, 0, "output", NULL);
  write_body(g, &out);
  if (g->function_count || sometimes(g)) {
    writer_text(&out, "library {\n");
    for (size_t i = 0; i < g->function_count; i++) write_function(g, FORMAT(g, "f%zu", i), &out);
    if (sometimes(g)) write_function(g, PICK(g, "main", "un used"), &out);
    while (below(g, 3) == 0)
      writer_format(&out, "gradient { function_name: '%s' gradient_func: '%s' }\n",
                    PICK(g, "f0", "f1", "main"), PICK(g, "f0", "f1", "main"));
    if (sometimes(g))
      writer_text(&out, "registered_gradients { gradient_func: 'f0' registered_op_type: 'A' }");
    writer_text(&out, "}\n");
  }
  const char *traces = "debug_info { files: 'm.py' traces { key: 'n0' value { file_line_cols { "
                       "line: 2 } file_line_cols { line: 0 } } } }";
  writer_text(&out,
              PICK(g, "", "versions {}", "version: 3",
                   "versions { producer: 21 min_consumer: 12 bad_consumers: [9, 3] }", traces));
  return writer_take(&out, memory);
}
