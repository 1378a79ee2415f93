/* Which function of a module is the main graph, and which make the library. */
#ifndef EXPORTER_CHOOSE_FUNCTIONS_H
#define EXPORTER_CHOOSE_FUNCTIONS_H

#include "exporter/state.h"

typedef VECTOR(MlirOperation) op_list;

/* `functions` are the module's, in order. `*out` has the entry first and then the library, which
 * holds the entry again if something calls it. With the option `entry`, the library is what that
 * function needs; otherwise it is all the rest, except declarations that nothing uses. */
graphferry_status choose_functions(exporter *ex, op_list functions, op_list *out);

#endif
