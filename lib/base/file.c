#define _GNU_SOURCE /* NOLINT: for O_TMPFILE */
#include "file.h"

#include "buffer.h"
#include "report.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* docs/command-line.md states the first two. */
#define MAX_FILE_BYTES ((uint64_t)16 << 30)
enum { MAX_PIPED_BYTES = 1 << 30, CHUNK_BYTES = 1 << 16, MAX_LINKS = 40, MAX_NAME_TRIES = 1000 };

/* ---- Reading -------------------------------------------------------------------------------- */

/* The functions that return a string give the cause of a failure, or NULL. */

static const char *read_stream(struct input_file *input, int descriptor, size_t expected) {
  cusass_buffer all = {0};
  const char *fault = NULL;
  for (ssize_t size = 1; size && !fault;) {
    /* One byte more than a regular file has finds its end without growing the buffer. */
    size_t wanted = expected && all.size <= expected ? expected - all.size + 1 : CHUNK_BYTES;
    char *room = buffer_room(&all, wanted);
    size = room ? read(descriptor, room, wanted) : 0;
    if (size < 0)
      fault = errno == EINTR ? NULL : strerror(errno);
    else if (!room)
      fault = "out of memory";
    else
      buffer_keep(&all, room + size);
    if (all.size > expected + MAX_PIPED_BYTES)
      fault = "more than 1 GiB from a pipe; save it as a file";
  }
  input->bytes = buffer_span(&all);
  return fault;
}

static const char *read_or_map(struct input_file *input, int descriptor, uint64_t copy_up_to) {
  if (descriptor < 0 || fstat(descriptor, &input->status))
    return strerror(errno);
  uint64_t size = S_ISREG(input->status.st_mode) ? (uint64_t)input->status.st_size : 0;
  if (size > MAX_FILE_BYTES || size > SIZE_MAX / 2)
    return "the file is larger than the limit of 16 GiB";
  if (size <= copy_up_to || lseek(descriptor, 0, SEEK_CUR))
    return read_stream(input, descriptor, (size_t)size);
  void *data = mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (data == MAP_FAILED)
    return strerror(errno);
  input->bytes = (cusass_span){data, (size_t)size};
  input->mapped = true;
  return NULL;
}

bool input_file_open(struct input_file *input, const char *path, uint64_t copy_up_to,
                     cusass_report *report) {
  bool standard = !strcmp(path, "-");
  *input = (struct input_file){.name = standard ? "<stdin>" : path};
  int descriptor = standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
  const char *fault = read_or_map(input, descriptor, copy_up_to);
  if (!standard && descriptor >= 0)
    close(descriptor);
  if (!fault)
    return true;
  input_file_close(input);
  return REPORT_ERROR(report, whole_file(input->name), "%s", fault);
}

void input_file_release(const struct input_file *input, cusass_span part) {
  uintptr_t offset = (uintptr_t)part.data - (uintptr_t)input->bytes.data;
  if (!input->mapped || !part.size || offset >= input->bytes.size)
    return;
  size_t slack = offset % (size_t)sysconf(_SC_PAGESIZE);
  madvise((void *)(part.data - slack), part.size + slack, MADV_DONTNEED);
}

void input_file_close(struct input_file *input) {
  if (input->mapped)
    munmap((void *)input->bytes.data, input->bytes.size);
  else
    free((void *)input->bytes.data);
  input->bytes = (cusass_span){NULL, 0};
  input->mapped = false;
}

/* ---- Finding the destination ---------------------------------------------------------------- */

static bool note_failure(struct output_file *output) {
  if (!output->error)
    output->error = errno;
  return false;
}

/* The length of the path up to and with its last slash. */
static int folder_length(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? (int)(slash + 1 - path) : 0;
}

/* The open descriptor that a path names, or -1. */
static int named_descriptor(const char *path) {
  static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
  for (size_t i = 0; i < COUNT_OF(folders); i++) {
    size_t length = strlen(folders[i]);
    char *end = NULL;
    long number = strncmp(path, folders[i], length) ? -1 : strtol(path + length, &end, 10);
    if (number >= 0 && number <= INT_MAX && end > path + length && !*end)
      return (int)number;
  }
  return strcmp(path, "-") ? -1 : STDOUT_FILENO;
}

/* A link under /proc stands for a file that a process holds open, not for a path. */
static bool is_process_link(const struct stat *link) {
  struct stat proc;
  return S_ISLNK(link->st_mode) && !lstat("/proc/self", &proc) && proc.st_dev == link->st_dev;
}

/* Follows symbolic links in `path`, which has room for PATH_MAX bytes, and describes what is at
 * the end. Its mode is 0 if nothing is. Unlike realpath, this accepts a dangling link. */
static bool follow_links(char *path, struct stat *found) {
  for (unsigned links = 0; links < MAX_LINKS; links++) {
    *found = (struct stat){0};
    if (named_descriptor(path) >= 0)
      return !fstat(named_descriptor(path), found);
    if (lstat(path, found))
      return errno == ENOENT;
    if (!S_ISLNK(found->st_mode) || is_process_link(found))
      return true;
    char target[PATH_MAX] = "";
    if (readlink(path, target, sizeof target - 1) < 0)
      return false;
    const char *here = folder_length(path) ? "" : "./"; /* so that a target "-" is a file */
    int kept = *target == '/' ? 0 : folder_length(path);
    errno = ENAMETOOLONG;
    if (snprintf(path + kept, (size_t)(PATH_MAX - kept), "%s%s", *target == '/' ? "" : here,
                 target) >= PATH_MAX - kept)
      return false;
  }
  errno = ELOOP;
  return false;
}

/* ---- The unfinished file -------------------------------------------------------------------- */

static void block_signals(sigset_t *before) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, before);
}

/* Gives a hidden name beside the destination, where renaming is atomic: to the file that `source`
 * links to, or without one to a new file. Returns 0 or the new file's descriptor, or -1. */
static int claim_name(struct output_file *output, const char *source, mode_t mode) {
  for (unsigned try = 0; try < MAX_NAME_TRIES; try++) {
    cusass_buffer name = {0};
    buffer_print(&name, "%.*s.cusass-%ld-%lx-%u", folder_length(output->destination),
                 output->destination, (long)getpid(), (unsigned long)(uintptr_t)output, try);
    errno = ENOMEM;
    int result = name.failed ? -1
                 : source    ? linkat(AT_FDCWD, source, AT_FDCWD, name.data, AT_SYMLINK_FOLLOW)
                             : open(name.data, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (result >= 0) {
      output->temporary = name.data;
      return result;
    }
    cusass_buffer_free(&name);
    if (errno != EEXIST)
      break;
  }
  return -1;
}

static void drop_name(struct output_file *output, bool remove_file) {
  if (output->temporary && remove_file)
    unlink(output->temporary);
  free(output->temporary);
  output->temporary = NULL;
}

static int open_nameless(struct output_file *output) {
  char folder[PATH_MAX + 1];
  snprintf(folder, sizeof folder, "%.*s.", folder_length(output->destination), output->destination);
  int descriptor = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
  if (descriptor >= 0)
    return descriptor;
  /* Some file systems, NFS among them, can only make a file and then take its name away. */
  sigset_t before;
  block_signals(&before);
  descriptor = claim_name(output, NULL, 0666);
  drop_name(output, true);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return descriptor;
}

/* A file that has lost its name cannot get one again, so its bytes are copied. */
static void copy_to_named_file(struct output_file *output) {
  int nameless = output->descriptor;
  struct stat status = {0};
  output->descriptor = claim_name(output, NULL, 0600);
  if (output->descriptor < 0 || fstat(nameless, &status) ||
      fchmod(output->descriptor, status.st_mode & 0777))
    note_failure(output);
  char chunk[CHUNK_BYTES];
  ssize_t size = 1;
  for (off_t at = 0; size && !output->error; at += size) {
    size = pread(nameless, chunk, sizeof chunk, at);
    if (size < 0)
      note_failure(output);
    else
      output_file_write(output, chunk, (size_t)size);
  }
  close(nameless);
}

/* ---- Writing -------------------------------------------------------------------------------- */

static bool open_destination(struct output_file *output, const char *path, const struct stat *old,
                             mode_t mode) {
  if (named_descriptor(path) >= 0) {
    output->descriptor = fcntl(named_descriptor(path), F_DUPFD_CLOEXEC, 0);
  } else if (old->st_mode && !S_ISREG(old->st_mode)) {
    output->descriptor = open(path, O_WRONLY | O_CLOEXEC | (S_ISLNK(old->st_mode) ? O_APPEND : 0));
  } else if ((!old->st_mode || !access(path, W_OK)) && (output->destination = strdup(path))) {
    output->descriptor = open_nameless(output);
    mode = mode ? mode : old->st_mode;
    /* A file system without permissions refuses this, which does no harm. */
    if (mode && output->descriptor >= 0)
      fchmod(output->descriptor, mode & 0777);
  }
  return output->descriptor >= 0;
}

bool output_file_open(struct output_file *output, const char *path, struct output_options options,
                      cusass_report *report) {
  *output = (struct output_file){.name = strcmp(path, "-") ? path : "<stdout>", .descriptor = -1};
  char resolved[PATH_MAX];
  struct stat old;
  errno = ENAMETOOLONG;
  if (snprintf(resolved, sizeof resolved, "%s", path) < PATH_MAX && follow_links(resolved, &old)) {
    const struct input_file *input = options.protect;
    if (input && S_ISREG(old.st_mode) && old.st_dev == input->status.st_dev &&
        old.st_ino == input->status.st_ino)
      return REPORT_ERROR(report, whole_file(output->name),
                          "this is the input; name another output");
    if (open_destination(output, resolved, &old, options.mode))
      return true;
  }
  note_failure(output);
  return output_file_close(output, false, report);
}

bool output_file_write(struct output_file *output, const void *bytes, size_t size) {
  for (size_t done = 0; done < size && !output->error;) {
    ssize_t written = write(output->descriptor, (const char *)bytes + done, size - done);
    if (written >= 0)
      done += (size_t)written;
    else if (errno != EINTR)
      note_failure(output);
  }
  return !output->error;
}

static void close_descriptor(struct output_file *output) {
  if (output->descriptor >= 0 && close(output->descriptor))
    note_failure(output);
  output->descriptor = -1;
}

bool output_file_stage(struct output_file *output) {
  if (output->destination && output->descriptor >= 0 && !output->error) {
    char link[sizeof "/proc/self/fd/-2147483648"];
    snprintf(link, sizeof link, "/proc/self/fd/%d", output->descriptor);
    if (claim_name(output, link, 0) < 0)
      copy_to_named_file(output);
  }
  close_descriptor(output);
  return !output->error;
}

bool output_file_close(struct output_file *output, bool keep, cusass_report *report) {
  sigset_t before;
  block_signals(&before);
  keep = keep && output_file_stage(output);
  close_descriptor(output);
  if (keep && output->temporary && rename(output->temporary, output->destination))
    keep = note_failure(output);
  drop_name(output, !keep);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  free(output->destination);
  output->destination = NULL;
  return output->error
             ? REPORT_ERROR(report, whole_file(output->name), "%s", strerror(output->error))
             : keep;
}

bool output_file_save(const char *path, cusass_span bytes, struct output_options options,
                      cusass_report *report) {
  struct output_file output;
  return output_file_open(&output, path, options, report) &&
         output_file_close(&output, output_file_write(&output, bytes.data, bytes.size), report);
}
