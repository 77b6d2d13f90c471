/* Rewriting DWARF's call frame information. NVIDIA writes the 64-bit format, and advances in units
 * of 4 bytes by 32-bit numbers that may wrap around, so no entry changes its length. */
#include "lib/base/span.h"
#include "rewrite.h"

#include <string.h>

enum { CODE_UNIT = 4, ESCAPE_BYTES = 4, FIELD_BYTES = 8, ADVANCE_BYTES = 4 };

/* The operands of each DW_CFA opcode below 0x40: n is a LEB128 number, b a block, + the advance
 * that NVIDIA uses, and ? any other that holds an address or a distance. */
static const char *const operands_by_opcode[] = {"",   "?",  "?",  "?", "+",  "nn", "n", "n",
                                                 "n",  "nn", "",   "",  "nn", "n",  "n", "b",
                                                 "nb", "nn", "nn", "n", "nn", "nn", "nb"};

static const char *operands_of(unsigned opcode) {
  static const char *const by_high_bits[] = {"?", "?", "n", ""};
  return opcode < COUNT_OF(operands_by_opcode) ? operands_by_opcode[opcode]
                                               : by_high_bits[opcode >> 6];
}

/* `entry` starts at the address, and `out` is its copy. False if it cannot be rewritten. */
static bool rewrite_rows(const struct moves *moves, uint64_t start, cusass_span entry, char *out) {
  const uint32_t wrap = UINT32_MAX / CODE_UNIT;
  uint64_t end = start + span_number(entry, FIELD_BYTES, FIELD_BYTES);
  uint64_t new_start = moved_start(moves, start);
  uint64_t new_end = moved_end(moves, start, end);
  store_number(out + FIELD_BYTES, new_end - new_start, FIELD_BYTES);
  uint32_t offset = (uint32_t)start;
  uint32_t new_offset = (uint32_t)new_start;
  for (uint64_t at = 2 * FIELD_BYTES; at < entry.size;) {
    for (const char *operand = operands_of(entry.data[at++]); *operand; operand++) {
      if (*operand == '?' || !span_holds(entry, at, *operand == '+' ? ADVANCE_BYTES : 1))
        return false;
      if (*operand != '+') {
        uint64_t number = read_leb128(entry, &at, false);
        at += *operand == 'b' ? (uint32_t)number : 0;
        continue;
      }
      uint32_t advance = (uint32_t)span_number(entry, at, ADVANCE_BYTES);
      offset += advance * CODE_UNIT;
      uint64_t moved = offset == start ? new_start
                       : offset == end ? new_end
                                       : moved_offset(moves, offset);
      if (offset > start && offset < end)
        moved = moved < new_start ? new_start : moved > new_end ? new_end : moved;
      uint32_t new_advance = ((uint32_t)moved - new_offset) / CODE_UNIT;
      if (new_advance != (advance & wrap))
        store_number(out + at, new_advance, ADVANCE_BYTES);
      new_offset = (uint32_t)moved;
      at += ADVANCE_BYTES;
    }
  }
  return true;
}

/* A description entry is an escape, its length, a pointer to a common entry, the address that a
 * relocation fills in, the range, and instructions. Other relocations need no change. */
bool rewrite_frames(struct rewrite *rewrite, uint32_t table) {
  const cusass_cubin *cubin = rewrite->cubin;
  uint32_t section = cubin->sections[table].info;
  cusass_span frames = section_bytes(cubin, section);
  size_t unclaimed = frames.size;
  for (uint32_t i = 0; i < relocation_count(&cubin->sections[table]); i++) {
    struct code_reference reference = code_reference_at(cubin, table, i);
    uint64_t at = reference.relocation.offset;
    if (!reference.kernel ||
        span_number(frames, at - 2 * FIELD_BYTES - ESCAPE_BYTES, ESCAPE_BYTES) != UINT32_MAX ||
        span_number(frames, at - FIELD_BYTES, FIELD_BYTES) == UINT64_MAX)
      continue;
    cusass_span entry =
        span_part(frames, at, span_number(frames, at - 2 * FIELD_BYTES, FIELD_BYTES) - FIELD_BYTES);
    cusass_buffer *copy = own_section_bytes(rewrite, section);
    if (copy->failed)
      return report_no_memory(rewrite->report);
    const struct replacement *replacement = reference.kernel->replacement;
    if (entry.size >= 2 * FIELD_BYTES && entry.size <= unclaimed && copy->size == frames.size &&
        rewrite_rows(&replacement->moves, reference.offset, entry, copy->data + at)) {
      move_code_reference(rewrite, &reference, copy->data + at);
      unclaimed -= entry.size;
    } else if (!replacement->allows_stale_debug_info) {
      return REPORT_ERROR(rewrite->report, cubin_location(cubin, reference.kernel),
                          "code has moved, but .debug_frame is in a form that cannot be rewritten; "
                          "only debuggers read it, and --stale-debug-info allows that");
    }
  }
  return true;
}
