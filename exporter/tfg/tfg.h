/* What the files that export TFG share. The module has been verified. */
#ifndef EXPORTER_TFG_TFG_H
#define EXPORTER_TFG_TFG_H

#include "dialect/tfg/signature.h"
#include "exporter/body.h"

/* function.c */
graphferry_status read_tfg_version(exporter *ex, MlirOperation graph, VersionDef *out);

/* Fills and resolves every function of the graph from `ops`, and gives their gradients, both by
 * function id. The main function's op may be null. */
graphferry_status export_tfg_functions(exporter *ex, const notes *module_notes,
                                       const MlirOperation *ops, const char **gradients);

/* entry.c: makes the empty main function a copy of the one that the `entry` option names, and drops
 * the functions that it does not use. */
graphferry_status copy_entry_to_main(exporter *ex);

/* body.c */

/* Null unless `list`, which may be null, has a dictionary there. */
MlirAttribute dictionary_at(MlirAttribute list, intptr_t index);

/* Makes the data and the control value stand for an argument of `ex->function`. Either may be null.
 */
graphferry_status bind_argument(exporter *ex, graph_node *argument, MlirValue data,
                                MlirValue control);

/* Gives `ex->function` a node for each op of the block, up to a terminator if it has one. */
graphferry_status export_tfg_nodes(exporter *ex, MlirBlock block, bool is_generic);

/* The edge behind an operand of `op`. */
graphferry_status tfg_operand_edge(const exporter *ex, MlirOperation op, intptr_t index,
                                   graph_edge *out);

/* Makes the control operands of a terminator control results, named by the tfg.name of `names`,
 * which is a list of dictionaries from `first_name` on, or null. */
graphferry_status take_control_results(exporter *ex, MlirOperation terminator, MlirAttribute names,
                                       intptr_t first_name);

/* node.c: fills in a node that has its inputs and outputs, from `op` and `ex->attributes`. Its op
 * is that of `mlir_name`. */
graphferry_status fill_tfg_node(exporter *ex, exported_node *made, MlirOperation op,
                                MlirIdentifier mlir_name);

/* regions.c: the same for an op with regions, which become functions. */
graphferry_status fill_region_node(exporter *ex, exported_node *made, MlirOperation op);

#endif
