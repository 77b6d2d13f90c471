#include "target.h"

#include <stdlib.h>
#include <string.h>

/* Each release drops old architectures, and its own message does not say which release to get. */
static bool is_known(const struct target *target, const struct set *set) {
  cusass_arch_text option = nvdisasm_arch(target->arch);
  const char *const arguments[] = {"nvdisasm", "-b", option.text, "/dev/stdin", NULL};
  struct nvdisasm_output output;
  if (!nvdisasm_run(arguments, "", 0, &output))
    return false;
  bool known = !strstr(output.errors, option.text);
  nvdisasm_output_free(&output);
  if (!known)
    fprintf(stderr, "error: nvdisasm %s does not know %s%s%s\n", target->version, target->name.text,
            *set->nvdisasm.text ? "; the set was measured with " : "", set->nvdisasm.text);
  return known;
}

bool target_open(struct target *target, const struct set *set) {
  target->name = cusass_arch_name(target->arch);
  for (size_t i = 0; i < set->synonyms.count; i++) {
    PUSH(target->synonyms, set->synonyms.items[i].other.text);
    PUSH(target->synonyms, set->synonyms.items[i].name.text);
  }
  PUSH(target->synonyms, NULL);
  return tool_version("nvdisasm", target->version) && is_known(target, set);
}

void target_free(struct target *target) {
  free((void *)target->synonyms.items);
  free((void *)target->only.items);
}

bool target_wants(const struct target *target, const char *text) {
  size_t length = strcspn(text, " ");
  for (size_t i = 0; i < target->only.count; i++) {
    if (strlen(target->only.items[i]) == length && !strncmp(text, target->only.items[i], length))
      return true;
  }
  return !target->only.count;
}

bool target_ask(const struct target *target, const cusass_word *words, size_t count,
                struct answers *out) {
  if (!nvdisasm_ask(nvdisasm_arch(target->arch).text, words, count, target->jobs, out))
    return false;
  answers_replace_synonyms(out, count, target->synonyms.items);
  return true;
}

const struct set_document *find_set_document(const struct set *set, const char *mnemonic) {
  for (size_t i = 0; i < set->documents.count; i++) {
    if (strcmp(set->documents.items[i].document.mnemonic, mnemonic) == 0)
      return &set->documents.items[i];
  }
  return NULL;
}

const struct document *find_document(const struct set *set, const char *mnemonic) {
  const struct set_document *entry = find_set_document(set, mnemonic);
  return entry ? &entry->document : NULL;
}
