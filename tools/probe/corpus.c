#include "corpus.h"

#include <errno.h>
#include <string.h>

bool corpus_add(struct corpus *corpus, const char *path) {
  FILE *file = fopen(path, "rb");
  unsigned char bytes[CUSASS_WORD_BYTES];
  size_t size = 0;
  while (file && (size = fread(bytes, 1, sizeof bytes, file)) == sizeof bytes) {
    cusass_word word = cusass_load(bytes);
    word_list *words = &corpus->by_opcode[opcode_of(word)];
    PUSH(*words, word);
  }
  const char *fault = !file || ferror(file) ? strerror(errno)
                      : size                ? "it ends inside a word"
                                            : NULL;
  if (fault)
    fprintf(stderr, "%s: error: %s\n", path, fault);
  if (file)
    fclose(file);
  return !fault;
}
