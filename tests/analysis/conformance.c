/* conformance JOB EVERY CUBIN...: runs one check of lib/analysis on compiled code.
 *
 *   clean     checks the kernels
 *   mutants   plants hazards in the smaller ones
 *   reassign  strips them; cubins after `--`, and the probe's chains, only show how closely ptxas
 * puts pairs
 *
 * It takes one kernel in EVERY. The exit status is 1 if a target is missed. */
#include "cusass_cubin.h"
#include "gen/model/memory.h"
#include "lib/base/buffer.h"
#include "lib/base/file.h"
#include "reassign.h"
#include "tools/probe/timing/chains.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each mutant costs a check of its whole kernel. */
enum { LARGEST_MUTATED = 600, MUTANT_RARITY = 3, MOST_SHOWN = 12 };

struct run {
  const char *job, *path;
  size_t every, seen;
  size_t kernels, instructions, errors, warnings;
  bool only_pairs;
  cusass_arch arch;
  struct mutant_tally mutants;
  struct reassign_tally reassigned;
};

static bool check_kernel(struct run *run, const cusass_kernel *kernel) {
  cusass_report report = {0};
  cusass_check(kernel, &report);
  size_t count = report.messages.count;
  for (size_t i = 0; i < count && !strcmp(run->job, "clean"); i++) {
    const cusass_message *message = &report.messages.items[i];
    bool is_error = message->severity == CUSASS_SEVERITY_ERROR;
    if ((is_error ? run->errors++ : run->warnings++) < MOST_SHOWN || getenv("VERBOSE"))
      printf("%s: %s, at 0x%x in %s of %s\n", is_error ? "error" : "warning", message->text,
             (unsigned)message->where.address, kernel->name, run->path);
  }
  run->kernels++;
  run->instructions += kernel->statements.count;
  cusass_report_free(&report);
  return !count;
}

static void take_kernel(struct run *run, const cusass_cubin *cubin, size_t index) {
  bool is_mutated = !strcmp(run->job, "mutants");
  if ((is_mutated &&
       cusass_cubin_summary(cubin, index)->code.size > LARGEST_MUTATED * CUSASS_WORD_BYTES) ||
      (!run->only_pairs && run->seen++ % run->every))
    return;
  cusass_kernel *kernel = cusass_cubin_read(cubin, index, NULL);
  if (!kernel) {
    fprintf(stderr, "%s: error: kernel %zu cannot be read\n", run->path, index);
    exit(2);
  }
  if (!strcmp(run->job, "reassign"))
    note_compiled_pairs(kernel, &run->reassigned);
  if (!run->only_pairs && check_kernel(run, kernel)) {
    if (is_mutated)
      try_mutants(kernel, MUTANT_RARITY, &run->mutants);
    else if (!strcmp(run->job, "reassign"))
      reassign_kernel(kernel, &run->reassigned);
  }
  cusass_kernel_free(kernel);
}

static void take_cubin(struct run *run, bool is_read, const cusass_span *bytes) {
  cusass_cubin *cubin =
      is_read ? cusass_cubin_open(*bytes, run->path, cusass_find_set, NULL) : NULL;
  if (!cubin) {
    fprintf(stderr, "%s: error: it cannot be read as a cubin\n", run->path);
    exit(2);
  }
  run->arch = cusass_cubin_arch(cubin);
  for (size_t i = 0; i < cusass_cubin_kernel_count(cubin); i++)
    take_kernel(run, cubin, i);
  cusass_cubin_close(cubin);
}

static void take_file(struct run *run) {
  struct input_file input;
  take_cubin(run, input_file_open(&input, run->path, FILE_MAP, NULL), &input.bytes);
  input_file_close(&input);
}

static void take_chains(struct run *run) {
  cusass_buffer cubin = {0};
  char version[32];
  bool is_compiled = compile_chains(run->arch, &cubin, version);
  cusass_span bytes = buffer_span(&cubin);
  run->path = "the chains";
  take_cubin(run, is_compiled, &bytes);
  cusass_buffer_free(&cubin);
}

static double percent(size_t part, size_t whole) {
  return whole ? 100.0 * (double)part / (double)whole : 0;
}

static bool tell_mutants(const struct mutant_tally *tally) {
  size_t planted = 0;
  size_t found = 0;
  size_t rarest = SIZE_MAX;
  for (int kind = 0; kind < CERTAIN_MUTANTS; kind++) {
    planted += tally->planted[kind];
    found += tally->found[kind];
    rarest = tally->planted[kind] && tally->planted[kind] < rarest ? tally->planted[kind] : rarest;
  }
  printf("%zu of %zu certain hazards found (at least %zu of a kind)", found, planted, rarest);
  for (int kind = CERTAIN_MUTANTS; kind < MUTANT_KINDS; kind++)
    printf("; %s: %.1f%% of %zu", mutant_names[kind],
           percent(tally->found[kind], tally->planted[kind]), tally->planted[kind]);
  printf("\n");
  return planted && found == planted;
}

static bool tell_reassigned(const struct reassign_tally *tally) {
  size_t compared = 0;
  size_t closer = count_closer_pairs(tally, &compared);
  printf("%zu of %zu stripped kernels pass, %zu with padding; stalls %.1f%% of ptxas's; %zu of %zu "
         "pairs "
         "closer; %.1f%% of %zu results waited for earlier, %.1f%% later; %zu of %zu groups of "
         "copies on another "
         "barrier\n",
         tally->kernels - tally->failures, tally->kernels, tally->padded_kernels,
         percent(tally->our_stalls, tally->their_stalls), closer, compared,
         percent(tally->early_waits, tally->results), tally->results,
         percent(tally->late_waits, tally->results), tally->other_commits, tally->commits);
  return !tally->failures && !closer && !tally->other_commits &&
         percent(tally->our_stalls, tally->their_stalls) <= 105;
}

int main(int argc, char **argv) {
  static struct run run;
  if (argc < 4 || !(run.every = strtoul(argv[2], NULL, 10))) {
    fputs("usage: conformance clean|mutants|reassign EVERY CUBIN...\n", stderr);
    return 2;
  }
  run.job = argv[1];
  for (int i = 3; i < argc; i++) {
    run.path = argv[i];
    if (strcmp(run.path, "--") == 0)
      run.only_pairs = true;
    else
      take_file(&run);
  }
  if (run.only_pairs)
    take_chains(&run);
  if (!strcmp(run.job, "mutants"))
    return !tell_mutants(&run.mutants);
  if (!strcmp(run.job, "reassign"))
    return !tell_reassigned(&run.reassigned) || !run.kernels;
  printf("%zu errors and %zu warnings in %zu instructions of %zu kernels\n", run.errors,
         run.warnings, run.instructions, run.kernels);
  return !run.kernels || run.errors > run.instructions / 1000000;
}
