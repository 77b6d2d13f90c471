/* From a word to its text, by templates. Words that differ only in their plain registers and
 * integers have the same text around those numbers. The formatter writes the first such word, which
 * leaves its text behind as a template, and later words only fill in their numbers. */
#include "cache.h"
#include "put.h"

enum { MOST_HOLES = 8, TEMPLATE_TEXT_SIZE = 144, SHORT_PIECE = 16, FIRST_PIECE = 32 };

/* Makes a word's key, from the fields that may vary in the first form seen with its opcode. Of a
 * register or an offset the key keeps one bit: whether it is RZ, PT or zero, which change the text
 * around them. Finding the form first would take longer than all the rest. */
typedef struct key_masks {
  cusass_word kept;
  cusass_word inverted;        /* turns a zero offset into ones, as RZ and PT are */
  cusass_word lowest, highest; /* those bits of each such field */
  cusass_word lower;           /* all its bits but the highest */
  const cusass_form *form;
  uint8_t parts[CUSASS_MAX_OPERANDS]; /* bit CUSASS_PART_x for each of its parts that may vary */
} key_masks;

enum hole_kind { HOLE_REGISTER, HOLE_UNSIGNED, HOLE_SIGNED, HOLE_TARGET };

/* A number, and the piece of the template's text that follows it. */
typedef struct template_hole {
  uint8_t kind;
  uint8_t half;
  uint8_t above, beside; /* how many bits of the half lie above the field, and outside it */
  uint8_t shift;
  uint8_t piece, piece_length;
} template_hole;

typedef struct text_template {
  cusass_word key;
  cusass_pattern words; /* in all but the holes, the guard and the control fields */
  uint32_t schedules;   /* as in cusass_form, for these words' reuse bits */
  uint8_t guard, hole_count, first_length;
  bool needs_checks; /* some numbers may make a word illegal, ambiguous or another form's */
  template_hole holes[MOST_HOLES];
  cusass_pattern unspaced;
  const cusass_form *form;
  char text[TEMPLATE_TEXT_SIZE + SHORT_PIECE]; /* without the guard, the numbers and the `;` */
} text_template;

_Static_assert(sizeof(text_template) <= CUSASS_CACHE_ENTRY_SIZE, "a template fits in an entry");

/* The yield bit, if it decides whether the word shows a .reuse. */
static inline uint64_t shown_reuse(cusass_word word) {
  return word.hi & (uint64_t)(word.hi >> (CUSASS_REUSE_BIT - 64) != 0) << (CUSASS_YIELD_BIT - 64);
}

/* Adding 1 to a field's lower bits carries into its highest only if they are all ones. */
#define KEY_HALF(half)                                                                             \
  ((word.half & masks->kept.half) |                                                                \
   ((((word.half ^ masks->inverted.half) & masks->lower.half) + masks->lowest.half) &              \
    (word.half ^ masks->inverted.half) & masks->highest.half))

static inline cusass_word word_key(const key_masks *masks, cusass_word word) {
  return (cusass_word){KEY_HALF(lo), KEY_HALF(hi) | shown_reuse(word)};
}

#undef KEY_HALF

/* The slot that holds the word's template, or else the free one for it, or NULL. */
static CUSASS_INLINE uint16_t *find_template_slot(const cusass_cache *cache, cusass_word key,
                                                  cusass_word word) {
  uint64_t hash = key.lo + key.hi * 0xc2b2ae3d27d4eb4fU;
  for (size_t probe = 0; probe < CUSASS_CACHE_PROBES; probe++) {
    uint16_t *slot = cusass_cache_slot(cache, hash, probe);
    if (!*slot)
      return slot;
    const text_template *other = cusass_cache_entry(cache, *slot);
    if (other->key.lo == key.lo && other->key.hi == key.hi && cusass_matches(&other->words, word))
      return slot;
  }
  return NULL;
}

/* ---- Which of a form's fields may vary ------------------------------------------------------- */

static bool decides_alias(const cusass_form *form, unsigned operand) {
  bool decides = false;
  for (unsigned i = 0; i < form->alias_count; i++) {
    for (unsigned k = 0; k < form->aliases[i].condition_count; k++) {
      const cusass_condition *condition = &form->aliases[i].conditions[k];
      decides |=
          condition->operand == operand && !cusass_asks_for_rz(condition, form->slots[operand]);
    }
  }
  return decides;
}

static bool can_vary(const cusass_form *form, cusass_word entangled, unsigned operand,
                     unsigned part) {
  const cusass_slot *slot = form->slots[operand];
  const cusass_field *field = &slot->parts[part];
  cusass_kind kind = cusass_part_kind(slot->kind, part);
  if (field->width < 2 || slot->style & CUSASS_STYLE_OPTIONAL || decides_alias(form, operand) ||
      cusass_field_meets(field, entangled))
    return false;
  if (kind == CUSASS_TARGET)
    return form->sheet->facts.target_operand == (int)operand && !form->sheet->facts.is_absolute;
  if (field->pieces[0].width != field->width || field->bias ||
      field->traits & CUSASS_FIELD_INVERTED)
    return false;
  if (kind == CUSASS_INT)
    return part == CUSASS_PART_VALUE && field->width + field->shift < 64;
  bool is_predicate = kind == CUSASS_P || kind == CUSASS_UP;
  return cusass_is_register(kind) && !field->shift && field->traits == CUSASS_FIELD_PRESENT &&
         (is_predicate ? field->width == 3 : field->width <= 8);
}

static void add_bits(cusass_word *word, const cusass_field *field, uint64_t raw) {
  cusass_word bits = cusass_scatter(field->pieces, CUSASS_FIELD_PIECES, raw);
  *word = (cusass_word){word->lo | bits.lo, word->hi | bits.hi};
}

/* The guard and the control fields. */
static cusass_word bits_outside_templates(const cusass_form *form) {
  return (cusass_word){form->guard ? 15U << CUSASS_GUARD_BIT : 0, CUSASS_CONTROL_MASK};
}

/* Here `kept` gathers the bits that are not kept. */
static void add_field(key_masks *masks, const cusass_slot *slot, unsigned part) {
  const cusass_field *field = &slot->parts[part];
  add_bits(&masks->kept, field, UINT64_MAX);
  if (part == CUSASS_PART_VALUE && !cusass_is_address(slot->kind))
    return;
  add_bits(&masks->inverted, field, part == CUSASS_PART_VALUE ? UINT64_MAX : 0);
  add_bits(&masks->lowest, field, 1);
  add_bits(&masks->lower, field, CUSASS_ONES(field->width - 1));
  add_bits(&masks->highest, field, (uint64_t)1 << (field->width - 1));
}

static key_masks find_masks(const cusass_form *form) {
  key_masks masks = {.kept = bits_outside_templates(form), .form = form};
  const cusass_word entangled = cusass_entangled_bits(form);
  for (unsigned i = 0; i < form->slot_count; i++) {
    for (unsigned part = 0; part < CUSASS_PARTS; part++) {
      if (!can_vary(form, entangled, i, part))
        continue;
      add_field(&masks, form->slots[i], part);
      masks.parts[i] |= (uint8_t)(1U << part);
    }
  }
  masks.kept = (cusass_word){~masks.kept.lo, ~masks.kept.hi};
  return masks;
}

static bool agree_within(cusass_word bits, cusass_word a, cusass_word b) {
  return !(((a.lo ^ b.lo) & bits.lo) | ((a.hi ^ b.hi) & bits.hi));
}

/* Gives the form's parts that may vary, and of which the key tells what their text depends on. */
static void find_holes(const key_masks *masks, const cusass_form *form,
                       uint8_t holes[CUSASS_MAX_OPERANDS]) {
  memcpy(holes, masks->parts, sizeof masks->parts);
  if (form == masks->form)
    return;
  const cusass_word entangled = cusass_entangled_bits(form);
  for (unsigned i = 0; i < form->slot_count; i++) {
    holes[i] = 0;
    for (unsigned part = 0; part < CUSASS_PARTS; part++) {
      if (!can_vary(form, entangled, i, part))
        continue;
      key_masks own = {.kept = {0, 0}};
      add_field(&own, form->slots[i], part);
      if (agree_within(own.kept, own.inverted, masks->inverted) &&
          agree_within(own.kept, own.lowest, masks->lowest) &&
          agree_within(own.kept, own.lower, masks->lower) &&
          agree_within(own.kept, own.highest, masks->highest))
        holes[i] |= (uint8_t)(1U << part);
    }
  }
}

static bool may_meet(const cusass_pattern *words, const cusass_pattern *others, size_t count) {
  bool found = false;
  for (const cusass_pattern *other = others; count--; other++) {
    cusass_word both = {words->mask.lo & other->mask.lo, words->mask.hi & other->mask.hi};
    found |= agree_within(both, words->value, other->value);
  }
  return found;
}

static bool may_be_another_form(const cusass_set *set, const text_template *entry) {
  const cusass_selector *const *selectors =
      set->by_opcode[entry->words.value.lo & CUSASS_ONES(CUSASS_OPCODE_BITS)];
  for (; *selectors; selectors++) {
    const cusass_mnemonic *mnemonic = (*selectors)->mnemonic;
    for (size_t i = 0; mnemonic && i < mnemonic->form_count; i++) {
      const cusass_form *other = mnemonic->forms[i];
      if (other != entry->form && may_meet(&entry->words, &other->fixed, 1))
        return true;
    }
  }
  return false;
}

/* ---- Templates ------------------------------------------------------------------------------- */

static template_hole hole_for(const cusass_slot *slot, unsigned part, bool is_signed) {
  const cusass_field *field = &slot->parts[part];
  unsigned start = field->pieces[0].start;
  is_signed &= (field->traits & CUSASS_FIELD_SIGNED) != 0;
  return (template_hole){.kind = slot->kind == CUSASS_TARGET ? HOLE_TARGET
                                 : part != CUSASS_PART_VALUE ? HOLE_REGISTER
                                 : is_signed                 ? HOLE_SIGNED
                                                             : HOLE_UNSIGNED,
                         .half = (uint8_t)(start / 64),
                         .above = (uint8_t)(64 - start % 64 - field->pieces[0].width),
                         .beside = (uint8_t)(64 - field->pieces[0].width),
                         .shift = field->shift};
}

/* Writes the template's text and holes, and adds the holes to `varying`. False if they do not fit.
 */
static bool cut_text(const uint8_t *holes, const cusass_instruction *instruction, bool lossless,
                     cusass_word *varying, text_template *out) {
  char text[CUSASS_TEXT_SIZE];
  cusass_marks marks;
  marks.count = 0;
  cusass_view view = {.lossless = lossless, .marks = &marks};
  cusass_instruction unguarded = *instruction;
  unguarded.guard = cusass_default();
  const char *end = cusass_put_body(text, &unguarded, &view);
  const char *rest = text;
  size_t size = 0;
  uint8_t *length = &out->first_length;
  for (unsigned i = 0; i <= marks.count; i++) {
    const cusass_mark *mark = i < marks.count ? &marks.list[i] : NULL;
    const cusass_slot *slot = mark ? out->form->slots[mark->operand] : NULL;
    if (mark && !(holes[mark->operand] >> mark->part & 1)) {
      if (slot->kind == CUSASS_TARGET) /* it would keep the text of its first address */
        return false;
      continue;
    }
    size_t piece = (size_t)((mark ? mark->start : end) - rest);
    if (size + piece > TEMPLATE_TEXT_SIZE || (mark && out->hole_count == MOST_HOLES))
      return false;
    memcpy(out->text + size, rest, piece);
    size += piece;
    *length = (uint8_t)piece;
    if (mark) {
      template_hole *hole = &out->holes[out->hole_count++];
      *hole = hole_for(slot, mark->part, mark->is_signed);
      hole->piece = (uint8_t)size;
      length = &hole->piece_length;
      rest = mark->end;
      add_bits(varying, &slot->parts[mark->part], UINT64_MAX);
    }
  }
  return true;
}

/* A descriptor that the plain text hides has no mark, yet may vary. */
static void add_hidden_descriptors(const uint8_t *holes, const cusass_form *form,
                                   cusass_word *varying) {
  for (unsigned i = 0; i < form->slot_count; i++) {
    if (form->slots[i]->style & CUSASS_STYLE_HIDES_DESCRIPTOR && holes[i] >> CUSASS_PART_OUTER & 1)
      add_bits(varying, &form->slots[i]->parts[CUSASS_PART_OUTER], UINT64_MAX);
  }
}

static bool make_template(const cusass_set *set, const key_masks *masks,
                          const cusass_instruction *instruction, bool lossless,
                          text_template *out) {
  const cusass_form *form = instruction->form;
  const cusass_word word = instruction->origin;
  *out = (text_template){.key = word_key(masks, word),
                         .schedules = form->schedules[cusass_get_reuse(word)],
                         .guard = form->guard,
                         .unspaced = cusass_unspaced_words(set, form),
                         .form = form};
  uint8_t holes[CUSASS_MAX_OPERANDS];
  find_holes(masks, form, holes);
  cusass_word varying = bits_outside_templates(form);
  if ((lossless && cusass_may_lose_bits(instruction)) ||
      !cut_text(holes, instruction, lossless, &varying, out))
    return false;
  add_hidden_descriptors(holes, form, &varying);
  cusass_word mask = {~varying.lo | form->fixed.mask.lo, ~varying.hi | form->fixed.mask.hi};
  out->words = (cusass_pattern){mask, {word.lo & mask.lo, word.hi & mask.hi}};
  out->needs_checks =
      may_meet(&out->words, form->illegal, form->illegal_count) ||
      may_meet(&out->words, form->ambiguous, lossless ? form->ambiguous_count : 0) ||
      may_be_another_form(set, out);
  return true;
}

/* One copy of a fixed size serves for nearly every piece. */
static CUSASS_INLINE char *put_piece(char *out, const char *piece, size_t length, size_t usual) {
  memcpy(out, piece, usual);
  if (CUSASS_SELDOM(length > usual))
    memcpy(out, piece, length);
  return out + length;
}

static CUSASS_INLINE char *fill_template(char *out, const text_template *entry, cusass_word word,
                                         uint64_t address, const char *label) {
  const uint64_t halves[2] = {word.lo, word.hi};
  out = put_piece(out, entry->text, entry->first_length, FIRST_PIECE);
  const template_hole *end = entry->holes + entry->hole_count;
  for (const template_hole *hole = entry->holes; hole < end; hole++) {
    uint64_t top = halves[hole->half] << hole->above;
    uint64_t value = top >> hole->beside;
    if (hole->kind == HOLE_REGISTER) {
      out = cusass_put_numeral(out, (unsigned)value);
    } else if (hole->kind != HOLE_TARGET) {
      uint64_t sign = hole->kind == HOLE_SIGNED ? CUSASS_SIGN_BIT >> hole->beside : 0;
      out = cusass_put_hex(out, ((value ^ sign) - sign) << hole->shift, true);
    } else {
      uint64_t target = 0;
      (void)cusass_get_target(entry->form, word, address, &target);
      out = cusass_put_target(out, target, label);
    }
    out = put_piece(out, entry->text + hole->piece, hole->piece_length, SHORT_PIECE);
  }
  return out;
}

static inline uint16_t *masks_slot(cusass_cache *cache, cusass_word word) {
  return &cache->by_opcode[word.lo & CUSASS_ONES(CUSASS_OPCODE_BITS)];
}

/* Adds the opcode's masks and the word's template, where the cache lacks them. */
static void learn_word(const cusass_set *set, cusass_cache *cache,
                       const cusass_instruction *instruction, bool lossless) {
  const cusass_word word = instruction->origin;
  cusass_prepare_cache(cache, set,
                       lossless ? CUSASS_CACHES_LOSSLESS_TEXT : CUSASS_CACHES_PLAIN_TEXT);
  uint16_t *slot = masks_slot(cache, word);
  if (!*slot) {
    *(key_masks *)cusass_next_entry(cache) = find_masks(instruction->form);
    cusass_keep_entry(cache, slot);
  }
  const key_masks *masks = cusass_cache_entry(cache, *slot);
  slot = find_template_slot(cache, word_key(masks, word), word);
  if (slot && !*slot && make_template(set, masks, instruction, lossless, cusass_next_entry(cache)))
    cusass_keep_entry(cache, slot);
}

static CUSASS_APART size_t format_and_learn(const cusass_set *set, cusass_cache *cache,
                                            cusass_word word, uint64_t address, const char *label,
                                            bool lossless, char *out) {
  cusass_instruction instruction;
  *out = '\0';
  if (cusass_decode(set, word, &instruction) != CUSASS_OK)
    return 0;
  if (cache)
    learn_word(set, cache, &instruction, lossless);
  return lossless ? cusass_format_lossless(set, &instruction, address, label, out)
                  : cusass_format(set, &instruction, address, out);
}

/* The cache's job is plain or lossless text. */
static CUSASS_INLINE const text_template *find_template(cusass_cache *cache, cusass_word word) {
  if (!*masks_slot(cache, word))
    return NULL;
  const key_masks *masks = cusass_cache_entry(cache, *masks_slot(cache, word));
  const uint16_t *slot = find_template_slot(cache, word_key(masks, word), word);
  return slot && *slot ? cusass_cache_entry(cache, *slot) : NULL;
}

static inline cusass_coming_word *coming_word(cusass_cache *cache, uint64_t address) {
  return &cache->coming[address / CUSASS_WORD_BYTES % CUSASS_COMING_WORDS];
}

/* Finding a template is a long chain of loads, and filling one in mispredicts a branch or two. Done
 * early, the loads are not waited for after each of those. A cache for another job has no masks. */
void cusass_look_ahead(cusass_cache *cache, cusass_word word, uint64_t address) {
  if (cache)
    *coming_word(cache, address) = (cusass_coming_word){word, find_template(cache, word)};
}

static CUSASS_INLINE const text_template *template_for(const cusass_set *set, cusass_cache *cache,
                                                       cusass_word word, uint64_t address,
                                                       bool lossless) {
  if (!cache || cache->set != set ||
      cache->job != (lossless ? CUSASS_CACHES_LOSSLESS_TEXT : CUSASS_CACHES_PLAIN_TEXT))
    return NULL;
  const cusass_coming_word *coming = coming_word(cache, address);
  if (coming->word.lo == word.lo && coming->word.hi == word.hi && coming->entry)
    return coming->entry;
  return find_template(cache, word);
}

static CUSASS_APART bool passes_checks(const cusass_set *set, const cusass_form *form,
                                       cusass_word word, bool lossless) {
  return !cusass_find_illegal(form, word) && !(lossless && cusass_is_ambiguous(form, word)) &&
         cusass_classify(set, word) == form;
}

static CUSASS_INLINE size_t disassemble(const cusass_set *set, cusass_cache *cache,
                                        cusass_word word, uint64_t address, const char *label,
                                        bool lossless, char *out) {
  const text_template *entry = template_for(set, cache, word, address, lossless);
  if (CUSASS_SELDOM(!entry ||
                    !(entry->schedules >> (word.hi >> (CUSASS_STALL_BIT - 64) & 31) & 1) ||
                    (entry->needs_checks && !passes_checks(set, entry->form, word, lossless))))
    return format_and_learn(set, cache, word, address, label, lossless, out);
  char *end = lossless ? cusass_put_control(out, word.hi) : out;
  end = cusass_put_guard(end, entry->guard, word.lo >> CUSASS_GUARD_BIT & 15);
  end = fill_template(end, entry, word, address, label);
  return (size_t)(cusass_put_end(end, &entry->unspaced, word) - out);
}

size_t cusass_disassemble(const cusass_set *set, cusass_cache *cache, cusass_word word,
                          uint64_t address, char *out) {
  return disassemble(set, cache, word, address, NULL, false, out);
}

size_t cusass_disassemble_lossless(const cusass_set *set, cusass_cache *cache, cusass_word word,
                                   uint64_t address, const char *label, char *out) {
  return disassemble(set, cache, word, address, label, true, out);
}
