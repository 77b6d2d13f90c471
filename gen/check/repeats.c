#include "repeats.h"

#include "cusass_codec.h"
#include "gen/model/bits.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_JOINT_BITS = 16 };

/* One legal value of the joint bits. */
struct reading {
  uint64_t text_hash;
  uint16_t rows[MAX_TABLES]; /* in the order of the encoder's search */
  uint32_t value;
  bool repeats;
};

static uint64_t hash_row(uint64_t hash, const cusass_row *row) {
  for (unsigned i = 0; i <= row->length; i++)
    hash = (hash ^ (unsigned char)cusass_fold_case(row->text[i]) ^ (uint64_t)row->flags << 8) *
           0x100000001b3U;
  return hash;
}

static int compare_readings(const void *a, const void *b) {
  const struct reading *left = a;
  const struct reading *right = b;
  if (left->text_hash != right->text_hash)
    return left->text_hash < right->text_hash ? -1 : 1;
  for (unsigned i = 0; i < MAX_TABLES; i++) {
    if (left->rows[i] != right->rows[i])
      return left->rows[i] - right->rows[i];
  }
  return 0;
}

static bool is_illegal(const struct form *form, cusass_word bits, uint32_t value) {
  cusass_pattern known = {word_or(form->fixed.mask, bits),
                          word_or(form->fixed.value, word_deposit(value, bits))};
  for (size_t i = 0; i < form->illegal.count; i++) {
    if (pattern_covers(&form->illegal.items[i], &known))
      return true;
  }
  return false;
}

/* Keeps the readings for which the table has a row, and returns how many. */
static size_t read_table(const struct form *form, size_t index, cusass_word bits,
                         struct reading *readings, size_t count) {
  const struct table *table = &form->tables.items[index];
  cusass_word own = {word_extract(table->bits, bits), 0};
  bool is_whole = word_equal(table->bits, bits);
  uint16_t *numbers = allocate((size_t)1 << word_count(own), sizeof *numbers);
  for (size_t i = 0; i < table->rows.count; i++)
    numbers[table->rows.items[i].value] = (uint16_t)(i + 1);
  size_t kept = 0;
  for (size_t i = 0; i < count; i++) {
    uint64_t value = readings[i].value;
    uint16_t number = numbers[is_whole ? value : word_extract((cusass_word){value, 0}, own)];
    if (!number)
      continue;
    readings[kept] = readings[i];
    readings[kept].rows[index] = number;
    readings[kept].text_hash = hash_row(readings[i].text_hash, &table->rows.items[number - 1]);
    kept++;
  }
  free(numbers);
  return kept;
}

static bool only_repeats(const struct reading *readings, size_t count, uint32_t mask,
                         uint32_t value) {
  for (size_t i = 0; i < count; i++) {
    if (!readings[i].repeats && !((readings[i].value ^ value) & mask))
      return false;
  }
  return true;
}

/* Drops from each repeat's pattern every bit that it does not need, so that few patterns remain. */
static void cover_repeats(struct ambiguity *ambiguity, cusass_word bits,
                          const struct reading *readings, size_t count) {
  bool *covered = allocate(count, sizeof *covered);
  for (size_t i = 0; i < count; i++) {
    if (!readings[i].repeats || covered[i])
      continue;
    if (!take_steps(ambiguity, count))
      break;
    uint32_t value = readings[i].value;
    uint32_t mask = (1U << word_count(bits)) - 1;
    for (uint32_t bit = 1; bit <= mask; bit <<= 1)
      mask &= only_repeats(readings, count, mask & ~bit, value) ? ~bit : ~0U;
    for (size_t k = i; k < count; k++)
      covered[k] |= !((readings[k].value ^ value) & mask);
    ambiguity_add(ambiguity,
                  (cusass_pattern){word_deposit(mask, bits), word_deposit(value & mask, bits)});
  }
  free(covered);
}

static void add_joint_repeats(struct ambiguity *ambiguity, const struct form *form,
                              cusass_word bits) {
  if (word_count(bits) > MOST_JOINT_BITS) {
    ambiguity_add(ambiguity, (cusass_pattern){{0, 0}, {0, 0}});
    return;
  }
  size_t count = 0;
  struct reading *readings = allocate((size_t)1 << word_count(bits), sizeof *readings);
  for (uint32_t value = 0; value < 1U << word_count(bits); value++) {
    if (!form->illegal.count || !is_illegal(form, bits, value))
      readings[count++] = (struct reading){.text_hash = 1, .value = value};
  }
  for (size_t i = 0; i < form->tables.count; i++) {
    if (word_meets(form->tables.items[i].bits, bits))
      count = read_table(form, i, bits, readings, count);
  }
  qsort(readings, count, sizeof *readings, compare_readings);
  for (size_t i = 1; i < count; i++)
    readings[i].repeats = readings[i].text_hash == readings[i - 1].text_hash;
  cover_repeats(ambiguity, bits, readings, count);
  free(readings);
}

void add_repeated_rows(struct ambiguity *ambiguity, const struct form *form) {
  cusass_word done = {0, 0};
  for (size_t i = 0; i < form->tables.count; i++) {
    cusass_word bits = word_without(form->tables.items[i].bits, done);
    if (!word_any(bits))
      continue;
    for (size_t pass = i; pass < form->tables.count; pass++) {
      for (size_t k = i; k < form->tables.count; k++) {
        if (word_meets(form->tables.items[k].bits, bits))
          bits = word_or(bits, form->tables.items[k].bits);
      }
    }
    add_joint_repeats(ambiguity, form, bits);
    done = word_or(done, bits);
  }
}
