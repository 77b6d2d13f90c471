#include "memo.h"

#include "print.h"

#include <stdlib.h>

enum { ENTRY_BITS = 14, HASHED_BYTES = 32, WARM_UP_LINES = 2048 };

struct entry {
  cusass_word word;
  const char *text;
  size_t length;
};

struct memo {
  struct branch_filter filter;
  size_t lines; /* a short listing would spend more on touching the entries than it saves */
  uint8_t tags[1 << ENTRY_BITS]; /* apart, so that a miss need not wait for its entry */
  struct entry entries[1 << ENTRY_BITS];
};

struct memo *memo_for(struct memo *old, const cusass_set *set) {
  if (old && old->filter.set == set)
    return old;
  free(old);
  struct memo *memo = zeroed(1, sizeof *memo);
  build_branch_filter(&memo->filter, set);
  return memo;
}

/* Of the first and last 32 bytes, which are all of most lines. A loop would be mispredicted. */
static uint64_t hash_text(const char *text, size_t length) {
  const unsigned char *head = (const unsigned char *)text;
  const unsigned char *tail = head + length - HASHED_BYTES;
  uint64_t hash = 0;
#pragma GCC unroll 4
  for (size_t at = 0; at < HASHED_BYTES; at += 8)
    hash = (hash << 7 | hash >> 57) + cusass_load_half(head + at) * 5 +
           cusass_load_half(tail + at) * 0x9e3779b97f4a7c15;
  return (hash ^ hash >> 32) * 0x9e3779b97f4a7c15;
}

bool memo_assemble(struct memo *memo, const char *text, size_t length,
                   const cusass_context *context, cusass_word *word) {
  bool keyed = ++memo->lines > WARM_UP_LINES && length >= HASHED_BYTES && !context->origin;
  uint64_t hash = keyed ? hash_text(text, length) : 0;
  size_t slot = hash >> (64 - ENTRY_BITS);
  uint8_t tag = (uint8_t)(hash >> 32);
  struct entry *entry = &memo->entries[slot];
  if (keyed && memo->tags[slot] == tag && entry->length == length &&
      !memcmp(entry->text, text, length)) {
    *word = entry->word;
    return true;
  }
  if (cusass_assemble(memo->filter.set, text, length, context, word, NULL) ||
      may_branch(&memo->filter, *word))
    return false;
  if (keyed) {
    memo->tags[slot] = tag;
    *entry = (struct entry){*word, text, length};
  }
  return true;
}
