/* cusass-gen: the command line. */
#include "gen/amalgamate/amalgamate.h"
#include "gen/document/diff.h"
#include "gen/document/folder.h"
#include "gen/document/rewrite.h"
#include "gen/emit/emit.h"
#include "gen/load.h"
#include "gen/model/error.h"
#include "gen/model/replace.h"

#include <dirent.h>
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_USAGE = 2 };

static const char usage[] =
    "usage: cusass-gen [--arch ARCH] [--check] [--repairs] SPEC_DIR -o OUT_DIR\n"
    "       cusass-gen --amalgamate [--only PATTERN]... [--builder] [--prefix NAME]\n"
    "                  [--arch ARCH] [--check] SPEC_DIR... -o DIR\n"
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
    "      --diff        list the forms that were added, removed or changed\n"
    "      --rewrite     bring measured documents to the current format, in place\n"
    "      --seal        with --rewrite: none was corrected by hand, so the probe may replace "
    "them\n"
    "  -h, --help        show this text\n"
    "      --version     show the version\n\n"
    "Exit status: 0 done, 1 bad input or stale output, 2 usage.\n";

struct options {
  const char *output, *arch;
  bool check, repairs, diff, rewrite, seal;
  bool amalgamate;
  struct amalgamation pair;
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

static bool load(const char *folder, const struct options *options, struct set *set) {
  return set_load_for(folder, options->arch ? cusass_parse_arch(options->arch).sm : 0, set);
}

static const char *last_name(const char *path) {
  return strrchr(path, '/') + 1;
}

/* Gives the sets of a folder such as spec/, or none if the folder is one set. */
static bool find_sets(const char *folder, const struct options *options, path_list *sets) {
  return list_sets(folder, sets) &&
         (!sets->count || !options->arch ||
          FAIL(whole_file(folder), "this is a folder of sets, and --arch is for a single set"));
}

/* ---- Generating ----------------------------------------------------------------------------- */

static bool emit(const char *folder, const struct options *options, struct output *output) {
  struct set set;
  bool done = load(folder, options, &set);
  if (done) {
    if (options->repairs)
      print_messages(&set.notes, CUSASS_SEVERITY_NOTE);
    print_messages(&set.notes, CUSASS_SEVERITY_WARNING);
    struct opcode *opcodes = check_overlaps(&set, &done);
    if (done)
      emit_set(&set, name_of_set(folder, options->arch).text, opcodes, output);
    opcodes_free(opcodes);
  }
  set_free(&set);
  return done;
}

static bool deliver(const struct output *output, const char *folder,
                    const struct options *options) {
  return (options->check ? output_check : output_save)(output, folder);
}

/* Names each generated folder whose set is gone. */
static bool check_orphans(const char *spec, const char *out) {
  struct dirent **entries = NULL;
  int count = scandir(out, &entries, NULL, alphasort);
  bool none = true;
  for (int i = 0; i < count; i++) {
    char *set = path_in(spec, entries[i]->d_name);
    char *made = path_in(out, entries[i]->d_name);
    char *list = path_in(made, OUTPUT_LIST);
    if (!access(list, F_OK) && access(set, F_OK))
      none = FAIL(whole_file(made), "stale: %s is gone", set);
    free(list);
    free(made);
    free(set);
    free(entries[i]);
  }
  free((void *)entries);
  return none;
}

/* Nothing is written unless every set is sound. */
static bool generate_sets(const char *spec, const path_list *sets, const struct options *options) {
  struct output *outputs = allocate(sets->count, sizeof *outputs);
  bool sound = true;
  for (size_t i = 0; i < sets->count; i++)
    sound &= emit(sets->items[i], options, &outputs[i]);
  bool done = sound;
  for (size_t i = 0; i < sets->count; i++) {
    char *folder = path_in(options->output, last_name(sets->items[i]));
    if (options->check ? sound : done)
      done &= deliver(&outputs[i], folder, options);
    free(folder);
    output_free(&outputs[i]);
  }
  free(outputs);
  return (!options->check || check_orphans(spec, options->output)) && done;
}

static bool generate(const char *folder, const struct options *options) {
  path_list sets = {0};
  struct output output = {0};
  bool done =
      find_sets(folder, options, &sets) &&
      (sets.count ? generate_sets(folder, &sets, options)
                  : emit(folder, options, &output) && deliver(&output, options->output, options));
  output_free(&output);
  paths_free(&sets);
  return done;
}

static bool add_to_pair(const char *folder, struct options *options) {
  path_list sets = {0};
  bool done = find_sets(folder, options, &sets);
  for (size_t i = 0; done && (!i || i < sets.count); i++) {
    const char *path = sets.count ? sets.items[i] : folder;
    done = amalgamation_add(&options->pair, path, name_of_set(path, options->arch),
                            options->arch ? cusass_parse_arch(options->arch).sm : 0);
  }
  paths_free(&sets);
  return done;
}

static int generate_pair(struct options *options, int count, char **folders) {
  const char *prefix = options->pair.prefix ? options->pair.prefix : "cusass";
  if (*prefix < 'a' || prefix[strspn(prefix, "abcdefghijklmnopqrstuvwxyz0123456789_")])
    return usage_error("--prefix takes a lower-case C name");
  options->pair.prefix = prefix;
  options->pair.check = options->check;
  bool done = true;
  for (int i = 0; i < count; i++)
    done &= add_to_pair(folders[i], options);
  return done && amalgamate(&options->pair, options->output) ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* ---- Comparing ------------------------------------------------------------------------------ */

static bool compare_set(const char *old_folder, const char *new_folder, const char *prefix,
                        const struct options *options) {
  struct set before;
  struct set after;
  bool loaded = load(old_folder, options, &before);
  loaded &= load(new_folder, options, &after);
  if (loaded) {
    /* A form that is left out on both sides would otherwise seem unchanged. */
    print_messages(&after.notes, CUSASS_SEVERITY_WARNING);
    diff_sets(&before, &after, prefix, stdout);
  }
  set_free(&before);
  set_free(&after);
  return loaded;
}

static bool compare_sets(const path_list *before, const path_list *after,
                         const struct options *options) {
  bool loaded = true;
  for (size_t i = 0, k = 0; i < before->count || k < after->count;) {
    int order = i == before->count ? 1
                : k == after->count
                    ? -1
                    : strcmp(last_name(before->items[i]), last_name(after->items[k]));
    cusass_buffer prefix = {0};
    say(&prefix, "%s: ", last_name(order < 0 ? before->items[i] : after->items[k]));
    if (order)
      printf("%sset %s\n", prefix.data, order < 0 ? "removed" : "added");
    else
      loaded &= compare_set(before->items[i], after->items[k], prefix.data, options);
    free(prefix.data);
    i += order <= 0;
    k += order >= 0;
  }
  return loaded;
}

static bool compare(const char *old_folder, const char *new_folder, const struct options *options) {
  path_list before = {0};
  path_list after = {0};
  bool done = find_sets(old_folder, options, &before) && find_sets(new_folder, options, &after);
  if (done && !before.count != !after.count)
    done = FAIL(whole_file(before.count ? old_folder : new_folder),
                "this is a folder of sets, and %s is not", before.count ? new_folder : old_folder);
  done = done && (before.count ? compare_sets(&before, &after, options)
                               : compare_set(old_folder, new_folder, "", options));
  paths_free(&before);
  paths_free(&after);
  return done;
}

/* ---- Rewriting ------------------------------------------------------------------------------ */

static bool rewrite(const char *folder, const struct options *options) {
  path_list sets = {0};
  bool done = find_sets(folder, options, &sets);
  for (size_t i = 0; done && (!i || i < sets.count); i++) {
    const char *path = sets.count ? sets.items[i] : folder;
    struct set set;
    done = load(path, options, &set) && rewrite_set(path, &set, options->seal);
    set_free(&set);
  }
  paths_free(&sets);
  return done;
}

/* ---- The command line ----------------------------------------------------------------------- */

static int run(struct options *options, int count, char **folders) {
  for (int i = 0; i < count; i++) {
    if (!*folders[i])
      return usage_error("a folder's name is empty");
  }
  if (options->arch && cusass_parse_arch(options->arch).sm < 10)
    return usage_error("--arch takes a name such as sm_90a");
  if (options->seal && !options->rewrite)
    return usage_error("--seal goes with --rewrite");
  if (options->amalgamate
          ? options->diff || options->rewrite
          : options->pair.only.count || options->pair.with_builder || options->pair.prefix)
    return usage_error(
        "--only, --builder and --prefix go with --amalgamate, and it with no other job");
  bool has_output_options = options->output || options->check || options->repairs;
  if (options->diff) {
    if (count != 2 || has_output_options || options->rewrite)
      return usage_error("--diff takes two folders and writes no files");
    return flush_output(compare(folders[0], folders[1], options) ? EXIT_SUCCESS : EXIT_FAILURE);
  }
  if (!count || (count > 1 && !options->amalgamate))
    return usage_error("name one folder of documents");
  if (options->rewrite) {
    if (has_output_options)
      return usage_error("--rewrite changes the documents in place, and writes nothing else");
    return rewrite(folders[0], options) ? EXIT_SUCCESS : EXIT_FAILURE;
  }
  if (!options->output || !*options->output || !strcmp(options->output, "-"))
    return usage_error("name the output folder with -o");
  if (options->amalgamate)
    return generate_pair(options, count, folders);
  return generate(folders[0], options) ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv) {
  static const struct option known[] = {
      {"output", required_argument, NULL, 'o'}, {"arch", required_argument, NULL, 'a'},
      {"check", no_argument, NULL, 'c'},        {"repairs", no_argument, NULL, 'r'},
      {"diff", no_argument, NULL, 'd'},         {"help", no_argument, NULL, 'h'},
      {"rewrite", no_argument, NULL, 'w'},      {"seal", no_argument, NULL, 's'},
      {"amalgamate", no_argument, NULL, 'A'},   {"only", required_argument, NULL, 'O'},
      {"builder", no_argument, NULL, 'B'},      {"prefix", required_argument, NULL, 'P'},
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
