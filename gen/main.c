/* cusass-gen: the command line. */
#include "gen/document/diff.h"
#include "gen/document/set.h"
#include "gen/emit/emit.h"
#include "gen/load.h"
#include "gen/model/error.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2 };

static const char usage[] =
    "usage: cusass-gen [--arch ARCH] [--check] [--repairs] SPEC_DIR -o OUT_DIR\n"
    "       cusass-gen --diff OLD_DIR NEW_DIR\n";

static const char help[] =
    "\nTurns a folder of bit-grid documents into C encoders and decoders.\n\n"
    "  -o, --output DIR  where the C files go; only those that changed are written\n"
    "      --arch ARCH   name the set ARCH (such as sm_89), not after SPEC_DIR\n"
    "      --check       write nothing; name each stale file, and exit 1 if there is one\n"
    "      --repairs     list the drawing errors that were repaired in published pages\n"
    "      --diff        list the forms that were added, removed or changed\n"
    "  -h, --help        show this text\n"
    "      --version     show the version\n\n"
    "Exit status: 0 done, 1 bad input or stale output, 2 usage.\n";

struct options {
  const char *output, *arch;
  bool check, repairs, diff;
};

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

/* `--arch sm90a` leaves sm90a_published its name, which says as much. */
static struct set_name name_of_set(const char *folder, const char *arch) {
  struct set_name name = set_identifier(name_of_folder(folder).text);
  if (!arch)
    return name;
  struct set_name given = set_identifier(arch);
  size_t length = strlen(given.text);
  return !strncmp(name.text, given.text, length) && name.text[length] == '_' ? name : given;
}

static bool is_architecture(const char *arch) {
  struct set_name name = set_identifier(arch);
  return !strncmp(name.text, "sm", 2) && strspn(name.text + 2, "0123456789") >= 2;
}

static bool generate(const char *folder, const struct options *options) {
  struct set set;
  bool done = set_load_for(folder, options->arch ? cusass_parse_arch(options->arch).sm : 0, &set);
  if (done) {
    if (options->repairs)
      print_messages(&set.notes, CUSASS_SEVERITY_NOTE);
    print_messages(&set.notes, CUSASS_SEVERITY_WARNING);
    struct opcode *opcodes = check_overlaps(&set, &done);
    struct output output = {0};
    if (done) {
      emit_set(&set, name_of_set(folder, options->arch).text, opcodes, &output);
      done = (options->check ? output_check : output_save)(&output, options->output);
    }
    output_free(&output);
    opcodes_free(opcodes);
  }
  set_free(&set);
  return done;
}

static bool compare(const char *old_folder, const char *new_folder) {
  struct set before;
  struct set after;
  bool loaded = set_load(old_folder, &before);
  loaded &= set_load(new_folder, &after);
  if (loaded)
    diff_sets(&before, &after, stdout);
  set_free(&before);
  set_free(&after);
  return loaded;
}

static int run(const struct options *options, int count, char **folders) {
  for (int i = 0; i < count; i++) {
    if (!*folders[i])
      return usage_error("a folder's name is empty");
  }
  if (options->arch && !is_architecture(options->arch))
    return usage_error("--arch takes a name such as sm_90a");
  if (options->diff) {
    if (count != 2 || options->output || options->check || options->repairs)
      return usage_error("--diff takes two folders and nothing else");
    return flush_output(compare(folders[0], folders[1]) ? EXIT_SUCCESS : EXIT_FAILURE);
  }
  if (count != 1)
    return usage_error("name one folder of documents");
  if (!options->output || !*options->output || !strcmp(options->output, "-"))
    return usage_error("name the output folder with -o");
  return generate(folders[0], options) ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv) {
  static const struct option known[] = {
      {"output", required_argument, NULL, 'o'}, {"arch", required_argument, NULL, 'a'},
      {"check", no_argument, NULL, 'c'},        {"repairs", no_argument, NULL, 'r'},
      {"diff", no_argument, NULL, 'd'},         {"help", no_argument, NULL, 'h'},
      {"version", no_argument, NULL, 'v'},      {NULL, 0, NULL, 0}};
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
  return run(&options, argc - optind, argv + optind);
}
