/* From a listing to raw words. */
#include "jobs.h"

enum { WORDS_PER_WRITE = 4096 };

struct words_job {
  unsigned flags;
  cusass_code_writer *write;
  void *user;
  const cusass_set *set;
  bool is_mixed, has_failed;
  cusass_buffer words; /* not yet written */
};

bool cusass_write_to_buffer(void *user, cusass_span code, cusass_report *report) {
  cusass_buffer *buffer = user;
  buffer_add(buffer, code.data, code.size);
  return !buffer->failed || report_no_memory(report);
}

static bool flush_words(struct words_job *job, cusass_report *report) {
  if (job->words.size && !job->has_failed)
    job->has_failed = !job->write(job->user, buffer_span(&job->words), report);
  job->words.size = 0;
  return !job->has_failed;
}

static bool write_words(struct words_job *job, const cusass_kernel *kernel, cusass_report *report) {
  const size_t full = (size_t)WORDS_PER_WRITE * CUSASS_WORD_BYTES;
  for (size_t done = 0; done < kernel->statements.count;) {
    size_t count = (full - job->words.size) / CUSASS_WORD_BYTES;
    count = count < kernel->statements.count - done ? count : kernel->statements.count - done;
    char *at = buffer_room(&job->words, count * CUSASS_WORD_BYTES);
    if (!at)
      return report_no_memory(report);
    for (size_t end = done + count; done < end; done++, at += CUSASS_WORD_BYTES)
      cusass_store(at, kernel->statements.items[done].word);
    buffer_keep(&job->words, at);
    if (job->words.size == full && !flush_words(job, report))
      return false;
  }
  return true;
}

/* Code without a name may be part of something longer, so it is checked as if it ended in the
 * endless loop that closes a kernel. */
static bool check_fragment(cusass_kernel *kernel, unsigned flags, cusass_report *report) {
  const cusass_form *form = cusass_find_role(kernel->set, CUSASS_ROLE_PLAIN_BRANCH);
  cusass_instruction branch = {.form = form};
  cusass_statement loop = {.target = cusass_kernel_label_at(kernel, kernel->statements.count)};
  if (form)
    branch.operands[cusass_form_facts(form)->target_operand] = cusass_target(0, 0);
  if (!form || cusass_encode(&branch, &loop.word))
    return check_hazards(kernel, NULL, flags, report);
  if (!loop.target || !cusass_kernel_append(kernel, loop))
    return report_no_memory(report);
  bool is_safe = check_hazards(kernel, NULL, flags, report);
  kernel->statements.count--;
  return is_safe;
}

static bool take_words(void *user, cusass_kernel *kernel, const cusass_listed *listed,
                       cusass_report *report) {
  struct words_job *job = user;
  bool done = true;
  if (job->set && job->set != kernel->set && !job->is_mixed) {
    done = REPORT_ERROR(report, listed->where,
                        "this code is for %s and the earlier code for %s; list one architecture",
                        cusass_set_name(kernel->set), cusass_set_name(job->set));
    job->is_mixed = true;
  }
  job->set = kernel->set;
  if (done && listed->has_automatic)
    done = listed->has_name ? check_hazards(kernel, NULL, job->flags, report)
                            : check_fragment(kernel, job->flags, report);
  done = done && write_words(job, kernel, report);
  cusass_kernel_free(kernel);
  return done;
}

bool cusass_assemble_words(const cusass_listing *listing, unsigned flags, cusass_code_writer *write,
                           void *user, cusass_report *report) {
  struct words_job job = {.flags = flags, .write = write, .user = user};
  cusass_listing own = *listing;
  own.in_pieces = true;
  bool done = cusass_read_listing(&own, take_words, &job, report) && flush_words(&job, report);
  cusass_buffer_free(&job.words);
  return done;
}
