/* The file of one mnemonic. It depends on no other document, so a child set can link it. */
#include "emit.h"

#include <stdlib.h>
#include <string.h>

int compare_for_assembler(const void *a, const void *b) {
  const struct form *left = *(const struct form *const *)a;
  const struct form *right = *(const struct form *const *)b;
  int order = (left->evidence > right->evidence) - (left->evidence < right->evidence);
  order = order ? order : (int)word_count(right->fixed.mask) - (int)word_count(left->fixed.mask);
  return order ? order : strcmp(left->name, right->name);
}

struct ranked_form {
  const struct form *form;
  size_t rank;
};

static int compare_names(const void *a, const void *b) {
  return strcmp(((const struct ranked_form *)a)->form->name,
                ((const struct ranked_form *)b)->form->name);
}

static void emit_forms(cusass_buffer *code, const char *set, const struct form *const *forms,
                       size_t count) {
  struct ranked_form *by_name = allocate(count, sizeof *by_name);
  for (size_t i = 0; i < count; i++)
    by_name[i] = (struct ranked_form){forms[i], i};
  qsort(by_name, count, sizeof *by_name, compare_names);

  struct constants constants = {.set = set, .mnemonic = forms[0]->mnemonic};
  cusass_buffer functions = {0};
  for (size_t i = 0; i < count; i++) {
    struct emission emission = {
        .set = set, .form = by_name[i].form, .code = &functions, .constants = &constants};
    struct ambiguity ambiguity = find_ambiguity(forms, by_name[i].rank);
    say(&functions, "\n");
    say_signature_comment(&functions, emission.form);
    emit_descriptor(&emission, &ambiguity);
    emit_encoder(&emission);
    emit_decoder(&emission);
    free(ambiguity.patterns.items);
  }
  constants_write(&constants, code);
  say_bytes(code, functions.data, functions.size);
  free(functions.data);
  free(by_name);
}

static void emit_selectors(cusass_buffer *code, const char *set,
                           const struct set_document *document, const struct opcode *opcodes) {
  for (unsigned number = 0; number < OPCODES; number++) {
    const struct claimant *claimants = opcodes[number].claimants.items;
    size_t first = 0;
    size_t end = opcodes[number].claimants.count;
    while (first < end && claimants[first].document != document)
      first++;
    while (first < end && claimants[end - 1].document != document)
      end--;
    if (first < end)
      emit_selector(code, set, number, claimants + first, end - first);
  }
}

void emit_document(cusass_buffer *code, const char *set, const struct set_document *document,
                   const struct opcode *opcodes) {
  size_t count = document->document.forms.count;
  const struct form **forms = allocate(count, sizeof(const struct form *));
  for (size_t i = 0; i < count; i++)
    forms[i] = &document->document.forms.items[i];
  qsort((void *)forms, count, sizeof(const struct form *), compare_for_assembler);

  say(code, "#include \"cusass_generated.h\"\n\n");
  emit_forms(code, set, forms, count);
  say(code, "\nstatic const cusass_filter filters_%s_%s[] = {\n", set, document->document.mnemonic);
  for (size_t i = 0; i < count; i++)
    emit_filter(code, forms[i]);
  say(code, "};\n");
  say(code, "\nMNEMONIC(%s, %s,\n", set, document->document.mnemonic);
  for (size_t i = 0; i < count; i++)
    say(code, "  &%s_%s,\n", set, forms[i]->name);
  say(code, ");\n");
  emit_selectors(code, set, document, opcodes);
  free((void *)forms);
}
