#include "tests/support/messages.h"

#include "proto/wire_scan.h"

static void assert_reads_as(arena *memory, span bytes, const char *text) {
  const GraphDef *def = graph_def_of_wire(memory, bytes);
  assert_string_equal(message_text(memory, def, TEXT_ONE_LINE).data, text);
}

static void assert_refused(arena *memory, span bytes, graphferry_status status, const char *why) {
  ProtobufCMessage *message;
  graphferry_error error;
  bytes = exact_copy(memory, bytes);
  assert_int_equal(wire_decode(memory, &graph_def__descriptor, bytes, &message, &error), status);
  assert_contains(error.message, why);
}

static span wire_of_text(arena *memory, const char *text) {
  return message_wire(memory, graph_def_of_text(memory, span_of(text)));
}

static span joined(arena *memory, span a, span b) {
  char *both = arena_alloc(memory, a.size + b.size, 1);
  memcpy(mempcpy(both, a.data, a.size), b.data, b.size);
  return (span){both, a.size + b.size};
}

static void writes_the_bytes_that_protobuf_does(void **state) {
  span bytes = wire_of_text(*state, "node { name: 'x' attr { key: '' value { i: 0 } } }"
                                    "versions { producer: -1 bad_consumers: [1, 300] }");
  assert_span_equal(bytes, BYTES("\x0A\x0B\x0A\x01x\x2A\x06\x0A\x00\x12\x02\x18\x00"
                                 "\x22\x10\x08\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x01"
                                 "\x1A\x03\x01\xAC\x02"));
}

static void reads_packed_and_unpacked_lists(void **state) {
  assert_reads_as(*state, BYTES("\x22\x0A\x18\x01\x1A\x02\x02\x03\x1A\x00\x18\x04"),
                  "versions { bad_consumers: 1 bad_consumers: 2 bad_consumers: 3 "
                  "bad_consumers: 4 }");
}

static void merges_concatenated_graphs(void **state) {
  span first = wire_of_text(*state, "node { name: 'a' } versions { producer: 27 min_consumer: 1 }"
                                    "debug_info { name_to_trace_id { key: 'z' value: 1 } }");
  span second = wire_of_text(*state, "node { name: 'b' } versions { min_consumer: 2 } debug_info {"
                                     "name_to_trace_id [{ key: 'a' }, { key: 'z' value: 3 }] }");
  assert_reads_as(*state, joined(*state, first, second),
                  "node { name: \"a\" } node { name: \"b\" } "
                  "versions { producer: 27 min_consumer: 2 } debug_info { "
                  "name_to_trace_id { key: \"a\" value: 0 } "
                  "name_to_trace_id { key: \"z\" value: 3 } }");
}

static void merges_a_oneof_member_only_with_itself(void **state) {
  assert_reads_as(*state, BYTES("\x0A\x0C\x2A\x0A\x12\x08\x3A\x02\x18\x01\x3A\x02\x12\x00"),
                  "node { attr { key: \"\" value { shape { dim { } unknown_rank: true } } } }");
  assert_reads_as(*state, BYTES("\x0A\x0C\x2A\x0A\x12\x08\x3A\x02\x18\x01\x18\x07\x3A\x00"),
                  "node { attr { key: \"\" value { shape { } } } }");
}

static void sorts_maps_and_keeps_the_last_of_each_key(void **state) {
  assert_reads_as(*state,
                  BYTES("\x0A\x17\x2A\x07\x0A\x01z\x12\x02\x18\x01\x2A\x03\x0A\x01m"
                        "\x2A\x07\x0A\x01z\x12\x02\x18\x02"),
                  "node { attr { key: \"m\" value { } } attr { key: \"z\" value { i: 2 } } }");
}

static void settles_a_map_that_comes_in_many_parts(void **state) {
  enum { PARTS = 50000, KEYS = 1000 };
  writer parts = {0};
  for (int i = 0; i < PARTS; i++)
    writer_span(
        &parts,
        wire_of_text(*state,
                     arena_format(*state,
                                  "debug_info { frames_by_id { key: %d value { line: %d } } }",
                                  KEYS - 1 - i % KEYS, i)));
  const GraphDebugInfo *info = graph_def_of_wire(*state, writer_contents(&parts))->debug_info;
  writer_release(&parts);
  assert_int_equal(info->n_frames_by_id, KEYS);
  for (int key = 0; key < KEYS; key++) {
    assert_int_equal(info->frames_by_id[key]->key, key);
    assert_int_equal(info->frames_by_id[key]->value->line, PARTS - 1 - key);
  }
}

static void keeps_what_the_schema_lacks(void **state) {
  span bytes = BYTES("\x0A\x05\x0A\x01x\x10\x05"                 /* `op` as a number */
                     "\x78\x81\x00"                              /* a padded number */
                     "\x7D\x01\x02\x03\x04\x79zzzzzzzz\x7A\x01q" /* the other types */
                     "\x7B\x08\x01\x33\x0A\x01\x7C\x34\x7C");    /* nested groups */
  assert_span_equal(message_wire(*state, graph_def_of_wire(*state, bytes)), bytes);
}

static void keeps_names_that_are_not_utf8(void **state) {
  assert_reads_as(*state, BYTES("\x0A\x03\x0A\x01\xFF"), "node { name: \"\\377\" }");
}

static void says_where_a_file_is_broken(void **state) {
  assert_refused(*state, BYTES("\x0A\x00\x0A\x09\x0A\x01x"), GRAPHFERRY_MALFORMED,
                 "node 1: the file is truncated: the field at byte 2 has only 3 of its 9 bytes");
  assert_refused(*state, BYTES("\x18\x80"), GRAPHFERRY_MALFORMED, "truncated");
  assert_refused(*state, BYTES("\x0A\x05\x0A\x01x\x12\x09"), GRAPHFERRY_MALFORMED,
                 "node 'x': op: the file is damaged: the field at byte 5 runs past");
  assert_refused(*state, BYTES("\x0A\x00\x00"), GRAPHFERRY_MALFORMED, "byte 2 has an invalid tag");
  assert_refused(*state, BYTES("\x7B\x34"), GRAPHFERRY_MALFORMED, "invalid tag");
  assert_refused(*state, BYTES("\x18\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x01"),
                 GRAPHFERRY_MALFORMED, "longer than 10 bytes");
  assert_refused(*state, BYTES("\x22\x03\x1A\x01\x80"), GRAPHFERRY_MALFORMED,
                 "versions: bad_consumers: the file is damaged: the list at byte 4");
  assert_refused(*state, BYTES("\x0A\x05\x0A\x03x\0y"), GRAPHFERRY_UNSUPPORTED,
                 "node 0: name: a NUL at byte 5 follows 'x'");
}

static void bounds_nesting_both_ways(void **state) {
  FullTypeDef types[MESSAGE_DEPTH_LIMIT], *links[MESSAGE_DEPTH_LIMIT];
  for (size_t i = 0; i < MESSAGE_DEPTH_LIMIT; i++) {
    types[i] = (FullTypeDef)FULL_TYPE_DEF__INIT;
    links[i] = &types[i];
    if (i) types[i - 1].n_args = 1, types[i - 1].args = &links[i];
  }
  NodeDef node = NODE_DEF__INIT;
  GraphDef def = GRAPH_DEF__INIT;
  def.n_node = 1;
  def.node = (NodeDef *[]){&node};
  node.experimental_type = &types[1];
  assert_true(
      message_equal(&graph_def_of_wire(*state, message_wire(*state, &def))->base, &def.base));

  node.experimental_type = &types[0];
  writer out = {0};
  assert_int_equal(wire_encode(&def.base, &out, NULL), GRAPHFERRY_TOO_LARGE);
  uint8_t deep[1024];
  assert_refused(*state, (span){(char *)deep, graph_def__pack(&def, deep)}, GRAPHFERRY_TOO_LARGE,
                 "more than 100 deep");
  assert_refused(*state, (span){memset(deep, 0x7B, sizeof deep), sizeof deep}, GRAPHFERRY_TOO_LARGE,
                 "more than 100 deep");
}

static int find_piece(void *wanted, const void *bytes, size_t size) {
  span *piece = wanted;
  if (piece->data == bytes && piece->size == size) *piece = (span){0};
  return 0;
}

static void shares_only_maps_that_are_whole_and_alike(void **state) {
#define ENTRY(key) "\x2A\x07\x0A\x01" key "\x12\x02\x18\x01"
#define NAME "\x0A\x01n"
#define NODE(size, fields) "\x0A" size fields
  span nodes = BYTES(NODE("\x09", ENTRY("k")) NODE("\x0C", ENTRY("k") NAME)
                         NODE("\x15", ENTRY("k") NAME ENTRY("j")));
  const GraphDef *def = graph_def_of_wire(*state, nodes);
  assert_ptr_equal(def->node[1]->attr, def->node[0]->attr);
  assert_string_equal(def->node[1]->name, "n");
  assert_int_equal(def->node[0]->n_attr, 1);
  assert_string_equal(def->node[0]->attr[0]->key, "k");
  assert_int_equal(def->node[2]->n_attr, 2);
  assert_string_equal(def->node[2]->attr[0]->key, "j");
}

static void copies_no_weights(void **state) {
  TensorProto tensor = TENSOR_PROTO__INIT;
  tensor.tensor_content = (ProtobufCBinaryData){1 << 20, arena_alloc(*state, 1 << 20, 1)};
  span weights = span_of_bytes(tensor.tensor_content), bytes = message_wire(*state, &tensor);
  writer out = {.sink = {find_piece, &weights}};
  assert_ok(writer_close(&out, wire_encode(&tensor.base, &out, &error), &error));
  assert_null(weights.data);

  ProtobufCMessage *read;
  assert_ok(wire_decode(*state, &tensor_proto__descriptor, bytes, &read, &error));
  assert_ptr_equal(((TensorProto *)read)->tensor_content.data, bytes.data + 4);
}

static void refuses_to_write_two_gibibytes(void **state) {
  enum { SIZE = 1 << 20, COUNT = 2048 };
  TensorProto tensor = TENSOR_PROTO__INIT;
  ProtobufCBinaryData item = {SIZE, arena_alloc(*state, SIZE, 1)};
  tensor.string_val = ARENA_ARRAY(*state, ProtobufCBinaryData, COUNT);
  while (tensor.n_string_val < COUNT) tensor.string_val[tensor.n_string_val++] = item;
  writer out = {0};
  graphferry_error error;
  assert_int_equal(wire_encode(&tensor.base, &out, &error), GRAPHFERRY_TOO_LARGE);
  assert_contains(error.message, "2147491840 bytes");
  assert_int_equal(out.size, 0);
}

/* No schema of ours has a zigzag field yet, so this makes one of `producer`. */
static void zigzags_signed_fields(void **state) {
  ProtobufCMessageDescriptor type = version_def__descriptor;
  proto_field producer = type.fields[0];
  producer.type = PROTOBUF_C_TYPE_SINT32;
  type.fields = &producer;
  type.n_fields = 1;
  VersionDef versions = {.base = {.descriptor = &type}, .producer = -2};
  assert_span_equal(message_wire(*state, &versions), BYTES("\x08\x03"));
}

static void random_graphs_come_back_and_agree_with_protobuf_c(void **state) {
  uint64_t seed = 1;
  for (int round = 0; round < 500; round++) {
    const GraphDef *def = random_graph_def(*state, &seed);
    span bytes = message_wire(*state, def);
    assert_int_equal(message_is_empty(&def->base), bytes.size == 0);
    assert_true(message_equal(&graph_def_of_wire(*state, bytes)->base, &def->base));

    uint8_t *theirs = arena_alloc(*state, graph_def__get_packed_size(def), 1);
    span packed = {(char *)theirs, graph_def__pack(def, theirs)};
    assert_true(message_equal(&graph_def_of_wire(*state, packed)->base, &def->base));
    GraphDef *unpacked = graph_def__unpack(NULL, bytes.size, (const uint8_t *)bytes.data);
    assert_true(message_equal(&unpacked->base, &def->base));
    graph_def__free_unpacked(unpacked, NULL);
  }
}

static void damaged_graphs_are_refused_or_come_back(void **state) {
  uint64_t seed = 2;
  for (int round = 0; round < 2000; round++) {
    const GraphDef *def = random_graph_def(*state, &seed);
    span bytes = message_wire(*state, def), damaged = random_damage(*state, bytes, &seed);
    ProtobufCMessage *read;
    if (wire_decode(*state, &graph_def__descriptor, damaged, &read, NULL)) continue;
    span again = message_wire(*state, read);
    assert_true(message_equal(&graph_def_of_wire(*state, again)->base, read));
    assert_int_equal(message_equal(read, &def->base), span_equal(again, bytes));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      arena_test(writes_the_bytes_that_protobuf_does),
      arena_test(reads_packed_and_unpacked_lists),
      arena_test(merges_concatenated_graphs),
      arena_test(merges_a_oneof_member_only_with_itself),
      arena_test(sorts_maps_and_keeps_the_last_of_each_key),
      arena_test(settles_a_map_that_comes_in_many_parts),
      arena_test(keeps_what_the_schema_lacks),
      arena_test(keeps_names_that_are_not_utf8),
      arena_test(says_where_a_file_is_broken),
      arena_test(bounds_nesting_both_ways),
      arena_test(shares_only_maps_that_are_whole_and_alike),
      arena_test(copies_no_weights),
      arena_test(refuses_to_write_two_gibibytes),
      arena_test(zigzags_signed_fields),
      arena_test(random_graphs_come_back_and_agree_with_protobuf_c),
      arena_test(damaged_graphs_are_refused_or_come_back),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
