/* threads LOCALE: assembles and formats floats from several threads, then prints the locale's 1.5.
 */
#include "cusass.h"

#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { THREADS = 4, ROUNDS = 200 };

/* nvdisasm's text for these high halves of a double. */
static const struct {
  uint32_t bits;
  const char *text;
} floats[] = {{0x3ff80000, "1.5"},
              {0x3fb99999, "0.099999964237213134766"},
              {0x41cdcd65, "1.00000000000000000000e+09"},
              {0x00100000, "2.2250738585072013831e-308"}};

/* Returns NULL, or the text that went wrong. */
static void *round_trips(void *unused) {
  (void)unused;
  const cusass_set *set = cusass_find_set("sm90a_published");
  const cusass_control control = {.stall = 1};
  const cusass_context context = {.control = &control};
  for (size_t i = 0; i < ROUNDS; i++) {
    size_t which = i % (sizeof floats / sizeof *floats);
    char line[100];
    char text[CUSASS_TEXT_SIZE];
    cusass_instruction in;
    snprintf(line, sizeof line, "DSETP.GE.AND P1, PT, R4, %s, P5 ;", floats[which].text);
    if (cusass_parse(set, line, strlen(line), &context, &in, NULL) != CUSASS_OK ||
        in.origin.lo >> 32 != floats[which].bits || !cusass_format(set, &in, 0, text) ||
        strcmp(text, line) != 0)
      return (void *)floats[which].text;
  }
  return NULL;
}

int main(int argc, char **argv) {
  if (argc != 2 || !setlocale(LC_NUMERIC, argv[1]))
    return 2;
  pthread_t threads[THREADS];
  int status = 0;
  for (size_t i = 0; i < THREADS; i++) {
    if (pthread_create(&threads[i], NULL, round_trips, NULL))
      return 2;
  }
  for (size_t i = 0; i < THREADS; i++) {
    void *wrong = NULL;
    pthread_join(threads[i], &wrong);
    if (wrong)
      status = fprintf(stderr, "%s did not come back\n", (const char *)wrong) > 0;
  }
  printf("%.1f\n", 1.5);
  return status;
}
