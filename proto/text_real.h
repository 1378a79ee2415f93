/* Floating-point numbers in protobuf's text format. */
#ifndef PROTO_TEXT_REAL_H
#define PROTO_TEXT_REAL_H

#include "support/writer.h"

/* Reads an unsigned decimal number with an optional "f", or "inf", "infinity" or "nan". */
bool real_parse(span word, double *out);

/* Writes any number but a NaN as protobuf does: with the digits that its type always keeps if they
 * read back exactly, or else with all that the type may need. */
void real_print(writer *out, double value, bool is_float);

#endif
