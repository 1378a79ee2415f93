/* A variable that is state has a value at each point of a function, taken in the order of its
 * nodes. A write computes the next, and a call passes it in and takes the last one back. */
#ifndef MODELS_FREEZE_STATE_VALUES_H
#define MODELS_FREEZE_STATE_VALUES_H

#include "models/freeze/retype.h"
#include "transforms/rewriter.h"

typedef enum function_role { ROLE_CALLEE, ROLE_LOOP_BODY, ROLE_LOOP_CONDITION } function_role;

typedef struct state_values {
  rewriter builder;
  name_pool *names;
  pointer_map edges; /* By variable: its value after the nodes that have been rewritten. */
  bool is_written;
} state_values;

state_values state_values_make(const freezer *freeze, graph_function *function, name_pool *names);

/* The calls that give a bool give false when memory runs out. */

/* The variable starts with the value of `argument`. */
bool state_start(state_values *values, const variable *state, graph_node *argument);

/* Gives `node` the present values of the state among its inputs. */
bool state_give(state_values *values, graph_node *node, carried inputs);

/* After that, makes a write a pure op. False if it has no pure form; see `builder.status` too. */
bool state_write(state_values *values, graph_node *write, carried inputs);

/* Adds a result of about this name, for the present value. */
bool state_return(state_values *values, const variable *state, const char *name);

/* Makes the function return each argument that is state. */
bool state_return_arguments(state_values *values, carried arguments, function_role role);

/* Gives the caller of such functions the outputs for those results, and continues with them. */
bool state_take_back(state_values *values, graph_node *call, carried arguments,
                     size_t argument_count, carried outputs);

#endif
