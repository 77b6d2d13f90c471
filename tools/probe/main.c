/* cusass-probe: the command line. */
#include "gen/document/folder.h"
#include "tools/probe/store/store.h"
#include "tools/probe/timing/timing.h"
#include "tools/probe/verify/verify.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_USAGE = 2, FIRST_SM = 70 };

static const char usage[] =
    "usage: cusass-probe --arch ARCH [--code FILE]... [--parent SET] "
    "[--only MNEMONIC]... -o SPEC_DIR\n"
    "       cusass-probe --timing --arch ARCH --cubins PATH... -o SPEC_DIR\n"
    "       cusass-probe --verify SPEC_DIR [--arch ARCH] [--only MNEMONIC]...\n";

static const char help[] =
    "\nMeasures an architecture's encodings with the nvdisasm on PATH, and writes its "
    "documents.\n\n"
    "      --arch ARCH      the architecture, such as sm_90a\n"
    "  -o, --output DIR     the set's folder; it changes only when all has gone well\n"
    "      --code FILE      raw words that compilers wrote, which show the unprinted bits;\n"
    "                       without any, the folder's or the parent's values are kept\n"
    "      --cubins PATH    a cubin or a folder of them, from which to measure the timing too;\n"
    "                       may be repeated, and needs ptxas\n"
    "      --timing         measure only the timing\n"
    "      --parent SET     store only what differs from this sibling folder\n"
    "      --overwrite      also replace documents that were edited by hand, or have format 1\n"
    "      --verify DIR     write nothing, and name each form of the set that nvdisasm reads\n"
    "                       differently; the folder's name gives the architecture\n"
    "      --only MNEMONIC  measure or verify one document; may be repeated\n"
    "  -j, --jobs N         run N nvdisasm processes at a time (default: one a core)\n"
    "  -v, --verbose        show the legal words that no form was found for\n"
    "  -h, --help           show this text\n"
    "      --version        show the version\n\n"
    "Exit status: 0 done, 1 failure or a form that differs, 2 usage.\n";

struct options {
  struct target target;
  const char *arch, *output, *parent, *verified;
  ARRAY(const char *) code, cubins;
  bool timing_only;
  bool verbose, overwrite;
};

static int usage_error(const char *cause) {
  fprintf(stderr, "cusass-probe: error: %s\n%s", cause, usage);
  return EXIT_USAGE;
}

static bool is_same_release(const struct store *store) {
  const struct target *target = store->target;
  const char *old = store->old.nvdisasm.text;
  if (!target->only.count || !*old || strcmp(old, target->version) == 0)
    return true;
  fprintf(stderr, "%s: error: measured with nvdisasm %s, but this is %s: redo the whole set\n",
          store->folder, old, target->version);
  return false;
}

static bool measure(struct options *options) {
  static struct corpus corpus;
  struct target *target = &options->target;
  struct store store = {.target = target,
                        .folder = options->output,
                        .parent_name = options->parent,
                        .overwrite = options->overwrite,
                        .has_corpus = options->code.count != 0};
  struct survey survey = {.corpus = &corpus, .target = target, .verbose = options->verbose};
  bool done = store_open(&store) && target_open(target, &store.old) && is_same_release(&store);
  for (size_t i = 0; done && i < options->code.count; i++)
    done = corpus_add(&corpus, target, options->code.items[i]);
  if (done && !store.has_corpus && !store.old.documents.count && !store.parent_name)
    fprintf(stderr, "%s: note: without --code or --parent, unprinted bits are guesses\n",
            store.folder);
  if (done) {
    tasks_run(target, run_survey, &survey);
    if (survey.abandoned)
      fprintf(stderr, "%s: %zu studies found no form%s\n", target->name.text, survey.abandoned,
              survey.verbose ? "" : " (-v shows their words)");
    done = store_write(&store, &survey);
  }
  free(survey.forms.items);
  store_free(&store);
  return done;
}

static bool verify(struct options *options) {
  struct set set;
  bool done = set_load_for(options->verified, options->target.arch.sm, &set) &&
              target_open(&options->target, &set) &&
              verify_set(&options->target, &set, options->verified);
  set_free(&set);
  return fflush(stdout) == 0 && done;
}

static char *upper_case(char *text) {
  for (char *c = text; *c; c++)
    *c = (char)toupper((unsigned char)*c);
  return text;
}

/* Returns the exit status, or -1 to go on. */
static int read_options(int argc, char **argv, struct options *options) {
  static const struct option known[] = {
      {"arch", required_argument, NULL, 'a'}, {"output", required_argument, NULL, 'o'},
      {"code", required_argument, NULL, 'c'}, {"parent", required_argument, NULL, 'p'},
      {"only", required_argument, NULL, 'm'}, {"jobs", required_argument, NULL, 'j'},
      {"verbose", no_argument, NULL, 'v'},    {"help", no_argument, NULL, 'h'},
      {"version", no_argument, NULL, 'V'},    {"verify", required_argument, NULL, 'y'},
      {"overwrite", no_argument, NULL, 'w'},  {"cubins", required_argument, NULL, 'u'},
      {"timing", no_argument, NULL, 't'},     {NULL, 0, NULL, 0}};
  for (int option; (option = getopt_long(argc, argv, "o:j:vh", known, NULL)) != -1;) {
    switch (option) {
    case 'a':
      options->arch = optarg;
      break;
    case 'o':
      options->output = optarg;
      break;
    case 'c':
      PUSH(options->code, optarg);
      break;
    case 'u':
      PUSH(options->cubins, optarg);
      break;
    case 't':
      options->timing_only = true;
      break;
    case 'p':
      options->parent = optarg;
      break;
    case 'm':
      PUSH(options->target.only, upper_case(optarg));
      break;
    case 'y':
      options->verified = optarg;
      break;
    case 'j': {
      long jobs = strtol(optarg, &optarg, 10);
      if (*optarg || jobs < 1 || jobs > 1024)
        return usage_error("-j takes a number from 1 to 1024");
      options->target.jobs = (unsigned)jobs;
      break;
    }
    case 'w':
      options->overwrite = true;
      break;
    case 'v':
      options->verbose = true;
      break;
    case 'h':
      return printf("%s%s", usage, help) < 0 || fflush(stdout) != 0;
    case 'V':
      return puts("cusass-probe " CUSASS_VERSION) < 0 || fflush(stdout) != 0;
    default:
      fputs(usage, stderr);
      return EXIT_USAGE;
    }
  }
  return optind < argc ? usage_error("it takes options only") : -1;
}

static int run(struct options *options) {
  const char *verified = options->verified;
  if (verified && (options->output || options->parent || options->code.count || options->overwrite))
    return usage_error(
        "--verify changes nothing, so it takes no -o, --parent, --code or --overwrite");
  if (verified && access(verified, F_OK) != 0) {
    fprintf(stderr, "%s: error: %s\n", verified, strerror(errno));
    return EXIT_FAILURE;
  }
  if (options->arch)
    options->target.arch = cusass_parse_arch(options->arch);
  else if (verified)
    options->target.arch = cusass_parse_arch(name_of_folder(verified).text);
  if (!options->target.arch.sm)
    return usage_error(verified && !options->arch
                           ? "the folder's name is no architecture, so give --arch"
                           : "--arch takes a name such as sm_90a");
  if (options->target.arch.sm < FIRST_SM)
    return usage_error("architectures before sm_70 have 64-bit instructions, which cusass lacks");
  if (!verified && (!options->output || !*options->output))
    return usage_error("name the set's folder with -o");
  if (verified ? options->timing_only || options->cubins.count
               : options->timing_only && !options->cubins.count)
    return usage_error("--timing needs --cubins, and --verify takes neither");
  struct timing_job timing = {options->target.arch, options->output, options->cubins.items,
                              options->cubins.count, options->verbose};
  bool done = verified ? verify(options) : options->timing_only || measure(options);
  return done && (!timing.cubin_count || measure_timing(&timing)) ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv) {
  struct options options = {.target.jobs = (unsigned)sysconf(_SC_NPROCESSORS_ONLN)};
  int status = read_options(argc, argv, &options);
  if (status < 0)
    status = run(&options);
  target_free(&options.target);
  free((void *)options.code.items);
  free((void *)options.cubins.items);
  return status;
}
