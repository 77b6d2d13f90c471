/* Opening a binary, and finding its images. */
#include "binary.h"

#include "archive.h"
#include "cusass_cubin.h"
#include "fatbin.h"
#include "host.h"

#include <elf.h>
#include <stdlib.h>

enum { COPIED_BYTES = 32 << 20, MAX_STEM = 80 };

static bool is_thin_archive(cusass_span bytes) {
  return starts_with(bytes, "!<thin>\n");
}

bool cusass_is_binary(cusass_span bytes) {
  return starts_with(bytes, ELFMAG) || is_fatbin(bytes) || is_archive(bytes) ||
         is_thin_archive(bytes);
}

const char *binary_add_image(cusass_binary *binary, cusass_image image, struct entry entry) {
  return RESERVE(binary->images, binary->images.count + 1) &&
                 APPEND(binary->storage->entries, entry) && APPEND(binary->images, image)
             ? NULL
             : NO_MEMORY;
}

/* The cause of a failure lies in `cause`. */
static const char *read_arch(cusass_span bytes, cusass_arch *arch, cusass_buffer *cause) {
  cusass_report report = {0};
  cusass_cubin *cubin = cusass_cubin_open(bytes, NULL, cusass_find_set, &report);
  if (cubin) {
    *arch = cusass_cubin_arch(cubin);
    cusass_cubin_close(cubin);
  } else {
    buffer_print(cause, "%s", cusass_report_error(&report));
  }
  cusass_report_free(&report);
  return cubin ? NULL : cause->failed ? NO_MEMORY : cause->data;
}

static const char *scan_cubin(cusass_binary *binary, cusass_span bytes) {
  struct bundle bundle = {
      .size = bytes.size, .first_image = binary->images.count, .image_count = 1};
  cusass_image image = {.kind = CUSASS_IMAGE_CUBIN, .size = bytes.size, .stored = bytes};
  /* A failed scan makes no names, so their buffer can hold the cause. */
  const char *fault = read_arch(bytes, &image.arch, &binary->storage->names);
  if (fault)
    return fault;
  if (!APPEND(binary->storage->bundles, bundle))
    return NO_MEMORY;
  return binary_add_image(binary, image, (struct entry){.payload = bytes});
}

const char *binary_scan_member(cusass_binary *binary, cusass_span bytes) {
  struct cusass_binary_storage *storage = binary->storage;
  struct member member = {.bytes = bytes, .first_bundle = storage->bundles.count};
  const char *fault = NULL;
  if (cusass_is_cubin(bytes)) {
    member.kind = CUSASS_BINARY_CUBIN;
    fault = scan_cubin(binary, bytes);
  } else if (is_fatbin(bytes)) {
    member.kind = CUSASS_BINARY_FATBIN;
    fault = fatbin_scan(binary, bytes);
  } else if (starts_with(bytes, ELFMAG)) {
    fault = host_scan(binary, &member);
  } else {
    return NULL;
  }
  member.bundle_count = storage->bundles.count - member.first_bundle;
  return fault || APPEND(storage->members, member) ? fault : NO_MEMORY;
}

static const char *scan(cusass_binary *binary) {
  if (is_thin_archive(binary->bytes))
    return "a thin archive holds no code; name its members";
  if (!cusass_is_binary(binary->bytes))
    return "not a cubin, a fatbin, or an ELF object, archive, program or library";
  binary->kind = CUSASS_BINARY_ARCHIVE;
  if (is_archive(binary->bytes))
    return archive_scan(binary);
  const char *fault = binary_scan_member(binary, binary->bytes);
  if (binary->storage->members.count)
    binary->kind = binary->storage->members.items[0].kind;
  return fault;
}

/* The file's name up to its first dot, in characters that need no quotes anywhere. */
static void find_stem(const char *path, char stem[MAX_STEM + 1]) {
  const char *slash = strrchr(path, '/');
  const char *base = !strcmp(path, "<stdin>") ? "stdin" : slash ? slash + 1 : path;
  base += strspn(base, ".");
  size_t size = 0;
  for (; base[size] && base[size] != '.' && size < MAX_STEM; size++)
    stem[size] = (char)(is_name_character(base[size]) && base[size] != '$' ? base[size] : '_');
  stem[size] = '\0';
}

/* The names are cuobjdump's, which leave out the `f` of sm_100f. */
static bool name_images(cusass_binary *binary, const char *name) {
  static const char *const extensions[] = {
      [CUSASS_IMAGE_CUBIN] = "cubin", [CUSASS_IMAGE_PTX] = "ptx", [CUSASS_IMAGE_OTHER] = "ir"};
  cusass_buffer *names = &binary->storage->names;
  size_t numbers[COUNT_OF(extensions)] = {0};
  char stem[MAX_STEM + 1];
  find_stem(name, stem);
  buffer_add(names, name, strlen(name) + 1);
  for (size_t i = 0; i < binary->images.count; i++) {
    cusass_image *image = &binary->images.items[i];
    image->number = ++numbers[image->kind];
    buffer_print(names, "%s.%zu.sm_%u%s.%s%c", stem, image->number, image->arch.sm,
                 image->arch.variant == 'a' ? "a" : "", extensions[image->kind], '\0');
  }
  if (names->failed)
    return false;
  const char *next = binary->name = names->data;
  for (size_t i = 0; i < binary->images.count; i++)
    binary->images.items[i].name = next += strlen(next) + 1;
  return true;
}

cusass_binary *cusass_binary_read(cusass_span bytes, const char *name, cusass_report *report) {
  name = name ? name : "memory";
  cusass_binary *binary = calloc(1, sizeof *binary);
  const char *fault = NO_MEMORY;
  if (binary && (binary->storage = calloc(1, sizeof *binary->storage))) {
    binary->bytes = bytes;
    fault = scan(binary);
  }
  if (!fault && name_images(binary, name))
    return binary;
  (void)REPORT_ERROR(report, whole_file(name), "%s", fault ? fault : NO_MEMORY);
  cusass_binary_free(binary);
  return NULL;
}

cusass_binary *cusass_binary_open(const char *path, cusass_report *report) {
  struct input_file file;
  if (!input_file_open(&file, path, COPIED_BYTES, report))
    return NULL;
  cusass_binary *binary = cusass_binary_read(file.bytes, file.name, report);
  if (!binary) {
    input_file_close(&file);
    return NULL;
  }
  file.name = binary->name;
  binary->storage->file = file;
  input_file_release(&file, file.bytes);
  return binary;
}

void cusass_binary_free(cusass_binary *binary) {
  if (!binary)
    return;
  struct cusass_binary_storage *storage = binary->storage;
  if (storage) {
    for (size_t i = 0; i < storage->entries.count; i++)
      cusass_buffer_free(&storage->entries.items[i].replacement);
    free(storage->entries.items);
    free(storage->bundles.items);
    free(storage->members.items);
    cusass_buffer_free(&storage->names);
    input_file_close(&storage->file);
    free(storage);
  }
  free(binary->images.items);
  free(binary);
}

bool cusass_binary_run(const cusass_binary *binary, size_t count, cusass_task *task, void *state) {
  if (binary->workers && count > 1)
    return binary->workers->run(binary->workers->user, count, task, state);
  for (size_t i = 0; i < count; i++)
    if (!task(state, i))
      return false;
  return true;
}

static bool check_replacement(const cusass_binary *binary, const cusass_image *image,
                              cusass_span cubin, cusass_report *report) {
  cusass_buffer cause = {0};
  cusass_arch arch = {0};
  const char *fault = cubin.size > MAX_IMAGE_BYTES ? "it is larger than the limit of 512 MiB"
                                                   : read_arch(cubin, &arch, &cause);
  /* The `f` of sm_100f stands only in the fatbin, so a cubin need not have it. */
  if (!fault &&
      (arch.sm != image->arch.sm || (arch.variant == 'a' && image->arch.variant != 'a'))) {
    buffer_print(&cause, "it is for %s", cusass_arch_name(arch).text);
    fault = buffer_string(&cause);
  }
  bool suits = !fault || REPORT_ERROR(report, whole_file(binary->name),
                                      "%s cannot take this cubin: %s", image->name, fault);
  cusass_buffer_free(&cause);
  return suits;
}

bool binary_take_cubin(cusass_binary *binary, size_t index, cusass_buffer *bytes,
                       cusass_report *report) {
  cusass_span cubin = buffer_span(bytes);
  if (index >= binary->images.count || binary->images.items[index].kind != CUSASS_IMAGE_CUBIN)
    return REPORT_ERROR(report, whole_file(binary->name), "image %zu is no cubin", index);
  const cusass_image *image = &binary->images.items[index];
  if (!check_replacement(binary, image, cubin, report))
    return false;
  cusass_buffer *replacement = &binary->storage->entries.items[index].replacement;
  cusass_buffer memory = {0};
  cusass_span original;
  cusass_buffer_free(replacement);
  *replacement = (cusass_buffer){0};
  if (!cubin.data || cubin.size != image->size ||
      !cusass_binary_unpack(binary, index, &memory, &original, NULL) ||
      memcmp(cubin.data, original.data, cubin.size) != 0) {
    *replacement = *bytes;
    *bytes = (cusass_buffer){0};
  }
  cusass_buffer_free(&memory);
  return true;
}

bool cusass_binary_replace(cusass_binary *binary, size_t index, cusass_span cubin,
                           cusass_report *report) {
  cusass_buffer copy = {0};
  if (cubin.size)
    buffer_add(&copy, cubin.data, cubin.size);
  bool done =
      copy.failed ? report_no_memory(report) : binary_take_cubin(binary, index, &copy, report);
  cusass_buffer_free(&copy);
  return done;
}
