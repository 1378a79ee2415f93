/* Changes that know what a graph is. New nodes are written as text, and then read. */
#include <inttypes.h>

#include "graph/signature.h"
#include "proto/text.h"
#include "support/embed.h"
#include "tests/fuzz/driver/mutate.h"

EMBED_FILE(op_table, "ops/op_table.txt")

/* The main graph, or a function. */
typedef struct body {
  ProtobufCMessage *owner;
  const proto_field *nodes;
  const FunctionDef *function;
  op_registry ops;
} body;

static NodeDef *any_node(mutator *m, const body *in) {
  field_values nodes = field_get(in->owner, in->nodes, false);
  size_t recent = below(m, 2) || nodes.count < 4 ? nodes.count : 4;
  return recent ? ((NodeDef **)nodes.items)[nodes.count - 1 - below(m, recent)] : NULL;
}

static const OpDef *find_op(body *in, span name) {
  const op_info *op;
  return op_registry_find(&in->ops, name, &op, NULL) == GRAPHFERRY_OK && op ? op->def : NULL;
}

static const OpDef *any_op(mutator *m, body *in) {
  static const char *const structural[] = {
      "Switch",
      "Merge",
      "Enter",
      "Exit",
      "NextIteration",
      "LoopCond",
      "ControlTrigger",
      "If",
      "While",
      "Case",
      "PartitionedCall",
      "_SwitchN",
      "_Arg",
      "_Retval",
      "Placeholder",
      "Identity",
      "IdentityN",
      "NoOp",
      "Shape",
      "Pack",
      "StridedSlice",
      "ConcatV2",
      "Reshape",
      "VariableV2",
      "Assign",
      "VarHandleOp",
      "ReadVariableOp",
      "AssignVariableOp",
      "IteratorGetNext",
  };
  if (!below(m, 3)) return find_op(in, span_of(ONE_OF(m, structural)));
  span rest = op_table();
  for (size_t line = below(m, 2000); line; line--) { /* Long lines get no more than their share. */
    rest = span_after(rest, span_find(rest, '\n') + 1);
    if (!rest.size) rest = op_table();
  }
  rest = span_after(rest, span_find(rest, '"') + 1);
  return find_op(in, (span){rest.data, span_find(rest, '"')});
}

static const char *output_of(mutator *m, body *in, const NodeDef *node) {
  size_t port = below(m, 4) ? 0 : below(m, 3);
  const OpDef *def = find_op(in, span_of(node->op));
  if (!def || !def->n_output_arg) port = 0;
  if (def && def->n_output_arg == 1 && *def->output_arg[0]->type_attr &&
      !*def->output_arg[0]->number_attr)
    port = 0;
  if (!in->function) return port ? arena_format(m->memory, "%s:%zu", node->name, port) : node->name;
  const char *output =
      def && def->n_output_arg ? def->output_arg[port % def->n_output_arg]->name : "output";
  return arena_format(m->memory, "%s:%s:0", node->name, output);
}

static const char *any_tensor(mutator *m, body *in) {
  const NodeDef *node = any_node(m, in);
  const OpDef *signature = in->function ? in->function->signature : NULL;
  if (signature && signature->n_input_arg && (!node || !below(m, 3)))
    return signature->input_arg[below(m, signature->n_input_arg)]->name;
  return node ? output_of(m, in, node) : "";
}

static NodeDef *add_node(mutator *m, body *in, writer *text) {
  ProtobufCMessage *node = message_new(m->memory, &node_def__descriptor);
  (void)text_decode(m->memory, &node_def__descriptor, writer_contents(text), NULL, &node, NULL);
  writer_release(text);
  ((NodeDef *)node)->name = arena_format(m->memory, "n%zu", below(m, 100000));
  *(ProtobufCMessage **)field_place(m->memory, in->owner, in->nodes) = node;
  return (NodeDef *)node;
}

static void write_shape(mutator *m, writer *out) {
  if (!below(m, 8)) {
    writer_text(out, "{ unknown_rank: true }");
    return;
  }
  writer_char(out, '{');
  for (size_t rank = below(m, 6); rank; rank--) {
    int64_t size = telling_integer(m);
    writer_format(out, " dim { size: %" PRId64 " }", size < 0 ? -1 : size);
  }
  writer_text(out, " }");
}

static void write_tensor(mutator *m, DataType dtype, writer *out) {
  size_t rank = below(m, 3), count = rank ? below(m, 5) : 1;
  writer_format(out, "{ dtype: %d tensor_shape {", dtype);
  if (rank) writer_format(out, " dim { size: %zu }", count);
  if (rank == 2) writer_text(out, " dim { size: 2 }");
  writer_text(out, " }");
  for (size_t i = 0; i < count * (rank == 2 ? 2 : 1); i++) {
    int64_t value = telling_integer(m);
    if (dtype == DT(INT32)) writer_format(out, " int_val: %d", (int32_t)value);
    if (dtype == DT(INT64)) writer_format(out, " int64_val: %" PRId64, value);
    if (dtype == DT(FLOAT)) writer_format(out, " float_val: %" PRId64, value);
  }
  writer_text(out, " }");
}

/* A constant or a Placeholder. */
static const char *add_source(mutator *m, body *in, DataType dtype) {
  writer text = {0};
  writer_format(&text, "attr { key: 'dtype' value { type: %d } } attr { key: ", dtype);
  bool is_integer = dtype == DT(INT32) || dtype == DT(INT64);
  bool is_constant = is_integer ? below(m, 4) : !below(m, 4);
  writer_text(&text, is_constant ? "'value' value { tensor " : "'shape' value { shape ");
  if (is_constant)
    write_tensor(m, dtype, &text);
  else
    write_shape(m, &text);
  writer_format(&text, " } } op: '%s'", is_constant ? "Const" : "Placeholder");
  return output_of(m, in, add_node(m, in, &text));
}

static void write_item(mutator *m, const AttrDef *attr, span type, writer *out) {
  static const DataType dtypes[] = {DT(FLOAT), DT(INT32), DT(INT32), DT(INT64), DT(BOOL)};
  static const char *const strings[] = {"", "frame", "ab,bc->ac", "...a,a->...", "NHWC", "NCHW"};
  const AttrValue__ListValue *allowed = attr_as_list(attr->allowed_values);
  const FunctionDef *function = any_message(m, &function_def__descriptor, m->own_count);
  if (span_is(type, "type")) {
    writer_format(out, " type: %d",
                  allowed->n_type && below(m, 2) ? allowed->type[below(m, allowed->n_type)]
                                                 : ONE_OF(m, dtypes));
  } else if (span_is(type, "int")) {
    writer_format(out, " i: %" PRId64, below(m, 2) ? 1 + (int64_t)below(m, 2) : telling_integer(m));
  } else if (span_is(type, "string")) {
    span text = allowed->n_s ? span_of_bytes(allowed->s[below(m, allowed->n_s)])
                             : span_of(ONE_OF(m, strings));
    writer_format(out, " s: '%.*s'", SPAN_FORMAT(text));
  } else if (span_is(type, "shape")) {
    writer_text(out, " shape ");
    write_shape(m, out);
  } else if (span_is(type, "tensor")) {
    writer_text(out, " tensor ");
    write_tensor(m, ONE_OF(m, dtypes), out);
  } else if (span_is(type, "func")) {
    writer_format(out, " func { name: '%s' }",
                  function && function->signature ? function->signature->name : "f");
  } else {
    writer_format(out, " %c: %zu", type.data[0], below(m, 2)); /* A float or a bool. */
  }
}

static void write_attr(mutator *m, const AttrDef *attr, writer *out) {
  span type = span_of(attr->type);
  writer_format(out, "attr { key: '%s' value {", attr->name);
  if (span_starts_with(type, "list(")) {
    writer_text(out, " list {");
    for (size_t count = below(m, 6); count; count--)
      write_item(m, attr, (span){type.data + 5, type.size - 6}, out);
    writer_text(out, " }");
  } else {
    write_item(m, attr, type, out);
  }
  writer_text(out, " } } ");
}

static void add_input(mutator *m, NodeDef *node, const char *input) {
  *(const char **)array_extend(m->memory, (void *)&node->input, node->n_input++, 1, sizeof input) =
      input;
}

static void add_op(mutator *m, body *in) {
  const OpDef *def = any_op(m, in);
  if (!def) return;
  writer text = {0};
  writer_format(&text, "op: '%s' ", def->name);
  for (size_t i = 0; i < def->n_attr; i++)
    if (def->attr[i]->default_value ? below(m, 2) : below(m, 30))
      write_attr(m, def->attr[i], &text);
  const char *earlier[] = {any_tensor(m, in), any_tensor(m, in), any_tensor(m, in)};
  NodeDef *node = add_node(m, in, &text);
  attr_map attrs = {node->attr, node->n_attr};
  for (size_t i = 0, length; i < def->n_input_arg; i++) {
    if (!signature_length(def, def->input_arg[i], attrs, &length)) length = below(m, 3);
    for (size_t j = 0; j < length && j < 8; j++) {
      DataType dtype = dtype_base(signature_dtype(def, def->input_arg[i], attrs, j));
      const char *input = ONE_OF(m, earlier);
      add_input(m, node, *input && !below(m, 3) ? input : add_source(m, in, dtype));
    }
  }
}

void mutate_nodes(mutator *m) {
  FunctionDef *function = any_message(m, &function_def__descriptor, m->own_count);
  GraphDef *graph = any_message(m, &graph_def__descriptor, m->own_count);
  if (graph && below(m, 2)) function = NULL;
  if (!graph && !function) return;
  body in = {function ? &function->base : &graph->base, .function = function,
             .ops.memory = m->memory};
  in.nodes = protobuf_c_message_descriptor_get_field_by_name(in.owner->descriptor,
                                                             function ? "node_def" : "node");
  NodeDef *node = any_node(m, &in);
  size_t choice = node ? below(m, 8) : 0;
  if (choice < 4) add_op(m, &in);
  if (choice >= 3 && choice < 6 && node->n_input)
    node->input[below(m, node->n_input)] = (char *)any_tensor(m, &in);
  if (choice == 6) add_input(m, node, arena_format(m->memory, "^%s", any_node(m, &in)->name));
  const OpDef *def = choice == 7 ? any_op(m, &in) : NULL;
  if (def) node->op = def->name;
}
