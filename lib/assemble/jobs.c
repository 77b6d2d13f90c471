#include "jobs.h"

#include "cusass_analysis.h"

#include <stdlib.h>

bool keep_constant(struct constant_list *list, const cusass_constant *constant,
                   cusass_report *report) {
  size_t name_size = strlen(constant->name) + 1;
  char *block = malloc(name_size + constant->bytes.size);
  if (!block || !APPEND(list->blocks, block)) {
    free(block);
    return report_no_memory(report);
  }
  char *bytes = put_bytes(block, constant->name, name_size);
  if (constant->bytes.size)
    memcpy(bytes, constant->bytes.data, constant->bytes.size);
  cusass_constant copy = {block, constant->offset, {(unsigned char *)bytes, constant->bytes.size}};
  return APPEND(list->constants, copy) || report_no_memory(report);
}

void free_constants(struct constant_list *list) {
  for (size_t i = 0; i < list->blocks.count; i++)
    free(list->blocks.items[i]);
  free(list->blocks.items);
  free(list->constants.items);
  *list = (struct constant_list){0};
}

bool check_hazards(const cusass_kernel *kernel, const cusass_kernel *original, unsigned flags,
                   cusass_report *report) {
  return flags & CUSASS_ASSEMBLE_ALLOW_HAZARDS || cusass_check_edit(kernel, original, report);
}

bool require_name(const cusass_listed *listed, cusass_report *report) {
  return listed->has_name ||
         REPORT_ERROR(report, listed->where,
                      "these instructions belong to no kernel; put `.kernel NAME` above them");
}
