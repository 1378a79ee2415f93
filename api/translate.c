#include "graphferry/translate.h"

#include "translate/translate.h"

graphferry_status graphferry_translate(const char *path,
                                       const graphferry_translate_options *options,
                                       graphferry_sink sink, graphferry_error *error) {
  static const graphferry_translate_options defaults;
  return translate_as_tensorflow(path, options ? options : &defaults, sink, error);
}
