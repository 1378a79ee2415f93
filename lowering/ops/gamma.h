/* The gamma function's relatives, which libm or MLIR's math dialect lack. */
#ifndef LOWERING_OPS_GAMMA_H
#define LOWERING_OPS_GAMMA_H

#include "lowering/builder/scalar.h"

/* Each takes the elements of its op's inputs. */
scalar log_gamma(builder *b, const scalar *x);
scalar digamma(builder *b, const scalar *x);
scalar polygamma(builder *b, const scalar *x);
scalar zeta(builder *b, const scalar *x);

#endif
