#include "versions/rewrites.h"

#include "versions/rewrite_steps.h"

#define IF "`retarget` rewrites it if "

static const char has_explicit_padding[] = IF "only its explicit padding is in the way";
static const char is_main_diagonal[] =
    IF "k is the constant 0, and sizes and padding are the defaults";
static const char is_real[] = IF "its type is real";

static const rewrite_rule rules[] = {
    /* For older releases. */
    {"AddV2", "Add", NULL, NULL},
    {"StatelessIf", "If", NULL, NULL},
    {"StatelessWhile", "While", NULL, NULL},
    {"StatelessCase", "Case", NULL, NULL},
    {"CheckNumericsV2", "CheckNumerics", NULL, NULL},
    {"EnsureShape", "Identity", NULL, NULL},
    {"QuantizeAndDequantizeV4", "QuantizeAndDequantizeV2", NULL, NULL},
    {"FusedBatchNormV3", "FusedBatchNormV2", downgrade_batch_norm,
     IF "the input has four dimensions, and only a gradient reads output 5"},
    {"FusedBatchNormGradV3", "FusedBatchNormGradV2", downgrade_batch_norm_gradient,
     IF "the input has four dimensions"},
    {"BatchMatMulV3", "BatchMatMulV2", downgrade_mixed_matmul,
     IF "operands and result have one type"},
    {"BatchMatMulV2", "BatchMatMul", expand_matmul_broadcast, NULL},
    {"SelectV2", "Select", expand_select_broadcast, NULL},
    {"Einsum", "BatchMatMulV2", decompose_einsum,
     IF "no label repeats within a term, and each operand with '...' has a known rank"},
    {"Conv2D", "Pad", expand_explicit_padding, has_explicit_padding},
    {"DepthwiseConv2dNative", "Pad", expand_explicit_padding, has_explicit_padding},
    {"MaxPool", "PadV2", expand_explicit_padding, has_explicit_padding},
    {"MatrixDiagV2", "MatrixDiag", downgrade_matrix_diag, is_main_diagonal},
    {"MatrixDiagV3", "MatrixDiag", downgrade_matrix_diag, is_main_diagonal},
    {"MatrixDiagPartV2", "MatrixDiagPart", downgrade_matrix_diag_part, is_main_diagonal},
    {"MatrixDiagPartV3", "MatrixDiagPart", downgrade_matrix_diag_part, is_main_diagonal},
    {"MatrixSetDiagV2", "MatrixSetDiag", downgrade_matrix_set_diag, is_main_diagonal},
    {"MatrixSetDiagV3", "MatrixSetDiag", downgrade_matrix_set_diag, is_main_diagonal},
    {"LeakyRelu", "Select", decompose_leaky_relu, NULL},
    {"DivNoNan", "RealDiv", decompose_div_no_nan, is_real},
    {"MulNoNan", "Mul", decompose_mul_no_nan, is_real},
    {"Xdivy", "RealDiv", decompose_xdivy, is_real},
    {"Xlogy", "Log", decompose_xlogy, is_real},
    {"Xlog1py", "Log1p", decompose_xlog1py, is_real},
    {"TruncateDiv", "RealDiv", decompose_truncate_div, is_real},
    {"TensorListSetItem", "TensorListResize", downgrade_growing_list, NULL},
    {"DenseBincount", "Bincount", downgrade_bincount,
     IF "it counts a vector of int32, and the output is not binary"},
    {"StaticRegexFullMatch", "RegexFullMatch", downgrade_static_regex, NULL},
    {"StaticRegexReplace", "RegexReplace", downgrade_static_regex, NULL},
    {"DisableCopyOnRead", "NoOp", downgrade_to_no_op, NULL},
    {"ParseExampleV2", "ParseExample", downgrade_parse_example,
     IF "it parses a vector of examples, and no ragged feature"},

    /* For ops that were retired. */
    {"Inv", "Reciprocal", NULL, NULL},
    {"InvGrad", "ReciprocalGrad", NULL, NULL},
    {"PlaceholderV2", "Placeholder", NULL, NULL},
    {"BatchCholesky", "Cholesky", NULL, NULL},
    {"BatchCholeskyGrad", "CholeskyGrad", NULL, NULL},
    {"BatchMatrixBandPart", "MatrixBandPart", NULL, NULL},
    {"BatchMatrixDeterminant", "MatrixDeterminant", NULL, NULL},
    {"BatchMatrixDiag", "MatrixDiag", NULL, NULL},
    {"BatchMatrixDiagPart", "MatrixDiagPart", NULL, NULL},
    {"BatchMatrixInverse", "MatrixInverse", NULL, NULL},
    {"BatchMatrixSetDiag", "MatrixSetDiag", NULL, NULL},
    {"BatchMatrixSolve", "MatrixSolve", NULL, NULL},
    {"BatchMatrixSolveLs", "MatrixSolveLs", NULL, NULL},
    {"BatchMatrixTriangularSolve", "MatrixTriangularSolve", NULL, NULL},
    {"BatchSelfAdjointEigV2", "SelfAdjointEigV2", NULL, NULL},
    {"BatchSvd", "Svd", NULL, NULL},
    {"BatchFFT", "FFT", NULL, NULL},
    {"BatchFFT2D", "FFT2D", NULL, NULL},
    {"BatchFFT3D", "FFT3D", NULL, NULL},
    {"BatchIFFT", "IFFT", NULL, NULL},
    {"BatchIFFT2D", "IFFT2D", NULL, NULL},
    {"BatchIFFT3D", "IFFT3D", NULL, NULL},
    {"SelfAdjointEig", "SelfAdjointEigV2", upgrade_eigenvectors, NULL},
    {"BatchSelfAdjointEig", "SelfAdjointEigV2", upgrade_eigenvectors, NULL},
    {"BatchNormWithGlobalNormalization", "Rsqrt", upgrade_batch_norm, NULL},
    {"TopK", "TopKV2", upgrade_top_k, NULL},
    {"Conv3DBackpropInput", "Conv3DBackpropInputV2", upgrade_conv3d_input_gradient, NULL},
    {"Conv3DBackpropFilter", "Conv3DBackpropFilterV2", upgrade_conv3d_filter_gradient, NULL},
    {"QuantizeAndDequantize", "QuantizeAndDequantizeV2", upgrade_quantize_and_dequantize, NULL},
    {"AudioSummary", "AudioSummaryV2", upgrade_audio_summary, NULL},
    {"RandomPoisson", "RandomPoissonV2", upgrade_random_poisson, NULL},
};

const rewrite_rule *rewrite_find(const char *op) {
  for (size_t i = 0; i < COUNT_OF(rules); i++)
    if (text_equal(rules[i].from, op)) return &rules[i];
  return NULL;
}
