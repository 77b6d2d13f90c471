/* Just enough of DWARF's call frame information to find the offsets in it. NVIDIA writes the 64-bit
 * format, in units of 4 bytes. */
#include "records.h"

enum { CODE_UNIT = 4, ESCAPE_BYTES = 4, FIELD_BYTES = 8, MAX_ENTRY_BYTES = 1 << 16 };

/* The operands of each DW_CFA opcode below 0x40: a digit is an advance of so many bytes, n a LEB128
 * number, b a block, and a an address. */
static const char *const OPERANDS[] = {"",   "a",  "1",  "2", "4",  "nn", "n", "n",
                                       "n",  "nn", "",   "",  "nn", "n",  "n", "b",
                                       "nb", "nn", "nn", "n", "nn", "nn", "nb"};

static uint64_t read_leb128(struct span entry, uint64_t *at) {
  uint64_t number = 0;
  for (unsigned shift = 0;; shift += 7) {
    uint64_t byte = span_number(entry, (*at)++, 1);
    number |= shift < 32 ? (byte & 0x7f) << shift : 0;
    if (byte < 0x80)
      return number;
  }
}

/* Returns how many units the instruction advances. */
static uint64_t read_instruction(struct span entry, uint64_t *at) {
  enum { ADVANCE = 1, OFFSET = 2 };
  unsigned opcode = entry.data[(*at)++];
  if (opcode >> 6 == ADVANCE)
    return opcode & 0x3f;
  const char *operands = opcode >> 6 == OFFSET          ? "n"
                         : opcode < LENGTH_OF(OPERANDS) ? OPERANDS[opcode]
                                                        : "";
  uint64_t advance = 0;
  for (; *operands; operands++) {
    uint64_t size = *operands == 'a' ? FIELD_BYTES : 0;
    if (*operands == 'n') {
      read_leb128(entry, at);
    } else if (*operands == 'b') {
      size = read_leb128(entry, at);
    } else if (!size) {
      size = (uint64_t)(*operands - '0');
      advance = span_number(entry, *at, (unsigned)size);
    }
    *at += size;
  }
  return advance;
}

void read_frame_entry(struct records *records, struct span frames, uint64_t at,
                      struct record start) {
  /* Before the address stand the escape, the length and a pointer; after it, the range. */
  uint64_t length = span_number(frames, at - 2 * FIELD_BYTES, FIELD_BYTES);
  if (span_number(frames, at - 2 * FIELD_BYTES - ESCAPE_BYTES, ESCAPE_BYTES) != UINT32_MAX ||
      length > MAX_ENTRY_BYTES || !span_holds(frames, at - FIELD_BYTES, length))
    return;
  struct span entry = {frames.data + at - FIELD_BYTES, length};
  APPEND(records->all, start);
  for (at = 3 * FIELD_BYTES; at < entry.size;) {
    uint64_t advance = read_instruction(entry, &at);
    start.offset = (uint32_t)(start.offset + advance * CODE_UNIT);
    if (advance)
      APPEND(records->all, start);
  }
}
