/* The order of a rewritten cubin's sections, and its segments. Both are copied from the input,
 * because NVIDIA's tools do not all follow one rule. */
#include "lib/base/buffer.h"
#include "lib/base/span.h"
#include "rewrite.h"

#include <stdlib.h>

/* New sections join those of their kind. */
enum { GROUP_RELOCATIONS, GROUP_CONSTANTS, GROUP_SHARED, GROUPS };

static bool refuse_layout(const struct rewrite *rewrite, const char *cause) {
  return REPORT_ERROR(rewrite->report, cubin_location(rewrite->cubin, NULL),
                      "the cubin cannot be laid out anew, because %s", cause);
}

static bool is_loaded(const struct cubin_section *section) {
  return (section->flags & (SECTION_ALLOC | SECTION_MERCURY)) == SECTION_ALLOC;
}

/* ---- What the input's layout shows ---------------------------------------------------------- */

/* String tables have zeros beyond their size, and some Mercury sections share others' bytes. */
static void copy_gaps_and_aliases(struct rewrite *rewrite, bool keeps_mercury) {
  const cusass_cubin *cubin = rewrite->cubin;
  uint64_t end = 0;
  for (uint32_t i = 1; i < cubin->section_count; i++) {
    const struct cubin_section *section = &cubin->sections[i];
    uint64_t own_end = section->offset + section_bytes(cubin, i).size;
    if (section->type == SECTION_TYPE_STRINGS && i + 1 < cubin->section_count &&
        section[1].offset > own_end && section[1].offset <= cubin->bytes.size)
      rewrite->image.sections[i].trailing = (uint32_t)(section[1].offset - own_end);
    if (keeps_mercury && section->flags & SECTION_MERCURY && section->offset < end) {
      for (uint32_t k = i; --k && !rewrite->image.sections[i].alias;)
        if (cubin->sections[k].offset == section->offset &&
            cubin->sections[k].size == section->size)
          rewrite->image.sections[i].alias = k;
    }
    end = own_end > end ? own_end : end;
  }
  rewrite->image.sections_come_first =
      span_number(cubin->bytes, HEADER_SECTIONS, 8) == CUBIN_HEADER_BYTES;
}

static bool copy_segments(struct rewrite *rewrite) {
  const cusass_cubin *cubin = rewrite->cubin;
  struct cubin_image *image = &rewrite->image;
  uint64_t table = span_number(cubin->bytes, HEADER_SEGMENTS, 8);
  image->segment_count = (size_t)span_number(cubin->bytes, HEADER_SEGMENT_COUNT, 2);
  if (image->segment_count > MOST_SEGMENTS - GROUPS ||
      !span_holds(cubin->bytes, table, image->segment_count * CUBIN_SEGMENT_BYTES))
    return refuse_layout(rewrite, "its table of segments is damaged");
  for (uint32_t k = 0; k < image->segment_count; k++) {
    cusass_span header =
        span_part(cubin->bytes, table + k * CUBIN_SEGMENT_BYTES, CUBIN_SEGMENT_BYTES);
    uint64_t start = span_number(header, 8, 8);
    uint64_t size = span_number(header, 32, 8);
    struct cubin_segment *segment = &image->segments[k];
    *segment = (struct cubin_segment){(uint32_t)span_number(header, 0, 4),
                                      (uint32_t)span_number(header, 4, 4), start == table};
    bool has_members = segment->holds_headers;
    for (uint32_t i = 1; !segment->holds_headers && i < cubin->section_count; i++) {
      struct cubin_section *section = &image->sections[i];
      const struct cubin_section *old = &cubin->sections[i];
      bool is_inside = old->offset >= start &&
                       (!section_takes_room(old) || old->offset - start + old->size <= size);
      if (is_loaded(old) && !section->segment && is_inside &&
          !(old->flags & SECTION_WRITE) == !(segment->flags & SEGMENT_WRITE) &&
          (!(old->flags & SECTION_CODE) || segment->flags & SEGMENT_EXECUTE)) {
        section->segment = k + 1;
        has_members = true;
      }
    }
    if (!has_members)
      return refuse_layout(rewrite, "a segment holds no section");
  }
  return true;
}

/* ---- New sections --------------------------------------------------------------------------- */

static unsigned group_of(const struct cubin_section *section) {
  return section->flags & SECTION_WRITE   ? GROUP_SHARED
         : section->flags & SECTION_ALLOC ? GROUP_CONSTANTS
                                          : GROUP_RELOCATIONS;
}

/* The old section before which each group goes. */
static void find_group_places(const cusass_cubin *cubin, size_t places[GROUPS]) {
  size_t last_code = 0;
  size_t last_written = 0;
  places[GROUP_RELOCATIONS] = places[GROUP_CONSTANTS] = 0;
  for (size_t i = cubin->section_count; i-- > 1;) {
    const struct cubin_section *section = &cubin->sections[i];
    if (!is_loaded(section))
      continue;
    places[GROUP_RELOCATIONS] = i;
    if (section->flags & SECTION_CODE) {
      places[GROUP_CONSTANTS] = i;
      last_code = last_code ? last_code : i;
    } else if (section->flags & SECTION_WRITE) {
      last_written = last_written ? last_written : i;
    }
  }
  places[GROUP_SHARED] = (last_written ? last_written : last_code) + 1;
  for (unsigned group = 0; group < GROUPS; group++)
    places[group] = places[group] > 1 ? places[group] : cubin->section_count;
}

/* The segment for a new section before old section `place`: its neighbour's, or a new one. */
static uint32_t find_segment(struct rewrite *rewrite, unsigned group, size_t place) {
  struct cubin_image *image = &rewrite->image;
  uint32_t before = image->sections[place - 1].segment;
  uint32_t after = place < rewrite->cubin->section_count ? image->sections[place].segment : 0;
  uint32_t flags = group == GROUP_SHARED ? SEGMENT_READ | SEGMENT_WRITE : SEGMENT_READ;
  if (group == GROUP_RELOCATIONS || (!before && !after))
    return 0;
  if (before && (group == GROUP_CONSTANTS || image->segments[before - 1].flags == flags))
    return before;
  if (group == GROUP_CONSTANTS && !rewrite->cubin->target->family->has_compat)
    return after;
  uint32_t at = before ? before : after - 1;
  memmove(&image->segments[at + 1], &image->segments[at],
          (image->segment_count++ - at) * sizeof *image->segments);
  image->segments[at] = (struct cubin_segment){SEGMENT_LOAD, flags, false};
  for (size_t i = 1; i < image->section_count; i++)
    image->sections[i].segment += image->sections[i].segment > at;
  return at + 1;
}

/* Gives each section its new index, or 0 if it goes. Returns their count. */
static uint32_t number_sections(struct rewrite *rewrite, bool removes_mercury, uint32_t *numbers) {
  struct cubin_image *image = &rewrite->image;
  size_t old_count = rewrite->cubin->section_count;
  size_t places[GROUPS];
  uint32_t count = 1;
  find_group_places(rewrite->cubin, places);
  for (size_t i = 1; i <= old_count; i++) {
    for (unsigned group = 0; group < GROUPS; group++) {
      uint32_t segment = UINT32_MAX;
      for (size_t k = old_count; places[group] == i && k < image->section_count; k++) {
        if (group_of(&image->sections[k]) != group)
          continue;
        segment = segment == UINT32_MAX ? find_segment(rewrite, group, i) : segment;
        image->sections[k].segment = segment;
        numbers[k] = count++;
      }
    }
    if (i < old_count && !(removes_mercury && image->sections[i].flags & SECTION_MERCURY))
      numbers[i] = count++;
  }
  return count;
}

/* ---- Renumbering ---------------------------------------------------------------------------- */

/* Other values, such as all ones, name no section. */
static uint32_t renumbered(const struct rewrite *rewrite, const uint32_t *numbers, uint32_t index) {
  return index < rewrite->image.section_count ? numbers[index] : index;
}

static bool store_symbols(struct rewrite *rewrite, const uint32_t *numbers) {
  const cusass_cubin *cubin = rewrite->cubin;
  cusass_buffer *table = own_section_bytes(rewrite, cubin->symbol_table);
  cusass_buffer *extended = own_section_bytes(rewrite, cubin->symbol_sections);
  buffer_resize(table, rewrite->symbols.count * CUBIN_SYMBOL_BYTES);
  buffer_resize(extended, rewrite->symbols.count * sizeof(uint32_t));
  if (table->failed || extended->failed)
    return report_no_memory(rewrite->report);
  for (size_t i = 0; i < rewrite->symbols.count; i++) {
    struct cubin_symbol symbol = rewrite->symbols.items[i];
    uint32_t section = renumbered(rewrite, numbers, symbol.section);
    bool was_extended =
        span_number(cubin->symbols, i * CUBIN_SYMBOL_BYTES + 6, 2) == CUBIN_EXTENDED_INDEX;
    bool is_extended =
        was_extended || (section >= CUBIN_FIRST_RESERVED_INDEX && section < RESERVED_SECTIONS);
    if (is_extended && !cubin->symbol_sections)
      return refuse_layout(rewrite, "it has too many sections for its symbol table");
    if (is_extended)
      store_number(extended->data + i * sizeof section, section, sizeof section);
    symbol.section = is_extended ? CUBIN_EXTENDED_INDEX : section & UINT16_MAX;
    store_symbol(table->data + i * CUBIN_SYMBOL_BYTES, &symbol);
  }
  return true;
}

/* The flags name the section of a note, and say whether there is Mercury code. */
static void rewrite_flags(struct rewrite *rewrite, const uint32_t *numbers, bool removes_mercury) {
  enum { WITH_MERCURY = 2, WITHOUT_MERCURY = 4, NOTE_SHIFT = 24 };
  uint32_t flags = (uint32_t)span_number(rewrite->cubin->bytes, HEADER_FLAGS, 4);
  uint32_t note = flags >> NOTE_SHIFT;
  if (rewrite->cubin->abi == 7)
    return;
  if (removes_mercury)
    flags = (flags & ~(uint32_t)WITH_MERCURY) | WITHOUT_MERCURY;
  if (note < UINT8_MAX) {
    note = renumbered(rewrite, numbers, note);
    flags = (flags & ((1U << NOTE_SHIFT) - 1)) | (note < UINT8_MAX ? note : UINT8_MAX)
                                                     << NOTE_SHIFT;
  }
  store_number(rewrite->image.header + HEADER_FLAGS, flags, 4);
}

static bool reorder_sections(struct rewrite *rewrite, const uint32_t *numbers, uint32_t count) {
  struct cubin_image *image = &rewrite->image;
  struct cubin_section *ordered = calloc(count, sizeof *ordered);
  if (!ordered)
    return report_no_memory(rewrite->report);
  for (size_t i = 1; i < image->section_count; i++) {
    struct cubin_section section = image->sections[i];
    const cusass_buffer *copy = &rewrite->copies[i];
    rewrite->failed |= copy->failed;
    if (copy->data) {
      section.data = (const unsigned char *)copy->data;
      section.size = copy->size;
    }
    /* The info of code names a symbol, and that of a symbol table is a count. */
    bool info_is_section =
        section.flags & SECTION_MERCURY
            ? section.flags & SECTION_INFO_LINK
            : !(section.flags & SECTION_CODE) && section.type != SECTION_TYPE_SYMBOLS;
    section.info = info_is_section ? renumbered(rewrite, numbers, section.info) : section.info;
    section.link = renumbered(rewrite, numbers, section.link);
    section.alias = numbers[section.alias];
    if (numbers[i])
      ordered[numbers[i]] = section;
  }
  image->section_names = numbers[rewrite->cubin->section_names];
  free(image->sections);
  image->sections = ordered;
  image->section_count = count;
  return !rewrite->failed || report_no_memory(rewrite->report);
}

bool arrange_sections(struct rewrite *rewrite, bool removes_mercury) {
  const cusass_cubin *cubin = rewrite->cubin;
  const struct cubin_section *sections = cubin->sections;
  if ((sections[cubin->section_names].flags | sections[sections[cubin->symbol_table].link].flags) &
      SECTION_MERCURY)
    return refuse_layout(rewrite, "its names are marked as Mercury's");
  for (size_t i = 0; i < cubin->kernels.count; i++)
    if (sections[cubin->kernels.items[i].text].flags & SECTION_MERCURY)
      return refuse_layout(rewrite, "its code is marked as Mercury's");
  copy_gaps_and_aliases(rewrite, !removes_mercury);
  if (!copy_segments(rewrite))
    return false;
  uint32_t *numbers = calloc(rewrite->image.section_count, sizeof *numbers);
  if (!numbers)
    return report_no_memory(rewrite->report);
  uint32_t count = number_sections(rewrite, removes_mercury, numbers);
  rewrite_flags(rewrite, numbers, removes_mercury);
  bool done = store_symbols(rewrite, numbers) && reorder_sections(rewrite, numbers, count);
  free(numbers);
  return done;
}
