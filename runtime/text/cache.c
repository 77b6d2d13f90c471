#include "cache.h"

enum { MOST_CACHE_SLOTS = 1 << 16, CACHE_LINE_BYTES = 64 };

void cusass_empty_cache(cusass_cache *cache) {
  if (!cache->count)
    return;
  memset(cache->slots, 0, (cache->mask + 1) * sizeof *cache->slots);
  memset(cache->coming, 0, sizeof cache->coming);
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

static void add_pieces_to(cusass_word *bits, const cusass_piece *pieces, unsigned count) {
  cusass_word more = cusass_scatter(pieces, count, UINT64_MAX);
  *bits = (cusass_word){bits->lo | more.lo, bits->hi | more.hi};
}

cusass_word cusass_entangled_bits(const cusass_form *form) {
  cusass_word seen = {0, 0};
  cusass_word found = {0, 0};
  for (unsigned i = 0; i < form->slot_count; i++) {
    const cusass_slot *slot = form->slots[i];
    for (const cusass_field *field = slot->parts; field < slot->parts + CUSASS_PARTS; field++) {
      cusass_word bits = cusass_scatter(field->pieces, CUSASS_FIELD_PIECES, UINT64_MAX);
      found = (cusass_word){found.lo | (seen.lo & bits.lo), found.hi | (seen.hi & bits.hi)};
      seen = (cusass_word){seen.lo | bits.lo, seen.hi | bits.hi};
    }
    for (unsigned flag = 0; flag < CUSASS_FLAGS; flag++)
      add_pieces_to(&found, &(cusass_piece){slot->flag_bits[flag], 1}, slot->flag_bits[flag] != 0);
  }
  for (unsigned i = 0; i < form->table_count; i++)
    add_pieces_to(&found, form->tables[i].pieces, CUSASS_TABLE_PIECES);
  for (unsigned i = 0; i < form->exception_count; i++) {
    found.lo |= form->exceptions[i].when.mask.lo;
    found.hi |= form->exceptions[i].when.mask.hi;
  }
  return found;
}
