/* Parses a command's words against its option tables. */
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"

typedef struct option_use {
  const char *name, *value;
} option_use;

typedef struct kept_block {
  struct kept_block *previous;
  const char *items[];
} kept_block;

struct cli_arguments {
  const char **operands;
  size_t operand_count;
  option_use *uses;
  size_t use_count;
  kept_block *kept;
};

/* A list of `count` strings, with `extra` bytes after it, that lives as long as `arguments`. */
static const char **keep_list(const cli_arguments *arguments, size_t count, size_t extra) {
  kept_block *block = calloc(1, sizeof *block + count * sizeof *block->items + extra);
  if (!block) exit(cli_fail("out of memory"));
  block->previous = arguments->kept;
  ((cli_arguments *)arguments)->kept = block;
  return block->items;
}

void cli_arguments_destroy(cli_arguments *arguments) {
  if (!arguments) return;
  while (arguments->kept) {
    kept_block *previous = arguments->kept->previous;
    free(arguments->kept);
    arguments->kept = previous;
  }
  free(arguments->uses);
  free(arguments);
}

static const cli_option *find_option(const cli_command *command, const char *name, size_t length) {
  for (const cli_option *const *table = command->options; *table; table++)
    for (const cli_option *option = *table; option->name; option++)
      if (strlen(option->name) == length && strncmp(option->name, name, length) == 0) return option;
  return NULL;
}

bool cli_takes_option(const cli_command *command, const char *name) {
  return find_option(command, name, strlen(name)) != NULL;
}

static void report_unknown_option(const cli_command *command, const char *word, const char *name,
                                  size_t length) {
  const char *names[64];
  size_t count = 0;
  for (const cli_option *const *table = command->options; *table; table++)
    for (const cli_option *option = *table; option->name && count < 64; option++)
      names[count++] = option->name;
  char typed[80];
  (void)snprintf(typed, sizeof typed, "%.*s", (int)length, name);
  const char *meant = graphferry_closest_name(typed, names, count);
  if (meant)
    cli_fail("unknown option '%s'; did you mean '%s%s'?", word, cli_dashes(meant), meant);
  else
    cli_fail("unknown option '%s'; --help lists the options of %s", word, command->name);
}

/* Takes the option at `words[*at]`, with its value. */
static bool take_option(const cli_command *command, int count, char *const *words, int *at,
                        cli_arguments *arguments) {
  const char *word = words[*at], *name = word + (word[1] == '-' ? 2 : 1);
  size_t length = strcspn(name, "=");
  const cli_option *option = find_option(command, name, length);
  if (!option) {
    report_unknown_option(command, word, name, length);
    return false;
  }
  const char *value = name[length] ? name + length + 1 : NULL;
  if (option->value && !value && *at + 1 < count) value = words[++*at];
  if (option->value && !value) {
    cli_fail("%s needs a value: %s", word, option->value);
    return false;
  }
  if (!option->value && value && !command->switches_take_values) {
    cli_fail("%s%s takes no value", cli_dashes(option->name), option->name);
    return false;
  }
  arguments->uses[arguments->use_count++] = (option_use){option->name, value ? value : "true"};
  return true;
}

/* An operand in square brackets is optional. */
static bool check_operands(const cli_command *command, const cli_arguments *arguments) {
  size_t least = 0, most = 0;
  for (const char *c = command->operands; *c; c++) {
    if (c != command->operands && c[-1] != ' ') continue;
    most++;
    least += *c != '[';
  }
  if (arguments->operand_count < least)
    cli_fail("%s needs %s; --help shows how to use it", command->name, command->operands);
  else if (arguments->operand_count && !most)
    cli_fail("'%s' is neither an option nor the value of one", arguments->operands[0]);
  else if (arguments->operand_count > most)
    cli_fail("%s takes %s, so '%s' is one too many", command->name, command->operands,
             arguments->operands[most]);
  return arguments->operand_count >= least && arguments->operand_count <= most;
}

#define WHOLE_MODEL "writes whole signatures as they are"

/* The first of each pair could not take effect beside the second. */
static const struct {
  const char *option, *other, *reason;
  const char *except_in; /* A command that has a use for both, or NULL. */
} conflicts[] = {
    {"signature", "whole-graph", "freezes nothing; to cut the whole graph, use --outputs", NULL},
    {"explicit-state", "whole-graph", "freezes nothing", NULL},
    {"checkpoint", "whole-graph", "reads no values of variables", "info"},
    {"whole-graph", "keep-variables", WHOLE_MODEL, NULL},
    {"control-outputs", "keep-variables", WHOLE_MODEL, NULL},
    {"input-types", "keep-variables", WHOLE_MODEL, NULL},
    {"input-shapes", "keep-variables", WHOLE_MODEL, NULL},
    {"set", "keep-variables", WHOLE_MODEL, NULL},
    {"explicit-state", "keep-variables", WHOLE_MODEL, NULL},
    {"optimize", "keep-variables", WHOLE_MODEL, NULL},
    {"functionalize", "keep-variables", WHOLE_MODEL, NULL},
    {"dialect", "keep-variables", WHOLE_MODEL, NULL},
    {"entry", "keep-variables", WHOLE_MODEL, NULL},
};

/* Of these options only one value could take effect. */
static bool check_repeats(const cli_arguments *arguments) {
  static const char *const single[] = {
      "signature", "checkpoint", "target", "format",       "o",
      "function",  "depth",      "junit",  "model-folder", "entry"};
  for (size_t i = 0; i < arguments->use_count; i++) {
    const option_use *use = &arguments->uses[i];
    for (size_t k = 0; k < sizeof single / sizeof *single; k++) {
      const char *last = strcmp(use->name, single[k]) == 0 ? cli_value(arguments, use->name) : NULL;
      if (!last || strcmp(last, use->value) == 0) continue;
      cli_fail("%s%s takes one value, but is given both '%s' and '%s'", cli_dashes(use->name),
               use->name, use->value, last);
      return false;
    }
  }
  return true;
}

static bool check_conflicts(const cli_command *command, const cli_arguments *arguments) {
  for (size_t i = 0; i < sizeof conflicts / sizeof *conflicts; i++) {
    if (!cli_has(arguments, conflicts[i].option) || !cli_has(arguments, conflicts[i].other) ||
        (conflicts[i].except_in && strcmp(conflicts[i].except_in, command->name) == 0))
      continue;
    cli_fail("--%s does not go with --%s, which %s", conflicts[i].option, conflicts[i].other,
             conflicts[i].reason);
    return false;
  }
  return true;
}

cli_arguments *cli_parse(const cli_command *command, int count, char *const *words) {
  cli_arguments *arguments = calloc(1, sizeof *arguments);
  if (!arguments || !(arguments->uses = calloc((size_t)count + 1, sizeof(option_use))))
    exit(cli_fail("out of memory"));
  arguments->operands = keep_list(arguments, (size_t)count, 0);
  bool options_ended = false, sound = true;
  for (int at = 0; sound && at < count; at++) {
    if (options_ended || words[at][0] != '-' || !words[at][1])
      arguments->operands[arguments->operand_count++] = words[at];
    else if (strcmp(words[at], "--") == 0)
      options_ended = true;
    else
      sound = take_option(command, count, words, &at, arguments);
  }
  if (sound && check_operands(command, arguments) && check_repeats(arguments) &&
      check_conflicts(command, arguments))
    return arguments;
  cli_arguments_destroy(arguments);
  return NULL;
}

const char *cli_operand(const cli_arguments *arguments, size_t index) {
  return index < arguments->operand_count ? arguments->operands[index] : NULL;
}

const char *cli_value(const cli_arguments *arguments, const char *option) {
  for (size_t i = arguments->use_count; i-- > 0;)
    if (strcmp(arguments->uses[i].name, option) == 0) return arguments->uses[i].value;
  return NULL;
}

bool cli_has(const cli_arguments *arguments, const char *option) {
  return cli_value(arguments, option) != NULL;
}

const char *cli_first_given(const cli_arguments *arguments, const char *const *options,
                            size_t count) {
  for (size_t i = 0; i < count; i++)
    if (cli_has(arguments, options[i])) return options[i];
  return NULL;
}

graphferry_strings cli_list(const cli_arguments *arguments, const char *option, char separator) {
  size_t size = 0, count = 0;
  for (size_t i = 0; i < arguments->use_count; i++)
    if (strcmp(arguments->uses[i].name, option) == 0) size += strlen(arguments->uses[i].value) + 1;
  if (!size) return (graphferry_strings){0};
  const char **items = keep_list(arguments, size, size);
  char *text = (char *)(items + size);
  for (size_t i = 0; i < arguments->use_count; i++) {
    if (strcmp(arguments->uses[i].name, option) != 0) continue;
    items[count++] = text;
    int depth = 0;
    for (const char *c = arguments->uses[i].value; *c; c++) {
      depth += (*c == '(') - (*c == ')');
      if (*c == separator && depth <= 0)
        items[count++] = ++text;
      else
        *text++ = *c;
    }
    text++;
  }
  return (graphferry_strings){items, count};
}
