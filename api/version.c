#include "graphferry/base.h"

const char *graphferry_version(void) {
  return GRAPHFERRY_VERSION;
}
