#include "names.h"

#include <stdlib.h>

enum { FIRST_NAME_BUCKETS = 64 };

/* Most labels end in a rising number. The last digits are added rather than mixed in, so that a
 * long listing finds neighbouring labels in buckets that are still in the cache. */
static uint32_t hash_name(uint32_t scope, struct name name) {
  size_t stem = name.length;
  uint32_t number = 0;
  for (uint32_t unit = 1; unit < 1000 && stem && (unsigned)(name.text[stem - 1] - '0') < 10;
       unit *= 10)
    number += unit * (uint32_t)(name.text[--stem] - '0');
  /* Mangled names run to thousands of bytes, so this takes eight at a time. */
  const uint64_t odd = 0x9e3779b97f4a7c15U;
  uint64_t hash = ((uint64_t)scope << 32 | (uint32_t)stem) * odd;
  size_t at = 0;
  for (uint64_t eight; at + sizeof eight <= stem; at += sizeof eight) {
    memcpy(&eight, name.text + at, sizeof eight);
    hash = ((hash ^ hash >> 32) + eight) * odd;
  }
  for (; at < stem; at++)
    hash = ((hash ^ hash >> 32) + (unsigned char)name.text[at]) * odd;
  return (uint32_t)(hash >> 32) + number;
}

static const char *text_of_name(const struct names *names, const struct name_entry *entry) {
  return entry->lasting ? entry->lasting : buffer_string(&names->text) + entry->start;
}

static uint32_t *name_bucket(const struct names *names, uint32_t hash) {
  return &names->buckets.items[hash & (names->buckets.count - 1)];
}

static struct name_entry *find_name_entry(const struct names *names, uint32_t scope,
                                          struct name name, uint32_t hash) {
  for (uint32_t next = names->buckets.count ? *name_bucket(names, hash) : 0; next;) {
    struct name_entry *entry = &names->entries.items[next - 1];
    if (entry->hash == hash && entry->scope == scope && entry->length == name.length &&
        !memcmp(text_of_name(names, entry), name.text, name.length))
      return entry;
    next = entry->next;
  }
  return NULL;
}

uint32_t names_find(const struct names *names, uint32_t scope, struct name name) {
  const struct name_entry *entry =
      names->entries.count ? find_name_entry(names, scope, name, hash_name(scope, name)) : NULL;
  return entry ? entry->value : 0;
}

static void link_name_entry(struct names *names, size_t index) {
  struct name_entry *entry = &names->entries.items[index];
  entry->next = *name_bucket(names, entry->hash);
  *name_bucket(names, entry->hash) = (uint32_t)index + 1;
}

static bool grow_name_buckets(struct names *names) {
  size_t count = names->buckets.count ? 4 * names->buckets.count : FIRST_NAME_BUCKETS;
  if (!RESERVE(names->buckets, count))
    return false;
  names->buckets.count = count;
  memset(names->buckets.items, 0, count * sizeof *names->buckets.items);
  for (size_t i = 0; i < names->entries.count; i++)
    link_name_entry(names, i);
  return true;
}

static uint32_t *enter_name(struct names *names, uint32_t scope, struct name name, bool lasts) {
  uint32_t hash = hash_name(scope, name);
  struct name_entry *found = find_name_entry(names, scope, name, hash);
  if (found)
    return &found->value;
  struct name_entry entry = {.lasting = lasts ? name.text : NULL,
                             .start = names->text.size,
                             .length = (uint32_t)name.length,
                             .scope = scope,
                             .hash = hash};
  if (!lasts)
    buffer_add(&names->text, name.text, name.length);
  if (names->text.failed || names->entries.count >= UINT32_MAX - 1 ||
      (names->entries.count >= names->buckets.count && !grow_name_buckets(names)) ||
      !APPEND(names->entries, entry))
    return NULL;
  link_name_entry(names, names->entries.count - 1);
  return &names->entries.items[names->entries.count - 1].value;
}

uint32_t *names_add(struct names *names, uint32_t scope, struct name name) {
  return enter_name(names, scope, name, false);
}

uint32_t *names_add_lasting(struct names *names, const char *string) {
  return enter_name(names, 0, name_of_string(string), true);
}

struct name names_at(const struct names *names, size_t entry) {
  return (struct name){text_of_name(names, &names->entries.items[entry]),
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
