/* cusass-gen: the command line. */
#include "commands.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2 };

static const char usage[] =
    "usage: cusass-gen [--arch ARCH] [--check] [--repairs] SPEC_DIR -o OUT_DIR\n"
    "       cusass-gen --amalgamate [--only PATTERN]... [--builder] [--prefix NAME]\n"
    "                  [--arch ARCH] [--check] SPEC_DIR... -o DIR\n"
    "       cusass-gen --html [--arch ARCH] [--check] SPEC_DIR -o DIR\n"
    "       cusass-gen --diff [--arch ARCH] OLD_DIR NEW_DIR\n"
    "       cusass-gen --rewrite [--seal] SPEC_DIR\n";

static const char help[] =
    "\nTurns a folder of bit-grid documents into C encoders and decoders.\n"
    "A folder of such folders, like spec/, stands for all its sets.\n\n"
    "  -o, --output DIR  where the files go; only those that changed are written\n"
    "      --arch ARCH   the documents are for ARCH (such as sm_89), whatever SPEC_DIR's name\n"
    "      --check       write nothing; name each stale file, and exit 1 if there is one\n"
    "      --repairs     list the drawing errors that were repaired in published pages\n"
    "      --amalgamate  write the runtime and the sets as two files, cusass.c and cusass.h\n"
    "      --only GLOB   in those, keep only these mnemonics; may be repeated\n"
    "      --builder     in those, add the kernel builder, the analysis and the cubin writer\n"
    "      --prefix NAME in those, put NAME in the place of `cusass` in every name\n"
    "      --html        write a reference for the browser, with DIR/index.html as its start\n"
    "      --diff        list the forms that were added, removed or changed\n"
    "      --rewrite     bring measured documents to the current format, in place\n"
    "      --seal        with --rewrite: let the probe replace them, as none has corrections\n"
    "  -h, --help        show this text\n"
    "      --version     show the version\n\n"
    "Exit status: 0 done, 1 bad input or stale output, 2 usage.\n";

static int usage_error(const char *cause) {
  fprintf(stderr, "cusass-gen: error: %s\n%s", cause, usage);
  return EXIT_USAGE;
}

static int flush_output(int status) {
  if (!fflush(stdout) && !ferror(stdout))
    return status;
  fprintf(stderr, "cusass-gen: error: standard output: %s\n", strerror(errno));
  return EXIT_FAILURE;
}

static bool is_lower_case_name(const char *name) {
  return *name >= 'a' && !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")];
}

/* Returns what is wrong with the arguments, or NULL. */
static const char *find_misuse(const struct options *options, int count, char **folders) {
  for (int i = 0; i < count; i++) {
    if (!*folders[i])
      return "a folder's name is empty";
  }
  if (options->arch && cusass_parse_arch(options->arch).sm < 10)
    return "--arch takes a name such as sm_90a";
  if (options->amalgamate + options->html + options->diff + options->rewrite > 1)
    return "give only one of --amalgamate, --html, --diff and --rewrite";
  if (options->seal && !options->rewrite)
    return "--seal goes with --rewrite";
  const struct amalgamation *pair = &options->pair;
  if (!options->amalgamate && (pair->only.count || pair->with_builder || pair->prefix))
    return "--only, --builder and --prefix go with --amalgamate";
  if (pair->prefix && !is_lower_case_name(pair->prefix))
    return "--prefix takes a lower-case C name";
  if (options->diff ? count != 2 : !count || (count > 1 && !options->amalgamate))
    return options->diff ? "--diff takes two folders" : "name one folder of documents";
  if (options->diff || options->rewrite)
    return options->output || options->check || options->repairs
               ? "--diff and --rewrite take none of -o, --check and --repairs"
               : NULL;
  if (!options->output || !*options->output || !strcmp(options->output, "-"))
    return "name the output folder with -o";
  return NULL;
}

static int run(struct options *options, int count, char **folders) {
  const char *misuse = find_misuse(options, count, folders);
  if (misuse)
    return usage_error(misuse);
  bool done = options->diff         ? compare(folders[0], folders[1], options)
              : options->rewrite    ? rewrite(folders[0], options)
              : options->amalgamate ? generate_pair(options, count, folders)
                                    : generate(folders[0], options);
  return flush_output(done ? EXIT_SUCCESS : EXIT_FAILURE);
}

int main(int argc, char **argv) {
  static const struct option known[] = {{"output", required_argument, NULL, 'o'},
                                        {"arch", required_argument, NULL, 'a'},
                                        {"check", no_argument, NULL, 'c'},
                                        {"repairs", no_argument, NULL, 'r'},
                                        {"diff", no_argument, NULL, 'd'},
                                        {"help", no_argument, NULL, 'h'},
                                        {"rewrite", no_argument, NULL, 'w'},
                                        {"seal", no_argument, NULL, 's'},
                                        {"amalgamate", no_argument, NULL, 'A'},
                                        {"only", required_argument, NULL, 'O'},
                                        {"builder", no_argument, NULL, 'B'},
                                        {"prefix", required_argument, NULL, 'P'},
                                        {"html", no_argument, NULL, 'H'},
                                        {"version", no_argument, NULL, 'v'},
                                        {NULL, 0, NULL, 0}};
  struct options options = {0};
  for (int option; (option = getopt_long(argc, argv, "o:h", known, NULL)) != -1;) {
    switch (option) {
    case 'o':
      options.output = optarg;
      break;
    case 'a':
      options.arch = optarg;
      break;
    case 'c':
      options.check = true;
      break;
    case 'r':
      options.repairs = true;
      break;
    case 'd':
      options.diff = true;
      break;
    case 'w':
      options.rewrite = true;
      break;
    case 's':
      options.seal = true;
      break;
    case 'A':
      options.amalgamate = true;
      break;
    case 'O':
      PUSH(options.pair.only, optarg);
      break;
    case 'B':
      options.pair.with_builder = true;
      break;
    case 'P':
      options.pair.prefix = optarg;
      break;
    case 'H':
      options.html = true;
      break;
    case 'h':
      printf("%s%s", usage, help);
      return flush_output(EXIT_SUCCESS);
    case 'v':
      puts("cusass-gen " CUSASS_VERSION);
      return flush_output(EXIT_SUCCESS);
    default:
      fputs(usage, stderr);
      return EXIT_USAGE;
    }
  }
  int status = run(&options, argc - optind, argv + optind);
  amalgamation_free(&options.pair);
  return status;
}
