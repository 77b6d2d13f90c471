/* The parts of a cubin's ELF file, and laying them out as ptxas does. */
#ifndef LIB_CUBIN_IMAGE_H
#define LIB_CUBIN_IMAGE_H

#include "cusass_base.h"

/* ELF's own numbers, under names that do not collide with those of <elf.h>. */
enum {
  CUBIN_HEADER_BYTES = 64,
  CUBIN_SECTION_BYTES = 64,
  CUBIN_SEGMENT_BYTES = 56,
  CUBIN_SYMBOL_BYTES = 24,
  CUBIN_MACHINE = 190,
  CUBIN_RELOCATABLE = 1,
  CUBIN_EXECUTABLE = 2,
  CUBIN_FIRST_RESERVED_INDEX = 0xff00,
  CUBIN_EXTENDED_INDEX = 0xffff
};

/* Offsets in the header. */
enum {
  HEADER_ABI = 8,
  HEADER_TYPE = 16,
  HEADER_MACHINE = 18,
  HEADER_VERSION = 20,
  HEADER_SEGMENTS = 32,
  HEADER_SECTIONS = 40,
  HEADER_FLAGS = 48,
  HEADER_SIZES = 52,
  HEADER_SEGMENT_COUNT = 56,
  HEADER_SECTION_COUNT = 60,
  HEADER_NAMES = 62
};

enum {
  SECTION_TYPE_DATA = 1,
  SECTION_TYPE_SYMBOLS = 2,
  SECTION_TYPE_STRINGS = 3,
  SECTION_TYPE_RELA = 4,
  SECTION_TYPE_NOTE = 7,
  SECTION_TYPE_NOBITS = 8,
  SECTION_TYPE_REL = 9,
  SECTION_TYPE_SYMBOL_SECTIONS = 18,
  SECTION_TYPE_INFO = 0x70000000,
  SECTION_TYPE_CALL_GRAPH = 0x70000001,
  SECTION_TYPE_ACTIONS = 0x7000000b,
  SECTION_TYPE_COMPAT = 0x70000086
};

enum {
  SECTION_WRITE = 1,
  SECTION_ALLOC = 2,
  SECTION_CODE = 4,
  SECTION_INFO_LINK = 0x40,
  SECTION_MERCURY = 0x10000000,
  SECTION_BARRIERS_SHIFT = 20, /* in the flags of code, in ABI 7 */
  SECTION_BARRIERS_MASK = 0x7f,
  SECTION_REGISTERS_SHIFT = 24 /* in the info of code, before sm_90 */
};

enum { SEGMENT_LOAD = 1, SEGMENT_HEADERS = 6 };
enum { SEGMENT_EXECUTE = 1, SEGMENT_WRITE = 2, SEGMENT_READ = 4 };

enum {
  SYMBOL_OBJECT = 1,
  SYMBOL_FUNCTION = 2,
  SYMBOL_SECTION = 3,
  SYMBOL_TYPE_MASK = 0xf,
  SYMBOL_GLOBAL = 0x10,
  SYMBOL_WEAK = 0x20,
  SYMBOL_IS_ENTRY = 0x10 /* in `other` */
};

struct cubin_section {
  uint32_t name_offset, type;
  uint64_t flags, address, offset, size;
  uint32_t link, info;
  uint64_t alignment, entry_size;
  const char *name;
  const unsigned char *data; /* `size` bytes; NULL for zeros, or if it takes no room */
  /* These are for writing. */
  uint32_t trailing; /* zeros that follow it */
  uint32_t alias;    /* an earlier section whose bytes it shares, or 0 */
  uint32_t segment;  /* 1 + the index of the segment that loads it, or 0 */
};

struct cubin_segment {
  uint32_t type, flags;
  bool holds_headers; /* it covers the table of segments, and no section */
};

struct cubin_symbol {
  uint32_t name_offset;
  uint8_t info, other;
  uint32_t section;
  uint64_t value, size;
};

enum { MOST_SEGMENTS = 16 };

struct cubin_image {
  unsigned char header[CUBIN_HEADER_BYTES]; /* writing fills in its offsets and counts */
  struct cubin_section *sections;
  size_t section_count;
  uint32_t section_names;
  struct cubin_segment segments[MOST_SEGMENTS];
  size_t segment_count;
  bool sections_come_first; /* their table follows the header */
};

bool section_takes_room(const struct cubin_section *section);
/* Stores a symbol whose section is given as the file holds it, in 16 bits. */
void store_symbol(void *at, const struct cubin_symbol *symbol);
/* Appends the file, and sets the sections' offsets. */
bool write_image(struct cubin_image *image, cusass_buffer *out, cusass_report *report);

#endif
