#include "exporter/choose_functions.h"

#include "mlir_io/text/tokens.h"

static bool has_body(MlirOperation function) {
  return mlirRegionGetFirstBlock(mlirOperationGetRegion(function, 0)).ptr;
}

static bool is_public(MlirOperation function) {
  span visibility = op_string_attribute(function, "sym_visibility");
  return !visibility.size || span_is(visibility, "public");
}

static graphferry_status refuse_entry(exporter *ex, op_list functions, const char *wanted) {
  enum { MOST_LISTED = 8 };
  writer names = {0};
  bool any_public = false;
  for (size_t i = 0; i < functions.count; i++) any_public |= is_public(functions.items[i]);
  for (size_t i = 0, listed = 0; i < functions.count && listed <= MOST_LISTED; i++) {
    if (!has_body(functions.items[i]) || (any_public && !is_public(functions.items[i]))) continue;
    span name =
        listed < MOST_LISTED ? op_string_attribute(functions.items[i], "sym_name") : span_of("...");
    writer_format(&names, "%s%.*s", listed++ ? ", " : "", SPAN_FORMAT(name));
  }
  const char *list = writer_take(&names, ex->scratch);
  TRY_ALLOC(ex->error, list);
  if (!*list)
    return error_set(ex->error, GRAPHFERRY_INVALID_GRAPH,
                     "entry function `%s` must be present, but the module defines no function",
                     wanted);
  return error_set(
      ex->error, ex->options->entry ? GRAPHFERRY_INVALID_ARGUMENT : GRAPHFERRY_INVALID_GRAPH,
      "entry function `%s` must be present; with `entry`, choose one of: %s", wanted, list);
}

/* The function of the option, or @main, or the only public one, or the only one. */
static graphferry_status find_entry(exporter *ex, op_list functions, MlirOperation *out) {
  const char *wanted = ex->options->entry ? ex->options->entry : "main";
  for (size_t i = 0; i < functions.count; i++) {
    span name = op_string_attribute(*out = functions.items[i], "sym_name");
    if (span_is(name, wanted) || (*wanted == '@' && span_is(name, wanted + 1)))
      return GRAPHFERRY_OK;
  }
  for (int private_too = 0; private_too < 2 && !ex->options->entry && !ex->options->needs_main;
       private_too++) {
    size_t count = 0;
    for (size_t i = 0; i < functions.count; i++) {
      if (!has_body(functions.items[i]) || !(private_too || is_public(functions.items[i])))
        continue;
      *out = functions.items[i];
      count++;
    }
    if (count == 1) return GRAPHFERRY_OK;
  }
  return refuse_entry(ex, functions, wanted);
}

typedef struct use_search {
  exporter *ex;
  string_map by_symbol;
  pointer_map used, seen_attributes;
  op_list waiting;
  named_attribute_list attributes;
  graphferry_status status;
} use_search;

static graphferry_status note_use(use_search *search, span symbol) {
  exporter *ex = search->ex;
  MlirOperation function = {string_map_get(&search->by_symbol, symbol)};
  if (!function.ptr || pointer_map_get(&search->used, function.ptr)) return GRAPHFERRY_OK;
  TRY_ALLOC(ex->error, pointer_map_put(ex->scratch, &search->used, function.ptr, function.ptr) &&
                           VECTOR_PUSH(ex->scratch, &search->waiting, function));
  return GRAPHFERRY_OK;
}

/* MLIR holds #tf_type.func<@f, {...}> as text. An '@' in a string can only keep too much. */
static graphferry_status note_uses_in_text(use_search *search, span text) {
  const char *end = text.data + text.size;
  for (const char *at = text.data; at && (at = memchr(at, '@', (size_t)(end - at)));) {
    const char *start = ++at;
    writer name = {0};
    if (at < end && *at == '"' && (at = token_skip_string(at, end)))
      (void)token_unescape(&name, (span){start + 1, (size_t)(at - start - 2)});
    while (at && at < end && continues_word(*at)) writer_char(&name, *at++);
    TRY(writer_close(&name, note_use(search, writer_contents(&name)), search->ex->error));
  }
  return GRAPHFERRY_OK;
}

static graphferry_status note_uses_in(use_search *search, MlirAttribute value, size_t depth) {
  if (mlirAttributeIsAFlatSymbolRef(value))
    return note_use(search, span_of_ref(mlirFlatSymbolRefAttrGetValue(value)));
  bool is_text = mlirAttributeIsAOpaque(value) &&
                 span_starts_with(span_of_ref(mlirOpaqueAttrGetData(value)), "func<");
  /* Export refuses what nests deeper, and dictionaries. */
  if ((!is_text && !mlirAttributeIsAArray(value)) || depth > 1 ||
      pointer_map_get(&search->seen_attributes, value.ptr))
    return GRAPHFERRY_OK;
  TRY_ALLOC(search->ex->error,
            pointer_map_put(search->ex->scratch, &search->seen_attributes, value.ptr, value.ptr));
  if (is_text) return note_uses_in_text(search, span_of_ref(mlirOpaqueAttrGetData(value)));
  for (intptr_t i = 0; i < mlirArrayAttrGetNumElements(value); i++)
    TRY(note_uses_in(search, mlirArrayAttrGetElement(value, i), depth + 1));
  return GRAPHFERRY_OK;
}

static MlirWalkResult note_uses_of_op(MlirOperation op, void *user) {
  use_search *search = user;
  exporter *ex = search->ex;
  search->status =
      op_attributes(ex->scratch, ex->options->properties, op, &search->attributes, ex->error);
  for (size_t i = 0; i < search->attributes.count && search->status == GRAPHFERRY_OK; i++)
    search->status = note_uses_in(search, search->attributes.items[i].attribute, 0);
  return search->status == GRAPHFERRY_OK ? MlirWalkResultAdvance : MlirWalkResultInterrupt;
}

static graphferry_status find_uses(use_search *search, op_list functions, MlirOperation entry) {
  exporter *ex = search->ex;
  for (size_t i = 0; i < functions.count; i++) {
    MlirOperation function = functions.items[i];
    TRY_ALLOC(ex->error, string_map_put(ex->scratch, &search->by_symbol,
                                        op_string_attribute(function, "sym_name"), function.ptr));
    if (!ex->options->entry || function.ptr == entry.ptr)
      TRY_ALLOC(ex->error, VECTOR_PUSH(ex->scratch, &search->waiting, function));
  }
  while (search->waiting.count && search->status == GRAPHFERRY_OK)
    mlirOperationWalk(search->waiting.items[--search->waiting.count], note_uses_of_op, search,
                      MlirWalkPreOrder);
  return search->status;
}

graphferry_status choose_functions(exporter *ex, op_list functions, op_list *out) {
  MlirOperation entry;
  TRY(find_entry(ex, functions, &entry));
  /* The search reads every op, so what import writes is spared it. */
  bool searches = ex->options->entry || !span_is(op_string_attribute(entry, "sym_name"), "main");
  for (size_t i = 0; i < functions.count; i++) searches |= !has_body(functions.items[i]);
  use_search search = {.ex = ex};
  if (searches) TRY(find_uses(&search, functions, entry));
  TRY_ALLOC(ex->error, VECTOR_PUSH(ex->scratch, out, entry));
  for (size_t i = 0; i < functions.count; i++) {
    MlirOperation function = functions.items[i];
    bool is_kept_unused = !ex->options->entry && function.ptr != entry.ptr &&
                          (has_body(function) || ex->options->needs_main);
    if (is_kept_unused || pointer_map_get(&search.used, function.ptr))
      TRY_ALLOC(ex->error, VECTOR_PUSH(ex->scratch, out, function));
  }
  return GRAPHFERRY_OK;
}
