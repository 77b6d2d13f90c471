/* A cache changes no result: lines give what cusass_assemble gives, and words what the formatters
 * give. */
#include "cusass.h"
#include "tests/support/random_forms.h"
#include "tests/support/suite.h"
#include "tools/probe/random.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORDS_PER_FORM = 2, VARIANTS_PER_WORD = 16, PADDING = 256 };

static bool find_label(void *user, const char *name, size_t length, uint64_t *address) {
  (void)user;
  *address = strtoull(name + 1, NULL, 16);
  return name[0] == 'L' && length == strlen(name);
}

static void expect_same(const cusass_set *set, cusass_cache *cache, const char *text, size_t limit,
                        const cusass_context *context) {
  size_t length = 0;
  while (length < limit && text[length] != '\n' && text[length++] != ';')
    continue;
  cusass_word word = {0, 0};
  cusass_assembly cached = {.length = 0};
  cusass_assembly fresh = {.length = 0};
  cusass_diagnostic faults[2] = {{.offset = 0}, {.offset = 0}};
  cusass_status expected = cusass_assemble(set, text, length, context, &word, &faults[0]);
  cusass_status status =
      cusass_assemble_line(set, cache, text, limit, context, &cached, &faults[1]);
  (void)cusass_assemble_line(set, NULL, text, limit, context, &fresh, NULL);
  if (status != expected || cached.word.lo != word.lo || cached.word.hi != word.hi ||
      faults[0].offset != faults[1].offset || (!status && cached.length != length) ||
      cached.form != fresh.form || cached.label_operand != fresh.label_operand ||
      cached.has_control != fresh.has_control)
    ck_abort_msg("%s: the cache changes %.*s", cusass_set_name(set), (int)length, text);
}

static char *put_number(char *out, bool is_hex, uint64_t *random) {
  static const unsigned registers[] = {0, 1, 6, 7, 8, 15, 16, 62, 63, 64, 79, 254, 255, 256, 1000};
  if (!is_hex && random_below(random, 4))
    return out + sprintf(out, "%u", (unsigned)random_below(random, 7));
  if (!is_hex)
    return out + sprintf(out, random_below(random, 8) ? "%u" : "%03u",
                         registers[random_below(random, sizeof registers / sizeof *registers)]);
  unsigned long long power = 1ULL << random_below(random, random_below(random, 2) ? 36 : 8);
  const unsigned long long values[] = {power, power - 1, power - 4, power + 4,
                                       random_below(random, power)};
  return out + sprintf(out, "%llx", values[random_below(random, 5)]);
}

/* Copies the line with some of its numbers changed, and now and then one other byte. */
static size_t vary(const char *text, char *out, uint64_t *random) {
  char *end = out;
  for (const char *at = text; *at;) {
    bool is_hex = at - text > 2 && at[-1] == 'x' && at[-2] == '0';
    bool is_register = at - text > 22 && strchr("RPB", at[-1]) && isdigit((unsigned char)*at);
    if ((is_hex || is_register) && !random_below(random, 3)) {
      at += strspn(at, is_hex ? "0123456789abcdef" : "0123456789");
      end = put_number(end, is_hex, random);
    }
    if (*at)
      *end++ = *at++;
  }
  static const char bytes[] = "0123456789-- ,;.\n!RUPZTYx(\xb0";
  if (end > out && !random_below(random, 3))
    out[random_below(random, random_below(random, 2) ? 30 : (size_t)(end - out))] =
        bytes[random_below(random, sizeof bytes)];
  memset(end, '\n', PADDING);
  return (size_t)(end - out);
}

/* SEED in the environment gives other cases. */
static uint64_t first_seed(void) {
  const char *seed = getenv("SEED");
  return seed ? strtoull(seed, NULL, 10) : 1;
}

/* Compilers' values for the unprinted bits keep braces, which are never cached, out of its text. */
static cusass_word usual_member(const cusass_set *set, const cusass_form *form, uint64_t *random) {
  cusass_word word;
  cusass_instruction instruction;
  if (!random_member(set, form, random, &word) || cusass_decode(set, word, &instruction))
    ck_abort_msg("no word decodes as %s", cusass_form_name(form));
  instruction.origin = (cusass_word){0, 0};
  (void)cusass_encode(&instruction, &word);
  return word;
}

static void check_word(const cusass_set *set, cusass_cache *cache, cusass_word word,
                       uint64_t *random) {
  const cusass_control control = {.stall = 2};
  cusass_context context = {.address = 0x100, .control = &control, .find_label = find_label};
  cusass_instruction instruction;
  char text[CUSASS_TEXT_SIZE];
  char varied[2 * CUSASS_TEXT_SIZE];
  if (cusass_decode(set, word, &instruction))
    ck_abort_msg("an encoded word does not decode");
  size_t length = cusass_format_lossless(set, &instruction, context.address,
                                         random_below(random, 2) ? "L400" : NULL, text);
  expect_same(set, cache, text, length, &context);
  for (unsigned i = 0; i < VARIANTS_PER_WORD; i++) {
    size_t skipped = random_below(random, 4) ? 0 : 22; /* the control prefix */
    length = vary(text, varied, random) + (random_below(random, 2) ? PADDING : 0);
    context.address = 16 * random_below(random, 32);
    context.origin = random_below(random, 8) ? NULL : &word;
    expect_same(set, cache, varied + skipped, length - skipped, &context);
  }
}

START_TEST(every_form_gives_the_same_with_a_cache) {
  const cusass_set *set = cusass_sets[_i];
  void *memory = malloc(CUSASS_CACHE_SIZE / 16);
  cusass_cache *cache = cusass_start_cache(memory, CUSASS_CACHE_SIZE / 16);
  ck_assert_ptr_nonnull(cache);
  uint64_t random = first_seed();
  for (const cusass_form *form = NULL; (form = cusass_next_form(set, form));) {
    for (unsigned i = 0; i < WORDS_PER_FORM; i++)
      check_word(set, cache, usual_member(set, form, &random), &random);
  }
  free(memory);
}

/* Gives one of the word's fields other bits: all zeros, all ones, one bit more or less, or any. */
static cusass_word vary_word(const cusass_form *form, cusass_word word, uint64_t *random) {
  unsigned count = cusass_form_operand_count(form);
  size_t place = count && random_below(random, 4) ? CUSASS_AT_OPERAND + random_below(random, count)
                                                  : random_below(random, CUSASS_AT_OPERAND);
  cusass_word bits = cusass_form_bits(form, (unsigned)place);
  if (place >= CUSASS_AT_OPERAND) {
    const cusass_field *field =
        &form->slots[place - CUSASS_AT_OPERAND]->parts[random_below(random, CUSASS_PARTS)];
    bits = field->width ? cusass_scatter(field->pieces, CUSASS_FIELD_PIECES, UINT64_MAX) : bits;
  }
  const cusass_word values[] = {{0, 0},
                                bits,
                                word_xor(word, word_bit((unsigned)random_below(random, WORD_BITS))),
                                word_deposit((uint64_t)1 << random_below(random, 8), bits),
                                random_word(random),
                                random_word(random)};
  return word_merge(word, bits, values[random_below(random, sizeof values / sizeof *values)]);
}

static void expect_same_text(const cusass_set *set, cusass_cache *const caches[2], cusass_word word,
                             uint64_t address) {
  const char *label = address & 16 ? "L" : NULL;
  char expected[2][CUSASS_TEXT_SIZE];
  char cached[2][CUSASS_TEXT_SIZE];
  cusass_instruction instruction = {.form = NULL};
  (void)cusass_decode(set, word, &instruction);
  bool same = cusass_format(set, &instruction, address, expected[0]) ==
              cusass_disassemble(set, caches[0], word, address, cached[0]);
  same &= cusass_format_lossless(set, &instruction, address, label, expected[1]) ==
          cusass_disassemble_lossless(set, caches[1], word, address, label, cached[1]);
  for (size_t i = 0; i < 2; i++) {
    if (!same || strcmp(expected[i], cached[i]) != 0)
      ck_abort_msg("%s: the cache changes\n%.300s\n%.300s", cusass_set_name(set), expected[i],
                   cached[i]);
  }
}

START_TEST(every_form_has_the_same_text_with_a_cache) {
  const cusass_set *set = cusass_sets[_i];
  void *memory[] = {malloc(CUSASS_CACHE_SIZE / 8), malloc(CUSASS_CACHE_SIZE / 8)};
  cusass_cache *const caches[] = {cusass_start_cache(memory[0], CUSASS_CACHE_SIZE / 8),
                                  cusass_start_cache(memory[1], CUSASS_CACHE_SIZE / 8)};
  ck_assert(caches[0] && caches[1]);
  uint64_t random = first_seed();
  for (const cusass_form *form = NULL; (form = cusass_next_form(set, form));) {
    cusass_word word = usual_member(set, form, &random);
    for (unsigned i = 0; i < 2 * VARIANTS_PER_WORD; i++) {
      cusass_word varied = vary_word(form, word, &random);
      uint64_t address = 16 * random_below(&random, 32);
      /* A hint may be right, wrong or missing. */
      cusass_look_ahead(caches[i % 2], random_below(&random, 2) ? varied : word, address);
      expect_same_text(set, caches, varied, address);
      word = cusass_classify(set, varied) == form && !random_below(&random, 4) ? varied : word;
    }
  }
  free(memory[0]);
  free(memory[1]);
}

/* In each pair, the second line has the first's shape and needs more than its numbers put in. */
static const char *const pairs[][2] = {
    {"IMAD.SHL.U32 R0, R1, 0x4, RZ", "IMAD.SHL.U32 R0, R1, 0x6, RZ"},
    {"IMAD.IADD R0, R1, 0x1, R2", "IMAD.IADD R0, R1, 0x2, R2"},
    {"IMAD.IADD R0, R1, 0x1, R2", "IMAD.IADD R0, R1, 0x1, R255"},
    {"IMAD.MOV R0, R1, 0x0, R2", "IMAD.MOV R0, R1, 0x5, R2"},
    {"IMAD.WIDE R0, R1, 0x4, R2", "IMAD.WIDE R0, R1, 0x80000000, R2"},
    {"LDC R0, c[0x3][R2+0x10]", "LDC R0, c[0x3][R2+0xfa00]"},
    {"ULDC UR4, c[0x3][0x10]", "ULDC UR4, c[0x3][0xfa00]"},
    {"UMOV UR4, UR5", "UMOV UR4, UR63"},
    {"@UP0 UMOV UR4, UR5", "@P0 UMOV UR4, UR5"},
    {"MOV R0, RZ", "MOV R0, R5Z"},
    {"BRA 4096", "BRA 4096"},
    {"BRA L400", "BRA L400"},
    {"MOV R0, `(L400)", "MOV R0, `(missing)"},
    {"MOV R0, 010", "MOV R1, 010"}};

START_TEST(like_shapes_are_told_apart) {
  const cusass_set *set = cusass_find_set("sm90a");
  const cusass_control control = {.stall = 2};
  cusass_context context = {.control = &control, .find_label = find_label};
  void *memory = malloc(CUSASS_LEAST_CACHE_SIZE);
  cusass_cache *cache = cusass_start_cache(memory, CUSASS_LEAST_CACHE_SIZE);
  cusass_assembly first;
  ck_assert(set && cache);
  ck_assert(!cusass_assemble_line(set, cache, pairs[_i][0], strlen(pairs[_i][0]), &context, &first,
                                  NULL));
  context.address = 0x100;
  expect_same(set, cache, pairs[_i][1], strlen(pairs[_i][1]), &context);
  context.is_format_1 = true;
  expect_same(set, cache, pairs[_i][1], strlen(pairs[_i][1]), &context);
  free(memory);
}

START_TEST(a_line_tells_its_end_its_label_and_its_control) {
  static const char text[] = "@P0 BRA `(L400) ; // on\nEXIT";
  const cusass_control control = {.stall = 5};
  const cusass_context context = {.control = &control, .find_label = find_label};
  void *memory = malloc(CUSASS_CACHE_SIZE);
  cusass_cache *cache = cusass_start_cache(memory, CUSASS_CACHE_SIZE);
  for (int pass = 0; pass < 2; pass++) {
    cusass_assembly line;
    ck_assert(!cusass_assemble_line(cusass_find_set("sm90a"), cache, text, sizeof text - 1,
                                    &context, &line, NULL));
    ck_assert_str_eq(text + line.length, " // on\nEXIT");
    ck_assert_int_eq(line.label_operand, cusass_form_facts(line.form)->target_operand);
    ck_assert(!line.has_control);
  }
  ck_assert_ptr_null(cusass_start_cache(memory, CUSASS_LEAST_CACHE_SIZE - 1));
  free(memory);
}

void add_tests(TCase *tests) {
  int sets = 0;
  while (cusass_sets[sets])
    sets++;
  tcase_add_loop_test(tests, every_form_gives_the_same_with_a_cache, 0, sets);
  tcase_add_loop_test(tests, every_form_has_the_same_text_with_a_cache, 0, sets);
  tcase_add_loop_test(tests, like_shapes_are_told_apart, 0, sizeof pairs / sizeof *pairs);
  tcase_add_test(tests, a_line_tells_its_end_its_label_and_its_control);
}
