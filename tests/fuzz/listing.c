/* Any text is a listing or gets errors. What assembles comes back from our own listing of it. */
/* seeds: tests/cubins/?*.sass tests/cubins/?*.cuobjdump tests/cubins/?*.nvdisasm */
#include "tools/cusass/listing.h"
#include "tools/cusass/files.h"
#include "tools/cusass/patch.h"
#include "tools/cusass/print.h"

#include <stdlib.h>

static bool expect_same_code(void *expected, struct block *block) {
  const struct buffer *code = expected;
  if (block->code.size != code->size || memcmp(block->code.data, code->data, code->size) != 0)
    abort();
  return true;
}

static bool list_again(void *state, struct block *block) {
  (void)state;
  struct kernel kernel = {"", (unsigned char *)block->code.data, block->count, 0};
  struct buffer text = {0};
  static struct branch_filter filter;
  if (filter.set != block->set)
    build_branch_filter(&filter, block->set);
  unsigned char *marks = mark_branches(&filter, &kernel);
  buffer_print(&text, LISTING_HEADING "\n");
  print_lossless(&(struct excerpt){block->set, &kernel, 0, kernel.count}, marks, &text);
  struct listing again = {.file = "again",
                          .set = block->set,
                          .set_source = "",
                          .take = expect_same_code,
                          .state = &block->code};
  if (!listing_read(&again, (struct span){(unsigned char *)text.data, text.size}))
    abort();
  free(marks);
  free(text.data);
  return true;
}

static void patch_with(struct span text) {
  static struct input cubin;
  elf_version(EV_CURRENT);
  if (!cubin.name && !input_open(&cubin, "tests/cubins/sm_90.cubin"))
    abort();
  struct patch patch;
  if (patch_open(&patch, cubin.name, cubin.bytes))
    patch_apply(&patch, &(struct listing){.file = "patch"}, text);
  patch_close(&patch);
}

int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size) {
  const cusass_set *set = cusass_find_set("sm90a");
  struct span text = {data, size};
  struct listing listing = {
      .file = "fuzz", .set = set ? set : cusass_sets[0], .set_source = "", .take = list_again};
  if (size % 2)
    listing.control = &(cusass_control){0};
  listing_read(&listing, text);
  if (set && find_text((const char *)data, (const char *)data + size, "saxpy"))
    patch_with(text);
  return 0;
}
