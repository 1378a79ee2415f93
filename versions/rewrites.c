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
    {"FusedBatchNormV3", "FusedBatchNormV2", lower_batch_norm,
     IF "the input has four dimensions, and only a gradient reads output 5"},
    {"FusedBatchNormGradV3", "FusedBatchNormGradV2", lower_batch_norm_gradient,
     IF "the input has four dimensions"},
    {"BatchMatMulV3", "BatchMatMulV2", lower_mixed_matmul, IF "operands and result have one type"},
    {"BatchMatMulV2", "BatchMatMul", lower_broadcasting_matmul, NULL},
    {"SelectV2", "Select", lower_select, NULL},
    {"Einsum", "BatchMatMulV2", lower_einsum,
     IF "no label repeats within a term, and each operand with '...' has a known rank"},
    {"Conv2D", "Pad", lower_explicit_padding, has_explicit_padding},
    {"DepthwiseConv2dNative", "Pad", lower_explicit_padding, has_explicit_padding},
    {"MaxPool", "PadV2", lower_explicit_padding, has_explicit_padding},
    {"MatrixDiagV2", "MatrixDiag", lower_diagonal, is_main_diagonal},
    {"MatrixDiagV3", "MatrixDiag", lower_diagonal, is_main_diagonal},
    {"MatrixDiagPartV2", "MatrixDiagPart", lower_diagonal, is_main_diagonal},
    {"MatrixDiagPartV3", "MatrixDiagPart", lower_diagonal, is_main_diagonal},
    {"MatrixSetDiagV2", "MatrixSetDiag", lower_diagonal, is_main_diagonal},
    {"MatrixSetDiagV3", "MatrixSetDiag", lower_diagonal, is_main_diagonal},
    {"LeakyRelu", "Select", lower_leaky_relu, NULL},
    {"DivNoNan", "RealDiv", lower_unless_y_is_zero, is_real},
    {"MulNoNan", "Mul", lower_unless_y_is_zero, is_real},
    {"Xdivy", "RealDiv", lower_unless_x_is_zero, is_real},
    {"Xlogy", "Log", lower_xlogy, is_real},
    {"Xlog1py", "Log1p", lower_xlogy, is_real},
    {"TruncateDiv", "RealDiv", lower_truncating_division, is_real},
    {"TensorListSetItem", "TensorListResize", lower_growing_list, NULL},
    {"DenseBincount", "Bincount", lower_bincount,
     IF "it counts a vector of int32, and the output is not binary"},
    {"StaticRegexFullMatch", "RegexFullMatch", lower_static_regex, NULL},
    {"StaticRegexReplace", "RegexReplace", lower_static_regex, NULL},
    {"DisableCopyOnRead", "NoOp", lower_to_nothing, NULL},
    {"ParseExampleV2", "ParseExample", lower_parse_example,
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
    {"SelfAdjointEig", "SelfAdjointEigV2", renew_eigenvectors, NULL},
    {"BatchSelfAdjointEig", "SelfAdjointEigV2", renew_eigenvectors, NULL},
    {"BatchNormWithGlobalNormalization", "Rsqrt", renew_batch_norm, NULL},
    {"TopK", "TopKV2", renew_top_k, NULL},
    {"Conv3DBackpropInput", "Conv3DBackpropInputV2", renew_conv3d_input_gradient, NULL},
    {"Conv3DBackpropFilter", "Conv3DBackpropFilterV2", renew_conv3d_filter_gradient, NULL},
    {"QuantizeAndDequantize", "QuantizeAndDequantizeV2", renew_quantize_and_dequantize, NULL},
    {"AudioSummary", "AudioSummaryV2", renew_audio_summary, NULL},
    {"RandomPoisson", "RandomPoissonV2", renew_random_poisson, NULL},
};

const rewrite_rule *rewrite_find(const char *op) {
  for (size_t i = 0; i < COUNT_OF(rules); i++)
    if (text_equal(rules[i].from, op)) return &rules[i];
  return NULL;
}
