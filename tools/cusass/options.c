#include "options.h"

#include "console.h"

#include <getopt.h>
#include <stdlib.h>

enum { MAX_THREADS = 256 };

/* Options without a short form get a capital letter, which only this file knows. */
static const struct option OPTIONS[] = {{"binary", required_argument, NULL, 'b'},
                                        {"output", required_argument, NULL, 'o'},
                                        {"threads", required_argument, NULL, 'j'},
                                        {"arch", required_argument, NULL, 'A'},
                                        {"kernel", required_argument, NULL, 'K'},
                                        {"into", required_argument, NULL, 'I'},
                                        {"control", required_argument, NULL, 'C'},
                                        {"uses", required_argument, NULL, 'U'},
                                        {"color", optional_argument, NULL, 'R'},
                                        {"plain", no_argument, NULL, 'P'},
                                        {"json", no_argument, NULL, 'J'},
                                        {"hex", no_argument, NULL, 'X'},
                                        {"lines", no_argument, NULL, 'L'},
                                        {"live", no_argument, NULL, 'E'},
                                        {"cfg", no_argument, NULL, 'G'},
                                        {"cubin", no_argument, NULL, 'N'},
                                        {"ptx", no_argument, NULL, 'T'},
                                        {"allow-hazards", no_argument, NULL, 'Z'},
                                        {"stale-debug-info", no_argument, NULL, 'S'},
                                        {"ignore-control", no_argument, NULL, 'O'},
                                        {"help", no_argument, NULL, 'h'},
                                        {"version", no_argument, NULL, 'V'},
                                        {NULL, 0, NULL, 0}};

static const struct command COMMANDS[] = {
    {"dis", command_dis, "bojAKRPJXLEG", "", "a file", 1, 1, EXIT_FAILURE},
    {"as", command_as, "bojICNZS", "o", "a file", 1, 1, EXIT_FAILURE},
    {"check", command_check, "bojAKCRJ", "", "a file", 1, SIZE_MAX, EXIT_FAILURE},
    {"list", command_list, "ojAKRJ", "", "a file", 1, SIZE_MAX, EXIT_FAILURE},
    {"extract", command_extract, "ojAKT", "", "a file", 1, 1, EXIT_FAILURE},
    {"stats", command_stats, "ojAKURJ", "", "a file", 1, SIZE_MAX, EXIT_FAILURE},
    {"diff", command_diff, "bojAKCRO", "", "two files", 2, 2, EXIT_USAGE},
    {"explain", command_explain, "boCR", "b", "a word or text", 1, SIZE_MAX, EXIT_FAILURE},
    {"forms", command_forms, "bo", "", "a pattern", 0, 1, EXIT_FAILURE}};

static const char *const EXCLUSIVE[] = {"bI", "IN", "PJ", "JG", "JE"};
/* Raw words have no architecture to choose, no names and no line table. */
static const char *const EXCLUSIVE_IN_DIS[] = {"bA", "bK", "bL"};

/* The spellings of nvdisasm and cuobjdump. Each stands for one of our options or commands. */
static const struct foreign_option {
  const char *names[2];
  char letter;         /* 'F' is a list for --kernel */
  const char *command; /* or NULL */
} FOREIGN[] = {{{"-hex", "--print-instruction-encoding"}, 'X', NULL},
               {{"-g", "--print-line-info"}, 'L', NULL},
               {{"-gi", "--print-line-info-inline"}, 'L', NULL},
               {{"-plr", "--print-life-ranges"}, 'E', NULL},
               {{"-cfg", "--output-control-flow-graph"}, 'G', NULL},
               {{"-bbcfg", "--output-control-flow-graph-with-basic-blocks"}, 'G', NULL},
               {{"-json", "--emit-json"}, 'J', NULL},
               {{"-fun", "--function"}, 'F', NULL},
               {{"-arch", "--gpu-architecture"}, 'A', NULL},
               {{"-cubin", "-cubin"}, 'N', NULL},
               {{"-V", "-version"}, 'V', NULL},
               {{"-help", "-?"}, 'h', NULL},
               {{"-sass", "--dump-sass"}, 0, "dis"},
               {{"-c", "--print-code"}, 0, "dis"},
               {{"-res-usage", "--dump-resource-usage"}, 0, "list"},
               {{"-lelf", "--list-elf"}, 0, "list"},
               {{"-lptx", "--list-ptx"}, 0, "list"},
               {{"-ltext", "--list-text"}, 0, "list"},
               {{"-xelf", "--extract-elf"}, 0, "extract"},
               {{"-xptx", "--extract-ptx"}, 0, "extract --ptx"},
               {{"-ptx", "--dump-ptx"}, 0, "extract --ptx"}};

struct parser {
  struct options *options;
  int argc;
  char **argv;
  char given[COUNT_OF(OPTIONS)];        /* the letters so far */
  const struct foreign_option *implied; /* one that stands for a command */
  bool has_foreign_view;                /* such as -hex, with which nvdisasm needs no command */
};

static const struct option *find_option(int letter) {
  const struct option *option = OPTIONS;
  while (option->name && option->val != letter)
    option++;
  return option;
}

static const struct command *find_command(const char *name) {
  for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
    if (!strcmp(name, COMMANDS[i].name))
      return &COMMANDS[i];
  return NULL;
}

void add_set_names(cusass_buffer *text) {
  for (const cusass_set *const *set = cusass_sets; *set; set++)
    buffer_print(text, " %s", cusass_set_name(*set));
}

/* ---- One option ----------------------------------------------------------------------------- */

static bool choose_set(struct options *options, const char *name) {
  options->set_name = name;
  options->set = cusass_find_set(name);
  if (options->set)
    return true;
  cusass_buffer sets = {0};
  cusass_report report = {0};
  cusass_arch arch = cusass_parse_arch(name);
  add_set_names(&sets);
  if (arch.sm && !cusass_arch_set(arch, NULL, &report))
    complain(NULL, "%s; this build has%s", cusass_report_error(&report), buffer_string(&sets));
  else
    complain(NULL, "no set is called '%s'; this build has%s", name, buffer_string(&sets));
  cusass_report_free(&report);
  cusass_buffer_free(&sets);
  return false;
}

static bool choose_color(struct options *options, const char *when) {
  static const char *const names[] = {
      [COLOR_AUTO] = "auto", [COLOR_ALWAYS] = "always", [COLOR_NEVER] = "never"};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    if (!strcmp(when, names[i])) {
      options->color = (enum color)i;
      return true;
    }
  }
  return complain(NULL, "--color takes auto, always or never, not '%s'", when);
}

static void add_kernels(struct options *options, const char *list, const char *separators) {
  do {
    size_t length = strcspn(list, separators);
    need_memory(APPEND(options->kernels, allocated(strndup(list, length))));
    list += length;
  } while (*list++);
}

static bool take_value(struct options *options, int letter, const char *value) {
  char *end = NULL;
  switch (letter) {
  case 'b':
    return choose_set(options, value);
  case 'o':
    options->output = value;
    return *value || complain(NULL, "-o needs a name");
  case 'j': {
    unsigned long threads = strtoul(value, &end, 10);
    options->threads = (unsigned)threads;
    return (!*end && threads && threads <= MAX_THREADS) ||
           complain(NULL, "--threads takes 1 to 256");
  }
  case 'A':
    need_memory(APPEND(options->archs, cusass_parse_arch(value)));
    return (cusass_parse_arch(value).sm && !strchr(value, ',')) ||
           complain(NULL, "--arch takes one name such as sm_90, not '%s'", value);
  case 'K':
  case 'F':
    add_kernels(options, value, letter == 'F' ? "," : "");
    return true;
  case 'U':
    need_memory(APPEND(options->uses, value));
    return true;
  case 'I':
    options->into = value;
    return true;
  case 'R':
    return choose_color(options, value);
  default:
    options->has_control = true;
    return !cusass_parse_control(value, strlen(value), &options->control) ||
           complain(NULL,
                    "--control takes a legal prefix such as '[B------:R-:W-:Y:S15]', not '%s'",
                    value);
  }
}

/* `value` is NULL for an option that takes none. */
static bool take_option(struct parser *parser, int letter, const char *value) {
  char own = (char)(letter == 'F' ? 'K' : letter);
  if (!strchr(parser->given, own))
    parser->given[strlen(parser->given)] = own;
  return !value || take_value(parser->options, letter, value);
}

static const struct foreign_option *find_foreign(const char *word, size_t length) {
  for (size_t i = 0; i < COUNT_OF(FOREIGN); i++)
    for (size_t k = 0; k < COUNT_OF(FOREIGN[i].names); k++)
      if (strlen(FOREIGN[i].names[k]) == length && !memcmp(word, FOREIGN[i].names[k], length))
        return &FOREIGN[i];
  return NULL;
}

static bool take_foreign(struct parser *parser, const struct foreign_option *foreign,
                         const char *word) {
  if (foreign->command) {
    parser->implied = foreign;
    return strncmp(foreign->command, "extract", strlen("extract")) != 0 ||
           complain(NULL, "for %s, use `cusass %s FILE`", word, foreign->command);
  }
  parser->has_foreign_view |= strchr("XLEG", foreign->letter) != NULL;
  if (foreign->letter != 'F' && foreign->letter != 'A')
    return take_option(parser, foreign->letter, NULL);
  const char *equals = strchr(word, '=');
  if (!equals && optind == parser->argc)
    return complain(NULL, "%s needs a value", word);
  return take_option(parser, foreign->letter, equals ? equals + 1 : parser->argv[optind++]);
}

static bool report_unknown(const char *word) {
  size_t length = strcspn(word + 1, "=");
  for (const struct option *option = OPTIONS; option->name; option++)
    if (strlen(option->name) == length && !memcmp(word + 1, option->name, length))
      return complain(NULL, "there is no option %s; write -%s", word, word);
  return complain(NULL, "there is no option %s", word);
}

/* Whether getopt would read a word with one dash as it was meant: `-j4` but not `-hex`. */
static bool is_short_option(const char *word) {
  for (const struct option *option = OPTIONS; option->name; option++)
    if (!strcmp(word + 1, option->name))
      return false;
  return !strcmp(word, "-h") || strchr("boj", word[1]);
}

static bool take_word(struct parser *parser) {
  const char *word = parser->argv[optind];
  const struct foreign_option *foreign = find_foreign(word, strcspn(word, "="));
  if (foreign) {
    optind++;
    return take_foreign(parser, foreign, word);
  }
  /* An operand such as the -R4 of an unquoted instruction is no option. */
  struct options *options = parser->options;
  bool explaining = options->arguments.count > 1 && !strcmp(options->arguments.items[0], "explain");
  if (word[0] != '-' || !word[1] || (explaining && word[1] != '-' && !is_short_option(word))) {
    need_memory(APPEND(options->arguments, word));
    optind++;
    return true;
  }
  if (word[1] != '-' && !is_short_option(word))
    return report_unknown(word);
  int letter = getopt_long(parser->argc, parser->argv, "+:b:o:j:h", OPTIONS, NULL);
  if (letter == ':')
    return complain(NULL, "%s needs a value", word);
  if (letter == '?')
    return optopt ? complain(NULL, "--%s takes no value", find_option(optopt)->name)
                  : report_unknown(word);
  bool has_value = find_option(letter)->has_arg != no_argument;
  return take_option(parser, letter, !has_value ? NULL : optarg ? optarg : "always");
}

/* ---- The whole line ------------------------------------------------------------------------- */

static bool check_pairs(const char *given, const char *const *pairs, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (strchr(given, pairs[i][0]) && strchr(given, pairs[i][1]))
      return complain(NULL, "--%s and --%s do not go together", find_option(pairs[i][0])->name,
                      find_option(pairs[i][1])->name);
  return true;
}

static bool check_options(const struct command *command, const char *given) {
  char stranger = given[strspn(given, command->takes)];
  if (stranger)
    return complain(NULL, "%s does not take --%s%s", command->name, find_option(stranger)->name,
                    stranger == 'A' && strchr(command->takes, 'b') ? "; -b names the set" : "");
  if (*command->needs && !strchr(given, *command->needs))
    return complain(NULL, "%s needs -%s", command->name, command->needs);
  return check_pairs(given, EXCLUSIVE, COUNT_OF(EXCLUSIVE)) &&
         (command->run != command_dis ||
          check_pairs(given, EXCLUSIVE_IN_DIS, COUNT_OF(EXCLUSIVE_IN_DIS)));
}

/* Takes the command off the arguments, unless an option such as -sass stands for it. */
static bool choose_command(const struct parser *parser) {
  struct options *options = parser->options;
  const struct foreign_option *implied = parser->implied;
  const char **words = options->arguments.items;
  options->command = options->arguments.count ? find_command(words[0]) : NULL;
  if (options->command) {
    memmove((void *)words, (const void *)(words + 1), --options->arguments.count * sizeof *words);
    return !implied || options->command == find_command(implied->command) ||
           complain(NULL, "for %s, use `cusass %s FILE`", implied->names[0], implied->command);
  }
  if (implied || parser->has_foreign_view)
    return (options->command = find_command(implied ? implied->command : "dis")) != NULL;
  static const char commands[] = "dis, as, check, list, extract, stats, diff, explain or forms";
  return options->arguments.count
             ? complain(NULL, "no command is called '%s'; name one of %s", words[0], commands)
             : complain(NULL, "name a command: %s", commands);
}

static void set_switches(struct options *options, const char *given) {
  const struct {
    char letter;
    bool *on;
  } switches[] = {{'P', &options->plain},
                  {'J', &options->json},
                  {'X', &options->hex},
                  {'L', &options->lines},
                  {'E', &options->live},
                  {'G', &options->cfg},
                  {'N', &options->cubin},
                  {'T', &options->ptx},
                  {'Z', &options->allow_hazards},
                  {'S', &options->stale_debug_info},
                  {'O', &options->ignore_control},
                  {'h', &options->help},
                  {'V', &options->version}};
  for (size_t i = 0; i < COUNT_OF(switches); i++)
    *switches[i].on = strchr(given, switches[i].letter);
}

bool options_parse(struct options *options, int argc, char **argv) {
  struct parser parser = {.options = options, .argc = argc, .argv = argv};
  while (optind < argc && strcmp(argv[optind], "--") != 0)
    if (!take_word(&parser))
      return false;
  for (int i = optind + 1; i < argc; i++)
    need_memory(APPEND(options->arguments, argv[i]));
  set_switches(options, parser.given);
  options->help |= options->arguments.count && !strcmp(options->arguments.items[0], "help");
  if (options->help || options->version)
    return true;
  if (!choose_command(&parser) || !options->command)
    return false;
  const struct command *command = options->command;
  if (options->arguments.count < command->fewest_arguments)
    return complain(NULL, "%s needs %s", command->name, command->argument);
  if (options->arguments.count > command->most_arguments)
    return complain(NULL, "%s takes %s; '%s' is one too many", command->name, command->argument,
                    options->arguments.items[command->most_arguments]);
  return check_options(command, parser.given);
}

void options_free(struct options *options) {
  for (size_t i = 0; i < options->kernels.count; i++)
    free(options->kernels.items[i]);
  free((void *)options->kernels.items);
  free((void *)options->arguments.items);
  free((void *)options->uses.items);
  free(options->archs.items);
}
