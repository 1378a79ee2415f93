/* The attributes that only TFG has, to MLIR and from it, and the names that its importer and its
 * exporter must agree on. */
#ifndef DIALECT_TFG_ATTRIBUTES_H
#define DIALECT_TFG_ATTRIBUTES_H

#include "dialect/converter.h"
#include "mlir_io/tfg_ops.h"
#include "proto/graph.pb-c.h"

#define TFG_FULL_TYPE_ATTR "_mlir_fulltype"

/* Ours. It goes before the name of a function that is called like one of TFG's own ops. */
#define TFG_ESCAPED_OP_PREFIX "tfg.graphferry.op."

/* Ours. On a get_result: it stands for all of the output list, and not for one element. */
#define TFG_WHOLE_LIST_ATTR "graphferry.whole_list"

/* #tf_type.version<producer = 27, min_consumer = 0>. Reading keeps the unknown fields of `out`. */
graphferry_status version_to_mlir(converter *conv, const VersionDef *versions, MlirAttribute *out);
graphferry_status version_from_mlir(converter *conv, MlirAttribute attribute, VersionDef *out);

/* #tf_type.full_type<product<tensor<float>>> */
graphferry_status full_type_to_mlir(converter *conv, const FullTypeDef *type, MlirAttribute *out);
graphferry_status full_type_from_mlir(converter *conv, MlirAttribute attribute, FullTypeDef **out);

#endif
