#include "image.h"

#include "lib/base/buffer.h"
#include "lib/base/span.h"
#include "lib/kernel/kernel.h"

enum { MOST_IMAGE_BYTES = 512 << 20, TABLE_ALIGNMENT = 8 };

bool section_takes_room(const struct cubin_section *section) {
  /* In relocatable code, global, local and shared memory have types of their own. */
  static const uint32_t without_room[] = {0, SECTION_TYPE_NOBITS, 0x70000007, 0x70000009,
                                          0x7000000a};
  for (size_t i = 0; i < COUNT_OF(without_room); i++)
    if (section->type == without_room[i])
      return false;
  return true;
}

void store_symbol(void *at, const struct cubin_symbol *symbol) {
  unsigned char *bytes = at;
  cusass_store_half(bytes, symbol->name_offset | (uint64_t)symbol->info << 32 |
                               (uint64_t)symbol->other << 40 | (uint64_t)symbol->section << 48);
  cusass_store_half(bytes + 8, symbol->value);
  cusass_store_half(bytes + 16, symbol->size);
}

/* Gives the end of the last section, which is past the limit if they do not fit. */
static uint64_t place_sections(struct cubin_image *image, uint64_t at) {
  for (size_t i = 1; i < image->section_count && at <= MOST_IMAGE_BYTES; i++) {
    struct cubin_section *section = &image->sections[i];
    bool takes_room = section_takes_room(section);
    if (section->alignment > MOST_IMAGE_BYTES || (takes_room && section->size > MOST_IMAGE_BYTES))
      return UINT32_MAX;
    if (section->alias) {
      section->offset = image->sections[section->alias].offset;
    } else {
      section->offset = round_up_to(at, section->alignment);
      at = section->offset + (takes_room ? section->size : 0) + section->trailing;
    }
  }
  return at;
}

static void store_halves(unsigned char *at, const uint64_t *halves, size_t count) {
  for (size_t i = 0; i < count; i++)
    cusass_store_half(at + i * sizeof *halves, halves[i]);
}

static void store_sections(const struct cubin_image *image, unsigned char *file, uint64_t table) {
  for (size_t i = 0; i < image->section_count; i++) {
    const struct cubin_section *section = &image->sections[i];
    uint64_t halves[] = {section->name_offset | (uint64_t)section->type << 32,
                         section->flags,
                         section->address,
                         section->offset,
                         section->size,
                         section->link | (uint64_t)section->info << 32,
                         section->alignment,
                         section->entry_size};
    store_halves(file + table + i * CUBIN_SECTION_BYTES, halves, COUNT_OF(halves));
    if (i && section->data && section->size && !section->alias && section_takes_room(section))
      memcpy(file + section->offset, section->data, (size_t)section->size);
  }
}

/* A segment runs from its first section to its last. Those without bytes count only in memory. */
static void store_segments(const struct cubin_image *image, unsigned char *file, uint64_t table) {
  struct {
    uint64_t offset, file_size, memory_size;
  } extents[MOST_SEGMENTS] = {{0}};
  for (size_t i = 1; i < image->section_count; i++) {
    const struct cubin_section *section = &image->sections[i];
    if (!section->segment)
      continue;
    size_t k = section->segment - 1;
    extents[k].offset = extents[k].offset ? extents[k].offset : section->offset;
    if (section_takes_room(section)) {
      extents[k].file_size = section->offset + section->size - extents[k].offset;
      extents[k].memory_size = extents[k].file_size;
    } else {
      extents[k].file_size = section->offset - extents[k].offset;
      extents[k].memory_size =
          round_up_to(extents[k].memory_size, section->alignment) + section->size;
    }
  }
  for (size_t k = 0; k < image->segment_count; k++) {
    const struct cubin_segment *segment = &image->segments[k];
    if (segment->holds_headers) {
      extents[k].offset = table;
      extents[k].file_size = extents[k].memory_size = image->segment_count * CUBIN_SEGMENT_BYTES;
    }
    uint64_t halves[] = {segment->type | (uint64_t)segment->flags << 32,
                         extents[k].offset,
                         0,
                         0,
                         extents[k].file_size,
                         extents[k].memory_size,
                         TABLE_ALIGNMENT};
    store_halves(file + table + k * CUBIN_SEGMENT_BYTES, halves, COUNT_OF(halves));
  }
}

bool write_image(struct cubin_image *image, cusass_buffer *out, cusass_report *report) {
  uint64_t table_bytes = (uint64_t)image->section_count * CUBIN_SECTION_BYTES;
  uint64_t end =
      place_sections(image, CUBIN_HEADER_BYTES + (image->sections_come_first ? table_bytes : 0));
  uint64_t sections = CUBIN_HEADER_BYTES;
  if (!image->sections_come_first) {
    sections = round_up_to(end, TABLE_ALIGNMENT);
    end = sections + table_bytes;
  }
  uint64_t segments = image->segment_count ? round_up_to(end, TABLE_ALIGNMENT) : 0;
  end = segments ? segments + image->segment_count * CUBIN_SEGMENT_BYTES : end;
  if (end > MOST_IMAGE_BYTES)
    return REPORT_ERROR(report, whole_file(NULL),
                        "the cubin would be larger than the limit of 512 MiB");
  size_t start = out->size;
  buffer_resize(out, start + (size_t)end);
  if (out->failed)
    return report_no_memory(report);

  /* Counts that are too large for the header stand in the first section's. */
  bool has_many = image->section_count >= CUBIN_FIRST_RESERVED_INDEX;
  bool names_are_far = image->section_names >= CUBIN_FIRST_RESERVED_INDEX;
  image->sections[0].size = has_many ? image->section_count : 0;
  image->sections[0].link = names_are_far ? image->section_names : 0;
  unsigned char *file = (unsigned char *)out->data + start;
  memcpy(file, image->header, CUBIN_HEADER_BYTES);
  store_number(file + HEADER_SEGMENTS, segments, 8);
  store_number(file + HEADER_SECTIONS, sections, 8);
  store_number(file + HEADER_SEGMENT_COUNT, image->segment_count, 2);
  store_number(file + HEADER_SECTION_COUNT, has_many ? 0 : image->section_count, 2);
  store_number(file + HEADER_NAMES, names_are_far ? CUBIN_EXTENDED_INDEX : image->section_names, 2);
  store_sections(image, file, sections);
  store_segments(image, file, segments);
  return true;
}
