/* The attributes of .nv.info: what each one holds, and how a kernel gives it. */
#ifndef LIB_CUBIN_ATTRIBUTES_H
#define LIB_CUBIN_ATTRIBUTES_H

#include "lib/base/span.h"
#include "needs.h"
#include "target.h"

/* NVIDIA's ids. The names follow cuobjdump's, which start with EIATTR_. */
enum {
  ATTRIBUTE_CTAIDZ_USED = 0x04,
  ATTRIBUTE_MAX_THREADS = 0x05,
  ATTRIBUTE_PARAM_CBANK = 0x0a,
  ATTRIBUTE_EXTERNS = 0x0f,
  ATTRIBUTE_REQNTID = 0x10,
  ATTRIBUTE_FRAME_SIZE = 0x11,
  ATTRIBUTE_MIN_STACK_SIZE = 0x12,
  ATTRIBUTE_KPARAM_INFO = 0x17,
  ATTRIBUTE_CBANK_PARAM_SIZE = 0x19,
  ATTRIBUTE_MAXREG_COUNT = 0x1b,
  ATTRIBUTE_EXITS = 0x1c,
  ATTRIBUTE_MAX_STACK_SIZE = 0x23,
  ATTRIBUTE_COOP_GROUP = 0x28,
  ATTRIBUTE_COOP_GROUP_MASKS = 0x29,
  ATTRIBUTE_REGCOUNT = 0x2f,
  ATTRIBUTE_BRANCH_TARGETS = 0x34,
  ATTRIBUTE_SW2861232_WAR = 0x35,
  ATTRIBUTE_SW_WAR = 0x36,
  ATTRIBUTE_CUDA_API_VERSION = 0x37,
  ATTRIBUTE_CTA_PER_CLUSTER = 0x3d,
  ATTRIBUTE_RESERVED_SMEM_USED = 0x41,
  ATTRIBUTE_KPARAM_INFO_V2 = 0x45,
  ATTRIBUTE_VRC_CTA_INIT_COUNT = 0x4a,
  ATTRIBUTE_NUM_BARRIERS = 0x4c,
  ATTRIBUTE_SPARSE_MMA_MASK = 0x50,
  ATTRIBUTE_TCGEN05_1CTA_USED = 0x51,
  ATTRIBUTE_TCGEN05_2CTA_USED = 0x52,
  ATTRIBUTE_REG_RECONFIG = 0x54,
  ATTRIBUTE_ANNOTATIONS = 0x55,
  ATTRIBUTE_MERCURY_ISA_VERSION = 0x5f,
  ATTRIBUTE_IDS = 0x67
};

/* An attribute is a byte for its format, a byte for its id, and 16 bits of value. In the last
 * format, the value is the size of the 32-bit cells that follow. */
enum { INFO_FLAG = 1, INFO_BYTE, INFO_HALF, INFO_CELLS };
enum { INFO_CELL_BYTES = 4, INFO_SPILL = 1 };
enum { PARAMETER_SIZE_SHIFT = 18, MOST_SMALL_PARAMETER_BYTES = 0x1100 };

enum attribute_source {
  SOURCE_UNKNOWN,    /* it may hold offsets, for all we know */
  SOURCE_WRITER,     /* the architecture, the resources or the parameters give it */
  SOURCE_ATTRIBUTES, /* it is one of the kernel's attributes */
  SOURCE_CODE,       /* it lists offsets that follow from the code or from other annotations */
  SOURCE_ANNOTATIONS /* it lists the instructions that have an annotation of its id */
};

struct attribute_kind {
  const char *name;
  uint8_t source; /* an attribute_source */
  uint8_t format;
  uint8_t cells;        /* in an item of a list, after the offset */
  bool names_registers; /* those cells describe the instruction's operands */
};

const struct attribute_kind *kind_of_attribute(unsigned id);

struct info_entry {
  unsigned format, id;
  cusass_span whole, value;
};

/* 0 past the end of the value. */
static inline uint32_t info_cell(cusass_span value, size_t index) {
  return (uint32_t)span_number(value, (uint64_t)index * INFO_CELL_BYTES, INFO_CELL_BYTES);
}

/* Takes the first attribute off `rest`. False at the end, or if it is cut short. */
bool next_info_entry(cusass_span *rest, struct info_entry *entry);
/* Appends an attribute. Formats without cells take their value from the first, if there is one. */
void put_info_entry(cusass_buffer *out, unsigned format, unsigned id, const uint32_t *cells,
                    size_t count);

/* The value that the architecture gives one of a kernel's attributes, or NO_SUCH_ATTRIBUTE. */
int usual_attribute_value(const struct cubin_target *target, unsigned id);

uint32_t parameter_bytes_of(const cusass_kernel *kernel);
uint32_t parameter_base_of(const struct cubin_target *target, const cusass_kernel *kernel);

/* All that a kernel's attributes are made from. The kernel is complete and laid out. */
struct attribute_input {
  const cusass_kernel *kernel;
  const struct cubin_target *target;
  const struct code_needs *needs;
  unsigned abi;
  uint32_t parameter_symbol;
  bool is_listed[ATTRIBUTE_IDS]; /* set by check_attributes: some annotation calls for it */
  bool too_long;                 /* a list did not fit */
};

/* Refuses annotations and attributes that no cubin could hold. */
bool check_attributes(struct attribute_input *input, cusass_report *report);
/* Appends the attribute as the kernel gives it, or nothing if the kernel has none such. */
void put_attribute(struct attribute_input *input, unsigned id, cusass_buffer *out);
/* Appends the item of ATTRIBUTE_BRANCH_TARGETS for a statement, if it has targets. */
void put_branch_targets(const cusass_kernel *kernel, size_t index, cusass_buffer *out);
/* Appends them all, in ptxas's order. */
void put_all_attributes(struct attribute_input *input, cusass_buffer *out);
/* Refuses the kernel if a list did not fit. */
bool check_lists_fit(const struct attribute_input *input, cusass_report *report);

#endif
