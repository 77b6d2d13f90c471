#include "set.h"

#include "folder.h"
#include "gen/model/replace.h"
#include "set_facts.h"
#include "source.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

struct loader {
  struct set *set;
  const struct document_reader *reader;
  unsigned sm;                   /* of the folder that is being read */
  ARRAY(struct set_name) hidden; /* mnemonics that a nearer set has, or goes without */
  size_t bytes, forms, rows;
  bool has_spacing;
};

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

/* Such a file was a document, even if it has since been emptied or overwritten. */
static bool is_named_after_mnemonic(const struct loader *loader, const char *path, bool is_empty) {
  const char *name = strrchr(path, '/') + 1;
  const char *ending = name + strcspn(name, ".");
  char mnemonic[MNEMONIC_SIZE];
  return span_copy((struct span){name, (size_t)(ending - name), {0}}, mnemonic, sizeof mnemonic) &&
         (is_empty || !strcasecmp(ending, ".txt") || !strcasecmp(ending, ".html")) &&
         loader->reader->is_mnemonic(mnemonic);
}

/* The set keeps `path`, or it is freed. */
static bool load_document(struct loader *loader, char *path, unsigned owner) {
  struct set_document entry = {.path = path, .owner = owner};
  cusass_buffer bytes = {0};
  bool read = read_file(path, &bytes);
  if (read &&
      (is_document(bytes.data, bytes.size) || is_named_after_mnemonic(loader, path, !bytes.size))) {
    read = loader->reader->parse(path, bytes.data, bytes.size, loader->sm, &entry.document,
                                 owner ? NULL : &loader->set->notes);
    loader->bytes += bytes.size;
  }
  free(bytes.data);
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
  bool listed = list_files(folder, &paths);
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
  bool read = read_file(path, &bytes) && set_facts_parse(path, bytes.data, bytes.size, facts);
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
  char *path = path_in(folder, SET_FACTS);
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
    *parent_folder = sibling_folder(folder, facts.parent.name.text);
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

bool set_read(const char *folder, unsigned sm, const struct document_reader *reader,
              struct set *out) {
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
    return FAIL(whole_file(folder), "no document here has a usable form");
  }
  qsort(out->documents.items, out->documents.count, sizeof *out->documents.items,
        compare_documents);
  return check_mnemonics(out) && check_names(out);
}
