/* The vocabulary and the limits of documents, shared by those who read and write them. */
#ifndef GEN_LAYOUT_H
#define GEN_LAYOUT_H

#include "bits.h"
#include "cusass_codec.h"
#include "model.h"

enum { FORMAT_WITH_ROW_ENDS = 2, FORMAT_VERSION = 2 };

enum {
  MAX_FILE_BYTES = 16 << 20,
  MAX_LINE_BYTES = 64 << 10,
  MAX_DOCUMENT_FORMS = 2048,
  MAX_DOCUMENT_ROWS = 1 << 20,
  MAX_ILLEGAL_PATTERNS = 4096,
  MAX_FORM_REMARKS = 8192,
  MAX_SET_BYTES = 64 << 20,
  MAX_SET_DOCUMENTS = 4096,
  MAX_SET_FORMS = 32768,
  MAX_SET_ROWS = 2 << 20,
  MAX_SET_REPAIRS = 1 << 18, /* further ones are made, but not listed */
  MAX_ANCESTORS = 16
};

enum {
  ROW_BITS = 64,
  REUSE_BITS = 4,
  REUSE_SETTINGS = 16,
  REUSE_FLAG = 4, /* the index of CUSASS_REUSE among the flags */
  STALLS = 16,
  GENERAL_SCHEDULE = 0x0ffeffff /* any stall under Y, else 1-11 */
};

/* The fields that lie at the same place in every form. */
enum common_field {
  COMMON_GUARD,
  COMMON_UNIFORM_GUARD,
  COMMON_STALL,
  COMMON_YIELD,
  COMMON_WRITE_BARRIER,
  COMMON_READ_BARRIER,
  COMMON_WAIT,
  COMMON_FIELDS
};

extern const char *const common_field_names[COMMON_FIELDS];
cusass_word common_field_bits(enum common_field common);
/* Whether the form has that field, and not fixed bits or an operand in its place. */
bool form_has_common_field(const struct form *form, enum common_field common);

enum { KINDS = CUSASS_DESC_MEMORY + 1, STYLES = 10, EVIDENCES = EVIDENCE_NONE + 1, ROLES = 3 };

/* In a signature: the whole of a plain operand, or what comes before an address's last bracket. */
extern const char *const kind_names[KINDS];
extern const char *const c_kind_names[KINDS];      /* as in cusass_kind, without CUSASS_ */
extern const char *const part_names[CUSASS_PARTS]; /* operand 3.value */
extern const char *const term_names[CUSASS_PARTS]; /* [R+UR+INT_IMM] */
extern const char *const flag_names[CUSASS_FLAGS];
extern const char *const style_names[STYLES];
extern const char *const evidence_names[EVIDENCES];
extern const char *const role_names[ROLES]; /* in the grid */
extern const char *const mode_names[4];     /* by CUSASS_READ and CUSASS_WRITE */

static inline bool slot_has(const cusass_slot *slot, unsigned part) {
  return slot->parts[part].traits & CUSASS_FIELD_PRESENT;
}

/* Whether the kind is R, UR, P or UP: the register files that `nvdisasm -plr` tracks. */
static inline bool kind_is_tracked(unsigned kind) {
  return kind == CUSASS_R || kind == CUSASS_UR || kind == CUSASS_P || kind == CUSASS_UP;
}

static inline bool kind_is_predicate(unsigned kind) {
  return kind == CUSASS_P || kind == CUSASS_UP;
}

static inline bool kind_is_data_register(unsigned kind) {
  return kind == CUSASS_R || kind == CUSASS_UR;
}

/* Whether the operand is one register or one number, and so has one field. */
static inline bool kind_is_scalar(unsigned kind) {
  return kind != CUSASS_NAME && !cusass_is_address(kind);
}

/* Whether the address has two pairs of brackets, as c[0x0][0x10] does. */
static inline bool kind_has_outer(unsigned kind) {
  return kind == CUSASS_CONSTANT || kind == CUSASS_BINDLESS || kind == CUSASS_DESC_MEMORY;
}

/* The one part of a register or a number. */
static inline unsigned scalar_part(unsigned kind) {
  return cusass_is_register(kind) ? CUSASS_PART_REG : CUSASS_PART_VALUE;
}

/* RZ, URZ, PT or UPT and its number; NULL for other kinds. */
const char *null_register(cusass_kind kind, int32_t *number);

/* Gives the field these bits, lowest first. False if they are too many or too scattered. */
bool field_place(cusass_field *field, cusass_word bits);
/* The table of an operand in that role, or NULL. */
const struct table *operand_table(const struct form *form, cusass_role role, unsigned operand);
size_t modifier_table_count(const struct form *form);
size_t form_row_count(const struct form *form);

#endif
