#include "ops/traits.h"

#include <stddef.h>

#define OPS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A name that ends in '*' stands for all that start like it. */
static const char *const *const ops_with_trait[TRAIT_COUNT] = {
    [TRAIT_PLACEHOLDER] = OPS("Placeholder", "PlaceholderV2"),
    [TRAIT_ARGUMENT] = OPS("_Arg", "_DeviceArg"),
    [TRAIT_RETVAL] = OPS("_Retval", "_DeviceRetval"),
    [TRAIT_INPUT] = OPS("Placeholder", "PlaceholderV2", "PlaceholderWithDefault", "_Arg"),
    [TRAIT_CONSTANT] = OPS("Const", "HostConst"),
    [TRAIT_IDENTITY] = OPS("Identity", "RefIdentity"),
    [TRAIT_IDENTITY_N] = OPS("IdentityN"),
    [TRAIT_CHECKS_SHAPE] = OPS("EnsureShape"),
    [TRAIT_COPIES] = OPS("DeepCopy"),
    [TRAIT_RANDOM] =
        OPS("Multinomial", "ParameterizedTruncatedNormal", "Random*", "StatelessMultinomial",
            "StatelessRandom*", "StatelessTruncatedNormal*", "TruncatedNormal"),
    [TRAIT_TABLE_OP] =
        OPS("AnonymousHashTable", "AnonymousMutable*", "HashTable*", "InitializeTable*",
            "LookupTable*", "MutableDenseHashTable*", "MutableHashTable*"),
    [TRAIT_READS_PIPELINE] =
        OPS("IteratorGetNext", "IteratorGetNextSync", "MultiDeviceIteratorGetNextFromShard",
            "OptionalGetValue", "QueueDequeue*", "InfeedDequeue*"),
    [TRAIT_NAMES_ITERATOR] = OPS("IteratorToStringHandle", "MultiDeviceIteratorToStringHandle"),
    [TRAIT_SHAPE_OF] = OPS("Rank", "Shape", "ShapeN", "Size"),
    [TRAIT_SUMMARY] = OPS("AudioSummary*", "HistogramSummary", "ImageSummary", "MergeSummary",
                          "ScalarSummary", "TensorSummary*"),
    [TRAIT_LOSS] = OPS("CTCLoss*", "SoftmaxCrossEntropyWithLogits",
                       "SparseSoftmaxCrossEntropyWithLogits", "SquaredDifference", "Sub"),
    [TRAIT_NO_OP] = OPS("NoOp"),
    [TRAIT_REF_VARIABLE] = OPS("VariableV2", "Variable"),
    [TRAIT_RESOURCE_VARIABLE] = OPS("VarHandleOp"),
    [TRAIT_TEMPORARY_VARIABLE] = OPS("TemporaryVariable"),
    [TRAIT_DESTROYS_TEMPORARY] = OPS("DestroyTemporaryVariable"),
    [TRAIT_READS_VARIABLE] = OPS("ReadVariableOp"),
    [TRAIT_ASSIGNS] = OPS("Assign", "AssignVariableOp"),
    [TRAIT_RESTORES] = OPS("RestoreV2", "RestoreSlice", "Restore"),
    [TRAIT_STATIC_TABLE] = OPS("HashTableV2", "HashTable"),
    [TRAIT_TABLE_SIZE] = OPS("LookupTableSize*"),
    [TRAIT_READS_VOCABULARY] = OPS("InitializeTableFromTextFile*"),
    [TRAIT_DENSE_TABLE] =
        OPS("MutableDenseHashTableV2", "MutableDenseHashTable", "AnonymousMutableDenseHashTable"),
    [TRAIT_TESTS_VARIABLE] = OPS("IsVariableInitialized", "VarIsInitializedOp"),
    [TRAIT_PARTITIONED_CALL] = OPS("PartitionedCall", "StatefulPartitionedCall"),
    [TRAIT_UPDATES_VARIABLE] =
        OPS("Assign*", "CountUpTo", "DestroyResourceOp", "ResourceCountUpTo", "ResourceScatter*",
            "ResourceStridedSliceAssign", "RngReadAndSkip", "RngSkip", "ScatterAdd", "ScatterDiv",
            "ScatterMax", "ScatterMin", "ScatterMul", "ScatterNdAdd", "ScatterNdMax",
            "ScatterNdMin", "ScatterNdSub", "ScatterNdUpdate", "ScatterSub", "ScatterUpdate",
            "StatefulRandomBinomial", "StatefulStandardNormal*", "StatefulTruncatedNormal",
            "StatefulUniform*", "StridedSliceAssign"),
    [TRAIT_OPTIMIZER_STEP] =
        OPS("Apply*", "ResourceApply*", "ResourceSparseApply*", "SparseApply*"),
    [TRAIT_CHECKPOINT_IO] = OPS("MergeV2Checkpoints", "Restore", "RestoreSlice", "RestoreV2",
                                "Save", "SaveSlices", "SaveV2"),
    [TRAIT_ONLY_READS_STATE] = OPS(
        "DeepCopy", "DisableCopyOnRead", "Empty", "GuaranteeConst", "HashTable*",
        "IsVariableInitialized", "LookupTableExport*", "LookupTableFind*", "LookupTableSize*",
        "MutableDenseHashTable*", "MutableHashTable*", "ReadVariableOp", "RefIdentity",
        "ResourceGather*", "VarHandleOp", "VarIsInitializedOp", "Variable*", "_ReadVariablesOp"),
    [TRAIT_LEAVES_NO_STATE] =
        OPS("Assert", "CheckNumerics*", "DestroyTemporaryVariable", "Multinomial",
            "ParameterizedTruncatedNormal", "Print*", "RandomGamma", "RandomPoisson*",
            "RandomShuffle", "RandomStandardNormal", "RandomUniform*", "Stack*",
            "TemporaryVariable", "TensorArray*", "Timestamp", "TruncatedNormal"),
    [TRAIT_DRAWS_RANDOM] =
        OPS("Multinomial", "ParameterizedTruncatedNormal", "RandomGamma", "RandomPoisson*",
            "RandomShuffle", "RandomStandardNormal", "RandomUniform*", "TruncatedNormal"),
    [TRAIT_UPDATES_IN_PLACE] = OPS("Inplace*", "_ParallelConcatUpdate"),
    [TRAIT_DEBUGS] = OPS("Debug*"),
    [TRAIT_ONLY_CHECKS] = OPS("Assert", "CheckNumerics*", "EnsureShape"),
    [TRAIT_BATCH_NORM] = OPS("FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3"),
};

static bool name_matches(const char *pattern, const char *op) {
  while (*op && *pattern == *op) pattern++, op++;
  return *pattern == '*' || *pattern == *op;
}

bool op_has_trait(const char *op, op_trait trait) {
  for (const char *const *name = ops_with_trait[trait]; *name; name++)
    if (name_matches(*name, op)) return true;
  return false;
}
