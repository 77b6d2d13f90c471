#include "error.h"

#include "lib/base/buffer.h"

#include <stdio.h>

void print_messages(const cusass_report *messages, cusass_severity severity) {
  cusass_buffer text = {0};
  for (size_t i = 0; i < messages->messages.count; i++) {
    cusass_report one = {.messages = {.items = &messages->messages.items[i], .count = 1}};
    if (one.messages.items->severity == severity)
      cusass_report_print(&one, &text);
  }
  fputs(buffer_string(&text), stderr);
  cusass_buffer_free(&text);
}

void report(cusass_location where, const char *format, ...) {
  cusass_report errors = {0};
  va_list arguments;
  va_start(arguments, format);
  report_vadd(&errors, CUSASS_SEVERITY_ERROR, where, format, arguments);
  va_end(arguments);
  print_messages(&errors, CUSASS_SEVERITY_ERROR);
  cusass_report_free(&errors);
}
