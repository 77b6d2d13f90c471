/* Any bytes are a binary or get a cause. With a cubin replaced, what is written opens again and
 * holds the same images, but for that one. */
/* seeds: tests/cubins/?*.fatbin tests/cubins/sm_86.cubin */
#include "cusass_container.h"
#include "lib/base/buffer.h"
#include "lib/base/span.h"

#include <stdlib.h>

enum { LARGEST_TRIED = 1 << 16 }; /* Larger images would only be slow. */

static void require(bool holds) {
  if (!holds)
    abort();
}

static void compare_images(const cusass_binary *binary, const cusass_binary *again) {
  cusass_buffer memory[2] = {{0}, {0}};
  require(again->images.count == binary->images.count);
  for (size_t i = 0; i < binary->images.count; i++) {
    cusass_span before;
    cusass_span after;
    if (!cusass_binary_unpack(binary, i, &memory[0], &before, NULL))
      continue;
    require(cusass_binary_unpack(again, i, &memory[1], &after, NULL));
    /* A plain entry takes its padding for its own. */
    require(after.size - before.size < 8 &&
            (!before.size || !memcmp(before.data, after.data, before.size)));
  }
  cusass_buffer_free(&memory[0]);
  cusass_buffer_free(&memory[1]);
}

static bool replace_one(cusass_binary *binary, size_t growth) {
  cusass_buffer memory = {0};
  cusass_buffer grown = {0};
  bool replaced = false;
  for (size_t i = 0; !replaced && i < binary->images.count; i++) {
    cusass_span cubin;
    if (!cusass_binary_unpack(binary, i, &memory, &cubin, NULL))
      continue;
    grown.size = 0;
    buffer_add(&grown, cubin.data, cubin.size);
    buffer_resize(&grown, cubin.size + growth);
    replaced = cusass_binary_replace(binary, i, buffer_span(&grown), NULL);
  }
  cusass_buffer_free(&memory);
  cusass_buffer_free(&grown);
  return replaced;
}

int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size) {
  cusass_report report = {0};
  cusass_span file = {data, size};
  cusass_binary *binary = cusass_binary_read(file, "fuzz", &report);
  require(!binary == (report.errors > 0));
  bool small = binary;
  for (size_t i = 0; binary && i < binary->images.count; i++) {
    const cusass_image *image = &binary->images.items[i];
    require(span_holds(file, (uint64_t)(image->stored.data - data), image->stored.size));
    small &= image->size <= LARGEST_TRIED;
  }
  cusass_buffer out = {0};
  if (small && replace_one(binary, size % 500 + 1) && cusass_binary_write(binary, &out, &report)) {
    cusass_binary *again = cusass_binary_read(buffer_span(&out), "again", NULL);
    require(again);
    compare_images(binary, again);
    cusass_binary_free(again);
  }
  cusass_buffer_free(&out);
  cusass_binary_free(binary);
  cusass_report_free(&report);
  return 0;
}
