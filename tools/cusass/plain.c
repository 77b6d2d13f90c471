/* nvdisasm prints expressions where the linker or the driver will fill in a value: `(table) and
 * 32@lo(table). What the file holds there stands in the line's hex comments. */
#include "listing.h"

struct rewriter {
  struct block *block;
  const struct statement *statement;
  struct plain_text *plain;
  const char *at, *end;
};

static void emit(struct rewriter *rewriter, const char *text, size_t size) {
  struct plain_text *plain = rewriter->plain;
  size_t source = (size_t)(rewriter->at - rewriter->statement->text);
  APPEND(plain->anchors, (struct anchor){plain->text.size, source, text == rewriter->at});
  buffer_add(&plain->text, text, size);
}

size_t source_offset(const struct plain_text *plain, size_t offset) {
  const struct anchor *anchor = &plain->anchors.items[plain->anchors.count - 1];
  while (anchor->offset > offset)
    anchor--;
  return anchor->source + (anchor->copied ? offset - anchor->offset : 0);
}

/* Past the parenthesis that closes the one at `open`, or NULL. */
static const char *group_end(const char *open, const char *end) {
  size_t depth = 0;
  for (const char *at = open; at < end; at++) {
    depth += *at == '(';
    if (*at == ')' && !--depth)
      return at + 1;
  }
  return NULL;
}

/* The parenthesis of an expression that starts here, or NULL. */
static const char *expression_open(const char *at, const char *end) {
  const char *open = at + 1;
  if (*at != '`') {
    if (end - at < 3 || memcmp(at, "32@", 3) != 0)
      return NULL;
    for (open = at + 3; open < end && is_name_character(*open);)
      open++;
  }
  return open < end && *open == '(' ? open : NULL;
}

static size_t count_commas(const char *text) {
  size_t commas = 0;
  for (; (text = strchr(text, ',')); text++)
    commas++;
  return commas;
}

/* Cuts the operand after so many commas out of nvdisasm's text. */
static char *cut_operand(char *text, size_t commas) {
  for (; commas && text; commas--)
    text = (text = strchr(text, ',')) ? text + 1 : NULL;
  if (text)
    text[strcspn(text, ",;")] = '\0';
  return text;
}

/* Emits the last number of the text, with its sign; an address leaves out 0. */
static void emit_last_number(struct rewriter *rewriter, const char *text) {
  const char *number = NULL;
  for (const char *at = text; (at = strstr(at, "0x")); at++)
    number = at > text && at[-1] == '-' ? at - 1 : at;
  number = number ? number : "0x0";
  emit(rewriter, number, strspn(number, "-x0123456789abcdef"));
}

/* An optional one goes unprinted at 0. */
static bool has_integer(const cusass_instruction *instruction) {
  for (unsigned i = 0; i < cusass_form_operand_count(instruction->form); i++)
    if (instruction->operands[i].kind == CUSASS_INT)
      return true;
  return false;
}

static const char *emit_relocated(struct rewriter *rewriter, const cusass_instruction *original,
                                  const char *after) {
  char text[CUSASS_TEXT_SIZE];
  cusass_format(rewriter->block->set, original, 0, text);
  struct buffer *written = &rewriter->plain->text;
  char *operand = cut_operand(text, count_commas(buffer_string(written)));
  char *bracket = operand ? strrchr(operand, '[') : NULL;
  if (!operand || (!bracket && !strstr(operand, "0x") && !has_integer(original)))
    return "the word in the hex comments has no value here for this relocation";
  /* In c[`(name)][R2] it is the bank; in c[R2+`(name)], both the bank and the offset. */
  const char *open = strrchr(written->data, '[');
  if (bracket && open && open > written->data && open[-1] == 'c' && !strchr(open, ']')) {
    char inside[CUSASS_TEXT_SIZE + 1];
    size_t size = strlen(open + 1);
    memcpy(inside, open + 1, size);
    written->size = (size_t)(open + 1 - written->data);
    *bracket = '\0';
    emit_last_number(rewriter, operand);
    if (rewriter->end - after >= 2 && !memcmp(after, "][", 2))
      return NULL;
    emit(rewriter, "][", 2);
    emit(rewriter, inside, size);
  }
  emit_last_number(rewriter, bracket ? bracket + 1 : operand);
  return NULL;
}

static const char *emit_expression(struct rewriter *rewriter, const char *open, const char *after) {
  const struct statement *statement = rewriter->statement;
  bool may_be_label = *rewriter->at == '`';
  const char *name = open + 1;
  size_t length = (size_t)(after - 1 - name);
  uint64_t address = 0;
  if (may_be_label && block_find_label(rewriter->block, name, length, &address)) {
    char number[sizeof "0x" + 16];
    emit(rewriter, number, (size_t)(put_hex(PUT(number, "0x"), address, 1) - number));
    rewriter->plain->used_label = true;
    return NULL;
  }
  cusass_instruction original;
  bool has_original =
      statement->halves == 2 && !cusass_decode(rewriter->block->set, statement->origin, &original);
  if (may_be_label && (!has_original || cusass_form_has_target(original.form) ||
                       (length >= 2 && !memcmp(name, ".L", 2))))
    return "unknown label";
  if (!has_original)
    return "a relocation's value comes from the hex comments, which `nvdisasm -hex` prints";
  APPEND(rewriter->block->expressions, (struct expression){rewriter->at, after, statement->index});
  return emit_relocated(rewriter, &original, after);
}

/* Past a comment or an annotation that starts here, or NULL. */
static const char *remark_end(const char *at, const char *end) {
  if (end - at < 2 || at[1] != '*' || (*at != '/' && *at != '('))
    return NULL;
  const char *close = find_text(at + 2, end, *at == '/' ? "*/" : "*)");
  return close ? close + 2 : NULL;
}

/* Up to where the next expression, comment or annotation may start. */
static const char *ordinary_end(const char *at, const char *end) {
  while (at < end && *at != '`' && *at != '(' && *at != '/' &&
         (*at != '3' || !expression_open(at, end)))
    at++;
  return at;
}

const char *make_plain(struct block *block, const struct statement *statement,
                       struct plain_text *plain, size_t *offset) {
  const char *end = statement->text + statement->length;
  struct rewriter rewriter = {block, statement, plain, statement->text, end};
  plain->text.size = plain->anchors.count = 0;
  for (const char *at = rewriter.at; at < end; rewriter.at = at) {
    const char *open = expression_open(at, end);
    const char *after = open ? group_end(open, end) : remark_end(at, end);
    const char *fault = NULL;
    if (!after && (open || *at == '('))
      fault = open ? "this parenthesis is never closed" : "unexpected parenthesis";
    else if (open)
      fault = emit_expression(&rewriter, open, after);
    else if (after)
      emit(&rewriter, " ", 1);
    else
      emit(&rewriter, at, (size_t)((after = ordinary_end(at + 1, end)) - at));
    if (plain->text.size > CUSASS_TEXT_SIZE)
      fault = "this is too long for one instruction";
    if (fault) {
      *offset = (size_t)(at - statement->text);
      return fault;
    }
    at = after;
  }
  emit(&rewriter, "", 0);
  return NULL;
}
