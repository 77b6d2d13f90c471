/* A table from names to numbers, for labels, symbols and kernels. */
#ifndef LIB_BASE_NAMES_H
#define LIB_BASE_NAMES_H

#include "buffer.h"

/* Text that someone else owns. No NUL need follow it. */
struct name {
  const char *text;
  size_t length;
};

static inline struct name name_between(const char *start, const char *end) {
  return (struct name){start, (size_t)(end - start)};
}

static inline struct name name_of_string(const char *string) {
  return (struct name){string, strlen(string)};
}

static inline bool name_is(struct name name, const char *string) {
  return strlen(string) == name.length && !memcmp(name.text, string, name.length);
}

/* The two arguments of `%.*s` that show a name in a message. */
#define SHOWN(name) (int)((name).length < 200 ? (name).length : 200), (name).text

struct name_entry {
  const char *lasting; /* the caller's text, or NULL */
  size_t start;        /* otherwise, of its copy in the table's text */
  uint32_t length, scope, hash;
  uint32_t next; /* in the same bucket, counted from 1 */
  uint32_t value;
};

/* Zeroed, it is empty. Equal names in different scopes are different keys. */
struct names {
  ARRAY(struct name_entry) entries; /* in the order that they were added */
  ARRAY(uint32_t) buckets;
  cusass_buffer text;
};

/* The name's value, or 0. */
uint32_t names_find(const struct names *names, uint32_t scope, struct name name);
/* Where the name's value is kept, until the next name is added. A new name has the value 0. NULL
 * without memory. `name` may not lie in the table. */
uint32_t *names_add(struct names *names, uint32_t scope, struct name name);
/* Likewise in scope 0, without a copy, for a string that outlasts the table. */
uint32_t *names_add_lasting(struct names *names, const char *string);
struct name names_at(const struct names *names, size_t entry);
void names_clear(struct names *names);
void names_free(struct names *names);

#endif
