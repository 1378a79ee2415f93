/* The targets for one reader each. */
#include "dialect/verify.h"
#include "formats/event_file.h"
#include "formats/recognize.h"
#include "models/checkpoint/stored.h"
#include "proto/model.pb-c.h"
#include "proto/text.h"
#include "proto/wire.h"
#include "tests/fuzz/targets.h"

static const ProtobufCMessageDescriptor *const file_types[] = {
    &graph_def__descriptor, &meta_graph_def__descriptor, &op_list__descriptor};

static void write_and_read_message(arena *memory, const ProtobufCMessage *message) {
  graphferry_error error = {0};
  writer binary = {0}, text = {0};
  ProtobufCMessage *again;
  require_ok(wire_encode(message, &binary, &error), &error, "what was read can be written");
  require_ok(wire_decode(memory, message->descriptor, writer_contents(&binary), &again, &error),
             &error, "our binary reads back");
  require_that(message_equal(message, again), "binary keeps the message");
  if (accepted(text_encode(message, TEXT_INDENTED, &text, &error), &error)) {
    require_ok(
        text_decode(memory, message->descriptor, writer_contents(&text), NULL, &again, &error),
        &error, "our text reads back");
    require_that(message_equal(message, again), "text keeps the message");
  }
  writer_release(&binary);
  writer_release(&text);
}

static void fuzz_messages(span input, bool is_text) {
  arena *memory = arena_create();
  graphferry_error error = {0};
  (void)accepted(recognize(input, &(recognized){0}, &error), &error);
  for (size_t i = 0; i < COUNT_OF(file_types); i++) {
    ProtobufCMessage *message;
    pointer_map positions = {0};
    graphferry_status status =
        is_text ? text_decode(memory, file_types[i], input, &positions, &message, &error)
                : wire_decode(memory, file_types[i], input, &message, &error);
    if (!accepted(status, &error)) continue;
    write_and_read_message(memory, message);
    if (file_types[i] == &op_list__descriptor)
      (void)accepted(op_registry_add(&(op_registry){memory, {0}}, (OpList *)message, &error),
                     &error);
  }
  arena_destroy(memory);
}

void fuzz_wire(span input) {
  fuzz_messages(input, false);
}

void fuzz_text(span input) {
  fuzz_messages(input, true);
}

static void print_module(MlirModule module, size_t choice) {
  graphferry_error error = {0};
  writer text = {0}, out = {.sink = bounded_sink(&text)};
  static const int64_t hex_limits[] = {-1, 0};
  module_print_options options = {.syntax = (module_syntax)(choice % 3),
                                  .locations = true,
                                  .pretty_locations = choice % 5 == 0,
                                  .hex_above = choice % 4 < 2 ? &hex_limits[choice % 4] : NULL};
  (void)accepted(writer_close(&out, module_print(module, &options, &out, &error), &error), &error);
  writer_release(&text);
}

/* As a host does it, with no stand-ins for weights. */
static void read_and_print_module(span input) {
  graphferry_error error = {0};
  MlirContext context = module_create_context();
  MlirModule module;
  if (accepted(module_read(context, input, &(module_read_options){0}, &module, &error), &error)) {
    if (accepted(module_verify(module, NULL, &error), &error)) print_module(module, input.size);
    mlirModuleDestroy(module);
  }
  mlirContextDestroy(context);
}

void fuzz_mlir(span input) {
  read_and_print_module(input);
  fuzz_steps(input);
}

/* The data files are those of a real checkpoint, from the project's root. */
void fuzz_checkpoint(span input) {
  static const char *const slices[] = {"", "2 150 -:0,75", "2 150 1,1:70,10", "2 -"};
  arena *memory = arena_create();
  graphferry_error error = {0};
  checkpoint *from = checkpoint_create(memory, "v1", NULL);
  if (accepted(checkpoint_add_v1_file(from, input, &error), &error) ||
      accepted(
          checkpoint_decode(memory, input, "testdata/models/session/model", NULL, &from, &error),
          &error)) {
    for (size_t i = 0; i < from->listed.count; i++)
      for (size_t j = 0; j < COUNT_OF(slices); j++) {
        TensorProto *tensor;
        if (accepted(checkpoint_read(from, from->listed.items[i]->key, span_of(slices[j]), &tensor,
                                     &error),
                     &error))
          write_and_read_message(memory, &tensor->base);
      }
  }
  arena_destroy(memory);
}

void fuzz_events(span input) {
  graphferry_error error = {0};
  span graph;
  if (event_file_recognize(input) &&
      accepted(event_file_find_graph(input, NULL, &graph, &error), &error))
    require_that(graph.data >= input.data && graph.data + graph.size <= input.data + input.size,
                 "the graph lies within the file");
}
