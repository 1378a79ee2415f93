#include "versions/kernels.h"

#include "support/embed.h"

/* Each line has an op, the first and last release that registers a kernel, and the types that the
 * kernel allows for some attributes: "Sum 1.10 2.19 T=float32,int32 Tidx=int32". The lines of one
 * op are together. Those of the second file are for kernels that fail although they exist. */
EMBED_FILE(registered_kernels, "versions/kernels.txt")
EMBED_FILE(failing_kernels, "versions/failing_kernels.txt")

enum { CONSTRAINT_LIMIT = 6 };
_Static_assert(DTYPE_LIMIT <= 64, "a constraint has too few bits");

typedef struct kernel {
  release_set releases;
  bool fails;
  size_t constraint_count;
  struct {
    const char *attr;
    uint64_t types;
  } constraints[CONSTRAINT_LIMIT];
} kernel;

typedef struct op_kernels {
  VECTOR(kernel) all;
  /* The last answer. Like nodes share one attribute map. */
  bool has_answer;
  attr_map asked;
  release_set missing;
} op_kernels;

static bool index_lines(release_tables *tables) {
  span previous = {0};
  for (span rest = registered_kernels(); rest.size;) {
    span line = span_take(&rest, '\n'), op = span_take(&line, ' ');
    if (!span_equal(op, previous) &&
        !string_map_put(tables->history.memory, &tables->kernel_lines, op, op.data))
      return false;
    previous = op;
  }
  return true;
}

static uint64_t parse_types(span names) {
  uint64_t types = 0;
  while (names.size) {
    span name = span_take(&names, ',');
    for (int dtype = 1; dtype < DTYPE_LIMIT; dtype++) {
      const dtype_info *type = dtype_describe((DataType)dtype);
      if (type && span_is(name, type->name)) types |= (uint64_t)1 << dtype;
    }
  }
  return types;
}

/* `line` is what follows the op. */
static bool add_kernel(arena *memory, span line, bool fails, op_kernels *list) {
  span first = span_take(&line, ' '), last = span_take(&line, ' ');
  kernel parsed = {releases_between(first, last), fails, .constraint_count = 0};
  for (size_t i = 0; line.size && i < CONSTRAINT_LIMIT; i = ++parsed.constraint_count) {
    span types = span_take(&line, ' ');
    parsed.constraints[i].attr = arena_text(memory, span_take(&types, '='));
    parsed.constraints[i].types = parse_types(types);
    if (!parsed.constraints[i].attr) return false;
  }
  return VECTOR_PUSH(memory, &list->all, parsed);
}

/* NULL when memory runs out. */
static op_kernels *find_kernels(release_tables *tables, const char *op) {
  arena *memory = tables->history.memory;
  op_kernels *list = string_map_get(&tables->kernels, span_of(op));
  if (list) return list;
  list = ARENA_NEW(memory, op_kernels);
  if (!list || (!tables->kernel_lines.count && !index_lines(tables))) return NULL;
  const char *start = string_map_get(&tables->kernel_lines, span_of(op));
  span table = registered_kernels();
  for (span rest = span_after(table, start ? (size_t)(start - table.data) : table.size);
       rest.size;) {
    span line = span_take(&rest, '\n');
    if (!span_is(span_take(&line, ' '), op)) break;
    if (!add_kernel(memory, line, false, list)) return NULL;
  }
  for (span rest = failing_kernels(); rest.size;) {
    span line = span_take(&rest, '\n');
    if (span_is(span_take(&line, ' '), op) && !add_kernel(memory, line, true, list)) return NULL;
  }
  return string_map_put(memory, &tables->kernels, span_of(op), list) ? list : NULL;
}

static bool allows(uint64_t types, DataType dtype) {
  return !dtype_describe(dtype) || (types >> dtype_base(dtype) & 1);
}

static bool matches(const kernel *candidate, const graph_node *node) {
  for (size_t i = 0; i < candidate->constraint_count; i++) {
    const AttrValue *value = node_attr(node, candidate->constraints[i].attr);
    const AttrValue__ListValue *list = attr_as_list(value);
    if (!allows(candidate->constraints[i].types, attr_as_type(value))) return false;
    for (size_t j = 0; j < list->n_type; j++)
      if (!allows(candidate->constraints[i].types, list->type[j])) return false;
  }
  return true;
}

static release_set releases_with_op(const node_context *context) {
  release_set set = 0;
  for (size_t i = 0; i < context->revisions->count; i++)
    if (context->revisions->items[i].def) set |= context->revisions->items[i].releases;
  return set;
}

release_set kernels_missing(const node_context *context, attr_map attrs) {
  if (node_is_off_cpu(context->rewrite->node)) return 0;
  op_kernels *kernels = find_kernels(context->tables, context->rewrite->node->op);
  if (!rewrite_require(context->rewrite, kernels != NULL) || !kernels) return 0;
  if (kernels->has_answer && kernels->asked.entries == attrs.entries &&
      kernels->asked.count == attrs.count)
    return kernels->missing;
  graph_node node = *context->rewrite->node;
  /* It may ask for a kernel by its label, or a plug-in may bring one, as tf.contrib does. */
  if (attr_find(attrs, "_kernel") ||
      string_map_get(&context->rewrite->graph->plugin_ops, span_of(node.op)))
    return 0;
  node.attrs = attrs;
  release_set working = 0, failing = 0, with_op = releases_with_op(context);
  for (size_t i = 0; i < kernels->all.count; i++) {
    const kernel *each = &kernels->all.items[i];
    if (matches(each, &node)) *(each->fails ? &failing : &working) |= each->releases;
  }
  release_set missing = releases_with_untested(with_op & (~working | failing));
  kernels->has_answer = true;
  kernels->asked = attrs;
  kernels->missing = missing & releases_with_neighbours(with_op);
  return kernels->missing;
}

release_set kernels_needed(const node_context *context) {
  release_set missing = kernels_missing(context, context->rewrite->node->attrs);
  release_set references =
      (context->origin | release_bit(release_count - 1)) & releases_with_op(context);
  if (!missing || context->is_new || (references & ~missing)) return missing;
  bool is_compiled = attr_as_bool(attr_find(context->rewrite->function->attrs, XLA_KEY), false);
  return is_compiled ? missing & releases_without_xla() : 0;
}

void kernels_check(findings *found, const node_context *context, const char *remedy) {
  release_set missing = kernels_needed(context);
  if (!(missing & found->considered)) return;
  const graph_node *node = found->node;
  writer types = {0};
  for (size_t i = 0; i < node->info->def->n_attr; i++) {
    const char *key = node->info->def->attr[i]->name;
    const dtype_info *type = dtype_describe(attr_as_type(node_attr(node, key)));
    if (type) writer_format(&types, "%s %s=%s", types.size ? "," : " for", key, type->name);
  }
  const char *text = writer_take(&types, context->rewrite->scratch);
  if (!rewrite_require(context->rewrite, text != NULL)) return;
  /* A graph from a release without the kernel was not made for a CPU. */
  release_set own = missing & context->origin;
  finding_kind what = {CAUSE_KERNEL, missing & ~own, remedy, .is_exact = true};
  for (int i = 0; i < 2; i++, what.releases = own, what.is_warning = true)
    findings_add(found, what, "%s has no CPU kernel%s", node->op, text);
}
