/* Whole input files, and output files that appear complete or not at all. This part needs POSIX. */
#ifndef LIB_BASE_FILE_H
#define LIB_BASE_FILE_H

#include "cusass_base.h"

#include <sys/stat.h>

/* ---- Reading -------------------------------------------------------------------------------- */

struct input_file {
  const char *name; /* for messages; it points into the caller's path */
  cusass_span bytes;
  struct stat status;
  bool mapped;
};

/* Values for `copy_up_to`. A mapped file costs no copy, but reading it raises SIGBUS if another
 * process cuts it short; a program that maps files should turn that signal into a message. */
#define FILE_MAP ((uint64_t)0)
#define FILE_COPY UINT64_MAX

/* Copies a file of up to `copy_up_to` bytes into memory, and maps a larger one. The path "-" is
 * standard input. A NUL follows copied bytes. After a failure there is nothing to close. */
bool input_file_open(struct input_file *input, const char *path, uint64_t copy_up_to,
                     cusass_report *report);
/* Lets the system drop the pages of a part that has been read. The part stays readable. */
void input_file_release(const struct input_file *input, cusass_span part);
void input_file_close(struct input_file *input);

/* ---- Writing -------------------------------------------------------------------------------- */

/* The new file has no name until it is complete, so a signal leaves nothing to clean up. Streams,
 * devices and paths such as /dev/fd/3 are written directly. A symbolic link stays, and its target
 * is written. */
struct output_file {
  const char *name; /* for messages; it points into the caller's path */
  int descriptor;
  int error;         /* the errno of the first failure, which output_file_close reports */
  char *destination; /* NULL when writing directly */
  char *temporary;   /* the name that output_file_stage gave it */
};

struct output_options {
  mode_t mode; /* 0 keeps the permissions of the old file, or takes the default for a new one */
  const struct input_file *protect; /* refuse to overwrite this file; may be NULL */
};

/* The path "-" is standard output. After a failure there is nothing to close. */
bool output_file_open(struct output_file *output, const char *path, struct output_options options,
                      cusass_report *report);
bool output_file_write(struct output_file *output, const void *bytes, size_t size);
/* For changing several files together: does all that may fail for lack of space, and frees the
 * descriptor. The file then has a hidden name, so block signals until output_file_close. */
bool output_file_stage(struct output_file *output);
/* Puts the file in place if `keep` holds and nothing failed, and returns whether it did. */
bool output_file_close(struct output_file *output, bool keep, cusass_report *report);

/* Opens, writes and closes. */
bool output_file_save(const char *path, cusass_span bytes, struct output_options options,
                      cusass_report *report);

#endif
