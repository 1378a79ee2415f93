/* The diagonals and bands of matrices, as masks and gathers. */
#include "transforms/decompose/builders.h"

/* The row and the column of each element, which broadcast to a matrix. */
typedef struct grid {
  graph_edge rows, columns;
} grid;

static grid grid_of_size(rewriter *rewrite, graph_edge height, graph_edge width) {
  graph_edge rows =
      EMIT(rewrite, "ExpandDims", rewrite_range(rewrite, height), rewrite_int(rewrite, 1));
  return (grid){rows, rewrite_range(rewrite, width)};
}

static grid grid_of(rewriter *rewrite, graph_edge matrices) {
  graph_edge sizes = EMIT(rewrite, "Shape", matrices), height = rewrite_item(rewrite, sizes, -2);
  return grid_of_size(rewrite, height, rewrite_item(rewrite, sizes, -1));
}

bool decompose_band_part(rewriter *rewrite) {
  graph_edge x = rewrite_input(rewrite, 0), is_kept[2];
  grid at = grid_of(rewrite, x);
  for (size_t i = 0; i < 2; i++) {
    graph_edge reach = rewrite_cast(rewrite, rewrite_input(rewrite, i + 1), DT(INT64));
    graph_edge distance = EMIT(rewrite, "Sub", i ? at.columns : at.rows, i ? at.rows : at.columns);
    is_kept[i] =
        EMIT(rewrite, "LogicalOr", EMIT(rewrite, "Less", reach, EMIT(rewrite, "ZerosLike", reach)),
             EMIT(rewrite, "LessEqual", rewrite_cast(rewrite, distance, DT(INT64)), reach));
  }
  return REPLACE(rewrite, "SelectV2", EMIT(rewrite, "LogicalAnd", is_kept[0], is_kept[1]), x,
                 rewrite_scalar(rewrite, 0));
}

/* Which diagonal is meant: the main one unless the op has this input. False for a band. */
static bool read_offset(rewriter *rewrite, size_t input, graph_edge *out) {
  bool is_given = input < rewrite->node->inputs.count;
  uint64_t count = 1;
  if (is_given &&
      (!shape_element_count(edge_type(rewrite_input(rewrite, input)).shape, &count) || count != 1))
    return false;
  *out = is_given
             ? rewrite_item(rewrite, rewrite_flatten(rewrite, rewrite_input(rewrite, input)), 0)
             : rewrite_int(rewrite, 0);
  return true;
}

/* The last item is a spare, for the elements that are past the end of the diagonal. */
static bool place_diagonal(rewriter *rewrite, graph_edge diagonal, graph_edge offset, grid at,
                           graph_edge others) {
  graph_edge sizes = EMIT(rewrite, "Shape", diagonal), last = rewrite_int(rewrite, -1);
  graph_edge spare = EMIT(
      rewrite, "Fill",
      rewrite_concat(rewrite, 0, EDGES(rewrite_slice(rewrite, sizes, 0, -1), INTS(rewrite, 1))),
      rewrite_scalar(rewrite, 0));
  graph_edge places = EMIT(rewrite, "Minimum", EMIT(rewrite, "Minimum", at.rows, at.columns),
                           rewrite_item(rewrite, sizes, -1));
  graph_edge values =
      EMIT(rewrite, "GatherV2", rewrite_concat(rewrite, -1, EDGES(diagonal, spare)), places, last);
  return REPLACE(rewrite, "SelectV2",
                 EMIT(rewrite, "Equal", EMIT(rewrite, "Sub", at.columns, at.rows), offset), values,
                 others);
}

/* A size of -1 is the least that fits, and two of them make a square. */
bool decompose_matrix_diag(rewriter *rewrite) {
  enum { DIAGONAL, OFFSET, HEIGHT, WIDTH, PADDING };
  graph_edge diagonal = rewrite_input(rewrite, DIAGONAL), offset, sizes[2];
  if (!read_offset(rewrite, OFFSET, &offset)) return false;
  graph_edge length = rewrite_item(rewrite, EMIT(rewrite, "Shape", diagonal), -1);
  if (rewrite->node->inputs.count == 1)
    return place_diagonal(rewrite, diagonal, offset, grid_of_size(rewrite, length, length),
                          rewrite_scalar(rewrite, 0));
  graph_edge zero = rewrite_int(rewrite, 0);
  graph_edge is_square =
      EMIT(rewrite, "Less",
           EMIT(rewrite, "Maximum", rewrite_input(rewrite, HEIGHT), rewrite_input(rewrite, WIDTH)),
           zero);
  for (size_t i = 0; i < 2; i++) {
    graph_edge given = rewrite_input(rewrite, HEIGHT + i);
    graph_edge shift = EMIT(rewrite, "Maximum", i ? offset : EMIT(rewrite, "Neg", offset), zero);
    shift = EMIT(rewrite, "SelectV2", is_square, EMIT(rewrite, "Abs", offset), shift);
    sizes[i] = EMIT(rewrite, "SelectV2", EMIT(rewrite, "Less", given, zero),
                    EMIT(rewrite, "Add", length, shift), given);
  }
  return place_diagonal(rewrite, diagonal, offset, grid_of_size(rewrite, sizes[0], sizes[1]),
                        rewrite_input(rewrite, PADDING));
}

bool decompose_matrix_set_diag(rewriter *rewrite) {
  graph_edge x = rewrite_input(rewrite, 0), offset;
  return read_offset(rewrite, 2, &offset) &&
         place_diagonal(rewrite, rewrite_input(rewrite, 1), offset, grid_of(rewrite, x), x);
}

bool decompose_matrix_diag_part(rewriter *rewrite) {
  graph_edge x = rewrite_input(rewrite, 0), offset;
  if (!read_offset(rewrite, 1, &offset)) return false;
  graph_edge sizes = EMIT(rewrite, "Shape", x), zero = rewrite_int(rewrite, 0);
  graph_edge height = rewrite_item(rewrite, sizes, -2), width = rewrite_item(rewrite, sizes, -1);
  graph_edge row = EMIT(rewrite, "Maximum", EMIT(rewrite, "Neg", offset), zero),
             column = EMIT(rewrite, "Maximum", offset, zero);
  graph_edge length = EMIT(rewrite, "Minimum", EMIT(rewrite, "Sub", height, row),
                           EMIT(rewrite, "Sub", width, column));
  graph_edge places = EMIT(rewrite, "Mul", rewrite_range(rewrite, length),
                           EMIT(rewrite, "Add", width, rewrite_int(rewrite, 1)));
  places =
      EMIT(rewrite, "Add", places, EMIT(rewrite, "Add", EMIT(rewrite, "Mul", row, width), column));
  graph_edge flat =
      rewrite_concat(rewrite, 0,
                     EDGES(rewrite_slice(rewrite, sizes, 0, -2),
                           EMIT(rewrite, "Pack", EMIT(rewrite, "Mul", height, width))));
  return REPLACE(rewrite, "GatherV2", EMIT(rewrite, "Reshape", x, flat), places,
                 rewrite_int(rewrite, -1));
}

bool decompose_diag(rewriter *rewrite) {
  graph_edge x = rewrite_input(rewrite, 0), sizes = EMIT(rewrite, "Shape", x);
  return REPLACE(rewrite, "Reshape", EMIT(rewrite, "MatrixDiag", rewrite_flatten(rewrite, x)),
                 rewrite_concat(rewrite, 0, EDGES(sizes, sizes)));
}

bool decompose_diag_part(rewriter *rewrite) {
  graph_edge x = rewrite_input(rewrite, 0),
             half = EMIT(rewrite, "Div", EMIT(rewrite, "Rank", x), rewrite_int(rewrite, 2));
  graph_edge sizes = rewrite_head(rewrite, EMIT(rewrite, "Shape", x), half),
             count = rewrite_product(rewrite, sizes);
  graph_edge matrix = EMIT(rewrite, "Reshape", x, EMIT(rewrite, "Pack", count, count));
  return REPLACE(rewrite, "Reshape", EMIT(rewrite, "MatrixDiagPart", matrix), sizes);
}
