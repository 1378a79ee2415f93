/* What the files that build TFG share. */
#ifndef IMPORTER_TFG_TFG_H
#define IMPORTER_TFG_TFG_H

#include "dialect/tfg/signature.h"
#include "importer/state.h"

typedef struct tfg_body {
  importer *im;
  MlirBlock block; /* It has the function's arguments, each followed by its control. */
  MlirType control;
  MlirOperation *ops; /* By node id. */
} tfg_body;

/* node.c: the op for a node, in no block yet. In a generic function it has one data result, for all
 * of the node's outputs. */
graphferry_status build_tfg_node(tfg_body *body, const graph_node *node, bool is_generic,
                                 const value_list *operands);

/* An unranked tensor without refs or subtypes, but with the shape if that was inferred. */
graphferry_status tfg_type_of(importer *im, value_type type, MlirType *out);

/* body.c and generic_body.c: fill the block with the nodes, and leave the values that the function
 * returns, data and then controls, in `im->operands`. */
graphferry_status import_tfg_body(tfg_body *body);
graphferry_status import_generic_body(tfg_body *body);

#endif
