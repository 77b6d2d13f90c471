#include "buffer.h"
#include "files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { READ_BYTES = 1 << 16 };

static const char *read_stream(struct input *input, int descriptor) {
  struct buffer all = {0};
  ssize_t size = 0;
  do {
    all.size += (size_t)size;
    size = read(descriptor, buffer_room(&all, READ_BYTES), READ_BYTES);
  } while (size > 0 && all.size + (size_t)size <= MAX_PIPED_BYTES);
  input->bytes = (struct span){(unsigned char *)all.data, all.size};
  if (size > 0)
    return "more than 1 GiB from a pipe; save it as a file";
  return size < 0 ? strerror(errno) : NULL;
}

static const char *read_all(struct input *input, int descriptor) {
  if (descriptor < 0 || fstat(descriptor, &input->identity))
    return strerror(errno);
  uint64_t size = (uint64_t)input->identity.st_size;
  if (size > MAX_FILE_BYTES || size > SIZE_MAX)
    return "the file is larger than the limit of 16 GiB";
  if (!S_ISREG(input->identity.st_mode) || !size || lseek(descriptor, 0, SEEK_CUR))
    return read_stream(input, descriptor);
  void *data = mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (data == MAP_FAILED)
    return strerror(errno);
  input->bytes = (struct span){data, (size_t)size};
  input->mapped = true;
  return NULL;
}

bool input_open(struct input *input, const char *path) {
  bool standard = !strcmp(path, "-");
  *input = (struct input){.name = standard ? "<stdin>" : path};
  int descriptor = standard ? STDIN_FILENO : open(path, O_RDONLY);
  const char *fault = read_all(input, descriptor);
  if (!standard && descriptor >= 0)
    close(descriptor);
  if (!fault)
    return true;
  input_close(input);
  return report_error(whole_file(input->name), "%s", fault);
}

void input_close(struct input *input) {
  if (input->mapped)
    munmap((void *)input->bytes.data, input->bytes.size);
  else
    free((void *)input->bytes.data);
  input->bytes = (struct span){NULL, 0};
}
