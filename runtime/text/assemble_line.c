/* Assembles lines by their shape. Real code has few shapes. The first line of each is assembled
 * afresh, and later ones need only their numbers read. Whatever is unusual, every refusal included,
 * is left to cusass_assemble_afresh, so the cache changes no result. */
#include "shape.h"

enum {
  SHORT_SHAPE = 48,    /* most shapes end within this, so more is compared only where needed */
  SCANNED_BYTES = 128, /* a longer instruction is not cached */
  LOOKAHEAD = 192,     /* all that may be read: a prefix, blanks, a guard, that, and some slack */
  MOST_BLANKS = 16
};

/* ---- Finding a line's shape ------------------------------------------------------------------ */

/* What a line has before its mnemonic, and its shape. */
typedef struct line_shape {
  const char *start; /* of the mnemonic */
  cusass_word bits;  /* of the guard and the control fields */
  unsigned guard;    /* its kind */
  bool has_control;
  size_t length;
  unsigned char text[SCANNED_BYTES + 8]; /* with zeros up to SHORT_SHAPE, or else SHAPE_SIZE */
} line_shape;

static CUSASS_INLINE const char *read_line_control(const char *at, const cusass_context *context,
                                                   line_shape *out) {
  out->has_control = *at == '[' || context->origin;
  if (*at == '[') {
    unsigned stall = 0;
    if (!cusass_read_exact_control(at, &stall, &out->bits.hi) || stall > 15)
      return NULL;
    out->bits.hi |= (uint64_t)stall << (CUSASS_STALL_BIT - 64);
    return at + CUSASS_CONTROL_LENGTH + (at[CUSASS_CONTROL_LENGTH] == ' ');
  }
  if (context->origin) {
    out->bits.hi = context->origin->hi & CUSASS_CONTROL_MASK;
    return at;
  }
  if (!context->control)
    return NULL;
  uint64_t bytes = cusass_control_bytes(context->control);
  out->bits.hi = cusass_control_bits(bytes);
  return cusass_control_excess(bytes) ? NULL : at;
}

/* Reads `@!UP0 `. */
static CUSASS_INLINE const char *read_line_guard(const char *at, line_shape *out) {
  out->guard = CUSASS_NONE;
  out->bits.lo = CUSASS_PT << CUSASS_GUARD_BIT;
  if (*at != '@')
    return at;
  bool is_negated = at[1] == '!';
  at += 1 + is_negated;
  bool is_uniform = *at == 'U';
  at += is_uniform;
  unsigned number = at[1] == 'T' ? CUSASS_PT : (unsigned)(at[1] - '0');
  out->guard = is_uniform ? CUSASS_UP : CUSASS_P;
  out->bits.lo = (uint64_t)(number | (is_negated ? 8U : 0U)) << CUSASS_GUARD_BIT;
  return at[0] == 'P' && number <= CUSASS_PT && at[2] == ' ' ? at + 3 : NULL;
}

/* False if the line is of no kind that is cached. LOOKAHEAD bytes are readable. */
static CUSASS_INLINE bool find_shape(const char *at, const cusass_context *context,
                                     line_shape *out) {
  if (!(at = read_line_control(at, context, out)))
    return false;
  for (unsigned blanks = 0; *at == ' ' && blanks < MOST_BLANKS; blanks++)
    at++;
  if (!(at = read_line_guard(at, out)) || !cusass_is_letter(*at))
    return false;
  out->start = at;
  memset(out->text, 0, SHORT_SHAPE);
  uint64_t state = IN_WORD;
  size_t length = 0;
  const char *end = at + SCANNED_BYTES;
  do {
#pragma GCC unroll 8
    for (unsigned i = 0; i < 8; i++) {
      state = next_shape_state(state, at[i]);
      out->text[length] = (unsigned char)at[i];
      length += state & 1;
    }
    at += 8;
  } while ((state & 63) != AT_END && at < end);
  out->text[length] = 0;
  if (CUSASS_SELDOM(length >= SHORT_SHAPE && length < SHAPE_SIZE))
    memset(out->text + length, 0, SHAPE_SIZE - length);
  out->length = length;
  return (state & 63) == AT_END && length < SHAPE_SIZE;
}

/* ---- Looking it up -------------------------------------------------------------------------- */

static inline uint64_t hash_shape(const line_shape *shape) {
  const uint64_t odd = 0x9e3779b97f4a7c15U;
  uint64_t hash = 0;
#pragma GCC unroll 6
  for (size_t i = 0; i < SHORT_SHAPE; i += 8)
    hash += cusass_load_half(shape->text + i) * (0x2f0b4c47U + 0x0132a5b6U * i);
  for (size_t i = SHORT_SHAPE; CUSASS_SELDOM(i < shape->length); i += 8)
    hash = (hash ^ hash >> 32) * odd + cusass_load_half(shape->text + i);
  return hash;
}

static inline bool has_shape(const shape_entry *entry, const line_shape *shape) {
  uint64_t difference = 0;
#pragma GCC unroll 6
  for (size_t i = 0; i < SHORT_SHAPE; i += 8)
    difference |= cusass_load_half(entry->shape + i) ^ cusass_load_half(shape->text + i);
  return !difference &&
         (shape->length < SHORT_SHAPE || memcmp(entry->shape, shape->text, SHAPE_SIZE) == 0);
}

/* The slot that holds the shape, or else the free one for it, or NULL. */
static inline uint16_t *find_shape_slot(const cusass_cache *cache, const line_shape *shape) {
  uint64_t hash = hash_shape(shape);
  for (size_t probe = 0; probe < CUSASS_CACHE_PROBES; probe++) {
    uint16_t *slot = cusass_cache_slot(cache, hash, probe);
    if (!*slot || has_shape(cusass_cache_entry(cache, *slot), shape))
      return slot;
  }
  return NULL;
}

/* ---- Filling in a shape's numbers ------------------------------------------------------------ */

/* These two return how many digits there are, or 0 if there are too many. */
static inline size_t read_register_digits(const char *at, uint64_t *value) {
  const uint64_t ones = 0x0101010101010101;
  uint64_t digits = cusass_load_half((const unsigned char *)at) ^ '0' * ones;
  size_t count = cusass_bytes_before((digits | (digits + 0x76 * ones)) & 0x80 * ones);
  if (CUSASS_SELDOM(count > 3))
    return 0;
  digits <<= 24 - 8 * count;
  *value = (digits & 0xff) * 100 + (digits >> 8 & 0xff) * 10 + (digits >> 16 & 0xff);
  return count;
}

static inline size_t read_hex_digits(const char *at, uint64_t *value) {
  const uint64_t ones = 0x0101010101010101;
  uint64_t bytes = cusass_load_half((const unsigned char *)at);
  uint64_t plain = bytes & 0x7f * ones;
  uint64_t letters = cusass_bytes_within(plain | 0x20 * ones, 'a', 'f');
  uint64_t others = (~(letters | cusass_bytes_within(plain, '0', '9')) | bytes) & 0x80 * ones;
  size_t count = cusass_bytes_before(others);
  if (CUSASS_SELDOM(!count || cusass_hex_value(at[count]) < 16))
    return 0;
  uint64_t nibbles = ((bytes & 0x0f * ones) + (letters >> 7) * 9) << (64 - 8 * count);
  nibbles = (nibbles << 4 | nibbles >> 8) & 0x00ff00ff00ff00ff;
  nibbles = (nibbles << 8 | nibbles >> 16) & 0x0000ffff0000ffff;
  *value = (nibbles << 16 | nibbles >> 32) & 0xffffffff;
  return count;
}

static inline void flip_number(uint64_t halves[2], const shape_number *number, uint64_t raw) {
  halves[number->start / 64] ^= raw << number->start % 64;
}

/* Returns the length of the label or number, or 0 if it cannot go in the word. */
static CUSASS_APART size_t fill_slowly(const shape_entry *entry, const shape_number *number,
                                       const char *at, const cusass_context *context,
                                       cusass_word *word) {
  uint64_t value = 0;
  size_t length = 1;
  if (number->kind == NUMBER_LABEL) {
    while (at[length] != ')')
      length++;
    if (length == 1 || !context->find_label)
      return 0;
    /* cusass_assemble passes a string, and callers may count on its NUL. */
    char name[SCANNED_BYTES];
    memcpy(name, at + 1, length - 1);
    name[length - 1] = '\0';
    if (!context->find_label(context->user, name, length - 1, &value))
      return 0;
  } else {
    length = read_hex_digits(at, &value);
    value = number->is_negative ? 0 - value : value;
  }
  if (entry->form->slots[number->operand]->kind == CUSASS_TARGET)
    value -= context->address + CUSASS_WORD_BYTES;
  return cusass_set_value(entry->form, word, number->operand, (int64_t)value) ? 0 : length;
}

static CUSASS_APART bool alias_holds(const shape_entry *entry, cusass_word word) {
  cusass_instruction instruction;
  return entry->form->decode(word, &instruction) == CUSASS_OK &&
         cusass_find_alias(entry->form, instruction.operands) == entry->alias;
}

/* Gives the line's word and returns the end of its text, or NULL if anything is unusual. */
static CUSASS_INLINE const char *fill_shape(const shape_entry *entry, const line_shape *shape,
                                            const cusass_context *context, cusass_word *out) {
  const cusass_form *form = entry->form;
  uint64_t halves[2] = {entry->word.lo | (form->guard ? shape->bits.lo : 0),
                        entry->word.hi | shape->bits.hi};
  const char *start = shape->start; /* moves on by what the shape lacks */
  bool is_unusual = shape->guard && shape->guard != form->guard;
  const shape_number *end = entry->numbers + entry->number_count;
  for (const shape_number *number = entry->numbers; number < end; number++) {
    uint64_t value = 0;
    size_t length;
    if (number->kind == NUMBER_REGISTER) {
      length = read_register_digits(start + number->place, &value);
      flip_number(halves, number, value);
    } else if (number->kind == NUMBER_HEX) {
      length = read_hex_digits(start + number->place, &value);
      uint64_t raw = value >> number->shift;
      is_unusual |= raw << number->shift != value;
      flip_number(halves, number,
                  (number->is_negative ? 0 - raw : raw) & CUSASS_ONES(number->width));
    } else {
      cusass_word filled = {halves[0], halves[1]};
      length = fill_slowly(entry, number, start + number->place, context, &filled);
      halves[0] = filled.lo;
      halves[1] = filled.hi;
    }
    if (CUSASS_SELDOM(!length || value > number->most))
      return NULL;
    start += length;
  }
  const cusass_word word = {halves[0], halves[1]};
  if (CUSASS_SELDOM(is_unusual || !cusass_matches(&form->fixed, word) ||
                    !cusass_has_schedule(form, word.hi) || cusass_find_illegal(form, word)))
    return NULL;
  if (entry->alias && !alias_holds(entry, word))
    return NULL;
  *out = word;
  return start + shape->length;
}

/* ---- Assembling ------------------------------------------------------------------------------ */

/* Keeps the shape only if it gives this very line its word. */
static void add_shape(cusass_cache *cache, const char *text, const line_shape *shape,
                      const cusass_binding *binding, uint16_t *slot) {
  shape_entry *entry = cusass_next_entry(cache);
  cusass_word again;
  if (!cusass_learn_shape(text, shape->start, binding, entry) ||
      !fill_shape(entry, shape, binding->context, &again) || again.lo != binding->word.lo ||
      again.hi != binding->word.hi)
    return;
  memcpy(entry->shape, shape->text, shape->length);
  cusass_keep_entry(cache, slot);
}

/* `shape` is NULL, or else the line's, for which `slot` is free. */
static CUSASS_APART cusass_status assemble_and_learn(const cusass_set *set, cusass_cache *cache,
                                                     const char *text, size_t limit,
                                                     const cusass_context *context,
                                                     const line_shape *shape, uint16_t *slot,
                                                     cusass_assembly *out,
                                                     cusass_diagnostic *diagnostic) {
  size_t length = 0;
  while (length < limit && text[length] != '\n' && text[length++] != ';')
    continue;
  cusass_line line;
  cusass_binding binding;
  /* What an origin supplies is particular to its line, so a shape is learnt without it. */
  cusass_control control = cusass_get_control(shape ? shape->bits : (cusass_word){0, 0});
  cusass_context alone = *context;
  alone.origin = NULL;
  alone.control = context->origin ? &control : context->control;
  cusass_status status = CUSASS_OK;
  if (shape)
    status = cusass_assemble_afresh(set, text, length, &alone, &line, &binding);
  if (shape && status == CUSASS_OK)
    add_shape(cache, text, shape, &binding, slot);
  if (!shape || context->origin)
    status = cusass_assemble_afresh(set, text, length, context, &line, &binding);
  if (status == CUSASS_OK)
    *out = (cusass_assembly){binding.word, binding.form, length, binding.label_operand,
                             binding.has_control};
  else if (diagnostic)
    *diagnostic = binding.diagnostic;
  return status;
}

cusass_status cusass_assemble_line(const cusass_set *set, cusass_cache *cache, const char *text,
                                   size_t limit, const cusass_context *context,
                                   cusass_assembly *out, cusass_diagnostic *diagnostic) {
  static const cusass_context nowhere = {.address = 0};
  context = context ? context : &nowhere;
  char padded[LOOKAHEAD];
  if (cache && limit < LOOKAHEAD) {
    memset(padded, 0, sizeof padded);
    text = memcpy(padded, text, limit);
  }
  line_shape shape;
  if (CUSASS_SELDOM(!cache || !find_shape(text, context, &shape)))
    return assemble_and_learn(set, cache, text, limit, context, NULL, NULL, out, diagnostic);
  cusass_prepare_cache(cache, set,
                       context->is_format_1 ? CUSASS_CACHES_FORMAT_1_LINES : CUSASS_CACHES_LINES);
  uint16_t *slot = find_shape_slot(cache, &shape);
  if (CUSASS_SELDOM(!slot || !*slot))
    return assemble_and_learn(set, cache, text, limit, context, slot ? &shape : NULL, slot, out,
                              diagnostic);
  const shape_entry *entry = cusass_cache_entry(cache, *slot);
  cusass_word word;
  const char *end = fill_shape(entry, &shape, context, &word);
  const cusass_word *origin = context->origin;
  /* A NUL ends the shape, but only the padding's ends the line. */
  if (CUSASS_SELDOM(!end || (!*end && (size_t)(end - text) != limit) ||
                    (origin && (origin->lo != word.lo || origin->hi != word.hi))))
    return assemble_and_learn(set, cache, text, limit, context, NULL, NULL, out, diagnostic);
  *out = (cusass_assembly){word, entry->form, (size_t)(end - text) + (*end == ';'),
                           entry->label_operand, shape.has_control};
  return CUSASS_OK;
}
