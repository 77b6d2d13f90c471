#include "store.h"

#include "facts_update.h"
#include "gen/document/source.h"
#include "gen/document/validate.h"
#include "gen/document/write.h"
#include "gen/load.h"
#include "gen/model/replace.h"
#include "tools/probe/finish/finish.h"
#include "tools/probe/registers/uses.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

typedef ARRAY(struct document) document_list;

/* ---- Reading the folder --------------------------------------------------------------------- */

static bool read_facts(struct store *store) {
  store->facts_path = path_in(store->folder, "set.facts");
  if (access(store->facts_path, F_OK) != 0)
    return true;
  cusass_buffer bytes = {0};
  struct source source = {0};
  bool read = read_file(store->facts_path, &bytes) &&
              set_facts_parse(store->facts_path, bytes.data, bytes.size, &store->facts) &&
              source_open(&source, store->facts_path, bytes.data, bytes.size);
  say(&store->facts_text, "%s", buffer_string(&source.text));
  source_free(&source);
  free(bytes.data);
  return read;
}

/* A set without any document does not load, but the probe may start from one. */
static bool may_have_documents(const char *folder) {
  DIR *directory = opendir(folder);
  bool found = false;
  for (const struct dirent *entry; directory && !found && (entry = readdir(directory));)
    found = entry->d_name[0] != '.' && strcmp(entry->d_name, "set.facts") != 0 &&
            strncasecmp(entry->d_name, "README", strlen("README")) != 0;
  if (directory)
    closedir(directory);
  return found;
}

static bool load_parent(struct store *store) {
  /* The set's own folder may not exist yet, so a path with `..` would not do. */
  cusass_buffer folder = {0};
  say(&folder, "%s", store->folder);
  while (folder.size && folder.data[folder.size - 1] == '/')
    unsay(&folder, folder.size - 1);
  while (folder.size && folder.data[folder.size - 1] != '/')
    unsay(&folder, folder.size - 1);
  say(&folder, "%s", store->parent_name);
  bool loaded = set_load(folder.data, &store->parent);
  free(folder.data);
  return loaded;
}

bool store_open(struct store *store) {
  if (!read_facts(store))
    return false;
  const char *old_parent = store->facts.parent.name.text;
  if (*old_parent || may_have_documents(store->folder)) {
    if (!set_load_for(store->folder, store->target->arch.sm, &store->old))
      return false;
  } else {
    for (size_t i = 0; i < store->facts.synonyms.count; i++)
      PUSH(store->old.synonyms, store->facts.synonyms.items[i]);
  }
  if (!store->parent_name && *old_parent)
    store->parent_name = old_parent;
  if (store->parent_name && !load_parent(store))
    return false;
  for (size_t i = 0; i < store->parent.synonyms.count; i++)
    PUSH(store->old.synonyms, store->parent.synonyms.items[i]);
  return true;
}

void store_free(struct store *store) {
  set_free(&store->old);
  set_free(&store->parent);
  set_facts_free(&store->facts);
  free(store->facts_text.data);
  free(store->facts_path);
}

/* ---- From forms to documents ---------------------------------------------------------------- */

static struct document *find_in_list(const document_list *list, const char *mnemonic) {
  for (size_t i = 0; i < list->count; i++) {
    if (strcmp(list->items[i].mnemonic, mnemonic) == 0)
      return &list->items[i];
  }
  return NULL;
}

static document_list group_forms(struct survey *survey) {
  document_list documents = {0};
  for (size_t i = 0; i < survey->forms.count; i++) {
    struct form *form = &survey->forms.items[i];
    if (!target_wants(survey->target, form->mnemonic)) {
      form_free(form);
      continue;
    }
    if (!find_in_list(&documents, form->mnemonic)) {
      struct document fresh = {.measured = true};
      memcpy(fresh.mnemonic, form->mnemonic, sizeof fresh.mnemonic);
      PUSH(documents, fresh);
    }
    struct document *document = find_in_list(&documents, form->mnemonic);
    PUSH(document->forms, *form);
  }
  survey->forms.count = 0;
  return documents;
}

static void copy_evidence(struct document *document, const struct document *model) {
  for (size_t i = 0; model && i < document->forms.count; i++) {
    struct form *form = &document->forms.items[i];
    for (size_t k = 0; k < model->forms.count; k++) {
      if (strcmp(model->forms.items[k].name, form->name) == 0)
        form->evidence = model->forms.items[k].evidence;
    }
  }
}

/* Names the forms, and measures what needs all of a mnemonic's forms. Without compiled code, the
 * unprinted bits keep the values that the old documents learned from it. */
static bool finish_documents(const struct store *store, const struct corpus *corpus,
                             document_list *documents) {
  ARRAY(struct form *) forms = {0};
  for (size_t i = 0; i < documents->count; i++) {
    struct document *document = &documents->items[i];
    const struct set_document *entry = find_set_document(&store->old, document->mnemonic);
    const struct document *old = entry && !store->has_corpus ? &entry->document : NULL;
    reveal_descriptors(document);
    name_forms(document);
    learn_unprinted_bits(document, corpus,
                         old ? old : find_document(&store->parent, document->mnemonic),
                         entry && !entry->owner ? &entry->document : NULL);
    add_reuse_variants(document);
    copy_evidence(document, old);
    for (size_t k = 0; k < document->forms.count; k++)
      PUSH(forms, &document->forms.items[k]);
  }
  fprintf(stderr, "%s: %zu forms; measuring the registers that they use\n",
          store->target->name.text, forms.count);
  bool sound = measure_uses(store->target->arch.sm, forms.items, forms.count);
  for (size_t i = 0; i < forms.count; i++) {
    cusass_buffer why = {0};
    if (!form_is_sound(forms.items[i], &why)) {
      fprintf(stderr, "error: no document can hold %s: %s\n", forms.items[i]->name, why.data);
      sound = false;
    }
    free(why.data);
  }
  free((void *)forms.items);
  return sound;
}

/* ---- Deciding what to write ----------------------------------------------------------------- */

static cusass_buffer text_of(const struct document *document) {
  cusass_buffer text = {0};
  document_write(document, &text);
  return text;
}

/* Replaces the document with what reading its text gives. That adds the names of its operands and
 * tables, as the old documents have them, and shows that the text can be read. */
static bool read_back(const struct store *store, struct document *document) {
  cusass_buffer text = text_of(document);
  document_free(document);
  bool read = document_parse("a new document", text.data, text.size, store->target->arch.sm,
                             document, NULL);
  free(text.data);
  return read;
}

/* Whether two documents say the same, apart from where their unprinted values came from and from
 * who keeps them. */
static bool say_the_same(const struct document *measured, const struct document *other) {
  struct document copy = *measured;
  copy.hand_kept = other->hand_kept;
  copy.evidence = other->evidence;
  copy.forms.items = allocate(copy.forms.count, sizeof *copy.forms.items);
  memcpy(copy.forms.items, measured->forms.items, copy.forms.count * sizeof *copy.forms.items);
  copy_evidence(&copy, other);
  cusass_buffer texts[2] = {text_of(&copy), text_of(other)};
  bool same = strcmp(texts[0].data, texts[1].data) == 0;
  free(texts[0].data);
  free(texts[1].data);
  free(copy.forms.items);
  return same;
}

/* Whether a person wrote or edited the document, so that the probe must leave it in force. An
 * inherited one counts only once this set has been measured with it: until then, nothing shows that
 * it suits this architecture. */
static bool is_protected(const struct store *store, const struct set_document *entry) {
  const struct set_facts *facts = &store->facts;
  if (!entry || entry->document.untouched || (store->overwrite && !entry->document.hand_kept))
    return false;
  return !entry->owner ||
         (*facts->nvdisasm.name.text && strcmp(facts->parent.name.text, store->parent_name) == 0);
}

static bool goes_without(const struct store *store, const char *mnemonic) {
  for (size_t i = 0; i < store->facts.without.count; i++) {
    if (strcmp(store->facts.without.items[i].name.text, mnemonic) == 0)
      return true;
  }
  return false;
}

struct plan {
  ARRAY(struct replacement) files; /* owns their paths and texts */
  size_t written, inherited, kept;
};

static void plan_file(struct plan *plan, const char *path, const cusass_buffer *text) {
  cusass_buffer name = {0};
  say(&name, "%s", path);
  PUSH(plan->files,
       (struct replacement){name.data,
                            text ? memcpy(allocate(1, sizeof *text), text, sizeof *text) : NULL});
}

static void note_kept(const struct set_document *entry) {
  const struct document *document = &entry->document;
  fprintf(stderr, "%s: note: differs from the measurement, but stays: %s\n", entry->path,
          document->hand_kept     ? "it is kept by hand"
          : document->format == 1 ? "format 1 does not show whether it was edited (--overwrite "
                                    "replaces it)"
                                  : "it was edited by hand (--overwrite replaces it)");
}

static bool plan_document(const struct store *store, const struct document *document,
                          struct plan *plan) {
  const struct set_document *old = find_set_document(&store->old, document->mnemonic);
  const struct document *parents = find_document(&store->parent, document->mnemonic);
  bool has_own = old && !old->owner;
  if (is_protected(store, old)) {
    if (!say_the_same(document, &old->document))
      note_kept(old);
    plan->kept++;
    return true;
  }
  if (!has_own && goes_without(store, document->mnemonic)) {
    fprintf(stderr, "%s: note: nvdisasm shows %s; remove its `without` line to measure it\n",
            store->facts_path, document->mnemonic);
    return true;
  }
  if (parents && !goes_without(store, document->mnemonic) && say_the_same(document, parents)) {
    if (has_own)
      plan_file(plan, old->path, NULL);
    plan->inherited++;
    return true;
  }
  char name[MNEMONIC_SIZE + sizeof ".txt"];
  snprintf(name, sizeof name, "%s.txt", document->mnemonic);
  char *path = path_in(store->folder, name);
  bool is_free = has_own || access(path, F_OK) != 0;
  if (is_free) {
    cusass_buffer text = text_of(document);
    plan_file(plan, has_own ? old->path : path, &text);
    plan->written++;
  } else {
    fprintf(stderr, "%s: error: this is not the document of %s; rename it\n", path,
            document->mnemonic);
  }
  free(path);
  return is_free;
}

/* Deals with the mnemonics that nvdisasm did not show. The parent's get a `without` line. The set's
 * own stay, since a new release may only have stopped naming them. */
static void plan_missing(const struct store *store, const document_list *documents,
                         cusass_buffer *facts) {
  for (size_t i = 0; i < store->parent.documents.count; i++) {
    const char *mnemonic = store->parent.documents.items[i].document.mnemonic;
    const struct set_document *old = find_set_document(&store->old, mnemonic);
    if (!find_in_list(documents, mnemonic) && !goes_without(store, mnemonic) &&
        (!old || old->owner) && !is_protected(store, old))
      say(facts, "without %s\n", mnemonic);
  }
  for (size_t i = 0; i < store->old.documents.count; i++) {
    const struct set_document *old = &store->old.documents.items[i];
    if (!old->owner && !old->document.hand_kept && !find_in_list(documents, old->document.mnemonic))
      fprintf(stderr, "%s: note: stays, although this nvdisasm shows no %s\n", old->path,
              old->document.mnemonic);
  }
}

static bool write_documents(const struct store *store, document_list *documents,
                            cusass_word spacing) {
  struct plan plan = {0};
  bool done = true;
  for (size_t i = 0; done && i < documents->count; i++)
    done =
        read_back(store, &documents->items[i]) && plan_document(store, &documents->items[i], &plan);
  bool is_whole = !store->target->only.count;
  if (done && (is_whole || !*store->old.nvdisasm.text)) {
    cusass_buffer facts = updated_facts(store, spacing);
    if (is_whole)
      plan_missing(store, documents, &facts);
    plan_file(&plan, store->facts_path, &facts);
  }
  done = done && replace_files(store->folder, plan.files.items, plan.files.count);
  if (done)
    fprintf(stderr, "%s: wrote %zu documents and kept %zu; %zu more are the parent's\n",
            store->folder, plan.written, plan.kept, plan.inherited);
  for (size_t i = 0; i < plan.files.count; i++) {
    const struct replacement *file = &plan.files.items[i];
    free(file->text ? file->text->data : NULL);
    free((void *)file->text);
    free((void *)file->path);
  }
  free(plan.files.items);
  return done;
}

bool store_write(struct store *store, struct survey *survey) {
  const struct target *target = store->target;
  document_list documents = group_forms(survey);
  const char *missing = documents.count ? NULL : "instruction";
  for (size_t i = 0; i < target->only.count; i++)
    missing = find_in_list(&documents, target->only.items[i]) ? missing : target->only.items[i];
  if (missing)
    fprintf(stderr, "error: nvdisasm shows no %s on %s\n", missing, target->name.text);
  bool written = !missing && finish_documents(store, survey->corpus, &documents) &&
                 write_documents(store, &documents, survey->spacing);
  for (size_t i = 0; i < documents.count; i++)
    document_free(&documents.items[i]);
  free(documents.items);
  return written;
}
