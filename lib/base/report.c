#include "report.h"

#include "buffer.h"

#include <inttypes.h>
#include <stdlib.h>

/* Returns the copy's offset. */
static size_t keep_string(cusass_buffer *strings, const char *text) {
  size_t offset = strings->size + 1;
  buffer_print(strings, "%c%s", '\0', text ? text : "");
  return offset;
}

/* A message's strings share the allocation of its text. */
void report_vadd(cusass_report *report, cusass_severity severity, cusass_location where,
                 const char *format, va_list values) {
  if (!report)
    return;
  report->errors += severity == CUSASS_SEVERITY_ERROR;
  cusass_buffer strings = {0};
  buffer_vprint(&strings, format, values);
  size_t file = keep_string(&strings, where.file);
  size_t kernel = keep_string(&strings, where.kernel);
  if (!strings.failed) {
    where.file = where.file ? strings.data + file : NULL;
    where.kernel = where.kernel ? strings.data + kernel : NULL;
  }
  if (strings.failed || !APPEND(report->messages, (cusass_message){severity, where, strings.data}))
    cusass_buffer_free(&strings);
}

void report_add(cusass_report *report, cusass_severity severity, cusass_location where,
                const char *format, ...) {
  va_list values;
  va_start(values, format);
  report_vadd(report, severity, where, format, values);
  va_end(values);
}

void report_move(cusass_report *to, cusass_report *from) {
  if (to) {
    to->errors += from->errors;
    for (size_t i = 0; i < from->messages.count; i++)
      if (APPEND(to->messages, from->messages.items[i]))
        from->messages.items[i].text = NULL;
  }
  cusass_report_free(from);
}

const char *cusass_report_error(const cusass_report *report) {
  for (size_t i = 0; i < report->messages.count; i++)
    if (report->messages.items[i].severity == CUSASS_SEVERITY_ERROR)
      return report->messages.items[i].text;
  return report->errors ? "out of memory" : NULL;
}

static void print_location(cusass_location where, cusass_buffer *out) {
  size_t start = out->size;
  if (where.file)
    buffer_print(out, "%s:", where.file);
  if (where.line)
    buffer_print(out, where.column ? "%zu:%zu:" : "%zu:", where.line, where.column);
  if (where.kernel && !where.line) {
    buffer_print(out, "%s", where.file ? " " : "");
    buffer_name(out, where.kernel);
    buffer_print(out, where.has_address ? "+0x%04" PRIx64 ":" : ":", where.address);
  }
  buffer_print(out, "%s", out->size > start ? " " : "");
}

void cusass_report_print(const cusass_report *report, cusass_buffer *out) {
  static const char *const severities[] = {"note", "warning", "error"};
  size_t errors = 0;
  for (size_t i = 0; i < report->messages.count; i++) {
    const cusass_message *message = &report->messages.items[i];
    errors += message->severity == CUSASS_SEVERITY_ERROR;
    print_location(message->where, out);
    buffer_print(out, "%s: %s\n", severities[message->severity], message->text);
  }
  if (errors < report->errors)
    buffer_print(out, "error: out of memory\n");
}

void cusass_report_free(cusass_report *report) {
  for (size_t i = 0; i < report->messages.count; i++)
    free((void *)report->messages.items[i].text);
  free(report->messages.items);
  *report = (cusass_report){0};
}
