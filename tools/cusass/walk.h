/* Visits the cubins and kernels that --arch and --kernel pick in a file: a binary on all cores,
 * and a listing as it is read. */
#ifndef TOOL_WALK_H
#define TOOL_WALK_H

#include "files.h"
#include "pipeline.h"

/* An image of the binary, while it is open. */
struct unit {
  const cusass_binary *binary;
  const cusass_image *image;
  cusass_span bytes;     /* unpacked */
  cusass_cubin *cubin;   /* NULL for PTX */
  cusass_lines *lines;   /* with --lines, if the cubin has any */
  ARRAY(size_t) kernels; /* the indices of those that are picked */
  const char *fault;     /* why it has no kernels to visit, or NULL */
};

/* The instructions from `first` up to `end` of kernel `index`. */
struct excerpt {
  size_t index, first, end;
  const cusass_kernel_summary *summary;
};

/* A command fills in the first part. The functions run on any thread, and each may be NULL. */
struct walk {
  const struct options *options;
  struct output_file *output;
  void *state;
  bool cubins, ptx;    /* the kinds of image to visit */
  bool needs_set;      /* warn of architectures that are not built in, and pass over their code */
  bool needs_all_sets; /* that is an error */
  /* The text per instruction, or a like measure of the work. Kernels are cut into excerpts if
   * `splits_kernels` holds. */
  size_t line_bytes;
  bool splits_kernels;
  /* Visits an image before its kernels. With --kernel, one without a match is passed over. */
  void (*visit_image)(const struct walk *walk, const struct unit *unit, struct result *result);
  void (*visit_kernel)(const struct walk *walk, const struct unit *unit, struct excerpt excerpt,
                       struct result *result);
  /* Gets each picked kernel of a listing, with its control fields chosen, and must free it. */
  void (*take_kernel)(const struct walk *walk, cusass_kernel *kernel, const cusass_listed *listed);
  /* Gets the text in order, in place of `output`. */
  bool (*deliver)(const struct walk *walk, const cusass_buffer *text);
  /* Written before the first text, once the file has proved to hold code. */
  cusass_buffer heading;

  /* Kept up by the walk: */
  _Atomic bool matched;      /* some image has been visited */
  _Atomic size_t with_lines; /* cubins that have a line table */
};

/* These print their errors, and return whether there were none. */

bool walk_binary(struct walk *walk, const struct input_file *input, const cusass_binary *binary);
/* Reads the binary, and walks it. */
bool walk_input(struct walk *walk, const struct input_file *input);
bool walk_listing(struct walk *walk, const struct input_file *input);
/* Walks each argument, and complains if --kernel matched nothing in any. */
bool walk_arguments(struct walk *walk);
/* Complains if --kernel has matched nothing. */
bool walk_check_matched(const struct walk *walk);

/* Appends `{"file":..,"cubin":..,"arch":..,"kernel":..` with `demangled` for a C++ name. */
void open_kernel_object(const struct unit *unit, const char *name, cusass_buffer *text);

#endif
