/* Compares one set with nvdisasm. Figures go to standard output, failures to standard error. */
#include "commands.h"
#include "tally.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: judge SET COMMAND...\n"
    "  real CORPUS [WORDS [COUNT]]  the words of a raw file, as compiled code; at most\n"
    "                               COUNT of each opcode\n"
    "  held-out CORPUS WORDS COUNT  the same, under another name\n"
    "  fresh CORPUS COUNT SEED      COUNT legal words that no compiler wrote\n"
    "  forms COUNT [COMPLETE_SET]   COUNT legal words of each form\n"
    "  encoders COUNT               COUNT disturbed instructions of each form\n"
    "  accesses < LISTING           against nvdisasm -plr -lrm narrow -hex\n"
    "  vectors COUNT [PARENT_SET]   print COUNT vectors of each form";

static const cusass_set *set_named(const char *name) {
  const cusass_set *set = name ? cusass_find_set(name) : NULL;
  if (name && !set)
    errx(2, "%s is not among the sets of this build", name);
  return set;
}

static size_t number(const char *text) {
  char *end = NULL;
  size_t value = text ? strtoul(text, &end, 10) : 0;
  if (!text || end == text || *end)
    errx(2, "%s", usage);
  return value;
}

static bool run_on_corpus(const cusass_set *set, char **arguments, const word_list *corpus) {
  if (strcmp(arguments[0], "fresh") == 0) {
    size_t count = number(arguments[2]);
    return judge_fresh(set, count, number(arguments[3]), corpus);
  }
  bool is_real = strcmp(arguments[0], "real") == 0;
  if (!is_real && (strcmp(arguments[0], "held-out") != 0 || !arguments[2]))
    errx(2, "%s", usage);
  word_list words = {0};
  read_words(arguments[arguments[2] ? 2 : 1], &words);
  if (!is_real || (arguments[2] && arguments[3]))
    keep_sample(&words, number(arguments[3]));
  bool passed = judge_compiled(set, arguments[0], &words, corpus);
  free(words.items);
  return passed;
}

static bool run(const cusass_set *set, char **arguments) {
  if (strcmp(arguments[0], "accesses") == 0)
    return judge_accesses(set);
  if (!arguments[1])
    errx(2, "%s", usage);
  if (strcmp(arguments[0], "forms") == 0)
    return judge_forms(set, number(arguments[1]), set_named(arguments[2]));
  if (strcmp(arguments[0], "encoders") == 0)
    return judge_encoders(set, number(arguments[1]));
  if (strcmp(arguments[0], "vectors") == 0)
    return print_vectors(set, number(arguments[1]), set_named(arguments[2]));
  word_list corpus = {0};
  read_words(arguments[1], &corpus);
  bool passed = run_on_corpus(set, arguments, &corpus);
  free(corpus.items);
  return passed;
}

int main(int argc, char **argv) {
  if (argc < 3)
    errx(2, "%s", usage);
  bool passed = run(set_named(argv[1]), argv + 2);
  print_failures();
  if (fclose(stdout) != 0)
    err(1, "standard output");
  return !passed;
}
