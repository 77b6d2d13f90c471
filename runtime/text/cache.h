/* A cusass_cache is a hash table whose entries are all of one job's kind. When it is full, or is
 * given another job, it starts again empty. */
#ifndef CUSASS_CACHE_H
#define CUSASS_CACHE_H

#include "text.h"

typedef enum cusass_cache_job {
  CUSASS_CACHES_LINES,
  CUSASS_CACHES_FORMAT_1_LINES,
  CUSASS_CACHES_PLAIN_TEXT,
  CUSASS_CACHES_LOSSLESS_TEXT
} cusass_cache_job;

enum {
  /* With a power of two, all entries would start in the same few sets of the processor's cache. */
  CUSASS_CACHE_ENTRY_SIZE = 320,
  /* A search gives up after this many slots, so that no input can make it slow. */
  CUSASS_CACHE_PROBES = 16,
  CUSASS_COMING_WORDS = 8
};

/* What cusass_look_ahead has found. */
typedef struct cusass_coming_word {
  cusass_word word;
  const void *entry; /* or NULL */
} cusass_coming_word;

struct cusass_cache {
  const cusass_set *set;
  cusass_cache_job job;
  size_t count, capacity; /* of entries */
  size_t mask;            /* of an index into `slots`, of which a quarter at most are used */
  uint16_t *slots;        /* 1 + the index of an entry, or 0 */
  unsigned char *entries;
  cusass_coming_word coming[CUSASS_COMING_WORDS]; /* by address */
  uint16_t by_opcode[1 << CUSASS_OPCODE_BITS];    /* like `slots`, for entries that need no hash */
};

CUSASS_INTERNAL void cusass_empty_cache(cusass_cache *cache);

/* Makes the cache fit the job, with room for two more entries. */
static inline void cusass_prepare_cache(cusass_cache *cache, const cusass_set *set,
                                        cusass_cache_job job) {
  if (CUSASS_SELDOM(cache->set != set || cache->job != job || cache->count + 2 > cache->capacity)) {
    cusass_empty_cache(cache);
    cache->set = set;
    cache->job = job;
  }
}

/* The slot that a search for the hash looks at in its turn `probe`. */
static inline uint16_t *cusass_cache_slot(const cusass_cache *cache, uint64_t hash, size_t probe) {
  return &cache->slots[(((hash ^ hash >> 32) * 0x9e3779b97f4a7c15U >> 48) + probe) & cache->mask];
}

static inline void *cusass_cache_entry(const cusass_cache *cache, size_t slot_value) {
  return cache->entries + (slot_value - 1) * CUSASS_CACHE_ENTRY_SIZE;
}

/* Room for an entry, which counts only once cusass_keep_entry has given it a slot. */
static inline void *cusass_next_entry(const cusass_cache *cache) {
  return cusass_cache_entry(cache, cache->count + 1);
}

static inline void cusass_keep_entry(cusass_cache *cache, uint16_t *slot) {
  *slot = (uint16_t)++cache->count;
}

/* Whether an alias's condition holds just where the operand is RZ or URZ. */
static inline bool cusass_asks_for_rz(const cusass_condition *condition, const cusass_slot *slot) {
  return cusass_is_register(slot->kind) && !condition->one_bit && condition->value == CUSASS_RZ;
}

/* The bits that two fields share, or that decide anything else in the word. A number can simply be
 * put in a field that has none of them. */
CUSASS_INTERNAL cusass_word cusass_entangled_bits(const cusass_form *form);

static inline bool cusass_field_meets(const cusass_field *field, cusass_word bits) {
  return cusass_gather(field->pieces, CUSASS_FIELD_PIECES, bits) != 0;
}

#endif
