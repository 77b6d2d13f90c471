/* Float formats, by integer arithmetic alone: a signalling NaN must come through unchanged. */
#include "cusass_form.h"

enum { DOUBLE_FRACTION = 52, DOUBLE_EXPONENT = 11, DOUBLE_BIAS = 1023, DOUBLE_TOP = 2047 };

uint64_t cusass_widen_float(uint64_t raw, unsigned width, unsigned exponent_bits) {
  if (exponent_bits == DOUBLE_EXPONENT)
    return raw << (64 - width);
  const uint64_t leading_one = (uint64_t)1 << DOUBLE_FRACTION;
  unsigned fraction_bits = width - 1 - exponent_bits;
  uint64_t top = ((uint64_t)1 << exponent_bits) - 1;
  uint64_t sign = raw >> (width - 1) << 63;
  uint64_t exponent = raw >> fraction_bits & top;
  uint64_t fraction = raw << (DOUBLE_FRACTION - fraction_bits) & (leading_one - 1);
  if (exponent == top)
    return sign | (uint64_t)DOUBLE_TOP << DOUBLE_FRACTION | fraction;
  if (exponent != 0)
    return sign | (exponent + DOUBLE_BIAS - top / 2) << DOUBLE_FRACTION | fraction;
  if (fraction == 0)
    return sign;
  for (exponent = 1 + DOUBLE_BIAS - top / 2; fraction < leading_one; exponent--)
    fraction <<= 1;
  return sign | exponent << DOUBLE_FRACTION | (fraction - leading_one);
}

bool cusass_narrow_float(uint64_t bits, unsigned width, unsigned exponent_bits, uint64_t *raw) {
  const uint64_t leading_one = (uint64_t)1 << DOUBLE_FRACTION;
  unsigned fraction_bits = width - 1 - exponent_bits;
  int top = (1 << exponent_bits) - 1;
  uint64_t infinity = (uint64_t)top << fraction_bits;
  uint64_t sign = bits >> 63 << (width - 1);
  uint64_t significand = bits & (leading_one - 1);
  int exponent = (int)(bits >> DOUBLE_FRACTION & DOUBLE_TOP);
  unsigned dropped = DOUBLE_FRACTION - fraction_bits;
  if (exponent == DOUBLE_TOP) {
    *raw = sign | infinity | significand >> dropped;
    return significand >> dropped << dropped == significand;
  }
  significand |= exponent ? leading_one : 0;
  exponent = (exponent ? exponent : 1) - DOUBLE_BIAS + top / 2;
  if (exponent < 1) {
    dropped += (unsigned)(1 - exponent);
    dropped = dropped < 63 ? dropped : 63;
    exponent = 1;
  }
  uint64_t unit = (uint64_t)1 << dropped;
  uint64_t rest = significand & (unit - 1);
  uint64_t kept = significand >> dropped;
  kept += 2 * rest + (kept & 1) > unit;
  /* The leading one, and any carry from rounding, add to the exponent. */
  uint64_t magnitude = ((uint64_t)(exponent - 1) << fraction_bits) + kept;
  *raw = sign | (magnitude < infinity ? magnitude : infinity);
  return rest == 0 && magnitude < infinity;
}
