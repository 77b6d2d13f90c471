/* `cusass extract`. */
#include "console.h"
#include "walk.h"

#include <errno.h>

static void write_image(const struct walk *walk, const struct unit *unit, struct result *result) {
  const char *folder = walk->options->output;
  if (unit->fault)
    return;
  if (folder && mkdir(folder, 0777) && errno != EEXIST) {
    (void)REPORT_ERROR(&result->report, whole_file(folder), "%s", strerror(errno));
    return;
  }
  cusass_buffer path = {0};
  buffer_print(&path, "%s%s%s", folder ? folder : "", folder ? "/" : "", unit->image->name);
  need_memory(!path.failed);
  if (output_file_save(path.data, unit->bytes, (struct output_options){.protect = walk->state},
                       &result->report))
    buffer_print(&result->text, "%s\n", path.data);
  cusass_buffer_free(&path);
}

static void copy_image(const struct walk *walk, const struct unit *unit, struct result *result) {
  (void)walk;
  if (!unit->fault)
    buffer_add(&result->text, unit->bytes.data, unit->bytes.size);
}

/* Standard output gets nothing until it is certain that there is no second cubin. */
static bool keep_only_cubin(const struct walk *walk, const cusass_buffer *bytes) {
  cusass_buffer *kept = walk->state;
  if (kept->size && bytes->size)
    return complain(walk->options->arguments.items[0],
                    "there is a second cubin, but standard output takes one; narrow the choice "
                    "with --arch and --kernel");
  need_memory(!bytes->failed);
  buffer_add(kept, bytes->data, bytes->size);
  return true;
}

int command_extract(const struct options *options) {
  struct input_file input;
  if (!open_input(&input, options->arguments.items[0]))
    return EXIT_FAILURE;
  struct options to_standard_output = *options;
  to_standard_output.output = NULL;
  struct output_file output;
  cusass_buffer kept = {0};
  struct walk walk = {.options = options,
                      .output = &output,
                      .state = &input,
                      .cubins = !options->ptx,
                      .ptx = options->ptx,
                      .visit_image = write_image};
  if (options->output && !strcmp(options->output, "-")) {
    walk.state = &kept;
    walk.visit_image = copy_image;
    walk.deliver = options->ptx ? NULL : keep_only_cubin;
  }
  bool done = open_output(&output, &to_standard_output) &&
              close_output(&output, walk_input(&walk, &input) && walk_check_matched(&walk) &&
                                        write_output(&output, &kept));
  cusass_buffer_free(&kept);
  close_input(&input);
  return exit_status(done);
}
