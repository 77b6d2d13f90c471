#include "words.h"

#include "gen/model/bits.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

void read_words(const char *path, word_list *words) {
  FILE *file = fopen(path, "rb");
  if (!file)
    err(1, "%s", path);
  unsigned char bytes[CUSASS_WORD_BYTES];
  while (fread(bytes, sizeof bytes, 1, file) == 1)
    PUSH(*words, cusass_load(bytes));
  if (ferror(file) || fclose(file) != 0)
    err(1, "%s", path);
}

void write_words(const char *path, const cusass_word *words, size_t count) {
  FILE *file = fopen(path, "wb");
  if (!file)
    err(1, "%s", path);
  for (size_t i = 0; i < count; i++) {
    unsigned char bytes[CUSASS_WORD_BYTES];
    cusass_store(bytes, words[i]);
    if (fwrite(bytes, sizeof bytes, 1, file) != 1)
      err(1, "%s", path);
  }
  if (fclose(file) != 0)
    err(1, "%s", path);
}

static int compare_words(const void *left, const void *right) {
  const cusass_word *a = left;
  const cusass_word *b = right;
  if (a->lo != b->lo)
    return a->lo < b->lo ? -1 : 1;
  return (a->hi > b->hi) - (a->hi < b->hi);
}

void keep_distinct(word_list *words) {
  if (words->count == 0)
    return;
  qsort(words->items, words->count, sizeof *words->items, compare_words);
  size_t kept = 1;
  for (size_t i = 1; i < words->count; i++) {
    if (!word_equal(words->items[i], words->items[kept - 1]))
      words->items[kept++] = words->items[i];
  }
  words->count = kept;
}

bool has_word(const word_list *words, cusass_word word) {
  return words->count && bsearch(&word, words->items, words->count, sizeof word, compare_words);
}

void keep_sample(word_list *words, size_t most) {
  size_t totals[OPCODES] = {0};
  size_t seen[OPCODES] = {0};
  for (size_t i = 0; i < words->count; i++)
    totals[opcode_of(words->items[i])]++;
  size_t kept = 0;
  for (size_t i = 0; i < words->count; i++) {
    size_t opcode = opcode_of(words->items[i]);
    if (seen[opcode]++ * most % totals[opcode] < most)
      words->items[kept++] = words->items[i];
  }
  words->count = kept;
}
