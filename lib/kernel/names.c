#include "names.h"

#include <stdlib.h>
#include <string.h>

/* Mangled names run to thousands of bytes, so this takes eight at a time. */
static uint32_t hash_of_name(const char *name, size_t length) {
  const uint64_t multiplier = 0x9e3779b97f4a7c15U;
  uint64_t hash = length;
  size_t at = 0;
  for (; at + 8 <= length; at += 8)
    hash = ((hash ^ hash >> 32) + cusass_load_half((const unsigned char *)name + at)) * multiplier;
  for (; at < length; at++)
    hash = ((hash ^ hash >> 32) + (unsigned char)name[at]) * multiplier;
  return (uint32_t)(hash >> 32);
}

/* The name's slot, or the empty one where it belongs. */
static struct name_slot *slot_of_name(const struct name_table *table, const char *name,
                                      size_t length, uint32_t hash) {
  for (size_t at = hash;; at++) {
    struct name_slot *slot = &table->slots[at & (table->capacity - 1)];
    if (!slot->name ||
        (slot->hash == hash && strlen(slot->name) == length && !memcmp(slot->name, name, length)))
      return slot;
  }
}

static bool grow_name_table(struct name_table *table) {
  size_t capacity = table->capacity ? 2 * table->capacity : 16;
  struct name_slot *slots = calloc(capacity, sizeof *slots);
  if (!slots)
    return false;
  for (size_t i = 0; i < table->capacity; i++) {
    size_t at = table->slots[i].hash;
    while (table->slots[i].name && slots[at & (capacity - 1)].name)
      at++;
    if (table->slots[i].name)
      slots[at & (capacity - 1)] = table->slots[i];
  }
  free(table->slots);
  table->slots = slots;
  table->capacity = capacity;
  return true;
}

uint32_t name_table_find(const struct name_table *table, const char *name, size_t length) {
  return table->count ? slot_of_name(table, name, length, hash_of_name(name, length))->value : 0;
}

uint32_t *name_table_value(struct name_table *table, const char *name) {
  if (2 * table->count >= table->capacity && !grow_name_table(table))
    return NULL;
  size_t length = strlen(name);
  uint32_t hash = hash_of_name(name, length);
  struct name_slot *slot = slot_of_name(table, name, length, hash);
  if (!slot->name) {
    *slot = (struct name_slot){name, hash, 0};
    table->count++;
  }
  return &slot->value;
}
