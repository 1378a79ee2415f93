/* The main graph as a tfg.graph, and a library function as a tfg.func. */
#include "dialect/attributes.h"
#include "graph/graph_def.h"
#include "importer/tfg/tfg.h"

typedef struct function_builder {
  tfg_body body;
  FunctionDef *header; /* As dialect/tfg/signature.h has it, with the returns that lead nowhere. */
  tfg_signature signature;
  attribute_list argument_attributes, result_attributes, control_names;
  type_list argument_types, result_types;
} function_builder;

static bool has_placeholder_attrs(const graph_function *function) {
  for (size_t i = 0; i < function->nodes.count; i++) {
    attr_map attrs = function->nodes.items[i]->attrs;
    for (size_t j = 0; j < attrs.count; j++)
      if (attrs.entries[j]->value->value_case == ATTR_KIND(PLACEHOLDER)) return true;
  }
  return false;
}

static graphferry_status convert_signature(function_builder *build) {
  importer *im = build->body.im;
  graph_function bare = *im->function;
  bare.nodes.count = 0;
  FunctionDef *header = build->header = function_to_def(im->scratch, &bare);
  TRY_ALLOC(im->error, header);
  function_put_stray_returns(&bare, header);
  header->signature->name = "";
  header->signature->control_output = bare.stray_controls.listed.items;
  header->signature->n_control_output = bare.stray_controls.listed.count;
  build->signature.is_generic =
      signature_needs_generic(header->signature) || has_placeholder_attrs(im->function);
  return signature_to_mlir(&im->conv, header, &build->signature);
}

static bool push_value(arena *memory, type_list *types, attribute_list *attributes,
                       tfg_value value) {
  return VECTOR_PUSH(memory, types, value.type) &&
         VECTOR_PUSH(memory, attributes, value.attributes);
}

static graphferry_status add_arguments(function_builder *build) {
  importer *im = build->body.im;
  tfg_value control = {build->body.control, mlirDictionaryAttrGet(im->conv.context, 0, NULL)};
  for (size_t i = 0; i < build->signature.arguments.count; i++) {
    tfg_value data = build->signature.arguments.items[i];
    if (!build->signature.is_generic)
      TRY(tfg_type_of(im, im->function->arguments.items[i]->outputs[0], &data.type));
    (void)mlirBlockAddArgument(build->body.block, data.type, im->unknown);
    (void)mlirBlockAddArgument(build->body.block, control.type, im->unknown);
    TRY_ALLOC(
        im->error,
        push_value(im->scratch, &build->argument_types, &build->argument_attributes, data) &&
            push_value(im->scratch, &build->argument_types, &build->argument_attributes, control));
  }
  return GRAPHFERRY_OK;
}

/* A generic function names its control results among its results, and any other on its return. */
static graphferry_status add_return(function_builder *build) {
  importer *im = build->body.im;
  const graph_function *function = im->function;
  bool is_generic = build->signature.is_generic;
  attribute_list on_return = {0};
  for (size_t i = 0; i < function->results.count; i++) {
    tfg_value result = build->signature.results.items[i];
    graph_result returned = function->results.items[i];
    if (!is_generic && dtype_base(edge_type(returned.source).dtype) ==
                           build->header->signature->output_arg[i]->type)
      result.type = mlirValueGetType(im->operands.items[i]);
    TRY_ALLOC(im->error,
              push_value(im->scratch, &build->result_types, &build->result_attributes, result));
  }
  for (size_t i = 0; i < function->control_results.count; i++) {
    MlirNamedAttribute name = converter_named(
        &im->conv, TFG_VALUE_NAME_ATTR,
        converter_string(&im->conv, span_of(function->control_results.items[i].name)));
    tfg_value result = {build->body.control, mlirDictionaryAttrGet(im->conv.context, 1, &name)};
    TRY_ALLOC(im->error,
              VECTOR_PUSH(im->scratch, &build->control_names, name.attribute) &&
                  VECTOR_PUSH(im->scratch, &on_return,
                              mlirDictionaryAttrGet(im->conv.context, !is_generic, &name)) &&
                  (!is_generic || push_value(im->scratch, &build->result_types,
                                             &build->result_attributes, result)));
  }
  draft_reset(im);
  TRY(draft_set(im, TFG_CONTROL_RETURNS_ATTR, array_of(im, &on_return)));
  mlirBlockAppendOwnedOperation(build->body.block,
                                build_op(im, &(op_parts){.name = "tfg.return",
                                                         .location = im->unknown,
                                                         .operands = im->operands.items,
                                                         .operand_count = im->operands.count,
                                                         .attributes = &im->draft.attributes}));
  return GRAPHFERRY_OK;
}

static graphferry_status draft_notes(function_builder *build) {
  importer *im = build->body.im;
  const graph_function *function = im->function;
  MlirAttribute *values = im->draft.notes.values;
  FunctionDef *again;
  TRY(signature_from_mlir(&im->conv, &build->signature, &again));
  if (!message_equal(&again->base, &build->header->base))
    TRY(note_of_message(&im->conv, &build->header->base, &values[NOTE_SIGNATURE]));
  if (!text_equal(im->symbols[function->id], function->name))
    values[NOTE_NAME] = converter_string(&im->conv, span_of(function->name));
  TRY(note_function_faults(im));
  return build->signature.is_generic ? GRAPHFERRY_OK : note_results(im, false);
}

static graphferry_status build_function(function_builder *build, const char *gradient) {
  importer *im = build->body.im;
  TRY(convert_signature(build));
  TRY(add_arguments(build));
  TRY((build->signature.is_generic ? import_generic_body : import_tfg_body)(&build->body));
  TRY(add_return(build));
  draft_reset(im);
  MlirType type = mlirFunctionTypeGet(
      im->conv.context, (intptr_t)build->argument_types.count, build->argument_types.items,
      (intptr_t)build->result_types.count, build->result_types.items);
  TRY(draft_set(im, "arg_attrs", array_of(im, &build->argument_attributes)));
  TRY(draft_set(im, "function_type", mlirTypeAttrGet(type)));
  TRY(draft_set(im, "res_attrs", array_of(im, &build->result_attributes)));
  TRY(draft_set(im, "sym_name",
                converter_string(&im->conv, span_of(im->symbols[im->function->id]))));
  if (gradient) TRY(draft_set(im, "gradient", function_symbol(&im->conv, gradient)));
  if (build->signature.is_generic) TRY(draft_set(im, "generic", mlirUnitAttrGet(im->conv.context)));
  if (build->signature.is_generic && build->control_names.count)
    TRY(draft_set(im, "control_output", array_of(im, &build->control_names)));
  for (size_t i = 0; i < build->signature.attributes.count; i++)
    TRY_ALLOC(im->error, VECTOR_PUSH(im->scratch, &im->draft.attributes,
                                     build->signature.attributes.items[i]));
  if (im->draft.attributes.count > MAX_OP_ATTRIBUTES) return too_many_attributes(im->error);
  return im->options->lossy ? GRAPHFERRY_OK : draft_notes(build);
}

static graphferry_status build_graph(tfg_body *body) {
  MlirAttribute version;
  TRY(import_tfg_body(body));
  TRY(version_to_mlir(&body->im->conv, imported_versions(body->im), &version));
  draft_reset(body->im);
  return draft_set(body->im, "version", version);
}

graphferry_status import_tfg_function(importer *im, const char *gradient, MlirBlock block) {
  function_builder build = {
      .body = {.im = im,
               .block = block,
               .control = tfg_control_type(im->conv.context),
               .ops = ARENA_ARRAY(im->scratch, MlirOperation, function_size(im->function))}};
  TRY_ALLOC(im->error, build.body.ops);
  return im->function->name ? build_function(&build, gradient) : build_graph(&build.body);
}
