/* What all parts of the kernel library share: bytes, messages and architectures.
 *
 * The library never prints, exits or keeps global state. A function that can fail returns false or
 * NULL, and adds the cause to the caller's report. Different objects may be used from different
 * threads, and an object that nobody changes from many. */
#ifndef CUSASS_BASE_H
#define CUSASS_BASE_H

#include "cusass.h"

#ifdef __GNUC__
#define CUSASS_API __attribute__((visibility("default")))
#define CUSASS_MUST_CHECK __attribute__((warn_unused_result))
#define CUSASS_PRINTS(at) __attribute__((format(printf, at, (at) + 1)))
#else
#define CUSASS_API
#define CUSASS_MUST_CHECK
#define CUSASS_PRINTS(at)
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Bytes ---------------------------------------------------------------------------------- */

#define CUSASS_ARRAY(type)                                                                         \
  struct {                                                                                         \
    type *items;                                                                                   \
    size_t count, capacity;                                                                        \
  }

/* Bytes that someone else owns. */
typedef struct cusass_span {
  const unsigned char *data;
  size_t size;
} cusass_span;

/* Bytes or text that functions append to. Zeroed, it is empty. A NUL follows the data. */
typedef struct cusass_buffer {
  char *data;
  size_t size, capacity;
  bool failed; /* memory ran out, so some bytes are missing */
} cusass_buffer;

CUSASS_API void cusass_buffer_free(cusass_buffer *buffer);

/* ---- Messages ------------------------------------------------------------------------------- */

typedef enum cusass_severity {
  CUSASS_SEVERITY_NOTE,
  CUSASS_SEVERITY_WARNING,
  CUSASS_SEVERITY_ERROR
} cusass_severity;

/* What a message is about. Each member may be zero. */
typedef struct cusass_location {
  const char *file;
  size_t line, column; /* from 1 */
  const char *kernel;
  bool has_address;
  uint64_t address; /* of an instruction, from the kernel's start */
} cusass_location;

typedef struct cusass_message {
  cusass_severity severity;
  cusass_location where;
  const char *text;
} cusass_message;

/* Messages in the order that they arose. Zeroed, it is empty. It owns all their strings.
 * Wherever a function takes one, NULL drops the messages. */
typedef struct cusass_report {
  CUSASS_ARRAY(cusass_message) messages;
  size_t errors; /* also counts those for which there was no memory */
} cusass_report;

/* The text of the first error, or NULL if there was none. */
CUSASS_API const char *cusass_report_error(const cusass_report *report);
/* Appends `file:line:column: error: text` and a line end for each message. */
CUSASS_API void cusass_report_print(const cusass_report *report, cusass_buffer *out);
CUSASS_API void cusass_report_free(cusass_report *report);

/* ---- Architectures -------------------------------------------------------------------------- */

typedef struct cusass_arch {
  unsigned sm;  /* 90 */
  char variant; /* 'a', 'f' or 0 */
} cusass_arch;

typedef struct cusass_arch_text {
  char text[16];
} cusass_arch_text;

/* "sm_90a" */
CUSASS_API cusass_arch_text cusass_arch_name(cusass_arch arch);
/* Reads "sm_90a", "SM90", "90" or a set's name such as "sm90a_published". `sm` is 0 on failure. */
CUSASS_API cusass_arch cusass_parse_arch(const char *name);

#ifdef __cplusplus
}
#endif
#endif
