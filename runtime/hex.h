/* Hexadecimal digits, eight at a time. The formatter and lib/base share this. */
#ifndef CUSASS_HEX_H
#define CUSASS_HEX_H

#include "cusass.h"

/* Writes all eight digits of the value, the highest first. */
static inline void cusass_store_hex32(char *out, uint32_t value) {
  /* Each nibble gets a byte of its own, and then becomes a character. */
  uint64_t nibbles = value;
  nibbles = (nibbles >> 16 | nibbles << 32) & 0x0000ffff0000ffff;
  nibbles = (nibbles >> 8 | nibbles << 16) & 0x00ff00ff00ff00ff;
  nibbles = (nibbles >> 4 | nibbles << 8) & 0x0f0f0f0f0f0f0f0f;
  uint64_t letters = (nibbles + 0x0606060606060606) >> 4 & 0x0101010101010101;
  cusass_store_half((unsigned char *)out,
                    nibbles + 0x3030303030303030 + letters * ('a' - '0' - 10));
}

#endif
