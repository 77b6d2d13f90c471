/* A fatbin is a header and a run of entries, each with a header of its own. */
#include "container.h"

#include <lz4.h>
#include <stdlib.h>
#include <zstd.h>

static const uint32_t FATBIN_MAGIC = 0xba55ed50;

enum { FATBIN_HEADER_SIZE_AT = 6, FATBIN_SIZE_AT = 8, FATBIN_HEADER_BYTES = 16 };

enum {
  ENTRY_KIND_AT = 0,
  ENTRY_HEADER_SIZE_AT = 4,
  ENTRY_PADDED_SIZE_AT = 8,
  ENTRY_PACKED_SIZE_AT = 16,
  ENTRY_SM_AT = 28,
  ENTRY_FLAGS_AT = 40,
  ENTRY_SIZE_AT = 56,
  ENTRY_HEADER_BYTES = 64
};

enum { KIND_CUBIN = 2, FLAG_LZ4 = 0x2000, FLAG_ZSTD = 0x8000, FLAG_SPECIFIC = 0x100000 };

bool is_fatbin(struct span bytes) {
  return span_number(bytes, 0, 4) == FATBIN_MAGIC;
}

/* Takes a header and its payload off `rest`. */
static bool take(struct span *rest, uint64_t least_header, uint64_t header, uint64_t size,
                 struct span *payload) {
  if (header < least_header || !span_holds(*rest, header, size))
    return false;
  *payload = (struct span){rest->data + header, size};
  *rest = (struct span){payload->data + size, rest->size - header - size};
  return true;
}

static const char *scan_entries(struct container *container, struct span rest) {
  while (rest.size) {
    struct span header = rest;
    struct image image = {.number = container->images.count + 1};
    if (!take(&rest, ENTRY_HEADER_BYTES, span_number(header, ENTRY_HEADER_SIZE_AT, 4),
              span_number(header, ENTRY_PADDED_SIZE_AT, 8), &image.stored))
      return "a fatbin entry lies outside its fatbin";
    if (span_number(header, ENTRY_KIND_AT, 2) != KIND_CUBIN) {
      container->has_other_code = true;
      continue;
    }
    uint64_t flags = span_number(header, ENTRY_FLAGS_AT, 8);
    image.arch.sm = (unsigned)span_number(header, ENTRY_SM_AT, 4);
    image.arch.specific = flags & FLAG_SPECIFIC;
    image.size = image.stored.size;
    if (flags & (FLAG_ZSTD | FLAG_LZ4)) {
      uint64_t packed_size = span_number(header, ENTRY_PACKED_SIZE_AT, 4);
      if (packed_size > image.stored.size)
        return "a compressed cubin is larger than its fatbin entry";
      image.stored.size = packed_size;
      image.packing = flags & FLAG_ZSTD ? PACKED_ZSTD : PACKED_LZ4;
      image.size = span_number(header, ENTRY_SIZE_AT, 8);
    }
    APPEND(container->images, image);
  }
  return NULL;
}

const char *fatbin_scan(struct container *container, struct span bytes) {
  const char *fault = NULL;
  while (bytes.size && !fault) {
    struct span entries;
    if (!*bytes.data) /* the linker's padding */
      bytes = (struct span){bytes.data + 1, bytes.size - 1};
    else if (!is_fatbin(bytes))
      fault = "a fatbin is followed by bytes that are no fatbin";
    else if (!take(&bytes, FATBIN_HEADER_BYTES, span_number(bytes, FATBIN_HEADER_SIZE_AT, 2),
                   span_number(bytes, FATBIN_SIZE_AT, 8), &entries))
      fault = "a fatbin is cut short";
    else
      fault = scan_entries(container, entries);
  }
  return fault;
}

static bool unpack(const struct image *image, unsigned char *memory) {
  struct span packed = image->stored;
  if (image->packing == PACKED_ZSTD)
    return ZSTD_decompress(memory, image->size, packed.data, packed.size) == image->size;
  return LZ4_decompress_safe((const char *)packed.data, (char *)memory, (int)packed.size,
                             (int)image->size) == (int)image->size;
}

const char *image_open(const struct image *image, struct unpacked *unpacked) {
  *unpacked = (struct unpacked){0};
  struct span bytes = image->stored;
  if (image->size > MAX_CUBIN_BYTES || bytes.size > MAX_CUBIN_BYTES)
    return "the cubin is larger than the limit of 512 MiB";
  if (image->packing != PACKED_NOT) {
    unpacked->memory = with_room(NULL, &(size_t){0}, image->size, 1);
    if (!unpack(image, unpacked->memory))
      return "the compressed cubin is damaged";
    bytes = (struct span){unpacked->memory, image->size};
  }
  return cubin_open(&unpacked->cubin, bytes);
}

void image_close(struct unpacked *unpacked) {
  cubin_close(&unpacked->cubin);
  free(unpacked->memory);
  unpacked->memory = NULL;
}
