#include "checks.h"

#include "gen/model/bits.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

bool same_text(const char *a, const char *b) {
  while (*a && *a == *b) {
    bool spaces = *a == ' ';
    a += spaces ? strspn(a, " ") : 1;
    b += spaces ? strspn(b, " ") : 1;
  }
  return *a == *b;
}

/* Appends the refusal or the wrong word to what `ours` holds. */
static enum outcome expect_word(struct trial *trial, cusass_status status, cusass_word word) {
  if (status == CUSASS_OK && word_equal(word, trial->word))
    return PASSED;
  char *end = strchr(trial->ours, '\0');
  size_t room = sizeof trial->ours - (size_t)(end - trial->ours);
  if (status != CUSASS_OK) {
    snprintf(end, room, " -> %s: %s", cusass_status_field(status), cusass_status_cause(status));
    return FAILED;
  }
  trial->given = word;
  end += snprintf(end, room, " -> %016" PRIx64 "%016" PRIx64 ", off in bits", word.hi, word.lo);
  FOR_EACH_BIT(bit, word_xor(word, trial->word))
    end += snprintf(end, sizeof " 127", " %u", bit);
  return FAILED;
}

static enum outcome check_decode(struct trial *trial) {
  cusass_status status = cusass_decode(trial->set, trial->word, &trial->instruction);
  return expect_word(trial, status, trial->word);
}

static enum outcome check_encode(struct trial *trial) {
  cusass_word word = {0, 0};
  cusass_status status = cusass_encode(&trial->instruction, &word);
  return expect_word(trial, status, word);
}

static enum outcome check_afresh(struct trial *trial) {
  cusass_instruction instruction = trial->instruction;
  instruction.origin = (cusass_word){0, 0};
  cusass_word word = {0, 0};
  cusass_status status = cusass_encode(&instruction, &word);
  return expect_word(trial, status, word);
}

static cusass_status assemble_ours(const struct trial *trial, cusass_word *word) {
  cusass_context context = {.address = trial->address};
  return cusass_assemble(trial->set, trial->ours, strlen(trial->ours), &context, word, NULL);
}

static enum outcome check_lossless(struct trial *trial) {
  cusass_word word = {0, 0};
  cusass_format_lossless(trial->set, &trial->instruction, trial->address, NULL, trial->ours);
  cusass_status status = assemble_ours(trial, &word);
  return trial->ours[0] == '[' ? expect_word(trial, status, word) : FAILED;
}

static enum outcome check_text(struct trial *trial) {
  cusass_format(trial->set, &trial->instruction, trial->address, trial->ours);
  return same_text(trial->ours, trial->text) ? PASSED : FAILED;
}

static unsigned control_field(cusass_word word, unsigned bit, unsigned width) {
  return (unsigned)(word.hi >> (bit - 64)) % (1U << width);
}

/* Written from the bits, so that it owes nothing to the formatter. */
static void write_prefix(cusass_word word, char *out, size_t size, const char *text) {
  char waits[] = "------";
  for (unsigned i = 0; i < 6; i++)
    waits[i] = "-012345"[word_has(word, 116 + i) ? i + 1 : 0];
  snprintf(out, size, "[B%s:R%c:W%c:%c:S%02u] %s", waits, "0123456-"[control_field(word, 113, 3)],
           "0123456-"[control_field(word, 110, 3)], "Y-"[control_field(word, 109, 1)],
           control_field(word, 105, 4), text);
}

/* Whether the word has a descriptor register that neither the text nor another operand gives. */
static bool hides_descriptor(const struct trial *trial) {
  const cusass_form *form = trial->instruction.form;
  cusass_word descriptor = {0, 0};
  cusass_word others = {0, 0};
  for (unsigned i = 0; i < form->slot_count; i++) {
    if (form->slots[i]->kind == CUSASS_DESC_MEMORY)
      descriptor = cusass_scatter(form->slots[i]->parts[CUSASS_PART_OUTER].pieces,
                                  CUSASS_FIELD_PIECES, UINT64_MAX);
    else
      others = word_or(others, cusass_form_bits(form, CUSASS_AT_OPERAND + i));
  }
  return word_any(word_without(descriptor, others)) && !strstr(trial->text, "desc[");
}

static enum outcome check_listing(struct trial *trial) {
  const cusass_context context = {.address = trial->address, .origin = &trial->word};
  cusass_word word = {0, 0};
  cusass_status status =
      cusass_assemble(trial->set, trial->text, strlen(trial->text), &context, &word, NULL);
  return expect_word(trial, status, word);
}

/* Unprinted bits can put a space before the `;`, so the two texts are compared up to there. */
static void cut_end(char *text) {
  size_t length = strlen(text);
  while (length && strchr(" ;", text[length - 1]))
    text[--length] = '\0';
}

static enum outcome check_alone(struct trial *trial) {
  char texts[2][CUSASS_TEXT_SIZE];
  cusass_word word = {0, 0};
  cusass_instruction instruction;
  write_prefix(trial->word, trial->ours, CUSASS_TEXT_SIZE, trial->text);
  cusass_status status = assemble_ours(trial, &word);
  if (CUSASS_ERROR(status) == CUSASS_NAN_PAYLOAD)
    return strstr(trial->text, "NAN") ? UNDETERMINED : FAILED;
  if (CUSASS_ERROR(status) == CUSASS_NO_DESCRIPTOR)
    return strncmp(cusass_set_name(trial->set), "sm8", 3) == 0 ? UNDETERMINED : FAILED;
  status = status ? status : cusass_decode(trial->set, word, &instruction);
  if (status != CUSASS_OK)
    return expect_word(trial, status, word);
  /* Only a hidden descriptor makes nvdisasm print the RZ of a local address, and the text alone
   * gives the same address without one. */
  if (hides_descriptor(trial) && strstr(trial->text, "[RZ+") &&
      cusass_get_memory(instruction.form, word).space == CUSASS_SPACE_LOCAL)
    return UNDETERMINED;
  cusass_format(trial->set, &instruction, trial->address, texts[0]);
  snprintf(texts[1], sizeof texts[1], "%s", trial->text);
  cut_end(texts[0]);
  cut_end(texts[1]);
  return same_text(texts[0], texts[1]) ? PASSED : expect_word(trial, status, word);
}

static enum outcome check_assemble(struct trial *trial) {
  cusass_word word = {0, 0};
  write_prefix(trial->word, trial->ours, CUSASS_TEXT_SIZE, trial->text);
  cusass_status status = assemble_ours(trial, &word);
  /* `[R2.64]` may also be a word without a descriptor, but the text does not say which. */
  if (CUSASS_ERROR(status) == CUSASS_NO_DESCRIPTOR && !strstr(trial->text, "desc[") &&
      strstr(trial->text, ".64") && strncmp(cusass_set_name(trial->set), "sm8", 3) == 0)
    return UNDETERMINED;
  bool hides_payload = strstr(trial->text, "QNAN") || strstr(trial->text, "SNAN");
  if (hides_payload || hides_descriptor(trial)) {
    cusass_error refusal = hides_payload ? CUSASS_NAN_PAYLOAD : CUSASS_NO_DESCRIPTOR;
    if (CUSASS_ERROR(status) == refusal)
      return UNDETERMINED;
    snprintf(trial->ours, sizeof trial->ours, "%s, in place of: %s", cusass_status_cause(status),
             cusass_status_cause(refusal));
    return FAILED;
  }
  return expect_word(trial, status, word);
}

static const struct {
  const char *name;
  enum outcome (*run)(struct trial *trial);
} checks[CHECKS] = {{"decode", check_decode},     {"encode", check_encode},
                    {"lossless", check_lossless}, {"text", check_text},
                    {"listing", check_listing},   {"alone", check_alone},
                    {"afresh", check_afresh},     {"assemble", check_assemble}};

const char *check_name(enum check check) {
  return checks[check].name;
}

enum outcome run_check(enum check check, struct trial *trial) {
  trial->ours[0] = '\0';
  trial->given = (cusass_word){0, 0};
  return checks[check].run(trial);
}
