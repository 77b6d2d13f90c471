/* `cusass as`. */
#include "files.h"
#include "listing.h"
#include "options.h"
#include "patch.h"

#include <stdlib.h>

struct raw_code {
  const cusass_set *set;
  bool mixed;
  struct buffer words;
};

static bool append_code(void *state, struct block *block) {
  struct raw_code *code = state;
  if (code->set && code->set != block->set && !code->mixed) {
    block_complain(block, block->place.line, block->place.column,
                   "this code is for %s and the earlier code for %s; list one architecture",
                   cusass_set_name(block->set), cusass_set_name(code->set));
    code->mixed = true;
  }
  code->set = block->set;
  if (code->words.data) {
    buffer_add(&code->words, block->code.data, block->code.size);
  } else { /* often the only block, and large */
    code->words = block->code;
    block->code = (struct buffer){0};
  }
  return true;
}

static bool assemble_raw(const struct options *options, struct listing *listing,
                         const struct input *source) {
  struct raw_code code = {0};
  listing->set = options->set;
  listing->set_source = "-b names";
  listing->take = append_code;
  listing->state = &code;
  bool done = listing_read(listing, source->bytes) &&
              write_file(options->output, source, code.words.data, code.words.size);
  free(code.words.data);
  return done;
}

/* The output may replace the cubin, since it appears whole or not at all. */
static bool assemble_into(const struct options *options, struct listing *listing,
                          const struct input *source) {
  struct input target;
  if (!input_open(&target, options->into))
    return false;
  struct patch patch;
  bool done = patch_open(&patch, target.name, target.bytes);
  patch.stale_debug_info = options->stale_debug_info;
  done = done && patch_apply(&patch, listing, source->bytes) &&
         write_file(options->output, source, patch.result.data, patch.result.size);
  if (done && patch.changed && patch.cubin.has_mercury)
    report_note(whole_file(target.name),
                "the Mercury sections (.nv.capmerc, .nv.merc.*) are left as they were, and still "
                "hold the old code");
  patch_close(&patch);
  input_close(&target);
  return done;
}

bool command_as(const struct options *options) {
  struct input source;
  if (!input_open(&source, options->argument))
    return false;
  struct listing listing = {.file = source.name,
                            .control = options->has_control ? &options->control : NULL};
  bool done = (options->into ? assemble_into : assemble_raw)(options, &listing, &source);
  input_close(&source);
  return done;
}
