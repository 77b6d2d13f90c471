/* Other spellings of the documents' names, such as nvdisasm's placeholders for hidden ones. */
#include "text.h"

static const char *find_synonym(const char *const *synonyms, const char *word, size_t length) {
  for (; *synonyms; synonyms += 2) {
    size_t same = 0;
    while (same < length && (*synonyms)[same] && (*synonyms)[same] == cusass_upper(word[same]))
      same++;
    if (same == length && !(*synonyms)[length])
      return synonyms[1];
  }
  return NULL;
}

size_t cusass_replace_synonyms(const char *const *synonyms, const char *text, size_t length,
                               char out[CUSASS_LINE_SIZE]) {
  bool replaced = false;
  size_t size = 0;
  for (size_t start = 0, end = 0; start < length; start = end) {
    end = start + 1;
    while (end < length && cusass_is_word(text[start]) && cusass_is_word(text[end]))
      end++;
    const char *name = find_synonym(synonyms, text + start, end - start);
    size_t count = name ? strlen(name) : end - start;
    if (count >= CUSASS_LINE_SIZE - size)
      return 0;
    memcpy(out + size, name ? name : text + start, count);
    size += count;
    replaced |= name != NULL;
  }
  out[size] = '\0';
  return replaced ? size : 0;
}
