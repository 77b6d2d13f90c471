#include "cubin_edits.h"

#include "lib/base/buffer.h"

#include <gelf.h>
#include <stdio.h>
#include <stdlib.h>

enum { MERCURY_FLAG = 0x10000000 };

/* [B012345:R-:W-:Y:S13] NOP */
static const cusass_word strewn_nop = {0x7918, 0x03ffda0000000000};

bool load_file(const char *path, cusass_buffer *out) {
  enum { CHUNK = 1 << 20 };
  FILE *file = fopen(path, "rb");
  for (char *at; file && !feof(file) && !ferror(file) && (at = buffer_room(out, CHUNK));)
    buffer_keep(out, at + fread(at, 1, CHUNK, file));
  bool done = file && !ferror(file) && !out->failed;
  return file && !fclose(file) && done;
}

typedef bool kernel_editor(cusass_kernel *kernel, uint64_t *state);

static bool edit_kernels(cusass_span in, kernel_editor *edit, uint64_t state, cusass_buffer *out,
                         struct edit_tally *tally) {
  cusass_cubin *cubin = cusass_cubin_open(in, NULL, cusass_find_set, &tally->report);
  unsigned options = CUSASS_STALE_DEBUG_INFO | (edit ? 0 : CUSASS_ALWAYS_REWRITE);
  bool done = cubin != NULL;
  for (size_t i = 0; done && i < cusass_cubin_kernel_count(cubin); i++) {
    cusass_kernel *kernel = cusass_cubin_read(cubin, i, &tally->report);
    done = kernel && (!edit || edit(kernel, &state));
    tally->kernels++;
    tally->refused += done && !cusass_cubin_replace(cubin, i, kernel, options, &tally->report);
    cusass_kernel_free(kernel);
  }
  done = done && cusass_cubin_write(cubin, out, &tally->report);
  cusass_cubin_close(cubin);
  return done;
}

bool rewrite_unchanged(cusass_span in, cusass_buffer *out, struct edit_tally *tally) {
  return edit_kernels(in, NULL, 0, out, tally);
}

static int compare_edits(const void *left, const void *right) {
  const cusass_edit *a = left;
  const cusass_edit *b = right;
  return (a->index > b->index) - (a->index < b->index);
}

static bool strew(cusass_kernel *kernel, uint64_t *state) {
  const cusass_statement nop = {.word = strewn_nop};
  size_t length = kernel->statements.count;
  while (length > 1 && kernel->statements.items[length - 1].word.lo == strewn_nop.lo)
    length--;
  size_t count = length ? 4 + length / 256 : 0;
  cusass_edit *edits = calloc(count + 1, sizeof *edits);
  for (size_t i = 0; edits && i < count; i++) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    edits[i] = (cusass_edit){(size_t)(*state >> 33) % length, 0, &nop, 1, false};
  }
  if (edits)
    qsort(edits, count, sizeof *edits, compare_edits);
  bool done = edits && cusass_kernel_edit(kernel, edits, count);
  free(edits);
  return done;
}

bool strew_nops(cusass_span in, uint64_t seed, cusass_buffer *out, struct edit_tally *tally) {
  return edit_kernels(in, strew, seed, out, tally);
}

static bool sweep(cusass_kernel *kernel, uint64_t *removed) {
  ARRAY(cusass_edit) edits = {0};
  bool done = true;
  for (size_t i = 0; done && i < kernel->statements.count; i++)
    if (!memcmp(&kernel->statements.items[i].word, &strewn_nop, sizeof strewn_nop))
      done = APPEND(edits, (cusass_edit){.index = i, .removed = 1});
  done = done && cusass_kernel_edit(kernel, edits.items, edits.count);
  *removed += edits.count;
  free(edits.items);
  return done;
}

bool remove_strewn_nops(cusass_span in, cusass_buffer *out, struct edit_tally *tally) {
  return edit_kernels(in, sweep, 0, out, tally);
}

static const char *find_section_difference(const cusass_span files[2], Elf *elves[2]) {
  size_t names = 0;
  bool had_mercury = false;
  bool has_other_text = false;
  Elf_Scn *written = NULL;
  elf_getshdrstrndx(elves[0], &names);
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elves[0], section));) {
    GElf_Shdr a;
    GElf_Shdr b;
    gelf_getshdr(section, &a);
    had_mercury |= (a.sh_flags & MERCURY_FLAG) != 0;
    if (a.sh_flags & MERCURY_FLAG)
      continue;
    const char *name = elf_strptr(elves[0], names, a.sh_name);
    if (!(written = elf_nextscn(elves[1], written)) || !gelf_getshdr(written, &b))
      return name;
    if (!strcmp(name, ".nv_debug_ptx_txt") && a.sh_size != b.sh_size) {
      has_other_text = true;
      continue;
    }
    bool has_bytes = a.sh_type != SHT_NOBITS && a.sh_type != 0x70000007 && a.sh_type != 0x7000000a;
    uint64_t offset = b.sh_offset;
    b.sh_offset = a.sh_offset;
    if (memcmp(&a, &b, sizeof a) != 0 ||
        (has_bytes && memcmp(files[0].data + a.sh_offset, files[1].data + offset, a.sh_size) != 0))
      return name;
  }
  GElf_Ehdr a;
  GElf_Ehdr b;
  bool is_explained = (had_mercury || has_other_text) && !elf_nextscn(elves[1], written) &&
                      gelf_getehdr(elves[0], &a) && gelf_getehdr(elves[1], &b) &&
                      b.e_flags == (a.e_flags ^ (had_mercury ? 6 : 0)) && a.e_phnum == b.e_phnum;
  return is_explained ? NULL : "the layout";
}

const char *find_cubin_difference(cusass_span original, cusass_span written) {
  if (original.size == written.size && !memcmp(original.data, written.data, written.size))
    return NULL;
  elf_version(EV_CURRENT);
  cusass_span files[] = {original, written};
  Elf *elves[] = {elf_memory((char *)original.data, original.size),
                  elf_memory((char *)written.data, written.size)};
  const char *difference =
      elves[0] && elves[1] ? find_section_difference(files, elves) : "the header";
  elf_end(elves[0]);
  elf_end(elves[1]);
  return difference;
}
