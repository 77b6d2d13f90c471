#define _GNU_SOURCE /* NOLINT: for FNM_CASEFOLD */
#include "cusass_views.h"
#include "lib/base/buffer.h"
#include "lib/base/report.h"

#include <fnmatch.h>
#include <stdlib.h>

/* ---- The mix -------------------------------------------------------------------------------- */

/* A hash table by mnemonic. A set has a few hundred. */
enum { TALLY_SLOTS = 2048, MAX_MNEMONICS = TALLY_SLOTS / 2 };

struct tally {
  uint16_t slots[TALLY_SLOTS]; /* 1 + an index into the next two */
  uint32_t ids[MAX_MNEMONICS];
  cusass_mnemonic_count counts[MAX_MNEMONICS];
  size_t count;
};

static bool count_mnemonic(struct tally *tally, const cusass_form *form, uint32_t id) {
  size_t slot = id % TALLY_SLOTS;
  while (tally->slots[slot] && tally->ids[tally->slots[slot] - 1] != id)
    slot = (slot + 1) % TALLY_SLOTS;
  if (!tally->slots[slot]) {
    if (tally->count == MAX_MNEMONICS)
      return false;
    tally->ids[tally->count] = id;
    tally->counts[tally->count] = (cusass_mnemonic_count){cusass_form_mnemonic(form), 0, 1};
    tally->slots[slot] = (uint16_t)++tally->count;
  }
  tally->counts[tally->slots[slot] - 1].instructions++;
  return true;
}

static int by_mnemonic(const void *left, const void *right) {
  return strcmp(((const cusass_mnemonic_count *)left)->mnemonic,
                ((const cusass_mnemonic_count *)right)->mnemonic);
}

static bool count_code(const cusass_set *set, cusass_span code, struct tally *tally,
                       cusass_stats *stats) {
  for (size_t at = 0; code.size - at >= CUSASS_WORD_BYTES; at += CUSASS_WORD_BYTES) {
    cusass_word word = cusass_load(code.data + at);
    const cusass_form *form = cusass_classify(set, word);
    stats->instructions++;
    if (!form) {
      stats->undecoded++;
      stats->categories[CUSASS_CATEGORY_UNKNOWN]++;
      continue;
    }
    const cusass_facts *facts = cusass_form_facts(form);
    stats->categories[facts->category]++;
    if (facts->space == CUSASS_SPACE_LOCAL) {
      unsigned kind = cusass_get_memory(form, word).kind;
      stats->local_loads += kind == CUSASS_MEMORY_LOAD;
      stats->local_stores += kind == CUSASS_MEMORY_STORE;
    }
    if (!count_mnemonic(tally, form, facts->mnemonic))
      return false;
  }
  return true;
}

/* The cubin lists spills and refills as annotations of the first kind. */
static uint64_t count_spills(const cusass_kernel *kernel) {
  enum { ATTRIBUTE_ANNOTATIONS = 0x55 };
  uint64_t spills = 0;
  for (size_t i = 0; i < kernel->statements.count; i++) {
    const cusass_statement *statement = &kernel->statements.items[i];
    bool marked = false;
    CUSASS_EACH_ANNOTATION(note, kernel, statement) {
      marked |= note->kind == CUSASS_ANNOTATION_ATTRIBUTE && note->type == ATTRIBUTE_ANNOTATIONS;
    }
    const cusass_form *form = marked ? cusass_classify(kernel->set, statement->word) : NULL;
    spills += form && cusass_form_facts(form)->space == CUSASS_SPACE_LOCAL;
  }
  return spills;
}

bool cusass_count_kernel(const cusass_cubin *cubin, size_t index, cusass_stats *stats,
                         cusass_report *report) {
  const cusass_set *set = cusass_cubin_set(cubin);
  if (!set)
    return REPORT_ERROR(report, whole_file(NULL), "%s is not built in",
                        cusass_arch_name(cusass_cubin_arch(cubin)).text);
  struct tally tally;
  memset(tally.slots, 0, sizeof tally.slots);
  tally.count = 0;
  cusass_stats own = {.kernels = 1, .mnemonics.items = tally.counts};
  if (!count_code(set, cusass_cubin_summary(cubin, index)->code, &tally, &own))
    return REPORT_ERROR(report, whole_file(NULL), "a kernel uses more than %d mnemonics",
                        MAX_MNEMONICS);
  own.mnemonics.count = tally.count;
  qsort(tally.counts, tally.count, sizeof *tally.counts, by_mnemonic);
  if (own.local_loads || own.local_stores) {
    cusass_kernel *kernel = cusass_cubin_read(cubin, index, report);
    if (!kernel)
      return false;
    own.spills = count_spills(kernel);
    cusass_kernel_free(kernel);
  }
  return cusass_stats_add(stats, &own) || report_no_memory(report);
}

bool cusass_stats_add(cusass_stats *total, const cusass_stats *part) {
  if (!RESERVE(total->mnemonics, total->mnemonics.count + part->mnemonics.count))
    return false;
  cusass_mnemonic_count *rows = total->mnemonics.items;
  size_t at = 0;
  for (size_t i = 0; i < part->mnemonics.count; i++) {
    const cusass_mnemonic_count *row = &part->mnemonics.items[i];
    int order = -1;
    while (at < total->mnemonics.count && (order = by_mnemonic(&rows[at], row)) < 0)
      at++;
    if (order) {
      memmove(rows + at + 1, rows + at, (total->mnemonics.count++ - at) * sizeof *rows);
      rows[at] = (cusass_mnemonic_count){.mnemonic = row->mnemonic};
    }
    rows[at].instructions += row->instructions;
    rows[at++].kernels += row->kernels;
  }
  for (size_t i = 0; i < CUSASS_CATEGORIES; i++)
    total->categories[i] += part->categories[i];
  total->kernels += part->kernels;
  total->instructions += part->instructions;
  total->undecoded += part->undecoded;
  total->local_loads += part->local_loads;
  total->local_stores += part->local_stores;
  total->spills += part->spills;
  return true;
}

void cusass_stats_free(cusass_stats *stats) {
  free(stats->mnemonics.items);
  *stats = (cusass_stats){0};
}

/* ---- Uses of an instruction ----------------------------------------------------------------- */

enum { MAX_PART = 64, REMEMBERED_FORMS = 256 };

/* Patterns and instructions both consist of parts between dots. This compares their first ones. */
static bool part_fits(const char *pattern, const char *text) {
  char parts[2][MAX_PART];
  size_t lengths[2] = {strcspn(pattern, "."), strcspn(text, ". ")};
  if (lengths[0] >= MAX_PART || lengths[1] >= MAX_PART)
    return false;
  *put_bytes(parts[0], pattern, lengths[0]) = '\0';
  *put_bytes(parts[1], text, lengths[1]) = '\0';
  return !fnmatch(parts[0], parts[1], FNM_CASEFOLD);
}

/* `head` is a mnemonic with its modifiers, up to a space. */
static bool head_fits(const char *pattern, const char *head) {
  bool fits = part_fits(pattern, head);
  while (fits && (pattern = strchr(pattern, '.'))) {
    pattern++;
    fits = false;
    for (const char *at = head; !fits && *(at += strcspn(at, ". ;")) == '.';)
      fits = part_fits(pattern, ++at);
  }
  return fits;
}

/* This reads the text, since aliases such as the MOV of IMAD.MOV show only there. */
static bool word_fits(const cusass_set *set, cusass_word word, const char *const *patterns,
                      size_t count) {
  cusass_instruction instruction;
  char text[CUSASS_TEXT_SIZE];
  if (cusass_decode(set, word, &instruction))
    return false;
  cusass_format(set, &instruction, 0, text);
  text[strcspn(text, ";")] = '\0';
  const char *head = *text == '@' ? strchr(text, ' ') + 1 : text;
  for (size_t i = 0; i < count; i++)
    if (head_fits(patterns[i], head))
      return true;
  return false;
}

enum verdict { NEVER, ALWAYS, BY_MODIFIERS };

static enum verdict judge_form(const cusass_form *form, const char *const *patterns, size_t count) {
  enum verdict verdict = NEVER;
  for (size_t i = 0; i < count && verdict != ALWAYS; i++)
    if (part_fits(patterns[i], cusass_form_mnemonic(form)))
      verdict = strchr(patterns[i], '.') ? BY_MODIFIERS : ALWAYS;
  return verdict;
}

size_t cusass_count_uses(const cusass_set *set, cusass_span code, const char *const *patterns,
                         size_t pattern_count) {
  struct {
    const cusass_form *form;
    enum verdict verdict;
  } remembered[REMEMBERED_FORMS] = {{0}};
  size_t uses = 0;
  for (size_t at = 0; pattern_count && code.size - at >= CUSASS_WORD_BYTES;
       at += CUSASS_WORD_BYTES) {
    cusass_word word = cusass_load(code.data + at);
    const cusass_form *form = cusass_classify(set, word);
    if (!form)
      continue;
    size_t slot = cusass_form_id(form) % REMEMBERED_FORMS;
    if (remembered[slot].form != form) {
      remembered[slot].form = form;
      remembered[slot].verdict = judge_form(form, patterns, pattern_count);
    }
    uses += remembered[slot].verdict == BY_MODIFIERS ? word_fits(set, word, patterns, pattern_count)
                                                     : remembered[slot].verdict == ALWAYS;
  }
  return uses;
}

bool cusass_set_has_mnemonic(const cusass_set *set, const char *pattern) {
  for (const cusass_form *form = NULL; (form = cusass_next_form(set, form));)
    if (part_fits(pattern, cusass_form_mnemonic(form)))
      return true;
  return false;
}
