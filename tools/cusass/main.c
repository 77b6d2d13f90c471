#include "buffer.h"
#include "cubin.h"
#include "files.h"
#include "options.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

static const char HELP[] =
    "Usage: cusass COMMAND [OPTION]... ARGUMENT\n"
    "Disassembles, assembles and patches NVIDIA GPU machine code (SASS).\n"
    "\n"
    "  cusass dis FILE                        list a cubin, fatbin, object, archive or library\n"
    "  cusass dis -b SET FILE                 list raw 16-byte words\n"
    "  cusass as [-b SET] FILE -o OUT         assemble a listing into raw words\n"
    "  cusass as FILE --into CUBIN -o OUT     replace the kernels that the listing names\n"
    "  cusass list FILE                       show the cubins and kernels inside a file\n"
    "  cusass extract FILE [-o FOLDER]        write the cubins inside a file\n"
    "  cusass explain -b SET WORD_OR_TEXT     draw an instruction's bits\n"
    "  cusass forms [-b SET] [PATTERN]        list forms, their modifiers and C functions\n"
    "\n"
    "  -b, --binary SET        the instruction set: sm_90a, SM90a, sm90a and sm_90 are one\n"
    "  -o, --output OUT        where to write; - is standard output, as FILE - is standard input\n"
    "      --arch SM           dis, list, extract: only this architecture (may be repeated)\n"
    "      --kernel PATTERN    likewise, only kernels of this name; * and ? are wildcards\n"
    "      --plain             dis: nvdisasm's text, which cannot be assembled back exactly\n"
    "      --json              dis: one JSON object an instruction\n"
    "  -j, --threads N         dis: use N threads, not one a core\n"
    "      --control PREFIX    as, explain: for lines that have none, as '[B------:R-:W-:Y:S15]'\n"
    "      --stale-debug-info  as --into: allow moves that only debug information records\n"
    "  -h, --help, --version\n"
    "\n"
    "Exit status: 0 done, 1 bad input, 2 usage. The manual is cusass(1).\n"
    "Sets in this build:";

/* Letters that the short options lack stand for the long ones. */
static const struct option OPTIONS[] = {{"binary", required_argument, NULL, 'b'},
                                        {"output", required_argument, NULL, 'o'},
                                        {"threads", required_argument, NULL, 'j'},
                                        {"arch", required_argument, NULL, 'A'},
                                        {"kernel", required_argument, NULL, 'K'},
                                        {"into", required_argument, NULL, 'I'},
                                        {"control", required_argument, NULL, 'C'},
                                        {"plain", no_argument, NULL, 'P'},
                                        {"json", no_argument, NULL, 'J'},
                                        {"stale-debug-info", no_argument, NULL, 'S'},
                                        {"help", no_argument, NULL, 'h'},
                                        {"version", no_argument, NULL, 'V'},
                                        {NULL, 0, NULL, 0}};

static const struct command {
  const char *name;
  bool (*run)(const struct options *options);
  const char *takes, *needs; /* option letters */
  int fewest_arguments;
  bool joins_arguments;
} COMMANDS[] = {{"dis", command_dis, "bojAKPJ", "", 1, false},
                {"as", command_as, "boICS", "o", 1, false},
                {"list", command_list, "oAK", "", 1, false},
                {"extract", command_extract, "oAK", "", 1, false},
                {"explain", command_explain, "boC", "b", 1, true},
                {"forms", command_forms, "bo", "", 0, false}};

static const char *const EXCLUSIVE[] = {"bA", "bK", "bI", "PJ"};

enum { MAX_THREADS = 256 };

#define MISUSED(...) report_error(whole_file("cusass"), __VA_ARGS__)

static const char *option_name(int letter) {
  const struct option *option = OPTIONS;
  while (option->val != letter)
    option++;
  return option->name;
}

static void add_sets(struct buffer *text) {
  for (const cusass_set *const *set = cusass_sets; *set; set++)
    buffer_print(text, " %s", cusass_set_name(*set));
}

static int print_about(int letter) {
  struct buffer text = {0};
  buffer_print(&text, "%s", letter == 'h' ? HELP : "cusass " CUSASS_VERSION "\nsets:");
  add_sets(&text);
  buffer_print(&text, "\n");
  bool done = write_file("-", NULL, text.data, text.size);
  free(text.data);
  return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

static bool choose_set(struct options *options, const char *name) {
  options->set = cusass_find_set(name);
  if (options->set)
    return true;
  struct buffer sets = {0};
  add_sets(&sets);
  MISUSED("no set is called '%s'; this build has%s", name, buffer_string(&sets));
  free(sets.data);
  return false;
}

static bool take_option(struct options *options, int letter, const char *value) {
  char *end = NULL;
  switch (letter) {
  case 'b':
    return choose_set(options, value);
  case 'o':
    options->output = value;
    return *value || MISUSED("-o needs a name");
  case 'j': {
    unsigned long threads = strtoul(value, &end, 10);
    options->threads = (unsigned)threads;
    return (!*end && threads && threads <= MAX_THREADS) || MISUSED("--threads takes 1 to 256");
  }
  case 'A':
    APPEND(options->archs, arch_number(value));
    return (arch_number(value) && !strchr(value, ',')) ||
           MISUSED("--arch takes one name such as sm_90, not '%s'", value);
  case 'K':
    APPEND(options->kernels, value);
    return true;
  case 'I':
    options->into = value;
    return true;
  case 'C':
    options->has_control = true;
    return !cusass_parse_control(value, strlen(value), &options->control) ||
           MISUSED("--control takes a legal prefix such as '[B------:R-:W-:Y:S15]', not '%s'",
                   value);
  case 'S':
    options->stale_debug_info = true;
    return true;
  case 'P':
  case 'J':
    options->style = letter == 'P' ? STYLE_PLAIN : STYLE_JSON;
    return true;
  default: /* getopt_long has said why */
    return false;
  }
}

static bool check_options(const struct command *command, const char *given) {
  size_t taken = strspn(given, command->takes);
  if (given[taken])
    return MISUSED("%s does not take --%s", command->name, option_name(given[taken]));
  if (*command->needs && !strchr(given, *command->needs))
    return MISUSED("%s needs -%s", command->name, command->needs);
  for (size_t i = 0; i < LENGTH_OF(EXCLUSIVE); i++)
    if (strchr(given, EXCLUSIVE[i][0]) && strchr(given, EXCLUSIVE[i][1]))
      return MISUSED("--%s and --%s do not go together", option_name(EXCLUSIVE[i][0]),
                     option_name(EXCLUSIVE[i][1]));
  return true;
}

static const struct command *find_command(char **words, int count, const char *given) {
  const struct command *command = NULL;
  for (size_t i = 0; count && i < LENGTH_OF(COMMANDS); i++)
    if (!strcmp(words[0], COMMANDS[i].name))
      command = &COMMANDS[i];
  if (!count)
    MISUSED("name a command: dis, as, list, extract, explain or forms");
  else if (!command)
    MISUSED("no command is called '%s'", words[0]);
  else if (count - 1 < command->fewest_arguments)
    MISUSED("%s needs %s", command->name, command->joins_arguments ? "a word or text" : "a file");
  else if (count > 2 && !command->joins_arguments)
    MISUSED("%s takes one argument; '%s' is a second", command->name, words[2]);
  else if (check_options(command, given))
    return command;
  return NULL;
}

static int run(int argc, char **argv, struct options *options, struct buffer *argument) {
  char given[LENGTH_OF(OPTIONS)] = "";
  for (int letter; (letter = getopt_long(argc, argv, "b:o:j:h", OPTIONS, NULL)) != -1;) {
    if (letter == 'h' || letter == 'V')
      return print_about(letter);
    if (!take_option(options, letter, optarg))
      return EXIT_USAGE;
    if (!strchr(given, letter))
      given[strlen(given)] = (char)letter;
  }
  const struct command *command = find_command(argv + optind, argc - optind, given);
  if (!command)
    return EXIT_USAGE;
  for (int i = optind + 1; i < argc; i++)
    buffer_print(argument, "%s%s", argument->size ? " " : "", argv[i]);
  options->argument = buffer_string(argument);
  return command->run(options) ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv) {
  struct options options = {0};
  struct buffer argument = {0};
  setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
  elf_version(EV_CURRENT);
  int status = run(argc, argv, &options, &argument);
  if (status == EXIT_USAGE)
    fputs("Try 'cusass --help'.\n", stderr);
  free(options.archs.items);
  free(options.kernels.items);
  free(argument.data);
  return status;
}
