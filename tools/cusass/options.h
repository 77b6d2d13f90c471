/* The command line, and the commands that it names. */
#ifndef TOOL_OPTIONS_H
#define TOOL_OPTIONS_H

#include "cusass.h"
#include "support.h"

enum style { STYLE_LOSSLESS, STYLE_PLAIN, STYLE_JSON };

struct options {
  const char *argument; /* the file, the pattern, or the words to explain */
  const char *output;   /* NULL without -o */
  const char *into;
  const cusass_set *set;
  ARRAY(unsigned) archs;
  ARRAY(const char *) kernels;
  enum style style;
  bool has_control, stale_debug_info;
  cusass_control control;
  unsigned threads; /* 0: one a core */
};

/* Each returns whether it succeeded, and has reported why not. */
bool command_dis(const struct options *options);
bool command_as(const struct options *options);
bool command_list(const struct options *options);
bool command_extract(const struct options *options);
bool command_explain(const struct options *options);
bool command_forms(const struct options *options);

#endif
