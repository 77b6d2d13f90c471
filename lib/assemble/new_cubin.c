/* From a listing to a new cubin. */
#include "jobs.h"

#include <stdlib.h>

struct cubin_job {
  unsigned flags;
  ARRAY(cusass_kernel *) kernels;
  struct constant_list constants;
  cusass_buffer cubin; /* the first name after `.cubin` */
  bool is_mixed;
};

static bool is_same_cubin(struct cubin_job *job, const cusass_listed *listed,
                          cusass_report *report) {
  if (listed->cubin && !job->cubin.data)
    buffer_print(&job->cubin, "%s", listed->cubin);
  if (!listed->cubin || !strcmp(listed->cubin, buffer_string(&job->cubin)))
    return true;
  if (!job->is_mixed)
    report_add(report, CUSASS_SEVERITY_ERROR, listed->where,
               "this belongs to %s, and the earlier code to %s; list one cubin", listed->cubin,
               buffer_string(&job->cubin));
  job->is_mixed = true;
  return false;
}

static bool take_constant(void *user, const cusass_constant *constant, const cusass_listed *listed,
                          cusass_report *report) {
  struct cubin_job *job = user;
  return is_same_cubin(job, listed, report) && keep_constant(&job->constants, constant, report);
}

static bool take_kernel(void *user, cusass_kernel *kernel, const cusass_listed *listed,
                        cusass_report *report) {
  struct cubin_job *job = user;
  bool done = require_name(listed, report) && is_same_cubin(job, listed, report) &&
              cusass_kernel_resolve(kernel, report) &&
              check_hazards(kernel, NULL, job->flags, report) &&
              (APPEND(job->kernels, kernel) || report_no_memory(report));
  if (!done)
    cusass_kernel_free(kernel);
  return done;
}

bool cusass_assemble_cubin(const cusass_listing *listing, unsigned flags, cusass_buffer *cubin,
                           cusass_report *report) {
  struct cubin_job job = {.flags = flags};
  cusass_listing own = *listing;
  own.take_constant = take_constant;
  bool done =
      cusass_read_listing(&own, take_kernel, &job, report) &&
      (job.kernels.count || REPORT_ERROR(report, whole_file(listing->file), "no kernel is listed"));
  cusass_module module = {.kernels = job.kernels.items,
                          .kernel_count = job.kernels.count,
                          .constants = job.constants.constants.items,
                          .constant_count = job.constants.constants.count};
  done = done && cusass_write_module(&module, cubin, report);
  for (size_t i = 0; i < job.kernels.count; i++)
    cusass_kernel_free(job.kernels.items[i]);
  free(job.kernels.items);
  free_constants(&job.constants);
  cusass_buffer_free(&job.cubin);
  return done;
}
