/* Attribute values that no release takes, whatever the op. */
#ifndef VERSIONS_VALUE_RULES_H
#define VERSIONS_VALUE_RULES_H

#include "versions/findings.h"

/* Reports those of `found->node`. */
void value_rules_check(findings *found);

#endif
