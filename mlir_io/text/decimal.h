/* Floats of everyday size as the decimals that MLIR writes and reads, which takes it microseconds
 * each. Both functions decline the rest, which is then left to MLIR. */
#ifndef MLIR_IO_TEXT_DECIMAL_H
#define MLIR_IO_TEXT_DECIMAL_H

#include "support/writer.h"

/* False, with nothing written, if it declines. */
bool decimal_write(writer *out, float value);

/* The length of the number that starts `text`, or 0 if it declines. */
size_t decimal_read(span text, float *out);

#endif
