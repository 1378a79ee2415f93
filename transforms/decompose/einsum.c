/* Einsum as sums, transposes and one batched product of matrices. */
#include <ctype.h>

#include "transforms/decompose/decompose.h"

/* A label is a letter, ELLIPSIS plus the distance of a dimension from the end of "...", or REPEAT
 * plus the axis at which a term repeats a letter. */
enum { ELLIPSIS = 128, TERM_LIMIT = 64, REPEAT = ELLIPSIS + TERM_LIMIT };

typedef struct term {
  size_t rank;
  unsigned char labels[TERM_LIMIT];
  unsigned char repeated[TERM_LIMIT]; /* As parsed: the letter that an axis repeats, or 0. */
} term;

typedef struct operand {
  term term;
  graph_edge value;
} operand;

static size_t index_in(const term *in, unsigned char label) {
  return span_find((span){(const char *)in->labels, in->rank}, (char)label);
}

static bool has_label(const term *in, unsigned char label) {
  return index_in(in, label) < in->rank;
}

static bool add_label(term *to, unsigned char label) {
  if (to->rank == TERM_LIMIT || has_label(to, label)) return false;
  to->labels[to->rank++] = label;
  return true;
}

static bool add_letter(term *to, unsigned char letter) {
  if (letter >= ELLIPSIS || !isalpha(letter) || to->rank == TERM_LIMIT) return false;
  if (!has_label(to, letter)) return add_label(to, letter);
  to->repeated[to->rank] = letter;
  return add_label(to, (unsigned char)(REPEAT + to->rank));
}

/* "..." stands for `hidden` dimensions. */
static bool parse_term(span text, size_t hidden, term *out) {
  while (text.size) {
    bool is_ellipsis = span_starts_with(text, "...");
    for (size_t left = hidden; is_ellipsis && left > 0; left--)
      if (left > TERM_LIMIT || !add_label(out, (unsigned char)(ELLIPSIS + left))) return false;
    if (!is_ellipsis && !add_letter(out, (unsigned char)*text.data)) return false;
    text = span_after(text, is_ellipsis ? 3 : 1);
  }
  return true;
}

static bool parse_operand(span text, operand *out, size_t *widest_hidden) {
  size_t hidden = 0;
  if (span_find(text, '.') < text.size) {
    shape sizes = edge_type(out->value).shape;
    if (!sizes.ranked || text.size < 3 || sizes.rank < text.size - 3) return false;
    hidden = sizes.rank - (text.size - 3);
  }
  if (hidden > *widest_hidden) *widest_hidden = hidden;
  return parse_term(text, hidden, &out->term);
}

static bool parse_equation(const graph_node *node, operand operands[2], term *result) {
  span text = attr_as_string(node_attr(node, "equation"));
  size_t count = node->inputs.count, hidden = 0;
  if (count < 1 || count > 2) return false;
  for (size_t i = 0; i < count; i++) {
    const char *end = i + 1 < count ? "," : "->";
    span part = {text.data, span_find(text, *end)};
    operands[i].value = node->inputs.items[i];
    if (part.size == text.size || !span_starts_with(span_after(text, part.size), end) ||
        !parse_operand(part, &operands[i], &hidden))
      return false;
    text = span_after(text, part.size + strlen(end));
  }
  if (!parse_term(text, hidden, result)) return false;
  for (size_t i = 0; i < result->rank; i++)
    if (!result->repeated[i] && !has_label(&operands[0].term, result->labels[i]) &&
        !has_label(&operands[1].term, result->labels[i]))
      return false;
  return (!hidden || has_label(result, ELLIPSIS + 1)) &&
         operands[0].term.rank + operands[1].term.rank <= TERM_LIMIT;
}

/* The labels of `from` that are, or are not, in `other`. */
static term select_labels(const term *from, const term *other, bool wanted) {
  term selected = {0};
  for (size_t i = 0; i < from->rank; i++)
    if (has_label(other, from->labels[i]) == wanted) (void)add_label(&selected, from->labels[i]);
  return selected;
}

static term join(const term *first, const term *second, const term *third) {
  term joined = *first;
  for (size_t i = 0; i < second->rank; i++) (void)add_label(&joined, second->labels[i]);
  for (size_t i = 0; i < third->rank; i++) (void)add_label(&joined, third->labels[i]);
  return joined;
}

/* A constant that gives the axis in `in` of each of `labels`. */
static graph_edge axes_of(rewriter *rewrite, const term *labels, const term *in) {
  int64_t axes[TERM_LIMIT];
  for (size_t i = 0; i < labels->rank; i++) axes[i] = (int64_t)index_in(in, labels->labels[i]);
  return rewrite_vector(rewrite, axes, labels->rank);
}

static graph_edge sizes_of(rewriter *rewrite, const term *labels, const operand *in) {
  graph_edge sizes = rewrite_emit(rewrite, "Shape", EDGES(in->value));
  graph_edge axes = axes_of(rewrite, labels, &in->term);
  return rewrite_emit(rewrite, "Gather", EDGES(sizes, axes));
}

static graph_edge reshape(rewriter *rewrite, graph_edge value, const graph_edge sizes[3]) {
  graph_edge axis = rewrite_int(rewrite, 0);
  graph_edge all = rewrite_emit(rewrite, "ConcatV2", EDGES(sizes[0], sizes[1], sizes[2], axis));
  return rewrite_emit(rewrite, "Reshape", EDGES(value, all));
}

/* Transposes `of` so that it ends with the labels of `end`. */
static void move_to_end(rewriter *rewrite, operand *of, const term *end) {
  term others = select_labels(&of->term, end, false), order = join(&others, end, end);
  graph_edge axes = axes_of(rewrite, &order, &of->term);
  *of = (operand){order, rewrite_emit(rewrite, "Transpose", EDGES(of->value, axes))};
}

/* A letter that an operand repeats selects a diagonal. */
static void take_diagonals(rewriter *rewrite, operand *of) {
  term parsed = of->term;
  for (size_t i = 0; i < parsed.rank; i++) {
    if (!parsed.repeated[i]) continue;
    move_to_end(rewrite, of, &(term){.rank = 2, .labels = {parsed.repeated[i], parsed.labels[i]}});
    of->value = rewrite_emit(rewrite, "MatrixDiagPart", EDGES(of->value));
    of->term.rank--;
  }
}

/* A letter that the result repeats puts the values on a diagonal, among zeros. */
static void make_diagonals(rewriter *rewrite, operand *of, const term *result) {
  for (size_t i = 0; i < result->rank; i++) {
    if (!result->repeated[i]) continue;
    move_to_end(rewrite, of, &(term){.rank = 1, .labels = {result->repeated[i]}});
    of->value = rewrite_emit(rewrite, "MatrixDiag", EDGES(of->value));
    (void)add_label(&of->term, result->labels[i]);
  }
}

/* Sums over the labels that occur nowhere else. */
static void sum_lone_labels(rewriter *rewrite, operand *of, const term *other, const term *result) {
  term elsewhere = join(other, result, result);
  term lone = select_labels(&of->term, &elsewhere, false);
  if (!lone.rank) return;
  graph_edge axes = axes_of(rewrite, &lone, &of->term);
  of->value = rewrite_emit(rewrite, "Sum", EDGES(of->value, axes));
  of->term = select_labels(&of->term, &elsewhere, true);
}

/* `groups` are the labels of the batch, of the rows and of the columns. */
static graph_edge as_matrices(rewriter *rewrite, const operand *from, const term *const groups[3]) {
  term order = join(groups[0], groups[1], groups[2]);
  graph_edge axes = axes_of(rewrite, &order, &from->term);
  graph_edge moved = rewrite_emit(rewrite, "Transpose", EDGES(from->value, axes));
  graph_edge sizes[3], first_axis = rewrite_int(rewrite, 0);
  for (int i = 0; i < 3; i++) sizes[i] = sizes_of(rewrite, groups[i], from);
  for (int i = 1; i < 3; i++)
    sizes[i] =
        rewrite_emit_with(rewrite, "Prod", "keep_dims", attr_bool(rewrite->graph->memory, true),
                          EDGES(sizes[i], first_axis));
  return reshape(rewrite, moved, sizes);
}

static operand multiply(rewriter *rewrite, const operand *a, const operand *b, const term *result) {
  term shared = select_labels(&a->term, &b->term, true);
  term batch = select_labels(&shared, result, true), summed = select_labels(&shared, result, false);
  term rows = select_labels(&a->term, &shared, false);
  term columns = select_labels(&b->term, &shared, false);
  graph_edge left = as_matrices(rewrite, a, (const term *[]){&batch, &rows, &summed});
  graph_edge right = as_matrices(rewrite, b, (const term *[]){&batch, &summed, &columns});
  operand product = {batch, rewrite_emit(rewrite, "BatchMatMulV2", EDGES(left, right))};
  graph_edge sizes[3];
  sizes[0] = sizes_of(rewrite, &batch, &product); /* Broadcasting may have changed these. */
  sizes[1] = sizes_of(rewrite, &rows, a);
  sizes[2] = sizes_of(rewrite, &columns, b);
  return (operand){join(&batch, &rows, &columns), reshape(rewrite, product.value, sizes)};
}

bool decompose_einsum(rewriter *rewrite) {
  operand operands[2] = {0};
  term result = {0};
  if (!parse_equation(rewrite->node, operands, &result)) return false;
  for (int i = 0; i < 2; i++) take_diagonals(rewrite, &operands[i]);
  for (int i = 0; i < 2; i++) sum_lone_labels(rewrite, &operands[i], &operands[!i].term, &result);
  operand last = rewrite->node->inputs.count == 1
                     ? operands[0]
                     : multiply(rewrite, &operands[0], &operands[1], &result);
  make_diagonals(rewrite, &last, &result);
  graph_edge axes = axes_of(rewrite, &result, &last.term);
  rewrite_replace(rewrite, "Transpose", EDGES(last.value, axes));
  return true;
}
