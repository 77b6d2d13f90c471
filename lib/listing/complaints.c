/* Collects a kernel's errors. Some show only at its end, so they are sorted before they are told.
 */
#include "reader.h"

#include <stdlib.h>

cusass_location location_of(const struct reader *reader, const char *at) {
  return (cusass_location){.file = reader->cursor.file,
                           .line = reader->cursor.line,
                           .column = (size_t)(at - reader->cursor.line_start) + 1};
}

cusass_location statement_location(const struct reader *reader, size_t index) {
  cusass_location where = cusass_kernel_location(reader->block.kernel, index);
  return (cusass_location){.file = where.file, .line = where.line, .column = where.column};
}

bool has_memory(struct reader *reader, bool succeeded) {
  if (!succeeded && !reader->stopped) {
    report_no_memory(reader->report);
    reader->stopped = reader->failed = true;
  }
  return succeeded;
}

void complain_at(struct reader *reader, size_t order, cusass_location where, const char *format,
                 ...) {
  const char *format_fault = reader->errors++ ? NULL : foreign_format(reader->listing->text);
  reader->failed = true;
  if (format_fault) {
    report_add(reader->report, CUSASS_SEVERITY_ERROR, whole_file(reader->listing->file), "%s",
               format_fault);
    reader->stopped = true;
  }
  if (reader->stopped || !has_memory(reader, APPEND(reader->complaint_order, order)))
    return;
  va_list values;
  va_start(values, format);
  report_vadd(&reader->complaints, CUSASS_SEVERITY_ERROR, where, format, values);
  va_end(values);
  has_memory(reader, reader->complaints.messages.count == reader->complaint_order.count);
}

bool complain_of_expression(struct reader *reader, const struct expression *expression) {
  uint32_t label = expression->culprit.length
                       ? names_find(&reader->block.label_names, reader->scope, expression->culprit)
                       : 0;
  if (label && label_at(reader, label)->index != NOWHERE)
    return COMPLAIN(reader, expression->at, "in a sum, a label is written `(%.*s)",
                    SHOWN(expression->culprit));
  if (expression->culprit.length)
    return COMPLAIN(reader, expression->at, "%s '%.*s'", expression->fault,
                    SHOWN(expression->culprit));
  return COMPLAIN(reader, expression->at, "%s", expression->fault);
}

struct complaint {
  size_t order;
  const cusass_message *message;
};

static int compare_complaints(const void *left, const void *right) {
  const struct complaint *a = left;
  const struct complaint *b = right;
  if (a->order != b->order)
    return a->order < b->order ? -1 : 1;
  if (a->message->where.line != b->message->where.line)
    return a->message->where.line < b->message->where.line ? -1 : 1;
  return (a->message > b->message) - (a->message < b->message);
}

void report_complaints(struct reader *reader) {
  size_t count = reader->complaints.messages.count;
  struct complaint *sorted = count ? malloc(count * sizeof *sorted) : NULL;
  if (sorted) {
    for (size_t i = 0; i < count; i++)
      sorted[i] = (struct complaint){reader->complaint_order.items[i],
                                     &reader->complaints.messages.items[i]};
    qsort(sorted, count, sizeof *sorted, compare_complaints);
    for (size_t i = 0; i < count; i++)
      report_add(reader->report, CUSASS_SEVERITY_ERROR, sorted[i].message->where, "%s",
                 sorted[i].message->text);
  } else if (count) {
    report_no_memory(reader->report);
  }
  free(sorted);
  cusass_report_free(&reader->complaints);
  reader->complaints = (cusass_report){0};
  reader->complaint_order.count = 0;
}
