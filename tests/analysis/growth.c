/* Times the assigner and the checker on kernels of several shapes, at one size and at ten times it.
 * The larger ones have 100,000 branches, or over ten times the instructions of the largest real
 * kernel.
 */
#include "cusass_analysis.h"
#include "gen/model/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { PIECE = 8, SMALL_ROUNDS = 20000 };

enum jump { NO_JUMP, FORWARD, TO_PREVIOUS, NESTED, TO_FUNCTION };

static const struct shape {
  const char *name;
  enum jump jump;
  size_t pieces;
} shapes[] = {{"straight code", NO_JUMP, 40000},
              {"forward branches", FORWARD, 10000},
              {"overlapping loops", TO_PREVIOUS, 10000},
              {"nested loops", NESTED, 10000},
              {"calls", TO_FUNCTION, 10000}};

static const char *const piece_texts[PIECE - 1] = {
    "LDS R%u, [R2]",         "FFMA R3, R%u, R3, R3", "STS [R2], R%u",
    "IADD3 R2, R2, R%u, RZ", "MUFU.RCP R%u, R3",     "ISETP.LT.AND P0, PT, R2, R%u, PT",
    "@P1 LDL R%u, [R1]"};

static const char *const saxpy[] = {"LDC R1, c[0x0][0x28]",
                                    "S2R R7, SR_TID.X",
                                    "S2UR UR4, SR_CTAID.X",
                                    "LDC R0, c[0x0][0x0]",
                                    "IMAD R7, R0, UR4, R7",
                                    "ULDC UR4, c[0x0][0x210]",
                                    "ISETP.GE.AND P0, PT, R7, UR4, PT",
                                    "@P0 EXIT",
                                    "LDC.64 R2, c[0x0][0x218]",
                                    "ULDC.64 UR4, c[0x0][0x208]",
                                    "ULDC UR6, c[0x0][0x214]",
                                    "LDC.64 R4, c[0x0][0x220]",
                                    "IMAD.WIDE R2, R7, 0x4, R2",
                                    "LDG.E R2, desc[UR4][R2.64]",
                                    "IMAD.WIDE R4, R7, 0x4, R4",
                                    "LDG.E R7, desc[UR4][R4.64]",
                                    "FFMA R7, R2, UR6, R7",
                                    "STG.E desc[UR4][R4.64], R7",
                                    "EXIT"};

static double cpu_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void append_text(cusass_kernel *kernel, const char *text, cusass_label target) {
  static const cusass_control control = {.stall = 1};
  cusass_context context = {.control = &control};
  cusass_statement statement = {.target = target, .flags = CUSASS_STATEMENT_AUTOMATIC};
  need_memory(cusass_assemble(kernel->set, text, strlen(text), &context, &statement.word, NULL) ==
                  CUSASS_OK &&
              cusass_kernel_append(kernel, statement));
}

static cusass_kernel *new_kernel(void) {
  const cusass_set *set = cusass_find_set("sm90a");
  cusass_kernel *kernel = set ? cusass_kernel_new("k", cusass_parse_arch("sm_90a"), set) : NULL;
  if (!kernel) {
    fputs("error: this needs the set sm90a\n", stderr);
    exit(EXIT_FAILURE);
  }
  return kernel;
}

static cusass_label label_at(cusass_kernel *kernel, size_t index) {
  cusass_label label = cusass_kernel_new_label(kernel, NULL, 0);
  need_memory(label);
  kernel->labels.items[label].index = (uint32_t)index;
  return label;
}

static cusass_kernel *make_kernel(enum jump jump, size_t pieces) {
  cusass_kernel *kernel = new_kernel();
  cusass_label function = label_at(kernel, pieces * PIECE + 1);
  char text[64];
  for (size_t i = 0; i < pieces; i++) {
    for (size_t k = 0; k < COUNT_OF(piece_texts); k++) {
      snprintf(text, sizeof text, piece_texts[k], (unsigned)(4 + (i * 7 + k * 3) % 40));
      append_text(kernel, text, 0);
    }
    size_t to = jump == TO_PREVIOUS                 ? i - (i > 0)
                : jump == NESTED && i >= pieces / 2 ? pieces - 1 - i
                : i + 2 < pieces                    ? i + 2
                                                    : pieces;
    if (jump == NO_JUMP)
      append_text(kernel, "FADD R3, R3, R3", 0);
    else if (jump == TO_FUNCTION)
      append_text(kernel, "CALL.REL.NOINC 0x0", function);
    else
      append_text(kernel, "@P0 BRA 0x0", label_at(kernel, to * PIECE));
  }
  append_text(kernel, "EXIT", 0);
  append_text(kernel, "LDS R3, [R3]", 0);
  append_text(kernel, "RET.REL.NODEC R50 0x0", CUSASS_START);
  return kernel;
}

/* Gives the seconds of one round of each job. */
static void time_jobs(cusass_kernel *kernel, int rounds, double seconds[2]) {
  double start = cpu_seconds();
  for (int round = 0; round < rounds; round++) {
    for (size_t i = 0; i < kernel->statements.count; i++)
      kernel->statements.items[i].flags = CUSASS_STATEMENT_AUTOMATIC;
    need_memory(cusass_assign_control(kernel, NULL));
  }
  double middle = cpu_seconds();
  for (int round = 0; round < rounds; round++)
    if (!cusass_check(kernel, NULL))
      abort();
  seconds[0] = (middle - start) / rounds;
  seconds[1] = (cpu_seconds() - middle) / rounds;
}

int main(void) {
  double seconds[2];
  printf("%-18s %12s %10s %10s  (ns per instruction)\n", "", "instructions", "assign", "check");
  for (size_t i = 0; i < 2 * COUNT_OF(shapes); i++) {
    cusass_kernel *kernel =
        make_kernel(shapes[i / 2].jump, shapes[i / 2].pieces * (i % 2 ? 10 : 1));
    double count = (double)kernel->statements.count;
    time_jobs(kernel, 1, seconds);
    printf("%-18s %12.0f %10.0f %10.0f\n", shapes[i / 2].name, count, seconds[0] * 1e9 / count,
           seconds[1] * 1e9 / count);
    cusass_kernel_free(kernel);
  }
  cusass_kernel *kernel = new_kernel();
  for (size_t i = 0; i < COUNT_OF(saxpy); i++)
    append_text(kernel, saxpy[i], 0);
  time_jobs(kernel, SMALL_ROUNDS, seconds);
  printf("saxpy: %.1f us to assign, %.1f us to check\n", seconds[0] * 1e6, seconds[1] * 1e6);
  cusass_kernel_free(kernel);
  return 0;
}
