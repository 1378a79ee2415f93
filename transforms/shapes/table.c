/* Which rule each op follows. An op that is not here has the shapes that op_table.txt records for
 * it: those that are the same whatever its inputs. */
#include "transforms/shapes/rules.h"

static const op_rule op_rules[] = {
    /* Passing a tensor on. */
    {"Identity Snapshot StopGradient PreventGradient GuaranteeConst DeepCopy CheckNumerics "
     "CheckNumericsV2 DebugIdentity DebugIdentityV2 DebugGradientIdentity Print "
     "Enter Exit NextIteration RefIdentity RefEnter RefExit RefNextIteration "
     "DestroyTemporaryVariable "
     "CopyToMesh Relayout "
     "RelayoutLike Copy CopyHost DebugIdentityV3 CrossReplicaSum DTensorAllReduce "
     "XlaSharding TPUReplicatedInput _EagerConst CollectivePermute CollectiveReduce "
     "CollectiveReduceV2 CollectiveReduceV3 NcclAllReduce NcclReduce NcclBroadcast "
     "CollectiveAllToAllV2 CollectiveAllToAllV3 CollectiveBcastSendV2 CheckPinned CopyToMeshGrad "
     "DebugGradientRefIdentity",
     .infer = infer_forward},
    {"IdentityN XlaOptimizationBarrier", .infer = infer_forward_each},
    {"Switch RefSwitch _SwitchN TPUReplicatedOutput", .infer = infer_switch},
    {"CollectiveGatherV2 CollectiveReduceScatterV2 Unbatch", .pattern = "?A->?A"},
    {"CollectiveBcastRecvV2", .pattern = "*,*,*,$A->A"},
    {"Batch", .infer = infer_batch},
    {"MapDefun", .pattern = "n*->n{output_shapes}"},
    {"LoopCond", .pattern = "->"},
    {"EnsureShape", .infer = infer_ensure_shape},

    /* Elementwise. */
    {"ZerosLike OnesLike", .infer = infer_forward},
    {"Abs Cast Ceil Floor LogicalNot Neg Square "
     "Acos Acosh Angle AsString Asin Asinh Atan Atanh BesselI0 BesselI0e BesselI1 BesselI1e "
     "BesselJ0 BesselJ1 BesselK0 BesselK0e BesselK1 BesselK1e BesselY0 BesselY1 Bucketize "
     "ComplexAbs Conj Cos Cosh Dawsn Digamma Elu Erf Erfc Erfinv Exp Expint Expm1 FresnelCos "
     "FresnelSin Imag Inv Invert IsFinite IsInf IsNan LeakyRelu Lgamma Log Log1p Ndtri "
     "PopulationCount Real Reciprocal Relu Relu6 Rint Round Rsqrt Selu Sigmoid Sign Sin Sinh "
     "Softplus Softsign Spence Sqrt Tan Tanh ClipByValue "
     "DecodeBase64 DecodeCompressed DecodeJSONExample EncodeBase64 RegexFullMatch RegexReplace "
     "StaticRegexFullMatch StaticRegexReplace StringLength StringLower StringStrip "
     "StringToHashBucket StringToHashBucketFast StringToHashBucketStrong StringToNumber "
     "StringUpper UnicodeScript UnicodeTranscode "
     "FakeQuantWithMinMaxArgs FakeQuantWithMinMaxArgsGradient FakeQuantWithMinMaxVars "
     "FakeQuantWithMinMaxVarsPerChannel QuantizeAndDequantize QuantizeAndDequantizeV2 "
     "QuantizeAndDequantizeV3 QuantizeAndDequantizeV4 Dequantize UniformQuantize "
     "UniformDequantize UniformRequantize XlaReducePrecision StochasticCastToInt _HostCast",
     .pattern = "A->A"},
    {"Add AddV2 Div Greater GreaterEqual FloorDiv FloorMod Less LessEqual LogicalAnd LogicalOr "
     "Maximum Minimum Mod Mul RealDiv Sub TruncateDiv SelectV2 "
     "Atan2 BitwiseAnd BitwiseOr BitwiseXor Complex DivNoNan Igamma IgammaGradA Igammac LeftShift "
     "MulNoNan NextAfter Polygamma Pow RandomGammaGrad RightShift SquaredDifference TruncateMod "
     "Substr Xdivy Xlog1py Xlogy Zeta",
     .infer = infer_broadcast},
    {"Equal NotEqual", .infer = infer_equal},
    {"Select", .infer = infer_select},
    {"AddN", .infer = infer_sum},
    {"ApproximateEqual Cross EluGrad LeakyReluGrad Relu6Grad ReluGrad SeluGrad "
     "SoftplusGrad SoftsignGrad",
     .infer = infer_same},
    {"InvGrad ReciprocalGrad RsqrtGrad SigmoidGrad SqrtGrad TanhGrad", .pattern = "A->A"},
    {"StringJoin Betainc", .infer = infer_same_or_scalar},

    /* Along axes. */
    {"All Any Max Min Prod Sum Mean EuclideanNorm ReduceJoin", .infer = infer_reduce},
    {"ArgMax ArgMin", .infer = infer_arg_reduce},
    {"Cumprod Cumsum CumulativeLogsumexp IsotonicRegression RandomShuffle Reverse ReverseSequence "
     "Roll StatelessShuffle XlaSort",
     .pattern = "A->A"},
    {"XlaKeyValueSort", .pattern = "A,B->A,B"},
    {"Softmax LogSoftmax FFT IFFT", .pattern = "Aa->Aa"},
    {"FFT2D IFFT2D", .pattern = "Aab->Aab"},
    {"FFT3D IFFT3D", .pattern = "Aabc->Aabc"},
    {"RFFT RFFT2D RFFT3D IRFFT IRFFT2D IRFFT3D", .infer = infer_real_fft},
    {"TopK", .pattern = "A?->A{k}"},
    {"TopKV2", .pattern = "A?,#k->Ak"},
    {"TopKUnique TopKWithUnique", .pattern = "b?->b{k}"},
    {"KthOrderStatistic", .pattern = "b?->b"},
    {"NthElement", .pattern = "A?->A"},
    {"InTopK InTopKV2", .pattern = "b?,b->b"},
    {"LowerBound UpperBound", .pattern = "??,ab->ab"},
    {"Unique UniqueWithCounts", .pattern = "A->?,A,?"},
    {"UniqueV2 UniqueWithCountsV2", .infer = infer_unique_slices},
    {"Bincount", .pattern = "*,#n->n"},
    {"DenseBincount", .infer = infer_dense_bincount},
    {"HistogramFixedWidth", .pattern = "*,*,#n->n"},
    {"SegmentMax SegmentMean SegmentMin SegmentProd SegmentSum SparseSegmentMean "
     "SparseSegmentSqrtN SparseSegmentSum",
     .pattern = "?A->?A"},
    {"SegmentMaxV2 SegmentMinV2 SegmentProdV2 SegmentSumV2", .pattern = "?A,*,#n->nA"},
    {"SparseSegmentMeanGradV2 SparseSegmentSqrtNGradV2 SparseSegmentSumGradV2",
     .pattern = "?A->?A,?"},
    {"SparseSegmentMeanGrad SparseSegmentMeanWithNumSegments SparseSegmentSqrtNGrad "
     "SparseSegmentSqrtNWithNumSegments SparseSegmentSumGrad SparseSegmentSumWithNumSegments",
     .pattern = "?A,?,?,#n->nA"},
    {"UnsortedSegmentJoin UnsortedSegmentMax UnsortedSegmentMin UnsortedSegmentProd "
     "UnsortedSegmentSum",
     .pattern = "AB,A,#n->nB"},

    /* Shapes, and tensors made to a shape. */
    {"Shape ShapeN", .infer = infer_shape},
    {"Size Rank", .pattern = "->"},
    {"BroadcastArgs", .infer = infer_broadcast_args},
    {"BroadcastGradientArgs", .pattern = "->?"},
    {"ConcatOffset", .infer = infer_concat_offset},
    {"InvertPermutation", .pattern = "n->n"},
    {"ListDiff", .pattern = "->?"},
    {"DataFormatDimMap DataFormatVecPermute", .pattern = "A->A"},
    {"Fill", .pattern = "$A->A"},
    {"Empty NonDeterministicInts ParameterizedTruncatedNormal RandomStandardNormal RandomUniform "
     "RandomUniformInt "
     "StatelessParameterizedTruncatedNormal StatelessRandomBinomial StatelessRandomGammaV2 "
     "StatelessRandomGammaV3 StatelessRandomNormal StatelessRandomNormalV2 StatelessRandomPoisson "
     "StatelessRandomUniform StatelessRandomUniformFullInt StatelessRandomUniformFullIntV2 "
     "StatelessRandomUniformInt StatelessRandomUniformIntV2 StatelessRandomUniformV2 "
     "StatelessTruncatedNormal StatelessTruncatedNormalV2 TruncatedNormal StridedSliceGrad",
     .pattern = "$A->A"},
    {"SparseToDense", .pattern = "*,$A->A"},
    {"ScatterNd StatefulStandardNormalV2 StatefulTruncatedNormal StatefulUniform "
     "StatefulUniformFullInt StatefulUniformInt StatefulRandomBinomial XlaDynamicSlice "
     "RaggedTensorToVariantGradient",
     .pattern = "*,*,$A->A"},
    {"RandomGamma RandomPoisson RandomPoissonV2", .pattern = "$A,B->AB"},
    {"Multinomial StatelessMultinomial", .pattern = "b?,#n->bn"},
    {"SobolSample", .pattern = "#d,#n->nd"},
    {"AllCandidateSampler FixedUnigramCandidateSampler LearnedUnigramCandidateSampler "
     "LogUniformCandidateSampler ThreadUnsafeUnigramCandidateSampler UniformCandidateSampler",
     .pattern = "b?->{num_sampled},b{num_true},{num_sampled}"},
    {"UnravelIndex", .pattern = "A,n->nA"},
    {"Range", .infer = infer_range},
    {"LinSpace", .pattern = "*,*,#n->n"},
    {"OneHot", .infer = infer_one_hot},

    /* Rearranging. */
    {"Reshape", .infer = infer_reshape},
    {"ExpandDims", .infer = infer_expand_dims},
    {"Squeeze", .infer = infer_squeeze},
    {"Transpose ConjugateTranspose", .infer = infer_transpose},
    {"ReverseV2", .pattern = "A->A"},
    {"Pack", .infer = infer_pack},
    {"Concat ConcatV2", .infer = infer_concat},
    {"Tile", .infer = infer_tile},
    {"BroadcastTo", .infer = infer_broadcast_to},
    {"Pad PadV2 MirrorPad", .infer = infer_pad},
    {"MirrorPadGrad", .infer = infer_pad_gradient},
    {"Bitcast", .infer = infer_bitcast},
    {"DynamicStitch ParallelDynamicStitch", .infer = infer_dynamic_stitch},
    {"DynamicPartition", .pattern = "AB,A->?B"},
    {"ParallelConcat", .pattern = "->{shape}"},
    {"Where", .infer = infer_where},
    {"Slice", .infer = infer_slice},
    {"StridedSlice", .infer = infer_strided_slice},
    {"Unpack", .infer = infer_unpack},
    {"Split", .infer = infer_split},
    {"SplitV", .infer = infer_split_sizes},
    {"Gather GatherV2", .infer = infer_gather},
    {"GatherNd ResourceGatherNd", .infer = infer_gather_nd},
    {"InplaceAdd InplaceSub InplaceUpdate ScatterNdNonAliasingAdd TensorScatterAdd "
     "TensorScatterMax TensorScatterMin TensorScatterSub TensorScatterUpdate "
     "TensorStridedSliceUpdate XlaDynamicUpdateSlice",
     .pattern = "A->A"},

    /* Matrices. */
    {"MatMul SparseMatMul _FusedMatMul", .infer = infer_matmul},
    {"BatchMatMul BatchMatMulV2 BatchMatMulV3", .infer = infer_batch_matmul},
    {"Einsum XlaEinsum", .infer = infer_einsum},
    {"Cholesky CholeskyGrad MatrixExponential MatrixInverse MatrixLogarithm MatrixSquareRoot",
     .pattern = "Ann->Ann"},
    {"MatrixDeterminant LogMatrixDeterminant", .pattern = "Ann->A"},
    {"MatrixSolve", .pattern = "Ann,Ank->Ank"},
    {"MatrixSolveLs", .pattern = "Amn,Amk->Ank"},
    {"MatrixTriangularSolve", .infer = infer_triangular_solve},
    {"TridiagonalSolve", .pattern = "*,A->A"},
    {"TridiagonalMatMul", .pattern = "*,*,*,A->A"},
    {"Lu", .pattern = "Ann->Ann,An"},
    {"Qr", .infer = infer_qr},
    {"Svd", .infer = infer_svd},
    {"Eig SelfAdjointEigV2", .infer = infer_eigenvalues},
    {"Diag", .pattern = "A->AA"},
    {"DiagPart", .infer = infer_diag_part},
    {"MatrixDiag", .pattern = "An->Ann"},
    {"MatrixDiagV2 MatrixDiagV3", .infer = infer_matrix_diag},
    {"MatrixDiagPart MatrixDiagPartV2 MatrixDiagPartV3", .infer = infer_matrix_diag_part},
    {"MatrixSetDiag", .pattern = "Amn,A?->Amn"},
    {"MatrixBandPart MatrixSetDiagV2 MatrixSetDiagV3", .pattern = "A->A"},

    /* Layers. */
    {"Conv2D Conv3D _FusedConv2D", .infer = infer_conv},
    {"DepthwiseConv2dNative _FusedDepthwiseConv2dNative", .infer = infer_depthwise_conv},
    {"FusedPadConv2D FusedResizeAndPadConv2D", .infer = infer_padded_conv},
    {"Conv2DBackpropInput", .infer = infer_conv_input_gradient},
    {"AvgPoolGrad DepthwiseConv2dNativeBackpropInput", .pattern = "$abcd->abcd"},
    {"AvgPool3DGrad Conv3DBackpropInputV2", .pattern = "$abcde->abcde"},
    {"Conv2DBackpropFilter DepthwiseConv2dNativeBackpropFilter", .pattern = "*,$abcd->abcd"},
    {"Conv3DBackpropFilterV2", .pattern = "*,$abcde->abcde"},
    {"Conv2DBackpropFilterV2", .pattern = "*,abcd->abcd"},
    {"Dilation2D", .infer = infer_dilation},
    {"AvgPool AvgPool3D MaxPool MaxPool3D MaxPoolV2 MaxPoolWithArgmax "
     "MaxPoolGradGrad MaxPoolGradGradV2 MaxPoolGradGradWithArgmax MaxPool3DGradGrad",
     .infer = infer_pool},
    {"Conv2DBackpropInputV2 FractionalMaxPoolGrad LRN MaxPoolGrad MaxPoolGradV2 "
     "MaxPoolGradWithArgmax",
     .pattern = "abcd->abcd"},
    {"LRNGrad", .pattern = "abcd,abcd,abcd->abcd"},
    {"MaxPool3DGrad", .pattern = "abcde->abcde"},
    {"Dilation2DBackpropInput", .pattern = "A->A"},
    {"Dilation2DBackpropFilter", .pattern = "*,A->A"},
    {"BiasAdd BiasAddV1", .infer = infer_bias_add},
    {"BiasAddGrad", .infer = infer_bias_gradient},
    {"FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3", .infer = infer_batch_norm},
    {"FusedBatchNormGrad FusedBatchNormGradV2 FusedBatchNormGradV3",
     .infer = infer_batch_norm_gradient},
    {"BatchNormWithGlobalNormalization", .pattern = "bhwc,c,c,c,c->bhwc"},
    {"SoftmaxCrossEntropyWithLogits", .infer = infer_cross_entropy},
    {"SparseSoftmaxCrossEntropyWithLogits", .pattern = "bc,b->b,bc"},
    {"CTCLoss CTCLossV2", .pattern = "tbc,*,*,b->b,tbc"},
    {"CTCGreedyDecoder", .pattern = "?b?,b->?2,?,2,b1"},
    {"CTCBeamSearchDecoder", .infer = infer_beam_search},
    {"GRUBlockCell LSTMBlockCell", .pattern = "b?,?h->bh"},
    {"GRUBlockCellGrad", .pattern = "bi,?h,?u->bi,bh,bh,bu"},
    {"BlockLSTM BlockLSTMV2", .infer = infer_block_lstm},
    {"BlockLSTMGrad BlockLSTMGradV2", .pattern = "*,abc,de,fg,hi,j,k,l,m->abc,de,fg,hi,j,k,l,m"},
    {"LSTMBlockCellGrad", .pattern = "b?,?h->bh,b?,h", .infer = infer_gate_gradient},
    {"CudnnRNNParamsToCanonical CudnnRNNParamsToCanonicalV2", .infer = infer_cudnn_parameters},
    {"CudnnRNN CudnnRNNV2 CudnnRNNV3", .infer = infer_cudnn_rnn},
    {"CudnnRNNBackprop CudnnRNNBackpropV2 CudnnRNNBackpropV3", .pattern = "A,B,C,D->A,B,C,D"},
    {"QuantizeV2", .infer = infer_quantize},
    {"QuantizedAdd QuantizedMul", .infer = infer_quantized_broadcast},
    {"QuantizedAvgPool QuantizedMaxPool", .infer = infer_quantized_pool},
    {"QuantizedBiasAdd", .pattern = "Ac,c->Ac,"},
    {"QuantizedConv2D", .infer = infer_quantized_conv},
    {"QuantizedDepthwiseConv2D", .infer = infer_depthwise_conv},
    {"UniformQuantizedDot UniformQuantizedDotHybrid", .pattern = "m?,?n->mn"},
    {"QuantizeAndDequantizeV4Grad", .infer = infer_range_gradient},
    {"FakeQuantWithMinMaxVarsPerChannelGradient", .pattern = "Ad,Ad,d,d->Ad,d"},
    {"QuantizedMatMul", .infer = infer_quantized_matmul},
    {"QuantizedReshape", .infer = infer_quantized_reshape},
    {"QuantizedResizeBilinear", .pattern = "b??c,!hw->bhwc,"},
    {"QuantizedRelu QuantizedRelu6 QuantizedReluX QuantizeDownAndShrinkRange Requantize "
     "FakeQuantWithMinMaxVarsGradient QuantizedInstanceNorm RequantizePerChannel",
     .pattern = "A->A,"},

    /* Boosted trees. */
    {"BoostedTreesBucketize", .infer = infer_buckets},
    {"BoostedTreesPredict", .pattern = "*,b*->b{logits_dimension}"},
    {"BoostedTreesTrainingPredict", .pattern = "*,*,*,b*->b{logits_dimension},b,b"},
    {"BoostedTreesMakeStatsSummary", .pattern = "->{num_features}{max_splits}{num_buckets}2"},
    {"BoostedTreesAggregateStats", .infer = infer_tree_statistics},
    {"BoostedTreesCalculateBestGainsPerFeature", .infer = infer_best_gains},
    {"BoostedTreesCalculateBestFeatureSplit BoostedTreesSparseCalculateBestFeatureSplit",
     .pattern = "->?,?,?,?,?{logits_dimension},?{logits_dimension},?"},
    {"BoostedTreesCalculateBestFeatureSplitV2",
     .pattern = "->?,?,?,?,?,?{logits_dimension},?{logits_dimension},?"},

    /* Images. */
    {"ExtractImagePatches ExtractVolumePatches", .infer = infer_patches},
    {"SpaceToDepth", .infer = infer_space_to_depth},
    {"DepthToSpace", .infer = infer_depth_to_space},
    {"SpaceToBatch SpaceToBatchND", .infer = infer_space_to_batch},
    {"BatchToSpace BatchToSpaceND", .infer = infer_batch_to_space},
    {"ResizeArea ResizeBicubic ResizeBilinear ResizeNearestNeighbor ResizeNearestNeighborGrad "
     "ScaleAndTranslate",
     .pattern = "b??c,!hw->bhwc"},
    {"ImageProjectiveTransformV2 ImageProjectiveTransformV3", .pattern = "b??c,*,!hw->bhwc"},
    {"ResizeBicubicGrad ResizeBilinearGrad ScaleAndTranslateGrad", .pattern = "*,A->A"},
    {"CropAndResize", .pattern = "???c,n4,n,!hw->nhwc"},
    {"CropAndResizeGradBoxes", .pattern = "*,*,A->A"},
    {"CropAndResizeGradImage", .pattern = "*,*,*,$abcd->abcd"},
    {"ExtractGlimpse ExtractGlimpseV2", .pattern = "b??c,!hw,b2->bhwc"},
    {"NonMaxSuppressionV4 NonMaxSuppressionV5", .infer = infer_suppression},
    {"CombinedNonMaxSuppression", .infer = infer_combined_suppression},
    {"GenerateBoundingBoxProposals", .pattern = "b*->b{post_nms_topn}4,b{post_nms_topn}"},
    {"AdjustContrast AdjustContrastv2 AdjustHue AdjustSaturation DrawBoundingBoxes "
     "DrawBoundingBoxesV2",
     .pattern = "A->A"},
    {"HSVToRGB RGBToHSV", .pattern = "A3->A3"},
    {"DecodeAndCropJpeg DecodeBmp DecodeImage DecodeJpeg DecodePng", .infer = infer_decode_image},
    {"EncodePng", .pattern = "Ahwc->A"},

    /* Sound. */
    {"DecodeWav", .pattern = "->{desired_samples}{desired_channels},"},
    {"AudioSpectrogram", .infer = infer_spectrogram},
    {"Mfcc", .pattern = "ct?->ct{dct_coefficient_count}"},

    /* Examples, text and checkpoints. */
    {"ParseExample ParseExampleV2 ParseSingleExample", .infer = infer_parse_example},
    {"ParseSequenceExample ParseSequenceExampleV2 ParseSingleSequenceExample",
     .infer = infer_parse_sequence},
    {"DecodeCSV", .pattern = "A->A"},
    {"DecodeRaw", .pattern = "A->A?"},
    {"DecodePaddedRaw", .infer = infer_padded_bytes},
    {"DecodeProtoV2", .infer = infer_decode_proto},
    {"EncodeProto", .pattern = "A?->A"},
    {"Fingerprint", .pattern = "b*->b8"},
    {"UnicodeDecode UnicodeDecodeWithOffsets", .infer = infer_characters},
    {"UnicodeEncode", .infer = infer_joined_characters},
    {"StringNGrams", .pattern = "*,n->?,n"},
    {"RestoreV2", .infer = infer_restore},
    {"GenerateVocabRemapping", .pattern = "->{num_new_vocab},"},
    {"LoadAndRemapMatrix", .pattern = "->{num_rows}{num_cols}"},

    /* Sparse and ragged tensors. */
    {"SparseReorder", .pattern = "nr,m,?->nr,m"},
    {"SparseReshape", .pattern = "n?,?,r->nr,r"},
    {"SparseFillEmptyRows", .pattern = "n?,n,r->?r,?,?,n", .infer = infer_filled_rows},
    {"RaggedFillEmptyRows", .pattern = "n,n->?,?,?,n"},
    {"SparseFillEmptyRowsGrad RaggedFillEmptyRowsGrad", .pattern = "n->n,"},
    {"SparseAddGrad", .pattern = "*,a*,b*->a,b"},
    {"SparseSliceGrad", .pattern = "*,n*->n"},
    {"SparseSlice SparseSplit", .infer = infer_sparse_parts},
    {"DenseCountSparseOutput RaggedCountSparseOutput", .infer = infer_counts},
    {"SparseCountSparseOutput", .pattern = "?r->?r,?,r"},
    {"EditDistance", .infer = infer_edit_distance},
    {"SparseAdd SparseToSparseSetOperation", .pattern = "*,*,r->?r,?,r"},
    {"DenseToDenseSetOperation DenseToSparseSetOperation", .infer = infer_set_operation},
    {"SparseConcat", .infer = infer_sparse_concat},
    {"SparseDenseCwiseAdd SparseDenseCwiseDiv SparseDenseCwiseMul", .pattern = "n?->n"},
    {"SparseSoftmax", .pattern = "*,n->n"},
    {"SparseTensorDenseMatMul", .infer = infer_sparse_matmul},
    {"RaggedGather", .infer = infer_ragged_gather},
    {"RaggedTensorToTensor", .infer = infer_ragged_to_dense},
    {"RaggedTensorToSparse", .infer = infer_ragged_to_sparse},
    {"RaggedTensorToVariant", .infer = infer_ragged_to_variant},
    {"RaggedTensorFromVariant", .infer = infer_ragged_from_variant},
    {"RaggedRange", .infer = infer_ragged_range},
    {"SparseTensorDenseAdd", .pattern = "*,*,*,A->A"},

    /* Variables and other resources. */
    {"Assign", .infer = infer_assign},
    {"AssignAdd AssignSub", .infer = infer_same},
    {"ApplyAdaMax ApplyAdadelta ApplyAdagrad ApplyAdagradDA ApplyAdagradV2 ApplyAdam ApplyAddSign "
     "ApplyCenteredRMSProp ApplyFtrl ApplyFtrlV2 ApplyGradientDescent ApplyMomentum "
     "ApplyPowerSign ApplyProximalAdagrad ApplyProximalGradientDescent ApplyRMSProp "
     "SparseApplyAdadelta SparseApplyAdagrad SparseApplyAdagradDA SparseApplyAdagradV2 "
     "SparseApplyCenteredRMSProp SparseApplyFtrl SparseApplyFtrlV2 SparseApplyMomentum "
     "SparseApplyProximalAdagrad SparseApplyProximalGradientDescent SparseApplyRMSProp "
     "ScatterAdd ScatterDiv ScatterMax ScatterMin ScatterMul ScatterSub ScatterUpdate "
     "ScatterNdAdd ScatterNdMax ScatterNdMin ScatterNdSub ScatterNdUpdate StridedSliceAssign",
     .pattern = "A->A"},
    {"ReadVariableOp TensorArrayReadV3", .pattern = "@A->A"},
    {"VariableShape", .infer = infer_variable_shape},
    {"StackPush StackPushV2 TPUEmbeddingActivations", .pattern = "*,A->A"},
    {"QueueSizeV2", .pattern = "->"},
    {"MutableDenseHashTableV2 AnonymousMutableDenseHashTable", .infer = infer_dense_table},
    {"ResourceGather", .infer = infer_resource_gather},
    {"LookupTableFindV2", .infer = infer_table_find},
    {"OptionalFromValue", .infer = infer_optional},
    {"TensorArrayV3", .infer = infer_tensor_array},
    {"TensorArrayGradV3", .infer = infer_tensor_array_gradient},
    {"TensorArrayGatherV3", .infer = infer_tensor_array_gather},

    /* Tensor lists. */
    {"EmptyTensorList", .infer = infer_list_empty},
    {"TensorListReserve", .infer = infer_list_reserve},
    {"TensorListFromTensor", .infer = infer_list_from_tensor},
    {"TensorListScatter TensorListScatterV2", .infer = infer_list_scatter},
    {"TensorListPushBack", .infer = infer_list_push},
    {"TensorListPushBackBatch", .infer = infer_list_push_batch},
    {"TensorListScatterIntoExistingList", .infer = infer_list_scatter_into},
    {"TensorListSplit", .infer = infer_list_split},
    {"TensorListConcatLists", .infer = infer_list_append},
    {"TensorListSetItem", .infer = infer_list_set},
    {"TensorListResize", .infer = infer_list_resize},
    {"TensorListElementShape", .infer = infer_list_element_shape},
    {"TensorListGetItem", .infer = infer_list_get},
    {"TensorListPopBack", .infer = infer_list_pop},
    {"TensorListStack", .infer = infer_list_stack},
    {"TensorListGather", .infer = infer_list_gather},
    {"TensorListConcat TensorListConcatV2", .infer = infer_list_concat},
};

bool index_op_rules(arena *memory, const op_rule *rules, size_t count, string_map *out) {
  for (size_t i = 0; i < count; i++)
    if (!string_map_put_words(memory, out, rules[i].ops, &rules[i])) return false;
  return true;
}

bool rules_index(arena *memory, string_map *out) {
  return index_op_rules(memory, op_rules, COUNT_OF(op_rules), out);
}
