/* The outcome of a golden run as JUnit XML, which CI services show. */
#include <stdlib.h>
#include <string.h>

#include "cli/golden.h"

/* Takes text that is already fit for a terminal, and so is UTF-8 without control characters. */
static int append_as_xml(void *stream, const void *bytes, size_t size) {
  const char *text = bytes;
  for (size_t i = 0; i < size; i++) {
    if (size - i >= 3 && strncmp(text + i, "\xEF\xBF", 2) == 0 && (text[i + 2] & 0xFE) == 0xBE) {
      (void)fputc('?', stream); /* XML forbids U+FFFE and U+FFFF. */
      i += 2;
    } else {
      (void)fprintf(stream, strchr("&<>\"", text[i]) ? "&#%d;" : "%c", text[i]);
    }
  }
  return 0;
}

static void write_attribute(FILE *stream, const char *key, const char *value) {
  (void)fprintf(stream, " %s=\"", key);
  (void)graphferry_escape(value, strlen(value), (graphferry_sink){append_as_xml, stream});
  (void)fputc('"', stream);
}

static void write_case(FILE *stream, const char *folder, const char *name, const char *failure) {
  (void)fputs("    <testcase", stream);
  write_attribute(stream, "classname", folder);
  write_attribute(stream, "name", name);
  if (!failure) {
    (void)fputs("/>\n", stream);
    return;
  }
  /* The last line is the count of differences, or the one reason. */
  size_t end = strlen(failure) - (*failure != '\0');
  const char *before_last = memrchr(failure, '\n', end);
  const char *last = before_last ? before_last + 1 : failure;
  (void)fputs(">\n      <failure message=\"", stream);
  (void)append_as_xml(stream, last, (size_t)(failure + end - last));
  (void)fputs("\">", stream);
  (void)append_as_xml(stream, failure, strlen(failure));
  (void)fputs("</failure>\n    </testcase>\n", stream);
}

graphferry_status golden_write_junit(void *suite, graphferry_sink sink, graphferry_error *error) {
  const golden_suite *run = suite;
  golden_bytes xml;
  FILE *stream = golden_require(open_memstream(&xml.data, &xml.size));
  (void)fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite", stream);
  write_attribute(stream, "name", run->folder);
  (void)fprintf(stream, " tests=\"%zu\" failures=\"%zu\" errors=\"0\">\n",
                run->count ? run->count : 1, run->count ? golden_count(run, GOLDEN_FAILED) : 1);
  if (!run->count) write_case(stream, run->folder, "folder", "the folder has no cases\n");
  for (size_t i = 0; i < run->count; i++) {
    const golden_case *item = &run->cases[i];
    write_case(stream, run->folder, golden_case_name(run, item),
               item->outcome == GOLDEN_FAILED ? item->details : NULL);
  }
  (void)fputs("  </testsuite>\n</testsuites>\n", stream);
  (void)golden_require(fclose(stream) == 0 ? xml.data : NULL);
  graphferry_status status = golden_write_bytes(&xml, sink, error);
  free(xml.data);
  return status;
}
