/* Writes the result of a check. */
#ifndef VERSIONS_REPORT_H
#define VERSIONS_REPORT_H

#include "graphferry/versions.h"
#include "support/writer.h"

void check_write_text(writer *out, const graphferry_check *check);
void check_write_json(writer *out, const graphferry_check *check);

#endif
