/* The strides, window sizes, dilations and paddings of ops that slide a window over an image. */
#ifndef VERSIONS_WINDOW_ATTRS_H
#define VERSIONS_WINDOW_ATTRS_H

#include "versions/findings.h"

/* Reports those of `found->node` that TensorFlow refuses whatever the shapes of its inputs. */
void window_attrs_check(findings *found);

#endif
