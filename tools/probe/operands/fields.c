/* Finds where a form keeps its operands' numbers, by flipping each bit of one word. */
#include "gen/emit/interpret.h"
#include "operands.h"
#include "tools/probe/enumerate/enumerate.h"

#include <stdlib.h>

enum { REFILLS = 3, REFILL_CANDIDATES = 32, OPERAND_SCORE = 100 };

static int at_most(int value, int limit) {
  return value < limit ? value : limit;
}

/* Scores a value by its distance from RZ, PT, zero and a full mask. An operand may go unprinted
 * at those, so flipping one bit should not reach them. */
static int value_score(const cusass_operand *operand, unsigned part) {
  uint64_t value = (uint64_t)part_value(operand, part);
  int ones = __builtin_popcountll(value);
  if (operand->kind == CUSASS_FLOAT)
    return value << 1 && (value & ~CUSASS_SIGN_BIT) < CUSASS_INFINITY_BITS ? 8 : 0;
  if (operand->kind == CUSASS_P || operand->kind == CUSASS_UP)
    return ones < 2 ? 8 : 0;
  if (part != CUSASS_PART_VALUE)
    return __builtin_popcountll(value & 63) < 5 ? 8 : 0;
  return 3 * at_most(ones, 2) + 2 * (value > 15 || ones < 3);
}

static int penalty(const struct reading *reading) {
  int missing = 0;
  for (unsigned i = 0; i < reading->count; i++) {
    for (unsigned part = 0; part < CUSASS_PARTS; part++) {
      if (reading->tokens[i].parts >> part & 1)
        missing += 8 - value_score(&reading->tokens[i].operand, part);
    }
  }
  return missing;
}

int base_score(const struct reading *reading) {
  return OPERAND_SCORE * (int)strlen(reading->signature) - penalty(reading);
}

/* Asks about the base with each bit flipped. It also asks about the base itself at two
 * addresses, because the operands that differ between those are branch targets. */
static bool read_flips(struct study *study, struct reading flips[WORD_BITS]) {
  cusass_word words[WORD_BITS + 2] = {study->base, study->base};
  cusass_word bits = word_or(body_bits, guard_bits);
  size_t count = 2;
  FOR_EACH_BIT(bit, bits)
    words[count++] = word_xor(study->base, word_bit(bit));
  const struct answer *answers = ask(words, count);
  struct reading again;
  if (!read_answer(&answers[0], 0, &study->reading) || !read_answer(&answers[1], 0, &again))
    return false;
  study->relative = 0;
  for (unsigned i = 0; i < study->reading.count; i++)
    study->relative |= (unsigned)!same_numbers(&study->reading.tokens[i], &again.tokens[i]) << i;
  read_answer(&answers[0], study->relative, &study->reading);
  count = 2;
  FOR_EACH_BIT(bit, bits) {
    read_answer(&answers[count++], study->relative, &flips[bit]);
  }
  return true;
}

static bool changes_only_numbers(const struct reading *base, const struct reading *flip) {
  if (flip->signature != base->signature || flip->modifiers != base->modifiers ||
      flip->guard.kind != base->guard.kind)
    return false;
  bool changed = false;
  for (unsigned i = 0; i < base->count; i++) {
    const cusass_token *before = &base->tokens[i];
    const cusass_token *after = &flip->tokens[i];
    if (before->operand.flags != after->operand.flags ||
        before->operand.text != after->operand.text || before->style != after->style)
      return false;
    changed |= !same_numbers(before, after);
  }
  return changed;
}

/* Returns the bits of optional operands that the base leaves unprinted. Such an operand appears
 * when any of several bits is flipped. If only one bit makes it appear, that bit selects another
 * form. */
static cusass_word revealing_bits(const struct reading *base, const struct reading *flips) {
  cusass_word bits = {0, 0};
  FOR_EACH_BIT(bit, body_bits) {
    const struct reading *flip = &flips[bit];
    if (flip->mnemonic != base->mnemonic || flip->modifiers != base->modifiers ||
        strlen(flip->signature) <= strlen(base->signature))
      continue;
    FOR_EACH_BIT(other, body_bits) {
      if (other != bit && flips[other].signature == flip->signature &&
          flips[other].modifiers == flip->modifiers)
        bits = word_or(bits, word_bit(bit));
    }
  }
  return bits;
}

/* Moves the base to a better word that differs in `bits` alone, if it finds one. */
static bool refill(struct study *study, cusass_word bits) {
  cusass_word words[REFILL_CANDIDATES];
  for (size_t i = 0; i < REFILL_CANDIDATES; i++) {
    cusass_word filling = random_word(&study->random);
    filling = i % 4 ? word_and(filling, random_word(&study->random)) : filling;
    words[i] = word_merge(study->base, bits,
                          i % 8 == 1 ? (cusass_word){~filling.lo, ~filling.hi} : filling);
  }
  const struct answer *answers = ask(words, REFILL_CANDIDATES);
  int before = base_score(&study->reading);
  int best = before;
  for (size_t i = 0; i < REFILL_CANDIDATES; i++) {
    struct reading reading;
    if (read_answer(&answers[i], study->relative, &reading) &&
        reading.mnemonic == study->reading.mnemonic &&
        reading.modifiers == study->reading.modifiers && base_score(&reading) > best) {
      best = base_score(&reading);
      study->base = words[i];
    }
  }
  return best > before;
}

static cusass_word number_bits(const struct study *study, const struct reading *flips) {
  cusass_word bits = {0, 0};
  FOR_EACH_BIT(bit, body_bits) {
    if (!word_has(study->held, bit) && changes_only_numbers(&study->reading, &flips[bit]))
      bits = word_or(bits, word_bit(bit));
  }
  return bits;
}

/* nvdisasm shows no NaN's payload, and before release 13 not always its quiet bit. */
static bool same_float(int64_t a, int64_t b) {
  return a == b || (cusass_is_nan((uint64_t)a) && cusass_is_nan((uint64_t)b) &&
                    !((uint64_t)(a ^ b) & CUSASS_SIGN_BIT));
}

static bool fit_float(struct study *study, const struct reading *flips, unsigned index,
                      cusass_word bits) {
  cusass_slot *slot = &study->form.slots[index];
  cusass_field *field = &slot->parts[CUSASS_PART_VALUE];
  field->width = (uint8_t)word_count(bits);
  if (field->width > 64 || !word_pieces(bits, field->pieces, CUSASS_FIELD_PIECES))
    return false;
  for (field->exponent_bits = 11; field->exponent_bits > 1; field->exponent_bits--) {
    bool fits =
        field->exponent_bits + 1 < field->width && field->width - field->exponent_bits <= 53;
    FOR_EACH_BIT(bit, bits) {
      cusass_word word = word_xor(study->base, word_bit(bit));
      fits = fits && same_float(field_value(slot, CUSASS_PART_VALUE, word),
                                flips[bit].tokens[index].operand.value);
    }
    if (fits)
      return true;
  }
  return false;
}

/* For each power of two, the bit whose flip changes the value by that much (or 0), and the sign
 * of the change. */
struct weights {
  uint8_t bit[65];
  bool negative[65];
};

static struct weights weigh(const struct study *study, const struct reading *flips, unsigned index,
                            unsigned part, cusass_word bits) {
  struct weights weights = {{0}, {false}};
  uint64_t before = (uint64_t)part_value(&study->reading.tokens[index].operand, part);
  FOR_EACH_BIT(bit, bits) {
    uint64_t after = (uint64_t)part_value(&flips[bit].tokens[index].operand, part);
    uint64_t weight = word_has(study->base, bit) ? before - after : after - before;
    bool negative = weight >> 63;
    weight = negative ? 0 - weight : weight;
    if (weight & (weight - 1))
      continue;
    unsigned power = (unsigned)__builtin_ctzll(weight);
    weights.bit[power] = (uint8_t)bit;
    weights.negative[power] = negative;
  }
  return weights;
}

/* Makes a field of the lowest run of bits whose weights are consecutive powers of two. Other
 * bits keep the base's values, and their weight becomes part of the bias. */
static bool fit_integer(struct study *study, const struct reading *flips, unsigned index,
                        unsigned part, cusass_word bits) {
  struct weights weights = weigh(study, flips, index, part, bits);
  cusass_slot *slot = &study->form.slots[index];
  cusass_field *field = &slot->parts[part];
  unsigned power = 0;
  while (power < 64 && !weights.bit[power])
    power++;
  field->shift = (uint8_t)(power % 64);
  bool inverted = weights.negative[power];
  field->traits |= inverted ? CUSASS_FIELD_INVERTED : 0;
  for (; weights.bit[power] && !(field->traits & CUSASS_FIELD_SIGNED); power++) {
    if (!pieces_append(field->pieces, CUSASS_FIELD_PIECES, weights.bit[power]))
      return false;
    field->width++;
    field->traits |= weights.negative[power] != inverted ? CUSASS_FIELD_SIGNED : 0;
  }
  const cusass_token *token = &study->reading.tokens[index];
  /* In 64 bits, the top bit's weight is the same with either sign, so only the text tells. */
  if (field->width == 64) {
    bool is_signed = token->notation != CUSASS_WRITTEN_HUGE &&
                     flips[weights.bit[63]].tokens[index].notation != CUSASS_WRITTEN_HUGE;
    field->traits = (uint8_t)(CUSASS_FIELD_PRESENT | (is_signed ? CUSASS_FIELD_SIGNED : 0));
  }
  int64_t bias = (int64_t)((uint64_t)part_value(&token->operand, part) -
                           (uint64_t)field_value(slot, part, study->base));
  field->bias = (int32_t)bias;
  return field->bias == bias;
}

static bool fit_slot(struct study *study, const struct reading *flips, unsigned index,
                     cusass_word numbers) {
  const cusass_token *token = &study->reading.tokens[index];
  cusass_slot *slot = &study->form.slots[index];
  memset(slot, 0, sizeof *slot);
  slot->kind = token->operand.kind;
  slot->style = token->style & (CUSASS_STYLE_NO_COMMA | CUSASS_STYLE_SPACED);
  for (unsigned part = 0; part < CUSASS_PARTS; part++) {
    if (!(token->parts >> part & 1))
      continue;
    cusass_word bits = {0, 0};
    FOR_EACH_BIT(bit, numbers) {
      if (part_value(&flips[bit].tokens[index].operand, part) != part_value(&token->operand, part))
        bits = word_or(bits, word_bit(bit));
    }
    slot->parts[part].traits = CUSASS_FIELD_PRESENT;
    if (slot->kind == CUSASS_FLOAT ? !fit_float(study, flips, index, bits)
                                   : !fit_integer(study, flips, index, part, bits))
      return false;
  }
  study->field_bits = word_or(study->field_bits, slot_bits(slot));
  return true;
}

/* Excludes the words in which a following register runs past the last one. nvdisasm prints them,
 * but they name no real register. */
static void exclude_overflows(struct study *study, const cusass_field *field) {
  if (!is_following_register(field))
    return;
  cusass_word bits = field_bits(field);
  size_t count = (size_t)1 << field->width;
  uint8_t *verdicts = allocate(count, 1);
  for (size_t raw = 0; raw < count; raw++)
    verdicts[raw] = raw + (size_t)field->bias < count - 1 ? KEEP : EXCLUDE;
  exclude_values(study, bits, verdicts);
  free(verdicts);
}

static void start_clusters(struct study *study, const struct reading *flips) {
  cusass_word bits = word_without(word_or(body_bits, guard_bits), study->field_bits);
  FOR_EACH_BIT(bit, bits) {
    struct cell *cells = allocate(2, sizeof *cells);
    bool set = word_has(study->base, bit);
    read_cell(study, &study->reading, &cells[set]);
    if (!read_cell(study, &flips[bit], &cells[!set]))
      add_new_seed(study, word_xor(study->base, word_bit(bit)), &flips[bit]);
    PUSH(study->clusters, (struct cluster){word_bit(bit), cells, NULL});
  }
}

static bool fit_fields(struct study *study, const struct reading *flips) {
  struct form *form = &study->form;
  snprintf(form->mnemonic, sizeof form->mnemonic, "%s", study->reading.mnemonic);
  form->guard = (cusass_kind)study->reading.guard.kind;
  form->slot_count = study->reading.count;
  study->field_bits = form->guard ? word_or(control_bits, guard_bits) : control_bits;
  cusass_word numbers = number_bits(study, flips);
  for (unsigned i = 0; i < form->slot_count; i++) {
    if (!fit_slot(study, flips, i, numbers))
      return false;
    for (unsigned part = 0; part < CUSASS_PART_VALUE; part++)
      exclude_overflows(study, &form->slots[i].parts[part]);
  }
  start_clusters(study, flips);
  return true;
}

bool find_fields(struct study *study, bool reveal) {
  struct reading *flips = allocate(WORD_BITS, sizeof *flips);
  study->base = word_without(study->seed.word, guard_bits);
  bool legal = read_flips(study, flips);
  for (int pass = 0; legal && pass < REFILLS; pass++) {
    cusass_word hidden =
        word_without(revealing_bits(&study->reading, flips), reveal ? study->held : body_bits);
    if ((!word_any(hidden) && !penalty(&study->reading)) ||
        !refill(study, word_or(hidden, number_bits(study, flips))))
      break;
    legal = read_flips(study, flips);
  }
  if (!legal || !fit_fields(study, flips))
    study->failure = legal ? "an operand's bits have no plain weights" : "it refuses the guard P0";
  free(flips);
  return !study->failure;
}
