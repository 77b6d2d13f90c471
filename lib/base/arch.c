/* The names of architectures. */
#include "cusass_base.h"

#include <stdio.h>

enum { LARGEST_SM = 9999 };

static char lower_case(char c) {
  return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

cusass_arch_text cusass_arch_name(cusass_arch arch) {
  cusass_arch_text name;
  snprintf(name.text, sizeof name.text, "sm_%u%.1s", arch.sm, &arch.variant);
  return name;
}

cusass_arch cusass_parse_arch(const char *name) {
  cusass_arch arch = {0};
  if (lower_case(name[0]) == 's' && lower_case(name[1]) == 'm')
    name += name[2] == '_' ? 3 : 2;
  for (; *name >= '0' && *name <= '9' && arch.sm <= LARGEST_SM; name++)
    arch.sm = arch.sm * 10 + (unsigned)(*name - '0');
  if (lower_case(*name) == 'a' || lower_case(*name) == 'f')
    arch.variant = lower_case(*name++);
  return arch.sm <= LARGEST_SM && (!*name || *name == '_') ? arch : (cusass_arch){0};
}
