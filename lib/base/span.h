/* Bytes that someone else owns, and the little-endian numbers in them. */
#ifndef LIB_BASE_SPAN_H
#define LIB_BASE_SPAN_H

#include "cusass_base.h"

static inline bool span_holds(cusass_span span, uint64_t offset, uint64_t size) {
  return offset <= span.size && size <= span.size - offset;
}

/* Empty where the part lies outside the span. */
static inline cusass_span span_part(cusass_span span, uint64_t offset, uint64_t size) {
  cusass_span part = {NULL, 0};
  if (size && span_holds(span, offset, size))
    part = (cusass_span){span.data + offset, (size_t)size};
  return part;
}

/* 0 where the number lies outside the span. */
static inline uint64_t span_number(cusass_span span, uint64_t offset, unsigned bytes) {
  uint64_t number = 0;
  if (span_holds(span, offset, bytes))
    for (unsigned i = 0; i < bytes; i++)
      number |= (uint64_t)span.data[offset + i] << 8 * i;
  return number;
}

static inline void store_number(void *at, uint64_t number, unsigned bytes) {
  for (unsigned i = 0; i < bytes; i++)
    ((unsigned char *)at)[i] = (unsigned char)(number >> 8 * i);
}

#endif
