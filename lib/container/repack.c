/* Writing a binary back. The new file is the old one with a few splices, so that a large library
 * is never held in memory twice. */
#include "archive.h"
#include "fatbin.h"
#include "host.h"

#include <stdlib.h>

enum { COPY_BYTES = 4 << 20, MAX_NAMED_ARCHS = 32 };

void splice_add(struct splices *splices, size_t offset, size_t size, cusass_buffer bytes) {
  bool matters = size || bytes.size;
  if (bytes.failed || !matters ||
      !APPEND(splices->list, (struct splice){offset, size, bytes, false})) {
    splices->failed |= bytes.failed || matters;
    cusass_buffer_free(&bytes);
  }
}

static const cusass_image *first_replaced(const cusass_binary *binary,
                                          const struct bundle *bundle) {
  for (size_t i = bundle->first_image; i < bundle->first_image + bundle->image_count; i++)
    if (binary->storage->entries.items[i].replacement.size)
      return &binary->images.items[i];
  return NULL;
}

/* ---- Notes on the code that was not replaced ------------------------------------------------ */

struct arch_list {
  cusass_arch items[MAX_NAMED_ARCHS];
  size_t count;
};

/* The images of one fatbin come from one source file, so each of them has the same kernels. */
static void gather_stale(const cusass_binary *binary, const struct bundle *bundle,
                         cusass_image_kind kind, struct arch_list *stale) {
  for (size_t i = bundle->first_image; i < bundle->first_image + bundle->image_count; i++) {
    const cusass_image *image = &binary->images.items[i];
    bool skip = image->kind != kind || binary->storage->entries.items[i].replacement.size;
    for (size_t k = 0; !skip && k < stale->count; k++)
      skip = stale->items[k].sm == image->arch.sm && stale->items[k].variant == image->arch.variant;
    if (!skip && stale->count < MAX_NAMED_ARCHS)
      stale->items[stale->count++] = image->arch;
  }
}

static void note_stale(const cusass_binary *binary, cusass_image_kind kind, const char *what,
                       const char *consequence, cusass_report *report) {
  struct arch_list stale = {0};
  for (size_t i = 0; i < binary->storage->bundles.count; i++)
    if (binary->images.items && first_replaced(binary, &binary->storage->bundles.items[i]))
      gather_stale(binary, &binary->storage->bundles.items[i], kind, &stale);
  cusass_buffer names = {0};
  for (size_t i = 0; i < stale.count; i++)
    buffer_print(&names, "%s%s", i ? ", " : "", cusass_arch_name(stale.items[i]).text);
  if (stale.count)
    REPORT_NOTE(report, whole_file(binary->name), "the old code is still in the %s for %s; %s",
                what, buffer_string(&names), consequence);
  cusass_buffer_free(&names);
}

/* ---- Planning the splices ------------------------------------------------------------------- */

/* A bundle with a replaced cubin. */
struct new_bundle {
  const struct member *member;
  const struct bundle *old;
  size_t old_size; /* with the padding that it may use */
  cusass_buffer bytes;
  cusass_report report;
};

struct rebuilding {
  const cusass_binary *binary;
  ARRAY(struct new_bundle) bundles;
};

/* A failure only goes to the bundle's report, so that one run tells of all that do not fit. */
static bool rebuild_bundle(void *state, size_t index) {
  const struct rebuilding *rebuilding = state;
  const cusass_binary *binary = rebuilding->binary;
  struct new_bundle *bundle = &rebuilding->bundles.items[index];
  const struct member *member = bundle->member;
  bundle->old_size = bundle->old->size;
  if (member->kind == CUSASS_BINARY_CUBIN)
    return true;
  /* A host file's code points at the start of each fatbin, so only the last could grow. */
  const struct bundle *last =
      &binary->storage->bundles.items[member->first_bundle + member->bundle_count - 1];
  bool stands_alone = member->kind == CUSASS_BINARY_FATBIN;
  bool can_grow = stands_alone || (bundle->old == last && host_can_grow(member));
  bundle->old_size += stands_alone ? 0 : bundle->old->padding;
  size_t room = can_grow ? SIZE_MAX : bundle->old_size;
  if (fatbin_rebuild(binary, bundle->old, room, &bundle->bytes, &bundle->report) &&
      bundle->bytes.size > room)
    (void)REPORT_ERROR(&bundle->report, whole_file(binary->name),
                       "%s does not fit: even at the best compression its fatbin is %zu bytes too "
                       "large, and the %zu bytes that it has here cannot grow; edit the object "
                       "and link again, or load the cubin by itself",
                       first_replaced(binary, bundle->old)->name, bundle->bytes.size - room, room);
  return true;
}

/* Adds the splices of one bundle, and what they add to `*size`. */
static bool plan_bundle(const cusass_binary *binary, struct new_bundle *bundle, size_t *size,
                        struct splices *splices, cusass_report *report) {
  const struct member *member = bundle->member;
  bool done = !bundle->report.errors;
  report_move(report, &bundle->report);
  if (member->kind == CUSASS_BINARY_CUBIN) {
    const struct entry *entry = &binary->storage->entries.items[bundle->old->first_image];
    *size = entry->replacement.size;
    splices->failed |=
        !APPEND(splices->list, (struct splice){offset_in(binary, entry->payload.data),
                                               bundle->old_size, entry->replacement, true});
    return true;
  }
  if (member->kind == CUSASS_BINARY_FATBIN) {
    *size += bundle->bytes.size - bundle->old_size;
  } else if (bundle->bytes.size <= bundle->old_size) {
    buffer_resize(&bundle->bytes, bundle->old_size);
  } else if (done) {
    *size += host_grow(binary, member, bundle->bytes.size - bundle->old_size, splices);
  }
  splice_add(splices, offset_in(binary, bundle->old->header.data), bundle->old_size, bundle->bytes);
  return done;
}

/* `sizes` gets the new size of each member. */
static bool plan_bundles(const cusass_binary *binary, size_t *sizes, struct splices *splices,
                         cusass_report *report) {
  const struct cusass_binary_storage *storage = binary->storage;
  struct rebuilding rebuilding = {.binary = binary};
  bool done = true;
  for (size_t m = 0; m < storage->members.count; m++) {
    const struct member *member = &storage->members.items[m];
    sizes[m] = member->bytes.size;
    for (size_t b = member->first_bundle; b < member->first_bundle + member->bundle_count; b++)
      if (done && first_replaced(binary, &storage->bundles.items[b]))
        done = APPEND(rebuilding.bundles,
                      (struct new_bundle){.member = member, .old = &storage->bundles.items[b]});
  }
  if (!done || !cusass_binary_run(binary, rebuilding.bundles.count, rebuild_bundle, &rebuilding)) {
    free(rebuilding.bundles.items);
    return report_no_memory(report);
  }
  for (size_t i = 0; i < rebuilding.bundles.count; i++) {
    struct new_bundle *bundle = &rebuilding.bundles.items[i];
    done &= plan_bundle(binary, bundle, &sizes[bundle->member - storage->members.items], splices,
                        report);
  }
  free(rebuilding.bundles.items);
  return done;
}

/* An insertion comes before a replacement at the same offset. */
static int compare_splices(const void *left, const void *right) {
  const struct splice *a = left;
  const struct splice *b = right;
  if (a->offset != b->offset)
    return a->offset < b->offset ? -1 : 1;
  return (a->size > b->size) - (a->size < b->size);
}

/* In a damaged file, headers may lie inside a fatbin or outside the file. */
static const char *order_splices(const cusass_binary *binary, struct splices *splices) {
  if (splices->list.count)
    qsort(splices->list.items, splices->list.count, sizeof *splices->list.items, compare_splices);
  size_t end = 0;
  for (size_t i = 0; i < splices->list.count; i++) {
    const struct splice *splice = &splices->list.items[i];
    if (splice->offset < end || !span_holds(binary->bytes, splice->offset, splice->size))
      return "the file is damaged: its headers and its fatbins overlap";
    end = splice->offset + splice->size;
  }
  return splices->failed ? NO_MEMORY : NULL;
}

static bool plan(const cusass_binary *binary, struct splices *splices, cusass_report *report) {
  const struct cusass_binary_storage *storage = binary->storage;
  size_t *sizes = calloc(storage->members.count + 1, sizeof *sizes);
  if (!sizes)
    return report_no_memory(report);
  bool done = plan_bundles(binary, sizes, splices, report);
  const char *fault = NULL;
  if (done && binary->kind == CUSASS_BINARY_ARCHIVE)
    fault = archive_resize(binary, sizes, splices);
  free(sizes);
  if (!done)
    return false;
  fault = fault ? fault : order_splices(binary, splices);
  if (fault)
    return REPORT_ERROR(report, whole_file(binary->name), "%s", fault);
  note_stale(binary, CUSASS_IMAGE_CUBIN, "cubins", "other GPUs run those", report);
  note_stale(binary, CUSASS_IMAGE_PTX, "PTX",
             "the driver compiles that when no cubin suits the GPU", report);
  note_stale(binary, CUSASS_IMAGE_OTHER, "intermediate code", "link-time optimization uses that",
             report);
  return true;
}

/* ---- Writing -------------------------------------------------------------------------------- */

typedef bool sink(void *state, const void *bytes, size_t size);

static bool write_spliced(const cusass_binary *binary, const struct splices *splices, sink *write,
                          void *state) {
  bool done = true;
  size_t at = 0;
  for (size_t i = 0; done && i <= splices->list.count; i++) {
    struct splice next = i < splices->list.count ? splices->list.items[i]
                                                 : (struct splice){.offset = binary->bytes.size};
    while (done && at < next.offset) {
      size_t size = next.offset - at < COPY_BYTES ? next.offset - at : COPY_BYTES;
      done = write(state, binary->bytes.data + at, size);
      input_file_release(&binary->storage->file, span_part(binary->bytes, at, size));
      at += size;
    }
    done = done && write(state, next.bytes.data, next.bytes.size);
    at += next.size;
  }
  return done;
}

static void free_splices(struct splices *splices) {
  for (size_t i = 0; i < splices->list.count; i++)
    if (!splices->list.items[i].is_borrowed)
      cusass_buffer_free(&splices->list.items[i].bytes);
  free(splices->list.items);
}

static bool write_to_buffer(void *buffer, const void *bytes, size_t size) {
  buffer_add(buffer, bytes, size);
  return !((cusass_buffer *)buffer)->failed;
}

static bool write_to_file(void *file, const void *bytes, size_t size) {
  return output_file_write(file, bytes, size);
}

bool cusass_binary_write(const cusass_binary *binary, cusass_buffer *out, cusass_report *report) {
  struct splices splices = {0};
  bool done = plan(binary, &splices, report) &&
              (write_spliced(binary, &splices, write_to_buffer, out) || report_no_memory(report));
  free_splices(&splices);
  return done;
}

bool cusass_binary_save(const cusass_binary *binary, const char *path, cusass_report *report) {
  mode_t mode = binary->storage->file.status.st_mode;
  struct output_options options = {.mode = S_ISREG(mode) ? mode : 0};
  struct splices splices = {0};
  struct output_file file;
  bool done =
      plan(binary, &splices, report) && output_file_open(&file, path, options, report) &&
      output_file_close(&file, write_spliced(binary, &splices, write_to_file, &file), report);
  free_splices(&splices);
  return done;
}
