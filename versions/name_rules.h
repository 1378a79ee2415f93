/* What releases ask of the names of nodes and devices. The place is that of `found`. */
#ifndef VERSIONS_NAME_RULES_H
#define VERSIONS_NAME_RULES_H

#include "versions/findings.h"

/* The rules beyond name_is_legal, which describes the nodes of the newest release's functions. */
void name_rules_check(findings *found, span name);

/* All the rules, since an argument becomes a node with its name. */
void name_rules_check_argument(findings *found, const char *name);

void name_rules_check_device(findings *found, const char *device);

#endif
