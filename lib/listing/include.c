/* Reads included files from the disk. */
#include "cusass_listing.h"
#include "lib/base/buffer.h"
#include "lib/base/file.h"
#include "lib/base/report.h"

#include <errno.h>

enum { MAX_INCLUDED_BYTES = 1 << 27 };

bool cusass_include_from_disk(void *user, const char *from, const char *name, cusass_buffer *path,
                              cusass_buffer *text, cusass_location where, cusass_report *report) {
  const char *slash = from && *name != '/' ? strrchr(from, '/') : NULL;
  (void)user;
  if (slash)
    buffer_add(path, from, (size_t)(slash + 1 - from));
  /* A bare `-` would mean standard input. */
  buffer_print(path, !slash && !strcmp(name, "-") ? "./%s" : "%s", name);
  struct stat status;
  const char *fault = NULL;
  if (stat(buffer_string(path), &status))
    fault = errno == ENOENT ? "there is no such file" : "it cannot be reached";
  else if (!S_ISREG(status.st_mode))
    fault = "it is not a regular file";
  else if (status.st_size > MAX_INCLUDED_BYTES)
    fault = "it is larger than the limit of 128 MiB";
  struct input_file input;
  if (!fault && !input_file_open(&input, buffer_string(path), FILE_COPY, NULL))
    fault = "it cannot be read";
  if (fault)
    return REPORT_ERROR(report, where, "cannot include %s: %s", buffer_string(path), fault);
  buffer_add(text, input.bytes.data, input.bytes.size);
  input_file_close(&input);
  return true;
}
