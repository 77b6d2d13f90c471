#include "commands.h"

#include "gen/document/diff.h"
#include "gen/document/folder.h"
#include "gen/document/rewrite.h"
#include "gen/emit/emit.h"
#include "gen/emit/html/html.h"
#include "gen/load.h"
#include "gen/model/error.h"
#include "gen/model/replace.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

static bool emit(const char *folder, const struct options *options, bool has_siblings,
                 struct output *output) {
  struct set set;
  bool done = load(folder, options, &set);
  if (done) {
    if (options->repairs)
      print_messages(&set.notes, CUSASS_SEVERITY_NOTE);
    print_messages(&set.notes, CUSASS_SEVERITY_WARNING);
    struct opcode *opcodes = check_overlaps(&set, &done);
    struct set_name name = name_of_set(folder, options->arch);
    if (done && options->html)
      emit_html(&set, name.text, has_siblings, output);
    else if (done)
      emit_set(&set, name.text, opcodes, output);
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

static bool deliver_contents(const path_list *sets, const struct options *options) {
  ARRAY(const char *) names = {0};
  for (size_t i = 0; i < sets->count; i++)
    PUSH(names, last_name(sets->items[i]));
  struct output output = {0};
  emit_html_contents(names.items, names.count, &output);
  bool done = deliver(&output, options->output, options);
  output_free(&output);
  free((void *)names.items);
  return done;
}

/* Nothing is written unless every set is sound. */
static bool generate_sets(const char *spec, const path_list *sets, const struct options *options) {
  struct output *outputs = allocate(sets->count, sizeof *outputs);
  bool sound = true;
  for (size_t i = 0; i < sets->count; i++)
    sound &= emit(sets->items[i], options, true, &outputs[i]);
  bool done = sound;
  for (size_t i = 0; i < sets->count; i++) {
    char *folder = path_in(options->output, last_name(sets->items[i]));
    if (options->check ? sound : done)
      done &= deliver(&outputs[i], folder, options);
    free(folder);
    output_free(&outputs[i]);
  }
  free(outputs);
  if (options->html)
    return (options->check ? sound : done) && deliver_contents(sets, options) && done;
  return (!options->check || check_orphans(spec, options->output)) && done;
}

bool generate(const char *folder, const struct options *options) {
  path_list sets = {0};
  struct output output = {0};
  bool done = find_sets(folder, options, &sets) &&
              (sets.count ? generate_sets(folder, &sets, options)
                          : emit(folder, options, false, &output) &&
                                deliver(&output, options->output, options));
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

bool generate_pair(struct options *options, int count, char **folders) {
  options->pair.prefix = options->pair.prefix ? options->pair.prefix : "cusass";
  options->pair.check = options->check;
  bool done = true;
  for (int i = 0; i < count; i++)
    done &= add_to_pair(folders[i], options);
  return done && amalgamate(&options->pair, options->output);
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

bool compare(const char *old_folder, const char *new_folder, const struct options *options) {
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

bool rewrite(const char *folder, const struct options *options) {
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
