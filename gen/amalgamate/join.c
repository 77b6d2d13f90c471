#include "join.h"

#include "gen/model/phrase.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>

static bool starts_with(const char *text, const char *start) {
  return !strncmp(text, start, strlen(start));
}

static const char *next_line(const char *line) {
  line += strcspn(line, "\n");
  return line + (*line != '\0');
}

static const char *base_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

/* Adds the text, and returns whether it is new. */
static bool remember(text_set *set, const char *text, size_t length) {
  if (2 * set->count >= set->capacity) {
    text_set larger = {.capacity = set->capacity ? 2 * set->capacity : 256};
    larger.items = allocate(larger.capacity, sizeof *larger.items);
    for (size_t i = 0; i < set->capacity; i++)
      if (set->items[i].data)
        remember(&larger, (const char *)set->items[i].data, set->items[i].size);
    free(set->items);
    *set = larger;
  }
  size_t hash = 0;
  for (size_t i = 0; i < length; i++)
    hash = hash * 131 + (unsigned char)text[i];
  for (;; hash++) {
    cusass_span *slot = &set->items[hash & (set->capacity - 1)];
    if (!slot->data) {
      *slot = (cusass_span){(const unsigned char *)text, length};
      set->count++;
      return true;
    }
    if (slot->size == length && !memcmp(slot->data, text, length))
      return false;
  }
}

/* Looks beside the including file, then from the root, then among the public headers. */
static struct source_file *find_include(struct joiner *joiner, const char *from, const char *name) {
  cusass_buffer beside = {0};
  int length = (int)strcspn(name, "\"");
  if (starts_with(name, "../")) {
    const char *folder = base_name(from) - 1;
    while (folder > from && folder[-1] != '/')
      folder--;
    say(&beside, "%.*s%.*s", (int)(folder - from), from, length - 3, name + 3);
  } else {
    say(&beside, "%.*s%.*s", (int)(base_name(from) - from), from, length, name);
  }
  struct source_file *found = NULL;
  for (size_t i = 0; i < joiner->files.count; i++) {
    struct source_file *file = &joiner->files.items[i];
    const char *path = starts_with(name, "cusass") ? base_name(file->path) : file->path;
    if (!strcmp(file->path, beside.data) ||
        (!found && !strncmp(path, name, (size_t)length) && !path[length]))
      found = file;
  }
  free(beside.data);
  return found;
}

/* The files of lib/ call each other through these. In one file, they need not be exported. */
static bool is_private_declaration(const char *path, const char *line) {
  static const char *const others[] = {"static ", "typedef ", "enum {", "_Static_assert"};
  if (fnmatch("lib/*.h", path, 0) || starts_with(base_name(path), "cusass_") ||
      !isalpha((unsigned char)*line) || line[strcspn(line, "(\n")] != '(')
    return false;
  for (size_t i = 0; i < COUNT_OF(others); i++)
    if (starts_with(line, others[i]))
      return false;
  const char *end = line + strcspn(line, ";{");
  return *end == ';';
}

/* Generated files each have their own copy of the tables that they use, named after its contents.
 * Gives the end of such a table if one starts here. */
static const char *end_of_constant(const char *line) {
  const char *end = line + strcspn(line, "=\n");
  if (!starts_with(line, "static const ") || !starts_with(end, "= {"))
    return NULL;
  end = strstr(end, "};\n");
  return end ? next_line(end) : NULL;
}

static void join_file(struct joiner *joiner, struct source_file *file) {
  if (!file || file->is_joined)
    return;
  file->is_joined = true;
  say(joiner->out, "\n/* ==== %s ==== */\n", file->path);
  const char *line = file->is_generated ? next_line(file->text) : file->text;
  for (const char *end = NULL; *line; line = end) {
    if (file->is_generated && (end = end_of_constant(line))) {
      if (remember(&joiner->constants, line, (size_t)(end - line)))
        say_bytes(joiner->out, line, (size_t)(end - line));
      continue;
    }
    end = next_line(line);
    if (starts_with(line, "#include \"")) {
      join_file(joiner, find_include(joiner, file->path, strchr(line, '"') + 1));
      continue;
    }
    if (starts_with(line, "#define ") && !file->is_generated) {
      const char *name = line + strlen("#define ");
      size_t length = strcspn(name, " (\n");
      if (!remember(&joiner->macros, name, length))
        say(joiner->out, "#undef %.*s\n", (int)length, name);
    }
    if (is_private_declaration(file->path, line))
      say(joiner->out, "static ");
    say_bytes(joiner->out, line, (size_t)(end - line));
  }
}

void join_files(struct joiner *joiner, const char *pattern) {
  for (size_t i = 0; i < joiner->files.count; i++)
    if (!fnmatch(pattern, joiner->files.items[i].path, FNM_PATHNAME))
      join_file(joiner, &joiner->files.items[i]);
}

void joiner_free(struct joiner *joiner) {
  free(joiner->files.items);
  free(joiner->macros.items);
  free(joiner->constants.items);
}
