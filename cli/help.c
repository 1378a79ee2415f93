/* Prints a command's --help from its tables. */
#include <string.h>

#include "cli/cli.h"

enum { HELP_WIDTH = 80, OPTION_COLUMN = 28 };

bool cli_wants_help(int count, char *const *words) {
  for (int i = 0; i < count && strcmp(words[i], "--") != 0; i++)
    if (!strcmp(words[i], "--help") || !strcmp(words[i], "-help") || !strcmp(words[i], "-h"))
      return true;
  return false;
}

/* Prints words from column `indent`, where the cursor stands, and ends the line. */
static void print_wrapped(const char *text, int indent) {
  for (int column = indent; *text; text += *text != '\0') {
    int length = (int)strcspn(text, " \n");
    if (column > indent && column + 1 + length > HELP_WIDTH)
      column = printf("\n%*s", indent, "") - 1;
    column += printf("%s%.*s", column > indent ? " " : "", length, text);
    text += length;
    if (*text == '\n' && text[1]) column = printf("\n%*s", indent, "") - 1;
  }
  putchar('\n');
}

static void print_option(const cli_option *option) {
  int column = printf("  %s%s%s%s", cli_dashes(option->name), option->name,
                      option->value ? " " : "", option->value ? option->value : "");
  if (column > OPTION_COLUMN - 2) column = printf("\n") - 1;
  printf("%*s", OPTION_COLUMN - column, "");
  print_wrapped(option->help, OPTION_COLUMN);
}

void cli_print_help(const char *program, const cli_command *command) {
  printf("Usage: %s%s%s %s [OPTION]...\n\n%s.\n", program, *program ? " " : "", command->name,
         command->operands, command->summary);
  if (command->description) {
    putchar('\n');
    print_wrapped(command->description, 0);
  }
  printf("\nOptions:\n");
  for (const cli_option *const *table = command->options; *table; table++)
    for (const cli_option *option = *table; option->name; option++) print_option(option);
  print_option(&(cli_option){"help", NULL, "Show this help."});
  printf("\nExamples:\n");
  for (const char *line = command->examples; line && *line; line += *line != '\0') {
    int length = (int)strcspn(line, "\n");
    printf("  %.*s\n", length, line);
    line += length;
  }
}
