/* A kernel: instructions, labels, references and resources.
 *
 * A kernel holds no addresses. Whatever names a place in the code refers to a label, or travels
 * with its instruction. Reading resolves offsets into those once, and writing lays them out once.
 *
 * Read the structs freely. Change a word's control fields, the resources and the parameters in
 * place; change the rest through the functions. */
#ifndef CUSASS_KERNEL_H
#define CUSASS_KERNEL_H

#include "cusass_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Labels --------------------------------------------------------------------------------- */

/* An index into the kernel's labels. Label 0 is none. */
typedef uint32_t cusass_label;

#define CUSASS_UNPLACED UINT32_MAX

typedef struct cusass_label_place {
  uint32_t index;   /* it stands before this statement, or after the last; or CUSASS_UNPLACED */
  bool is_function; /* it starts an embedded function, which has a symbol of this name */
  const char *name; /* or NULL */
} cusass_label_place;

/* ---- Statements ----------------------------------------------------------------------------- */

typedef enum cusass_annotation_kind {
  CUSASS_ANNOTATION_OFFSET,     /* an integer operand is `label`'s offset: a return address */
  CUSASS_ANNOTATION_RELOCATION, /* the linker or the driver fills in an operand */
  CUSASS_ANNOTATION_JUMP,       /* an indirect branch may go to `label`; in its table's order */
  CUSASS_ANNOTATION_ATTRIBUTE   /* the cubin lists this instruction under an attribute */
} cusass_annotation_kind;

/* Something that travels with one instruction. */
typedef struct cusass_annotation {
  uint32_t next;   /* the statement's next annotation, or 0 */
  uint8_t kind;    /* a cusass_annotation_kind */
  uint8_t operand; /* its index in the form */
  uint16_t type;   /* the relocation's type, or the attribute's id */
  cusass_label label;
  const char *symbol;
  int64_t addend;
  uint32_t cells[3]; /* the rest of an attribute's item */
} cusass_annotation;

enum {
  CUSASS_STATEMENT_AUTOMATIC = 1 /* its control fields are still to be chosen */
};

/* One instruction of a kernel. */
typedef struct cusass_statement {
  cusass_word word;     /* a field that names a label is right only after cusass_kernel_lay_out */
  cusass_label target;  /* what its relative operand names, or 0 */
  uint32_t annotations; /* the first, as an index into the kernel's, or 0 */
  uint32_t origin;      /* 1 + its index in the kernel that was read from a cubin; 0 if it is new */
  uint32_t line;        /* in the listing, or 0 */
  uint16_t column, file; /* `file` is an index into the kernel's */
  uint16_t flags;
} cusass_statement;

/* ---- Kernels -------------------------------------------------------------------------------- */

typedef struct cusass_parameter {
  const char *name; /* or NULL */
  uint32_t offset;  /* from the first parameter */
  uint32_t size;
} cusass_parameter;

/* A zero in a limit or a size of threads or blocks means that there is none. */
typedef struct cusass_resources {
  uint32_t registers, barriers; /* writing raises these to what the code needs */
  uint32_t shared, stack;       /* bytes */
  uint32_t max_registers;
  uint32_t max_threads[3], required_threads[3], cluster[3];
} cusass_resources;

/* A section of code: a kernel with its embedded functions, or a device function. */
typedef struct cusass_kernel {
  const char *name;
  cusass_arch arch;
  const cusass_set *set;
  bool is_entry; /* it can be launched */
  cusass_resources resources;
  CUSASS_ARRAY(cusass_parameter) parameters;
  CUSASS_ARRAY(cusass_statement) statements;
  CUSASS_ARRAY(cusass_label_place) labels;     /* item 0 is unused */
  CUSASS_ARRAY(cusass_annotation) annotations; /* likewise */
  CUSASS_ARRAY(cusass_label) pointers;         /* labels whose offsets stand in data */
  CUSASS_ARRAY(const char *) files;            /* the listings that its lines came from */
  struct cusass_kernel_storage *storage;       /* private */
} cusass_kernel;

#ifdef __cplusplus
}
#endif
#endif
