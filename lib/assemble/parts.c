/* Shares a library's listing among workers, one cubin's part to each. The parts are read as if they
 * were independent, and the results count only if that proves true. */
#include "into.h"

#include "lib/base/span.h"
#include "lib/listing/scanner.h"

#include <stdlib.h>

enum { STRETCH_BYTES = 4 << 20 };

struct heading {
  size_t offset;
  size_t lines_before; /* in its stretch */
  size_t image;
};

/* A piece of the text that one worker searches for headings. */
struct stretch {
  ARRAY(struct heading) headings;
  size_t lines;
};

struct parts_job {
  const cusass_listing *listing;
  const struct destination *destination;
  struct stretch *stretches;
  size_t stretch_count;
  ARRAY(struct cubin_part) parts;
};

static void release_text(const cusass_listing *listing, cusass_span text) {
  if (listing->release)
    listing->release(listing->user, text);
}

/* ---- Finding the parts ---------------------------------------------------------------------- */

/* The image of a heading as `cusass dis` prints it, or NO_IMAGE if none starts here. */
static size_t read_heading(const struct destination *destination, const char *at, const char *end) {
  if (!looking_at(at, end, ".cubin "))
    return NO_IMAGE;
  const char *newline = memchr(at, '\n', (size_t)(end - at));
  cusass_buffer line = {0};
  if (newline && looking_at(newline + 1, end, ".arch sm_"))
    buffer_add(&line, at, (size_t)(newline - at));
  size_t image = image_called(destination, buffer_string(&line));
  cusass_buffer_free(&line);
  return image;
}

/* A line belongs to the stretch that holds the newline before it. */
static bool search_stretch(void *state, size_t index) {
  const struct parts_job *job = state;
  cusass_span text = job->listing->text;
  size_t start = index * STRETCH_BYTES;
  size_t size = text.size - start < STRETCH_BYTES ? text.size - start : STRETCH_BYTES;
  const char *first = (const char *)text.data;
  const char *end = first + start + size;
  struct stretch stretch = {0};
  bool done = true;
  for (const char *at = first + start; done && (at = memchr(at, '\n', (size_t)(end - at)));) {
    size_t image = read_heading(job->destination, ++at, first + text.size);
    stretch.lines++;
    done = image == NO_IMAGE ||
           APPEND(stretch.headings, (struct heading){(size_t)(at - first), stretch.lines, image});
  }
  job->stretches[index] = stretch;
  release_text(job->listing, span_part(text, start, size));
  return done;
}

/* Ends the latest part at the heading, and starts another that reaches to the end of the text. */
static bool start_part(struct parts_job *job, struct heading heading) {
  cusass_span text = job->listing->text;
  struct cubin_part part = {.read.lines_before = heading.lines_before,
                            .text = span_part(text, heading.offset, text.size - heading.offset),
                            .image = heading.image};
  if (job->parts.count) {
    struct cubin_part *latest = &job->parts.items[job->parts.count - 1];
    latest->text.size -= part.text.size;
    latest->read.lines = heading.lines_before - latest->read.lines_before;
  }
  return APPEND(job->parts, part);
}

/* False if a cubin has two parts, since the second would build on the first. */
static bool find_parts(struct parts_job *job) {
  const cusass_binary *binary = job->destination->binary;
  job->stretch_count = job->listing->text.size / STRETCH_BYTES + 1;
  job->stretches = calloc(job->stretch_count, sizeof *job->stretches);
  bool *is_taken = calloc(binary->images.count, sizeof *is_taken);
  bool done = job->stretches && is_taken &&
              cusass_binary_run(binary, job->stretch_count, search_stretch, job) &&
              start_part(job, (struct heading){.image = NO_IMAGE});
  size_t lines = 0;
  for (size_t i = 0; done && i < job->stretch_count; lines += job->stretches[i++].lines) {
    for (size_t k = 0; done && k < job->stretches[i].headings.count; k++) {
      struct heading heading = job->stretches[i].headings.items[k];
      heading.lines_before += lines;
      done = !is_taken[heading.image] && start_part(job, heading);
      is_taken[heading.image] = true;
    }
  }
  for (size_t i = 0; job->stretches && i < job->stretch_count; i++)
    free(job->stretches[i].headings.items);
  free(job->stretches);
  free(is_taken);
  return done;
}

/* ---- Assembling them ------------------------------------------------------------------------ */

struct part_reading {
  const cusass_listing *whole;
  cusass_span text;
  size_t released;
};

static void follow_part(void *user, size_t bytes) {
  struct part_reading *reading = user;
  release_text(reading->whole,
               span_part(reading->text, reading->released, bytes - reading->released));
  reading->released = bytes;
}

static bool assemble_one_part(void *state, size_t index) {
  const struct parts_job *job = state;
  struct cubin_part *part = &job->parts.items[index];
  struct part_reading reading = {job->listing, part->text, 0};
  cusass_listing listing = *job->listing;
  listing.text = part->text;
  listing.include = NULL; /* The caller's includer need not be safe on other threads. */
  listing.progress = follow_part;
  listing.user = &reading;
  bool done = assemble_part(&listing, job->destination, part);
  follow_part(&reading, part->text.size);
  return done && !part->report.errors && !part->read.affects_later;
}

static bool are_independent(const struct parts_job *job) {
  struct earlier_parts earlier = {0};
  size_t kernel_count = 0;
  bool done = true;
  for (size_t i = 0; done && i < job->parts.count; i++) {
    done = join_part(&earlier, &job->parts.items[i].read);
    kernel_count += job->parts.items[i].kernel_count;
  }
  names_free(&earlier.defined);
  return done && kernel_count;
}

static bool store_part(void *state, size_t index) {
  const struct parts_job *job = state;
  struct cubin_part *part = &job->parts.items[index];
  bool done = !part->cubin.size ||
              binary_take_cubin(job->destination->binary, part->image, &part->cubin, &part->report);
  cusass_buffer_free(&part->cubin);
  return done;
}

bool assemble_in_parts(const cusass_listing *listing, const struct destination *destination,
                       cusass_report *report, bool *has_failed) {
  const cusass_binary *binary = destination->binary;
  struct parts_job job = {.listing = listing, .destination = destination};
  bool done = binary->workers && destination->cubins.count > 1 && listing->text.size &&
              find_parts(&job) && job.parts.count > 2 &&
              cusass_binary_run(binary, job.parts.count, assemble_one_part, &job) &&
              are_independent(&job);
  *has_failed = done && !cusass_binary_run(binary, job.parts.count, store_part, &job);
  for (size_t i = 0; i < job.parts.count; i++) {
    struct cubin_part *part = &job.parts.items[i];
    report_move(done ? report : NULL, &part->report);
    cusass_buffer_free(&part->cubin);
    names_free(&part->read.defined);
    names_free(&part->read.sought);
  }
  free(job.parts.items);
  return done;
}
