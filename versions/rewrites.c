#include "versions/rewrites.h"

#include "versions/rewrite_steps.h"

#define IF "`retarget` rewrites it if "

static const char has_explicit_padding[] = IF "only its explicit padding is in the way";
static const char is_one_diagonal[] = IF "k is one constant";
static const char is_real[] = IF "its type is real";

static const char is_seeded[] = IF "its key and counter come straight from a seed";
static const char has_no_policy[] = IF "it does not ignore bad indices";

static bool gives_reserve_space(const node_context *context) {
  return context->read_ports & 1 << 5;
}

static bool has_lost_its_readers(const node_context *context) {
  return !context->read_ports && !context->may_be_fetched;
}

static const rewrite_rule rules[] = {
    /* For older releases. */
    {"AddV2", "Add", .apply = NULL},
    {"StatelessIf", "If", .apply = NULL},
    {"StatelessWhile", "While", .apply = NULL},
    {"StatelessCase", "Case", .apply = NULL},
    {"CheckNumericsV2", "CheckNumerics", .apply = NULL},
    {"QuantizeAndDequantizeV4", "QuantizeAndDequantizeV2", .apply = NULL},
    {"SegmentSumV2", "UnsortedSegmentSum", .apply = NULL},
    {"SegmentProdV2", "UnsortedSegmentProd", .apply = NULL},
    {"AssignVariableOp", "EnsureShape", .apply = downgrade_checked_assignment},
    {"EnsureShape", "Assert", .apply = expand_ensure_shape},
    {"Equal", "a test of the shapes", .apply = expand_lenient_comparison},
    {"NotEqual", "a test of the shapes", .apply = expand_lenient_comparison},
    {"ToBool", "Any", .apply = decompose_to_bool},
    {"FusedBatchNorm", "Add", .apply = spell_out_running_averages},
    {"FusedBatchNormV2", "Add", .apply = spell_out_running_averages},
    {"FusedBatchNormV3", "FusedBatchNormV2", downgrade_batch_norm_with_reserve,
     .allows = gives_reserve_space},
    {"FusedBatchNormV3", "FusedBatchNormV2", .apply = downgrade_batch_norm},
    {"FusedBatchNormGradV3", "FusedBatchNormGradV2", .apply = downgrade_batch_norm_gradient},
    {"EuclideanNorm", "Sqrt", .apply = decompose_euclidean_norm},
    {"Conv", "Conv2D or Conv3D", decompose_conv, .condition = IF "it has one batch axis"},
    {"GatherV2", "Gather", expand_batched_gather,
     .condition = IF "its axis is constant, and its ranks are known"},
    {"TensorScatterUpdate", "Gather", expand_scatter_update, .condition = has_no_policy},
    {"TensorScatterAdd", "ScatterNd", expand_scatter_add, .condition = has_no_policy},
    {"TensorScatterSub", "ScatterNd", expand_scatter_sub, .condition = has_no_policy},
    {"TensorScatterMax", "UnsortedSegmentMax", expand_scatter_max, .condition = has_no_policy},
    {"TensorScatterMin", "UnsortedSegmentMin", expand_scatter_min, .condition = has_no_policy},
    {"DenseBincount", "UnsortedSegmentSum", .apply = decompose_dense_bincount},
    {"SparseBincount", "UnsortedSegmentSum", .apply = decompose_sparse_bincount},
    {"RaggedBincount", "UnsortedSegmentSum", .apply = decompose_ragged_bincount},
    {"RaggedTensorToTensor", "Gather", decompose_ragged_to_tensor,
     .condition = IF "it has at most four ragged axes"},
    {"StringNGrams", "ReduceJoin", decompose_ngrams,
     .condition = IF "it neither pads nor preserves short rows"},
    {"DecodeImage", "a decoder for each format", expand_decode_image,
     .condition = IF "it gives uint8 or float32"},
    {"NonMaxSuppressionV4", "NonMaxSuppressionV3", .apply = downgrade_suppression},
    {"NonMaxSuppressionV5", "NonMaxSuppressionV3", downgrade_suppression,
     .condition = IF "soft_nms_sigma is the constant 0"},
    {"StatelessRandomGetAlg", "Const", .apply = downgrade_algorithm_choice},
    {"StatelessRandomGetKeyCounter", "StatelessRandomGetKeyCounterAlg", .apply = NULL},
    {"StatelessRandomGetKeyCounterAlg", "NoOp", downgrade_to_no_op,
     IF "only random ops that it can rewrite read it", has_lost_its_readers},
    {"StatelessRandomUniformFullInt", "StatelessRandomUniformInt", .apply = downgrade_random_bits},
    {"StatelessRandomUniformFullIntV2", "StatelessRandomUniformFullInt", downgrade_random,
     .condition = is_seeded},
    {"StatelessRandomGammaV3", "StatelessRandomGammaV2", downgrade_random, .condition = is_seeded},
    {"StatelessRandomNormalV2", "StatelessRandomNormal", downgrade_random, .condition = is_seeded},
    {"StatelessRandomUniformV2", "StatelessRandomUniform", downgrade_random,
     .condition = is_seeded},
    {"StatelessRandomUniformIntV2", "StatelessRandomUniformInt", downgrade_random,
     .condition = is_seeded},
    {"StatelessTruncatedNormalV2", "StatelessTruncatedNormal", downgrade_random,
     .condition = is_seeded},
    {"BatchMatMulV3", "BatchMatMulV2", .apply = downgrade_mixed_matmul},
    {"BatchMatMulV2", "BatchMatMul", .apply = expand_matmul_broadcast},
    {"SelectV2", "Select", .apply = expand_select_broadcast},
    {"Einsum", "BatchMatMulV2", decompose_einsum,
     .condition = IF "each operand with '...' has a known rank"},
    {"Conv2D", "Pad", expand_explicit_padding, .condition = has_explicit_padding},
    {"DepthwiseConv2dNative", "Pad", expand_explicit_padding, .condition = has_explicit_padding},
    {"MaxPool", "PadV2", expand_explicit_padding, .condition = has_explicit_padding},
    {"MatrixDiagV2", "MatrixDiag", downgrade_matrix_diag, .condition = is_one_diagonal},
    {"MatrixDiagV3", "MatrixDiag", downgrade_matrix_diag, .condition = is_one_diagonal},
    {"MatrixDiagPartV2", "MatrixDiagPart", downgrade_matrix_diag_part,
     .condition = is_one_diagonal},
    {"MatrixDiagPartV3", "MatrixDiagPart", downgrade_matrix_diag_part,
     .condition = is_one_diagonal},
    {"MatrixSetDiagV2", "MatrixSetDiag", downgrade_matrix_set_diag, .condition = is_one_diagonal},
    {"MatrixSetDiagV3", "MatrixSetDiag", downgrade_matrix_set_diag, .condition = is_one_diagonal},
    {"LeakyRelu", "Select", .apply = decompose_leaky_relu},
    {"DivNoNan", "RealDiv", decompose_div_no_nan, .condition = is_real},
    {"MulNoNan", "Mul", decompose_mul_no_nan, .condition = is_real},
    {"Xdivy", "RealDiv", decompose_xdivy, .condition = is_real},
    {"Xlogy", "Log", decompose_xlogy, .condition = is_real},
    {"Xlog1py", "Log1p", decompose_xlog1py, .condition = is_real},
    {"TruncateDiv", "RealDiv", decompose_truncate_div, .condition = is_real},
    {"TensorListSetItem", "TensorListResize", .apply = downgrade_growing_list},
    {"StaticRegexFullMatch", "RegexFullMatch", .apply = downgrade_static_regex},
    {"StaticRegexReplace", "RegexReplace", .apply = downgrade_static_regex},
    {"DisableCopyOnRead", "NoOp", .apply = downgrade_to_no_op},
    {"ParseExampleV2", "ParseExample", downgrade_parse_example,
     .condition = IF "it parses a vector of examples, and no ragged feature"},

    /* For ops that were retired. */
    {"Inv", "Reciprocal", .apply = NULL},
    {"InvGrad", "ReciprocalGrad", .apply = NULL},
    {"PlaceholderV2", "Placeholder", .apply = NULL},
    {"BatchCholesky", "Cholesky", .apply = NULL},
    {"BatchCholeskyGrad", "CholeskyGrad", .apply = NULL},
    {"BatchMatrixBandPart", "MatrixBandPart", .apply = NULL},
    {"BatchMatrixDeterminant", "MatrixDeterminant", .apply = NULL},
    {"BatchMatrixDiag", "MatrixDiag", .apply = NULL},
    {"BatchMatrixDiagPart", "MatrixDiagPart", .apply = NULL},
    {"BatchMatrixInverse", "MatrixInverse", .apply = NULL},
    {"BatchMatrixSetDiag", "MatrixSetDiag", .apply = NULL},
    {"BatchMatrixSolve", "MatrixSolve", .apply = NULL},
    {"BatchMatrixSolveLs", "MatrixSolveLs", .apply = NULL},
    {"BatchMatrixTriangularSolve", "MatrixTriangularSolve", .apply = NULL},
    {"BatchSelfAdjointEigV2", "SelfAdjointEigV2", .apply = NULL},
    {"BatchSvd", "Svd", .apply = NULL},
    {"BatchFFT", "FFT", .apply = NULL},
    {"BatchFFT2D", "FFT2D", .apply = NULL},
    {"BatchFFT3D", "FFT3D", .apply = NULL},
    {"BatchIFFT", "IFFT", .apply = NULL},
    {"BatchIFFT2D", "IFFT2D", .apply = NULL},
    {"BatchIFFT3D", "IFFT3D", .apply = NULL},
    {"SelfAdjointEig", "SelfAdjointEigV2", .apply = upgrade_eigenvectors},
    {"BatchSelfAdjointEig", "SelfAdjointEigV2", .apply = upgrade_eigenvectors},
    {"BatchNormWithGlobalNormalization", "Rsqrt", .apply = decompose_global_batch_norm},
    {"TopK", "TopKV2", .apply = decompose_top_k},
    {"Conv3DBackpropInput", "Conv3DBackpropInputV2", .apply = upgrade_conv3d_input_gradient},
    {"Conv3DBackpropFilter", "Conv3DBackpropFilterV2", .apply = upgrade_conv3d_filter_gradient},
    {"QuantizeAndDequantize", "QuantizeAndDequantizeV2", .apply = upgrade_quantize_and_dequantize},
    {"AudioSummary", "AudioSummaryV2", .apply = upgrade_audio_summary},
    {"RandomPoisson", "RandomPoissonV2", .apply = upgrade_random_poisson},
};

const rewrite_rule *rewrite_find(const char *op, const node_context *context) {
  for (size_t i = 0; i < COUNT_OF(rules); i++)
    if (text_equal(rules[i].from, op) && (!context || !rules[i].allows || rules[i].allows(context)))
      return &rules[i];
  return NULL;
}
