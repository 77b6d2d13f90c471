#include "cache.h"

enum { MOST_CACHE_SLOTS = 1 << 16, CACHE_LINE_BYTES = 64 };

void cusass_empty_cache(cusass_cache *cache) {
  if (!cache->count)
    return;
  memset(cache->slots, 0, (cache->mask + 1) * sizeof *cache->slots);
  memset(cache->by_opcode, 0, sizeof cache->by_opcode);
  cache->count = 0;
}

cusass_cache *cusass_start_cache(void *memory, size_t size) {
  if (!memory || size < CUSASS_LEAST_CACHE_SIZE)
    return NULL;
  size_t slots = 4;
  while (slots < MOST_CACHE_SLOTS && slots / 3 * CUSASS_CACHE_ENTRY_SIZE < size)
    slots *= 2;
  cusass_cache *cache = memory;
  *cache = (cusass_cache){.mask = slots - 1, .slots = (uint16_t *)(cache + 1)};
  memset(cache->slots, 0, slots * sizeof *cache->slots);
  cache->entries = (unsigned char *)(cache->slots + slots);
  cache->entries += (0 - (uintptr_t)cache->entries) % CACHE_LINE_BYTES;
  size_t room =
      (size - (size_t)(cache->entries - (unsigned char *)memory)) / CUSASS_CACHE_ENTRY_SIZE;
  cache->capacity = room < slots / 4 ? room : slots / 4;
  return cache;
}

bool cusass_part_stands_alone(const cusass_form *form, unsigned operand, unsigned part) {
  const cusass_piece *own = form->slots[operand]->parts[part].pieces;
  cusass_word bits = cusass_scatter(own, CUSASS_FIELD_PIECES, UINT64_MAX);
  uint64_t shared = 0;
  for (unsigned i = 0; i < form->slot_count; i++) {
    const cusass_slot *slot = form->slots[i];
    for (unsigned other = 0; other < CUSASS_PARTS; other++) {
      if (i != operand || other != part)
        shared |= cusass_gather(slot->parts[other].pieces, CUSASS_FIELD_PIECES, bits);
    }
    for (unsigned flag = 0; flag < CUSASS_FLAGS; flag++) {
      cusass_piece bit = {slot->flag_bits[flag], 1};
      shared |= bit.start ? cusass_gather(&bit, 1, bits) : 0;
    }
  }
  for (unsigned i = 0; i < form->table_count; i++)
    shared |= cusass_gather(form->tables[i].pieces, CUSASS_TABLE_PIECES, bits);
  for (unsigned i = 0; i < form->exception_count; i++)
    shared |= cusass_gather(own, CUSASS_FIELD_PIECES, form->exceptions[i].when.mask);
  return !shared;
}
