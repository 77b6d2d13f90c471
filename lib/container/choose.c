/* Choosing code by its architecture and its name. */
#include "binary.h"

#include <fnmatch.h>
#include <libiberty/demangle.h>
#include <setjmp.h>

/* ---- Architectures -------------------------------------------------------------------------- */

bool cusass_arch_selects(cusass_arch wanted, cusass_arch arch) {
  return !wanted.sm ||
         (wanted.sm == arch.sm && (!wanted.variant || wanted.variant == arch.variant));
}

const cusass_set *cusass_arch_set(cusass_arch arch, const char *file, cusass_report *report) {
  /* By the tens of the number. These have words of at most 64 bits. */
  static const char *const older[] = {NULL, "Tesla", "Fermi", "Kepler", NULL, "Maxwell", "Pascal"};
  cusass_arch_text name = cusass_arch_name(arch);
  const cusass_set *set = cusass_find_set(name.text);
  if (set)
    return set;
  if (arch.sm / 10 < COUNT_OF(older) && older[arch.sm / 10])
    (void)REPORT_ERROR(report, whole_file(file),
                       "%s (%s) has 64-bit instructions; cusass reads the 128-bit ones of sm_70 "
                       "(Volta) and later",
                       name.text, older[arch.sm / 10]);
  else
    (void)REPORT_ERROR(report, whole_file(file), "%s is not built in", name.text);
  return NULL;
}

/* ---- Names ---------------------------------------------------------------------------------- */

/* The demangler's stack grows with the name. Its own limit of 1,024 bytes is too low for CUTLASS.
 * Its output can grow exponentially. Names past these limits stay mangled. */
enum { MAX_MANGLED_BYTES = 8 << 10, MAX_DEMANGLED_BYTES = 256 << 10 };

struct demangling {
  cusass_buffer *out;
  size_t start;
  jmp_buf give_up; /* The callback interface holds no memory, so a jump out of it is safe. */
};

static void add_piece(const char *piece, size_t size, void *state) {
  struct demangling *demangling = state;
  buffer_add(demangling->out, piece, size);
  if (demangling->out->failed || demangling->out->size - demangling->start > MAX_DEMANGLED_BYTES)
    longjmp(demangling->give_up, 1);
}

static bool demangle(const char *name, int options, cusass_buffer *out) {
  struct demangling demangling = {.out = out, .start = out->size};
  if (strncmp(name, "_Z", 2) != 0 || strnlen(name, MAX_MANGLED_BYTES + 1) > MAX_MANGLED_BYTES)
    return false;
  if (!setjmp(demangling.give_up)) {
    if (cplus_demangle_v3_callback(name, options | DMGL_NO_RECURSE_LIMIT, add_piece, &demangling))
      return true;
  }
  buffer_resize(out, demangling.start);
  return false;
}

/* The `function` of `$kernel$function`; any other name is its own. */
static const char *own_name(const char *name) {
  return *name == '$' ? strrchr(name, '$') + 1 : name;
}

bool cusass_demangle(const char *name, cusass_buffer *out) {
  return demangle(own_name(name), DMGL_PARAMS | DMGL_ANSI, out);
}

static bool matches(const char *pattern, const char *text) {
  return !strcmp(pattern, text) || !fnmatch(pattern, text, 0);
}

static void drop_template_arguments(cusass_buffer *name) {
  size_t depth = 0;
  for (size_t at = name->size; at > 0 && (depth || name->data[at - 1] == '>'); at--) {
    depth += name->data[at - 1] == '>';
    if (name->data[at - 1] == '<' && !--depth) {
      buffer_resize(name, at - 1);
      return;
    }
  }
}

bool cusass_name_matches(const char *pattern, const char *name) {
  if (matches(pattern, name) || matches(pattern, own_name(name)))
    return true;
  cusass_buffer text = {0};
  bool found = cusass_demangle(name, &text) && matches(pattern, text.data);
  text.size = 0;
  if (!found && demangle(own_name(name), DMGL_ANSI, &text)) {
    found = matches(pattern, text.data);
    drop_template_arguments(&text);
    found = found || matches(pattern, text.data);
  }
  cusass_buffer_free(&text);
  return found;
}
