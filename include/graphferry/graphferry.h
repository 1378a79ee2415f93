/* graphferry: TensorFlow graphs to MLIR and back. This header has the whole API, except for the
 * calls that take MLIR handles, which are in graphferry/mlir.h. */
#ifndef GRAPHFERRY_GRAPHFERRY_H
#define GRAPHFERRY_GRAPHFERRY_H

#include "graphferry/base.h"
#include "graphferry/builder.h"
#include "graphferry/graph.h"
#include "graphferry/inspect.h"
#include "graphferry/model.h"
#include "graphferry/nodes.h"
#include "graphferry/passes.h"
#include "graphferry/translate.h"
#include "graphferry/versions.h"

#endif
