/* Puts a listing's kernels into the cubins of a binary. One cubin is open at a time. */
#include "into.h"

#include "cusass_analysis.h"
#include "lib/cubin/replace.h"
#include "lib/listing/scanner.h"

#include <stdlib.h>

#define IN_SEVERAL UINT32_MAX

/* How often each kernel's name was listed, at the index of the first kernel of that name. */
struct tally {
  size_t listed;
  size_t next; /* the namesake that the next listing of the name means */
};

struct into_job {
  const char *file;
  const struct destination *to;
  struct cubin_part *part;  /* NULL for a whole listing */
  struct tally **tallies;   /* by image */
  struct names homes;       /* by architecture and name: 1 + the image of a kernel, or IN_SEVERAL */
  ARRAY(unsigned) searched; /* the architectures that `homes` covers */
  struct constant_list constants; /* yet to be compared with the cubin's */
  cusass_buffer constants_cubin;
  size_t kernel_count;
  bool has_failed;

  size_t image;
  cusass_buffer memory;
  cusass_cubin *cubin;
  struct reading original;
};

/* ---- One kernel ----------------------------------------------------------------------------- */

/* The assigner may have added padding, so a kernel that it has seen is tied again. */
static bool replace_tied(cusass_cubin *cubin, const struct reading *original, cusass_kernel *kernel,
                         bool was_assigned, unsigned flags, cusass_report *report) {
  return (cusass_kernel_same_code(kernel, original->kernel) ||
          check_hazards(kernel, original->kernel, flags, report)) &&
         (!was_assigned || cusass_kernel_tie(kernel, original->kernel, report)) &&
         replace_read_kernel(cubin, original, kernel,
                             flags & CUSASS_ASSEMBLE_STALE_DEBUG_INFO ? CUSASS_STALE_DEBUG_INFO : 0,
                             report);
}

bool cusass_assemble_kernel_into(cusass_cubin *cubin, size_t index, cusass_kernel *kernel,
                                 unsigned flags, cusass_report *report) {
  struct reading original;
  bool done = read_kernel(&original, cubin, index, report) &&
              cusass_kernel_tie(kernel, original.kernel, report) &&
              cusass_assign_control(kernel, report) && cusass_kernel_lay_out(kernel, report) &&
              replace_tied(cubin, &original, kernel, true, flags, report);
  cusass_kernel_free(original.kernel);
  return done;
}

/* ---- Opening and closing cubins ------------------------------------------------------------- */

static const char *image_name(const struct into_job *job, size_t image) {
  return job->to->binary->kind == CUSASS_BINARY_CUBIN ? job->to->binary->name
                                                      : job->to->binary->images.items[image].name;
}

static void close_cubin(struct into_job *job, cusass_report *report) {
  cusass_buffer bytes = {0};
  for (size_t i = 0; job->cubin && i < cusass_cubin_kernel_count(job->cubin); i++) {
    const struct tally *tally = &job->tallies[job->image][i];
    if (tally->listed && tally->next != CUSASS_NOT_FOUND)
      job->has_failed = !REPORT_ERROR(
          report, whole_file(job->file),
          "the cubin has several functions called %.200s; list them all, in its order",
          cusass_cubin_summary(job->cubin, i)->name);
  }
  bool is_changed = job->cubin && !job->has_failed && cusass_cubin_changed(job->cubin);
  if (is_changed && job->part)
    job->has_failed = !cusass_cubin_write(job->cubin, &job->part->cubin, report);
  else if (is_changed)
    job->has_failed = !cusass_cubin_write(job->cubin, &bytes, report) ||
                      !binary_take_cubin(job->to->binary, job->image, &bytes, report);
  cusass_buffer_free(&bytes);
  cusass_cubin_close(job->cubin);
  job->cubin = NULL;
  job->image = NO_IMAGE;
}

static bool open_cubin(struct into_job *job, size_t image, cusass_report *report) {
  if (job->image == image)
    return job->cubin;
  if (job->part && image != job->part->image)
    return false;
  close_cubin(job, report);
  job->image = image;
  cusass_span bytes;
  if (cusass_binary_unpack(job->to->binary, image, &job->memory, &bytes, report))
    job->cubin = cusass_cubin_open(bytes, image_name(job, image), cusass_find_set, report);
  if (job->cubin && !job->tallies[image] &&
      !(job->tallies[image] =
            calloc(cusass_cubin_kernel_count(job->cubin) + 1, sizeof(struct tally)))) {
    cusass_cubin_close(job->cubin);
    job->cubin = NULL;
    return report_no_memory(report);
  }
  return job->cubin;
}

/* ---- Finding a kernel's cubin --------------------------------------------------------------- */

/* The file may have been renamed since it was listed, so only the number in "x.12.sm_90.cubin"
 * counts. */
size_t image_called(const struct destination *destination, const char *name) {
  const char *end = NULL;
  for (const char *at = name; (at = strstr(at, ".sm_")); at++)
    end = at;
  const char *digits = end;
  while (digits && digits > name && is_digit(digits[-1]))
    digits--;
  size_t number = digits == end ? 0 : strtoul(digits, NULL, 10);
  return number - 1 < destination->cubins.count ? destination->cubins.items[number - 1] : NO_IMAGE;
}

static bool search_arch(struct into_job *job, unsigned sm, cusass_report *report) {
  for (size_t i = 0; i < job->searched.count; i++)
    if (job->searched.items[i] == sm)
      return true;
  if (!APPEND(job->searched, sm))
    return report_no_memory(report);
  for (size_t i = 0; i < job->to->cubins.count; i++) {
    size_t image = job->to->cubins.items[i];
    if (job->to->binary->images.items[image].arch.sm != sm)
      continue;
    if (!open_cubin(job, image, report))
      return false;
    for (size_t k = 0; k < cusass_cubin_kernel_count(job->cubin); k++) {
      uint32_t *home =
          names_add(&job->homes, sm, name_of_string(cusass_cubin_summary(job->cubin, k)->name));
      if (!home)
        return report_no_memory(report);
      *home = !*home || *home == image + 1 ? (uint32_t)image + 1 : IN_SEVERAL;
    }
  }
  return true;
}

/* NVIDIA's listings tell namesakes apart as name, name__1 and so on. */
static struct name without_ordinal(const char *name) {
  const char *end = name + strlen(name);
  const char *digits = end;
  while (digits > name && is_digit(digits[-1]))
    digits--;
  bool has_ordinal = digits < end && digits - name >= 2 && !memcmp(digits - 2, "__", 2);
  return name_between(name, has_ordinal ? digits - 2 : end);
}

static bool refuse_unknown(const char *file, const cusass_kernel *kernel,
                           const cusass_listed *listed, const char *arch, cusass_report *report) {
  cusass_buffer name = {0};
  buffer_name(&name, kernel->name);
  report_add(report, CUSASS_SEVERITY_ERROR, listed->where, "%s has no kernel %.200s%s%s", file,
             buffer_string(&name), *arch ? " for " : "", arch);
  cusass_buffer_free(&name);
  return false;
}

static bool open_home(struct into_job *job, const cusass_kernel *kernel,
                      const cusass_listed *listed, cusass_report *report) {
  if (job->to->cubins.count == 1)
    return open_cubin(job, job->to->cubins.items[0], report);
  size_t image = listed->cubin ? image_called(job->to, listed->cubin) : NO_IMAGE;
  if (image != NO_IMAGE && job->to->binary->images.items[image].arch.sm == kernel->arch.sm) {
    if (!open_cubin(job, image, report))
      return false;
    if (cusass_cubin_find(job->cubin, kernel->name) != CUSASS_NOT_FOUND)
      return true;
  }
  if (!search_arch(job, kernel->arch.sm, report))
    return false;
  uint32_t home = names_find(&job->homes, kernel->arch.sm, name_of_string(kernel->name));
  home = home ? home : names_find(&job->homes, kernel->arch.sm, without_ordinal(kernel->name));
  if (!home)
    return refuse_unknown(job->to->binary->name, kernel, listed,
                          cusass_arch_name(kernel->arch).text, report);
  if (home == IN_SEVERAL)
    return REPORT_ERROR(report, listed->where,
                        "several cubins of %s have this kernel; put `.cubin NAME` above it, with a "
                        "name from `cusass list`",
                        job->to->binary->name);
  return open_cubin(job, home - 1, report);
}

static size_t find_first(const struct into_job *job, const char *name) {
  size_t first = cusass_cubin_find(job->cubin, name);
  if (first != CUSASS_NOT_FOUND)
    return first;
  cusass_buffer stem = {0};
  buffer_add(&stem, name, without_ordinal(name).length);
  first = cusass_cubin_find(job->cubin, buffer_string(&stem));
  cusass_buffer_free(&stem);
  return first != CUSASS_NOT_FOUND && cusass_cubin_namesake(job->cubin, first) != CUSASS_NOT_FOUND
             ? first
             : CUSASS_NOT_FOUND;
}

/* ---- Constants ------------------------------------------------------------------------------ */

static bool has_constant(const cusass_cubin *cubin, const cusass_constant *listed) {
  size_t count = 0;
  const cusass_constant *constants = cusass_cubin_constants(cubin, &count);
  for (const cusass_constant *each = constants; count--; each++)
    if (each->offset == listed->offset && each->bytes.size == listed->bytes.size &&
        !strcmp(each->name, listed->name) &&
        (!each->bytes.size || !memcmp(each->bytes.data, listed->bytes.data, each->bytes.size)))
      return true;
  return false;
}

/* All the cubin's kernels and the host share these, so a listing may only repeat them. */
static void compare_constants(struct into_job *job, const char *cubin, cusass_report *report) {
  bool is_open = job->cubin && !strcmp(buffer_string(&job->constants_cubin), cubin ? cubin : "");
  for (size_t i = 0; is_open && i < job->constants.constants.count; i++)
    if (!has_constant(job->cubin, &job->constants.constants.items[i]))
      job->has_failed =
          !REPORT_ERROR(report, whole_file(job->file),
                        "the .constant %.200s is not as %s has it; only a "
                        ".kernel_constant can be changed or added in a cubin",
                        job->constants.constants.items[i].name, image_name(job, job->image));
  free_constants(&job->constants);
}

static bool take_constant(void *user, const cusass_constant *constant, const cusass_listed *listed,
                          cusass_report *report) {
  struct into_job *job = user;
  const char *cubin = listed->cubin ? listed->cubin : "";
  if (strcmp(buffer_string(&job->constants_cubin), cubin) != 0) {
    free_constants(&job->constants);
    buffer_resize(&job->constants_cubin, 0);
    buffer_print(&job->constants_cubin, "%s", cubin);
  }
  return keep_constant(&job->constants, constant, report);
}

/* ---- The job -------------------------------------------------------------------------------- */

static const cusass_kernel *find_original(void *user, const cusass_kernel *kernel,
                                          const cusass_listed *listed, cusass_report *report) {
  struct into_job *job = user;
  cusass_kernel_free(job->original.kernel);
  job->original.kernel = NULL;
  job->kernel_count++;
  if (!require_name(listed, report) || !open_home(job, kernel, listed, report))
    return NULL;
  compare_constants(job, listed->cubin, report);
  size_t first = find_first(job, kernel->name);
  if (first == CUSASS_NOT_FOUND) {
    refuse_unknown(image_name(job, job->image), kernel, listed, "", report);
    return NULL;
  }
  struct tally *tally = &job->tallies[job->image][first];
  size_t index = tally->listed++ ? tally->next : first;
  if (index == CUSASS_NOT_FOUND) {
    report_add(report, CUSASS_SEVERITY_ERROR, listed->where, "kernel %.200s is listed twice",
               kernel->name);
    return NULL;
  }
  tally->next = cusass_cubin_namesake(job->cubin, index);
  return read_kernel(&job->original, job->cubin, index, report) ? job->original.kernel : NULL;
}

static bool take_kernel(void *user, cusass_kernel *kernel, const cusass_listed *listed,
                        cusass_report *report) {
  struct into_job *job = user;
  unsigned flags = job->to->flags | (listed->is_clean ? CUSASS_ASSEMBLE_ALLOW_HAZARDS : 0U);
  bool done = listed->is_unchanged || replace_tied(job->cubin, &job->original, kernel,
                                                   listed->has_automatic, flags, report);
  job->has_failed |= !done;
  cusass_kernel_free(kernel);
  return done;
}

static bool run_job(struct into_job *job, const cusass_listing *listing, cusass_report *report) {
  const struct destination *to = job->to;
  if (!(job->tallies = calloc(to->binary->images.count, sizeof(struct tally *))))
    return report_no_memory(report);
  bool done = job->part ? read_listing_part(listing, &job->part->read, take_kernel, job, report)
                        : cusass_read_listing(listing, take_kernel, job, report);
  /* The listing of a cubin that has only data is empty. */
  if (done && !job->kernel_count && !job->part &&
      !(to->cubins.count == 1 && open_cubin(job, to->cubins.items[0], report) &&
        !cusass_cubin_kernel_count(job->cubin)))
    done = REPORT_ERROR(report, whole_file(listing->file), "no kernel is listed");
  job->has_failed |= !done;
  compare_constants(job, to->cubins.count == 1 ? job->constants_cubin.data : NULL, report);
  close_cubin(job, report);
  for (size_t i = 0; i < to->binary->images.count; i++)
    free(job->tallies[i]);
  free(job->tallies);
  free(job->searched.items);
  names_free(&job->homes);
  cusass_buffer_free(&job->constants_cubin);
  cusass_buffer_free(&job->memory);
  cusass_kernel_free(job->original.kernel);
  return !job->has_failed;
}

bool assemble_part(const cusass_listing *listing, const struct destination *destination,
                   struct cubin_part *part) {
  struct into_job job = {.file = listing->file, .to = destination, .part = part, .image = NO_IMAGE};
  bool done = run_job(&job, listing, &part->report);
  part->kernel_count = job.kernel_count;
  return done;
}

/* A binary with one architecture needs no `.arch` in the listing. */
static bool find_cubins(struct destination *to, cusass_listing *listing, cusass_report *report) {
  const cusass_image *images = to->binary->images.items;
  bool has_one_arch = true;
  for (size_t i = 0; i < to->binary->images.count; i++) {
    if (images[i].kind != CUSASS_IMAGE_CUBIN)
      continue;
    if (!APPEND(to->cubins, i))
      return report_no_memory(report);
    has_one_arch &= images[i].arch.sm == images[to->cubins.items[0]].arch.sm;
  }
  if (!to->cubins.count)
    return REPORT_ERROR(report, whole_file(to->binary->name), "this file holds no cubin");
  if (!has_one_arch)
    return true;
  listing->arch = images[to->cubins.items[0]].arch;
  return (listing->set = cusass_arch_set(listing->arch, to->binary->name, report));
}

bool cusass_assemble_into(const cusass_listing *listing, unsigned flags, cusass_binary *binary,
                          cusass_report *report) {
  struct destination to = {.binary = binary, .flags = flags};
  struct into_job job = {.file = listing->file, .to = &to, .image = NO_IMAGE};
  cusass_listing own = *listing;
  own.is_checked = !(flags & CUSASS_ASSEMBLE_ALLOW_HAZARDS);
  own.original = find_original;
  own.take_constant = take_constant;
  bool done =
      find_cubins(&to, &own, report) &&
      (assemble_in_parts(&own, &to, report, &job.has_failed) || run_job(&job, &own, report));
  free(to.cubins.items);
  return done && !job.has_failed;
}
