#include "life_ranges.h"

#include "gen/model/phrase.h"
#include "tools/probe/nvdisasm/nvdisasm.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

/* nvdisasm's analysis takes time quadratic in a function's length, so the functions are short. */
enum { FUNCTION_WORDS = 32, NAME_BYTES = 16 };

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

/* The code of one run of nvdisasm. */
struct program {
  ARRAY(cusass_word) words;
  ARRAY(struct question *) asked; /* for each word; NULL for the one that ends a function */
  ARRAY(Elf64_Sym) symbols;
};

enum { NAMES_SECTION = 1, SYMBOLS_SECTION, CODE_SECTION, SECTIONS };
static const char section_names[] = "\0.strtab\0.symtab\0.text.all";

static void lay_out(struct program *program, cusass_word ending, struct question *questions,
                    size_t count) {
  PUSH(program->symbols, (Elf64_Sym){0});
  size_t start = 0;
  for (size_t i = 0; i < count; i++) {
    if (questions[i].answered) {
      PUSH(program->words, questions[i].word);
      PUSH(program->asked, &questions[i]);
    }
    size_t length = program->words.count - start;
    bool last = i + 1 == count || questions[i + 1].group != questions[i].group;
    if (length == 0 || (length < FUNCTION_WORDS && !last))
      continue;
    PUSH(program->words, ending);
    PUSH(program->asked, NULL);
    Elf64_Sym symbol = {(Elf64_Word)(sizeof section_names + program->symbols.count * NAME_BYTES),
                        ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
                        0x10, /* a kernel */
                        CODE_SECTION,
                        start * CUSASS_WORD_BYTES,
                        (length + 1) * CUSASS_WORD_BYTES};
    PUSH(program->symbols, symbol);
    start = program->words.count;
  }
}

/* The least that nvdisasm takes for a cubin. It runs only on little-endian hosts, so structs do. */
static unsigned char *build_cubin(const struct program *program, unsigned sm, size_t *size) {
  size_t symbols_size = program->symbols.count * sizeof(Elf64_Sym);
  size_t code_size = program->words.count * CUSASS_WORD_BYTES;
  size_t names_size = sizeof section_names + program->symbols.count * NAME_BYTES;
  size_t code = 384; /* past the headers */
  size_t symbols = code + code_size;
  size_t names = symbols + symbols_size;
  struct {
    Elf64_Ehdr file;
    Elf64_Shdr sections[SECTIONS];
  } headers = {
      {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT,
                   sm < 75 ? 0x33 : 0x41, sm < 75 ? 7 : 8},
       .e_type = ET_EXEC,
       .e_machine = EM_CUDA,
       .e_version = EV_CURRENT,
       .e_shoff = sizeof(Elf64_Ehdr),
       .e_flags = sm < 75 ? 0x500 | sm << 16 | sm : 0x6000004 | sm << 8,
       .e_ehsize = sizeof(Elf64_Ehdr),
       .e_shentsize = sizeof(Elf64_Shdr),
       .e_shnum = SECTIONS,
       .e_shstrndx = NAMES_SECTION},
      {{0},
       {1, SHT_STRTAB, 0, 0, names, names_size, 0, 0, 1, 0},
       {9, SHT_SYMTAB, 0, 0, symbols, symbols_size, NAMES_SECTION, 1, 8, sizeof(Elf64_Sym)},
       {17, SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, 0, code, code_size, SYMBOLS_SECTION, 1, 128,
        0}}};
  *size = names + names_size;
  unsigned char *cubin = allocate(*size, 1);
  memcpy(cubin, &headers, sizeof headers);
  for (size_t i = 0; i < program->words.count; i++)
    cusass_store(cubin + code + i * CUSASS_WORD_BYTES, program->words.items[i]);
  memcpy(cubin + symbols, program->symbols.items, symbols_size);
  memcpy(cubin + names, section_names, sizeof section_names);
  for (size_t i = 1; i < program->symbols.count; i++)
    snprintf((char *)cubin + names + program->symbols.items[i].st_name, NAME_BYTES, "f%u",
             (unsigned)i);
  return cubin;
}

static struct question *asked_at(const struct program *program, const char *address) {
  size_t index = strtoull(address, NULL, 16) / CUSASS_WORD_BYTES;
  return index < program->asked.count ? program->asked.items[index] : NULL;
}

/* nvdisasm leaves out words that nothing reaches. */
static void read_listing(const struct program *program, char *listing) {
  for (size_t i = 0; i < program->asked.count; i++) {
    if (program->asked.items[i])
      program->asked.items[i]->answered = false;
  }
  struct range_columns columns = {0};
  for (char *line = NULL; (line = strsep(&listing, "\n"));) {
    struct marks marks = {0};
    (void)read_range_line(&columns, line, &marks);
    line += strspn(line, " \t");
    struct question *question = strncmp(line, "/*", 2) == 0 ? asked_at(program, line + 2) : NULL;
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
  bool withdrew = false;
  for (const char *at = errors; (at = strstr(at, "pc= ")); at++) {
    const struct question *jump = asked_at(program, at + 4);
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
  size_t size = 0;
  unsigned char *cubin = build_cubin(program, sm, &size);
  struct nvdisasm_output output;
  bool ran = nvdisasm_run(arguments, cubin, size, &output);
  free(cubin);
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
    free(program.symbols.items);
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

bool ask_ranges(unsigned sm, cusass_word ending, struct question *questions, size_t count) {
  /* Until nvdisasm has answered, `answered` marks the questions that have not been withdrawn. */
  for (size_t i = 0; i < count; i++)
    questions[i].answered = true;
  enum progress progress = count ? put_questions(sm, ending, questions, count) : SETTLED;
  if (progress != REFUSED)
    return progress == SETTLED;
  struct question harmless = {.word = ending, .answered = true};
  if (put_questions(sm, ending, &harmless, 1) == SETTLED && harmless.answered)
    return bisect_refused(sm, ending, questions, count);
  fprintf(stderr, "error: nvdisasm -plr refuses an empty kernel for sm_%u\n", sm);
  return false;
}
