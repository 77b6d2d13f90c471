/* `cusass forms`. */
#define _GNU_SOURCE /* NOLINT: for FNM_CASEFOLD */
#include "console.h"
#include "files.h"

#include <fnmatch.h>
#include <limits.h>

enum { MAX_SHOWN_NAMES = 32 };

static bool picks(const char *pattern, const cusass_form *form) {
  return !*pattern || !fnmatch(pattern, cusass_form_mnemonic(form), FNM_CASEFOLD) ||
         !fnmatch(pattern, cusass_form_name(form), FNM_CASEFOLD);
}

static void add_choices(const cusass_form *form, unsigned place, cusass_buffer *text) {
  size_t start = text->size;
  buffer_print(text, "    %s:", cusass_status_field(CUSASS_STATUS(CUSASS_BAD_MODIFIER, place)));
  size_t titled = text->size;
  cusass_describe_choices(form, place, place == CUSASS_AT_MODIFIERS ? INT_MAX : MAX_SHOWN_NAMES,
                          text);
  if (text->size == titled)
    text->size = start;
  else
    buffer_print(text, "\n");
}

static void add_form(const cusass_set *set, const cusass_form *form, cusass_buffer *text) {
  char signature[CUSASS_TEXT_SIZE];
  cusass_format_signature(form, signature);
  buffer_print(text, "%s\n", signature);
  add_choices(form, CUSASS_AT_MODIFIERS, text);
  for (unsigned i = 0; i < cusass_form_operand_count(form); i++)
    add_choices(form, CUSASS_AT_OPERAND + i, text);
  buffer_print(text, "    C: cusass_%s_encode_%s, cusass_%s_decode_%s\n", cusass_set_name(set),
               cusass_form_name(form), cusass_set_name(set), cusass_form_name(form));
}

static void add_set(const cusass_set *set, const char *pattern, bool titled, cusass_buffer *text) {
  for (const cusass_form *form = NULL; (form = cusass_next_form(set, form));) {
    if (!picks(pattern, form))
      continue;
    if (!titled)
      buffer_print(text, "%s# %s\n", text->size ? "\n" : "", cusass_set_name(set));
    titled = true;
    add_form(set, form, text);
  }
}

int command_forms(const struct options *options) {
  const char *pattern = options->arguments.count ? options->arguments.items[0] : "";
  cusass_buffer text = {0};
  if (options->set)
    add_set(options->set, pattern, true, &text);
  for (const cusass_set *const *set = cusass_sets; !options->set && *set; set++)
    add_set(*set, pattern, false, &text);
  if (!text.size && !text.failed)
    return exit_status(
        complain(NULL, "no mnemonic or form matches '%s'; * and ? are wildcards", pattern));
  return exit_status(write_text(options->output, &text));
}
