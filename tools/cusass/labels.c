#include "labels.h"

#include <stdlib.h>

enum { FETCHED_AHEAD = 8 };

#define PLACE_BITS (((uint64_t)1 << 40) - 1)
_Static_assert(MAX_FILE_BYTES < PLACE_BITS, "a listing has fewer labels than bytes");

static uint64_t hash_name(const char *name, size_t length) {
  uint64_t hash = 0xcbf29ce484222325; /* FNV-1a */
  for (size_t i = 0; i < length; i++)
    hash = (hash ^ (unsigned char)name[i]) * 0x100000001b3;
  return (hash ^ hash >> 32) * 0x9e3779b97f4a7c15;
}

void labels_add(struct labels *labels, const char *name, size_t length, struct label where) {
  where.name = labels->names.size;
  where.length = length;
  where.hash = hash_name(name, length);
  APPEND(labels->list, where);
  buffer_add(&labels->names, name, length);
}

static uint64_t *entry_at(const struct labels *labels, uint64_t position) {
  return &labels->table.items[position & (labels->table.count - 1)];
}

static const struct label *label_of(const struct labels *labels, uint64_t entry) {
  return entry ? &labels->list.items[(entry & PLACE_BITS) - 1] : NULL;
}

/* From `position` on, the first entry that is empty or has the top of this hash. */
static uint64_t *likely_entry(const struct labels *labels, uint64_t position, uint64_t hash) {
  while (*entry_at(labels, position) && (*entry_at(labels, position) ^ hash) > PLACE_BITS)
    position++;
  return entry_at(labels, position);
}

/* The table's entry for a name, or the empty one where it belongs. */
static uint64_t *find_entry(const struct labels *labels, const char *name, size_t length,
                            uint64_t hash) {
  for (uint64_t position = hash;;) {
    uint64_t *entry = likely_entry(labels, position, hash);
    const struct label *label = label_of(labels, *entry);
    if (!label ||
        (label->length == length && !memcmp(labels->names.data + label->name, name, length)))
      return entry;
    position = (uint64_t)(entry - labels->table.items) + 1;
  }
}

void labels_index(struct labels *labels,
                  void (*repeated)(void *state, const struct label *first,
                                   const struct label *again),
                  void *state) {
  size_t size = 1;
  while (size <= 2 * labels->list.count)
    size *= 2;
  labels->table.items =
      with_room(labels->table.items, &labels->table.capacity, size, sizeof(uint64_t));
  labels->table.count = size;
  memset(labels->table.items, 0, size * sizeof(uint64_t));
  for (size_t i = 0; i < labels->list.count; i++) {
    const struct label *label = &labels->list.items[i];
    if (i + FETCHED_AHEAD < labels->list.count)
      __builtin_prefetch(entry_at(labels, label[FETCHED_AHEAD].hash));
    uint64_t *entry =
        find_entry(labels, labels->names.data + label->name, label->length, label->hash);
    if (*entry)
      repeated(state, label_of(labels, *entry), label);
    else
      *entry = (label->hash & ~PLACE_BITS) | (i + 1);
  }
}

const struct label *labels_find(const struct labels *labels, const char *name, size_t length) {
  return label_of(labels, *find_entry(labels, name, length, hash_name(name, length)));
}

/* A search loads an entry, its label and that one's name. Each call takes three searches a step. */
void labels_expect(struct labels *labels, const char *name, size_t length) {
  uint64_t *expected = labels->expected;
  memmove(expected + 1, expected, (LABELS_EXPECTED - 1) * sizeof *expected);
  expected[0] = hash_name(name, length);
  __builtin_prefetch(entry_at(labels, expected[0]));
  __builtin_prefetch(label_of(labels, *likely_entry(labels, expected[1], expected[1])));
  const struct label *label = label_of(labels, *likely_entry(labels, expected[2], expected[2]));
  if (label)
    __builtin_prefetch(labels->names.data + label->name);
}

void labels_clear(struct labels *labels) {
  labels->list.count = labels->names.size = 0;
}

void labels_free(struct labels *labels) {
  free(labels->list.items);
  free(labels->names.data);
  free(labels->table.items);
}
