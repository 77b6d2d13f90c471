/* Comparing two kernels. */
#include "cusass_views.h"
#include "lib/base/buffer.h"
#include "lib/kernel/kernel.h"
#include "subsequence.h"
#include "views.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_EQUAL_RUN = 64 };

struct version {
  struct sequence sequence;
  uint32_t *matches_before; /* for each index, and for the end */
  cusass_printer *printer;  /* made for the first line that differs */
};

struct difference {
  struct version versions[2];
  unsigned flags;
  unsigned given; /* what both state */
  cusass_buffer scratch;
  cusass_buffer *out;
};

/* ---- Keys ----------------------------------------------------------------------------------- */

static uint64_t mix(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
  return hash ^ hash >> 29;
}

static uint64_t mix_annotation(uint64_t hash, const cusass_annotation *note) {
  hash = mix(hash, 1 + (note->kind | (uint64_t)note->operand << 8 | (uint64_t)note->part << 16 |
                        (uint64_t)note->type << 24 | (uint64_t)(note->label != 0) << 40));
  hash = mix(hash, (uint64_t)note->addend);
  for (size_t i = 0; i < COUNT_OF(note->cells); i++)
    hash = mix(hash, note->cells[i]);
  for (const char *at = note->symbol; at && *at; at++)
    hash = mix(hash, (unsigned char)*at);
  return hash;
}

static void clear_operand(cusass_word *word, const cusass_form *form, unsigned operand) {
  cusass_word bits = cusass_form_bits(form, CUSASS_AT_OPERAND + operand);
  *word = (cusass_word){word->lo & ~bits.lo, word->hi & ~bits.hi};
}

static struct key key_of(const struct difference *difference, const cusass_kernel *kernel,
                         size_t index) {
  const cusass_statement *statement = &kernel->statements.items[index];
  const cusass_form *form;
  const cusass_facts *facts = facts_of_word(kernel->set, statement->word, &form);
  struct key key = {.word = difference->flags & CUSASS_DIFF_IGNORE_CONTROL
                                ? operation_bits(statement->word)
                                : statement->word};
  if (has_relative_operand(facts))
    clear_operand(&key.word, form, (unsigned)facts->target_operand);
  if (difference->given & CUSASS_GIVEN_REFERENCES) {
    CUSASS_EACH_ANNOTATION(note, kernel, statement) {
      key.annotations = mix_annotation(key.annotations, note);
      if (note->kind == CUSASS_ANNOTATION_OFFSET && form)
        clear_operand(&key.word, form, note->operand);
    }
  }
  return key;
}

/* The padding starts after the last instruction that control cannot pass. */
static size_t count_without_padding(const cusass_kernel *kernel) {
  size_t count = kernel->statements.count;
  while (count && facts_at(kernel, count - 1)->role == CUSASS_ROLE_PADDING)
    count--;
  return count && !falls_through(kernel, count - 1) ? count : kernel->statements.count;
}

static bool prepare(const struct difference *difference, struct version *version,
                    const cusass_kernel *kernel) {
  size_t count = count_without_padding(kernel);
  struct sequence *sequence = &version->sequence;
  *sequence = (struct sequence){kernel, count, malloc((count + 1) * sizeof *sequence->keys),
                                malloc((count + 1) * sizeof *sequence->partners)};
  version->matches_before = calloc(count + 1, sizeof *version->matches_before);
  if (!sequence->keys || !sequence->partners || !version->matches_before)
    return false;
  for (size_t i = 0; i < count; i++) {
    sequence->keys[i] = key_of(difference, kernel, i);
    sequence->partners[i] = UNMATCHED;
  }
  return true;
}

/* ---- References ----------------------------------------------------------------------------- */

/* In a run of equal instructions, it is arbitrary which one counts as inserted. This gives the
 * matches before the start of the run that ends at `index`. */
static uint32_t matches_before_run(const struct version *version, size_t index) {
  const struct key *keys = version->sequence.keys;
  size_t first = index;
  while (first && index < version->sequence.count && index - first < MAX_EQUAL_RUN &&
         keys_are_equal(&keys[first - 1], &keys[index]))
    first--;
  return version->matches_before[first];
}

static bool was_inserted(const struct version *version, size_t index) {
  return index < version->sequence.count && version->sequence.partners[index] == UNMATCHED;
}

/* Two offsets are the same place if the same matched instructions come before both. */
static bool is_same_place(const struct difference *difference, uint64_t before, uint64_t after) {
  const struct version *a = &difference->versions[0];
  const struct version *b = &difference->versions[1];
  uint64_t in_a = before / CUSASS_WORD_BYTES;
  uint64_t in_b = after / CUSASS_WORD_BYTES;
  if ((before | after) % CUSASS_WORD_BYTES || in_a > a->sequence.count || in_b > b->sequence.count)
    return before == after;
  return a->matches_before[in_a] == b->matches_before[in_b] ||
         ((was_inserted(a, in_a) || was_inserted(b, in_b)) &&
          matches_before_run(a, in_a) == matches_before_run(b, in_b));
}

static bool is_same_label(const struct difference *difference, cusass_label before,
                          cusass_label after) {
  return is_same_place(difference, offset_of_label(difference->versions[0].sequence.kernel, before),
                       offset_of_label(difference->versions[1].sequence.kernel, after));
}

static bool relative_target(const cusass_kernel *kernel, size_t index, uint64_t *target) {
  const cusass_form *form;
  cusass_word word = kernel->statements.items[index].word;
  return has_relative_operand(facts_of_word(kernel->set, word, &form)) &&
         cusass_get_target(form, word, offset_of_index(index), target);
}

/* For two instructions with equal keys. */
static bool refer_alike(const struct difference *difference, size_t in_a, size_t in_b) {
  const cusass_kernel *a = difference->versions[0].sequence.kernel;
  const cusass_kernel *b = difference->versions[1].sequence.kernel;
  uint64_t targets[2];
  if (relative_target(a, in_a, &targets[0]) && relative_target(b, in_b, &targets[1]) &&
      !is_same_place(difference, targets[0], targets[1]))
    return false;
  if (!(difference->given & CUSASS_GIVEN_REFERENCES))
    return true;
  const cusass_annotation *other = cusass_annotation_at(b, b->statements.items[in_b].annotations);
  CUSASS_EACH_ANNOTATION(note, a, &a->statements.items[in_a]) {
    if (!other || !is_same_label(difference, note->label, other->label))
      return false;
    other = cusass_annotation_at(b, other->next);
  }
  return true;
}

/* ---- Resources ------------------------------------------------------------------------------ */

/* Each appends one property of a kernel as text. */
typedef void describer(const cusass_kernel *kernel, cusass_buffer *out);

static void describe_parameters(const cusass_kernel *kernel, cusass_buffer *out) {
  for (size_t i = 0; i < kernel->parameters.count; i++)
    buffer_print(out, "%s%" PRIu32 " at %" PRIu32, i ? ", " : "", kernel->parameters.items[i].size,
                 kernel->parameters.items[i].offset);
}

static void describe_attributes(const cusass_kernel *kernel, cusass_buffer *out) {
  for (size_t i = 0; i < kernel->attributes.count; i++) {
    const cusass_attribute *attribute = &kernel->attributes.items[i];
    const char *name = cusass_attribute_name(attribute->id);
    buffer_print(out, "%s%s", i ? ", " : "", name ? name : "unknown");
    for (size_t k = 0; k < attribute->count && k < COUNT_OF(attribute->values); k++)
      buffer_print(out, " 0x%" PRIx32, attribute->values[k]);
  }
}

static void add_change(struct difference *difference, const char *name, const char *before,
                       const char *after) {
  bool color = difference->flags & CUSASS_DIFF_COLOR;
  buffer_print(difference->out, "%s! %s: %s -> %s%s\n", color ? "\033[33m" : "", name,
               *before ? before : "none", *after ? after : "none", color ? "\033[0m" : "");
}

static void compare_texts(struct difference *difference, const char *name, cusass_buffer texts[2]) {
  if (strcmp(buffer_string(&texts[0]), buffer_string(&texts[1])) != 0)
    add_change(difference, name, buffer_string(&texts[0]), buffer_string(&texts[1]));
  difference->out->failed |= texts[0].failed || texts[1].failed;
  cusass_buffer_free(&texts[0]);
  cusass_buffer_free(&texts[1]);
}

static void compare_lists(struct difference *difference, unsigned given, const char *name,
                          describer *describe) {
  cusass_buffer texts[2] = {{0}, {0}};
  for (size_t side = 0; side < 2 && difference->given & given; side++)
    describe(difference->versions[side].sequence.kernel, &texts[side]);
  compare_texts(difference, name, texts);
}

static void compare_numbers(struct difference *difference, unsigned given, const char *name,
                            const uint32_t *before, const uint32_t *after, size_t count) {
  if (!(difference->given & given) || !memcmp(before, after, count * sizeof *before))
    return;
  cusass_buffer texts[2] = {{0}, {0}};
  for (size_t i = 0; i < count; i++) {
    buffer_print(&texts[0], "%s%" PRIu32, i ? ", " : "", before[i]);
    buffer_print(&texts[1], "%s%" PRIu32, i ? ", " : "", after[i]);
  }
  compare_texts(difference, name, texts);
}

/* A cell that holds a label's offset may change when code moves. */
static bool have_same_constants(const struct difference *difference, const cusass_kernel *a,
                                const cusass_kernel *b) {
  if (a->constants.size != b->constants.size || a->pointers.count != b->pointers.count)
    return false;
  size_t done = 0;
  for (size_t i = 0; i <= a->pointers.count; i++) {
    cusass_pointer none = {.offset = (uint32_t)a->constants.size};
    cusass_pointer in_a = i < a->pointers.count ? a->pointers.items[i] : none;
    cusass_pointer in_b = i < a->pointers.count ? b->pointers.items[i] : none;
    if (in_a.offset != in_b.offset || in_a.size != in_b.size ||
        !is_same_label(difference, in_a.label, in_b.label) ||
        (in_a.offset > done &&
         memcmp(a->constants.data + done, b->constants.data + done, in_a.offset - done) != 0))
      return false;
    done = in_a.offset + in_a.size;
  }
  return true;
}

static void compare_resources(struct difference *difference, const cusass_kernel *before,
                              const cusass_kernel *after) {
  const cusass_resources *a = &before->resources;
  const cusass_resources *b = &after->resources;
  compare_numbers(difference, CUSASS_GIVEN_REGISTERS, "registers", &a->registers, &b->registers, 1);
  compare_numbers(difference, CUSASS_GIVEN_BARRIERS, "barriers", &a->barriers, &b->barriers, 1);
  compare_numbers(difference, CUSASS_GIVEN_SHARED, "shared", &a->shared, &b->shared, 1);
  if (difference->given & CUSASS_GIVEN_SHARED && a->dynamic_shared != b->dynamic_shared)
    add_change(difference, "dynamic_shared", a->dynamic_shared ? "yes" : "no",
               b->dynamic_shared ? "yes" : "no");
  compare_numbers(difference, CUSASS_GIVEN_STACK, "stack", &a->stack, &b->stack, 1);
  compare_numbers(difference, CUSASS_GIVEN_MAX_REGISTERS, "max_registers", &a->max_registers,
                  &b->max_registers, 1);
  compare_numbers(difference, CUSASS_GIVEN_MAX_THREADS, "max_threads", a->max_threads,
                  b->max_threads, 3);
  compare_numbers(difference, CUSASS_GIVEN_REQUIRED_THREADS, "required_threads",
                  a->required_threads, b->required_threads, 3);
  compare_numbers(difference, CUSASS_GIVEN_CLUSTER, "cluster", a->cluster, b->cluster, 3);
  compare_lists(difference, CUSASS_GIVEN_PARAMETERS, "parameters", describe_parameters);
  compare_lists(difference, CUSASS_GIVEN_ATTRIBUTES, "attributes", describe_attributes);
  if (difference->given & CUSASS_GIVEN_CONSTANTS &&
      !have_same_constants(difference, before, after)) {
    char sizes[2][32];
    snprintf(sizes[0], sizeof sizes[0], "%zu bytes", before->constants.size);
    snprintf(sizes[1], sizeof sizes[1], "%zu other bytes", after->constants.size);
    add_change(difference, "constants", sizes[0], sizes[1]);
  }
}

/* ---- Instructions --------------------------------------------------------------------------- */

static void add_line(struct difference *difference, size_t side, size_t index) {
  struct version *version = &difference->versions[side];
  if (!version->printer)
    version->printer = cusass_printer_of_kernel(version->sequence.kernel, NULL);
  cusass_span line = {NULL, 0};
  if (version->printer)
    line = instruction_lines(version->printer, index, index + 1, false, &difference->scratch);
  difference->out->failed |= !line.size;
  if (!line.size)
    return;
  bool color = difference->flags & CUSASS_DIFF_COLOR;
  buffer_print(difference->out, "%s%c %.*s%s\n",
               !color ? ""
               : side ? "\033[32m"
                      : "\033[31m",
               side ? '+' : '-', (int)line.size - 1, line.data, color ? "\033[0m" : "");
}

static void compare_instructions(struct difference *difference) {
  const struct version *a = &difference->versions[0];
  const struct version *b = &difference->versions[1];
  for (size_t in_a = 0, in_b = 0;; in_a++, in_b++) {
    while (was_inserted(a, in_a))
      add_line(difference, 0, in_a++);
    while (was_inserted(b, in_b))
      add_line(difference, 1, in_b++);
    if (in_a == a->sequence.count)
      return;
    if (!refer_alike(difference, in_a, in_b)) {
      add_line(difference, 0, in_a);
      add_line(difference, 1, in_b);
    }
  }
}

bool cusass_diff_kernels(const cusass_kernel *before, const cusass_kernel *after, unsigned flags,
                         cusass_buffer *out, cusass_report *report) {
  if (before->set != after->set)
    return REPORT_ERROR(report, cusass_kernel_location(after, WHOLE_KERNEL),
                        "code for %s cannot be compared with code for %s",
                        cusass_set_name(before->set), cusass_set_name(after->set));
  struct difference difference = {
      .flags = flags, .given = before->given & after->given, .out = out};
  struct version *versions = difference.versions;
  bool done = prepare(&difference, &versions[0], before) &&
              prepare(&difference, &versions[1], after) &&
              match_sequences(&versions[0].sequence, &versions[1].sequence);
  for (struct version *version = versions; done && version < versions + 2; version++)
    for (size_t i = 0; i < version->sequence.count; i++)
      version->matches_before[i + 1] = version->matches_before[i] + !was_inserted(version, i);
  if (done) {
    compare_resources(&difference, before, after);
    compare_instructions(&difference);
  }
  for (struct version *version = versions; version < versions + 2; version++) {
    free(version->sequence.keys);
    free(version->sequence.partners);
    free(version->matches_before);
    cusass_printer_free(version->printer);
  }
  done = done && !out->failed && !difference.scratch.failed;
  cusass_buffer_free(&difference.scratch);
  return done || report_no_memory(report);
}
