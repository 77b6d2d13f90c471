/* Giving a kernel from a listing whatever the listing left out, from the kernel that it replaces.
 */
#include "align.h"
#include "kernel.h"
#include "lib/base/buffer.h"

#include <inttypes.h>
#include <stdlib.h>

#define ASK_FOR_LABELS "; a listing from `cusass dis` has labels for such places"

struct tie {
  cusass_kernel *kernel;
  const cusass_kernel *original;
  cusass_report *report;
  uint32_t *sources; /* as align_with_original gives them */
  /* By index in the original. The place before it now lies from `earliest` to `latest`, which are
   * equal unless code was inserted there, and out of order if code has moved across it. */
  uint32_t *earliest, *latest;
  uint32_t *positions;         /* by index in the original: the new index, or CUSASS_UNPLACED */
  uint32_t *labels_before;     /* by new index: how many earlier places have a label */
  cusass_label *new_labels;    /* by label of the original, once known */
  cusass_label *branch_labels; /* likewise: what a branch that went there goes to now */
};

/* ---- Places --------------------------------------------------------------------------------- */

static bool survey_places(struct tie *tie) {
  const cusass_kernel *kernel = tie->kernel;
  size_t count = kernel->statements.count;
  size_t old_count = tie->original->statements.count;
  size_t labels = tie->original->labels.count;
  tie->earliest = calloc(3 * (old_count + 1) + count + 2 + 2 * labels, sizeof(uint32_t));
  if (!tie->earliest)
    return report_no_memory(tie->report);
  tie->latest = tie->earliest + old_count + 1;
  tie->positions = tie->latest + old_count + 1;
  tie->labels_before = tie->positions + old_count + 1;
  tie->new_labels = tie->labels_before + count + 2;
  tie->branch_labels = tie->new_labels + labels;
  tie->new_labels[CUSASS_START] = CUSASS_START;
  memset(tie->positions, 0xff, (old_count + 1) * sizeof(uint32_t));
  for (size_t i = 0; i < count; i++) {
    const cusass_statement *statement = &kernel->statements.items[i];
    if (!statement->origin)
      continue;
    tie->positions[statement->origin - 1] = (uint32_t)i;
    if (statement->target && statement->target < kernel->labels.count)
      tie->branch_labels[tie->original->statements.items[statement->origin - 1].target] =
          statement->target;
  }
  for (size_t i = 0; i < old_count; i++) {
    uint32_t after = tie->positions[i] + 1; /* 0 for one that is gone */
    tie->earliest[i + 1] = after > tie->earliest[i] ? after : tie->earliest[i];
  }
  tie->latest[old_count] = (uint32_t)count;
  for (size_t i = old_count; i-- > 0;)
    tie->latest[i] =
        tie->positions[i] < tie->latest[i + 1] ? tie->positions[i] : tie->latest[i + 1];
  for (size_t label = CUSASS_START + 1; label < kernel->labels.count; label++)
    if (kernel->labels.items[label].index <= count)
      tie->labels_before[kernel->labels.items[label].index + 1] = 1;
  for (size_t i = 0; i <= count; i++)
    tie->labels_before[i + 1] += tie->labels_before[i];
  return true;
}

/* Where a label of the original now stands, or CUSASS_UNPLACED after an error. */
static uint32_t find_new_place(const struct tie *tie, cusass_label label) {
  const cusass_kernel *kernel = tie->kernel;
  const cusass_label_place *old = &tie->original->labels.items[label];
  uint32_t earliest = tie->earliest[old->index];
  uint32_t latest = tie->latest[old->index];
  if (old->anchor == CUSASS_ANCHOR_PREVIOUS && tie->positions[old->index - 1] != CUSASS_UNPLACED)
    return tie->positions[old->index - 1] + 1;
  if (old->anchor == CUSASS_ANCHOR_NEXT && tie->positions[old->index] != CUSASS_UNPLACED)
    return tie->positions[old->index];
  if (earliest == latest || old->anchor)
    return earliest;
  uint32_t branched_to = kernel->labels.items[tie->branch_labels[label]].index;
  if (branched_to >= earliest && branched_to <= latest)
    return branched_to;
  if (earliest < latest && earliest && !falls_through(kernel, earliest - 1) &&
      tie->labels_before[earliest + 1] == tie->labels_before[latest + 1])
    return earliest;
  if (earliest > latest)
    (void)KERNEL_ERROR(tie->report, kernel, latest,
                       "code has moved across 0x%" PRIx64
                       ", where control arrives from elsewhere" ASK_FOR_LABELS,
                       offset_of_index(old->index));
  else
    (void)KERNEL_ERROR(tie->report, kernel, earliest,
                       "control arrives at 0x%" PRIx64 " from elsewhere, and might or might not be "
                       "meant to run the code that is inserted there" ASK_FOR_LABELS,
                       offset_of_index(old->index));
  return CUSASS_UNPLACED;
}

/* The kernel's label for one of the original's, or 0 after an error. */
static cusass_label carry_label(struct tie *tie, cusass_label label) {
  if (tie->new_labels[label])
    return tie->new_labels[label];
  cusass_kernel *kernel = tie->kernel;
  const cusass_label_place *old = &tie->original->labels.items[label];
  size_t length = old->is_function ? strlen(old->name) : 0;
  cusass_label found = length ? cusass_kernel_find_label(kernel, old->name, length) : 0;
  if (!found || kernel->labels.items[found].index == CUSASS_UNPLACED) {
    uint32_t place = find_new_place(tie, label);
    if (place == CUSASS_UNPLACED)
      return 0;
    found = found ? found : cusass_kernel_new_label(kernel, length ? old->name : NULL, length);
    if (!cusass_kernel_place_label(kernel, found, place))
      return (cusass_label)report_no_memory(tie->report);
    kernel->labels.items[found].anchor = old->anchor;
  }
  kernel->labels.items[found].is_function = old->is_function;
  return tie->new_labels[label] = found;
}

/* ---- Annotations ---------------------------------------------------------------------------- */

/* NVIDIA's listings name a jump table's targets, which tells where the table's labels are now. */
static void learn_jump_targets(struct tie *tie, size_t index, size_t before) {
  const cusass_annotation *now = find_annotation(tie->kernel, index, CUSASS_ANNOTATION_JUMP);
  const cusass_annotation *then = find_annotation(tie->original, before, CUSASS_ANNOTATION_JUMP);
  for (; now && then && now->kind == then->kind && now->label < tie->kernel->labels.count;
       now = cusass_annotation_at(tie->kernel, now->next),
       then = cusass_annotation_at(tie->original, then->next))
    if (!tie->new_labels[then->label] && !tie->original->labels.items[then->label].is_function)
      tie->new_labels[then->label] = now->label;
}

static bool keeps_numbers(const struct tie *tie, size_t index, size_t before) {
  return have_same_numbers(tie->kernel->set, tie->kernel->statements.items[index].word,
                           tie->original->statements.items[before].word);
}

/* NVIDIA's listings show a relocation without its type. The original has that, if it is the same.
 */
static void complete_relocation(struct tie *tie, size_t index, size_t before) {
  const cusass_annotation *then =
      find_annotation(tie->original, before, CUSASS_ANNOTATION_RELOCATION);
  const cusass_annotation *now = find_annotation(tie->kernel, index, CUSASS_ANNOTATION_RELOCATION);
  if (!then || now->type || !then->type || !now->symbol || !then->symbol ||
      strcmp(now->symbol, then->symbol) != 0)
    return;
  cusass_annotation *completed =
      &tie->kernel->annotations.items[now - tie->kernel->annotations.items];
  completed->type = then->type;
  completed->operand = completed->part = 0;
}

static bool has_attribute(const cusass_kernel *kernel, size_t index, unsigned id) {
  CUSASS_EACH_ANNOTATION(annotation, kernel, &kernel->statements.items[index]) {
    if (annotation->kind == CUSASS_ANNOTATION_ATTRIBUTE && annotation->type == id)
      return true;
  }
  return false;
}

static bool carry_annotations(struct tie *tie, size_t index, size_t before) {
  cusass_kernel *kernel = tie->kernel;
  bool is_listed[CUSASS_ANNOTATION_ATTRIBUTE + 1] = {false};
  CUSASS_EACH_ANNOTATION(listed, kernel, &kernel->statements.items[index]) {
    is_listed[listed->kind & 3] = true;
  }
  if (is_listed[CUSASS_ANNOTATION_RELOCATION])
    complete_relocation(tie, index, before);
  CUSASS_EACH_ANNOTATION(old, tie->original, &tie->original->statements.items[before]) {
    if (is_listed[old->kind] &&
        (old->kind != CUSASS_ANNOTATION_ATTRIBUTE || has_attribute(kernel, index, old->type)))
      continue;
    if (old->kind == CUSASS_ANNOTATION_OFFSET && !keeps_numbers(tie, index, before))
      continue;
    if (old->kind == CUSASS_ANNOTATION_RELOCATION && old->symbol &&
        !keeps_numbers(tie, index, before))
      return KERNEL_ERROR(tie->report, kernel, index,
                          "a relocation fills in a number of this %s, so its form and numbers "
                          "cannot change",
                          mnemonic_at(kernel, index));
    cusass_annotation copy = *old;
    if (old->label && !(copy.label = carry_label(tie, old->label)))
      return false;
    if (!cusass_kernel_annotate(kernel, index, copy))
      return report_no_memory(tie->report);
  }
  return true;
}

/* A target that is still the original's number means the original's place. */
static bool carry_target(struct tie *tie, size_t index, size_t before) {
  cusass_statement *statement = &tie->kernel->statements.items[index];
  cusass_label old = tie->original->statements.items[before].target;
  const cusass_form *form;
  uint64_t offset = 0;
  if (statement->target || !old ||
      !has_relative_operand(facts_of_word(tie->kernel->set, statement->word, &form)) ||
      !cusass_get_target(form, statement->word, offset_of_index(index), &offset) ||
      offset != offset_of_label(tie->original, old))
    return true;
  statement->target = carry_label(tie, old);
  return statement->target != 0;
}

static bool passes_annotations_on(const struct tie *tie, size_t index, size_t before) {
  cusass_word now = tie->kernel->statements.items[index].word;
  cusass_word then = tie->original->statements.items[before].word;
  return words_are_equal(operation_bits(now), operation_bits(then)) ||
         have_same_mnemonic(tie->kernel->set, now, then);
}

/* An instruction that the cubin records is missing. It may have been deleted; but if a new one has
 * its mnemonic, or its like were told apart by guesses, its record may belong to another. */
static bool check_missing_records(const struct tie *tie, bool guessed) {
  const cusass_kernel *original = tie->original;
  struct names added = {0};
  bool done = true;
  for (size_t i = 0; done && i < tie->kernel->statements.count; i++) {
    uint32_t *first =
        tie->sources[i] ? NULL : names_add_lasting(&added, mnemonic_at(tie->kernel, i));
    done = tie->sources[i] || first || report_no_memory(tie->report);
    if (first && !*first)
      *first = (uint32_t)i + 1;
  }
  for (size_t i = 0; done && i < original->statements.count; i++) {
    if (!original->statements.items[i].annotations || tie->positions[i] != CUSASS_UNPLACED)
      continue;
    const char *mnemonic = mnemonic_at(original, i);
    size_t other = (size_t)names_find(&added, 0, name_of_string(mnemonic)) - 1;
    if (other != WHOLE_KERNEL ||
        (guessed && find_annotation(original, i, CUSASS_ANNOTATION_RELOCATION)))
      done = KERNEL_ERROR(tie->report, tie->kernel, other,
                          "the cubin has a record for the %s at 0x%" PRIx64
                          ", and it is unclear what became of that; a listing from `cusass dis` "
                          "keeps such records with their instructions",
                          mnemonic, offset_of_index(i));
  }
  names_free(&added);
  return done;
}

static bool carry_references(struct tie *tie, bool guessed) {
  const cusass_kernel *original = tie->original;
  size_t count = tie->kernel->statements.count;
  for (size_t i = 0; i < count; i++) {
    size_t before = (size_t)tie->sources[i] - 1;
    if (!tie->sources[i])
      continue;
    const cusass_statement *old = &original->statements.items[before];
    if ((old->target || old->annotations) && passes_annotations_on(tie, i, before) &&
        !(carry_target(tie, i, before) && carry_annotations(tie, i, before)))
      return false;
  }
  for (cusass_label label = 0; label < original->labels.count; label++)
    if (original->labels.items[label].is_function && !carry_label(tie, label))
      return false;
  return check_missing_records(tie, guessed);
}

static bool carry_constants(struct tie *tie) {
  cusass_kernel *kernel = tie->kernel;
  const cusass_kernel *original = tie->original;
  kernel->constants.size = kernel->pointers.count = 0;
  if (original->constants.size)
    buffer_add(&kernel->constants, original->constants.data, original->constants.size);
  for (size_t i = 0; i < original->pointers.count; i++) {
    cusass_pointer pointer = original->pointers.items[i];
    if (!(pointer.label = carry_label(tie, pointer.label)))
      return false;
    if (!APPEND(kernel->pointers, pointer))
      return report_no_memory(tie->report);
  }
  return !kernel->constants.failed || report_no_memory(tie->report);
}

static bool carry_places(struct tie *tie, bool guessed) {
  const cusass_kernel *kernel = tie->kernel;
  if (!survey_places(tie))
    return false;
  for (size_t i = 0; i < kernel->statements.count; i++)
    if (kernel->statements.items[i].annotations && tie->sources[i])
      learn_jump_targets(tie, i, tie->sources[i] - 1);
  return (kernel->given & CUSASS_GIVEN_REFERENCES || carry_references(tie, guessed)) &&
         (kernel->given & CUSASS_GIVEN_CONSTANTS || carry_constants(tie));
}

/* ---- Resources ------------------------------------------------------------------------------ */

static void carry_resources(cusass_resources *to, const cusass_resources *from, unsigned given) {
  if (!(given & CUSASS_GIVEN_REGISTERS))
    to->registers = from->registers;
  if (!(given & CUSASS_GIVEN_BARRIERS))
    to->barriers = from->barriers;
  if (!(given & CUSASS_GIVEN_SHARED)) {
    to->shared = from->shared;
    to->dynamic_shared = from->dynamic_shared;
  }
  if (!(given & CUSASS_GIVEN_STACK))
    to->stack = from->stack;
  if (!(given & CUSASS_GIVEN_MAX_REGISTERS))
    to->max_registers = from->max_registers;
  if (!(given & CUSASS_GIVEN_MAX_THREADS))
    memcpy(to->max_threads, from->max_threads, sizeof to->max_threads);
  if (!(given & CUSASS_GIVEN_REQUIRED_THREADS))
    memcpy(to->required_threads, from->required_threads, sizeof to->required_threads);
  if (!(given & CUSASS_GIVEN_CLUSTER))
    memcpy(to->cluster, from->cluster, sizeof to->cluster);
}

static bool carry_declarations(cusass_kernel *kernel, const cusass_kernel *original) {
  bool done = true;
  kernel->is_entry = original->is_entry;
  carry_resources(&kernel->resources, &original->resources, kernel->given);
  if (!(kernel->given & CUSASS_GIVEN_PARAMETERS)) {
    kernel->parameters.count = 0;
    for (size_t i = 0; done && i < original->parameters.count; i++)
      done =
          APPEND(kernel->parameters, (cusass_parameter){NULL, original->parameters.items[i].offset,
                                                        original->parameters.items[i].size});
  }
  if (!(kernel->given & CUSASS_GIVEN_ATTRIBUTES)) {
    kernel->attributes.count = 0;
    for (size_t i = 0; done && i < original->attributes.count; i++)
      done = APPEND(kernel->attributes, original->attributes.items[i]);
  }
  return done;
}

bool cusass_kernel_tie(cusass_kernel *kernel, const cusass_kernel *original,
                       cusass_report *report) {
  const unsigned places = CUSASS_GIVEN_REFERENCES | CUSASS_GIVEN_CONSTANTS;
  if (kernel->arch.sm != original->arch.sm)
    return KERNEL_ERROR(report, kernel, WHOLE_KERNEL, "this code is for %s, and the cubin for %s",
                        cusass_arch_name(kernel->arch).text, cusass_arch_name(original->arch).text);
  struct tie tie = {.kernel = kernel, .original = original, .report = report};
  bool guessed = false;
  bool is_symbolic = kernel->given & CUSASS_GIVEN_REFERENCES;
  tie.sources = malloc((kernel->statements.count + 1) * sizeof *tie.sources);
  bool done = (tie.sources && align_with_original(kernel, original, tie.sources, &guessed) &&
               carry_declarations(kernel, original)) ||
              report_no_memory(report);
  done = done && ((kernel->given & places) == places || carry_places(&tie, guessed));
  free(tie.sources);
  free(tie.earliest);
  if (done)
    kernel->given = CUSASS_GIVEN_ALL;
  return done && resolve_kernel(kernel, original, is_symbolic, report) &&
         cusass_kernel_lay_out(kernel, report);
}
