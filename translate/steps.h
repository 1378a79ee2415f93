/* TensorFlow's habits, as steps on the graph model before import and after export. */
#ifndef TRANSLATE_STEPS_H
#define TRANSLATE_STEPS_H

#include "exporter/exporter.h"
#include "graph/names.h"
#include "graphferry/translate.h"
#include "importer/importer.h"

/* before_import.c: makes a loaded graph the one that TensorFlow would import. */
graphferry_status prepare_import(graphferry_graph *graph,
                                 const graphferry_translate_options *options,
                                 const graphferry_listener *listener, import_options *out,
                                 graphferry_error *error);

/* export_hooks.c: for what cannot wait until after the export, as it needs the module. */
export_options tensorflow_export_options(const graphferry_translate_options *options);

/* Takes the ref from each type attribute, in place, which every node that shares it wants too. */
void strip_refs(attr_map attrs);

/* tfg.c: in place of prepare_import and finish_export. */
graphferry_status prepare_tfg_import(graphferry_graph *graph, const graphferry_listener *listener,
                                     import_options *out, graphferry_error *error);
void finish_tfg_export(graphferry_graph *graph);

/* after_export.c: makes an exported graph the one that TensorFlow would write. */
graphferry_status finish_export(graphferry_graph *graph,
                                const graphferry_translate_options *options,
                                const graphferry_listener *listener, graphferry_error *error);

/* node_order.c. Each gives false when memory runs out. */

/* Sorts control inputs and a library function's control results as TensorFlow does, by the order in
 * which it would construct the nodes, and drops repeats. */
bool sort_controls_as_tensorflow(arena *memory, graph_function *function);

/* Puts the nodes of a valid function in the order in which TensorFlow emits them. */
bool sort_nodes_as_tensorflow(arena *memory, graph_function *function);

/* library.c: keeps the functions that are used, in TensorFlow's order, and gives their symbols by
 * function id. `taken` has the names of functions that were pruned. NULL when memory runs out. */
const char **arrange_library_as_tensorflow(graphferry_graph *graph, name_pool taken);

/* upgrade_legacy.c */
graphferry_status upgrade_legacy(graphferry_graph *graph, graphferry_error *error);

/* handle_tensors.c: gives the constants that are variants or resources a tensor_content. */
graphferry_status encode_handle_constants(graphferry_graph *graph, graphferry_error *error);

/* device_name.c: the device in full, or NULL in `*out` if it is no device name. */
bool normalize_device(arena *memory, const char *device, const char **out);

#endif
