/* What every part of the program needs: messages, memory and stated limits. */
#ifndef TOOL_SUPPORT_H
#define TOOL_SUPPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { EXIT_USAGE = 2 };

/* docs/command-line.md states these. */
#define MAX_FILE_BYTES ((uint64_t)16 << 30)
enum {
  MAX_PIPED_BYTES = 1 << 30,
  MAX_CUBIN_BYTES = 512 << 20,
  MAX_LINE_BYTES = 1 << 20,
  MAX_NAME_BYTES = 1 << 16
};

#define PRINTS(at) __attribute__((format(printf, at, (at) + 1)))

struct place {
  const char *file;
  size_t line, column; /* from 1; line 0 stands for the whole file */
};

static inline struct place whole_file(const char *file) {
  return (struct place){file, 0, 0};
}

/* Always false, so that a caller can return it. */
bool report_error(struct place place, const char *format, ...) PRINTS(2);
void report_warning(struct place place, const char *format, ...) PRINTS(2);
void report_note(struct place place, const char *format, ...) PRINTS(2);

/* Out of memory ends the process with a message. `zeroed` is calloc. */
void *zeroed(size_t count, size_t size);
void *with_room(void *items, size_t *capacity, size_t needed, size_t size);

/* A growing array. Zeroed, it is empty; free(array.items) releases it. */
#define ARRAY(type)                                                                                \
  struct {                                                                                         \
    type *items;                                                                                   \
    size_t count, capacity;                                                                        \
  }

#define APPEND(array, ...)                                                                         \
  do {                                                                                             \
    if ((array).count == (array).capacity)                                                         \
      (array).items =                                                                              \
          with_room((array).items, &(array).capacity, (array).count + 1, sizeof *(array).items);   \
    (array).items[(array).count++] = (__VA_ARGS__);                                                \
  } while (0)

#define LENGTH_OF(array) (sizeof(array) / sizeof *(array))

/* Bytes that someone else owns. */
struct span {
  const unsigned char *data;
  size_t size;
};

static inline bool span_holds(struct span span, uint64_t offset, uint64_t size) {
  return offset <= span.size && size <= span.size - offset;
}

/* A little-endian number, or 0 where it lies outside the span. */
uint64_t span_number(struct span span, uint64_t offset, unsigned bytes);

#endif
