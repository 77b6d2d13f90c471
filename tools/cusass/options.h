/* The command line, and the commands that it names. */
#ifndef TOOL_OPTIONS_H
#define TOOL_OPTIONS_H

#include "cusass_lib.h"
#include "lib/base/array.h"

enum { EXIT_USAGE = 2 };

enum color { COLOR_AUTO, COLOR_ALWAYS, COLOR_NEVER };

struct options {
  const struct command *command;
  ARRAY(const char *) arguments; /* files, a pattern, or the words to explain */
  const char *output;            /* NULL without -o */
  const char *into;
  const char *set_name;
  const cusass_set *set;
  ARRAY(cusass_arch) archs;
  ARRAY(char *) kernels;
  ARRAY(const char *) uses;
  bool has_control;
  cusass_control control;
  enum color color;
  unsigned threads; /* 0 for one per core */
  bool plain, json, hex, lines, live, cfg, cubin, ptx;
  bool allow_hazards, stale_debug_info, ignore_control, help, version;
};

struct command {
  const char *name;
  int (*run)(const struct options *options); /* returns the exit status */
  const char *takes, *needs;                 /* the letters that options.c gives to options */
  const char *argument;                      /* what its arguments are, for a message */
  size_t fewest_arguments, most_arguments;
  int trouble; /* the exit status for bad input */
};

/* False after a message. With `help` or `version`, there may be no command. */
bool options_parse(struct options *options, int argc, char **argv);
void options_free(struct options *options);

/* Appends a space and the name of each set of this build. */
void add_set_names(cusass_buffer *text);

int command_dis(const struct options *options);
int command_as(const struct options *options);
int command_check(const struct options *options);
int command_list(const struct options *options);
int command_extract(const struct options *options);
int command_stats(const struct options *options);
int command_diff(const struct options *options);
int command_explain(const struct options *options);
int command_forms(const struct options *options);

#endif
