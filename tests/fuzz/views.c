/* No cubin makes a view crash, and no kernel differs from itself. */
/* seeds: tests/views/sm_90.cubin tests/cubins/sm_90a_relocatable.cubin */
#include "cusass_lib.h"

#include <stdlib.h>

static void view_kernel(const cusass_cubin *cubin, size_t index, const cusass_lines *lines,
                        const cusass_kernel *kernel, const cusass_kernel *previous) {
  cusass_buffer text = {0};
  cusass_stats stats = {0};
  if (!cusass_diff_kernels(kernel, kernel, 0, &text, NULL) || text.size ||
      (previous && !cusass_diff_kernels(previous, kernel, 0, &text, NULL)) ||
      !cusass_print_graph(kernel, NULL, &text, NULL) ||
      !cusass_count_kernel(cubin, index, &stats, NULL))
    abort();
  for (size_t i = 0; lines && i < kernel->statements.count; i++)
    cusass_print_source(cusass_lines_find(lines, index, i * CUSASS_WORD_BYTES), &text);
  cusass_name_matches("*a<*", kernel->name);
  cusass_stats_free(&stats);
  cusass_buffer_free(&text);
}

int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size) {
  cusass_cubin *cubin = cusass_cubin_open((cusass_span){data, size}, NULL, cusass_find_set, NULL);
  if (!cubin)
    return 0;
  cusass_lines *lines = cusass_lines_read(cubin, NULL);
  cusass_kernel *previous = NULL;
  for (size_t i = 0; i < cusass_cubin_kernel_count(cubin); i++) {
    cusass_kernel *kernel = cusass_cubin_read(cubin, i, NULL);
    if (kernel)
      view_kernel(cubin, i, lines, kernel, previous);
    cusass_kernel_free(previous);
    previous = kernel;
  }
  cusass_kernel_free(previous);
  cusass_lines_free(lines);
  cusass_cubin_close(cubin);
  return 0;
}
