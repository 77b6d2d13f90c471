#include "field.h"

#include "cusass_codec.h"
#include "emit.h"
#include "gen/model/layout.h"

#include <inttypes.h>

CUSASS_PRINTS(3)
static void say_step(cusass_buffer *code, const struct step_spelling *spelling, const char *format,
                     ...) {
  say(code, "%s%s", spelling->separator, spelling->prefix);
  va_list arguments;
  va_start(arguments, format);
  say_list(code, format, arguments);
  va_end(arguments);
}

static void say_constant_part(cusass_buffer *code, const struct step_spelling *spelling,
                              unsigned part, int64_t number) {
  if (part != CUSASS_PART_VALUE)
    say_step(code, spelling, "MUST_BE(%s, %" PRId64 ")", c_part_names[part], number);
  else
    say_step(code, spelling, "VALUE_MUST_BE(%" PRId64 ")", number);
}

/* Checks the part's number, and loads the bits that its field stores. */
static void say_conversion(cusass_buffer *code, const struct step_spelling *spelling,
                           const cusass_slot *slot, unsigned part) {
  const cusass_field *field = &slot->parts[part];
  if (field->exponent_bits) {
    say_step(code, spelling, "FROM_FLOAT(%u, %u)", field->width, field->exponent_bits);
    return;
  }
  const char *special = cusass_is_narrow_ur(slot, part) ? "UR"
                        : cusass_is_int32(slot, part)   ? "INT32"
                                                        : NULL;
  const char *plain = field->traits & CUSASS_FIELD_SIGNED ? "SIGNED" : "UNSIGNED";
  say_step(code, spelling, "FROM_%s(%s", special ? special : plain, spelling->prefix);
  if (part == CUSASS_PART_VALUE)
    say(code, "TAKE_VALUE");
  else
    say(code, "TAKE(%s)", c_part_names[part]);
  if (field->bias)
    say(code, " - (uint64_t)%" PRId32, field->bias);
  if (!special)
    say(code, ", %u, %u", field->width, field->shift);
  say(code, ")");
  if (field->traits & CUSASS_FIELD_INVERTED)
    say_step(code, spelling, "INVERT_RAW");
}

static void say_moves(cusass_buffer *code, const struct step_spelling *spelling,
                      const cusass_piece *pieces, unsigned most) {
  for (unsigned i = 0; i < most && pieces[i].width; i++)
    say_step(code, spelling, "MOVE(%u, %u)", pieces[i].start, pieces[i].width);
}

void say_move_steps(cusass_buffer *code, const struct step_spelling *spelling, cusass_word bits) {
  cusass_piece pieces[WORD_BITS / 2] = {{0}};
  word_pieces(bits, pieces, COUNT_OF(pieces));
  say_moves(code, spelling, pieces, COUNT_OF(pieces));
}

static void say_part_steps(cusass_buffer *code, const struct step_spelling *spelling,
                           const cusass_slot *slot, unsigned part) {
  const cusass_field *field = &slot->parts[part];
  const cusass_piece *pieces = field->pieces;
  if (!slot_has(slot, part)) {
    if (cusass_kind_has_part(slot->kind, part))
      say_constant_part(code, spelling, part, (int64_t)cusass_absent_part(slot->kind, part));
  } else if (!field->width) {
    say_constant_part(code, spelling, part, field->bias);
  } else if (part != CUSASS_PART_VALUE && pieces[0].width == field->width && !field->shift &&
             !field->bias && field->traits == CUSASS_FIELD_PRESENT &&
             !cusass_is_narrow_ur(slot, part)) {
    say_step(code, spelling, "PUT(%s, %u, %u)", c_part_names[part], pieces[0].start,
             pieces[0].width);
  } else {
    say_conversion(code, spelling, slot, part);
    say_moves(code, spelling, pieces, CUSASS_FIELD_PIECES);
  }
}

void say_operand_steps(cusass_buffer *code, const struct step_spelling *spelling,
                       const cusass_slot *slot) {
  for (unsigned part = 0; part < CUSASS_PARTS; part++)
    say_part_steps(code, spelling, slot, part);
  for (unsigned flag = 0; flag < CUSASS_FLAGS; flag++) {
    if (slot->flag_bits[flag])
      say_step(code, spelling, "PUT_FLAG(%s, %u)", c_flag_names[flag], slot->flag_bits[flag]);
  }
}
