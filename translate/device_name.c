/* TensorFlow's grammar of device names. */
#include "translate/steps.h"

typedef struct device_parts {
  span job, replica, task, type, id; /* Empty if absent or "*". */
} device_parts;

static bool take_number(span *rest, span *out) {
  *out = (span){rest->data, 0};
  if (span_skip(rest, "*")) return true;
  while (out->size < rest->size && is_digit(rest->data[out->size])) out->size++;
  *rest = span_after(*rest, out->size);
  while (out->size > 1 && out->data[0] == '0') *out = span_after(*out, 1);
  return out->size > 0;
}

static bool take_word(span *rest, span *out) {
  *out = (span){rest->data, 0};
  if (span_skip(rest, "*")) return true;
  if (!rest->size || !is_letter(rest->data[0])) return false;
  while (out->size < rest->size && (is_letter(out->data[out->size]) ||
                                    is_digit(out->data[out->size]) || out->data[out->size] == '_'))
    out->size++;
  *rest = span_after(*rest, out->size);
  return true;
}

static bool take_part(span *rest, device_parts *parts) {
  if (span_skip(rest, "/job:")) return take_word(rest, &parts->job);
  if (span_skip(rest, "/replica:")) return take_number(rest, &parts->replica);
  if (span_skip(rest, "/task:")) return take_number(rest, &parts->task);
  parts->id.size = 0;
  if (span_skip(rest, "/device:"))
    return take_word(rest, &parts->type) &&
           (!span_skip(rest, ":") || take_number(rest, &parts->id));
  if (span_skip(rest, "/cpu:") || span_skip(rest, "/CPU:"))
    parts->type = span_of("CPU");
  else if (span_skip(rest, "/gpu:") || span_skip(rest, "/GPU:"))
    parts->type = span_of("GPU");
  else
    return false;
  return take_number(rest, &parts->id);
}

static void write_part(writer *out, const char *label, span value, const char *fallback) {
  if (!value.size && !fallback) return;
  writer_text(out, label);
  writer_span(out, value.size ? value : span_of(fallback));
}

bool normalize_device(arena *memory, const char *device, const char **out) {
  device_parts parts = {0};
  *out = NULL;
  for (span rest = span_of(text_equal(device, "/") ? "" : device); rest.size;)
    if (!take_part(&rest, &parts)) return true;
  writer text = {0};
  write_part(&text, "/job:", parts.job, NULL);
  write_part(&text, "/replica:", parts.replica, NULL);
  write_part(&text, "/task:", parts.task, NULL);
  write_part(&text, "/device:", parts.type, "CPU");
  write_part(&text, ":", parts.id, "0");
  return (*out = writer_take(&text, memory)) != NULL;
}
