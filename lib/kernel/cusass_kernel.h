/* A kernel: instructions, labels, references and resources.
 *
 * A kernel holds no addresses. Whatever names a place in the code refers to a label, or travels
 * with its instruction. Reading resolves offsets into those once, and writing lays them out once.
 *
 * Read the structs freely. You may change their items in place; use the functions to add, remove
 * or place things. A function without a report fails only when memory runs out or an index is out
 * of range, and then leaves the code as it was. */
#ifndef CUSASS_KERNEL_H
#define CUSASS_KERNEL_H

#include "cusass_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The most instructions in one kernel: 256 MiB of code. */
enum { CUSASS_MAX_STATEMENTS = 1 << 24 };

/* ---- Labels --------------------------------------------------------------------------------- */

/* An index into the kernel's labels. Label 0 is none. */
typedef uint32_t cusass_label;

/* Every kernel has this label. It is offset 0, whatever is inserted there. Returns, indirect calls
 * and indirect branches name it as the base to which they add a register. */
enum { CUSASS_START = 1 };

#define CUSASS_UNPLACED UINT32_MAX

/* What a label does when code is inserted at its place. */
typedef enum cusass_anchor {
  CUSASS_ANCHOR_NONE,     /* the edit decides */
  CUSASS_ANCHOR_PREVIOUS, /* a return address: it stays directly after its call */
  CUSASS_ANCHOR_NEXT      /* an instruction's own address: it stays directly before it */
} cusass_anchor;

/* Several labels may share a place. */
typedef struct cusass_label_place {
  uint32_t index;   /* it stands before this statement, or after the last; or CUSASS_UNPLACED */
  bool is_function; /* it starts an embedded function, which has a symbol of this name */
  uint8_t anchor;   /* a cusass_anchor */
  const char *name; /* or NULL */
} cusass_label_place;

/* ---- Statements ----------------------------------------------------------------------------- */

typedef enum cusass_annotation_kind {
  /* Integer operand `operand` is the offset of `label` plus `addend`: a return address. */
  CUSASS_ANNOTATION_OFFSET,
  /* The linker or the driver fills in `part` of `symbol` + `addend`, plus the offset of `label` if
   * there is one. Usually `type` is 0, and the value goes into `operand`, which holds zero until
   * then. Any other relocation has its ELF `type`, and no operand or part. */
  CUSASS_ANNOTATION_RELOCATION,
  /* An indirect branch may go to `label`. These come in the order of the branch's table. */
  CUSASS_ANNOTATION_JUMP,
  /* The cubin lists this instruction under attribute `type`, with `cell_count` further cells. */
  CUSASS_ANNOTATION_ATTRIBUTE
} cusass_annotation_kind;

typedef enum cusass_address_part {
  CUSASS_ADDRESS_WHOLE, /* `(symbol) */
  CUSASS_ADDRESS_LOW,   /* 32@lo(symbol) */
  CUSASS_ADDRESS_HIGH   /* 32@hi(symbol) */
} cusass_address_part;

/* Something that travels with one instruction. Members that its kind does not name are zero. */
typedef struct cusass_annotation {
  uint32_t next;   /* the statement's next annotation, or 0 */
  uint8_t kind;    /* a cusass_annotation_kind */
  uint8_t operand; /* its index in the form */
  uint16_t type;   /* the relocation's type, or the attribute's id */
  cusass_label label;
  uint8_t part; /* a cusass_address_part */
  uint8_t cell_count;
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
  uint32_t shared;              /* the kernel's own static bytes, without the system's reserve */
  uint32_t stack;               /* bytes per thread */
  uint32_t max_registers;
  uint32_t max_threads[3], required_threads[3], cluster[3];
  bool dynamic_shared; /* it has shared memory although `shared` is 0, all given at the launch */
} cusass_resources;

/* An entry of .nv.info that holds no offset, that `resources` does not cover, and that a writer
 * cannot derive. cusass_attribute_name, in cusass_cubin.h, names it. */
typedef struct cusass_attribute {
  uint8_t id, count;
  uint32_t values[4];
} cusass_attribute;

/* The constant bank that belongs to one kernel, and the one that a cubin's kernels share. */
enum { CUSASS_KERNEL_BANK = 2, CUSASS_CUBIN_BANK = 3, CUSASS_BANK_BYTES = 1 << 16 };

/* A cell of the kernel's constants that holds the offset of a label. */
typedef struct cusass_pointer {
  uint32_t offset; /* of the cell */
  uint32_t size;   /* 4 in a jump table, 8 for a function pointer */
  cusass_label label;
} cusass_pointer;

/* What a kernel states. A listing may leave any of these out; cusass_kernel_tie then takes them
 * from the original. A new cubin ignores this. */
enum {
  CUSASS_GIVEN_REGISTERS = 1 << 0,
  CUSASS_GIVEN_BARRIERS = 1 << 1,
  CUSASS_GIVEN_SHARED = 1 << 2, /* with dynamic_shared */
  CUSASS_GIVEN_STACK = 1 << 3,
  CUSASS_GIVEN_MAX_REGISTERS = 1 << 4,
  CUSASS_GIVEN_MAX_THREADS = 1 << 5,
  CUSASS_GIVEN_REQUIRED_THREADS = 1 << 6,
  CUSASS_GIVEN_CLUSTER = 1 << 7,
  CUSASS_GIVEN_PARAMETERS = 1 << 8,
  CUSASS_GIVEN_ATTRIBUTES = 1 << 9,
  CUSASS_GIVEN_CONSTANTS = 1 << 10,  /* with the pointers */
  CUSASS_GIVEN_REFERENCES = 1 << 11, /* all annotations and function labels */
  CUSASS_GIVEN_ALL = (1 << 12) - 1
};

/* A section of code: a kernel with its embedded functions, or a device function. The statements
 * include the padding at its end, which writing replaces. */
typedef struct cusass_kernel {
  const char *name;
  cusass_arch arch;
  const cusass_set *set;
  bool is_entry;  /* it can be launched */
  unsigned given; /* CUSASS_GIVEN_REGISTERS and the others */
  cusass_resources resources;
  CUSASS_ARRAY(cusass_parameter) parameters;
  CUSASS_ARRAY(cusass_attribute) attributes;
  CUSASS_ARRAY(cusass_statement) statements;
  CUSASS_ARRAY(cusass_label_place) labels;     /* item 0 is unused */
  CUSASS_ARRAY(cusass_annotation) annotations; /* likewise */
  cusass_buffer constants;                     /* c[CUSASS_KERNEL_BANK] */
  CUSASS_ARRAY(cusass_pointer) pointers;       /* in the constants, by rising offset */
  CUSASS_ARRAY(const char *) files;            /* the listings that its lines came from */
  uint32_t line;                               /* where it starts in the first of those, or 0 */
  struct cusass_kernel_storage *storage;       /* private */
} cusass_kernel;

/* An empty kernel that can be launched, with nothing given. It copies the name. */
CUSASS_API cusass_kernel *cusass_kernel_new(const char *name, cusass_arch arch,
                                            const cusass_set *set);
CUSASS_API cusass_kernel *cusass_kernel_copy(const cusass_kernel *kernel);
CUSASS_API void cusass_kernel_free(cusass_kernel *kernel);

/* A copy of the text, with a NUL, that lasts as long as the kernel. */
CUSASS_API const char *cusass_kernel_keep(cusass_kernel *kernel, const char *text, size_t length);

/* Adds a parameter after the others. `name` may be NULL. `alignment` is a power of two, or 0 for
 * the largest one up to 8 that divides the size. */
CUSASS_API bool cusass_kernel_add_parameter(cusass_kernel *kernel, const char *name, uint32_t size,
                                            uint32_t alignment);
/* Adds bytes to the constants, at the next multiple of `alignment`; NULL adds zeros. */
CUSASS_API bool cusass_kernel_add_constant(cusass_kernel *kernel, const void *bytes, size_t size,
                                           uint32_t alignment, uint32_t *offset);
/* Adds a cell of 4 or 8 bytes to the constants that will hold the label's offset. */
CUSASS_API bool cusass_kernel_add_pointer(cusass_kernel *kernel, cusass_label label, uint32_t size,
                                          uint32_t *offset);

/* ---- Making and finding labels -------------------------------------------------------------- */

/* An unplaced label, or 0. `name` may be NULL; otherwise no other label should have it. */
CUSASS_API cusass_label cusass_kernel_new_label(cusass_kernel *kernel, const char *name,
                                                size_t length);
/* The label of that name, or 0. */
CUSASS_API cusass_label cusass_kernel_find_label(const cusass_kernel *kernel, const char *name,
                                                 size_t length);
/* Puts the label before statement `index`; the count of statements puts it after the last. */
CUSASS_API bool cusass_kernel_place_label(cusass_kernel *kernel, cusass_label label, size_t index);
/* A label without an anchor before statement `index`, made if there is none; or 0. */
CUSASS_API cusass_label cusass_kernel_label_at(cusass_kernel *kernel, size_t index);

/* ---- Annotations ---------------------------------------------------------------------------- */

/* Adds an annotation after the statement's others. It copies the symbol. */
CUSASS_API bool cusass_kernel_annotate(cusass_kernel *kernel, size_t index,
                                       cusass_annotation annotation);

static inline const cusass_annotation *cusass_annotation_at(const cusass_kernel *kernel,
                                                            uint32_t index) {
  return index ? &kernel->annotations.items[index] : NULL;
}

/* Runs the next statement with `each` pointing at each annotation of a statement. */
#define CUSASS_EACH_ANNOTATION(each, kernel, statement)                                            \
  for (const cusass_annotation *(each) = cusass_annotation_at(kernel, (statement)->annotations);   \
       (each); (each) = cusass_annotation_at(kernel, (each)->next))

/* ---- Editing -------------------------------------------------------------------------------- */

/* Removes `removed` statements from `index` on, and puts `count` others there. Labels at `index`
 * stay before the new statements, so these run whenever control arrives there. Labels of the
 * removed statements come after them. To move an instruction, remove it and insert a copy of its
 * statement, which brings its target, annotations and origin along. */
typedef struct cusass_edit {
  size_t index, removed;
  const cusass_statement *statements;
  size_t count;
  bool before_labels; /* branches to `index` skip the new statements: use it in front of a loop */
} cusass_edit;

/* Makes all the edits in one pass. Their indices are those from before the call; they must not
 * fall, and the removed ranges must not overlap. */
CUSASS_API bool cusass_kernel_edit(cusass_kernel *kernel, const cusass_edit *edits, size_t count);

/* Takes constant time. The others each take one pass over the kernel. */
CUSASS_API bool cusass_kernel_append(cusass_kernel *kernel, cusass_statement statement);
CUSASS_API bool cusass_kernel_insert(cusass_kernel *kernel, size_t index,
                                     const cusass_statement *statements, size_t count);
CUSASS_API bool cusass_kernel_delete(cusass_kernel *kernel, size_t index, size_t count);
/* Gives a statement another word. It keeps its origin, and if the mnemonic stays, also its target
 * and annotations. */
CUSASS_API bool cusass_kernel_replace(cusass_kernel *kernel, size_t index, cusass_word word);

/* Makes the edit `where` with the statements of `piece`, such as a few lines that were read as a
 * listing, and lays the kernel out. The piece keeps its own labels; a target without one is an
 * address in the kernel from before the edit. If one statement is removed, the first new one with
 * its mnemonic takes its origin and annotations. A failure may leave the edit half made. */
CUSASS_API bool cusass_kernel_splice(cusass_kernel *kernel, cusass_edit where,
                                     const cusass_kernel *piece, cusass_report *report);

/* ---- Between labels and offsets ------------------------------------------------------------- */

/* Gives a label to each relative operand that has none, by the distance in its word. One that
 * leaves the kernel or ends inside an instruction is an error. */
CUSASS_API bool cusass_kernel_resolve(cusass_kernel *kernel, cusass_report *report);

/* Writes the labels' offsets into the words and the pointers. A statement with jump annotations
 * gets the distance to CUSASS_START, whatever its word held. */
CUSASS_API bool cusass_kernel_lay_out(cusass_kernel *kernel, cusass_report *report);

/* Ties a kernel, such as one from a listing, to the `original` that it is to replace. It checks
 * each statement's origin, which may come from an address comment, and finds the missing ones by
 * aligning the instructions. It takes from the original whatever the kernel has not `given`, and
 * then lays the kernel out. Where a reference could mean two places, it fails. Frame and line
 * rows are not part of a kernel; they follow the origins when the cubin is written. */
CUSASS_API bool cusass_kernel_tie(cusass_kernel *kernel, const cusass_kernel *original,
                                  cusass_report *report);

/* ---- Questions ------------------------------------------------------------------------------ */

/* Where a statement stands, for a message. An index past the last gives the kernel's own place. */
CUSASS_API cusass_location cusass_kernel_location(const cusass_kernel *kernel, size_t index);

/* Whether two kernels that are laid out have the same words and the same annotations. */
CUSASS_API bool cusass_kernel_same_code(const cusass_kernel *a, const cusass_kernel *b);

#ifdef __cplusplus
}
#endif
#endif
