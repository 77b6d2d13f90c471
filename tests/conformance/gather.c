/* gather OUT.bin FILE...: writes every distinct word of the files' code, sorted, as a raw file.
 * A FILE is a cubin, or raw words if its name ends in .bin. */
#include "words.h"

#include <err.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void add_cubin(word_list *words, const char *path) {
  int file = open(path, O_RDONLY);
  if (file < 0)
    err(1, "%s", path);
  Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
  if (!elf || elf_kind(elf) != ELF_K_ELF)
    errx(1, "%s: not a cubin", path);
  for (Elf_Scn *section = elf_nextscn(elf, NULL); section; section = elf_nextscn(elf, section)) {
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header) || header.sh_type != SHT_PROGBITS ||
        !(header.sh_flags & SHF_EXECINSTR))
      continue;
    const Elf_Data *code = elf_rawdata(section, NULL);
    for (size_t at = 0; code && at + CUSASS_WORD_BYTES <= code->d_size; at += CUSASS_WORD_BYTES)
      PUSH(*words, cusass_load((const char *)code->d_buf + at));
  }
  elf_end(elf);
  close(file);
}

int main(int argc, char **argv) {
  if (argc < 2)
    errx(2, "usage: gather OUT.bin FILE...");
  elf_version(EV_CURRENT);
  word_list words = {0};
  size_t distinct = 0;
  for (int i = 2; i < argc; i++) {
    const char *ending = strrchr(argv[i], '.');
    if (ending && strcmp(ending, ".bin") == 0)
      read_words(argv[i], &words);
    else
      add_cubin(&words, argv[i]);
    /* Most words are repeats, so dropping them now and then bounds the memory. */
    if (words.count > 4 * distinct + 1000000) {
      keep_distinct(&words);
      distinct = words.count;
    }
  }
  keep_distinct(&words);
  write_words(argv[1], words.items, words.count);
  free(words.items);
  return 0;
}
