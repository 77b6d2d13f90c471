#include "timing.h"

#include "bounds.h"
#include "chains.h"
#include "cusass_cubin.h"
#include "gen/load.h"
#include "gen/model/error.h"
#include "gen/model/phrase.h"
#include "gen/timing/read.h"
#include "lib/base/file.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef ARRAY(char *) cubin_list;

static const cusass_set *find_no_set(const char *name) {
  (void)name;
  return NULL;
}

/* Tells whether the cubin is for the architecture. `book` may be NULL. */
static bool read_cubin(struct evidence_book *book, cusass_span bytes, unsigned sm) {
  cusass_cubin *cubin = cusass_cubin_open(bytes, NULL, find_no_set, NULL);
  bool fits = cubin && cusass_cubin_arch(cubin).sm == sm;
  for (size_t i = 0; fits && book && i < cusass_cubin_kernel_count(cubin); i++)
    evidence_add_code(book, cusass_cubin_summary(cubin, i)->code);
  if (cubin)
    cusass_cubin_close(cubin);
  return fits;
}

static bool read_cubin_file(struct evidence_book *book, const char *path, unsigned sm, bool *fits) {
  cusass_report report = {0};
  struct input_file input;
  bool opened = input_file_open(&input, path, FILE_MAP, &report);
  print_messages(&report, CUSASS_SEVERITY_ERROR);
  cusass_report_free(&report);
  if (opened) {
    *fits = read_cubin(book, input.bytes, sm);
    input_file_close(&input);
  }
  return opened;
}

/* The evidence is minima and sums, so the order of the files does not matter. */
static bool read_path(struct evidence_book *book, const char *path, unsigned sm,
                      cubin_list *found) {
  DIR *folder = opendir(path);
  bool read = true;
  if (!folder) {
    bool fits = false;
    cusass_buffer copy = {0};
    read = read_cubin_file(book, path, sm, &fits);
    if (fits) {
      say(&copy, "%s", path);
      PUSH(*found, copy.data);
    }
    return read;
  }
  for (const struct dirent *entry; read && (entry = readdir(folder));) {
    const char *suffix = strrchr(entry->d_name, '.');
    cusass_buffer inner = {0};
    say(&inner, "%s/%s", path, entry->d_name);
    if (suffix && !strcmp(suffix, ".cubin"))
      read = read_path(book, inner.data, sm, found);
    cusass_buffer_free(&inner);
  }
  closedir(folder);
  return read;
}

static bool gather_evidence(struct evidence_book *book, const struct timing_job *job,
                            cusass_span chains) {
  cubin_list found = {0};
  bool fits = false;
  bool read = read_cubin(book, chains, job->arch.sm) ||
              FAIL(whole_file(job->folder), "the cubin that ptxas wrote cannot be read");
  evidence_end_chains(book);
  for (size_t i = 0; read && i < job->cubin_count; i++)
    read = read_path(book, job->cubins[i], job->arch.sm, &found);
  /* Chains have no branches, barriers or copies, and would leave all those to the worst case. */
  read = read && (found.count || FAIL(whole_file(job->folder), "--cubins names no cubin for %s",
                                      cusass_arch_name(job->arch).text));
  evidence_turn_to_witnesses(book);
  read = read && read_cubin(book, chains, job->arch.sm);
  for (size_t i = 0; i < found.count; i++) {
    read = read && read_cubin_file(book, found.items[i], job->arch.sm, &fits);
    free(found.items[i]);
  }
  free((void *)found.items);
  return read;
}

/* The text is read back first, so that no file is written which the generator would refuse. */
static bool save_timing(const struct timing_job *job, const struct set *set,
                        const cusass_buffer *text) {
  cusass_buffer path = {0};
  cusass_report report = {0};
  say(&path, "%s/" TIMING_FILE, job->folder);
  struct timing *timing = timing_parse(path.data, text->data, text->size, job->arch.sm, set);
  bool saved =
      timing && output_file_save(path.data, buffer_span(text), (struct output_options){0}, &report);
  print_messages(&report, CUSASS_SEVERITY_ERROR);
  timing_free(timing);
  cusass_report_free(&report);
  cusass_buffer_free(&path);
  return saved;
}

static bool learn_timing(const struct timing_job *job, const struct set *set,
                         struct timing *timing) {
  struct form_index *forms = form_index_new(set);
  struct evidence_book *book = evidence_new(job->arch.sm, timing, forms);
  cusass_buffer chains = {0};
  cusass_buffer text = {0};
  char version[32];
  bool done = compile_chains(job->arch, &chains, version) &&
              gather_evidence(book, job, buffer_span(&chains));
  if (done && job->verbose) {
    say_evidence(&text, book);
    fputs(buffer_string(&text), stdout);
    unsay(&text, 0);
  }
  if (done) {
    say(&text,
        "# Measured by cusass-probe from %zu compiled instructions, and with ptxas %s.\n"
        "# Do not edit: change pipelines.facts and measure again. See docs/control-codes.md.\n\n",
        book->instructions, version);
    say_timing(&text, book);
    done = save_timing(job, set, &text);
  }
  cusass_buffer_free(&chains);
  cusass_buffer_free(&text);
  evidence_free(book);
  form_index_free(forms);
  return done;
}

bool measure_timing(const struct timing_job *job) {
  static const unsigned char pipelines[] = {
#include "pipelines.facts.inc"
  };
  struct set set;
  struct timing *timing = NULL;
  if (set_load(job->folder, &set))
    timing = timing_parse("spec/pipelines.facts", pipelines, sizeof pipelines, job->arch.sm, &set);
  bool done = timing && learn_timing(job, &set, timing);
  timing_free(timing);
  set_free(&set);
  return done;
}
