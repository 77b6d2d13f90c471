/* What cuobjdump, nvdisasm and CuAssembler put around their code, and formats that are not read. */
#include "reader.h"

enum { SNIFFED_BYTES = 16 << 10 };

/* ---- cuobjdump ------------------------------------------------------------------------------ */

static void leave_code(struct reader *reader) {
  next_block(reader, NULL);
  reader->outside_code = true;
  skip_line(reader);
}

/* `Fatbin elf code:` and `member libfoo.a:bar.o:` start lines that describe a file. */
static void read_file_heading(struct reader *reader) {
  const char *start = past_blanks(reader->cursor.line_start, reader->cursor.line_end);
  if (before_blanks(start, reader->cursor.line_end)[-1] == ':')
    leave_code(reader);
  else
    (void)REFUSE_LINE(reader, start, "expected an instruction; a comment starts with // or #");
}

static void read_code_for(struct reader *reader) {
  next_block(reader, NULL);
  reader->outside_code = false;
  read_arch(reader);
}

static void start_kernel_up_to(struct reader *reader, const char *end) {
  const char *at = reader->cursor.at;
  buffer_resize(&reader->name, 0);
  buffer_add(&reader->name, at, (size_t)(before_blanks(at, end) - at));
  start_kernel(reader, at);
  skip_line(reader);
}

static void read_function_heading(struct reader *reader) {
  reader->is_cuobjdump = true;
  start_kernel_up_to(reader, reader->cursor.line_end);
}

/* ---- nvdisasm ------------------------------------------------------------------------------- */

static void read_section(struct reader *reader) {
  const char *at = reader->cursor.at;
  const char *end = reader->cursor.line_end;
  const char *name = match_words(at, end, ".text.");
  const char *comma = memchr(at, ',', (size_t)(end - at));
  reader->has_sections = true;
  if (name && name < end) {
    reader->cursor.at = name;
    start_kernel_up_to(reader, comma ? comma : end);
    return;
  }
  leave_code(reader);
  reader->outside_code = !name_means(name_between(at, name_end(at, end)), ".text");
  reader->has_data_sections |= reader->outside_code;
}

static void read_target(struct reader *reader) {
  read_arch(reader);
  skip_line(reader);
}

/* The decimal number after `key` on this line, or -1. */
static int number_after(const struct reader *reader, const char *key) {
  const char *end = reader->cursor.line_end;
  for (const char *start = reader->cursor.at; start < end; start++) {
    const char *at = match_words(start, end, key);
    int number = -1;
    for (; at && at < end && is_digit(*at) && number < 1000; at++)
      number = (number < 0 ? 0 : 10 * number) + (*at - '0');
    if (number >= 0)
      return number;
  }
  return -1;
}

/* Newer releases name the architecture more exactly elsewhere, so an equal number changes nothing.
 */
static void choose_numbered_arch(struct reader *reader, int sm, bool accelerated) {
  if (sm > 0 && (unsigned)sm != reader->named_sm)
    choose_arch(reader, reader->cursor.at,
                cusass_arch_name((cusass_arch){(unsigned)sm, accelerated ? 'a' : 0}).text);
  skip_line(reader);
}

static void read_header_flags(struct reader *reader) {
  choose_numbered_arch(reader, number_after(reader, "ef_cuda_sm"),
                       find_text(reader->cursor.at, reader->cursor.line_end, "ACCELERATORS"));
}

/* CuAssembler's users raise these two counts by hand. They may be lower than those that count, in
 * .nv.info, so they never lower any. */
static void read_section_counts(struct reader *reader) {
  int registers = number_after(reader, "shi_registers=");
  int barriers = number_after(reader, "shf_barriers=");
  if (registers > 0)
    reader->block.least_registers = (uint32_t)registers;
  if (barriers > 0)
    reader->block.least_barriers = (uint32_t)barriers;
  skip_line(reader);
}

static void read_symbol_type(struct reader *reader) {
  const char *end = reader->cursor.line_end;
  struct name name = name_between(reader->cursor.at, name_end(reader->cursor.at, end));
  declare_symbol(reader, name);
  uint32_t label =
      !reader->outside_code && match_words(name.text + name.length, end, " , @function")
          ? use_label(reader, name)
          : 0;
  if (label)
    label_at(reader, label)->is_function = true;
  skip_line(reader);
}

/* ---- CuAssembler ---------------------------------------------------------------------------- */

/* The number is the low byte up to ELF ABI 7, and the next byte from ABI 8 on. */
static void read_elf_flags(struct reader *reader) {
  int64_t flags = 0;
  reader->is_cuassembler = true;
  if (take_number(reader, 0, UINT32_MAX, &flags))
    choose_numbered_arch(reader, (int)((flags & 0xff) >= 20 ? flags & 0xff : flags >> 8 & 0xff),
                         (flags & 0xff) >= 20 && flags & 0x800);
}

/* `.CUASM_OFFSET_LABEL.kernel.EIATTR_COOP_GROUP_INSTR_OFFSETS.#:` puts the next instruction on an
 * attribute's list. */
bool read_foreign_label(struct reader *reader) {
  const char *end = reader->cursor.line_end;
  const char *at = match_words(reader->cursor.at, end, ".cuasm_offset_label.");
  const char *last = at ? name_end(at, end) : NULL;
  const char *after = at ? match_words(last + looking_at(last, end, "#"), end, " :") : NULL;
  if (!after)
    return false;
  const char *name = find_text(at, last, ".EIATTR_");
  name = name ? name + strlen(".EIATTR_") : last;
  const char *stop = name;
  while (stop < last && *stop != '.' && !looking_at(stop, last, "_INSTR_OFFSETS") &&
         !looking_at(stop, last, "_OFFSETS"))
    stop++;
  reader->offset_attribute = attribute_named(name_between(name, stop));
  reader->cursor.at = after;
  return true;
}

const struct directive FOREIGN_DIRECTIVES[] = {{".section", read_section, true},
                                               {".type", read_symbol_type, true},
                                               {".target", read_target, false},
                                               {".headerflags", read_header_flags, false},
                                               {".__elf_flags", read_elf_flags, false},
                                               {".sectionflags", read_section_counts, false},
                                               {".sectioninfo", read_section_counts, false},
                                               {".sectionentsize", skip_line, false},
                                               {".elftype", skip_line, false},
                                               {".global", skip_line, false},
                                               {".local", skip_line, false},
                                               {".other", skip_line, false},
                                               {".size", skip_line, false},
                                               {".weak", skip_line, false},
                                               {"code for", read_code_for, true},
                                               {"fatbin", read_file_heading, false},
                                               {"function :", read_function_heading, true},
                                               {"member", read_file_heading, false},
                                               {NULL, NULL, false}};

/* ---- Formats that are not read -------------------------------------------------------------- */

/* In a shape, `x` is a hex digit, `-` or `Y`, and `+` is one or more hex digits. */
static bool has_shape(const char *at, const char *end, const char *shape) {
  for (uint64_t ignored = 0; *shape; shape++) {
    const char *digits = read_hex(at, end, &ignored);
    if (at == end || (*shape == '+' && digits == at) ||
        (*shape == 'x' && digits == at && *at != '-' && *at != 'Y'))
      return false;
    if (*shape != '+' && *shape != 'x' && *shape != *at)
      return false;
    at = *shape == '+' ? digits : at + 1;
  }
  return true;
}

#define DISASSEMBLE "run `cusass dis` on "

static const char *format_of_line(const char *at, const char *end) {
  const char *address = match_words(at, end, "=> 0x");
  address = address ? address : match_words(at, end, "0x");
  uint64_t ignored = 0;
  const char *after = address ? read_hex(address, end, &ignored) : NULL;
  if (has_shape(at, end, "xx:x:x:x:+"))
    return "this is a dump in the style of Triton or maxas, which number barriers differently and "
           "leave out bits; " DISASSEMBLE "the cubin, such as Triton's kernel.asm[\"cubin\"]";
  if ((after && match_words(after, end, " <")) || match_words(at, end, "dump of assembler code"))
    return "this is a dump from cuda-gdb, which lacks the control fields; " DISASSEMBLE
           "the program or its cubin";
  if (match_words(at, end, "\"address\"") || match_words(at, end, "\"#\"") ||
      match_words(at, end, "\"0x") || match_words(at, end, "address , source") ||
      match_words(at, end, "address source") || (after && after - address >= 12))
    return "this is a source page from Nsight Compute, which lacks the control fields; " DISASSEMBLE
           "the program or its cubin";
  if (match_words(at, end, "{ \""))
    return "this is JSON, which is only for reading; " DISASSEMBLE "the binary without --json";
  if (match_words(at, end, ".fileheader") || match_words(at, end, ".sectionheader"))
    return "this is CuAssembler's first format, which it no longer reads itself; " DISASSEMBLE
           "the cubin";
  if (match_words(at, end, ".address_size"))
    return "this is PTX, not SASS; compile it with ptxas, and " DISASSEMBLE "the cubin";
  return NULL;
}

const char *foreign_format(cusass_span text) {
  const char *at = (const char *)text.data;
  const char *end = at + (text.size < SNIFFED_BYTES ? text.size : SNIFFED_BYTES);
  while ((at = past_comments(at, end)) < end) {
    const char *line_end = at;
    while (line_end < end && *line_end != '\n' && *line_end != '\r')
      line_end++;
    if (match_words(at, line_end, ".cusass") || match_words(at, line_end, "fatbin") ||
        match_words(at, line_end, ".kernel") || match_words(at, line_end, ".section ."))
      return NULL;
    const char *fault = format_of_line(at, line_end);
    if (fault)
      return fault;
    at = line_end;
  }
  return NULL;
}
