#include "life_ranges.h"

#include "cusass_cubin.h"
#include "gen/model/phrase.h"
#include "tools/probe/nvdisasm/nvdisasm.h"

#include <stdlib.h>
#include <string.h>

/* nvdisasm's analysis takes time quadratic in a kernel's length, so the kernels are short. The two
 * limits on one run keep them fewer than a cubin can hold. */
enum { KERNEL_WORDS = 32, QUESTIONS_PER_RUN = 4096 * KERNEL_WORDS, GROUPS_PER_RUN = 4096 };

void mark_run(struct marks *marks, cusass_access run) {
  for (unsigned number = run.first; number < run.first + run.count && number < FILE_REGISTERS;
       number++) {
    for (unsigned side = 0; side < 2; side++)
      marks->bits[side][run.kind - CUSASS_R][number / 64] |= (uint64_t)(run.mode >> side & 1)
                                                             << number % 64;
  }
}

bool is_marked(const struct marks *marks, unsigned mode, unsigned kind, unsigned number) {
  return number < FILE_REGISTERS &&
         marks->bits[mode - CUSASS_READ][kind - CUSASS_R][number / 64] >> number % 64 & 1;
}

void say_mark_differences(cusass_buffer *out, const struct marks *ours,
                          const struct marks *theirs) {
  static const char *const files[] = {"R", "UR", "P", "UP"};
  size_t start = out->size;
  for (unsigned i = 0; i < 2 * REGISTER_FILES * FILE_REGISTERS; i++) {
    unsigned mode = CUSASS_READ + i / FILE_REGISTERS / REGISTER_FILES;
    unsigned file = i / FILE_REGISTERS % REGISTER_FILES;
    bool marked = is_marked(ours, mode, CUSASS_R + file, i % FILE_REGISTERS);
    if (marked == is_marked(theirs, mode, CUSASS_R + file, i % FILE_REGISTERS))
      continue;
    say_separator(out, start, ", ");
    say(out, "%s %s of %s%u", marked ? "extra" : "no", mode == CUSASS_READ ? "read" : "write",
        files[file], i % FILE_REGISTERS);
  }
}

static void read_titles(struct range_columns *columns, const char *at) {
  static const char *const titles[] = {"", "GPR ", "UGPR ", "PRED ", "UPRED "};
  *columns = (struct range_columns){0};
  for (; (at = strchr(at, '|')) && columns->count < COUNT_OF(columns->kinds); columns->count++) {
    at += 1 + strspn(at + 1, " ");
    for (unsigned kind = CUSASS_R; kind <= CUSASS_UP; kind++) {
      if (strncmp(at, titles[kind], strlen(titles[kind])) == 0)
        columns->kinds[columns->count] = (uint8_t)kind;
    }
  }
}

bool read_range_line(struct range_columns *columns, const char *line, struct marks *out) {
  const char *comment = strstr(line, "// |");
  if (!comment)
    return false;
  if (strpbrk(comment, "GP")) {
    read_titles(columns, comment);
    return false;
  }
  if (strchr(comment, '#')) {
    size_t column = 0;
    for (const char *at = comment; column < columns->count && (at = strchr(at + 1, '#'));)
      columns->starts[column++] = (size_t)(at + 2 - comment);
    return false;
  }
  *out = (struct marks){0};
  for (const char *at = comment; (at = strpbrk(at + 1, "v^x"));) {
    size_t place = (size_t)(at - comment);
    size_t column = columns->count;
    while (column && (!columns->starts[column - 1] || columns->starts[column - 1] > place))
      column--;
    uint8_t mode = (*at != '^' ? CUSASS_READ : 0) | (*at != 'v' ? CUSASS_WRITE : 0);
    if (column && columns->kinds[column - 1])
      mark_run(out, (cusass_access){columns->kinds[column - 1], mode,
                                    (uint16_t)(place - columns->starts[column - 1]), 1, 0});
  }
  return true;
}

/* The code of one run of nvdisasm. Its kernels are named f0, f1 and so on. */
struct program {
  ARRAY(cusass_word) words;
  ARRAY(struct question *) asked; /* for each word; NULL for the one that ends a kernel */
  ARRAY(size_t) starts;           /* each kernel's first word, and then the count of words */
};

static const char section_prefix[] = ".text.f";

static void lay_out(struct program *program, cusass_word ending, struct question *questions,
                    size_t count) {
  PUSH(program->starts, 0);
  for (size_t i = 0; i < count; i++) {
    if (questions[i].answered) {
      PUSH(program->words, questions[i].word);
      PUSH(program->asked, &questions[i]);
    }
    size_t length = program->words.count - program->starts.items[program->starts.count - 1];
    bool last = i + 1 == count || questions[i + 1].group != questions[i].group;
    if (length == 0 || (length < KERNEL_WORDS && !last))
      continue;
    PUSH(program->words, ending);
    PUSH(program->asked, NULL);
    PUSH(program->starts, program->words.count);
  }
}

static bool write_cubin(const struct program *program, unsigned sm, cusass_buffer *out) {
  size_t count = program->starts.count - 1;
  cusass_kernel **kernels = (cusass_kernel **)allocate(count, sizeof *kernels);
  bool done = true;
  for (size_t i = 0; done && i < count; i++) {
    char name[32];
    snprintf(name, sizeof name, "f%zu", i);
    done = (kernels[i] = cusass_kernel_new(name, (cusass_arch){sm, 0}, NULL)) != NULL;
    for (size_t k = program->starts.items[i]; done && k < program->starts.items[i + 1]; k++)
      done = cusass_kernel_append(kernels[i], (cusass_statement){.word = program->words.items[k]});
  }
  cusass_module module = {.kernels = kernels, .kernel_count = count, .unchecked = true};
  cusass_report report = {0};
  done = done && cusass_write_module(&module, out, &report);
  if (!done)
    fprintf(stderr, "error: cannot write a cubin for nvdisasm: %s\n",
            report.errors ? cusass_report_error(&report) : "out of memory");
  cusass_report_free(&report);
  for (size_t i = 0; i < count; i++)
    cusass_kernel_free(kernels[i]);
  free((void *)kernels);
  return done;
}

/* Returns the question at a place in a kernel, or NULL. */
static struct question *asked_at(const struct program *program, size_t kernel, uint64_t address) {
  if (kernel >= program->starts.count - 1)
    return NULL;
  size_t index = program->starts.items[kernel] + address / CUSASS_WORD_BYTES;
  return index < program->starts.items[kernel + 1] ? program->asked.items[index] : NULL;
}

/* nvdisasm leaves out the words that nothing reaches, and so they stay unanswered. */
static void read_listing(const struct program *program, char *listing) {
  for (size_t i = 0; i < program->asked.count; i++) {
    if (program->asked.items[i])
      program->asked.items[i]->answered = false;
  }
  struct range_columns columns = {0};
  size_t kernel = SIZE_MAX;
  for (char *line = NULL; (line = strsep(&listing, "\n"));) {
    struct marks marks = {0};
    (void)read_range_line(&columns, line, &marks);
    line += strspn(line, " \t");
    if (strncmp(line, section_prefix, strlen(section_prefix)) == 0)
      kernel = strtoul(line + strlen(section_prefix), NULL, 10);
    struct question *question = strncmp(line, "/*", 2) == 0
                                    ? asked_at(program, kernel, strtoull(line + 2, NULL, 16))
                                    : NULL;
    if (question) {
      question->answered = true;
      question->marks = marks;
    }
  }
}

/* One indirect jump turns nvdisasm's analysis off for the whole file. This withdraws the groups
 * of the jumps that the errors name, and returns whether there were any. */
static bool withdraw_jumps(const struct program *program, const char *errors,
                           struct question *questions, size_t count) {
  static const char address_prefix[] = "', pc= ";
  bool withdrew = false;
  for (const char *at = errors; (at = strstr(at, section_prefix)); at++) {
    char *end = NULL;
    size_t kernel = strtoul(at + strlen(section_prefix), &end, 10);
    const struct question *jump =
        strncmp(end, address_prefix, strlen(address_prefix)) == 0
            ? asked_at(program, kernel, strtoull(end + strlen(address_prefix), NULL, 16))
            : NULL;
    if (!jump || !jump->answered)
      continue;
    withdrew = true;
    for (size_t i = 0; i < count; i++)
      questions[i].answered &= questions[i].group != jump->group;
  }
  return withdrew;
}

/* Withdraws the illegal words. Returns false if nvdisasm failed. */
static bool withdraw_illegal(const struct program *program, unsigned sm, bool *withdrew) {
  struct answers answers;
  if (!nvdisasm_ask(nvdisasm_arch((cusass_arch){sm, 0}).text, program->words.items,
                    program->words.count, 1, &answers))
    return false;
  for (size_t i = 0; i < program->asked.count; i++) {
    if (program->asked.items[i] && !answers.items[i].text) {
      program->asked.items[i]->answered = false;
      *withdrew = true;
    }
  }
  answers_free(&answers);
  return true;
}

/* NARROWED means that some questions were withdrawn, so another run may succeed. REFUSED is an
 * error of the analysis that names no word, and BROKEN a failure to run nvdisasm. */
enum progress { SETTLED, NARROWED, REFUSED, BROKEN };

static enum progress run_program(const struct program *program, unsigned sm,
                                 struct question *questions, size_t count) {
  static const char *const arguments[] = {"nvdisasm", "-plr",       "-lrm", "narrow",
                                          "-c",       "/dev/stdin", NULL};
  cusass_buffer cubin = {0};
  struct nvdisasm_output output;
  bool ran =
      write_cubin(program, sm, &cubin) && nvdisasm_run(arguments, cubin.data, cubin.size, &output);
  cusass_buffer_free(&cubin);
  if (!ran)
    return BROKEN;
  bool withdrew = false;
  if (output.succeeded)
    read_listing(program, output.listing);
  else if (strstr(output.errors, "Illegal") || strstr(output.errors, "at address"))
    ran = withdraw_illegal(program, sm, &withdrew);
  else
    withdrew = withdraw_jumps(program, output.errors, questions, count);
  nvdisasm_output_free(&output);
  return !ran ? BROKEN : output.succeeded ? SETTLED : withdrew ? NARROWED : REFUSED;
}

static enum progress put_questions(unsigned sm, cusass_word ending, struct question *questions,
                                   size_t count) {
  enum progress progress = NARROWED;
  while (progress == NARROWED) {
    struct program program = {0};
    lay_out(&program, ending, questions, count);
    progress = program.words.count ? run_program(&program, sm, questions, count) : SETTLED;
    free(program.words.items);
    free(program.asked.items);
    free(program.starts.items);
  }
  return progress;
}

/* Bisects questions that nvdisasm refused until the group at fault stands alone, and withdraws
 * it. */
static bool bisect_refused(unsigned sm, cusass_word ending, struct question *questions,
                           size_t count) {
  size_t last_group = questions[count - 1].group;
  size_t middle = 0;
  while (middle < count && questions[middle].group <= (questions[0].group + last_group) / 2)
    middle++;
  if (middle == count) {
    for (size_t i = 0; i < count; i++)
      questions[i].answered = false;
    return true;
  }
  const size_t bounds[] = {0, middle, count};
  for (size_t half = 0; half < 2; half++) {
    struct question *first = questions + bounds[half];
    size_t size = bounds[half + 1] - bounds[half];
    enum progress progress = put_questions(sm, ending, first, size);
    if (progress == BROKEN || (progress == REFUSED && !bisect_refused(sm, ending, first, size)))
      return false;
  }
  return true;
}

static bool ask_some(unsigned sm, cusass_word ending, struct question *questions, size_t count) {
  /* Until nvdisasm has answered, `answered` marks the questions that have not been withdrawn. */
  for (size_t i = 0; i < count; i++)
    questions[i].answered = true;
  enum progress progress = put_questions(sm, ending, questions, count);
  if (progress != REFUSED)
    return progress == SETTLED;
  struct question harmless = {.word = ending, .answered = true};
  if (put_questions(sm, ending, &harmless, 1) == SETTLED && harmless.answered)
    return bisect_refused(sm, ending, questions, count);
  fprintf(stderr, "error: nvdisasm -plr refuses an empty kernel for sm_%u\n", sm);
  return false;
}

bool ask_ranges(unsigned sm, cusass_word ending, struct question *questions, size_t count) {
  for (size_t first = 0, end = 0; first < count; first = end) {
    while (end < count && ((end - first < QUESTIONS_PER_RUN &&
                            questions[end].group - questions[first].group < GROUPS_PER_RUN) ||
                           questions[end].group == questions[end - 1].group))
      end++;
    if (!ask_some(sm, ending, questions + first, end - first))
      return false;
  }
  return true;
}
