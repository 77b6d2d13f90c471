/* A small JIT. `jit 'a*x+y*y' [OUT.cubin]` turns the expression into an sm_90 kernel that sets
 * y[i] for each i < n, and runs it if there is such a GPU. It needs no CUDA toolkit:
 *
 *     cusass-gen --amalgamate --builder spec/sm90a -o .
 *     cc jit.c cusass.c -o jit
 */
#include "cusass.h"
#ifndef CUSASS_BUILDER_H /* The vendored cusass.h holds these two. */
#include "cusass_builder.h"
#include "cusass_sm90a_typed.h"
#endif

#include "driver.h"

enum { COUNT = 8 };
enum { INDEX = 0, A = 1, X_ADDRESS = 2, Y_ADDRESS = 4, X = 6, Y = 7, FIRST_TEMPORARY = 8 };

/* Where the kernel has a value, and what the CPU makes it for the sample inputs. */
struct value {
  cusass_reg reg;
  float samples[COUNT];
};

static const float sample_a = 2;
static const float sample_x[COUNT] = {0, 1, 2, 3, 4, 5, 6, 7};
static const float sample_y[COUNT] = {1, 1, 2, 3, 5, 8, 13, 21};

struct compiler {
  cusass_code *code;
  const char *text;
};

static void syntax_error(const struct compiler *compiler, const char *wanted) {
  fprintf(stderr, "jit: expected %s at \"%s\"\n", wanted, compiler->text);
  exit(EXIT_FAILURE);
}

static bool take(struct compiler *compiler, char c) {
  compiler->text += strspn(compiler->text, " ");
  bool found = *compiler->text == c;
  compiler->text += found;
  return found;
}

/* Each of these three may use the registers from `spare` on. */
static struct value sum(struct compiler *compiler, unsigned spare);

static struct value factor(struct compiler *compiler, unsigned spare) {
  struct value value = {cusass_R(spare), {0}};
  float number = sample_a;
  const float *samples = NULL;
  if (spare >= CUSASS_RZ)
    syntax_error(compiler, "less nesting");
  if (take(compiler, '(')) {
    value = sum(compiler, spare + 1);
    if (!take(compiler, ')'))
      syntax_error(compiler, ")");
    cusass_sm90a_MOV(compiler->code, cusass_R(spare), value.reg);
    value.reg = cusass_R(spare);
    return value;
  }
  if (take(compiler, 'a')) {
    value.reg = cusass_R(A);
  } else if (take(compiler, 'x')) {
    value.reg = cusass_R(X);
    samples = sample_x;
  } else if (take(compiler, 'y')) {
    value.reg = cusass_R(Y);
    samples = sample_y;
  } else {
    char *end = NULL;
    number = strtof(compiler->text, &end);
    if (end == compiler->text)
      syntax_error(compiler, "a, x, y, a number or (");
    compiler->text = end;
    uint32_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    cusass_sm90a_MOV(compiler->code, value.reg, cusass_I(bits));
  }
  for (int i = 0; i < COUNT; i++)
    value.samples[i] = samples ? samples[i] : number;
  return value;
}

static struct value product(struct compiler *compiler, unsigned spare) {
  struct value left = factor(compiler, spare);
  while (take(compiler, '*')) {
    struct value right = factor(compiler, spare + 1);
    cusass_sm90a_FMUL(compiler->code, cusass_R(spare), left.reg, right.reg);
    left.reg = cusass_R(spare);
    for (int i = 0; i < COUNT; i++)
      left.samples[i] *= right.samples[i];
  }
  return left;
}

static struct value sum(struct compiler *compiler, unsigned spare) {
  struct value left = product(compiler, spare);
  for (bool minus; (minus = take(compiler, '-')) || take(compiler, '+');) {
    struct value right = product(compiler, spare + 1);
    cusass_sm90a_FADD(compiler->code, cusass_R(spare), left.reg,
                      minus ? cusass_NEG(right.reg) : right.reg);
    left.reg = cusass_R(spare);
    for (int i = 0; i < COUNT; i++)
      left.samples[i] += minus ? -right.samples[i] : right.samples[i];
  }
  return left;
}

/* Emits `map(int n, float a, const float *x, float *y)`. No instruction has control fields: the
 * builder chooses them. */
static struct value emit_kernel(cusass_builder *builder, const char *expression) {
  cusass_code *code = &builder->code;
  uint32_t n = cusass_builder_parameter(builder, 4);
  uint32_t a = cusass_builder_parameter(builder, 4);
  uint32_t x = cusass_builder_parameter(builder, 8);
  uint32_t y = cusass_builder_parameter(builder, 8);
  uint32_t block_size = cusass_builder_constant(builder, "block_size.x");
  uint32_t descriptor = cusass_builder_constant(builder, "memory_descriptor");
  cusass_reg index = cusass_R(INDEX);
  cusass_reg block = cusass_R(FIRST_TEMPORARY);
  cusass_reg x_address = cusass_R(X_ADDRESS);
  cusass_reg y_address = cusass_R(Y_ADDRESS);
  cusass_ureg global = cusass_UR(4);
  cusass_code_label done = {0, 0};

  cusass_sm90a_S2R(code, index, cusass_NAME(SR_TID_X));
  cusass_sm90a_S2R(code, block, cusass_NAME(SR_CTAID_X));
  cusass_sm90a_IMAD(code, index, block, cusass_CONST(0, block_size), index);
  cusass_sm90a_ISETP(code, cusass_P(0), cusass_PT, index, cusass_CONST(0, n), cusass_PT,
                     cusass_MOD(GE), cusass_MOD(AND));
  cusass_sm90a_BRA(code, cusass_TO(&done), cusass_IF(cusass_P(0)));
  cusass_sm90a_ULDC(code, global, cusass_CONST(0, descriptor), cusass_MOD(64));
  cusass_sm90a_LDC(code, cusass_R(A), cusass_CONST(0, a));
  cusass_sm90a_LDC(code, x_address, cusass_CONST(0, x), cusass_MOD(64));
  cusass_sm90a_LDC(code, y_address, cusass_CONST(0, y), cusass_MOD(64));
  cusass_sm90a_IMAD_WIDE(code, x_address, index, cusass_I(4), x_address);
  cusass_sm90a_IMAD_WIDE(code, y_address, index, cusass_I(4), y_address);
  cusass_sm90a_LDG_E(code, cusass_R(X), cusass_GLOBAL(global, x_address, 0));
  cusass_sm90a_LDG_E(code, cusass_R(Y), cusass_GLOBAL(global, y_address, 0));
  struct compiler compiler = {code, expression};
  struct value result = sum(&compiler, FIRST_TEMPORARY);
  if (!take(&compiler, '\0'))
    syntax_error(&compiler, "+, - or *");
  cusass_sm90a_STG_E(code, cusass_GLOBAL(global, y_address, 0), result.reg);
  cusass_code_place(code, &done);
  cusass_sm90a_EXIT(code);
  return result;
}

static bool run(const void *cubin, const float expected[COUNT]) {
  int n = COUNT;
  float a = sample_a;
  uint64_t x = driver_upload(sample_x, sizeof sample_x);
  uint64_t y = driver_upload(sample_y, sizeof sample_y);
  void *arguments[] = {&n, &a, &x, &y};
  driver_launch(driver_load(cubin, "map"), 1, 32, 0, arguments);
  float results[COUNT];
  driver_download(results, y, sizeof results);
  bool same = true;
  for (int i = 0; i < COUNT; i++) {
    printf("GPU %g, CPU %g\n", (double)results[i], (double)expected[i]);
    same &= results[i] == expected[i];
  }
  return same;
}

static bool save(const cusass_buffer *cubin, const char *path) {
  FILE *file = fopen(path, "wb");
  bool written = file && fwrite(cubin->data, cubin->size, 1, file);
  if ((file && fclose(file)) || !written) {
    perror(path);
    return false;
  }
  return true;
}

int main(int argc, char **argv) {
  cusass_builder builder;
  cusass_builder_begin(&builder, &cusass_sm90a, "map");
  struct value result = emit_kernel(&builder, argc > 1 ? argv[1] : "a*x+y*y");
  cusass_buffer cubin = {NULL, 0, 0, false};
  cusass_report report = {{NULL, 0, 0}, 0};
  bool done = cusass_builder_finish(&builder, &cubin, &report);
  if (!done)
    fprintf(stderr, "jit: %s\n", cusass_report_error(&report));
  else if (argc > 2)
    done = save(&cubin, argv[2]);
  else if (driver_start() == 90)
    done = run(cubin.data, result.samples);
  else
    printf("Built a cubin of %zu bytes, but there is no sm_90 GPU to run it.\n", cubin.size);
  cusass_buffer_free(&cubin);
  cusass_report_free(&report);
  return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
