/* Keeps the text of attributes that a GraphDef has no place for, to compare modules by. */
#include "exporter/state.h"

mlir_details *function_details(exporter *ex, graph_function *function) {
  void **slot = string_map_slot(ex->memory, &ex->graph->mlir_details,
                                span_of(function->name ? function->name : ""));
  if (slot && !*slot) *slot = ARENA_NEW(ex->memory, mlir_details);
  return slot ? *slot : NULL;
}

graphferry_status keep_unmapped(exporter *ex, graph_function *function, const char *owner,
                                MlirNamedAttribute attribute) {
  unmapped_attribute kept;
  TRY(copy_identifier(ex, attribute.name, &kept.name));
  writer text = {0};
  writer_format(&text, "%s of %s = ", kept.name, owner);
  graphferry_status status =
      attribute_print(attribute.attribute, ex->options->tables, &text, ex->error);
  kept.text = writer_take(&text, ex->memory);
  TRY(status);
  mlir_details *details = function_details(ex, function);
  TRY_ALLOC(ex->error, kept.text && details && VECTOR_PUSH(ex->memory, &details->unmapped, kept));
  return GRAPHFERRY_OK;
}

graphferry_status keep_unmapped_of_value(exporter *ex, const char *kind, size_t index,
                                         MlirNamedAttribute attribute) {
  const char *owner = arena_format(ex->scratch, "%s %zu", kind, index);
  TRY_ALLOC(ex->error, owner);
  return keep_unmapped(ex, ex->function, owner, attribute);
}
