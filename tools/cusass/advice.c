#include "advice.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <strings.h>

enum { MAX_WORD = 47, MAX_NEAREST = 4, MAX_SHOWN_CHOICES = 20 };

struct word {
  char text[MAX_WORD + 1];
};

/* The word at the fault, in upper case; a modifier with its dot. */
static struct word word_at(const struct attempt *attempt, size_t offset) {
  struct word word = {""};
  for (size_t i = 0; i < MAX_WORD && offset + i < attempt->length; i++) {
    char c = attempt->text[offset + i];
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

static void add_nearest(const struct nearest *nearest, struct buffer *message) {
  for (unsigned i = 0; i < nearest->count; i++)
    buffer_print(message, "%s%s", i ? ", " : "; nearest: ", nearest->texts[i]);
}

static void advise_mnemonic(const struct attempt *attempt, struct buffer *message) {
  struct word word = word_at(attempt, attempt->diagnostic.offset);
  struct nearest nearest = {.distance = strlen(word.text) > 4 ? 2 : 1};
  const char *previous = "";
  for (const cusass_form *form = NULL;
       !attempt->brief && (form = cusass_next_form(attempt->set, form));) {
    if (strcmp(previous, cusass_form_mnemonic(form)) != 0)
      consider(&nearest, word.text, cusass_form_mnemonic(form));
    previous = cusass_form_mnemonic(form);
  }
  buffer_print(message, "%s has no instruction '%s'", cusass_set_name(attempt->set), word.text);
  add_nearest(&nearest, message);
}

static void describe_group(const cusass_form *form, unsigned place, unsigned group, unsigned most,
                           struct buffer *text) {
  struct buffer list = {0};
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

void describe_choices(const cusass_form *form, unsigned place, unsigned most, struct buffer *text) {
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
static bool knows_modifier(const struct attempt *attempt, const char *modifier,
                           struct nearest *nearest) {
  for (const cusass_form *form = NULL; (form = cusass_next_form(attempt->set, form));) {
    if (same_mnemonic(form, attempt->diagnostic.form) &&
        consider_choices(nearest, modifier, form, CUSASS_AT_MODIFIERS))
      return true;
  }
  return false;
}

/* Names the last unknown one, since the first may be an alias. */
static void advise_modifier(const struct attempt *attempt, struct buffer *message) {
  size_t start = message->size;
  struct word word;
  for (size_t at = attempt->diagnostic.offset, count = 0;
       *(word = word_at(attempt, at)).text == '.' && count < MAX_SHOWN_CHOICES;
       at += strlen(word.text), count++) {
    struct nearest nearest = {.distance = 2};
    if (!knows_modifier(attempt, word.text, &nearest)) {
      message->size = start;
      buffer_print(message, " at '%s'", word.text);
      add_nearest(&nearest, message);
    }
  }
}

static void advise_choices(const struct attempt *attempt, struct buffer *message) {
  const cusass_form *form = attempt->diagnostic.form;
  unsigned place = CUSASS_PLACE(attempt->status);
  if (place == CUSASS_AT_MODIFIERS)
    advise_modifier(attempt, message);
  struct buffer choices = {0};
  describe_choices(form, place, MAX_SHOWN_CHOICES, &choices);
  if (strstr(buffer_string(&choices), "|...") && place != CUSASS_AT_MODIFIERS) {
    struct buffer name = {0};
    for (size_t i = attempt->diagnostic.offset;
         i < attempt->length && is_name_character(attempt->text[i]); i++)
      buffer_print(&name, "%c", toupper((unsigned char)attempt->text[i]));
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
static void advise_forms(const struct attempt *attempt, struct buffer *message) {
  const cusass_form *nearest = attempt->diagnostic.form;
  char own[CUSASS_TEXT_SIZE];
  char other[CUSASS_TEXT_SIZE];
  cusass_format_signature(nearest, own);
  size_t start = message->size;
  buffer_print(message, "; nearest forms: `%s`", own);
  for (char *c = own; *c; c++)
    *c = (char)toupper((unsigned char)*c);
  unsigned shown = 1;
  for (unsigned distance = 1; distance <= MAX_WORD && shown < MAX_NEAREST; distance *= 2) {
    for (const cusass_form *form = NULL; (form = cusass_next_form(attempt->set, form));) {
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

static void advise_syntax(const struct attempt *attempt, struct buffer *message) {
  size_t offset = attempt->diagnostic.offset;
  unsigned char c = offset < attempt->length ? (unsigned char)attempt->text[offset] : 0;
  if (offset >= attempt->length)
    buffer_print(message, ": the instruction ends too soon");
  else if (c < ' ' || c > '~')
    buffer_print(message, ": byte 0x%02x is not printable ASCII", c);
  else
    buffer_print(message, " at '%c'", c);
}

void advise(const struct attempt *attempt, struct buffer *message) {
  cusass_error error = CUSASS_ERROR(attempt->status);
  unsigned place = CUSASS_PLACE(attempt->status);
  if (error == CUSASS_UNKNOWN_MNEMONIC) {
    advise_mnemonic(attempt, message);
    return;
  }
  bool has_form = attempt->diagnostic.form && !attempt->brief;
  if (place != CUSASS_AT_INSTRUCTION)
    buffer_print(message, "%s: ", cusass_status_field(attempt->status));
  buffer_print(message, "%s", cusass_status_cause(attempt->status));
  if (error == CUSASS_SYNTAX)
    advise_syntax(attempt, message);
  else if (error == CUSASS_NO_CONTROL)
    buffer_print(message, "; --control gives one to all such lines");
  else if (place == CUSASS_AT_STALL)
    buffer_print(message, "; without Y, a stall is S01 to S11");
  else if (has_form && error == CUSASS_BAD_MODIFIER)
    advise_choices(attempt, message);
  else if (has_form && (error == CUSASS_NO_FORM || error == CUSASS_WRONG_KIND))
    advise_forms(attempt, message);
}
