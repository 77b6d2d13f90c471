/* The driver of `make conformance-cubin`.
 *
 *   rewrite same FILE...        each comes back byte for byte through the model and the writer
 *   rewrite nops FILE...        each takes NOPs at random places, and comes back without them
 *   rewrite strew FILE OUT      writes the cubin with NOPs
 *   rewrite compare FILE OUT    both are the same, but for Mercury sections that OUT lacks */
#include "lib/base/buffer.h"
#include "tests/support/cubin_edits.h"

#include <stdio.h>

/* Returns how many it printed. A NOP inside the calling sequence of a hand-assembled kernel has to
 * be refused, so that error is left out. */
static size_t print_errors(const char *path, struct edit_tally *tally) {
  size_t count = 0;
  for (size_t i = 0; i < tally->report.messages.count; i++) {
    const cusass_message *message = &tally->report.messages.items[i];
    if (message->severity != CUSASS_SEVERITY_ERROR || strstr(message->text, "a fixed distance"))
      continue;
    printf("%s: %.60s+0x%x: %s\n", path, message->where.kernel ? message->where.kernel : "",
           (unsigned)message->where.address, message->text);
    count++;
  }
  cusass_report_free(&tally->report);
  return count;
}

static int check_files(bool with_nops, char **paths) {
  struct edit_tally tally = {0};
  struct edit_tally back = {0};
  cusass_buffer in = {0};
  cusass_buffer edited = {0};
  cusass_buffer out = {0};
  size_t files = 0;
  size_t wrong = 0;
  size_t errors = 0;
  for (; *paths; paths++, files++) {
    in.size = edited.size = out.size = 0;
    bool done = load_file(*paths, &in) &&
                (with_nops ? strew_nops(buffer_span(&in), in.size, &edited, &tally) &&
                                 remove_strewn_nops(buffer_span(&edited), &out, &back)
                           : rewrite_unchanged(buffer_span(&in), &out, &tally));
    const char *difference =
        done ? find_cubin_difference(buffer_span(&in), buffer_span(&out)) : "being written at all";
    if (!difference && !with_nops && in.size != out.size)
      difference = "its Mercury sections";
    if (difference)
      printf("%s: differs in %.60s\n", *paths, difference);
    wrong += difference != NULL;
    errors += print_errors(*paths, &tally) + print_errors(*paths, &back);
  }
  printf("total: %zu cubins, %zu differ; %zu kernels, %zu refused\n", files, wrong, tally.kernels,
         tally.refused);
  cusass_buffer_free(&in);
  cusass_buffer_free(&edited);
  cusass_buffer_free(&out);
  return !files || wrong || errors || (tally.refused && !with_nops);
}

static int use_pair(bool compares, const char *first, const char *second) {
  struct edit_tally tally = {0};
  cusass_buffer in = {0};
  cusass_buffer out = {0};
  bool done =
      load_file(first, &in) &&
      (compares ? load_file(second, &out) : strew_nops(buffer_span(&in), in.size, &out, &tally));
  const char *difference =
      done && compares ? find_cubin_difference(buffer_span(&in), buffer_span(&out)) : NULL;
  if (difference)
    printf("%s: differs from %s in %.60s\n", second, first, difference);
  if (done && !compares) {
    FILE *file = fopen(second, "wb");
    done = file && fwrite(out.data, 1, out.size, file) == out.size;
    done = file && !fclose(file) && done;
  }
  print_errors(first, &tally);
  cusass_buffer_free(&in);
  cusass_buffer_free(&out);
  return !done || difference;
}

int main(int argc, char **argv) {
  const char *mode = argc > 2 ? argv[1] : "";
  if (!strcmp(mode, "same") || !strcmp(mode, "nops"))
    return check_files(!strcmp(mode, "nops"), argv + 2);
  if (argc == 4 && (!strcmp(mode, "strew") || !strcmp(mode, "compare")))
    return use_pair(!strcmp(mode, "compare"), argv[2], argv[3]);
  fputs("usage: rewrite same|nops FILE..., or rewrite strew|compare FILE OUT\n", stderr);
  return 2;
}
