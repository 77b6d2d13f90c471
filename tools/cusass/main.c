#include "console.h"
#include "files.h"

#include <stdio.h>
#include <stdlib.h>

static const char HELP[] =
    "Usage: cusass COMMAND [OPTION]... FILE\n"
    "Disassembles, assembles, checks and edits NVIDIA GPU machine code (SASS).\n"
    "A BINARY is a cubin, fatbin, object, archive, program or shared library.\n"
    "\n"
    "  cusass dis BINARY                      print its code as a listing\n"
    "  cusass dis -b SET FILE                 likewise for raw 16-byte words\n"
    "  cusass as [-b SET] FILE -o OUT         assemble a listing into raw words\n"
    "  cusass as --cubin FILE -o OUT          make a new cubin; an OUT named *.cubin implies it\n"
    "  cusass as --into BINARY FILE -o OUT    replace the kernels that the listing names\n"
    "  cusass check FILE...                   find hazards in a binary or a listing\n"
    "  cusass list BINARY...                  show cubins, PTX, kernels and their resources\n"
    "  cusass extract BINARY [-o FOLDER]      write its cubins, or with --ptx its PTX\n"
    "  cusass stats BINARY...                 count instructions and spills\n"
    "  cusass diff OLD NEW                    compare binaries or listings, kernel by kernel\n"
    "  cusass explain -b SET WORD_OR_TEXT     draw an instruction's bits\n"
    "  cusass forms [-b SET] [PATTERN]        list forms, their modifiers and C functions\n"
    "\n"
    "  -b, --binary SET        the instruction set: sm_90a, SM90a, sm90a and sm_90 are one\n"
    "  -o, --output OUT        where to write; - is standard output, as FILE - is standard input\n"
    "      --arch SM           only this architecture (may be repeated)\n"
    "      --kernel PATTERN    only kernels of this name, mangled or not; * and ? are wildcards\n"
    "      --json              dis, check, list, stats: one JSON object per line\n"
    "      --plain             dis: nvdisasm's text, which cannot be assembled back exactly\n"
    "      --hex               dis: show each word\n"
    "      --lines             dis: show source positions\n"
    "      --live              dis: show live registers\n"
    "      --cfg               dis: write flow graphs for Graphviz\n"
    "      --uses PATTERN      stats: the kernels that use an instruction, such as LDG.128\n"
    "      --ignore-control    diff: leave control codes out of the comparison\n"
    "      --control PREFIX    for lines that have none, as '[B------:R-:W-:Y:S15]'\n"
    "      --allow-hazards     as: do not check the schedule\n"
    "      --stale-debug-info  as --into: move code although the data from -G goes stale\n"
    "      --color[=WHEN]      auto, always or never\n"
    "  -j, --threads N         use N threads, not one per core\n"
    "  -h, --help, --version\n"
    "\n"
    "Exit status: 0 done, 1 bad input or a hazard, 2 bad usage; diff gives 0 for the same code,\n"
    "1 for a difference and 2 for trouble. The manual is cusass(1).\n"
    "Sets in this build:";

static int print_about(const struct options *options) {
  cusass_buffer text = {0};
  buffer_print(&text, "%s", options->help ? HELP : "cusass " CUSASS_VERSION "\nsets:");
  add_set_names(&text);
  buffer_print(&text, "\n");
  return exit_status(write_text("-", &text));
}

int main(int argc, char **argv) {
  struct options options = {0};
  int status = EXIT_USAGE;
  if (!options_parse(&options, argc, argv)) {
    fputs("Try 'cusass --help'.\n", stderr);
  } else if (options.help || options.version) {
    status = print_about(&options);
  } else {
    set_trouble_status(options.command->trouble);
    status = options.command->run(&options);
  }
  options_free(&options);
  return status;
}
