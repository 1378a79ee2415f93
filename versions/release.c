#include "versions/release.h"

const release_info release_table[] = {
#include "versions/releases.inc"
};
const release_id release_count = COUNT_OF(release_table);
_Static_assert(COUNT_OF(release_table) <= RELEASE_LIMIT, "a release_set has too few bits");

static bool names_release(const char *text, const char *name) {
  if (!span_starts_with(span_of(text), name)) return false;
  const char *patch = text + strlen(name);
  return !*patch || (*patch == '.' && patch[1] && !patch[1 + strspn(patch + 1, "0123456789")]);
}

graphferry_status release_parse(const char *name, release_id *out, graphferry_error *error) {
  for (*out = 0; *out < release_count; ++*out)
    if (names_release(name, release_table[*out].name)) return GRAPHFERRY_OK;
  return error_set(error, GRAPHFERRY_INVALID_ARGUMENT,
                   "'%.*s' is no TensorFlow release that we know; name one from %s to %s",
                   SPAN_FORMAT(span_of(name)), release_table[0].name,
                   release_table[release_count - 1].name);
}

release_set releases_before(const char *name) {
  release_set set = 0;
  for (release_id id = 0; id < release_count && !text_equal(release_table[id].name, name); id++)
    if (release_has_op_list(id)) set |= release_bit(id);
  return set;
}

release_set releases_with_op_lists(void) {
  return releases_before(release_table[release_count - 1].name) | release_bit(release_count - 1);
}

release_set releases_with_neighbours(release_set listed) {
  release_set set = listed;
  for (release_id id = 0; listed && id < release_count; id++) {
    const release_id *sources = release_table[id].sources;
    if (listed & (release_bit(sources[0]) | release_bit(sources[1]))) set |= release_bit(id);
  }
  return set;
}

release_set releases_between(span first, span last) {
  release_set set = 0;
  for (release_id id = 0; id < release_count; id++) {
    if (set || span_is(first, release_table[id].name)) set |= release_bit(id);
    if (span_is(last, release_table[id].name)) break;
  }
  return set;
}

release_set releases_with_untested(release_set set) {
  release_set untested = 0;
  for (release_id id = 0; set && id < release_count; id++)
    if (!release_table[id].is_tested) untested |= release_bit(id);
  set &= ~untested;
  for (release_set before = 0; set != before; set |= (set << 1 | set >> 1) & untested) before = set;
  return set;
}

release_set release_origin(int32_t producer) {
  int32_t nearest = release_table[0].producer;
  for (release_id id = 0; id < release_count; id++)
    if (release_table[id].producer <= producer && release_table[id].producer > nearest)
      nearest = release_table[id].producer;
  release_set set = 0;
  for (release_id id = 0; producer > 0 && id < release_count; id++)
    if (release_table[id].producer == nearest) set |= release_bit(id);
  return set;
}

const char *release_set_text(arena *memory, release_set set) {
  writer text = {0};
  for (release_id first = 0; first < release_count; first++) {
    if (!(set & release_bit(first))) continue;
    release_id last = first;
    while (set & release_bit(last + 1)) last++;
    writer_format(&text, "%s%s", text.size ? ", " : "", release_table[first].name);
    if (last > first) writer_format(&text, " to %s", release_table[last].name);
    first = last;
  }
  return writer_take(&text, memory);
}

const char *release_explain_sources(arena *memory, release_id id) {
  const release_info *release = &release_table[id];
  return arena_format(memory,
                      "%s has no op list of its own, so it is judged by what both %s and %s accept",
                      release->name, release_table[release->sources[0]].name,
                      release_table[release->sources[1]].name);
}

const char *release_of_producer(arena *memory, int32_t producer) {
  release_set exact = 0;
  const release_info *below = NULL, *above = NULL;
  for (release_id id = 0; id < release_count; id++) {
    const release_info *release = &release_table[id];
    if (release->producer == producer) exact |= release_bit(id);
    if (release->producer < producer && (!below || release->producer >= below->producer))
      below = release;
    if (release->producer > producer && (!above || release->producer < above->producer))
      above = release;
  }
  /* The oldest release that we know shares its number with some before it. */
  if (exact & release_bit(0))
    return arena_format(memory, "%s or earlier", release_newest(exact)->name);
  if (exact) return release_set_text(memory, exact);
  if (below && above) return arena_format(memory, "between %s and %s", below->name, above->name);
  if (below) return arena_format(memory, "after %s", below->name);
  return arena_format(memory, "before %s", release_table[0].name);
}
