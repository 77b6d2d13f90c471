#include "replace.h"

#include "memory.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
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
  fprintf(stderr, "%s: error: %s\n", path, strerror(errno));
  return false;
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

static bool write_temporary(const char *folder, const struct replacement *wanted, char **out) {
  char *temporary = path_in(folder, ".cusass-XXXXXX");
  int descriptor = mkstemp(temporary);
  if (descriptor < 0) {
    system_error(wanted->path);
    free(temporary);
    return false;
  }
  *out = temporary;
  mode_t mask = umask(0);
  umask(mask);
  FILE *file = fdopen(descriptor, "wb");
  bool written = file && !fchmod(descriptor, 0666 & ~mask) &&
                 fwrite(wanted->text->data, 1, wanted->text->size, file) == wanted->text->size;
  written &= !(file ? fclose(file) : close(descriptor));
  return written || system_error(wanted->path);
}

bool replace_files(const char *folder, const struct replacement *files, size_t count) {
  char **temporaries = allocate(count, sizeof *temporaries);
  /* An interrupt waits the few milliseconds until the folder is whole again. */
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  signal(SIGXFSZ, SIG_IGN);
  sigprocmask(SIG_BLOCK, &all, &before);
  bool done = make_folders(folder);
  for (size_t i = 0; done && i < count; i++)
    done = !files[i].text || write_temporary(folder, &files[i], &temporaries[i]);
  for (size_t i = 0; i < count; i++) {
    if (done && (files[i].text ? rename(temporaries[i], files[i].path) : unlink(files[i].path)))
      done = system_error(files[i].path);
    if (!done && temporaries[i])
      unlink(temporaries[i]);
    free(temporaries[i]);
  }
  sigprocmask(SIG_SETMASK, &before, NULL);
  free((void *)temporaries);
  return done;
}
