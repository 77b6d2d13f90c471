#include "store.h"

#include "gen/document/validate.h"
#include "gen/document/write.h"
#include "gen/model/replace.h"
#include "tools/probe/finish/finish.h"
#include "tools/probe/registers/uses.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef ARRAY(struct document) document_list;

static bool load_if_there(const char *folder, struct set *set) {
  char *facts = path_in(folder, "set.facts");
  bool loaded = access(facts, F_OK) != 0 || set_load(folder, set);
  free(facts);
  return loaded;
}

bool store_open(struct store *store) {
  if (!load_if_there(store->folder, &store->old))
    return false;
  if (!store->parent_name && store->old.ancestors.count)
    store->parent_name = store->old.ancestors.items[0].text;
  if (!store->parent_name)
    return true;
  /* The set's own folder may not be there yet, so `..` would not do. */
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

/* Without compiled code, what the old documents learned from it is kept. */
static bool finish_documents(const struct store *store, const struct corpus *corpus,
                             document_list *documents) {
  ARRAY(struct form *) forms = {0};
  for (size_t i = 0; i < documents->count; i++) {
    struct document *document = &documents->items[i];
    const struct document *old =
        store->has_corpus ? NULL : find_document(&store->old, document->mnemonic);
    reveal_descriptors(document);
    name_forms(document);
    learn_unprinted_bits(document, corpus,
                         old ? old : find_document(&store->parent, document->mnemonic));
    copy_evidence(document, old);
    for (size_t k = 0; k < document->forms.count; k++)
      PUSH(forms, &document->forms.items[k]);
  }
  fprintf(stderr, "%s: %zu forms; measuring the registers that they use\n",
          store->target->name.text, forms.count);
  bool sound = measure_uses(store->target->name.text, forms.items, forms.count);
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

static cusass_buffer text_of(const struct document *document) {
  cusass_buffer text = {0};
  document_write(document, &text);
  return text;
}

/* Where the values came from is no reason for a document of its own. */
static bool is_inherited(struct document *document, const struct document *parent) {
  if (!parent)
    return false;
  copy_evidence(document, parent);
  cusass_buffer own = text_of(document);
  cusass_buffer other = text_of(parent);
  bool same = strcmp(own.data, other.data) == 0;
  free(own.data);
  free(other.data);
  return same;
}

static cusass_buffer facts_of(const struct store *store, const document_list *documents) {
  cusass_buffer text = {0};
  say(&text, "nvdisasm %s\n", store->target->version);
  if (store->parent_name)
    say(&text, "parent %s\n", store->parent_name);
  if (!word_equal(store->spacing, store->parent.spacing)) {
    say(&text, "spacing %s", word_any(store->spacing) ? "" : "none");
    say_bits(&text, store->spacing);
    say(&text, "\n");
  }
  for (size_t i = 0; i < store->old.also.count; i++)
    say(&text, "also %s\n", store->old.also.items[i].text);
  for (size_t i = 0; i < store->parent.documents.count; i++) {
    const char *mnemonic = store->parent.documents.items[i].document.mnemonic;
    if (!find_in_list(documents, mnemonic))
      say(&text, "without %s\n", mnemonic);
  }
  return text;
}

static bool write_documents(const struct store *store, document_list *documents, bool with_facts) {
  cusass_buffer *texts = allocate(documents->count + 1, sizeof *texts);
  ARRAY(struct replacement) files = {0};
  size_t own = 0;
  for (size_t i = 0; i < documents->count; i++) {
    struct document *document = &documents->items[i];
    char name[MNEMONIC_SIZE + 4];
    snprintf(name, sizeof name, "%s.txt", document->mnemonic);
    char *path = path_in(store->folder, name);
    texts[i] = text_of(document);
    bool inherited = is_inherited(document, find_document(&store->parent, document->mnemonic));
    own += !inherited;
    if (!inherited || access(path, F_OK) == 0)
      PUSH(files, (struct replacement){path, inherited ? NULL : &texts[i]});
    else
      free(path);
  }
  if (with_facts) {
    texts[documents->count] = facts_of(store, documents);
    PUSH(files,
         (struct replacement){path_in(store->folder, "set.facts"), &texts[documents->count]});
  }
  bool written = replace_files(store->folder, files.items, files.count);
  if (written)
    fprintf(stderr, "%s: wrote %zu documents; %zu more are the parent's\n", store->folder, own,
            documents->count - own);
  for (size_t i = 0; i < files.count; i++)
    free((char *)files.items[i].path);
  for (size_t i = 0; i <= documents->count; i++)
    free(texts[i].data);
  free(files.items);
  free(texts);
  return written;
}

bool store_write(struct store *store, struct survey *survey) {
  document_list documents = group_forms(survey);
  store->spacing = survey->spacing;
  const char *missing = documents.count ? NULL : "instruction";
  for (size_t i = 0; i < survey->target->only.count; i++)
    missing = find_in_list(&documents, survey->target->only.items[i])
                  ? missing
                  : survey->target->only.items[i];
  if (missing)
    fprintf(stderr, "error: nvdisasm shows no %s on %s\n", missing, store->target->name.text);
  bool written = !missing && finish_documents(store, survey->corpus, &documents) &&
                 write_documents(store, &documents,
                                 !survey->target->only.count || !store->old.nvdisasm.text[0]);
  for (size_t i = 0; i < documents.count; i++)
    document_free(&documents.items[i]);
  free(documents.items);
  return written;
}

void store_free(struct store *store) {
  set_free(&store->old);
  set_free(&store->parent);
}
