#include "verify.h"

#include "gen/emit/describe.h"
#include "gen/emit/interpret.h"
#include "gen/model/layout.h"
#include "tools/probe/form_words.h"
#include "tools/probe/random.h"
#include "tools/probe/registers/uses.h"

#include <stdlib.h>
#include <string.h>

enum { RANDOM_WORDS = 64, TRIES = 64, SCHEDULE_BITS = 5 };

enum result { SAME, DIFFERENT, UNCHECKED, RESULTS };

/* One form, and its run of the list of words. */
struct subject {
  const struct document *document;
  const struct form *form;
  size_t first, end;
  enum result result;
};

typedef ARRAY(struct subject) subject_list;

static bool is_legal(const struct form *form, cusass_word word) {
  return form_accepts(form, word) && schedule_is_legal(form, word);
}

/* A published form may contain a narrower one, as `BRA P, TARGET` does `BRA TARGET`. It then spells
 * out a default that nvdisasm omits, and decoders give the word to the narrower form. */
static bool has_narrower_form(const struct subject *subject, cusass_word word) {
  for (size_t i = 0; i < subject->document->forms.count; i++) {
    const struct form *other = &subject->document->forms.items[i];
    if (word_count(other->fixed.mask) > word_count(subject->form->fixed.mask) &&
        form_accepts(other, word))
      return true;
  }
  return false;
}

/* Takes a legal stall and yield bit at random, if the form allows that setting of the reuse bits.
 */
static cusass_word with_schedule(const struct form *form, unsigned reuse, cusass_word word,
                                 uint64_t *random) {
  reuse = form->schedules[reuse] ? reuse : 0;
  cusass_word legal = {form->schedules[reuse], 0};
  if (!word_any(legal))
    return word;
  unsigned schedule =
      word_next(word_deposit((uint64_t)1 << random_below(random, word_count(legal)), legal), 0);
  cusass_word bits = word_or(word_range(CUSASS_STALL_BIT, SCHEDULE_BITS),
                             word_range(CUSASS_REUSE_BIT, REUSE_BITS));
  return word_merge(word, bits, word_deposit(reuse << SCHEDULE_BITS | schedule, bits));
}

/* Appends a random word of the form that matches `pinned`, unless many tries find none. */
static void add_random(const struct subject *subject, cusass_pattern pinned, uint64_t *random,
                       word_list *words) {
  const struct form *form = subject->form;
  for (unsigned try = 0; try < TRIES; try++) {
    unsigned reuse = (unsigned)(words->count - subject->first + try) % REUSE_SETTINGS;
    cusass_word word = with_random_fields(form, random_bytes(random), random);
    word = with_schedule(form, reuse, with_random_rows(form, pinned, word, random), random);
    word = word_merge(word, form->fixed.mask, form->fixed.value);
    if (is_legal(form, word)) {
      PUSH(*words, word);
      return;
    }
  }
}

/* Adds a word for each row that the form's words so far do not use. */
static void add_unused_rows(const struct subject *subject, const struct table *table,
                            uint64_t *random, word_list *words) {
  bool *used = allocate((size_t)1 << word_count(table->bits), sizeof *used);
  for (size_t i = subject->first; i < words->count; i++)
    used[word_extract(words->items[i], table->bits)] = true;
  for (size_t i = 0; i < table->rows.count; i++) {
    uint16_t value = table->rows.items[i].value;
    if (!used[value])
      add_random(subject, (cusass_pattern){table->bits, word_deposit(value, table->bits)}, random,
                 words);
  }
  free(used);
}

static void add_words(struct subject *subject, word_list *words) {
  const struct form *form = subject->form;
  uint64_t random = word_hash(form->fixed.value);
  subject->first = words->count;
  for (unsigned i = 0; i < RANDOM_WORDS; i++)
    add_random(subject, (cusass_pattern){0}, &random, words);
  for (size_t i = 0; i < form->tables.count; i++)
    add_unused_rows(subject, &form->tables.items[i], &random, words);
  word_list special = {0};
  if (words->count > subject->first)
    add_special_words(form, words->items[subject->first], &special);
  for (size_t i = 0; i < special.count; i++) {
    if (is_legal(form, special.items[i]))
      PUSH(*words, special.items[i]);
  }
  free(special.items);
  subject->end = words->count;
}

static void print_heading(const struct form *form, const char *severity) {
  printf("%s:%zu: %s: %s ", form->where.file, form->where.line, severity, form->name);
}

static enum result compare_texts(const struct subject *subject, const word_list *words,
                                 const struct answer *answers) {
  const struct form *form = subject->form;
  cusass_form *description = describe_form(form);
  size_t count = subject->end - subject->first;
  size_t differing = 0;
  size_t agreeing = 0;
  size_t printed = 0;
  size_t example = 0;
  char example_text[CUSASS_TEXT_SIZE] = "";
  for (size_t i = subject->first; i < subject->end; i++) {
    char text[CUSASS_TEXT_SIZE] = "";
    printed += answers[i].printed;
    if (format_word(form, description, words->items[i], answers[i].address, text) &&
        answers[i].text && same_instruction_text(text, answers[i].text)) {
      agreeing++;
      continue;
    }
    if (answers[i].text && has_narrower_form(subject, words->items[i]))
      continue;
    /* Two texts tell more than one text and a refusal. */
    if (differing++ == 0 || (answers[i].text && !answers[example].text)) {
      example = i;
      memcpy(example_text, text, sizeof text);
    }
  }
  description_free(description);
  if (subject->document->hand_kept && count && !printed) {
    print_heading(form, "note");
    puts("is kept by hand, and this nvdisasm has no text for it");
    return UNCHECKED;
  }
  if (!differing && !agreeing) {
    print_heading(form, "error");
    puts(count ? "reads as another form in every word" : "has no legal word");
    return DIFFERENT;
  }
  if (!differing)
    return SAME;
  print_heading(form, "error");
  printf("differs in %zu of %zu words, such as %s\n  nvdisasm: %s\n  document: %s\n", differing,
         count, word_text(words->items[example]).text,
         answers[example].text ? answers[example].text : "(illegal)", example_text);
  return DIFFERENT;
}

/* Compares the registers read and written, for the forms whose text is right. */
static bool compare_uses(const struct target *target, subject_list *subjects) {
  ARRAY(const struct form *) forms = {0};
  for (size_t i = 0; i < subjects->count; i++) {
    if (subjects->items[i].result == SAME)
      PUSH(forms, subjects->items[i].form);
  }
  struct use_fault *faults = allocate(forms.count + 1, sizeof *faults);
  bool asked = check_uses(target->arch.sm, forms.items, forms.count, faults);
  for (size_t i = 0, next = 0; i < subjects->count; i++) {
    struct subject *subject = &subjects->items[i];
    const struct use_fault *fault = subject->result == SAME ? &faults[next++] : NULL;
    if (!fault || !fault->text.size)
      continue;
    cusass_form *description = describe_form(subject->form);
    char text[CUSASS_TEXT_SIZE] = "";
    format_word(subject->form, description, fault->word, 0, text);
    print_heading(subject->form, "error");
    printf("differs in the registers that it uses, as in %s\n  nvdisasm: %s\n  document: %s\n",
           word_text(fault->word).text, text, fault->text.data);
    subject->result = DIFFERENT;
    description_free(description);
    free(fault->text.data);
  }
  free(faults);
  free((void *)forms.items);
  return asked;
}

static subject_list find_subjects(const struct target *target, const struct set *set) {
  subject_list subjects = {0};
  for (size_t i = 0; i < set->documents.count; i++) {
    const struct document *document = &set->documents.items[i].document;
    for (size_t k = 0; target_wants(target, document->mnemonic) && k < document->forms.count; k++)
      PUSH(subjects, (struct subject){document, &document->forms.items[k], 0, 0, SAME});
  }
  return subjects;
}

static bool has_all_wanted(const struct target *target, const struct set *set, const char *folder) {
  for (size_t i = 0; i < target->only.count; i++) {
    if (!find_document(set, target->only.items[i])) {
      fprintf(stderr, "%s: error: the set has no %s\n", folder, target->only.items[i]);
      return false;
    }
  }
  return true;
}

bool verify_set(const struct target *target, const struct set *set, const char *folder) {
  if (!has_all_wanted(target, set, folder))
    return false;
  subject_list subjects = find_subjects(target, set);
  word_list words = {0};
  for (size_t i = 0; i < subjects.count; i++)
    add_words(&subjects.items[i], &words);
  struct answers answers;
  bool asked = target_ask(target, words.items, words.count, &answers);
  for (size_t i = 0; asked && i < subjects.count; i++)
    subjects.items[i].result = compare_texts(&subjects.items[i], &words, answers.items);
  answers_free(&answers);
  asked = asked && compare_uses(target, &subjects);
  size_t results[RESULTS] = {0};
  for (size_t i = 0; i < subjects.count; i++)
    results[subjects.items[i].result]++;
  if (asked)
    printf("%s: %zu forms agree with nvdisasm %s for %s, %zu differ and %zu are unchecked\n",
           folder, results[SAME], target->version, target->name.text, results[DIFFERENT],
           results[UNCHECKED]);
  free(subjects.items);
  free(words.items);
  return asked && !results[DIFFERENT];
}
