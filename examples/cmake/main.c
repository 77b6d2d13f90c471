/* Assembles a line, then prints its word as nvdisasm would. */
#include "cusass.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

int main(void) {
  const cusass_set *set = cusass_sets[0];
  const char *line = "[B------:R-:W-:-:S01] @!p2 dsetp.ge.and p1, pt, -r4, c[3][16], p5";
  cusass_instruction instruction;
  cusass_status status = cusass_parse(set, line, strlen(line), NULL, &instruction, NULL);
  if (status != CUSASS_OK) {
    fprintf(stderr, "%s: %s\n", cusass_status_field(status), cusass_status_cause(status));
    return 1;
  }
  char text[CUSASS_TEXT_SIZE];
  cusass_format(set, &instruction, 0, text);
  printf("0x%016" PRIx64 "%016" PRIx64 " %s\n", instruction.origin.hi, instruction.origin.lo, text);
  return 0;
}
