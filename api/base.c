#include "graphferry/base.h"

#include "support/escape.h"
#include "support/suggest.h"

const char *graphferry_version(void) {
  return GRAPHFERRY_VERSION;
}

graphferry_status graphferry_escape(const char *text, size_t size, graphferry_sink sink) {
  writer out = {.sink = sink};
  escape_for_terminal(&out, (span){text, size});
  return writer_close(&out, GRAPHFERRY_OK, NULL);
}

const char *graphferry_closest_name(const char *typed, const char *const *candidates,
                                    size_t count) {
  suggestion search = {.typed = span_of(typed)};
  for (size_t i = 0; i < count; i++) suggestion_offer(&search, candidates[i]);
  return search.best;
}
