/* Any text is a listing or gets errors. What assembles comes back from our own listing of it. */
/* seeds: tests/cubins/?*.sass tests/cubins/?*.cuobjdump tests/cubins/?*.nvdisasm
 * tests/listing/samples/?*.sass */
#include "cusass_assemble.h"
#include "cusass_container.h"
#include "lib/listing/scanner.h"

#include <stdio.h>
#include <stdlib.h>

static bool expect_same_words(void *user, cusass_kernel *kernel, const cusass_listed *listed,
                              cusass_report *report) {
  const cusass_kernel *expected = user;
  (void)listed, (void)report;
  if (kernel->statements.count != expected->statements.count)
    abort();
  for (size_t i = 0; i < kernel->statements.count; i++)
    if (memcmp(&kernel->statements.items[i].word, &expected->statements.items[i].word,
               sizeof(cusass_word)) != 0)
      abort();
  cusass_kernel_free(kernel);
  return true;
}

static bool list_again(void *user, cusass_kernel *kernel, const cusass_listed *listed,
                       cusass_report *report) {
  cusass_buffer text = {0};
  cusass_report errors = {0};
  (void)user, (void)report;
  cusass_print_kernel(kernel, &(cusass_print_options){.style = CUSASS_STYLE_JSON}, &text);
  cusass_print_kernel(kernel, &(cusass_print_options){.color = true, .hex = true}, &text);
  text.size = 0;
  cusass_print_file_heading(NULL, &text);
  cusass_print_kernel(kernel, NULL, &text);
  cusass_listing again = {.text = buffer_span(&text), .set = kernel->set, .arch = kernel->arch};
  /* Another tool's relocated operands hold what its hex comments had. */
  bool is_comparable = listed->has_name && *kernel->name && kernel->annotations.count == 1;
  if (is_comparable && !cusass_read_listing(&again, expect_same_words, kernel, &errors)) {
    (void)fprintf(stderr, "%s%s\n", text.data, cusass_report_error(&errors));
    abort();
  }
  cusass_report_free(&errors);
  cusass_buffer_free(&text);
  cusass_kernel_free(kernel);
  return true;
}

static bool include_names(void *user, const char *from, const char *name, cusass_buffer *path,
                          cusass_buffer *text, cusass_location where, cusass_report *report) {
  (void)user, (void)from, (void)where, (void)report;
  buffer_print(path, "%s", name);
  buffer_print(text, ".set a, R2.reuse\n%s\n", name);
  return true;
}

static void assemble_into_cubin(const cusass_listing *listing) {
  cusass_binary *binary = cusass_binary_open("tests/cubins/sm_90.cubin", NULL);
  if (!binary)
    abort();
  (void)cusass_assemble_into(listing, 0, binary, NULL);
  cusass_binary_free(binary);
}

int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size) {
  const cusass_set *set = cusass_find_set("sm90a");
  const char *text = (const char *)data;
  cusass_listing listing = {.text = {data, size},
                            .file = "fuzz",
                            .set = set ? set : cusass_sets[0],
                            .control = size % 2 ? &(cusass_control){0} : NULL,
                            .include = include_names};
  cusass_buffer out = {0};
  if (!cusass_read_listing(&listing, list_again, NULL, NULL))
    return 0;
  (void)cusass_assemble_words(&listing, 0, cusass_write_to_buffer, &out, NULL);
  (void)cusass_assemble_cubin(&listing, 0, &out, NULL);
  if (set && find_text(text, text + size, "saxpy"))
    assemble_into_cubin(&listing);
  cusass_buffer_free(&out);
  return 0;
}
