#include "set.h"

#include "set_facts.h"
#include "source.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

typedef ARRAY(char *) path_list;

struct loader {
  struct set *set;
  document_reader *reader;
  unsigned sm;                   /* of the folder that is being read */
  ARRAY(struct set_name) hidden; /* mnemonics that a nearer set has, or goes without */
  size_t bytes, forms, rows;
  bool has_spacing;
};

static bool folder_error(const char *folder, const char *cause) {
  fprintf(stderr, "%s: error: %s\n", folder, cause);
  return false;
}

static char *join(const char *folder, const char *name) {
  cusass_buffer path = {0};
  size_t length = strlen(folder);
  say(&path, "%s%s%s", folder, length && folder[length - 1] == '/' ? "" : "/", name);
  return path.data;
}

static char *sibling(const char *folder, const char *name) {
  cusass_buffer path = {0};
  size_t end = strlen(folder);
  while (end && folder[end - 1] == '/')
    end--;
  size_t start = end;
  while (start && folder[start - 1] != '/')
    start--;
  if (folder[start] == '.')
    say(&path, "%.*s/../%s", (int)end, folder, name);
  else
    say(&path, "%.*s%s", (int)start, folder, name);
  return path.data;
}

struct set_name name_of_folder(const char *folder) {
  cusass_buffer path = {0};
  say(&path, "%s", folder);
  while (path.size > 1 && path.data[path.size - 1] == '/')
    unsay(&path, path.size - 1);
  char *real = path.size && path.data[path.size - 1] == '.' ? realpath(folder, NULL) : NULL;
  const char *whole = real ? real : path.data;
  const char *slash = strrchr(whole, '/');
  struct set_name name;
  snprintf(name.text, sizeof name.text, "%s", slash && slash[1] ? slash + 1 : whole);
  free(real);
  free(path.data);
  return name;
}

/* A folder such as `2` or `2024` names no architecture. */
static unsigned architecture_of_folder(const char *folder) {
  enum { FIRST_SM = 50, LAST_SM = 999 };
  unsigned sm = cusass_parse_arch(name_of_folder(folder).text).sm;
  return sm >= FIRST_SM && sm <= LAST_SM ? sm : 0;
}

static bool is_document_name(const char *name) {
  const char *suffix = strrchr(name, '.');
  return name[0] != '.' && suffix &&
         (!strcasecmp(suffix, ".txt") || !strcasecmp(suffix, ".html") ||
          !strcasecmp(suffix, ".htm"));
}

static int compare_paths(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

static bool list_documents(const char *folder, path_list *paths) {
  DIR *directory = opendir(folder);
  if (!directory)
    return folder_error(folder, strerror(errno));
  for (const struct dirent *entry = readdir(directory); entry && paths->count <= MAX_SET_DOCUMENTS;
       entry = readdir(directory)) {
    if (is_document_name(entry->d_name))
      PUSH(*paths, join(folder, entry->d_name));
  }
  closedir(directory);
  if (paths->count)
    qsort((void *)paths->items, paths->count, sizeof *paths->items, compare_paths);
  return paths->count <= MAX_SET_DOCUMENTS ||
         folder_error(folder, "the folder has more than the limit of 4096 documents");
}

static bool is_hidden(const struct loader *loader, const char *mnemonic) {
  for (size_t i = 0; i < loader->hidden.count; i++) {
    if (!strcmp(loader->hidden.items[i].text, mnemonic))
      return true;
  }
  return false;
}

static bool within_limits(const struct loader *loader) {
  return loader->bytes <= MAX_SET_BYTES && loader->forms <= MAX_SET_FORMS &&
         loader->rows <= MAX_SET_ROWS;
}

/* Opening a pipe would wait for ever. */
static bool read_regular_file(const char *path, cusass_buffer *bytes) {
  struct stat status;
  if (!stat(path, &status) && !S_ISREG(status.st_mode))
    return folder_error(path, "this is no regular file");
  return read_file(path, bytes);
}

/* Takes over `path`. */
static bool load_document(struct loader *loader, char *path, unsigned owner) {
  struct set_document entry = {.path = path, .owner = owner};
  cusass_buffer bytes = {0};
  bool read = read_regular_file(path, &bytes) &&
              loader->reader(path, bytes.data, bytes.size, loader->sm, &entry.document,
                             owner ? NULL : &loader->set->notes);
  free(bytes.data);
  loader->bytes += bytes.size;
  bool kept = entry.document.forms.count && !is_hidden(loader, entry.document.mnemonic);
  for (size_t i = 0; kept && i < entry.document.forms.count; i++) {
    loader->forms++;
    loader->rows += form_row_count(&entry.document.forms.items[i]);
  }
  if (!within_limits(loader))
    read = FAIL((cusass_location){.file = path, .line = 1, .column = 1},
                "the set is past the limit of %d MiB, %d forms or %d table rows",
                MAX_SET_BYTES >> 20, MAX_SET_FORMS, MAX_SET_ROWS);
  if (kept) {
    PUSH(loader->set->documents, entry);
  } else {
    document_free(&entry.document);
    free(path);
  }
  return read;
}

/* Goes on after a damaged document, so that one run shows them all. */
static bool load_documents(struct loader *loader, const char *folder, unsigned owner) {
  const struct set *set = loader->set;
  size_t first = set->documents.count;
  path_list paths = {0};
  bool listed = list_documents(folder, &paths);
  bool loaded = listed;
  for (size_t i = 0; i < paths.count; i++) {
    if (listed && within_limits(loader))
      loaded &= load_document(loader, paths.items[i], owner);
    else
      free(paths.items[i]);
  }
  free((void *)paths.items);
  for (size_t i = first; i < set->documents.count; i++) {
    struct set_name name = {{0}};
    memcpy(name.text, set->documents.items[i].document.mnemonic, MNEMONIC_SIZE);
    PUSH(loader->hidden, name);
  }
  return loaded;
}

static bool read_facts(const char *path, struct set_facts *facts) {
  struct stat status;
  if (stat(path, &status) && (errno == ENOENT || errno == ENOTDIR))
    return true;
  cusass_buffer bytes = {0};
  bool read =
      read_regular_file(path, &bytes) && set_facts_parse(path, bytes.data, bytes.size, facts);
  free(bytes.data);
  return read;
}

static bool check_parent(const struct set *set, const struct set_fact *parent, const char *folder) {
  for (size_t i = 0; i < set->ancestors.count; i++) {
    if (!strcmp(set->ancestors.items[i].text, parent->name.text))
      return FAIL(parent->where, "the set %s is its own ancestor", parent->name.text);
  }
  if (set->ancestors.count == MAX_ANCESTORS)
    return FAIL(parent->where, "the set has more than the limit of %d ancestors", MAX_ANCESTORS);
  struct stat status;
  return (!stat(folder, &status) && S_ISDIR(status.st_mode)) ||
         FAIL(parent->where, "the parent's folder %s is missing", folder);
}

/* Loads a folder, and gives its parent's or NULL. */
static bool load_level(struct loader *loader, const char *folder, char **parent_folder) {
  struct set *set = loader->set;
  unsigned owner = (unsigned)set->ancestors.count;
  if (owner || !loader->sm)
    loader->sm = architecture_of_folder(folder);
  struct set_facts facts = {0};
  char *path = join(folder, "set.facts");
  bool loaded = read_facts(path, &facts) && load_documents(loader, folder, owner);
  for (size_t i = 0; i < facts.without.count; i++)
    PUSH(loader->hidden, facts.without.items[i].name);
  for (size_t i = 0; !owner && i < facts.also.count; i++)
    PUSH(set->also, facts.also.items[i].name);
  for (size_t i = 0; i < facts.synonyms.count; i++)
    PUSH(set->synonyms, facts.synonyms.items[i]);
  if (!set->nvdisasm.text[0])
    set->nvdisasm = facts.nvdisasm.name;
  if (!loader->has_spacing)
    set->spacing = facts.spacing;
  loader->has_spacing |= facts.spacing_line != 0;
  *parent_folder = NULL;
  if (loaded && facts.parent.name.text[0]) {
    *parent_folder = sibling(folder, facts.parent.name.text);
    loaded = check_parent(set, &facts.parent, *parent_folder);
    PUSH(set->ancestors, facts.parent.name);
  }
  set_facts_free(&facts);
  free(path);
  return loaded;
}

static int compare_documents(const void *a, const void *b) {
  const struct set_document *left = a;
  const struct set_document *right = b;
  int order = strcmp(left->document.mnemonic, right->document.mnemonic);
  return order ? order : strcmp(left->path, right->path);
}

static bool check_mnemonics(const struct set *set) {
  for (size_t i = 1; i < set->documents.count; i++) {
    const struct set_document *entry = &set->documents.items[i];
    if (!strcmp(entry[-1].document.mnemonic, entry->document.mnemonic))
      return FAIL(entry->document.forms.items[0].where, "%s also has the document %s; keep one",
                  entry->document.mnemonic, entry[-1].path);
  }
  return true;
}

static bool check_names(const struct set *set) {
  size_t count = 0;
  const struct form **forms = set_forms_by_name(set, &count);
  bool distinct = true;
  for (size_t i = 1; i < count; i++) {
    if (!strcmp(forms[i - 1]->name, forms[i]->name))
      distinct = FAIL(forms[i]->where, "the form at %s:%zu is also named %s",
                      forms[i - 1]->where.file, forms[i - 1]->where.line, forms[i]->name);
  }
  free((void *)forms);
  return distinct;
}

bool set_read(const char *folder, unsigned sm, document_reader *reader, struct set *out) {
  *out = (struct set){0};
  struct loader loader = {.set = out, .reader = reader, .sm = sm};
  char *next = NULL;
  bool loaded = load_level(&loader, folder, &next);
  while (loaded && next) {
    char *current = next;
    loaded = load_level(&loader, current, &next);
    free(current);
  }
  free(next);
  free(loader.hidden.items);
  if (!loaded)
    return false;
  if (!out->documents.count) {
    print_messages(&out->notes, CUSASS_SEVERITY_WARNING);
    return folder_error(folder, "no document (*.txt, *.html) here has a usable form");
  }
  qsort(out->documents.items, out->documents.count, sizeof *out->documents.items,
        compare_documents);
  return check_mnemonics(out) && check_names(out);
}
