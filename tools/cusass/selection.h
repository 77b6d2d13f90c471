/* The cubins and kernels of a file that --arch and --kernel pick. */
#ifndef TOOL_SELECTION_H
#define TOOL_SELECTION_H

#include "container.h"
#include "files.h"
#include "options.h"

struct selection {
  const struct options *options;
  struct input input;
  struct container container; /* of the picked architectures only */
};

/* Reports a failure, and then needs no closing. */
bool selection_open(struct selection *selection, const struct options *options);
void selection_close(struct selection *selection);

/* image_open, keeping only the picked kernels. */
const char *selection_open_image(const struct selection *selection, const struct image *image,
                                 struct unpacked *unpacked);

/* libfoo.12.sm_90.cubin: safe as a file name, and bare in a listing. */
struct image_name {
  char text[128];
};

struct image_name image_name(const struct selection *selection, const struct image *image);

/* These report, and return false. */
bool report_image(const struct selection *selection, const struct image *image, const char *fault);
bool report_no_kernel(const struct selection *selection);

#endif
