#include "advice.h"

#include "expression.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <strings.h>

enum { MAX_WORD = 47, MAX_NEAREST = 4, MAX_SHOWN_CHOICES = 20, MAX_REORDERED = 6 };

struct word {
  char text[MAX_WORD + 1];
};

/* The word at the fault, in upper case; a modifier with its dot. */
static struct word word_at(const struct refusal *refusal, size_t offset) {
  struct word word = {""};
  for (size_t i = 0; i < MAX_WORD && offset + i < refusal->length; i++) {
    char c = refusal->text[offset + i];
    if (!is_name_character(c) || (i && c == '.'))
      break;
    word.text[i] = (char)toupper((unsigned char)c);
  }
  return word;
}

/* Levenshtein's, with a swap of neighbours as one step. */
static unsigned edit_distance(const char *a, const char *b) {
  size_t rows = strnlen(a, MAX_WORD);
  size_t columns = strnlen(b, MAX_WORD);
  unsigned char cost[MAX_WORD + 1][MAX_WORD + 1];
  for (size_t i = 0; i <= rows; i++) {
    for (size_t k = 0; k <= columns; k++) {
      unsigned best = (unsigned)(i + k);
      if (i && k) {
        best = cost[i - 1][k - 1] + (unsigned)(a[i - 1] != toupper((unsigned char)b[k - 1]));
        best = cost[i - 1][k] < best ? cost[i - 1][k] + 1U : best;
        best = cost[i][k - 1] < best ? cost[i][k - 1] + 1U : best;
      }
      if (i > 1 && k > 1 && a[i - 1] == b[k - 2] && a[i - 2] == b[k - 1] &&
          cost[i - 2][k - 2] < best)
        best = cost[i - 2][k - 2] + 1U;
      cost[i][k] = (unsigned char)best;
    }
  }
  return cost[rows][columns];
}

/* The few candidates at the least distance so far. */
struct nearest {
  const char *texts[MAX_NEAREST];
  unsigned count, distance;
};

static void consider(struct nearest *nearest, const char *word, const char *candidate) {
  if ((unsigned long)labs((long)strlen(word) - (long)strlen(candidate)) > nearest->distance)
    return;
  unsigned distance = edit_distance(word, candidate);
  if (distance < nearest->distance)
    *nearest = (struct nearest){.distance = distance};
  for (unsigned i = 0; i < nearest->count; i++)
    if (!strcmp(nearest->texts[i], candidate))
      return;
  if (distance == nearest->distance && nearest->count < MAX_NEAREST)
    nearest->texts[nearest->count++] = candidate;
}

static void add_nearest(const struct nearest *nearest, cusass_buffer *message) {
  for (unsigned i = 0; i < nearest->count; i++)
    buffer_print(message, "%s%s", i ? ", " : "; nearest: ", nearest->texts[i]);
}

static void advise_mnemonic(const struct refusal *refusal, cusass_buffer *message) {
  struct word word = word_at(refusal, refusal->diagnostic.offset);
  struct nearest nearest = {.distance = strlen(word.text) > 4 ? 2 : 1};
  const char *previous = "";
  for (const cusass_form *form = NULL;
       !refusal->is_brief && (form = cusass_next_form(refusal->set, form));) {
    if (strcmp(previous, cusass_form_mnemonic(form)) != 0)
      consider(&nearest, word.text, cusass_form_mnemonic(form));
    previous = cusass_form_mnemonic(form);
  }
  buffer_print(message, "%s has no instruction '%s'", cusass_set_name(refusal->set), word.text);
  add_nearest(&nearest, message);
}

static void describe_group(const cusass_form *form, unsigned place, unsigned group, unsigned most,
                           cusass_buffer *text) {
  cusass_buffer list = {0};
  unsigned count = 0;
  bool optional = false;
  const char *choice = NULL;
  for (unsigned i = 0; (choice = cusass_form_choice(form, place, group, i)); i++) {
    bool repeated = false;
    for (unsigned k = 0; k < i && !repeated && count <= most; k++)
      repeated = !strcmp(choice, cusass_form_choice(form, place, group, k));
    optional |= !*choice;
    if (*choice && !repeated && count++ <= most)
      buffer_print(&list, "%s%s", list.size ? "|" : "", count > most ? "..." : choice);
  }
  if (count)
    buffer_print(text, count > 1 ? " {%s}%s" : " %s%s", list.data, optional ? "?" : "");
  free(list.data);
}

void cusass_describe_choices(const cusass_form *form, unsigned place, unsigned most,
                             cusass_buffer *text) {
  for (unsigned group = 0; cusass_form_choice(form, place, group, 0); group++)
    describe_group(form, place, group, most, text);
}

static bool same_mnemonic(const cusass_form *a, const cusass_form *b) {
  return !strcmp(cusass_form_mnemonic(a), cusass_form_mnemonic(b));
}

/* Whether `choice`, which may be several modifiers, has this one. */
static bool includes_modifier(const char *choice, const char *modifier) {
  size_t length = strlen(modifier);
  for (; (choice = strchr(choice, '.')); choice++)
    if (!strncasecmp(choice, modifier, length) && (!choice[length] || choice[length] == '.'))
      return true;
  return false;
}

/* Returns whether one of them includes the word as a modifier. */
static bool consider_choices(struct nearest *nearest, const char *word, const cusass_form *form,
                             unsigned place) {
  const char *choice = NULL;
  for (unsigned group = 0; cusass_form_choice(form, place, group, 0); group++) {
    for (unsigned i = 0; (choice = cusass_form_choice(form, place, group, i)); i++) {
      if (includes_modifier(choice, word))
        return true;
      if (*choice)
        consider(nearest, word, choice);
    }
  }
  return false;
}

/* Whether some form of the mnemonic has the modifier. */
static bool knows_modifier(const struct refusal *refusal, const char *modifier,
                           struct nearest *nearest) {
  for (const cusass_form *form = NULL; (form = cusass_next_form(refusal->set, form));) {
    if (same_mnemonic(form, refusal->diagnostic.form) &&
        consider_choices(nearest, modifier, form, CUSASS_AT_MODIFIERS))
      return true;
  }
  return false;
}

/* Names the last unknown one, since the first may be an alias. */
static void advise_modifier(const struct refusal *refusal, cusass_buffer *message) {
  size_t start = message->size;
  struct word word;
  for (size_t at = refusal->diagnostic.offset, count = 0;
       *(word = word_at(refusal, at)).text == '.' && count < MAX_SHOWN_CHOICES;
       at += strlen(word.text), count++) {
    struct nearest nearest = {.distance = 2};
    if (!knows_modifier(refusal, word.text, &nearest)) {
      message->size = start;
      buffer_print(message, " at '%s'", word.text);
      add_nearest(&nearest, message);
    }
  }
}

static void advise_choices(const struct refusal *refusal, cusass_buffer *message) {
  const cusass_form *form = refusal->diagnostic.form;
  unsigned place = CUSASS_PLACE(refusal->status);
  if (place == CUSASS_AT_MODIFIERS)
    advise_modifier(refusal, message);
  cusass_buffer choices = {0};
  cusass_describe_choices(form, place, MAX_SHOWN_CHOICES, &choices);
  if (strstr(buffer_string(&choices), "|...") && place != CUSASS_AT_MODIFIERS) {
    cusass_buffer name = {0};
    for (size_t i = refusal->diagnostic.offset;
         i < refusal->length && is_name_character(refusal->text[i]); i++)
      buffer_print(&name, "%c", toupper((unsigned char)refusal->text[i]));
    struct nearest nearest = {.distance = UINT_MAX};
    consider_choices(&nearest, buffer_string(&name), form, place);
    add_nearest(&nearest, message);
    free(name.data);
  } else {
    char signature[CUSASS_TEXT_SIZE];
    cusass_format_signature(form, signature);
    buffer_print(message, "; %s takes%s%s", signature, choices.size ? choices.data : " none",
                 place == CUSASS_AT_MODIFIERS ? "" : " there");
  }
  free(choices.data);
}

/* The nearest form, then its siblings with the most similar operands. */
static void advise_forms(const struct refusal *refusal, cusass_buffer *message) {
  const cusass_form *nearest = refusal->diagnostic.form;
  char own[CUSASS_TEXT_SIZE];
  char other[CUSASS_TEXT_SIZE];
  cusass_format_signature(nearest, own);
  size_t start = message->size;
  buffer_print(message, "; nearest forms: `%s`", own);
  for (char *c = own; *c; c++)
    *c = (char)toupper((unsigned char)*c);
  unsigned shown = 1;
  for (unsigned distance = 1; distance <= MAX_WORD && shown < MAX_NEAREST; distance *= 2) {
    for (const cusass_form *form = NULL; (form = cusass_next_form(refusal->set, form));) {
      if (shown == MAX_NEAREST || !same_mnemonic(form, nearest))
        continue;
      *other = '`';
      *PUT(other + 1 + cusass_format_signature(form, other + 1), "`") = '\0';
      if (edit_distance(own, other + 1) <= distance + 1 && !strstr(message->data + start, other)) {
        buffer_print(message, ", %s", other);
        shown++;
      }
    }
  }
  buffer_print(message, " (`cusass forms %s` lists all)", cusass_form_mnemonic(nearest));
}

/* ---- Fixes that can be tried ---------------------------------------------------------------- */

static bool find_any_label(void *user, const char *name, size_t length, uint64_t *address) {
  (void)user, (void)name, (void)length;
  *address = 0;
  return true;
}

/* Whether the line assembles once `replacement` stands in the place of its bytes from `start` up to
 * `end`. A hint is given only then. */
static bool would_assemble(const struct refusal *refusal, size_t start, size_t end,
                           struct name replacement) {
  char text[CUSASS_TEXT_SIZE];
  if (refusal->length + replacement.length >= sizeof text)
    return false;
  char *at = put_bytes(put_bytes(text, refusal->text, start), replacement.text, replacement.length);
  at = put_bytes(at, refusal->text + end, refusal->length - end);
  cusass_context context = {.control = &(cusass_control){.stall = 1, .no_yield = true},
                            .find_label = find_any_label};
  cusass_word word;
  return !cusass_assemble(refusal->set, text, (size_t)(at - text), &context, &word, NULL);
}

/* C's suffixes: 1.0f, 0x10u, 16UL. */
static bool advise_number_suffix(const struct refusal *refusal, cusass_buffer *message) {
  const char *end = refusal->text + refusal->length;
  const char *at = refusal->text + refusal->diagnostic.offset;
  while (at > refusal->text && is_name_character(at[-1]))
    at--;
  while (at < end && (*at == '-' || *at == '+' || *at == '|'))
    at++;
  const char *after = at < end && is_digit(*at) ? number_end(at, end) : at;
  const char *suffixes = match_words(at, end, "0x") ? "ul" : "ulfh";
  const char *bare = after;
  while (bare > at && strchr(suffixes, lower_case(bare[-1])))
    bare--;
  if (bare == after || !would_assemble(refusal, (size_t)(bare - refusal->text),
                                       (size_t)(after - refusal->text), name_of_string("")))
    return false;
  buffer_print(message, "a number takes no suffix; write %.*s", SHOWN(name_between(at, bare)));
  return true;
}

/* From sm_90 on, a 64-bit address names the register that holds its descriptor. */
static bool advise_descriptor(const struct refusal *refusal, cusass_buffer *message) {
  const char *at = refusal->text + refusal->diagnostic.offset;
  const char *end = refusal->text + refusal->length;
  const char *close =
      refusal->diagnostic.operand >= 0 && looking_at(at, end, "[") ? find_text(at, end, "]") : NULL;
  if (!close || CUSASS_ERROR(refusal->status) == CUSASS_NO_DESCRIPTOR ||
      !would_assemble(refusal, refusal->diagnostic.offset, refusal->diagnostic.offset,
                      name_of_string("desc[UR4]")))
    return false;
  buffer_print(
      message,
      "this address needs a descriptor; load c[memory_descriptor] into a pair such as UR4, "
      "and write desc[UR4]%.*s",
      SHOWN(name_between(at, close + 1)));
  return true;
}

/* Moves each barrier's digit in the wait mask to its own place. */
static bool advise_prefix(const struct refusal *refusal, cusass_buffer *message) {
  const char *end = refusal->text + refusal->length;
  const char *open = past_blanks(refusal->text, end);
  if (!looking_at(open, end, "[") || refusal->text + refusal->diagnostic.offset > open)
    return false;
  char waits[] = "------";
  const char *first = match_words(open, end, "[ b");
  const char *at = first;
  for (; at && at < end && (*at == '-' || (*at >= '0' && *at <= '5')); at++)
    if (*at != '-')
      waits[*at - '0'] = *at;
  const char *close = first ? find_text(at, end, "]") : NULL;
  if (close && !name_is(name_between(first, at), waits) && looking_at(at, end, ":"))
    buffer_print(message,
                 "in the control prefix, place n of the six after B holds n or -; write [B%s%.*s",
                 waits, SHOWN(name_between(at, close + 1)));
  else
    buffer_print(message,
                 "syntax error in the control prefix; it reads like [B0----5:R-:W2:Y:S04]");
  return true;
}

/* Tries all orders of the modifiers from `fixed` on, those nearest to the written one first. */
static bool reorder(const struct refusal *refusal, struct name *modifiers, size_t count,
                    size_t fixed, cusass_buffer *order) {
  if (fixed == count) {
    order->size = 0;
    for (size_t i = 0; i < count; i++)
      buffer_add(order, modifiers[i].text, modifiers[i].length);
    return would_assemble(refusal, refusal->diagnostic.offset,
                          refusal->diagnostic.offset + order->size, name_in(order));
  }
  for (size_t i = fixed; i < count; i++) {
    struct name trial[MAX_REORDERED];
    memcpy(trial, modifiers, sizeof trial);
    memmove(&trial[fixed + 1], &trial[fixed], (i - fixed) * sizeof *trial);
    trial[fixed] = modifiers[i];
    if (reorder(refusal, trial, count, fixed + 1, order))
      return true;
  }
  return false;
}

static bool advise_order(const struct refusal *refusal, cusass_buffer *message) {
  const char *at = refusal->text + refusal->diagnostic.offset;
  const char *end = name_end(at, refusal->text + refusal->length);
  struct name modifiers[MAX_REORDERED] = {{NULL, 0}};
  size_t count = 0;
  for (; at < end && *at == '.' && count < MAX_REORDERED; at += modifiers[count++].length) {
    const char *next = memchr(at + 1, '.', (size_t)(end - at - 1));
    modifiers[count] = name_between(at, next ? next : end);
  }
  cusass_buffer order = {0};
  bool found = at == end && count > 1 && reorder(refusal, modifiers, count, 0, &order);
  if (found)
    buffer_print(message, "modifiers: they are out of order; write %s%s",
                 cusass_form_mnemonic(refusal->diagnostic.form), buffer_string(&order));
  cusass_buffer_free(&order);
  return found;
}

/* ---- The message ---------------------------------------------------------------------------- */

static void advise_syntax(const struct refusal *refusal, cusass_buffer *message) {
  size_t offset = refusal->diagnostic.offset;
  unsigned char c = offset < refusal->length ? (unsigned char)refusal->text[offset] : 0;
  if (offset >= refusal->length)
    buffer_print(message, ": the instruction ends too soon");
  else if (c < ' ' || c > '~')
    buffer_print(message, ": byte 0x%02x is not printable ASCII", c);
  else
    buffer_print(message, " at '%c'", c);
}

static void print_bound(unsigned kind, int64_t bound, cusass_buffer *message) {
  if (cusass_is_register(kind))
    buffer_print(message, "%s%" PRId64, cusass_kind_name(kind), bound);
  else
    buffer_print(message, "%s0x%" PRIx64, bound < 0 ? "-" : "",
                 bound < 0 ? -(uint64_t)bound : (uint64_t)bound);
}

static void advise_range(cusass_range range, cusass_buffer *message) {
  buffer_print(message, "; it takes %s", range.kind == CUSASS_TARGET ? "distances from " : "");
  print_bound(range.kind, range.least, message);
  buffer_print(message, " to ");
  print_bound(range.kind, range.most, message);
  if (range.unit > 1)
    buffer_print(message, ", in steps of %" PRId64, range.unit);
}

/* Operands are counted as they were written, from 1. */
static void name_place(const struct refusal *refusal, cusass_buffer *message) {
  unsigned place = CUSASS_PLACE(refusal->status);
  if (refusal->diagnostic.operand >= 0)
    buffer_print(message, "operand %d: ", refusal->diagnostic.operand + 1);
  else if (place != CUSASS_AT_INSTRUCTION && place < CUSASS_AT_OPERAND)
    buffer_print(message, "%s: ", cusass_status_field(refusal->status));
}

static bool advise_fix(const struct refusal *refusal, cusass_buffer *message) {
  cusass_error error = CUSASS_ERROR(refusal->status);
  if (refusal->is_brief || refusal->diagnostic.offset > refusal->length)
    return false;
  return (error == CUSASS_SYNTAX && advise_prefix(refusal, message)) ||
         advise_number_suffix(refusal, message) || advise_descriptor(refusal, message) ||
         (refusal->diagnostic.form && CUSASS_PLACE(refusal->status) == CUSASS_AT_MODIFIERS &&
          advise_order(refusal, message));
}

void advise(const struct refusal *refusal, cusass_buffer *message) {
  cusass_error error = CUSASS_ERROR(refusal->status);
  if (error == CUSASS_UNKNOWN_MNEMONIC) {
    advise_mnemonic(refusal, message);
    return;
  }
  if (advise_fix(refusal, message))
    return;
  bool has_form = refusal->diagnostic.form && !refusal->is_brief;
  name_place(refusal, message);
  buffer_print(message, "%s", cusass_status_cause(refusal->status));
  if (error == CUSASS_SYNTAX)
    advise_syntax(refusal, message);
  else if (refusal->diagnostic.range.unit)
    advise_range(refusal->diagnostic.range, message);
  else if (CUSASS_PLACE(refusal->status) == CUSASS_AT_STALL)
    buffer_print(message, "; without Y, a stall is S01 to S11");
  else if (has_form && error == CUSASS_BAD_MODIFIER)
    advise_choices(refusal, message);
  else if (has_form && (error == CUSASS_NO_FORM || error == CUSASS_WRONG_KIND))
    advise_forms(refusal, message);
}

void cusass_explain_error(const cusass_set *set, const char *text, size_t length,
                          cusass_status status, const cusass_diagnostic *diagnostic,
                          cusass_buffer *out) {
  advise(&(struct refusal){set, text, length, status, *diagnostic, false}, out);
}
