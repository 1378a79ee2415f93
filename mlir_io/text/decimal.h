/* f32 values of ordinary magnitude, in MLIR's decimal spelling. MLIR takes microseconds for each.
 * Both functions decline other values, which are left to MLIR. */
#ifndef MLIR_IO_TEXT_DECIMAL_H
#define MLIR_IO_TEXT_DECIMAL_H

#include "support/writer.h"

/* False, with nothing written, if it declines. */
bool decimal_write(writer *out, float value);

/* The length of the number that starts `text`, or 0 if it declines. */
size_t decimal_read(span text, float *out);

#endif
