/* What the parts of lib/container share. */
#ifndef LIB_CONTAINER_BINARY_H
#define LIB_CONTAINER_BINARY_H

#include "cusass_container.h"
#include "lib/base/buffer.h"
#include "lib/base/file.h"
#include "lib/base/report.h"
#include "lib/base/span.h"

/* docs/command-line.md states this limit. */
enum { MAX_IMAGE_BYTES = 512 << 20 };

enum packing { PACKING_NONE, PACKING_ZSTD, PACKING_LZ4 };

/* The private half of a cusass_image. */
struct entry {
  cusass_span header;  /* empty for a cubin outside any fatbin */
  cusass_span payload; /* with its padding */
  enum packing packing;
  cusass_buffer replacement; /* empty if there is none */
};

/* A fatbin, or a cubin that stands alone. */
struct bundle {
  cusass_span header; /* empty for a cubin */
  size_t size;        /* with the header */
  size_t padding;     /* the zeros after it */
  size_t first_image, image_count;
};

/* The whole file, or a member of an archive, that holds bundles. */
struct member {
  cusass_span bytes;
  cusass_binary_kind kind;
  size_t section; /* of a host file: the one that holds the fatbins */
  size_t first_bundle, bundle_count;
};

struct cusass_binary_storage {
  struct input_file file; /* zeroed if the bytes are the caller's */
  cusass_buffer names;
  ARRAY(struct entry) entries; /* one for each image */
  ARRAY(struct bundle) bundles;
  ARRAY(struct member) members;
};

static inline size_t offset_in(const cusass_binary *binary, const unsigned char *at) {
  return (size_t)(at - binary->bytes.data);
}

static inline bool starts_with(cusass_span bytes, const char *magic) {
  return bytes.size >= strlen(magic) && !memcmp(bytes.data, magic, strlen(magic));
}

/* Functions that return a string give the cause of a failure, or NULL. */
#define NO_MEMORY "out of memory"

const char *binary_add_image(cusass_binary *binary, cusass_image image, struct entry entry);
/* A cubin, fatbins or a host file. Other members of an archive hold no code, and are passed over.
 */
const char *binary_scan_member(cusass_binary *binary, cusass_span bytes);

/* cusass_binary_replace without a copy. It may take over `bytes`; the caller frees what is left. */
bool binary_take_cubin(cusass_binary *binary, size_t index, cusass_buffer *bytes,
                       cusass_report *report);

/* A change to the file: `bytes` take the place of the `size` bytes at `offset`. */
struct splice {
  size_t offset, size;
  cusass_buffer bytes;
  bool is_borrowed; /* the bytes are a replacement, which the binary keeps */
};

struct splices {
  ARRAY(struct splice) list;
  bool failed; /* memory ran out */
};

/* Takes over `bytes`. */
void splice_add(struct splices *splices, size_t offset, size_t size, cusass_buffer bytes);

#endif
