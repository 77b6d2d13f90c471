/* Any text is a set's timing facts, or gets an error. Those that are read are also emitted. */
/* seeds: spec/pipelines.facts spec/sm72/timing.facts */
#include "gen/emit/emit.h"
#include "gen/load.h"
#include "gen/timing/read.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static struct set set;
  if (!set.documents.count && !set_load("spec/sm90a_published", &set))
    abort();
  struct timing *timing = timing_parse("fuzz", data, size, 90, &set);
  cusass_buffer code = {0};
  if (timing)
    emit_timing(&code, "fuzz", timing);
  cusass_buffer_free(&code);
  timing_free(timing);
  return 0;
}
