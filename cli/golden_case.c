/* Runs one golden case. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/comparing.h"
#include "cli/golden.h"
#include "cli/translation.h"

enum { OPTION_TABLE_LIMIT = 16 };

typedef struct trial {
  golden_case *item;
  FILE *details;
  golden_words words;
  cli_arguments *arguments;
  graphferry_diff_options comparing;
  golden_bytes result;
  graphferry_graph *expected, *actual;
  graphferry_model *expected_model, *actual_model; /* In their place, for a SavedModel. */
  graphferry_diff *diff;
} trial;

static int append(void *stream, const void *bytes, size_t size) {
  return fwrite(bytes, 1, size, stream) == size ? 0 : EIO;
}

graphferry_status golden_write_bytes(void *bytes, graphferry_sink sink, graphferry_error *error) {
  const golden_bytes *all = bytes;
  int failure = sink.write(sink.user, all->data, all->size);
  if (!failure) return GRAPHFERRY_OK;
  *error = (graphferry_error){0};
  (void)snprintf(error->message, sizeof error->message, "cannot write: %s", strerror(failure));
  return GRAPHFERRY_IO_FAILED;
}

static bool fail_at(trial *self, const char *path, graphferry_position position, const char *text) {
  cli_print_escaped(self->details, path);
  if (position.line) (void)fprintf(self->details, ":%u:%u", position.line, position.column);
  (void)fputs(": ", self->details);
  cli_print_escaped(self->details, text);
  (void)fputc('\n', self->details);
  return false;
}

static bool fail(trial *self, const char *path, const char *text) {
  return fail_at(self, path, (graphferry_position){0}, text);
}

static bool check(trial *self, const char *path, graphferry_status status,
                  const graphferry_error *error) {
  return status == GRAPHFERRY_OK ||
         fail_at(self, path, error->position, cli_name_flags(error->message).text);
}

static const cli_option lowering_options[] = {{"lower", NULL, ""}, {0}};

/* `convert` does all that `export` does. */
static const cli_command *command_of(const golden_case *item) {
  if (item->is_lowered) return &lower_command;
  return golden_is_mlir(item->format) ? &import_command : &convert_command;
}

/* A case takes the options of its command, but for where the result goes, and those of diff. */
static bool read_options(trial *self, const cli_arguments *shared) {
  const char *path = self->item->options;
  const char *fault = path ? golden_read_words(path, &self->words) : NULL;
  if (fault) return fail(self, path, fault);

  cli_command command = *command_of(self->item);
  const cli_option *tables[OPTION_TABLE_LIMIT + 1] = {
      self->item->is_lowered ? lowering_options : cli_comparing_options};
  size_t count = 1;
  for (const cli_option *const *table = command.options; *table && count < OPTION_TABLE_LIMIT;
       table++)
    if (*table != cli_output_options && *table != cli_format_options) tables[count++] = *table;
  command.options = tables;
  command.operands = "";
  self->arguments = cli_parse(&command, self->words.count, self->words.items);
  return (self->arguments && cli_add_diff_options(shared, &self->comparing) &&
          cli_add_diff_options(self->arguments, &self->comparing)) ||
         fail(self, path ? path : self->item->input,
              "these options do not suit the case; standard error says why");
}

static graphferry_read_options reading_options(const trial *self) {
  return (graphferry_read_options){.op_files = cli_list(self->arguments, "ops", '\0')};
}

/* The result is read back, so that it is judged as what a user would get. */
static bool translate(trial *self) {
  const golden_case *item = self->item;
  graphferry_error error;
  FILE *stream = golden_require(open_memstream(&self->result.data, &self->result.size));
  graphferry_status status = cli_translate(command_of(item), self->arguments, item->input,
                                           item->format, (graphferry_sink){append, stream}, &error);
  (void)golden_require(fclose(stream) == 0 ? self->result.data : NULL);
  if (!check(self, item->input, status, &error)) return false;
  if (item->is_lowered) return true;
  graphferry_read_options reading = reading_options(self);
  status = graphferry_graph_decode(self->result.data, self->result.size, &reading, &self->actual,
                                   &error);
  return check(self, "the result", status, &error);
}

static bool compare(trial *self, bool updates) {
  const char *path = self->item->expected;
  if (access(path, F_OK) != 0)
    return !updates && fail(self, path, "there is no expectation; --update writes it");
  if (self->item->is_lowered)
    return golden_compare_lowered(self->item, self->result, self->details);
  graphferry_error error;
  graphferry_read_options reading = reading_options(self);
  if (!check(self, path, graphferry_graph_load(path, &reading, &self->expected, &error), &error))
    return false;
  graphferry_status status =
      graphferry_graph_diff(self->expected, self->actual, &self->comparing, &self->diff, &error);
  return check(self, path, status, &error) && !graphferry_diff_count(self->diff);
}

static golden_outcome judge_model(trial *self, bool updates) {
  const char *path = self->item->expected;
  graphferry_error error;
  if (!check(self, self->item->input,
             cli_make_model(self->arguments, self->item->input, &self->actual_model, &error),
             &error))
    return GOLDEN_FAILED;
  graphferry_read_options reading = reading_options(self);
  reading.model =
      (graphferry_model_options){.tags = cli_list(self->arguments, "tags", ','), .any_tags = true};
  if (access(path, F_OK) != 0) {
    if (!updates) (void)fail(self, path, "there is no expectation; --update writes it");
  } else if (check(self, path, graphferry_model_load(path, &reading, &self->expected_model, &error),
                   &error) &&
             check(self, path,
                   graphferry_model_diff(self->expected_model, self->actual_model, &self->comparing,
                                         &self->diff, &error),
                   &error) &&
             !graphferry_diff_count(self->diff)) {
    return GOLDEN_PASSED;
  }
  return updates && check(self, path, graphferry_model_save(self->actual_model, path, NULL, &error),
                          &error)
             ? GOLDEN_UPDATED
             : GOLDEN_FAILED;
}

static golden_outcome judge(trial *self, const cli_arguments *shared) {
  const golden_case *item = self->item;
  bool updates = cli_has(shared, "update");
  if (item->fault) {
    (void)fail(self, item->expected, item->fault);
    return GOLDEN_FAILED;
  }
  if (!read_options(self, shared)) return GOLDEN_FAILED;
  if (item->format == GRAPHFERRY_FORMAT_SAVED_MODEL) return judge_model(self, updates);
  if (!translate(self)) return GOLDEN_FAILED;
  if (compare(self, updates)) return GOLDEN_PASSED;
  if (!updates) return GOLDEN_FAILED;
  if (cli_write(item->expected, item->input, golden_write_bytes, &self->result) == EXIT_YES)
    return GOLDEN_UPDATED;
  (void)fail(self, item->expected, "it could not be written; standard error says why");
  return GOLDEN_FAILED;
}

static void write_diff(const trial *self, graphferry_report_style style, FILE *stream) {
  if (self->diff)
    (void)graphferry_diff_write(self->diff, self->item->expected, "result", style,
                                (graphferry_sink){append, stream}, NULL);
}

void golden_run_case(const golden_suite *suite, golden_case *item, const cli_arguments *shared) {
  size_t size;
  trial self = {.item = item, .details = golden_require(open_memstream(&item->details, &size))};
  item->outcome = judge(&self, shared);
  (void)golden_require(fflush(self.details) == 0 ? item->details : NULL);
  if (item->outcome != GOLDEN_PASSED) {
    (void)fputs(item->outcome == GOLDEN_FAILED ? "FAILED " : "UPDATED ", stdout);
    cli_print_escaped(stdout, golden_case_name(suite, item));
    (void)printf("\n%s", item->details);
    write_diff(&self, cli_use_color() ? GRAPHFERRY_REPORT_COLORED_TEXT : GRAPHFERRY_REPORT_TEXT,
               stdout);
    (void)fflush(stdout);
    write_diff(&self, GRAPHFERRY_REPORT_TEXT, self.details);
  }
  (void)golden_require(fclose(self.details) == 0 ? item->details : NULL);

  graphferry_diff_destroy(self.diff);
  graphferry_model_destroy(self.expected_model);
  graphferry_model_destroy(self.actual_model);
  graphferry_graph_destroy(self.expected);
  graphferry_graph_destroy(self.actual);
  free(self.result.data);
  cli_release_diff_options(&self.comparing);
  cli_arguments_destroy(self.arguments);
  golden_release_words(&self.words);
}
