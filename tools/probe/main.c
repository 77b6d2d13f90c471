/* cusass-probe: the command line. */
#include "store.h"

#include <ctype.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_USAGE = 2, ARCH_SIZE = 16 };

static const char usage[] = "usage: cusass-probe --arch ARCH [--code FILE]... [--parent SET] "
                            "[--only MNEMONIC]... -o SPEC_DIR\n";

static const char help[] =
    "\nMeasures an architecture's encodings with the nvdisasm on PATH, and writes its "
    "documents.\n\n"
    "      --arch ARCH      the architecture, such as sm_90a\n"
    "  -o, --output DIR     the set's folder; it changes only when all has gone well\n"
    "      --code FILE      raw words that compilers wrote, which show the unprinted bits;\n"
    "                       without any, the folder's or the parent's values are kept\n"
    "      --parent SET     store only what differs from this sibling folder\n"
    "      --only MNEMONIC  redo one document; may be repeated\n"
    "  -j, --jobs N         run N nvdisasm processes at a time (default: one a core)\n"
    "  -v, --verbose        show the legal words that no form was found for\n"
    "  -h, --help           show this text\n"
    "      --version        show the version\n\n"
    "Exit status: 0 done, 1 failure, 2 usage.\n";

struct options {
  struct store store;
  struct survey survey;
  ARRAY(const char *) code;
  long jobs;
};

static int usage_error(const char *cause) {
  fprintf(stderr, "cusass-probe: error: %s\n%s", cause, usage);
  return EXIT_USAGE;
}

/* sm_90a and its like, as nvdisasm spells them. */
static bool spell_arch(const char *name, char out[ARCH_SIZE]) {
  char digits[5];
  char variant[2] = "";
  int end = 0;
  if (tolower((unsigned char)name[0]) != 's' || tolower((unsigned char)name[1]) != 'm')
    return false;
  name += name[2] == '_' ? 3 : 2;
  if (sscanf(name, "%4[0-9]%n%1[afAF]%n", digits, &end, variant, &end) < 1 || name[end])
    return false;
  variant[0] = (char)tolower((unsigned char)variant[0]);
  snprintf(out, ARCH_SIZE, "SM%s%s", digits, variant);
  return true;
}

static bool probe(struct options *options) {
  static struct corpus corpus;
  struct store *store = &options->store;
  if (!nvdisasm_version(store->version) || !store_open(store))
    return false;
  const char *old_version = store->old.nvdisasm.text;
  if (options->survey.only.count && *old_version && strcmp(old_version, store->version) != 0) {
    fprintf(stderr, "%s: error: measured with nvdisasm %s, but this is %s: redo the whole set\n",
            store->folder, old_version, store->version);
    return false;
  }
  for (size_t i = 0; i < options->code.count; i++) {
    if (!corpus_add(&corpus, options->code.items[i]))
      return false;
  }
  store->has_corpus = options->code.count != 0;
  if (!store->has_corpus && !store->old.documents.count && !store->parent_name) {
    fprintf(stderr, "%s: note: without --code or --parent, unprinted bits are guesses\n",
            store->folder);
  }
  options->survey.corpus = &corpus;
  tasks_run(store->arch, (unsigned)options->jobs, run_survey, &options->survey);
  if (options->survey.abandoned)
    fprintf(stderr, "%s: %zu studies found no form%s\n", store->arch, options->survey.abandoned,
            options->survey.verbose ? "" : " (-v shows their words)");
  return store_write(store, &options->survey);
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
      {"version", no_argument, NULL, 'V'},    {NULL, 0, NULL, 0}};
  for (int option; (option = getopt_long(argc, argv, "o:j:vh", known, NULL)) != -1;) {
    switch (option) {
    case 'a':
      options->store.arch = optarg;
      break;
    case 'o':
      options->store.folder = optarg;
      break;
    case 'c':
      PUSH(options->code, optarg);
      break;
    case 'p':
      options->store.parent_name = optarg;
      break;
    case 'm':
      PUSH(options->survey.only, upper_case(optarg));
      break;
    case 'j':
      options->jobs = strtol(optarg, &optarg, 10);
      if (*optarg || options->jobs < 1 || options->jobs > 1024)
        return usage_error("-j takes a number from 1 to 1024");
      break;
    case 'v':
      options->survey.verbose = true;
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

int main(int argc, char **argv) {
  static struct options options;
  static char arch[ARCH_SIZE];
  options.jobs = sysconf(_SC_NPROCESSORS_ONLN);
  int status = read_options(argc, argv, &options);
  if (status >= 0)
    return status;
  if (!options.store.arch || !spell_arch(options.store.arch, arch))
    return usage_error("--arch takes a name such as sm_90a");
  if (!options.store.folder || !*options.store.folder)
    return usage_error("name the set's folder with -o");
  options.store.arch = arch;
  bool done = probe(&options);
  store_free(&options.store);
  return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
