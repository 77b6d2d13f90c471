#include "packing.h"

#include <lz4.h>
#include <lz4hc.h>
#include <zstd.h>

/* By effort. Higher levels of zstd gain nothing on cubins, and need more memory to unpack. */
static const int ZSTD_LEVELS[] = {ZSTD_CLEVEL_DEFAULT, 9, 19};
static const int LZ4_LEVELS[] = {LZ4HC_CLEVEL_MIN, LZ4HC_CLEVEL_DEFAULT, LZ4HC_CLEVEL_MAX};

void pack_image(enum packing packing, enum effort effort, cusass_span plain, cusass_buffer *out) {
  if (packing == PACKING_NONE) {
    buffer_add(out, plain.data, plain.size);
    return;
  }
  size_t room = packing == PACKING_ZSTD ? ZSTD_compressBound(plain.size)
                                        : (size_t)LZ4_compressBound((int)plain.size);
  char *at = buffer_room(out, room);
  if (!at)
    return;
  size_t size = packing == PACKING_ZSTD
                    ? ZSTD_compress(at, room, plain.data, plain.size, ZSTD_LEVELS[effort])
                    : (size_t)LZ4_compress_HC((const char *)plain.data, at, (int)plain.size,
                                              (int)room, LZ4_LEVELS[effort]);
  /* With that much room, both fail only for lack of memory. */
  if (!size || ZSTD_isError(size))
    out->failed = true;
  else
    buffer_keep(out, at + size);
}

static const char *unpack(const cusass_image *image, enum packing packing, cusass_buffer *memory,
                          cusass_span *bytes) {
  cusass_span stored = image->stored;
  if (image->size > MAX_IMAGE_BYTES || stored.size > MAX_IMAGE_BYTES)
    return "it is larger than the limit of 512 MiB";
  if (packing == PACKING_NONE) {
    *bytes = stored;
    return NULL;
  }
  memory->size = 0;
  char *at = buffer_room(memory, image->size);
  if (!at)
    return NO_MEMORY;
  size_t size = packing == PACKING_ZSTD
                    ? ZSTD_decompress(at, image->size, stored.data, stored.size)
                    : (size_t)LZ4_decompress_safe((const char *)stored.data, at, (int)stored.size,
                                                  (int)image->size);
  if (size != image->size)
    return image->kind == CUSASS_IMAGE_CUBIN ? "the compressed cubin is damaged"
                                             : "the compressed code is damaged";
  buffer_keep(memory, at + size);
  *bytes = buffer_span(memory);
  return NULL;
}

bool binary_unpack_whole(const cusass_binary *binary, size_t index, cusass_buffer *memory,
                         cusass_span *bytes, cusass_report *report) {
  if (index >= binary->images.count)
    return REPORT_ERROR(report, whole_file(binary->name), "there is no image %zu", index);
  const cusass_image *image = &binary->images.items[index];
  const struct entry *entry = &binary->storage->entries.items[index];
  *bytes = buffer_span(&entry->replacement);
  const char *fault = bytes->size ? NULL : unpack(image, entry->packing, memory, bytes);
  return !fault || REPORT_ERROR(report, whole_file(binary->name), "%s: %s", image->name, fault);
}

bool cusass_binary_unpack(const cusass_binary *binary, size_t index, cusass_buffer *memory,
                          cusass_span *bytes, cusass_report *report) {
  if (!binary_unpack_whole(binary, index, memory, bytes, report))
    return false;
  if (binary->images.items[index].kind == CUSASS_IMAGE_PTX && bytes->size)
    bytes->size = strnlen((const char *)bytes->data, bytes->size);
  return true;
}
