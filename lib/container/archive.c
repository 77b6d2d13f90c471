/* This reads the format itself, since libelf takes a cut archive for a shorter one and cannot write
 * archives. */
#include "archive.h"

#include <ar.h>
#include <stddef.h>
#include <stdlib.h>

bool is_archive(cusass_span bytes) {
  return starts_with(bytes, ARMAG);
}

/* Reads the member whose header is at `*at`, and moves on to the next. */
static const char *next_member(cusass_span file, size_t *at, cusass_span *member) {
  struct ar_hdr header;
  if (!span_holds(file, *at, sizeof header))
    return "the archive is cut short";
  memcpy(&header, file.data + *at, sizeof header);
  *at += sizeof header;
  if (memcmp(header.ar_fmag, ARFMAG, sizeof header.ar_fmag) != 0)
    return "the archive is damaged";
  char digits[sizeof header.ar_size + 1] = {0};
  uint64_t size = strtoull(memcpy(digits, header.ar_size, sizeof header.ar_size), NULL, 10);
  if (!span_holds(file, *at, size))
    return "the archive is cut short";
  *member = (cusass_span){file.data + *at, size};
  *at += size + size % 2;
  return NULL;
}

const char *archive_scan(cusass_binary *binary) {
  const char *fault = NULL;
  for (size_t at = SARMAG; at < binary->bytes.size && !fault;) {
    cusass_span member;
    fault = next_member(binary->bytes, &at, &member);
    fault = fault ? fault : binary_scan_member(binary, member);
  }
  return fault;
}

static uint64_t big_endian(cusass_span bytes, size_t at, unsigned width) {
  uint64_t number = 0;
  for (unsigned i = 0; i < width; i++)
    number = number << 8 | span_number(bytes, at + i, 1);
  return number;
}

/* How many of the binary's members start before `offset`. */
static size_t members_before(const cusass_binary *binary, uint64_t offset) {
  size_t low = 0;
  size_t high = binary->storage->members.count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (offset_in(binary, binary->storage->members.items[middle].bytes.data) < offset)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* The index is the first member: a count, then the offset of each symbol's member, big-endian.
 * `shifts[n]` is how far the first n members move what follows them. */
static const char *move_index(const cusass_binary *binary, const uint64_t *shifts,
                              struct splices *splices) {
  cusass_span header = span_part(binary->bytes, SARMAG, sizeof(struct ar_hdr));
  if (starts_with(header, "__.SYMDEF") || starts_with(header, "#1/"))
    return "an archive in the BSD format cannot be rewritten; edit its member instead";
  unsigned width = starts_with(header, "/ ") ? 4 : starts_with(header, "/SYM64/") ? 8 : 0;
  cusass_span index = {NULL, 0};
  if (!width || next_member(binary->bytes, &(size_t){SARMAG}, &index))
    return NULL;
  uint64_t count = big_endian(index, 0, width);
  if (count >= index.size / width)
    return "the archive's index of symbols is damaged";
  cusass_buffer offsets = {0};
  bool fits = true;
  for (size_t i = 1; i <= count; i++) {
    uint64_t offset = big_endian(index, i * width, width);
    offset += shifts[members_before(binary, offset)];
    fits &= width == 8 || offset <= UINT32_MAX;
    for (unsigned byte = width; byte-- > 0;)
      buffer_add_number(&offsets, offset >> 8 * byte, 1);
  }
  splice_add(splices, offset_in(binary, index.data) + width, count * width, offsets);
  return fits ? NULL : "the archive would outgrow the 4 GiB that its index allows";
}

const char *archive_resize(const cusass_binary *binary, const size_t *sizes,
                           struct splices *splices) {
  size_t count = binary->storage->members.count;
  uint64_t *shifts = calloc(count + 1, sizeof *shifts);
  if (!shifts)
    return NO_MEMORY;
  bool resized = false;
  for (size_t i = 0; i < count; i++) {
    cusass_span old = binary->storage->members.items[i].bytes;
    size_t start = offset_in(binary, old.data);
    shifts[i + 1] = shifts[i] + (sizes[i] + sizes[i] % 2) - (old.size + old.size % 2);
    if (sizes[i] == old.size)
      continue;
    resized = true;
    cusass_buffer digits = {0};
    buffer_print(&digits, "%-10zu", sizes[i]);
    splice_add(splices, start - sizeof(struct ar_hdr) + offsetof(struct ar_hdr, ar_size),
               digits.size, digits);
    /* A member of odd size is followed by a newline, which the last may lack. */
    cusass_buffer padding = {0};
    buffer_add(&padding, "\n", sizes[i] % 2);
    size_t end = start + old.size;
    splice_add(splices, end, end < binary->bytes.size ? old.size % 2 : 0, padding);
  }
  const char *fault = resized ? move_index(binary, shifts, splices) : NULL;
  free(shifts);
  return fault;
}
