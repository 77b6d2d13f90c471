/* What the assembler's jobs share. */
#ifndef LIB_ASSEMBLE_JOBS_H
#define LIB_ASSEMBLE_JOBS_H

#include "cusass_assemble.h"
#include "lib/base/buffer.h"
#include "lib/base/report.h"

/* Copies of a listing's `.constant`s. Zeroed, it is empty. */
struct constant_list {
  ARRAY(cusass_constant) constants;
  ARRAY(char *) blocks; /* each holds one constant's name and bytes */
};

bool keep_constant(struct constant_list *list, const cusass_constant *constant,
                   cusass_report *report);
void free_constants(struct constant_list *list);

/* Reports the hazards that `original`, which may be NULL, does not have. */
bool check_hazards(const cusass_kernel *kernel, const cusass_kernel *original, unsigned flags,
                   cusass_report *report);

/* Reports code that stands outside any kernel. */
bool require_name(const cusass_listed *listed, cusass_report *report);

#endif
