/* The names of the main function's arguments and results, from tf.entry_function. */
#include "exporter/function.h"

typedef VECTOR(const char *) entry_names;

/* The comma-separated names under `key` of tf.entry_function. */
static graphferry_status read_entry_names(const function_export *job, const char *key,
                                          entry_names *out) {
  exporter *ex = job->ex;
  MlirAttribute entry = op_attribute(job->op, ENTRY_ATTR);
  *out = (entry_names){0};
  if (mlirAttributeIsNull(entry)) return GRAPHFERRY_OK;
  if (!mlirAttributeIsADictionary(entry))
    return error_set(ex->error, GRAPHFERRY_INVALID_GRAPH, ENTRY_ATTR " must be a dictionary");
  span rest = string_of_attribute(dictionary_member(entry, key));
  while (rest.size) {
    span name = span_take(&rest, ',');
    const char *copy;
    if (!name.size) continue;
    TRY(converter_copy_name(&ex->conv, name, &copy));
    TRY_ALLOC(ex->error, VECTOR_PUSH(ex->scratch, out, copy));
  }
  return GRAPHFERRY_OK;
}

/* The same, where there must be `expected` of them, or none. */
static graphferry_status read_value_names(const function_export *job, const char *key,
                                          size_t expected, entry_names *out) {
  TRY(read_entry_names(job, key, out));
  if (!out->count || out->count == expected) return GRAPHFERRY_OK;
  return error_set(job->ex->error, GRAPHFERRY_INVALID_GRAPH,
                   ENTRY_ATTR " names %zu %s, but the function has %zu", out->count, key, expected);
}

/* In a flat function, the last node waits for every side effect, which may need the inputs. A NoOp
 * with the name of a control output, such as init_tables, waits only for the effects before it. */
static graphferry_status prefer_named_no_ops(const function_export *job) {
  graph_function *main = job->function;
  string_map nodes;
  TRY_ALLOC(job->ex->error, function_index_names(job->ex->scratch, main, &nodes));
  for (size_t i = 0; i < main->control_results.count; i++) {
    graph_control_result *result = &main->control_results.items[i];
    graph_node *named = string_map_get(&nodes, span_of(result->name));
    if (named && node_has_trait(named, TRAIT_NO_OP) && !exported(named)->anonymous)
      result->node = named;
  }
  return GRAPHFERRY_OK;
}

/* Passes add and merge control fetches freely, so the names apply only if their count still fits.
 * A flat function has one control result for all its side effects, and every name runs that. */
static graphferry_status name_control_results(const function_export *job) {
  graph_function *main = job->function;
  entry_names names;
  TRY(read_entry_names(job, "control_outputs", &names));
  graph_node *only = main->control_results.count == 1 ? main->control_results.items->node : NULL;
  bool ends_sequence = only && only->kind != NODE_ARGUMENT && exported(only)->step;
  while (ends_sequence && main->control_results.count < names.count)
    TRY_ALLOC(job->ex->error, VECTOR_PUSH(job->ex->memory, &main->control_results,
                                          (graph_control_result){.node = only}));
  for (size_t i = 0; names.count == main->control_results.count && i < names.count; i++)
    main->control_results.items[i].name = names.items[i];
  return ends_sequence && names.count && main->results.count ? prefer_named_no_ops(job)
                                                             : GRAPHFERRY_OK;
}

graphferry_status read_entry_function(const function_export *job) {
  graph_function *main = job->function;
  entry_names inputs, outputs;
  TRY(read_value_names(job, "inputs", main->arguments.count, &inputs));
  TRY(read_value_names(job, "outputs", main->results.count, &outputs));
  TRY(name_control_results(job));
  for (size_t i = 0; i < inputs.count; i++) main->arguments.items[i]->name = inputs.items[i];
  for (size_t i = 0; i < outputs.count; i++) main->results.items[i].name = outputs.items[i];
  return GRAPHFERRY_OK;
}
