#include "buffer.h"
#include "files.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The unfinished file, where a signal handler and exit() can find it. */
static char *_Atomic temporary;

static void remove_temporary(void) {
  char *path = temporary;
  if (path)
    unlink(path);
}

static void end_by_signal(int number) {
  remove_temporary();
  raise(number);
}

/* Returns the signals that it watches. */
static sigset_t watch_for_early_ends(void) {
  static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGBUS, SIGXCPU, SIGXFSZ};
  static bool registered;
  sigset_t watched;
  sigemptyset(&watched);
  for (size_t i = 0; i < LENGTH_OF(fatal); i++) {
    struct sigaction action;
    sigaction(fatal[i], NULL, &action);
    if (action.sa_handler == SIG_IGN)
      continue;
    action.sa_handler = end_by_signal;
    action.sa_flags = (int)SA_RESETHAND;
    sigaction(fatal[i], &action, NULL);
    sigaddset(&watched, fatal[i]);
  }
  registered = registered || !atexit(remove_temporary);
  return watched;
}

static bool fail(struct output *output) {
  if (!output->failed)
    report_error(whole_file(output->name), "%s", strerror(errno));
  output->failed = true;
  return false;
}

static mode_t new_file_mode(void) {
  mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

/* Beside the destination, so that renaming it is atomic. */
static bool open_temporary(struct output *output, mode_t mode) {
  const char *slash = strrchr(output->destination, '/');
  struct buffer path = {0};
  buffer_print(&path, "%.*s.cusass-XXXXXX", slash ? (int)(slash + 1 - output->destination) : 0,
               output->destination);
  sigset_t watched = watch_for_early_ends();
  sigset_t before;
  sigprocmask(SIG_BLOCK, &watched, &before);
  output->descriptor = mkstemp(path.data);
  if (output->descriptor < 0) {
    fail(output);
    free(path.data);
    free(output->destination);
  } else {
    temporary = path.data;
    fchmod(output->descriptor, mode);
  }
  sigprocmask(SIG_SETMASK, &before, NULL);
  return !output->failed;
}

static bool same_file(const struct stat *a, const struct stat *b) {
  return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool output_open(struct output *output, const char *path, const struct input *source) {
  bool standard = !strcmp(path, "-") || !strcmp(path, "/dev/stdout");
  *output = (struct output){.name = standard ? "<stdout>" : path, .descriptor = STDOUT_FILENO};
  struct stat old;
  bool exists = !(standard ? fstat(STDOUT_FILENO, &old) : stat(path, &old));
  if (exists && source && S_ISREG(old.st_mode) && same_file(&old, &source->identity))
    return report_error(whole_file(output->name), "this is the input; name another output");
  if (standard)
    return true;
  if (exists && !S_ISREG(old.st_mode)) {
    output->descriptor = open(path, O_WRONLY);
    return output->descriptor >= 0 || fail(output);
  }
  if (exists && access(path, W_OK))
    return fail(output);
  /* A symbolic link stays, and its target is replaced. */
  output->destination = exists ? realpath(path, NULL) : strdup(path);
  if (!output->destination)
    return fail(output);
  return open_temporary(output, exists ? old.st_mode & 0777 : new_file_mode());
}

bool output_write(struct output *output, const void *bytes, size_t size) {
  for (size_t done = 0; done < size && !output->failed;) {
    ssize_t written = write(output->descriptor, (const char *)bytes + done, size - done);
    if (written < 0)
      return fail(output);
    done += (size_t)written;
  }
  return !output->failed;
}

bool output_close(struct output *output, bool keep) {
  if (close(output->descriptor))
    fail(output);
  keep = keep && !output->failed;
  if (!output->destination)
    return keep;
  char *path = temporary;
  if (keep && rename(path, output->destination))
    keep = fail(output);
  if (!keep)
    unlink(path);
  temporary = NULL;
  free(path);
  free(output->destination);
  return keep;
}

bool write_file(const char *path, const struct input *source, const void *bytes, size_t size) {
  struct output output;
  return output_open(&output, path, source) &&
         output_close(&output, output_write(&output, bytes, size));
}
