/* Writes the result of a check. */
#include "versions/report.h"
#include "support/escape.h"
#include "support/json.h"

/* For each finding, in text. JSON has them all. */
enum { SHOWN_PLACE_LIMIT = 5 };

static void write_place(writer *out, const graphferry_place *place) {
  writer_text(out, "    ");
  if (place->position.line) writer_format(out, "line %u: ", place->position.line);
  if (place->function)
    escape_between(out, "function '", place->function, place->node ? "': " : "'");
  if (place->node) escape_between(out, "node '", place->node, "'");
  if (place->node && *place->op) escape_between(out, " (", place->op, ")");
  writer_char(out, '\n');
}

static void write_finding(writer *out, const graphferry_finding *finding, size_t limit) {
  writer_format(out, "  %s%s%s: ", finding->blocks ? "error" : "warning",
                *finding->releases ? " in " : "", finding->releases);
  escape_between(out, "", finding->message, "");
  if (finding->remedy) writer_format(out, "; %s", finding->remedy);
  writer_char(out, '\n');
  for (size_t i = 0; i < finding->place_count && i < limit; i++)
    write_place(out, &finding->places[i]);
  if (finding->place_count > limit)
    writer_format(out, "    and %zu more, which the JSON form lists\n",
                  finding->place_count - limit);
}

static const char *failing_step(const graphferry_check *check) {
  for (size_t i = 0; i < check->finding_count; i++) {
    const char *cause = check->findings[i].cause;
    if (check->findings[i].blocks && !text_equal(cause, "missing-kernel") &&
        !text_equal(cause, "quirk"))
      return "load";
  }
  return "run";
}

static void write_text(writer *out, const graphferry_check *check, const char *what) {
  for (size_t i = 0; i < check->finding_count; i++) {
    const graphferry_finding *finding = &check->findings[i];
    if (!i || !text_equal(finding[-1].cause, finding->cause))
      escape_between(out, i ? "\n" : "", finding->cause, "\n");
    write_finding(out, finding, check->is_for_lowering ? SIZE_MAX : SHOWN_PLACE_LIMIT);
  }
  if (check->finding_count) writer_char(out, '\n');
  if (check->is_for_lowering)
    writer_format(out, "The graph %s be lowered.\n", check->loads ? "can" : "cannot");
  else if (check->loads)
    writer_format(out, "TensorFlow %s can load the %s.\n", check->range, what);
  else if (check->target)
    writer_format(out, "TensorFlow %s cannot %s the %s.\n", check->target, failing_step(check),
                  what);
  else
    writer_format(out, "No TensorFlow release that we know can %s the %s.\n", failing_step(check),
                  what);
  for (size_t i = 0; i < check->notes.count; i++)
    writer_format(out, "note: %s\n", check->notes.items[i]);
}

void check_write_text(writer *out, const graphferry_check *check) {
  write_text(out, check, check->is_of_model ? "model as it is saved" : "graph");
  if (check->why_not_frozen)
    escape_between(
        out, check->is_for_lowering ? "Freezing fails: " : "\nThere is no frozen graph to check: ",
        check->why_not_frozen, "\n");
  if (!check->frozen) return;
  writer_text(out, check->frozen->finding_count ? "\nOnce it is frozen:\n\n" : "\n");
  write_text(out, check->frozen, "frozen graph");
}

static void write_json_finding(json_writer *json, const graphferry_finding *finding) {
  json_open(json, NULL, '{');
  json_text(json, "cause", finding->cause);
  json_bool(json, "blocks", finding->blocks);
  json_text(json, "releases", finding->releases);
  json_text(json, "message", finding->message);
  json_text(json, "remedy", finding->remedy);
  json_open(json, "places", '[');
  for (size_t i = 0; i < finding->place_count; i++) {
    const graphferry_place *place = &finding->places[i];
    json_open(json, NULL, '{');
    json_text(json, "function", place->function);
    json_text(json, "node", place->node);
    json_text(json, "op", place->op);
    if (place->position.line) json_int(json, "line", place->position.line);
    json_close(json, '}');
  }
  json_close(json, ']');
  json_close(json, '}');
}

static void write_json(json_writer *json, const char *key, const graphferry_check *check) {
  json_open(json, key, '{');
  json_text(json, "target", check->target);
  json_bool(json, "loads", check->loads);
  json_text(json, "range", check->loads ? check->range : NULL);
  json_texts(json, "releases", check->releases);
  json_texts(json, "notes", check->notes);
  json_open(json, "findings", '[');
  for (size_t i = 0; i < check->finding_count; i++) write_json_finding(json, &check->findings[i]);
  json_close(json, ']');
  if (check->frozen) write_json(json, "frozen", check->frozen);
  if (check->why_not_frozen) json_text(json, "why_not_frozen", check->why_not_frozen);
  json_close(json, '}');
}

void check_write_json(writer *out, const graphferry_check *check) {
  write_json(&(json_writer){.out = out}, NULL, check);
}
