/* The files that hold cubins: find the cubins and PTX inside, replace cubins, write the file back.
 *
 *     cusass_binary *binary = cusass_binary_open("libfoo.so", &report);
 *     cusass_buffer memory = {0};
 *     for (size_t i = 0; binary && i < binary->images.count; i++) {
 *       cusass_span cubin;
 *       if (binary->images.items[i].kind == CUSASS_IMAGE_CUBIN &&
 *           cusass_binary_unpack(binary, i, &memory, &cubin, &report))
 *         ...
 *     }
 */
#ifndef CUSASS_CONTAINER_H
#define CUSASS_CONTAINER_H

#include "cusass_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Reading -------------------------------------------------------------------------------- */

typedef enum cusass_image_kind {
  CUSASS_IMAGE_CUBIN,
  CUSASS_IMAGE_PTX,
  CUSASS_IMAGE_OTHER /* other intermediate code, such as LTO's */
} cusass_image_kind;

/* One piece of GPU code in a binary. */
typedef struct cusass_image {
  cusass_image_kind kind;
  cusass_arch arch;
  size_t number;      /* from 1 within its kind, as cuobjdump counts */
  uint64_t size;      /* when unpacked; for PTX, at most this */
  cusass_span stored; /* its bytes in the binary, which may be compressed */
  const char *name;   /* "libfoo.12.sm_90.cubin": safe as a file name, and bare in a listing */
} cusass_image;

typedef enum cusass_binary_kind {
  CUSASS_BINARY_CUBIN,
  CUSASS_BINARY_FATBIN,
  CUSASS_BINARY_OBJECT,
  CUSASS_BINARY_ARCHIVE,
  CUSASS_BINARY_LINKED /* a program or a shared library */
} cusass_binary_kind;

/* One of several tasks that do not depend on each other. It returns false if it has failed. */
typedef bool cusass_task(void *state, size_t index);

/* The library starts no threads, but a program can lend it some. */
typedef struct cusass_workers {
  /* Calls `task` for each index below `count`, on any threads, and waits for the calls. After a
   * failure it may skip those that have not started, and it returns false. */
  bool (*run)(void *user, size_t count, cusass_task *task, void *state);
  void *user;
} cusass_workers;

/* Read it freely, and change all but `workers` only through the functions. It always describes the
 * file as it was opened; replacements show in cusass_binary_unpack and in what is written. */
typedef struct cusass_binary {
  const char *name; /* for messages */
  cusass_binary_kind kind;
  cusass_span bytes;
  CUSASS_ARRAY(cusass_image) images;     /* in the file's order; there may be none */
  struct cusass_binary_storage *storage; /* private */
  /* NULL at first. These share the work of assembling into it and of compressing it; the bytes and
   * the messages stay the same. */
  const cusass_workers *workers;
} cusass_binary;

/* Whether the bytes start as one of the kinds does. This tells a binary from a listing. */
CUSASS_API bool cusass_is_binary(cusass_span bytes);

/* A file over 32 MiB is mapped, and must not be cut short while it is open. Replacing it, as
 * cusass_binary_save does, is safe. */
CUSASS_API cusass_binary *cusass_binary_open(const char *path, cusass_report *report);
/* The bytes must outlive the binary. `name` may be a path; its stem starts the images' names. */
CUSASS_API cusass_binary *cusass_binary_read(cusass_span bytes, const char *name,
                                             cusass_report *report);
CUSASS_API void cusass_binary_free(cusass_binary *binary);

/* Gives the plain bytes of image `index`. They lie in the binary, or in `memory`, whose contents
 * are overwritten. Many threads may unpack at once, each with its own `memory`. */
CUSASS_API CUSASS_MUST_CHECK bool cusass_binary_unpack(const cusass_binary *binary, size_t index,
                                                       cusass_buffer *memory, cusass_span *bytes,
                                                       cusass_report *report);

/* Runs tasks on the binary's workers, or else in turn. Returns whether all succeeded. */
CUSASS_API bool cusass_binary_run(const cusass_binary *binary, size_t count, cusass_task *task,
                                  void *state);

/* ---- Choosing ------------------------------------------------------------------------------- */

/* sm_90 selects sm_90 and its variants; sm_90a selects only sm_90a. A zero `wanted` selects all. */
CUSASS_API bool cusass_arch_selects(cusass_arch wanted, cusass_arch arch);

/* The instruction set for an architecture's code. Without one, the error says whether it is too
 * old for cusass or only missing from this build. `file` is for that message. */
CUSASS_API const cusass_set *cusass_arch_set(cusass_arch arch, const char *file,
                                             cusass_report *report);

/* Appends a C++ name as people write it, and returns true; for any other name it appends nothing.
 * An embedded function's symbol, `$kernel$function`, gives the function's name. */
CUSASS_API bool cusass_demangle(const char *name, cusass_buffer *out);

/* Whether `pattern` is, or matches as a shell pattern, the name in one of its spellings: as stored,
 * demangled, or demangled without result and parameters, with or without template arguments. */
CUSASS_API bool cusass_name_matches(const char *pattern, const char *name);

/* ---- Writing -------------------------------------------------------------------------------- */

/* Puts a copy of `cubin` in the place of image `index`, which must be a cubin of the same
 * architecture. The bytes that the file already has there count as no change. Threads may replace
 * different images at once. */
CUSASS_API CUSASS_MUST_CHECK bool cusass_binary_replace(cusass_binary *binary, size_t index,
                                                        cusass_span cubin, cusass_report *report);

/* Appends the whole binary with its replacements. A cubin, fatbin, object or archive may grow. In a
 * program or library each fatbin keeps its place and size, so its entries are moved and compressed
 * as needed; if they still do not fit, the error says by how much. Notes name the PTX and the other
 * architectures' cubins that still hold the old code. */
CUSASS_API CUSASS_MUST_CHECK bool cusass_binary_write(const cusass_binary *binary,
                                                      cusass_buffer *out, cusass_report *report);
/* Likewise to a file, which appears whole or not at all, and may be the one that was opened. It
 * gets the permissions of the file that cusass_binary_open read. */
CUSASS_API CUSASS_MUST_CHECK bool cusass_binary_save(const cusass_binary *binary, const char *path,
                                                     cusass_report *report);

#ifdef __cplusplus
}
#endif
#endif
