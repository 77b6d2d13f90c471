/* How the generator and the probe print messages about their input. */
#ifndef GEN_MODEL_ERROR_H
#define GEN_MODEL_ERROR_H

#include "lib/base/report.h"

/* Prints `file:line:column: error: cause` on standard error. */
void report(cusass_location where, const char *format, ...) CUSASS_PRINTS(2);
#define FAIL(...) (report(__VA_ARGS__), false)

/* Prints the messages that have this severity. */
void print_messages(const cusass_report *messages, cusass_severity severity);

#endif
