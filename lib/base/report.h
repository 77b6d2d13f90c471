/* Adding messages to a cusass_report. */
#ifndef LIB_BASE_REPORT_H
#define LIB_BASE_REPORT_H

#include "cusass_base.h"

#include <stdarg.h>

static inline cusass_location whole_file(const char *file) {
  return (cusass_location){.file = file};
}

void report_add(cusass_report *report, cusass_severity severity, cusass_location where,
                const char *format, ...) CUSASS_PRINTS(4);
void report_vadd(cusass_report *report, cusass_severity severity, cusass_location where,
                 const char *format, va_list values);
/* Appends the messages of `from` to `to`, which may be NULL, and empties `from`. */
void report_move(cusass_report *to, cusass_report *from);

/* An error's value is false, so that a caller can return it. */
#define REPORT_ERROR(report, ...) (report_add(report, CUSASS_SEVERITY_ERROR, __VA_ARGS__), false)
#define REPORT_WARNING(report, ...) report_add(report, CUSASS_SEVERITY_WARNING, __VA_ARGS__)
#define REPORT_NOTE(report, ...) report_add(report, CUSASS_SEVERITY_NOTE, __VA_ARGS__)

static inline bool report_no_memory(cusass_report *report) {
  return REPORT_ERROR(report, whole_file(NULL), "out of memory");
}

#endif
