#include "selection.h"

#include "buffer.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_STEM = 80, MAX_NAMED_ARCHS = 32 };

static bool picks_arch(const struct options *options, struct arch arch) {
  for (size_t i = 0; i < options->archs.count; i++)
    if (options->archs.items[i] == arch.sm)
      return true;
  return !options->archs.count;
}

static bool picks_kernel(const struct options *options, const char *name) {
  for (size_t i = 0; i < options->kernels.count; i++)
    if (!strcmp(options->kernels.items[i], name) || !fnmatch(options->kernels.items[i], name, 0))
      return true;
  return !options->kernels.count;
}

static bool report_other_archs(const struct selection *selection) {
  struct buffer names = {0};
  for (size_t i = 0, named = 0; i < selection->container.images.count && named < MAX_NAMED_ARCHS;
       i++) {
    char item[sizeof(struct arch_name) + 2];
    snprintf(item, sizeof item, " %s,", arch_name(selection->container.images.items[i].arch).text);
    if (!strstr(buffer_string(&names), item)) {
      buffer_print(&names, "%s", item);
      named++;
    }
  }
  report_error(whole_file(selection->input.name), "no cubin matches --arch; the file has%.*s",
               (int)names.size - 1, names.data);
  free(names.data);
  return false;
}

static bool pick_images(struct selection *selection) {
  struct container *container = &selection->container;
  struct place place = whole_file(selection->input.name);
  const char *fault = container_scan(container, selection->input.bytes);
  if (fault)
    return report_error(place, "%s", fault);
  if (!container->images.count)
    return report_error(place, container->has_other_code
                                   ? "the file holds only PTX or other intermediate code; compile "
                                     "it for an sm_ target"
                                   : "the file holds no GPU code");
  size_t kept = 0;
  for (size_t i = 0; i < container->images.count; i++)
    if (picks_arch(selection->options, container->images.items[i].arch))
      container->images.items[kept++] = container->images.items[i];
  if (!kept)
    return report_other_archs(selection);
  container->images.count = kept;
  return true;
}

bool selection_open(struct selection *selection, const struct options *options) {
  *selection = (struct selection){.options = options};
  if (!input_open(&selection->input, options->argument))
    return false;
  if (options->set || pick_images(selection))
    return true;
  selection_close(selection);
  return false;
}

void selection_close(struct selection *selection) {
  free(selection->container.images.items);
  input_close(&selection->input);
}

const char *selection_open_image(const struct selection *selection, const struct image *image,
                                 struct unpacked *unpacked) {
  const char *fault = image_open(image, unpacked);
  struct cubin *cubin = &unpacked->cubin;
  if (!fault && cubin->arch.sm != image->arch.sm)
    fault = "the cubin and its fatbin entry name different architectures";
  size_t kept = 0;
  for (size_t i = 0; !fault && i < cubin->kernels.count; i++)
    if (picks_kernel(selection->options, cubin->kernels.items[i].name))
      cubin->kernels.items[kept++] = cubin->kernels.items[i];
  cubin->kernels.count = kept;
  return fault;
}

struct image_name image_name(const struct selection *selection, const struct image *image) {
  const char *path = selection->options->argument;
  const char *slash = strrchr(path, '/');
  const char *base = !strcmp(path, "-") ? "stdin" : slash ? slash + 1 : path;
  base += strspn(base, ".");
  struct image_name name;
  size_t size = 0;
  for (; base[size] && base[size] != '.' && size < MAX_STEM; size++) {
    name.text[size] = base[size];
    if (!is_name_character(base[size]) || base[size] == '$')
      name.text[size] = '_';
  }
  snprintf(name.text + size, sizeof name.text - size, ".%zu.%s.cubin",
           image->number ? image->number : 1, arch_name(image->arch).text);
  return name;
}

bool report_image(const struct selection *selection, const struct image *image, const char *fault) {
  return report_error(whole_file(selection->input.name), "%s: %s",
                      image_name(selection, image).text, fault);
}

bool report_no_kernel(const struct selection *selection) {
  return report_error(whole_file(selection->input.name),
                      "no kernel matches --kernel; `cusass list` shows the names, and '*part*' "
                      "matches a part of one");
}
