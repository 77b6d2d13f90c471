#include "corpus.h"

#include "gen/model/error.h"
#include "lib/base/file.h"
#include "lib/base/report.h"

#include <string.h>

/* Compiled code has a few words that nvdisasm cannot print, such as those that a relocation
 * completes. Text, and the code of most other architectures, have many. */
enum { SAMPLE_WORDS = 1000, MOST_ILLEGAL_PERCENT = 5 };

static const char *find_fault(const struct target *target, cusass_span bytes) {
  size_t count = bytes.size / CUSASS_WORD_BYTES;
  if (bytes.size >= 4 && memcmp(bytes.data, "\177ELF", 4) == 0)
    return "this is an ELF file; --code takes raw words, which `make corpus` gathers";
  if (bytes.size % CUSASS_WORD_BYTES)
    return "it ends inside a word";
  if (!count)
    return "it is empty";
  cusass_word sample[SAMPLE_WORDS];
  size_t size = count < SAMPLE_WORDS ? count : SAMPLE_WORDS;
  for (size_t i = 0; i < size; i++)
    sample[i] = cusass_load(bytes.data + i * count / size * CUSASS_WORD_BYTES);
  struct answers answers;
  if (!target_ask(target, sample, size, &answers))
    return "nvdisasm failed on it";
  size_t illegal = 0;
  for (size_t i = 0; i < size; i++)
    illegal += !answers.items[i].text;
  answers_free(&answers);
  return 100 * illegal > MOST_ILLEGAL_PERCENT * size
             ? "nvdisasm refuses too many of its words for this to be code of the architecture"
             : NULL;
}

bool corpus_add(struct corpus *corpus, const struct target *target, const char *path) {
  struct input_file input;
  cusass_report report = {0};
  if (input_file_open(&input, path, FILE_COPY, &report)) {
    const char *fault = find_fault(target, input.bytes);
    if (fault)
      report_add(&report, CUSASS_SEVERITY_ERROR, whole_file(path), "%s", fault);
    for (size_t at = 0; !fault && at < input.bytes.size; at += CUSASS_WORD_BYTES) {
      cusass_word word = cusass_load(input.bytes.data + at);
      word_list *words = &corpus->by_opcode[opcode_of(word)];
      PUSH(*words, word);
    }
    input_file_close(&input);
  }
  print_messages(&report, CUSASS_SEVERITY_ERROR);
  bool added = !report.errors;
  cusass_report_free(&report);
  return added;
}
