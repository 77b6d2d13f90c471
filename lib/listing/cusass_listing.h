/* Listings: kernels as text, and text as kernels. docs/listings.md describes the format.
 *
 * To go from a listing straight to machine code or a cubin, see cusass_assemble.h. */
#ifndef CUSASS_LISTING_H
#define CUSASS_LISTING_H

#include "cusass_cubin.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Printing ------------------------------------------------------------------------------- */

typedef enum cusass_style {
  CUSASS_STYLE_LOSSLESS, /* control prefixes, labels and directives; it assembles to the same bits
                          */
  CUSASS_STYLE_PLAIN,    /* nvdisasm's text after each address */
  CUSASS_STYLE_JSON      /* one object per instruction, each on its own line */
} cusass_style;

/* Zeroed, or as NULL, these give the lossless listing. Callbacks get the index of a statement, and
 * run on whichever thread prints it. */
typedef struct cusass_print_options {
  cusass_style style;
  bool hex;          /* ends each line with its word, in a comment */
  bool color;        /* uses a terminal's escape sequences; not in JSON */
  bool no_addresses; /* leaves out the address comments */
  const char *cubin; /* the name of the kernel's cubin, for JSON; or NULL */
  void *user;
  /* Appends the readable spelling of a name, or nothing. It becomes a comment. */
  void (*demangle)(void *user, const char *name, cusass_buffer *out);
  /* Each appends the text of a comment, without `//`, or nothing. The first stands above the
   * instruction and may have several lines; the second ends the instruction's line. The printer
   * escapes control characters. JSON has neither. */
  void (*comment_above)(void *user, size_t index, cusass_buffer *out);
  void (*comment_beside)(void *user, size_t index, cusass_buffer *out);
  /* Gives JSON's `file` and `line`. False makes both null. */
  bool (*source)(void *user, size_t index, const char **file, uint32_t *line);
  /* Gives the calling thread's cache, which is about to serve `count` instructions; or NULL. A
   * cache that outlasts the call makes many short pieces as quick as one long one. */
  cusass_cache *(*cache)(void *user, size_t count);
} cusass_print_options;

/* Appends what stands once above the kernels of a file: `.cusass 2`, or nothing in other styles. */
CUSASS_API void cusass_print_file_heading(const cusass_print_options *options, cusass_buffer *out);
/* Appends what stands above the kernels of one cubin: `.cubin NAME`, unless `name` is NULL, and
 * `.arch ARCH`. JSON has neither. */
CUSASS_API void cusass_print_cubin_heading(const cusass_print_options *options, const char *name,
                                           const char *arch, cusass_buffer *out);

/* Appends a cubin's own constants, as cusass_cubin_constants gives them. They follow its heading,
 * and only the lossless style has them. */
CUSASS_API void cusass_print_constants(const cusass_print_options *options,
                                       const cusass_constant *constants, size_t count,
                                       cusass_buffer *out);

/* Appends one kernel, which must be laid out. Without memory, it sets out->failed. */
CUSASS_API void cusass_print_kernel(const cusass_kernel *kernel,
                                    const cusass_print_options *options, cusass_buffer *out);

/* Prints a kernel in pieces, so that threads can share it. It copies the options, and borrows all
 * else. Making one gives NULL without memory. */
typedef struct cusass_printer cusass_printer;

CUSASS_API cusass_printer *cusass_printer_of_kernel(const cusass_kernel *kernel,
                                                    const cusass_print_options *options);
/* For bare machine code. `name` is NULL for raw words. With a name and an architecture, this is the
 * quickest way to the plain and JSON styles, which need nothing else of a kernel. */
CUSASS_API cusass_printer *cusass_printer_of_code(const cusass_set *set, cusass_span code,
                                                  const char *name, cusass_arch arch,
                                                  const cusass_print_options *options);
/* Appends the instructions from `first` up to `end`, with their labels. The piece that starts at 0
 * has the kernel's heading. Any number of threads may print pieces at once. */
CUSASS_API void cusass_print_range(const cusass_printer *printer, size_t first, size_t end,
                                   cusass_buffer *out);
CUSASS_API void cusass_printer_free(cusass_printer *printer);

/* JSON's name for a cusass_kind: "UR", "constant". */
CUSASS_API const char *cusass_kind_name(unsigned kind);

/* ---- Reading -------------------------------------------------------------------------------- */

/* Finds the file of `.include "name"`, which stands in the file `from`. It appends that file's path
 * and its text, or reports the cause at `where` and returns false. */
typedef bool cusass_includer(void *user, const char *from, const char *name, cusass_buffer *path,
                             cusass_buffer *text, cusass_location where, cusass_report *report);

/* An includer that reads from the disk, relative to the folder of `from`. */
CUSASS_API cusass_includer cusass_include_from_disk;

/* What a listing says about a kernel, beside the kernel itself. */
typedef struct cusass_listed {
  cusass_location where; /* of its heading, or else of its first instruction */
  const char *cubin;     /* from `.cubin NAME`, or NULL */
  uint64_t address;      /* where it starts; only code without a name starts above 0 */
  bool has_name;         /* false for code above any `.kernel` */
  bool has_automatic;    /* some line had no control fields, so the reader chose them */
  bool is_unchanged;     /* it equals its `original`, and so need not be tied to it */
  bool is_clean;         /* cusass_check would report nothing; see `is_checked` */
} cusass_listed;

/* A listing, ours or another tool's. All but `text` may be zero. */
typedef struct cusass_listing {
  cusass_span text;
  const char *file;              /* for messages, and for finding includes */
  const cusass_set *set;         /* the listing's own `.arch` must agree with it */
  cusass_arch arch;              /* the same, as an architecture; it tells sm_90 from sm_90a */
  const cusass_control *control; /* for lines without a prefix; with NULL, theirs are chosen */
  cusass_includer *include;      /* NULL refuses `.include` */
  /* The text is to be inserted into some kernel: lines without a prefix stay
   * CUSASS_STATEMENT_AUTOMATIC, and a target that is a number gets no label. */
  bool is_snippet;
  /* Hears now and then that the first `bytes` of the text will not be read again. */
  void (*progress)(void *user, size_t bytes);
  /* Workers that share the text call this instead, on any thread: they are done with `text` for
   * now, though they may read it again. */
  void (*release)(void *user, cusass_span text);
  void *user; /* for `include`, `progress` and `release` */

  /* The jobs of cusass_assemble.h set the rest themselves. These callbacks get the taker's `user`.
   */

  /* Only the words are wanted: branches need get no labels, and long code outside any kernel may
   * come as several kernels, which saves memory. */
  bool in_pieces;
  /* The taker checks for hazards, so the reader may as well do so where it chooses control fields.
   */
  bool is_checked;
  /* Gives the kernel that this one is to replace, or NULL after reporting an error. The reader then
   * ties the two, and leaves it to the cubin to know the symbols. */
  const cusass_kernel *(*original)(void *user, const cusass_kernel *kernel,
                                   const cusass_listed *listed, cusass_report *report);
  /* Receives each `.constant`, which lasts only for the call. */
  bool (*take_constant)(void *user, const cusass_constant *constant, const cusass_listed *listed,
                        cusass_report *report);
} cusass_listing;

/* Receives a kernel, laid out and with all its control fields, and must free it. It returns false
 * after reporting an error. */
typedef bool cusass_kernel_taker(void *user, cusass_kernel *kernel, const cusass_listed *listed,
                                 cusass_report *report);

/* Reads one kernel at a time, and hands each that has no error to `take`. It goes on after an
 * error, so that one run reports them all. */
CUSASS_API bool cusass_read_listing(const cusass_listing *listing, cusass_kernel_taker *take,
                                    void *user, cusass_report *report);

/* Assembles one instruction as a listing would have it: with comments, hex comments and
 * expressions, and perhaps an address comment, which goes to `*address`. Without any control
 * fields, it gets `control`. An error has its column and says what to write instead. */
CUSASS_API bool cusass_read_instruction(const cusass_set *set, const char *text, size_t length,
                                        cusass_control control, cusass_word *word,
                                        uint64_t *address, cusass_report *report);

/* ---- Explaining errors ---------------------------------------------------------------------- */

/* Appends one line, without its end, that says why cusass_assemble refused `text` and what to
 * write instead. */
CUSASS_API void cusass_explain_error(const cusass_set *set, const char *text, size_t length,
                                     cusass_status status, const cusass_diagnostic *diagnostic,
                                     cusass_buffer *out);

/* Appends the choices at a cusass_place in print order: ` {.LT|.EQ} .SAT? .AND`. A group that may
 * be left out has a ?, and one of more than `most` choices is cut short. */
CUSASS_API void cusass_describe_choices(const cusass_form *form, unsigned place, unsigned most,
                                        cusass_buffer *out);

#ifdef __cplusplus
}
#endif
#endif
