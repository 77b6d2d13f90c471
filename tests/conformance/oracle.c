#include "oracle.h"

#include "text/text.h"
#include "tools/probe/nvdisasm/nvdisasm.h"
#include "tools/probe/random.h"

#include <err.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *release(void) {
  static char version[32];
  if (!version[0] && !tool_version("nvdisasm", version))
    exit(1);
  return version;
}

static void cache_path(const char *folder, const char *arch, const cusass_word *words, size_t count,
                       char path[PATH_MAX]) {
  uint64_t hash = count;
  for (size_t i = 0; i < 2 * count; i++) {
    uint64_t state = hash ^ (i % 2 ? words[i / 2].hi : words[i / 2].lo);
    hash = random_next(&state);
  }
  snprintf(path, PATH_MAX, "%s/%s-%s-%016" PRIx64, folder, release(), arch, hash);
}

/* Writes a line for each word: its address in hex and its text, or nothing if it is illegal. */
static void write_answers(const char *arch, const cusass_word *words, size_t count, FILE *file) {
  struct answers answers;
  if (!nvdisasm_ask(arch, words, count, 1, &answers))
    exit(1);
  for (size_t i = 0; i < count; i++) {
    if (answers.items[i].text)
      fprintf(file, "%" PRIx64 " %s", answers.items[i].address, answers.items[i].text);
    fputc('\n', file);
  }
  answers_free(&answers);
  if (ferror(file) || fseek(file, 0, SEEK_SET) != 0)
    err(1, "cannot store nvdisasm's answers");
}

static FILE *open_answers(const char *arch, const cusass_word *words, size_t count) {
  const char *folder = getenv("CACHE");
  char path[PATH_MAX] = "";
  char partial[PATH_MAX + 32] = "a temporary file";
  if (folder) {
    cache_path(folder, arch, words, count, path);
    FILE *known = fopen(path, "r");
    if (known)
      return known;
    snprintf(partial, sizeof partial, "%s.%ld", path, (long)getpid());
  }
  FILE *file = folder ? fopen(partial, "w+") : tmpfile();
  if (!file)
    err(1, "%s", partial);
  write_answers(arch, words, count, file);
  if (folder && rename(partial, path) != 0)
    err(1, "%s", path);
  return file;
}

bool may_hide_signalling_nan(const char *text) {
  return strstr(text, "QNAN") && strtoul(release(), NULL, 10) < 13;
}

/* We print SNAN where the quiet bit is clear, on every architecture, as release 13 does. */
static void mend_signalling_nans(const struct trial *trial, char *theirs) {
  cusass_instruction instruction;
  char text[CUSASS_TEXT_SIZE];
  if (cusass_decode(trial->set, trial->word, &instruction) != CUSASS_OK)
    return;
  cusass_format(trial->set, &instruction, trial->address, text);
  for (const char *ours = text; (ours = strstr(ours, "NAN")) && (theirs = strstr(theirs, "NAN"));
       ours++, theirs++) {
    if (hides_signalling_nan(ours - 1, theirs - 1))
      theirs[-1] = 'S';
  }
}

void consult(const cusass_set *set, const cusass_word *words, size_t count, answer_visitor *visit,
             void *user) {
  cusass_arch_text arch = nvdisasm_arch(cusass_parse_arch(cusass_set_name(set)));
  struct trial trial = {.set = set};
  char line[CUSASS_TEXT_SIZE];
  char renamed[CUSASS_LINE_SIZE];
  for (size_t first = 0; first < count; first += BATCH_WORDS) {
    size_t size = count - first < BATCH_WORDS ? count - first : BATCH_WORDS;
    FILE *file = open_answers(arch.text, words + first, size);
    for (size_t i = 0; i < size; i++) {
      if (!fgets(line, sizeof line, file))
        errx(1, "a file of the cache is cut short: remove the cache");
      line[strcspn(line, "\n")] = '\0';
      char *text = line;
      trial.word = words[first + i];
      trial.address = line[0] ? strtoull(line, &text, 16) : 0;
      trial.text = line[0] ? text + 1 : NULL;
      if (trial.text && may_hide_signalling_nan(trial.text))
        mend_signalling_nans(&trial, text + 1);
      if (trial.text &&
          cusass_replace_synonyms(set->synonyms, trial.text, strlen(trial.text), renamed))
        trial.text = renamed;
      visit(&trial, user);
    }
    fclose(file);
  }
}
