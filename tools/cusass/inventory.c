/* `cusass list` and `cusass extract`. */
#include "buffer.h"
#include "selection.h"

#include <errno.h>
#include <stdlib.h>

typedef bool visit_function(const struct selection *selection, const struct image *image,
                            const struct cubin *cubin, void *state);

/* Visits each picked cubin, up to the first failure. */
static bool visit_cubins(const struct selection *selection, visit_function *visit, void *state) {
  bool done = true;
  bool found = false;
  for (size_t i = 0; done && i < selection->container.images.count; i++) {
    const struct image *image = &selection->container.images.items[i];
    struct unpacked unpacked;
    const char *fault = selection_open_image(selection, image, &unpacked);
    if (fault) {
      done = report_image(selection, image, fault);
    } else if (unpacked.cubin.kernels.count || !selection->options->kernels.count) {
      found = true;
      done = visit(selection, image, &unpacked.cubin, state);
    }
    image_close(&unpacked);
  }
  return done && (found || report_no_kernel(selection));
}

static bool list_cubin(const struct selection *selection, const struct image *image,
                       const struct cubin *cubin, void *output) {
  struct buffer text = {0};
  buffer_print(&text, "%s  %s%s  %zu bytes\n", image_name(selection, image).text,
               arch_name(cubin->arch).text, arch_set(cubin->arch) ? "" : " (not built in)",
               cubin->bytes.size);
  for (size_t i = 0; i < cubin->kernels.count; i++) {
    buffer_print(&text, "  %7zu instructions  ", cubin->kernels.items[i].count);
    buffer_name(&text, cubin->kernels.items[i].name);
    buffer_print(&text, "\n");
  }
  bool done = output_write(output, text.data, text.size);
  free(text.data);
  return done;
}

static bool extract_cubin(const struct selection *selection, const struct image *image,
                          const struct cubin *cubin, void *names) {
  const char *folder = selection->options->output;
  if (folder && mkdir(folder, 0777) && errno != EEXIST)
    return report_error(whole_file(folder), "%s", strerror(errno));
  struct buffer path = {0};
  buffer_print(&path, "%s%s%s", folder ? folder : "", folder ? "/" : "",
               image_name(selection, image).text);
  bool done = write_file(path.data, &selection->input, cubin->bytes.data, cubin->bytes.size);
  buffer_print(&path, "\n");
  done = done && output_write(names, path.data, path.size);
  free(path.data);
  return done;
}

static bool keep_cubin(const struct selection *selection, const struct image *image,
                       const struct cubin *cubin, void *state) {
  struct buffer *kept = state;
  if (kept->size)
    return report_image(selection, image,
                        "a second cubin, but standard output takes one; narrow the choice with "
                        "--arch and --kernel");
  buffer_add(kept, cubin->bytes.data, cubin->bytes.size);
  return true;
}

/* `visit` receives the output. */
static bool visit_into(const struct options *options, const char *path, visit_function *visit) {
  struct selection selection;
  if (!selection_open(&selection, options))
    return false;
  struct output output;
  bool done = output_open(&output, path, &selection.input) &&
              output_close(&output, visit_cubins(&selection, visit, &output));
  selection_close(&selection);
  return done;
}

bool command_list(const struct options *options) {
  return visit_into(options, options->output ? options->output : "-", list_cubin);
}

bool command_extract(const struct options *options) {
  if (!options->output || strcmp(options->output, "-") != 0)
    return visit_into(options, "-", extract_cubin);
  struct selection selection;
  if (!selection_open(&selection, options))
    return false;
  struct buffer cubin = {0};
  bool done = visit_cubins(&selection, keep_cubin, &cubin) &&
              write_file("-", &selection.input, cubin.data, cubin.size);
  free(cubin.data);
  selection_close(&selection);
  return done;
}
