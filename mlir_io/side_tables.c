#include "mlir_io/side_tables.h"

#include "mlir_io/op_kind.h"

side_tables side_tables_make(MlirContext context, arena *memory, arena *weight_memory) {
  static const char marker[] = "<in table>"; /* With its NUL, which no name in a graph can have. */
  MlirLocation name_marker = mlirLocationNameGet(
      context, mlirStringRefCreate(marker, sizeof marker), mlirLocationUnknownGet(context));
  return (side_tables){.sources = {.memory = memory, .name_marker = name_marker},
                       .weights.memory = weight_memory};
}

graphferry_position op_position(side_tables *tables, MlirOperation op) {
  return op_sources_find(side_tables_sources(tables), op).position;
}

span location_name(side_tables *tables, MlirOperation op, MlirLocation location) {
  bool is_marker = tables && location.ptr == tables->sources.name_marker.ptr;
  span name = is_marker ? op_sources_find(&tables->sources, op).name : (span){0};
  return name.data ? name : identifier_text(mlirLocationNameGetName(location));
}
