#include "column.h"

#include "tools/probe/nvdisasm/reading.h"

#include <stdlib.h>

enum { SHORT_ROWS = 16, WIDEST_HEAD = 7 };

static bool depends_on(const struct column *column, size_t bit) {
  for (size_t value = 0; value < column->size; value++) {
    const char *a = column->texts[value];
    const char *b = column->texts[value | bit];
    if (a && b && a != b && strcmp(a, b) != 0)
      return true;
  }
  return false;
}

static void drop_idle_bits(struct column *column, size_t candidates) {
  for (size_t bit = column->size / 2; bit; bit /= 2) {
    if (!(bit & candidates & column->support) || depends_on(column, bit))
      continue;
    column->support &= ~bit;
    for (size_t value = bit; value < column->size; value = (value + 1) | bit) {
      if (column->texts[value])
        column->texts[value ^ bit] = column->texts[value];
      column->texts[value] = NULL;
    }
  }
}

struct column column_make(const char **texts, size_t size) {
  struct column column = {size, size - 1, texts};
  drop_idle_bits(&column, SIZE_MAX);
  return column;
}

/* Returns the length of the whole modifiers that both texts start with, up to `most`. */
static size_t common_start(const char *a, const char *b, size_t most) {
  size_t length = 0;
  while (length < most && a[length] && a[length] == b[length])
    length++;
  while (length && ((a[length] && a[length] != '.') || (b[length] && b[length] != '.')))
    length--;
  return length;
}

/* Splits each text into the head that `bits` alone decide, and the rest. Succeeds if the rest
 * then depends on fewer bits. */
static bool split_head(const struct column *column, size_t bits, struct column *head,
                       struct column *rest) {
  size_t size = column->size;
  *head = (struct column){size, bits, allocate(size, sizeof *head->texts)};
  *rest = (struct column){size, column->support, allocate(size, sizeof *rest->texts)};
  uint8_t *lengths = allocate(size, 1);
  for (size_t value = 0; value < size; value++) {
    const char *text = column->texts[value];
    const char **first = &head->texts[value & bits];
    if (!text)
      continue;
    size_t most = *first ? lengths[value & bits] : SIZE_MAX;
    *first = *first ? *first : text;
    lengths[value & bits] = (uint8_t)common_start(*first, text, most);
  }
  for (size_t value = 0; value < size; value++) {
    if (column->texts[value])
      rest->texts[value] = column->texts[value] + lengths[value & bits];
  }
  drop_idle_bits(rest, bits);
  bool gained = rest->support != column->support;
  for (size_t value = 0; gained && value < size; value++) {
    if (head->texts[value])
      head->texts[value] = intern(head->texts[value], lengths[value]);
  }
  free(lengths);
  if (!gained)
    free(head->texts), free(rest->texts);
  return gained;
}

/* Returns `width` bits of `support`, from the bit `lowest` up, or 0 if it has too few. */
static size_t window(size_t support, size_t lowest, unsigned width) {
  size_t left = support & ~(lowest - 1);
  size_t bits = 0;
  for (; width && left; width--, left &= left - 1)
    bits |= left & (0 - left);
  return width ? 0 : bits;
}

/* Looks for bits that decide the first modifier. They usually lie side by side, with at most one
 * elsewhere. */
static bool split_any_head(const struct column *column, struct column *head, struct column *rest) {
  size_t support = column->support;
  for (int apart = 0; apart < 2; apart++) {
    for (unsigned width = 1; width <= WIDEST_HEAD; width++) {
      for (size_t lowest = 1; lowest <= support; lowest *= 2) {
        size_t bits = lowest & support ? window(support, lowest, width) : 0;
        for (size_t extra = (size_t)apart; bits && extra <= support; extra *= 2) {
          if (extra == (extra & support & ~bits) && (bits | extra) != support &&
              split_head(column, bits | extra, head, rest))
            return true;
          if (!extra)
            break;
        }
      }
    }
  }
  return false;
}

static size_t row_count(const struct column *column) {
  size_t count = 0;
  for (size_t value = 0; value < column->size; value++)
    count += column->texts[value] != NULL;
  return count;
}

void column_split(struct column column, column_list *out) {
  struct column head;
  struct column rest;
  while (row_count(&column) > SHORT_ROWS && split_any_head(&column, &head, &rest)) {
    drop_idle_bits(&head, SIZE_MAX);
    drop_idle_bits(&rest, SIZE_MAX);
    PUSH(*out, head);
    free(column.texts);
    column = rest;
  }
  PUSH(*out, column);
}
