/* Any cubin that opens comes back byte for byte when nothing is edited. An edit is either refused,
 * or gives a cubin that opens and holds the edited code; so does a new cubin of the same kernels.
 */
/* seeds: tests/cubins/?*.cubin tests/cubin/twins/?*l?*o/short.cubin
 * tests/cubin/twins/?*linked/short.cubin */
#include "cusass_cubin.h"
#include "lib/base/buffer.h"

#include <stdlib.h>

enum { MOST_KERNELS = 8 };
enum edit { UNEDITED, REWRITTEN, MOVED, MOVED_WITHOUT_REFERENCES, ENLARGED, EDITS };

static void require(bool holds) {
  if (!holds)
    abort();
}

/* Moves one instruction, copies another and deletes a third. The code itself chooses which. */
static void move_code(cusass_kernel *kernel) {
  size_t count = kernel->statements.count;
  if (count < 16)
    return;
  uint64_t choice = kernel->statements.items[0].word.lo >> 16;
  size_t from = (size_t)(choice % (count / 4));
  size_t to = count / 4 + (size_t)((choice >> 8) % (count / 4));
  cusass_statement moved[] = {kernel->statements.items[from], kernel->statements.items[to]};
  cusass_edit edits[] = {{from, 1, NULL, 0, false},
                         {to, choice >> 16 & 1, moved, 2, choice >> 17 & 1}};
  require(cusass_kernel_edit(kernel, edits, 2));
}

static void edit_kernel(cusass_kernel *kernel, enum edit edit) {
  if (edit == MOVED || edit == MOVED_WITHOUT_REFERENCES)
    move_code(kernel);
  for (size_t i = 0; edit == MOVED_WITHOUT_REFERENCES && i < kernel->statements.count; i++) {
    kernel->statements.items[i].annotations = kernel->statements.items[i].origin = 0;
    kernel->given = 0;
  }
  if (edit == ENLARGED) {
    kernel->resources.shared += 16;
    kernel->resources.registers++;
    cusass_kernel_add_constant(kernel, NULL, 4, 4, NULL);
  }
}

static void require_code(cusass_span bytes, cusass_kernel *const *kernels, size_t count) {
  cusass_cubin *cubin = cusass_cubin_open(bytes, NULL, cusass_find_set, NULL);
  for (size_t k = 0; cubin && k < count; k++) {
    const cusass_kernel_summary *summary = cusass_cubin_summary(cubin, k);
    require(summary != NULL);
    for (size_t i = 0; kernels[k] && i < kernels[k]->statements.count; i++)
      require(summary->code.size == kernels[k]->statements.count * CUSASS_WORD_BYTES &&
              cusass_load(summary->code.data + i * CUSASS_WORD_BYTES).lo ==
                  kernels[k]->statements.items[i].word.lo);
  }
  cusass_cubin_close(cubin);
}

static void try_edit(cusass_span bytes, enum edit edit) {
  cusass_cubin *cubin = cusass_cubin_open(bytes, "fuzz", cusass_find_set, NULL);
  cusass_kernel *kernels[MOST_KERNELS] = {NULL};
  cusass_report report = {0};
  size_t count = 0;
  bool has_all = true;
  for (; cubin && count < MOST_KERNELS && count < cusass_cubin_kernel_count(cubin); count++) {
    cusass_kernel *kernel = kernels[count] = cusass_cubin_read(cubin, count, &report);
    if (kernel)
      edit_kernel(kernel, edit);
    if (kernel && !cusass_cubin_replace(cubin, count, kernel,
                                        edit == REWRITTEN ? CUSASS_ALWAYS_REWRITE : 0, &report)) {
      require(edit != UNEDITED && report.errors);
      cusass_kernel_free(kernel);
      kernels[count] = NULL;
    }
    has_all &= kernels[count] != NULL;
  }
  cusass_buffer out = {0};
  if (cubin && cusass_cubin_write(cubin, &out, &report))
    require_code(buffer_span(&out), kernels, count);
  if (cubin && edit == UNEDITED) {
    require(out.size == bytes.size && !memcmp(out.data, bytes.data, bytes.size));
    cusass_module module = {.kernels = kernels, .kernel_count = count};
    module.constants = cusass_cubin_constants(cubin, &module.constant_count);
    out.size = 0;
    if (has_all && cusass_write_module(&module, &out, &report))
      require_code(buffer_span(&out), kernels, count);
  }
  while (count)
    cusass_kernel_free(kernels[--count]);
  cusass_buffer_free(&out);
  cusass_report_free(&report);
  cusass_cubin_close(cubin);
}

int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size) {
  for (int edit = 0; edit < EDITS; edit++)
    try_edit((cusass_span){data, size}, (enum edit)edit);
  return 0;
}
