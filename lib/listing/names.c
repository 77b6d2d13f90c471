#include "names.h"

#include <stdlib.h>

enum { FIRST_BUCKETS = 64 };

/* Most labels end in a rising number. The last digits are added rather than mixed in, so that a
 * long listing finds neighbouring labels in buckets that are still in the cache. */
static uint32_t hash_name(uint32_t scope, struct name name) {
  size_t stem = name.length;
  uint32_t number = 0;
  for (uint32_t unit = 1; unit < 1000 && stem && (unsigned)(name.text[stem - 1] - '0') < 10;
       unit *= 10)
    number += unit * (uint32_t)(name.text[--stem] - '0');
  uint64_t hash = 0xcbf29ce484222325 + scope * (uint64_t)0x9e3779b97f4a7c15; /* FNV-1a */
  for (size_t i = 0; i < stem; i++)
    hash = (hash ^ (unsigned char)name.text[i]) * 0x100000001b3;
  return (uint32_t)(hash ^ hash >> 29) + number;
}

static uint32_t *bucket_of(const struct names *names, uint32_t hash) {
  return &names->buckets.items[hash & (names->buckets.count - 1)];
}

static struct name_entry *find_entry(const struct names *names, uint32_t scope, struct name name,
                                     uint32_t hash) {
  for (uint32_t next = names->buckets.count ? *bucket_of(names, hash) : 0; next;) {
    struct name_entry *entry = &names->entries.items[next - 1];
    if (entry->hash == hash && entry->scope == scope && entry->length == name.length &&
        !memcmp(buffer_string(&names->text) + entry->start, name.text, name.length))
      return entry;
    next = entry->next;
  }
  return NULL;
}

uint32_t names_find(const struct names *names, uint32_t scope, struct name name) {
  const struct name_entry *entry =
      names->entries.count ? find_entry(names, scope, name, hash_name(scope, name)) : NULL;
  return entry ? entry->value : 0;
}

static void link_entry(struct names *names, size_t index) {
  struct name_entry *entry = &names->entries.items[index];
  entry->next = *bucket_of(names, entry->hash);
  *bucket_of(names, entry->hash) = (uint32_t)index + 1;
}

static bool grow_buckets(struct names *names) {
  size_t count = names->buckets.count ? 4 * names->buckets.count : FIRST_BUCKETS;
  if (!RESERVE(names->buckets, count))
    return false;
  names->buckets.count = count;
  memset(names->buckets.items, 0, count * sizeof *names->buckets.items);
  for (size_t i = 0; i < names->entries.count; i++)
    link_entry(names, i);
  return true;
}

uint32_t *names_add(struct names *names, uint32_t scope, struct name name) {
  uint32_t hash = hash_name(scope, name);
  struct name_entry *found = find_entry(names, scope, name, hash);
  if (found)
    return &found->value;
  struct name_entry entry = {names->text.size, (uint32_t)name.length, scope, hash, 0, 0};
  buffer_add(&names->text, name.text, name.length);
  if (names->text.failed || names->entries.count >= UINT32_MAX - 1 ||
      (names->entries.count >= names->buckets.count && !grow_buckets(names)) ||
      !APPEND(names->entries, entry))
    return NULL;
  link_entry(names, names->entries.count - 1);
  return &names->entries.items[names->entries.count - 1].value;
}

struct name names_at(const struct names *names, size_t entry) {
  return (struct name){buffer_string(&names->text) + names->entries.items[entry].start,
                       names->entries.items[entry].length};
}

void names_clear(struct names *names) {
  names->entries.count = names->buckets.count = names->text.size = 0;
}

void names_free(struct names *names) {
  free(names->entries.items);
  free(names->buckets.items);
  cusass_buffer_free(&names->text);
}
