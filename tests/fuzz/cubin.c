/* Any cubin that opens comes back byte for byte from its listing, and a reordering of its code is
 * checked against whatever its other sections say. */
/* seeds: tests/cubins/?*.cubin */
#include "tools/cusass/patch.h"
#include "tools/cusass/print.h"

#include <stdlib.h>

/* With `turn`, each kernel's first instructions go to its end. */
static void list_kernels(const struct patch *patch, size_t turn, struct buffer *text) {
  struct branch_filter filter;
  build_branch_filter(&filter, patch->set);
  buffer_print(text, LISTING_HEADING "\n");
  for (size_t k = 0; k < patch->cubin.kernels.count; k++) {
    const struct kernel *kernel = &patch->cubin.kernels.items[k];
    size_t first = turn < kernel->count ? turn : 0;
    unsigned char *marks = mark_branches(&filter, kernel);
    buffer_print(text, ".kernel ");
    buffer_name(text, kernel->name);
    buffer_print(text, "\n");
    print_lossless(&(struct excerpt){patch->set, kernel, first, kernel->count}, marks, text);
    if (first)
      print_lossless(&(struct excerpt){patch->set, kernel, 0, first}, marks, text);
    free(marks);
  }
}

static void print_objects(const struct patch *patch) {
  struct buffer opening = {0};
  struct buffer text = {0};
  buffer_print(&opening, "{");
  for (size_t k = 0; k < patch->cubin.kernels.count; k++) {
    const struct kernel *kernel = &patch->cubin.kernels.items[k];
    print_json(&(struct excerpt){patch->set, kernel, 0, kernel->count}, &opening, &text);
  }
  free(opening.data);
  free(text.data);
}

static void try_patch(struct span bytes, size_t turn) {
  struct patch patch;
  if (patch_open(&patch, "fuzz", bytes)) {
    struct buffer text = {0};
    list_kernels(&patch, turn, &text);
    bool done = patch_apply(&patch, &(struct listing){.file = "listing"},
                            (struct span){(unsigned char *)text.data, text.size});
    if (!turn && (!done || memcmp(patch.result.data, bytes.data, bytes.size) != 0))
      abort();
    if (!turn)
      print_objects(&patch);
    free(text.data);
  }
  patch_close(&patch);
}

int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size) {
  elf_version(EV_CURRENT);
  try_patch((struct span){data, size}, 0);
  try_patch((struct span){data, size}, 1);
  return 0;
}
