#include "ops/traits.h"

#include "support/span.h"

#define OPS(...) ((const char *const[]){__VA_ARGS__, NULL})

static const char *const *const ops_with_trait[TRAIT_COUNT] = {
    [TRAIT_PLACEHOLDER] = OPS("Placeholder", "PlaceholderV2"),
    [TRAIT_ARGUMENT] = OPS("_Arg", "_DeviceArg"),
    [TRAIT_RETVAL] = OPS("_Retval", "_DeviceRetval"),
    [TRAIT_INPUT] = OPS("Placeholder", "PlaceholderV2", "PlaceholderWithDefault", "_Arg"),
    [TRAIT_CONSTANT] = OPS("Const", "HostConst"),
    [TRAIT_IDENTITY] = OPS("Identity", "RefIdentity"),
    [TRAIT_NO_OP] = OPS("NoOp"),
    [TRAIT_REF_VARIABLE] = OPS("VariableV2", "Variable"),
    [TRAIT_RESOURCE_VARIABLE] = OPS("VarHandleOp"),
    [TRAIT_READS_VARIABLE] = OPS("ReadVariableOp"),
    [TRAIT_PARTITIONED_CALL] = OPS("PartitionedCall", "StatefulPartitionedCall"),
};

bool op_has_trait(const char *op, op_trait trait) {
  for (const char *const *name = ops_with_trait[trait]; *name; name++)
    if (**name == *op && text_equal(*name, op)) return true;
  return false;
}
