/* The directives that fill constant banks: data, jump tables and function pointers. */
#include "reader.h"

#include <float.h>
#include <locale.h>
#include <stdlib.h>

enum { DATA_ALIGNMENT = 16, MAX_REAL_LENGTH = 127 };

static size_t data_end(const struct reader *reader) {
  return reader->data_target == DATA_KERNEL ? reader->block.kernel->constants.size
                                            : reader->constant_offset + reader->constant_bytes.size;
}

/* NULL adds zeros. */
static bool add_data(struct reader *reader, const char *at, const void *bytes, size_t size) {
  cusass_buffer *data = &reader->constant_bytes;
  if (size > CUSASS_BANK_BYTES - data_end(reader))
    return REFUSE_LINE(reader, at, "a constant bank holds at most 64 KiB");
  if (reader->data_target == DATA_KERNEL)
    return has_memory(reader,
                      cusass_kernel_add_constant(reader->block.kernel, bytes, size, 1, NULL));
  if (bytes)
    buffer_add(data, bytes, size);
  else
    buffer_resize(data, data->size + size);
  return has_memory(reader, !data->failed);
}

void align_data(struct reader *reader, const char *at, uint32_t alignment) {
  add_data(reader, at, NULL, (0 - data_end(reader)) % alignment);
}

void end_data(struct reader *reader) {
  const cusass_listing *listing = reader->listing;
  if (reader->data_target == DATA_CUBIN) {
    cusass_constant constant = {buffer_string(&reader->constant_name), reader->constant_offset,
                                buffer_span(&reader->constant_bytes)};
    cusass_listed listed = {.where = reader->constant_place, .cubin = reader->cubin.data};
    if (listing->take_constant && !reader->stopped &&
        !listing->take_constant(reader->user, &constant, &listed, reader->report))
      reader->failed = true;
    reader->constant_offset += (uint32_t)reader->constant_bytes.size;
    reader->constant_bytes.size = 0;
  }
  reader->data_target = DATA_NONE;
}

/* ---- Starting data -------------------------------------------------------------------------- */

static struct symbol address_in(unsigned bank, int64_t offset) {
  return (struct symbol){
      .value = {
          .number = offset, .has_number = true, .is_pattern = true, .bank = (uint8_t)(1 + bank)}};
}

/* In a listing from `dis`, a variable may have any name, and each cubin may repeat it. */
static void name_cubin_constant(struct reader *reader, const char *at, int64_t offset) {
  struct name name = name_in(&reader->constant_name);
  struct symbol symbol = address_in(CUSASS_CUBIN_BANK, offset);
  symbol.is_variable = reader->format > 1;
  if (reader->format < 2 || !is_reserved_name(name))
    define_symbol(reader, at, name, symbol, true);
}

static void read_cubin_constant(struct reader *reader) {
  const char *at = reader->cursor.at;
  end_data(reader);
  int64_t offset = reader->constant_offset;
  if (!take_name(reader, "the constant's name") ||
      !take_placement(reader, DATA_ALIGNMENT, &offset) || !end_directive(reader))
    return;
  if (offset > CUSASS_BANK_BYTES) {
    (void)COMPLAIN(reader, at, "a constant bank holds at most 64 KiB");
    return;
  }
  buffer_resize(&reader->constant_name, 0);
  buffer_add(&reader->constant_name, buffer_string(&reader->name), reader->name.size);
  name_cubin_constant(reader, at, offset);
  reader->constant_offset = (uint32_t)offset;
  reader->constant_place = location_of(reader, at);
  reader->data_target = DATA_CUBIN;
}

static struct symbol *start_kernel_data(struct reader *reader, const char *at, int64_t offset) {
  return add_data(reader, at, NULL, (size_t)offset - data_end(reader))
             ? define_symbol(reader, at, name_in(&reader->name),
                             address_in(CUSASS_KERNEL_BANK, offset), false)
             : NULL;
}

static void read_kernel_constant(struct reader *reader) {
  const char *at = reader->cursor.at;
  end_data(reader);
  if (!in_kernel(reader))
    return;
  reader->data_target = DATA_KERNEL;
  reader->block.kernel->given |= CUSASS_GIVEN_CONSTANTS;
  int64_t offset = (int64_t)data_end(reader);
  if (!at_directive_end(reader) && take_name(reader, "the constant's name") &&
      take_placement(reader, DATA_ALIGNMENT, &offset) && end_directive(reader))
    start_kernel_data(reader, at, offset);
}

/* ---- Labels in data ------------------------------------------------------------------------- */

/* A label, bare or as `(name). */
static bool take_pointer(struct reader *reader, uint32_t size) {
  struct cursor *cursor = &reader->cursor;
  cusass_kernel *kernel = reader->block.kernel;
  const char *at = cursor->at;
  const char *inside = match_words(at, cursor->line_end, "` ( ");
  cursor->at = inside ? inside : at;
  if (!take_name(reader, "a label"))
    return false;
  if (inside && !(cursor->at = match_words(cursor->at, cursor->line_end, " )")))
    return REFUSE_LINE(reader, at, "expected `(label)");
  if (reader->data_target != DATA_KERNEL)
    return REFUSE_LINE(reader, at, "a label's offset can stand only in a .kernel_constant");
  if (data_end(reader) % size || data_end(reader) + size > CUSASS_BANK_BYTES)
    return REFUSE_LINE(reader, at, "a label's offset needs an aligned place within 64 KiB");
  struct reference reference = {.kind = REFERENCE_POINTER,
                                .is_label = true,
                                .name = use_label(reader, name_in(&reader->name)),
                                .index = kernel->pointers.count,
                                .where = location_of(reader, at)};
  return has_memory(reader, reference.name && cusass_kernel_add_pointer(kernel, 0, size, NULL) &&
                                APPEND(reader->block.references, reference));
}

static void read_jump_table(struct reader *reader) {
  const char *at = reader->cursor.at;
  end_data(reader);
  if (!in_kernel(reader) || !take_name(reader, "the table's name"))
    return;
  reader->data_target = DATA_KERNEL;
  struct symbol *table = start_kernel_data(reader, at, ((int64_t)data_end(reader) + 3) / 4 * 4);
  if (table) {
    table->first = reader->block.references.count;
    while (take_comma(reader) && take_pointer(reader, 4))
      table->pointers++;
    if (end_directive(reader) && !table->pointers)
      (void)COMPLAIN(reader, at, "expected `.jump_table NAME, LABEL, ...`");
  } else {
    skip_line(reader);
  }
  reader->data_target = DATA_NONE;
}

/* ---- Numbers -------------------------------------------------------------------------------- */

static bool in_data(struct reader *reader) {
  return reader->data_target ||
         REFUSE_LINE(reader, past_blanks(reader->cursor.line_start, reader->cursor.line_end),
                     "data must follow `.constant NAME`; a raw instruction is written `.inst`");
}

static bool add_number(struct reader *reader, const char *at, uint64_t number, unsigned size) {
  unsigned char bytes[sizeof number];
  cusass_store_half(bytes, number);
  return add_data(reader, at, bytes, size);
}

static bool take_integer(struct reader *reader, unsigned size) {
  const char *at = reader->cursor.at;
  int64_t number = 0;
  if (size >= 4 && looking_at(at, reader->cursor.line_end, "`"))
    return take_pointer(reader, size);
  int64_t limit = size < 8 ? (int64_t)1 << 8 * size : 0;
  return take_number(reader, limit ? -limit / 2 : INT64_MIN, limit ? limit - 1 : INT64_MAX,
                     &number) &&
         add_number(reader, at, (uint64_t)number, size);
}

/* Whatever the caller's locale, a point is a point. */
static bool parse_real(struct name text, unsigned size, uint64_t *bits) {
  char digits[MAX_REAL_LENGTH + 1];
  locale_t plain = text.length <= MAX_REAL_LENGTH ? newlocale(LC_ALL_MASK, "C", NULL) : NULL;
  if (!plain)
    return false;
  *put_bytes(digits, text.text, text.length) = '\0';
  char *end = NULL;
  locale_t callers = uselocale(plain);
  union {
    double real;
    uint64_t bits;
  } wide = {strtod(digits, &end)};
  union {
    float real;
    uint32_t bits;
  } narrow = {strtof(digits, NULL)};
  uselocale(callers);
  freelocale(plain);
  *bits = size == 8 ? wide.bits : narrow.bits;
  double real = size == 8 ? wide.real : narrow.real;
  bool has_digit = strcspn(digits, "123456789") < strcspn(digits, "eE");
  return !*end && !strpbrk(digits, "xX") && real <= DBL_MAX && (real != 0 || !has_digit);
}

static bool take_real(struct reader *reader, unsigned size) {
  const char *at = reader->cursor.at;
  struct value value;
  if (!take_value(reader, &value))
    return false;
  struct name text = value.real;
  bool is_negative = value.sign;
  if (is_plain_number(&value) && !value.is_pattern) {
    is_negative = value.number < 0 || (!value.number && *at == '-');
    buffer_resize(&reader->name, 0);
    buffer_print(&reader->name, "%ju",
                 (uintmax_t)(is_negative ? -(uint64_t)value.number : (uint64_t)value.number));
    text = name_in(&reader->name);
  }
  uint64_t bits = 0;
  if (!text.length || !parse_real(text, size, &bits))
    return REFUSE_LINE(reader, at, "expected a decimal that a %s can hold; write bits with %s",
                       size == 8 ? "double" : "float", size == 8 ? ".quad" : ".word");
  return add_number(reader, at, bits | (uint64_t)is_negative << (8 * size - 1), size);
}

static void read_list(struct reader *reader, bool (*take)(struct reader *, unsigned),
                      unsigned size) {
  if (!in_data(reader))
    return;
  do {
    if (!take(reader, size))
      return;
  } while (take_comma(reader));
  end_directive(reader);
}

static void read_bytes(struct reader *reader) {
  read_list(reader, take_integer, 1);
}

static void read_shorts(struct reader *reader) {
  read_list(reader, take_integer, 2);
}

static void read_words(struct reader *reader) {
  read_list(reader, take_integer, 4);
}

static void read_quads(struct reader *reader) {
  read_list(reader, take_integer, 8);
}

static void read_floats(struct reader *reader) {
  read_list(reader, take_real, 4);
}

static void read_doubles(struct reader *reader) {
  read_list(reader, take_real, 8);
}

static void read_zeros(struct reader *reader) {
  const char *at = reader->cursor.at;
  int64_t size = 0;
  if (in_data(reader) && take_number(reader, 0, CUSASS_BANK_BYTES, &size) && end_directive(reader))
    add_data(reader, at, NULL, (size_t)size);
}

const struct directive DATA_DIRECTIVES[] = {{".word", read_words, false},
                                            {".byte", read_bytes, false},
                                            {".short", read_shorts, false},
                                            {".quad", read_quads, false},
                                            {".float", read_floats, false},
                                            {".double", read_doubles, false},
                                            {".zero", read_zeros, false},
                                            {".constant", read_cubin_constant, false},
                                            {".kernel_constant", read_kernel_constant, false},
                                            {".jump_table", read_jump_table, false},
                                            {NULL, NULL, false}};
