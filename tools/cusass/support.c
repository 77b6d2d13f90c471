#include "support.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static void report(struct place place, const char *severity, const char *format, va_list values) {
  if (place.line)
    fprintf(stderr, "%s:%zu:%zu: %s: ", place.file, place.line, place.column, severity);
  else
    fprintf(stderr, "%s: %s: ", place.file, severity);
  vfprintf(stderr, format, values);
  fputc('\n', stderr);
}

#define REPORT(severity)                                                                           \
  va_list values;                                                                                  \
  va_start(values, format);                                                                        \
  report(place, severity, format, values);                                                         \
  va_end(values)

bool report_error(struct place place, const char *format, ...) {
  REPORT("error");
  return false;
}

void report_warning(struct place place, const char *format, ...) {
  REPORT("warning");
}

void report_note(struct place place, const char *format, ...) {
  REPORT("note");
}

static void *allocated(void *memory) {
  if (!memory) {
    report_error(whole_file("cusass"), "out of memory");
    exit(EXIT_FAILURE);
  }
  return memory;
}

void *zeroed(size_t count, size_t size) {
  return allocated(calloc(count ? count : 1, size));
}

void *with_room(void *items, size_t *capacity, size_t needed, size_t size) {
  if (items && needed <= *capacity)
    return items;
  size_t doubled = *capacity < 8 ? 16 : *capacity * 2;
  *capacity = needed > doubled ? needed : doubled;
  return allocated(*capacity > SIZE_MAX / size ? NULL : realloc(items, *capacity * size));
}

uint64_t span_number(struct span span, uint64_t offset, unsigned bytes) {
  uint64_t number = 0;
  if (span_holds(span, offset, bytes))
    for (unsigned i = 0; i < bytes; i++)
      number |= (uint64_t)span.data[offset + i] << 8 * i;
  return number;
}
