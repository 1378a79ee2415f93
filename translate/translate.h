/* What tf-mlir-translate does to a file. */
#ifndef TRANSLATE_TRANSLATE_H
#define TRANSLATE_TRANSLATE_H

#include "graphferry/translate.h"

graphferry_status translate_as_tensorflow(const char *path,
                                          const graphferry_translate_options *options,
                                          graphferry_sink sink, graphferry_error *error);

#endif
