#include "reading.h"

#include "gen/model/layout.h"
#include "tools/probe/enumerate/aliases.h"
#include "tools/probe/random.h"

#include <stdlib.h>

struct interned {
  struct interned *next;
  char text[];
};

const char *intern(const char *text, size_t length) {
  static struct interned *buckets[1 << 18];
  uint64_t hash = 0;
  for (size_t i = 0; i < length; i++)
    hash = hash * 131 + (unsigned char)text[i];
  struct interned **link = &buckets[scramble(hash) % COUNT_OF(buckets)];
  while (*link && (strncmp((*link)->text, text, length) != 0 || (*link)->text[length]))
    link = &(*link)->next;
  if (!*link) {
    *link = allocate(1, sizeof **link + length + 1);
    memcpy((*link)->text, text, length);
  }
  return (*link)->text;
}

static void normalise(cusass_token *token, bool relative, uint64_t address) {
  cusass_operand *operand = &token->operand;
  const char *text = operand->text ? operand->text : "";
  operand->text = intern(text, strlen(text));
  if (operand->kind == CUSASS_INT && token->notation == CUSASS_WRITTEN_INTEGER) {
    operand->kind = CUSASS_FLOAT; /* nvdisasm prints integers in hex, so this is a float */
    operand->real = (double)operand->value;
  } else if (operand->kind == CUSASS_INT && relative) {
    operand->kind = CUSASS_TARGET;
    operand->value = (int64_t)((uint64_t)operand->value - address - CUSASS_WORD_BYTES);
  }
  if (operand->kind != CUSASS_NAME && !cusass_is_address(operand->kind))
    token->parts = (uint8_t)(1U << scalar_part(operand->kind));
}

static const char *signature_of(const struct reading *reading) {
  char text[128];
  size_t length = strlen(reading->mnemonic);
  memcpy(text, reading->mnemonic, length);
  text[length++] = ' ';
  for (unsigned i = 0; i < reading->count; i++) {
    const cusass_token *token = &reading->tokens[i];
    unsigned kind = token->operand.kind == CUSASS_TARGET ? CUSASS_INT : token->operand.kind;
    for (unsigned part = 0; part < CUSASS_PARTS; part++) {
      if (token->parts >> part & 1 || (kind == CUSASS_NAME && part == 0))
        text[length++] = (char)('!' + kind * CUSASS_PARTS + part);
    }
  }
  return intern(text, length);
}

bool read_answer(const struct answer *answer, unsigned relative, struct reading *out) {
  cusass_line statement;
  size_t offset = 0;
  out->mnemonic = out->signature = NULL;
  if (!answer->text || cusass_scan(answer->text, strlen(answer->text), false, &statement, &offset))
    return false;
  out->mnemonic = intern(statement.mnemonic, strlen(statement.mnemonic));
  /* The scanner's copy is in upper case, but modifiers such as .64x8x16 must keep their
   * spelling. */
  char *written = statement.instruction.modifiers;
  memcpy(written, answer->text + statement.modifiers_offset, strlen(written));
  const char *modifiers = skip_alias(out->mnemonic, written);
  out->modifiers = intern(modifiers, strlen(modifiers));
  out->address = answer->address;
  out->guard = statement.instruction.guard;
  out->count = statement.token_count;
  for (unsigned i = 0; i < out->count; i++) {
    out->tokens[i] = statement.tokens[i];
    normalise(&out->tokens[i], relative >> i & 1, answer->address);
  }
  out->signature = signature_of(out);
  return true;
}

int64_t part_value(const cusass_operand *operand, unsigned part) {
  const int64_t values[CUSASS_PARTS] = {operand->outer, operand->reg, operand->ureg,
                                        operand->value};
  return values[part];
}

bool same_numbers(const cusass_token *a, const cusass_token *b) {
  bool same = a->operand.kind == b->operand.kind && a->parts == b->parts &&
              !((a->style ^ b->style) & (CUSASS_STYLE_SPACED | CUSASS_STYLE_NO_COMMA));
  for (unsigned part = 0; same && part < CUSASS_PARTS; part++)
    same =
        !(a->parts >> part & 1) || part_value(&a->operand, part) == part_value(&b->operand, part);
  return same;
}
