/* One cubin: its architecture and its kernels. */
#ifndef TOOL_CUBIN_H
#define TOOL_CUBIN_H

#include "cusass.h"
#include "support.h"

#include <gelf.h>

struct arch {
  unsigned sm;
  bool specific; /* sm_90a */
};

struct arch_name {
  char text[16];
};

struct arch_name arch_name(struct arch arch);
/* The number in "sm_90a", "SM90" or "sm90a_published"; 0 if there is none. */
unsigned arch_number(const char *name);
/* NULL if it is not built in. */
const cusass_set *arch_set(struct arch arch);

/* A section of code: a kernel with its private functions, or a device function. */
struct kernel {
  const char *name;
  const unsigned char *code;
  size_t count; /* of instructions */
  size_t section;
};

static inline cusass_word kernel_word(const struct kernel *kernel, size_t index) {
  return cusass_load(kernel->code + index * CUSASS_WORD_BYTES);
}

struct section {
  const char *name;
  struct span bytes; /* empty if it has none inside the file */
  GElf_Shdr header;
  Elf_Scn *handle;
};

struct cubin {
  struct span bytes;
  Elf *elf;
  struct arch arch;
  ARRAY(struct section) sections; /* by their index in the file */
  ARRAY(struct kernel) kernels;
  bool has_mercury;
};

bool is_cubin(struct span bytes);
/* Returns the cause of a failure, or NULL. Close the cubin in either case. */
const char *cubin_open(struct cubin *cubin, struct span bytes);
void cubin_close(struct cubin *cubin);

/* Host objects and archives share these with cubins. */
Elf *open_elf(struct span bytes);
/* Reads the section after `section`, which starts zeroed. False after the last, or with `*fault`.
 */
bool next_section(Elf *elf, struct span file, struct section *section, const char **fault);

/* An entry of .nv.info or .nv.compat. */
struct attribute {
  unsigned id;
  struct span value;
};

/* Takes the first attribute off `rest`. False at the end, or if it is cut short. */
bool next_attribute(struct span *rest, struct attribute *attribute);

#endif
