/* Exact decimal digits of a double. printf would follow the locale, and take five times as long. */
#include "text.h"

/* 5^1074 times 53 bits has 767 digits. */
enum { LIMB_DIGITS = 9, LIMB_BASE = 1000000000, MOST_LIMBS = 88, SHOWN_DIGITS = 20 };

typedef struct big_decimal {
  uint32_t limbs[MOST_LIMBS]; /* lowest first */
  unsigned count;
} big_decimal;

static void big_extend(big_decimal *number, uint64_t carry) {
  for (; carry; carry /= LIMB_BASE)
    number->limbs[number->count++] = (uint32_t)(carry % LIMB_BASE);
}

static void big_multiply(big_decimal *number, uint64_t factor) {
  uint64_t carry = 0;
  for (unsigned i = 0; i < number->count; i++) {
    carry += number->limbs[i] * factor;
    number->limbs[i] = (uint32_t)(carry % LIMB_BASE);
    carry /= LIMB_BASE;
  }
  big_extend(number, carry);
}

/* Makes `number` the digits of a positive double, and returns the power of ten that scales them. */
static int big_from_double(big_decimal *number, uint64_t bits) {
  static const uint64_t fives[] = {1,       5,        25,        125,        625,
                                   3125,    15625,    78125,     390625,     1953125,
                                   9765625, 48828125, 244140625, 1220703125, 6103515625};
  int exponent = (int)(bits >> 52);
  uint64_t significand = (bits & (((uint64_t)1 << 52) - 1)) | (uint64_t)(exponent != 0) << 52;
  exponent = (exponent ? exponent : 1) - 1075;
  for (unsigned step = 32; step; step /= 2) {
    unsigned zeros = significand << (64 - step) ? 0 : step;
    significand >>= zeros;
    exponent += (int)zeros;
  }
  number->count = 0;
  big_extend(number, significand);
  for (int left = exponent; left > 0; left -= 32)
    big_multiply(number, (uint64_t)1 << (left < 32 ? left : 32));
  for (int left = -exponent; left > 0; left -= 14)
    big_multiply(number, fives[left < 14 ? left : 14]);
  return exponent < 0 ? exponent : 0;
}

static void put_limb(char *out, uint32_t limb) {
  /* Eight digits at once: split into fours, twos and ones inside one register. */
  uint64_t low = limb % 100000000;
  uint64_t fours = low / 10000 | low % 10000 << 32;
  uint64_t hundreds = (fours * 10486 >> 20) & 0x7f0000007f;
  uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
  uint64_t tens = (twos * 103 >> 10) & 0x000f000f000f000f;
  out[0] = (char)('0' + limb / 100000000);
  cusass_store_half((unsigned char *)out + 1,
                    (tens | (twos - 10 * tens) << 8) + 0x3030303030303030);
}

/* Rounds to `keep` digits, half to even. `digits[-1]` is a zero that takes the last carry. */
static void round_digits(char *digits, int keep, bool more_follow) {
  bool up = digits[keep] > '5' || (digits[keep] == '5' && (more_follow || digits[keep - 1] & 1));
  for (int i = keep - 1; up; i--) {
    up = digits[i] == '9';
    digits[i] = (char)(up ? '0' : digits[i] + 1);
  }
}

static char *put_exponent(char *out, int power) {
  int size = power < 0 ? -power : power;
  *out++ = 'e';
  *out++ = power < 0 ? '-' : '+';
  if (size >= 100)
    *out++ = (char)('0' + size / 100);
  *out++ = (char)('0' + size / 10 % 10);
  *out++ = (char)('0' + size % 10);
  return out;
}

/* `whole` digits, then a point and the rest of `count`, if any. */
static char *put_pointed(char *out, const char *digits, int whole, int count) {
  memcpy(out, digits, 16);
  out[whole] = '.';
  memcpy(out + whole + 1, digits + whole, 24);
  return out + (count > whole ? count + 1 : whole);
}

char *cusass_put_decimal(char *out, uint64_t bits) {
  *out = '-';
  out += bits >> 63;
  bits &= ~CUSASS_SIGN_BIT;
  if (bits == 0) {
    *out = '0';
    return out + 1;
  }
  big_decimal number;
  int power = big_from_double(&number, bits);
  char buffer[64];
  memset(buffer, '0', sizeof buffer);
  int written = 0;
  for (; number.count && written < 4 * LIMB_DIGITS; written += LIMB_DIGITS)
    put_limb(buffer + 1 + written, number.limbs[--number.count]);
  char *digits = buffer + 1;
  while (*digits == '0')
    digits++;
  int count = written - (int)(digits - buffer - 1);
  power += count + (int)number.count * LIMB_DIGITS - 1;

  bool large = power >= 9;
  int keep = SHOWN_DIGITS + large;
  if (count > keep) {
    bool more_follow = false;
    for (int i = keep + 1; i < count; i++)
      more_follow |= digits[i] != '0';
    for (unsigned i = 0; i < number.count; i++)
      more_follow |= number.limbs[i] != 0;
    round_digits(digits, keep, more_follow);
    power += digits[-1] != '0';
    digits -= digits[-1] != '0';
  }
  count = count < keep && !large ? count : keep;
  while (!large && digits[count - 1] == '0')
    count--;
  if (large || power < -4)
    return put_exponent(put_pointed(out, digits, 1, count), power);
  if (power >= 0)
    return put_pointed(out, digits, power + 1, count);
  memset(out, '0', 8);
  out[1] = '.';
  memcpy(out + 1 - power, digits, 24);
  return out + 1 - power + count;
}
