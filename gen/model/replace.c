#include "replace.h"

#include "error.h"
#include "lib/base/file.h"
#include "memory.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *path_in(const char *folder, const char *name) {
  cusass_buffer path = {0};
  say(&path, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name);
  return path.data;
}

static bool system_error(const char *path) {
  return FAIL(whole_file(path), "%s", strerror(errno));
}

static bool make_folders(const char *folder) {
  char *path = path_in(folder, "");
  bool made = true;
  for (char *slash = path; made && (slash = strchr(slash + 1, '/')); *slash = '/') {
    struct stat status;
    *slash = '\0';
    made = !stat(path, &status) || !mkdir(path, 0777) || errno == EEXIST || system_error(path);
  }
  free(path);
  return made;
}

/* Does all that can fail for lack of space. */
static bool stage_file(const struct replacement *wanted, struct output_file *file,
                       cusass_report *errors) {
  if (!output_file_open(file, wanted->path, (struct output_options){0}, errors))
    return false;
  return (output_file_write(file, wanted->text->data, wanted->text->size) &&
          output_file_stage(file)) ||
         output_file_close(file, false, errors);
}

bool replace_files(const char *folder, const struct replacement *files, size_t count) {
  struct output_file *staged = allocate(count, sizeof *staged);
  cusass_report errors = {0};
  /* An interrupt waits the few milliseconds until the folder is whole again. */
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  signal(SIGXFSZ, SIG_IGN);
  sigprocmask(SIG_BLOCK, &all, &before);
  bool done = make_folders(folder);
  size_t ready = 0;
  for (; done && ready < count; ready += done)
    done = !files[ready].text || stage_file(&files[ready], &staged[ready], &errors);
  for (size_t i = 0; i < ready; i++) {
    if (files[i].text)
      done = output_file_close(&staged[i], done, &errors);
    else if (done && unlink(files[i].path))
      done = system_error(files[i].path);
  }
  sigprocmask(SIG_SETMASK, &before, NULL);
  print_messages(&errors, CUSASS_SEVERITY_ERROR);
  cusass_report_free(&errors);
  free(staged);
  return done;
}
