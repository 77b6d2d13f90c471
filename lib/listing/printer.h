/* What the parts of the printer share. */
#ifndef LIB_LISTING_PRINTER_H
#define LIB_LISTING_PRINTER_H

#include "cusass_listing.h"
#include "lib/base/buffer.h"

/* The format that is printed. Each later format must read all earlier ones. */
enum { LISTING_FORMAT = 2 };

/* The name of CUSASS_START in a listing. */
#define START_LABEL ".start"

/* Two values that fit every field that can hold a label or a symbol, and that choose no alias. An
 * instruction is printed or assembled with each, and the difference shows where the field is. */
enum { PLACEHOLDER = 0x30, OTHER_PLACEHOLDER = 0x50 };

/* In a printer's `places`, this bit marks a label of the kernel that has a name of its own. */
#define NAMED_PLACE ((uint32_t)1 << 31)

struct cusass_printer {
  cusass_print_options options;
  const cusass_set *set;
  cusass_arch arch;
  const char *name;            /* NULL for raw words */
  const cusass_kernel *kernel; /* NULL for bare code */
  const unsigned char *code;
  size_t count;
  /* In the lossless style, what stands before each instruction and after the last: 0, the number of
   * an unnamed label, or NAMED_PLACE with the first named label. */
  uint32_t *places;
  bool *may_branch;     /* for bare code, by the lowest bits of a word */
  cusass_cache *cache;  /* only in the copy that one call works with */
  uint32_t *next_named; /* for each named label, the next at its place */
};

static inline cusass_word printer_word(const cusass_printer *printer, size_t index) {
  return printer->kernel ? printer->kernel->statements.items[index].word
                         : cusass_load(printer->code + index * CUSASS_WORD_BYTES);
}

/* 0x and 32 digits, highest first. */
static inline char *put_word(char *at, cusass_word word) {
  return put_hex64(put_hex64(PUT(at, "0x"), word.hi), word.lo);
}

static inline void print_text(cusass_buffer *out, const char *text) {
  buffer_add(out, text, strlen(text));
}

/* What a parameter or an array of this size is aligned to, unless the listing says otherwise. */
static inline uint32_t natural_alignment(uint64_t size) {
  return size % 8 ? (uint32_t)(size & (0 - size)) : 8;
}

/* ---- print_symbols.c ---- */

enum { OPCODES = 1 << 12 };

/* In bare code, the index of the place that a word branches to; 0 if that gets no label. */
size_t find_target_index(const cusass_printer *printer, size_t index);
/* Fills `places` and `next_named`. False without memory. */
bool find_places(cusass_printer *printer);
/* `.L12` */
char *put_numbered_label(char *at, uint32_t number);
/* A name as an operand has it: bare, or in quotes with only the characters of names inside. */
void print_symbol(const char *name, cusass_buffer *out);
void print_attribute_name(unsigned id, cusass_buffer *out);
void print_label(const cusass_printer *printer, cusass_label label, cusass_buffer *out);
/* The lines that define the labels before an instruction. */
void print_place(const cusass_printer *printer, size_t index, cusass_buffer *out);
/* The text of a statement that has annotations or a named target. */
void print_symbolic(const cusass_printer *printer, size_t index, cusass_buffer *out);

/* ---- print_heading.c ---- */

void print_heading(const cusass_printer *printer, cusass_buffer *out);
void print_demangled(const cusass_printer *printer, const char *name, cusass_buffer *out);

/* ---- print_color.c ---- */

/* Writes each line of the text as a comment. */
void print_comment(const cusass_buffer *text, cusass_buffer *out);
/* Colours the whole lines from `start` on. */
void add_color(cusass_buffer *out, size_t start);

/* ---- print_json.c ---- */

void print_json(const cusass_printer *printer, size_t first, size_t end, cusass_buffer *out);

#endif
