/* Generated encoders and decoders against a plain reading of the model that they came from. */
#include "tests/gen/random_set/random_set.h"
#include "tests/support/suite.h"
#include "tools/probe/random.h"

#include "gen/model/layout.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

extern const cusass_set cusass_random;

enum { WORDS_A_FORM = 400, UNTOUCHED = 0xa5 };

/* Check's own assertions write to a pipe each time that they pass. */
#define REQUIRE(condition)                                                                         \
  ((condition)                                                                                     \
       ? (void)0                                                                                   \
       : ck_abort_msg("%s, %016llx%016llx: " #condition, trial->form->name,                        \
                      (unsigned long long)trial->word.hi, (unsigned long long)trial->word.lo))

struct trial {
  const struct form *form;
  const cusass_form *code;
  cusass_word word;
  uint64_t random;
  unsigned long passed;
};

static bool is_legal(const struct form *form, cusass_word word) {
  uint64_t reuse = word_extract(word, word_range(CUSASS_REUSE_BIT, 4));
  uint64_t setting = word_extract(word, word_range(CUSASS_STALL_BIT, 5));
  return form_accepts(form, word) && form->schedules[reuse] >> setting & 1;
}

static int64_t read_part(const cusass_slot *slot, unsigned part, cusass_word word) {
  const cusass_field *field = &slot->parts[part];
  cusass_kind kind = cusass_part_kind(slot->kind, part);
  if (!slot_has(slot, part))
    return kind == CUSASS_INT ? 0 : CUSASS_RZ;
  uint64_t ones = ((uint64_t)1 << field->width) - 1;
  uint64_t raw = cusass_gather(field->pieces, CUSASS_FIELD_PIECES, word);
  raw ^= field->traits & CUSASS_FIELD_INVERTED ? ones : 0;
  if (kind == CUSASS_FLOAT)
    return (int64_t)cusass_widen_float(raw, field->width, field->exponent_bits);
  bool is_negative = field->traits & CUSASS_FIELD_SIGNED && raw > ones / 2;
  int64_t number = (int64_t)raw - (is_negative ? (int64_t)ones + 1 : 0);
  return number * (1 << field->shift) + field->bias;
}

static bool same_text(const char *a, const char *b) {
  return !strcasecmp(a ? a : "", b ? b : "");
}

static bool operand_is_in_word(const struct form *form, unsigned index, cusass_operand operand,
                               cusass_word word) {
  const cusass_slot *slot = &form->slots[index];
  if (!operand.kind && !operand.flags && slot->style & CUSASS_STYLE_OPTIONAL) {
    bool is_register = cusass_is_register(slot->kind);
    operand = cusass_suffix(cusass_make(slot->kind, 0,
                                        is_register ? (unsigned)slot->default_value : CUSASS_RZ,
                                        CUSASS_URZ, slot->default_value),
                            operand.text);
    if (slot->kind == CUSASS_FLOAT)
      operand.real = slot->default_value;
    operand.flags = slot->default_flags;
  }
  const struct table *text = operand_table(form, CUSASS_TABLE_TEXT, index);
  const struct table *flag_table = operand_table(form, CUSASS_TABLE_FLAGS, index);
  unsigned flags = flag_table ? table_row(flag_table, word)->flags : 0;
  for (unsigned i = 0; i < CUSASS_FLAGS; i++)
    flags |= slot->flag_bits[i] && word_has(word, slot->flag_bits[i]) ? 1U << i : 0;
  bool same = operand.kind == slot->kind && operand.flags == flags &&
              same_text(operand.text, text ? table_row(text, word)->text : NULL);
  const int64_t parts[CUSASS_PARTS] = {operand.outer, operand.reg, operand.ureg, operand.value};
  for (unsigned part = 0; part < CUSASS_PARTS; part++) {
    if (slot_has(slot, part) || (cusass_is_address(slot->kind) && part != CUSASS_PART_OUTER))
      same &= parts[part] == read_part(slot, part, word);
  }
  return same;
}

/* CUSASS_BARRIER(-1) is none too. */
static uint64_t barrier_bits(uint8_t barrier) {
  return barrier & 0x7f ? CUSASS_BARRIER_NUMBER(barrier) + (barrier == CUSASS_BARRIER(7)) : 7;
}

static bool control_is_in_word(cusass_control control, cusass_word word) {
  const uint64_t fields[COMMON_FIELDS] = {
      [COMMON_STALL] = control.stall,
      [COMMON_YIELD] = control.no_yield,
      [COMMON_WRITE_BARRIER] = barrier_bits(control.write_barrier),
      [COMMON_READ_BARRIER] = barrier_bits(control.read_barrier),
      [COMMON_WAIT] = control.wait_mask};
  bool same = true;
  for (enum common_field common = COMMON_STALL; common < COMMON_FIELDS; common++)
    same &= fields[common] == word_extract(word, common_field_bits(common));
  return same;
}

static bool guard_is_in_word(const struct form *form, cusass_operand guard, cusass_word word) {
  uint64_t bits = form->guard ? word_extract(word, common_field_bits(COMMON_GUARD)) : CUSASS_PT;
  return (!guard.kind || guard.kind == form->guard) && same_text(guard.text, NULL) &&
         (guard.kind ? guard.reg : CUSASS_PT) == bits % 8 &&
         guard.flags == (bits > CUSASS_PT ? CUSASS_NOT : 0);
}

static bool is_in_word(const struct form *form, const cusass_instruction *in, cusass_word word) {
  char modifiers[CUSASS_MODIFIERS_SIZE] = "";
  for (size_t i = 0, length = 0; i < modifier_table_count(form); i++)
    length +=
        (size_t)sprintf(modifiers + length, "%s", table_row(&form->tables.items[i], word)->text);
  bool same = same_text(in->modifiers, modifiers) && control_is_in_word(in->control, word) &&
              guard_is_in_word(form, in->guard, word) && !in->operands[form->slot_count].kind;
  for (unsigned i = 0; i < form->slot_count; i++)
    same &= operand_is_in_word(form, i, in->operands[i], word);
  return same;
}

static bool is_untouched(const void *object, size_t size) {
  const unsigned char *bytes = object;
  return bytes[0] == UNTOUCHED && !memcmp(bytes, bytes + 1, size - 1);
}

static void check_decoding(struct trial *trial) {
  if (!random_below(&trial->random, 8))
    trial->word =
        word_xor(trial->word, word_bit((unsigned)random_below(&trial->random, WORD_BITS)));
  cusass_instruction out;
  memset(&out, UNTOUCHED, sizeof out);
  cusass_status status = trial->code->decode(trial->word, &out);
  REQUIRE(!status == is_legal(trial->form, trial->word));
  REQUIRE(status ? is_untouched(&out, sizeof out) : is_in_word(trial->form, &out, trial->word));
  if (status)
    return;
  cusass_word again = {0, 0};
  REQUIRE(cusass_classify(&cusass_random, trial->word) == trial->code && out.form == trial->code);
  REQUIRE(!cusass_encode(&out, &again) && word_equal(again, trial->word));
  trial->passed++;
}

/* Without an origin, only an `ambiguous` pattern excuses other rows. */
static void check_encoding_afresh(struct trial *trial) {
  const cusass_form *code = trial->code;
  cusass_word word = word_without(trial->word, code->unprinted.mask);
  trial->word = word = word_or(word, cusass_usual_bits(code, word));
  cusass_instruction in;
  if (code->decode(word, &in))
    return;
  in.origin = (cusass_word){0, 0};
  cusass_word again = {0, 0};
  REQUIRE(!code->encode(&in, &again) && is_in_word(trial->form, &in, again));
  bool is_ambiguous = false;
  for (unsigned i = 0; i < code->ambiguous_count; i++)
    is_ambiguous |= cusass_matches(&code->ambiguous[i], word);
  REQUIRE(is_ambiguous || word_equal(again, word));
  trial->passed += !is_ambiguous;
}

static void change_operand(cusass_operand *operand, uint64_t *random) {
  static const char *const texts[] = {NULL, "", ".ge", ".64", ".6", ".STRONG", "2d", "SR_TID"};
  uint16_t small = (uint16_t)(1U << random_below(random, 16));
  uint16_t *numbers[] = {&operand->reg, &operand->ureg, &operand->outer};
  size_t choice = random_below(random, 9);
  if (choice < COUNT_OF(numbers))
    *numbers[choice] ^= small;
  else if (choice < 5)
    operand->value ^= (int64_t)((uint64_t)1 << random_below(random, choice == 3 ? 64 : 20));
  else if (choice == 5)
    operand->kind = (uint8_t)random_below(random, KINDS);
  else if (choice == 6)
    operand->flags ^= (uint8_t)(small | small >> 8);
  else if (choice == 7)
    operand->text = texts[random_below(random, COUNT_OF(texts))];
  else
    *operand = cusass_default();
}

static void change_something(cusass_instruction *in, uint64_t *random) {
  static const char *const modifiers[] = {"", ".GE", ".ge", "E", ".", ".STRONG", ".1", ".16X8X4"};
  uint8_t *controls[] = {&in->control.stall, &in->control.write_barrier, &in->control.read_barrier,
                         &in->control.wait_mask};
  size_t choice = random_below(random, in->form->slot_count + 4U);
  if (choice <= in->form->slot_count) {
    change_operand(&in->operands[choice], random);
  } else if (choice == in->form->slot_count + 1U) {
    change_operand(&in->guard, random);
  } else if (choice == in->form->slot_count + 2U) {
    *controls[random_below(random, 4)] ^= (uint8_t)(1U << random_below(random, 8));
  } else {
    size_t at = random_below(random, strlen(in->modifiers) + 1);
    snprintf(in->modifiers + at, sizeof in->modifiers - at, "%s",
             modifiers[random_below(random, COUNT_OF(modifiers))]);
  }
}

/* An encoder refuses, or gives a legal word that says all that it was told. */
static void check_changes(struct trial *trial) {
  cusass_instruction decoded;
  if (trial->code->decode(trial->word, &decoded))
    return;
  for (unsigned i = 0; i < 20; i++) {
    cusass_instruction in = decoded;
    in.origin = i % 2 ? in.origin : (cusass_word){0, 0};
    change_something(&in, &trial->random);
    cusass_word word;
    memset(&word, UNTOUCHED, sizeof word);
    if (cusass_encode(&in, &word)) {
      REQUIRE(is_untouched(&word, sizeof word));
    } else {
      REQUIRE(is_legal(trial->form, word) && is_in_word(trial->form, &in, word));
      trial->passed++;
    }
  }
}

START_TEST(holds_for_every_form) {
  static void (*const checks[])(struct trial *) = {check_decoding, check_encoding_afresh,
                                                   check_changes};
  struct document document = random_set_document();
  struct trial trial = {.random = 1};
  for (size_t i = 0; i < document.forms.count; i++) {
    trial.form = &document.forms.items[i];
    trial.code = cusass_find_form(&cusass_random, trial.form->name);
    ck_assert_ptr_nonnull(trial.code);
    for (unsigned k = 0; k < WORDS_A_FORM; k++) {
      const cusass_pattern *fixed = &trial.form->fixed;
      trial.word = word_merge(random_word(&trial.random), fixed->mask, fixed->value);
      checks[_i](&trial);
    }
  }
  ck_assert_uint_gt(trial.passed, 500);
  document_free(&document);
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, holds_for_every_form, 0, 3);
}
