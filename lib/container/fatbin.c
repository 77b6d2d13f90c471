#include "fatbin.h"

#include "host.h"
#include "packing.h"

#include <elf.h>
#include <stddef.h>
#include <stdlib.h>

static const uint32_t FATBIN_MAGIC = 0xba55ed50;

enum { FATBIN_HEADER_SIZE_AT = 6, FATBIN_SIZE_AT = 8, FATBIN_HEADER_BYTES = 16 };

enum {
  ENTRY_KIND_AT = 0,
  ENTRY_HEADER_SIZE_AT = 4,
  ENTRY_PADDED_SIZE_AT = 8,
  ENTRY_PACKED_SIZE_AT = 16,
  ENTRY_OPTIONS_AT = 20, /* the offset of an offset and a size; for a cubin, those of .nv.compat */
  ENTRY_SM_AT = 28,
  ENTRY_SOURCE_NAME_AT = 32,
  ENTRY_FLAGS_AT = 40,
  ENTRY_SIZE_AT = 56,
  ENTRY_HEADER_BYTES = 64,
  ENTRY_ALIGNMENT = 8
};

enum { KIND_PTX = 1, KIND_CUBIN = 2 };

enum {
  FLAG_LZ4 = 0x2000,
  FLAG_ZSTD = 0x8000,
  FLAG_SPECIFIC = 0x100000,
  FLAG_FAMILY = 0x200000,
  FLAG_MERCURY = 0x1000000
};

enum { FIRST_MERCURY_SM = 100, CUBIN_FLAG_MERCURY = 2 };

/* ---- Reading -------------------------------------------------------------------------------- */

bool is_fatbin(cusass_span bytes) {
  return span_number(bytes, 0, 4) == FATBIN_MAGIC;
}

/* Takes a header and its payload off `rest`. */
static bool take(cusass_span *rest, uint64_t least_header_size, uint64_t header_size, uint64_t size,
                 cusass_span *header, cusass_span *payload) {
  if (header_size < least_header_size || !span_holds(*rest, header_size, size))
    return false;
  *header = (cusass_span){rest->data, header_size};
  *payload = (cusass_span){rest->data + header_size, size};
  *rest = (cusass_span){payload->data + size, rest->size - header_size - size};
  return true;
}

static const char *scan_entry(cusass_binary *binary, cusass_span *rest) {
  struct entry entry = {0};
  if (!take(rest, ENTRY_HEADER_BYTES, span_number(*rest, ENTRY_HEADER_SIZE_AT, 4),
            span_number(*rest, ENTRY_PADDED_SIZE_AT, 8), &entry.header, &entry.payload))
    return "a fatbin entry lies outside its fatbin";
  uint64_t kind = span_number(entry.header, ENTRY_KIND_AT, 2);
  uint64_t flags = span_number(entry.header, ENTRY_FLAGS_AT, 8);
  cusass_image image = {.size = entry.payload.size, .stored = entry.payload};
  image.kind = kind == KIND_CUBIN ? CUSASS_IMAGE_CUBIN
               : kind == KIND_PTX ? CUSASS_IMAGE_PTX
                                  : CUSASS_IMAGE_OTHER;
  image.arch.sm = (unsigned)span_number(entry.header, ENTRY_SM_AT, 4);
  image.arch.variant = (char)(flags & FLAG_SPECIFIC ? 'a' : flags & FLAG_FAMILY ? 'f' : 0);
  if (flags & (FLAG_ZSTD | FLAG_LZ4)) {
    entry.packing = flags & FLAG_ZSTD ? PACKING_ZSTD : PACKING_LZ4;
    image.size = span_number(entry.header, ENTRY_SIZE_AT, 8);
    image.stored.size = span_number(entry.header, ENTRY_PACKED_SIZE_AT, 4);
    if (image.stored.size > entry.payload.size)
      return "a compressed cubin is larger than its fatbin entry";
  }
  return binary_add_image(binary, image, entry);
}

const char *fatbin_scan(cusass_binary *binary, cusass_span bytes) {
  struct cusass_binary_storage *storage = binary->storage;
  size_t first = storage->bundles.count;
  const char *fault = NULL;
  while (bytes.size && !fault) {
    if (!*bytes.data) { /* A linker pads with zeros, and so do we. */
      if (storage->bundles.count > first)
        storage->bundles.items[storage->bundles.count - 1].padding++;
      bytes = (cusass_span){bytes.data + 1, bytes.size - 1};
      continue;
    }
    struct bundle fatbin = {.first_image = binary->images.count};
    cusass_span entries;
    if (!is_fatbin(bytes))
      return "a fatbin is followed by bytes that are no fatbin";
    if (!take(&bytes, FATBIN_HEADER_BYTES, span_number(bytes, FATBIN_HEADER_SIZE_AT, 2),
              span_number(bytes, FATBIN_SIZE_AT, 8), &fatbin.header, &entries))
      return "a fatbin is cut short";
    fatbin.size = fatbin.header.size + entries.size;
    while (entries.size && !fault)
      fault = scan_entry(binary, &entries);
    fatbin.image_count = binary->images.count - fatbin.first_image;
    if (!APPEND(storage->bundles, fatbin))
      return NO_MEMORY;
  }
  return fault;
}

/* ---- Writing -------------------------------------------------------------------------------- */

static void pad_entry(cusass_buffer *entry) {
  buffer_resize(entry, (entry->size + ENTRY_ALIGNMENT - 1) / ENTRY_ALIGNMENT * ENTRY_ALIGNMENT);
}

static void set_field(cusass_buffer *entry, size_t at, uint64_t number, unsigned bytes) {
  if (!entry->failed)
    store_number(entry->data + at, number, bytes);
}

static void set_flags(cusass_buffer *entry, uint64_t mask, uint64_t flags) {
  uint64_t old = span_number(buffer_span(entry), ENTRY_FLAGS_AT, 8);
  set_field(entry, ENTRY_FLAGS_AT, (old & ~mask) | flags, 8);
}

/* As fatbinary does, this gives the header of a cubin with Mercury sections a flag and a copy of
 * .nv.compat, and any other header neither. */
static void describe_mercury(cusass_buffer *header, cusass_span cubin) {
  cusass_span old = buffer_span(header);
  bool has_mercury = span_number(old, ENTRY_SM_AT, 4) >= FIRST_MERCURY_SM &&
                     span_number(cubin, offsetof(Elf64_Ehdr, e_flags), 1) & CUBIN_FLAG_MERCURY;
  bool had_mercury = span_number(old, ENTRY_FLAGS_AT, 8) & FLAG_MERCURY;
  if (has_mercury == had_mercury)
    return;
  uint64_t options = span_number(old, ENTRY_OPTIONS_AT, 4);
  if (options >= ENTRY_HEADER_BYTES && options < old.size &&
      options > span_number(old, ENTRY_SOURCE_NAME_AT, 4))
    buffer_resize(header, options);
  pad_entry(header);
  set_flags(header, FLAG_MERCURY, has_mercury ? FLAG_MERCURY : 0);
  set_field(header, ENTRY_OPTIONS_AT, 0, 4);
  struct found_section compat;
  if (!has_mercury || find_section(cubin, ".nv.compat", &compat) || !compat.index)
    return;
  set_field(header, ENTRY_OPTIONS_AT, header->size, 4);
  buffer_add_number(header, header->size + 8, 4);
  buffer_add_number(header, compat.bytes.size, 4);
  buffer_add(header, compat.bytes.data, compat.bytes.size);
  pad_entry(header);
}

/* Makes the entry of image `index` anew, and leaves it in `best` if that is empty or larger. */
static bool make_entry(const cusass_binary *binary, size_t index, enum packing packing,
                       enum effort effort, cusass_buffer *best, cusass_report *report) {
  const struct entry *old = &binary->storage->entries.items[index];
  cusass_buffer memory = {0};
  cusass_buffer entry = {0};
  cusass_span plain;
  bool done = binary_unpack_whole(binary, index, &memory, &plain, report);
  if (done) {
    buffer_add(&entry, old->header.data, old->header.size);
    if (old->replacement.size)
      describe_mercury(&entry, plain);
    size_t header_size = entry.size;
    pack_image(packing, effort, plain, &entry);
    set_flags(&entry, FLAG_LZ4 | FLAG_ZSTD,
              packing == PACKING_ZSTD  ? FLAG_ZSTD
              : packing == PACKING_LZ4 ? FLAG_LZ4
                                       : 0);
    set_field(&entry, ENTRY_HEADER_SIZE_AT, header_size, 4);
    set_field(&entry, ENTRY_PACKED_SIZE_AT, packing ? entry.size - header_size : 0, 4);
    set_field(&entry, ENTRY_SIZE_AT, packing ? plain.size : 0, 8);
    pad_entry(&entry);
    set_field(&entry, ENTRY_PADDED_SIZE_AT, entry.size - header_size, 8);
    done = !entry.failed || report_no_memory(report);
  }
  size_t to_beat = best->size              ? best->size
                   : old->replacement.size ? SIZE_MAX
                                           : old->header.size + old->payload.size;
  if (done && entry.size < to_beat) {
    cusass_buffer_free(best);
    *best = entry;
  } else {
    cusass_buffer_free(&entry);
  }
  cusass_buffer_free(&memory);
  return done;
}

/* Every driver reads LZ4. Only newer ones read zstd, so it is for files that need it already. */
static enum packing strongest_packing(const cusass_binary *binary) {
  for (size_t i = 0; i < binary->images.count; i++)
    if (binary->storage->entries.items[i].packing == PACKING_ZSTD)
      return PACKING_ZSTD;
  return PACKING_LZ4;
}

static cusass_span entry_bytes(const struct entry *old, const cusass_buffer *made) {
  return made->size ? buffer_span(made)
                    : (cusass_span){old->header.data, old->header.size + old->payload.size};
}

/* The first round packs the replaced cubins as they were packed before. The others run only while
 * the fatbin does not fit, so that as little as possible changes. */
static const struct round {
  bool takes_replaced; /* or else their neighbours */
  enum effort effort;
} ROUNDS[] = {{true, EFFORT_LOW}, {true, EFFORT_MEDIUM}, {true, EFFORT_HIGH}, {false, EFFORT_HIGH}};

bool fatbin_rebuild(const cusass_binary *binary, const struct bundle *fatbin, size_t room,
                    cusass_buffer *out, cusass_report *report) {
  const struct entry *entries = binary->storage->entries.items + fatbin->first_image;
  const cusass_image *images = binary->images.items + fatbin->first_image;
  cusass_buffer *made = calloc(fatbin->image_count, sizeof *made);
  if (!made)
    return report_no_memory(report);
  enum packing strongest = PACKING_NONE;
  size_t size = fatbin->size;
  bool done = true;
  for (const struct round *round = ROUNDS; round < ROUNDS + COUNT_OF(ROUNDS); round++) {
    bool squeezing = round > ROUNDS;
    if (squeezing && size > room && !strongest)
      strongest = strongest_packing(binary);
    for (size_t i = 0; done && i < fatbin->image_count && (!squeezing || size > room); i++) {
      if (round->takes_replaced != (entries[i].replacement.size > 0) ||
          images[i].kind == CUSASS_IMAGE_OTHER)
        continue;
      size -= entry_bytes(&entries[i], &made[i]).size;
      done = make_entry(binary, fatbin->first_image + i, squeezing ? strongest : entries[i].packing,
                        round->effort, &made[i], report);
      size += entry_bytes(&entries[i], &made[i]).size;
    }
  }
  size_t start = out->size;
  buffer_add(out, fatbin->header.data, fatbin->header.size);
  set_field(out, start + FATBIN_SIZE_AT, size - fatbin->header.size, 8);
  for (size_t i = 0; i < fatbin->image_count; i++) {
    cusass_span bytes = entry_bytes(&entries[i], &made[i]);
    buffer_add(out, bytes.data, bytes.size);
    cusass_buffer_free(&made[i]);
  }
  free(made);
  return done && (!out->failed || report_no_memory(report));
}
