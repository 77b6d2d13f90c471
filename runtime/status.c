/* A status in words. */
#include "cusass.h"

const char *cusass_status_field(cusass_status status) {
  static const char fields[][16] = {
      "instruction",  "guard",     "modifiers", "stall and yield", "write barrier",
      "read barrier", "wait mask", "reuse",     "operand 0",       "operand 1",
      "operand 2",    "operand 3", "operand 4", "operand 5",       "operand 6",
      "operand 7",    "operand 8", "operand 9", "operand 10",      "operand 11"};
  _Static_assert(sizeof fields / sizeof *fields == CUSASS_AT_OPERAND + CUSASS_MAX_OPERANDS,
                 "a name for each place");
  unsigned place = CUSASS_PLACE(status);
  return fields[place < sizeof fields / sizeof *fields ? place : CUSASS_AT_INSTRUCTION];
}

const char *cusass_status_cause(cusass_status status) {
  switch (CUSASS_ERROR(status)) {
  case CUSASS_OK:
    return "no error";
  case CUSASS_NO_FORM:
    return "no form matches";
  case CUSASS_WRONG_KIND:
    return "wrong kind of operand";
  case CUSASS_OUT_OF_RANGE:
    return "value out of range";
  case CUSASS_MISALIGNED:
    return "value is not a multiple of the field's unit";
  case CUSASS_INEXACT:
    return "value does not fit the float format exactly";
  case CUSASS_BAD_FLAG:
    return "-, |..|, !, ~ or .reuse is not allowed here";
  case CUSASS_BAD_MODIFIER:
    return "unknown, missing or misplaced modifier, suffix or name";
  case CUSASS_ILLEGAL:
    return "illegal setting or combination";
  case CUSASS_SYNTAX:
    return "syntax error";
  case CUSASS_UNKNOWN_MNEMONIC:
    return "unknown mnemonic";
  case CUSASS_UNKNOWN_LABEL:
    return "unknown label";
  case CUSASS_NO_CONTROL:
    return "no control prefix, such as [B------:R-:W-:-:S01]";
  case CUSASS_NAN_PAYLOAD:
    return "a NaN needs its bits, such as 0F7fc00000";
  case CUSASS_NO_DESCRIPTOR:
    return "the address needs its descriptor register, as in hdesc[UR4][R2.64]";
  case CUSASS_BAD_BITS:
    return "the bits in braces would change what the text says";
  case CUSASS_FULL:
    return "the code buffer is full";
  case CUSASS_BAD_LITERAL:
    return "0F takes 8 hex digits, 0D takes 16, and a number that starts with 0 is octal";
  }
  return "unknown error";
}
