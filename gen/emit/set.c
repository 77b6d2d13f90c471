/* The files of a whole set: its header, its dispatch tables and the list of its sources. */
#include "emit.h"
#include "typed/typed.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct set_name set_identifier(const char *folder_name) {
  struct set_name name = {{0}};
  size_t length =
      (size_t)sprintf(name.text, "%s", isdigit((unsigned char)*folder_name) ? "sm" : "");
  for (const char *c = folder_name; *c && length + 1 < SET_NAME_SIZE; c++) {
    if (c != folder_name + 2 || strncasecmp(folder_name, "sm_", 3) != 0)
      name.text[length++] = (char)(isalnum((unsigned char)*c) ? tolower((unsigned char)*c) : '_');
  }
  return name;
}

struct set_emission {
  const struct set *set;
  const char *name;
  const struct opcode *opcodes;
};

/* The set whose files hold the document's code. */
static struct set_name owner_of(const struct set_emission *emission,
                                const struct set_document *document) {
  return set_identifier(document->owner ? emission->set->ancestors.items[document->owner - 1].text
                                        : emission->name);
}

static void emit_form_declarations(cusass_buffer *code, const char *set, const char *owner,
                                   const struct form *form) {
  static const char *const directions[] = {"encode", "decode"};
  say_signature_comment(code, form);
  for (size_t i = 0; i < COUNT_OF(directions); i++) {
    const char *direction = directions[i];
    if (strcmp(set, owner) != 0)
      say(code, "#define cusass_%s_%s_%s cusass_%s_%s_%s\n", set, direction, form->name, owner,
          direction, form->name);
    say(code, "cusass_%sr cusass_%s_%s_%s;\n", direction, set, direction, form->name);
  }
}

static int compare_mnemonic(const void *mnemonic, const void *document) {
  return strcmp(mnemonic, ((const struct set_document *)document)->document.mnemonic);
}

static void emit_header(cusass_buffer *code, const struct set_emission *emission) {
  const struct set *set = emission->set;
  const char *name = emission->name;
  say(code,
      "#ifndef CUSASS_SET_%s_H\n#define CUSASS_SET_%s_H\n\n#include \"cusass.h\"\n\n"
      "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\nextern const cusass_set cusass_%s;\n\n",
      name, name, name);
  emit_mnemonic_constants(code, set);
  size_t count = 0;
  const struct form **forms = set_forms_by_name(set, &count);
  for (size_t i = 0; i < count; i++) {
    const struct set_document *document =
        bsearch(forms[i]->mnemonic, set->documents.items, set->documents.count, sizeof *document,
                compare_mnemonic);
    emit_form_declarations(code, name, owner_of(emission, document).text, forms[i]);
  }
  free((void *)forms);
  say(code, "\n#ifdef __cplusplus\n}\n#endif\n#endif\n");
}

static void emit_typed_includes(cusass_buffer *code, const struct set_emission *emission) {
  const struct set *set = emission->set;
  const char *name = emission->name;
  say(code,
      "#ifndef CUSASS_SET_%s_TYPED_H\n#define CUSASS_SET_%s_TYPED_H\n\n#include "
      "\"cusass_%s.h\"\n\n",
      name, name, name);
  for (size_t i = 0; i < set->documents.count; i++) {
    const struct set_document *document = &set->documents.items[i];
    if (!document->owner) {
      say(code, "#include \"%s.h\"\n", document->document.mnemonic);
      continue;
    }
    say(code, "#include \"../%s/%s.h\"\n", set->ancestors.items[document->owner - 1].text,
        document->document.mnemonic);
    emit_typed_synonyms(code, name, owner_of(emission, document).text, &document->document);
  }
  say(code, "\n#endif\n");
}

struct opcode_tables {
  cusass_buffer selectors, decoders;
};

/* `claimants` are the forms of one document that allow the opcode. */
static void emit_claim(cusass_buffer *code, struct opcode_tables *tables, const char *owner,
                       unsigned opcode, const struct claimant *claimants, size_t count) {
  const struct form *form = claimants[0].form;
  cusass_buffer decoder = {0};
  if (count > 1)
    say(&decoder, "cusass_%s_pick_%s_0x%03x", owner, form->mnemonic, opcode);
  else
    say(&decoder, "cusass_%s_decode_%s", owner, form->name);
  say(code, "extern const cusass_selector cusass_%s_select_%s_0x%03x;\nextern cusass_decoder %s;\n",
      owner, form->mnemonic, opcode, decoder.data);
  say(&tables->selectors, "    &cusass_%s_select_%s_0x%03x,\n", owner, form->mnemonic, opcode);
  say(&tables->decoders, "    %s,\n", decoder.data);
  free(decoder.data);
}

static void emit_opcodes(cusass_buffer *code, const struct set_emission *emission) {
  struct opcode_tables tables = {{0}, {0}};
  for (unsigned number = 0; number < OPCODES; number++) {
    const struct opcode *opcode = &emission->opcodes[number];
    const struct claimant *claimants = opcode->claimants.items;
    size_t count = opcode->claimants.count;
    if (!count)
      continue;
    bool shared = claimants[0].document != claimants[count - 1].document;
    say(&tables.selectors, "  [0x%03x] = SELECTORS{\n%s", number,
        opcode->contested ? "    CONTESTED,\n" : "");
    say(&tables.decoders, "  [0x%03x] = FIRST_OF(\n%s", number, shared ? "    NULL,\n" : "");
    for (size_t first = 0, end = 0; first < count; first = end) {
      while (end < count && claimants[end].document == claimants[first].document)
        end++;
      emit_claim(code, &tables, owner_of(emission, claimants[first].document).text, number,
                 claimants + first, end - first);
    }
    say(&tables.selectors, "    NULL},\n");
    say(&tables.decoders, "    NULL),\n");
  }
  say(code,
      "\nstatic const cusass_selector *const *const by_opcode_%s[1 << CUSASS_OPCODE_BITS] = {\n"
      "%s};\n\nstatic cusass_decoder *const decoders_%s[1 << CUSASS_OPCODE_BITS] = {\n%s};\n\n",
      emission->name, tables.selectors.data, emission->name, tables.decoders.data);
  free(tables.selectors.data);
  free(tables.decoders.data);
}

static void emit_mnemonics(cusass_buffer *code, const struct set_emission *emission) {
  cusass_buffer *buckets = allocate(CUSASS_MNEMONIC_BUCKETS, sizeof *buckets);
  cusass_buffer list = {0};
  for (size_t i = 0; i < emission->set->documents.count; i++) {
    const struct set_document *document = &emission->set->documents.items[i];
    struct set_name owner = owner_of(emission, document);
    const char *mnemonic = document->document.mnemonic;
    say(code, "extern const cusass_mnemonic cusass_%s_forms_%s;\n", owner.text, mnemonic);
    say(&list, "  &cusass_%s_forms_%s,\n", owner.text, mnemonic);
    char padded[MNEMONIC_SIZE] = {0};
    snprintf(padded, sizeof padded, "%s", mnemonic);
    say(&buckets[cusass_mnemonic_bucket(padded)], "    &cusass_%s_forms_%s,\n", owner.text,
        mnemonic);
  }
  say(code, "\nstatic const cusass_mnemonic *const mnemonics_%s[] = {\n%s  NULL};\n\n",
      emission->name, list.data);
  say(code, "static const cusass_mnemonic *const *const by_hash_%s[CUSASS_MNEMONIC_BUCKETS] = {\n",
      emission->name);
  for (unsigned i = 0; i < CUSASS_MNEMONIC_BUCKETS; i++) {
    if (buckets[i].size)
      say(code, "  [%u] = MNEMONICS{\n%s    NULL},\n", i, buckets[i].data);
    free(buckets[i].data);
  }
  say(code, "};\n\n");
  free(list.data);
  free(buckets);
}

static void emit_dispatch(cusass_buffer *code, const struct set_emission *emission) {
  const char *name = emission->name;
  say(code, "#include \"cusass_generated.h\"\n\n");
  emit_opcodes(code, emission);
  emit_mnemonics(code, emission);
  if (emission->set->timing)
    say(code, "extern const struct cusass_timing cusass_%s_timing;\n\n", name);
  say(code,
      "const cusass_set cusass_%s = {\n  .decoders = decoders_%s,\n  .by_opcode = by_opcode_%s,\n"
      "  .by_hash = by_hash_%s,\n  .mnemonics = mnemonics_%s,\n  .spacing = ",
      name, name, name, name, name);
  say_c_word(code, emission->set->spacing);
  say(code, ",\n  .names = NAMES{\n    STRING(\"%s\"),\n", name);
  for (size_t i = 0; i < emission->set->also.count; i++)
    say(code, "    STRING(\"%s\"),\n", set_identifier(emission->set->also.items[i].text).text);
  say(code, "    NULL},\n  .synonyms = NAMES{\n");
  for (size_t i = 0; i < emission->set->synonyms.count; i++)
    say(code, "    STRING(\"%s\"), STRING(\"%s\"),\n", emission->set->synonyms.items[i].other.text,
        emission->set->synonyms.items[i].name.text);
  say(code, "    NULL},\n");
  if (emission->set->timing)
    say(code, "  .timing = &cusass_%s_timing,\n", name);
  say(code, "};\n");
}

/* The files to compile, relative to the set's folder. The dispatch tables come last. */
static void emit_sources(cusass_buffer *list, const struct set_emission *emission) {
  const struct set *set = emission->set;
  say(list, "# header cusass_%s.h\n", emission->name);
  for (size_t i = 0; i < set->ancestors.count; i++)
    say(list, "# ancestor %s\n", set->ancestors.items[i].text);
  for (size_t i = 0; i < set->documents.count; i++) {
    const struct set_document *document = &set->documents.items[i];
    if (document->owner)
      say(list, "../%s/", set->ancestors.items[document->owner - 1].text);
    say(list, "%s.c\n", document->document.mnemonic);
  }
  if (set->timing)
    say(list, "cusass_%s_timing.c\n", emission->name);
  say(list, "cusass_%s.c\n", emission->name);
}

void emit_set(const struct set *set, const char *name, const struct opcode *opcodes,
              struct output *output) {
  struct set_emission emission = {set, name, opcodes};
  for (size_t i = 0; i < set->documents.count; i++) {
    const struct set_document *document = &set->documents.items[i];
    const char *mnemonic = document->document.mnemonic;
    if (document->owner)
      continue;
    emit_document(output_add(output, "%s.c", mnemonic), name, document, opcodes);
    emit_typed_header(output_add(output, "%s.h", mnemonic), name, &document->document);
  }
  if (set->timing)
    emit_timing(output_add(output, "cusass_%s_timing.c", name), name, set->timing);
  emit_dispatch(output_add(output, "cusass_%s.c", name), &emission);
  emit_header(output_add(output, "cusass_%s.h", name), &emission);
  emit_typed_includes(output_add(output, "cusass_%s_typed.h", name), &emission);
  emit_sources(output_add(output, OUTPUT_LIST), &emission);
}
