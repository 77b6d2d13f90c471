/* What the parts of the listing reader share.
 *
 * The reader makes one pass. Each instruction is assembled as soon as it is read, with a
 * placeholder for any label or symbol, and finish.c fills those in at the kernel's end. */
#ifndef LIB_LISTING_READER_H
#define LIB_LISTING_READER_H

#include "expression.h"
#include "lib/base/report.h"
#include "part.h"
#include "printer.h"

/* docs/listings.md states these limits. */
enum {
  MAX_LINE_BYTES = 1 << 20,
  MAX_NESTING = 32,          /* of .rept and .include together */
  MAX_REPEATS = 1 << 20,     /* the product of the counts of nested .rept */
  MAX_INCLUDES = 1 << 12,    /* and likewise of the files that cpp's line markers name */
  MAX_ADDED_BYTES = 1 << 27, /* of the text that .rept, .include and .align add to a listing */
  PIECE_STATEMENTS = 1 << 16 /* see cusass_listing's `in_pieces` */
};

#define NO_ADDRESS UINT64_MAX
#define NOWHERE SIZE_MAX

/* A place in a text. */
struct cursor {
  const char *at, *line_start, *line_end, *next_line, *end;
  const char *file; /* lasts as long as the reader */
  size_t line;
  char newline;
};

/* An included file, or the body of a .rept. */
struct frame {
  struct cursor cursor; /* where to go on after the file, or where the body starts */
  cusass_buffer text;   /* of the file */
  bool is_repeat;
  int64_t count, pass;
  struct name counter;
  uint32_t outer_scope;
  size_t first_label; /* of this pass */
  size_t errors;      /* before the .rept */
};

/* Labels are numbered from 1, in the order of their entries in the block's `label_names`. */
struct label {
  size_t index;      /* of the statement after it, counting earlier pieces; or NOWHERE */
  uint32_t line;     /* of its definition */
  uint32_t outer;    /* the label that it stands for, if its pass of a .rept did not define it */
  cusass_label made; /* in the kernel, or 0 */
  bool is_function;
};

/* A relative operand. It names a label, or else the address `number`. */
struct branch {
  uint32_t index, label;
  uint64_t number;
  const cusass_form *form;
  size_t column;     /* of the label, or 0 */
  bool is_unchanged; /* its hex comments have the same target */
};

enum reference_kind {
  REFERENCE_OPERAND,    /* a label or a symbol in an operand that is not relative */
  REFERENCE_RELOCATION, /* a relocation of a given type */
  REFERENCE_JUMP,       /* a target of an indirect branch */
  REFERENCE_POINTER     /* a cell of the kernel's constants */
};

struct reference {
  uint8_t kind;
  uint8_t operand, part;
  bool is_symbol;  /* `name` is a symbol, even if a label has that name */
  bool is_label;   /* `name` is a label, or else an error */
  bool has_hex;    /* its hex comments give the operand `hex_value` */
  bool lacks_bank; /* it stands for a constant's bank too, and no hex comment tells which */
  uint16_t type;
  uint32_t name, label; /* both are labels; the second is added to the symbol */
  size_t index;         /* of the statement, or of the pointer */
  int64_t addend, hex_value;
  cusass_location where;
};

/* From the statement at `index` on, the address comments count up from `address`, or are absent. */
struct address_run {
  size_t index;
  uint64_t address;
};

/* A line whose control fields came from its second hex comment. */
struct hex_line {
  size_t index;
  uint64_t address;
  cusass_word hex;
  bool only_low_fits; /* the text agrees with the first comment, but not with the second */
};

struct alignment {
  size_t index;        /* of the aligned statement */
  uint32_t statements; /* it stands at a multiple of so many */
  cusass_label label;  /* follows it while control fields are chosen */
};

struct symbol {
  struct value value;
  char *text;             /* owned; the value's `suffix` or `real` */
  bool is_variable;       /* .set may change it */
  size_t first, pointers; /* a jump table's cells, among the block's references */
};

struct symbols {
  struct names names; /* each has its place in `list`, from 1 */
  ARRAY(struct symbol) list;
};

/* The kernel that is being read, or code that names none. */
struct block {
  cusass_kernel *kernel;
  cusass_listed listed;
  size_t earlier;    /* statements that were handed over as pieces */
  size_t next_offer; /* the count of statements at which to try for another piece */
  struct names label_names;
  ARRAY(struct label) labels;
  size_t open_labels; /* those that are used, but not yet placed */
  ARRAY(struct branch) branches;
  ARRAY(struct reference) references;
  ARRAY(struct address_run) addresses;
  uint64_t next_address;        /* the comment that would continue the last run */
  struct hex_line latest_hex;   /* its index is NOWHERE if there is none */
  ARRAY(struct hex_line) seams; /* those after which the addresses jump */
  ARRAY(struct alignment) alignments;
  struct symbols symbols;
  struct names files;     /* each has its place in the kernel's, from 1 */
  uint16_t file;          /* the cursor's */
  uint32_t shared_arrays; /* the bytes that have names */
  uint32_t least_registers, least_barriers;
  bool uses_dynamic_shared;
  bool has_notes; /* some line had NVIDIA's scheduling notes */
};

/* A symbol that the rest of the listing has yet to declare. */
struct wanted_symbol {
  size_t start, length; /* in the reader's `wanted_names` */
  cusass_location where;
  bool has_hex;
};

/* A label that follows so many words of stray hex comments. */
struct stray_label {
  uint32_t label;
  size_t words;
};

enum data_target { DATA_NONE, DATA_KERNEL, DATA_CUBIN };

struct reader {
  const cusass_listing *listing;
  cusass_kernel_taker *take;
  void *user;
  cusass_report *report;
  struct listing_part *part; /* NULL for a whole listing */
  bool is_lenient; /* for a single line: its labels, symbols and second hex comment may be absent */

  struct cursor cursor;
  struct frame frames[MAX_NESTING];
  size_t depth, includes, added_bytes;
  size_t skipped_repeats; /* how many .endr must come before reading goes on */
  uint32_t scope, scopes; /* each pass of a .rept has labels of its own */
  struct names path_names;
  ARRAY(char *) paths;
  size_t reported_bytes;

  const cusass_set *set;
  cusass_arch arch;
  unsigned named_sm;                    /* what the listing last said, even if that was refused */
  unsigned format;                      /* from `.cusass`, or 0 */
  bool set_refused;                     /* and reported, so that its code is passed over */
  bool outside_code;                    /* in another tool's headings or data sections */
  bool has_sections, has_data_sections; /* as nvdisasm's listings do */
  bool is_cuobjdump, is_cuassembler, has_code, stopped, failed;
  cusass_buffer cubin; /* the name after `.cubin` */

  cusass_location open_comment; /* its line is 0 if there is none */
  uint64_t address;             /* of a comment that awaits its statement */
  const char *taken_half;       /* a hex comment that belongs to the line before it */
  ARRAY(uint64_t) strays;       /* hex comments that stand alone */
  ARRAY(struct stray_label) stray_labels;
  size_t stray_line, stray_column;
  bool strays_line_up;
  unsigned offset_attribute; /* from CuAssembler's label for the next statement, or 0 */

  struct block block;
  struct symbols symbols; /* those that outlast a kernel */
  struct names declared;  /* symbols for relocations; the value is 1 once declared */
  ARRAY(struct wanted_symbol) wanted;
  cusass_buffer wanted_names;
  enum data_target data_target;
  cusass_buffer constant_name, constant_bytes;
  cusass_location constant_place;
  uint32_t constant_offset;

  cusass_report complaints; /* of this block */
  ARRAY(size_t) complaint_order;
  size_t errors;
  cusass_buffer name;  /* what read_name read last */
  cusass_buffer label; /* the name that cusass_assemble asked for last */
  struct rewriting *rewriting;
  void *cache_memory;
  cusass_cache *cache; /* NULL in a short listing */
};

static inline size_t statement_count(const struct reader *reader) {
  return reader->block.earlier + reader->block.kernel->statements.count;
}

static inline void skip_blanks(struct reader *reader) {
  reader->cursor.at = past_blanks(reader->cursor.at, reader->cursor.line_end);
}

static inline void skip_line(struct reader *reader) {
  reader->cursor.at = reader->cursor.line_end;
}

/* ---- complaints.c: errors, in the order of the lines ---- */

cusass_location location_of(const struct reader *reader, const char *at);
/* `order` is the index of the statement that the error belongs before. */
void complain_at(struct reader *reader, size_t order, cusass_location where, const char *format,
                 ...) CUSASS_PRINTS(4);
/* Both are false, so that a caller can return them. */
#define COMPLAIN(reader, at, ...)                                                                  \
  (complain_at(reader, statement_count(reader), location_of(reader, at), __VA_ARGS__), false)
#define COMPLAIN_OF(reader, index, ...)                                                            \
  (complain_at(reader, (reader)->block.earlier + (index) + 1, statement_location(reader, index),   \
               __VA_ARGS__),                                                                       \
   false)
cusass_location statement_location(const struct reader *reader, size_t index);
bool complain_of_expression(struct reader *reader, const struct expression *expression);
/* Stops the reader, unless `succeeded` holds. Returns `succeeded`. */
bool has_memory(struct reader *reader, bool succeeded);
void report_complaints(struct reader *reader);

/* ---- sources.c: lines, includes, repeats and cpp's line markers ---- */

bool open_source(struct reader *reader, cusass_span text, const char *file);
/* Moves to the next line that is to be read. False at the listing's end. */
bool next_line(struct reader *reader);
void close_sources(struct reader *reader);
/* Counts text that the listing adds to itself, and is false past the limit. */
bool add_bytes(struct reader *reader, const char *at, uint64_t bytes);
void read_include(struct reader *reader);
void read_repeat(struct reader *reader);
void read_repeat_end(struct reader *reader);
/* A line that starts with `#`. */
void read_hash_line(struct reader *reader);

/* ---- block.c: the kernel so far ---- */

/* Finishes the block, and starts another. `name` is NULL for code outside a kernel. */
void next_block(struct reader *reader, const char *name);
/* Hands over the statements so far, if nothing later can change them. */
void offer_piece(struct reader *reader);
void free_block(struct block *block);
/* Makes the cursor's file that of the statements that follow. */
void note_file(struct reader *reader);
void start_address_run(struct reader *reader, uint64_t address);
/* Complains once if no instruction set is known. */
bool has_set(struct reader *reader, const char *at);
/* False, with a complaint, if no further statement can be added. */
bool make_room(struct reader *reader, const char *at);

/* Adds a statement for the text at `at`, after make_room. */
static inline cusass_statement *add_statement(struct reader *reader, const char *at,
                                              uint64_t address, cusass_word word) {
  struct block *block = &reader->block;
  if (address != block->next_address)
    start_address_run(reader, address);
  block->next_address = address == NO_ADDRESS ? address : address + CUSASS_WORD_BYTES;
  size_t column = (size_t)(at - reader->cursor.line_start) + 1;
  cusass_statement *statement = &block->kernel->statements.items[block->kernel->statements.count++];
  *statement = (cusass_statement){.word = word,
                                  .line = (uint32_t)reader->cursor.line,
                                  .column = (uint16_t)(column < UINT16_MAX ? column : UINT16_MAX),
                                  .file = block->file};
  return statement;
}

/* ---- labels.c: labels and symbols by name ---- */

static inline struct label *label_at(const struct reader *reader, uint32_t label) {
  return &reader->block.labels.items[label - 1];
}

static inline struct name label_name(const struct reader *reader, uint32_t label) {
  return names_at(&reader->block.label_names, label - 1);
}

/* The label of that name here, which need not be placed yet; 0 without memory. */
uint32_t use_label(struct reader *reader, struct name name);
/* Places a label before the next statement. Returns it, or 0 after a complaint. */
uint32_t define_label(struct reader *reader, const char *at, struct name name);
/* Lets the labels that a pass of a .rept used but did not define mean those outside it. */
void close_scope(struct reader *reader, size_t first_label, uint32_t outer_scope);

/* Whether an operand of that name would be read as a register or a number. */
bool is_reserved_name(struct name name);
const struct symbol *find_symbol(const struct reader *reader, struct name name);
/* A symbol above the first kernel, or one that `outlasts`, is for the whole listing. */
struct symbol *define_symbol(struct reader *reader, const char *at, struct name name,
                             struct symbol symbol, bool outlasts);
void clear_symbols(struct symbols *symbols);
void free_symbols(struct symbols *symbols);
/* An expression over the reader's names. */
struct expression expression_at(struct reader *reader, const char *at, const char *end);
void declare_symbol(struct reader *reader, struct name name);

/* ---- statement.c: one instruction ---- */

/* Reads lines as cusass prints them, until one needs more care. */
void read_usual_lines(struct reader *reader);
void read_statement(struct reader *reader);
void free_rewriting(struct rewriting *rewriting);

/* ---- hex_comments.c: the addresses and words in NVIDIA's comments ---- */

struct hex_comments {
  cusass_word word;
  unsigned halves;
};

static inline bool is_address_comment(uint64_t number, ptrdiff_t digits) {
  return digits >= 4 && digits <= 16 && number % CUSASS_WORD_BYTES == 0;
}

/* Whether the comment that opens at `at` holds an address. */
bool read_address_comment(const char *at, const char *end, uint64_t *address);
bool is_hex_comment(const char *at, const char *end);
/* Notes a hex comment that no statement has taken. */
void note_stray(struct reader *reader, const char *at);
/* Turns stray hex comments into statements, where the addresses around them call for that. */
void settle_strays(struct reader *reader, uint64_t next_address);
/* Those of the statement that ends at `at`. */
struct hex_comments take_hex_comments(struct reader *reader, const char *at);
/* Checks that the comments may supply the latest statement's control fields. `were_used` tells
 * whether cusass_assemble took them for that instruction's. */
void check_hex_comments(struct reader *reader, cusass_word hex, uint64_t address, bool were_used);
/* Refuses lines that may have moved without their second comment. `original` may be NULL. */
void check_moved_hex_comments(struct reader *reader, const cusass_kernel *original);

/* ---- directives.c, resources.c, data.c and foreign.c ---- */

struct directive {
  const char *name; /* as match_words takes it */
  void (*read)(struct reader *reader);
  bool outside_code; /* it counts there too */
};

/* Each ends with one without a name. */
extern const struct directive RESOURCE_DIRECTIVES[], DATA_DIRECTIVES[], FOREIGN_DIRECTIVES[];

/* Reads a directive, or a heading of cuobjdump's, if one starts here. */
bool read_directive(struct reader *reader);
/* These read a directive's arguments. After a complaint, they skip the line and are false. */
bool take_comma(struct reader *reader); /* never complains */
bool at_directive_end(struct reader *reader);
bool take_name(struct reader *reader, const char *what); /* into reader->name */
bool take_value(struct reader *reader, struct value *value);
bool take_number(struct reader *reader, int64_t least, int64_t most, int64_t *number);
bool end_directive(struct reader *reader);
#define REFUSE_LINE(reader, at, ...)                                                               \
  ((void)COMPLAIN(reader, at, __VA_ARGS__), skip_line(reader), false)
/* Reads `, ALIGNMENT` or `, at OFFSET` if there is one, and moves `*offset` up accordingly. */
bool take_placement(struct reader *reader, uint32_t alignment, int64_t *offset);
bool in_kernel(struct reader *reader);
/* False where the size of static shared memory is left to the cubin of the original. */
bool knows_shared_size(const struct reader *reader);
/* The id of an attribute's name, in any case; or 0. */
unsigned attribute_named(struct name name);

void read_arch(struct reader *reader);
/* Starts the kernel that reader->name names. */
void start_kernel(struct reader *reader, const char *at);
bool padding_word(const cusass_set *set, cusass_word *word);
void choose_arch(struct reader *reader, const char *at, const char *name);
/* Hands over the `.constant` that is being filled, and ends all data. */
void end_data(struct reader *reader);
void align_data(struct reader *reader, const char *at, uint32_t alignment);
/* Reads a label that only another tool writes, if one starts here. */
bool read_foreign_label(struct reader *reader);
/* What to say about text in a format that is not read, or NULL. */
const char *foreign_format(cusass_span text);

/* ---- finish.c and references.c ---- */

/* Resolves the block, and hands its kernel over or frees it. */
void finish_block(struct reader *reader);
/* The kernel's label for one of the reader's, or 0 if that is not placed in this piece. */
cusass_label kernel_label(struct reader *reader, uint32_t number);
/* Follows `outer`. */
uint32_t final_label(const struct reader *reader, uint32_t label);
/* Whether it means the start of the kernel. */
bool is_start_label(const struct reader *reader, uint32_t label);
void resolve_references(struct reader *reader, uint64_t base, const cusass_kernel *original);
void check_wanted_symbols(struct reader *reader);

#endif
