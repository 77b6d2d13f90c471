#include "chains.h"

#include "gen/document/facts.h"
#include "tools/probe/nvdisasm/nvdisasm.h"

#include <string.h>
#include <unistd.h>

enum link_kind { LINK_UNIFORM, LINK_PLAIN, LINK_PRODUCT };

enum {
  INPUTS = 11, /* values for y, z and w; rotating them keeps ptxas from folding links together */
  STATE = 8,   /* registers that carry a chain: x is the first, and a product uses more */
  PRODUCT_SOURCES = 3,
  FIRST_SPECIFIC_SM = 90 /* from here on, only a target that ends in `a` has every instruction */
};

struct chain_writer {
  cusass_buffer ptx;
  ARRAY(const struct fact *) links;
  unsigned kernels, turn;
};

/* `x`, `y` and `others` name registers of the kernel: the chain's own, and those for the inputs. */
static void say_link(struct chain_writer *writer, const struct fact *link, const char *x,
                     const char *y, char others) {
  unsigned turn = writer->turn += 3;
  say(&writer->ptx, "mov.b32 x, %s; mov.b32 y, %c%u; mov.b32 z, %c%u; mov.b32 w, %c%u;\n", x,
      others, turn % INPUTS, others, (turn + 1) % INPUTS, others, (turn + 2) % INPUTS);
  if (y)
    say(&writer->ptx, "mov.b32 y, %s;\n", y);
  say(&writer->ptx, "%.*s\nmov.b32 %s, x;\n", (int)link->body.length, link->body.text, x);
}

/* The result of the product before becomes source number `fed`, from 1. */
static void say_product(struct chain_writer *writer, const struct fact *link, unsigned fed) {
  struct span body = link->body;
  unsigned operand = 0;
  for (size_t i = 0; i < body.length; i++) {
    if (body.text[i] != '$' || i + 1 == body.length) {
      say_bytes(&writer->ptx, &body.text[i], 1);
      continue;
    }
    unsigned count = (unsigned)(body.text[++i] - '0');
    for (unsigned k = 0; k < count; k++)
      say(&writer->ptx, "%s%c%u", k ? ", " : "{", !operand || operand == fed ? 's' : 'v', k);
    say(&writer->ptx, "}");
    operand++;
  }
  say(&writer->ptx, "\n");
}

/* The values v and s differ between threads, and u and c do not. */
static void start_kernel(struct chain_writer *writer) {
  cusass_buffer *ptx = &writer->ptx;
  say(ptx,
      ".entry chain%u(.param .u64 data, .param .b32 numbers[%d]) {\n"
      ".reg .b32 x, y, z, w, t, c, v<%d>, u<%d>, s<%d>; .reg .b16 h, g; .reg .b64 a, d, e;\n"
      ".reg .pred p; ld.param.u64 a, [data]; cvta.to.global.u64 a, a; mov.u32 c, %%ctaid.x;\n"
      "mov.u32 t, %%tid.x; mad.wide.u32 a, t, 4, a;\n",
      writer->kernels++, INPUTS, INPUTS, INPUTS, STATE);
  for (unsigned i = 0; i < INPUTS; i++)
    say(ptx, "ld.global.b32 v%u, [a+%u]; ld.param.b32 u%u, [numbers+%u];\n", i, 256 * i, i, 4 * i);
  for (unsigned i = 0; i < STATE; i++)
    say(ptx, "ld.global.b32 s%u, [a+%u];\n", i, 256 * (INPUTS + i));
  say(ptx, "mov.b32 z, v1; mov.b32 w, v2;\n");
}

static void end_kernel(struct chain_writer *writer) {
  for (unsigned i = 0; i < STATE; i++)
    say(&writer->ptx, "st.global.b32 [a+%u], s%u;\n", 256 * i, i);
  say(&writer->ptx, "}\n");
}

/* One kernel puts `first` between all the other links, which gives each pair in both orders. */
static void say_chain(struct chain_writer *writer, const struct fact *first) {
  start_kernel(writer);
  for (size_t i = 0; i < writer->links.count; i++) {
    const struct fact *second = writer->links.items[i];
    if (second->kind == LINK_PRODUCT)
      continue;
    if (first->kind == LINK_PRODUCT)
      say_product(writer, first, (unsigned)i % PRODUCT_SOURCES + 1);
    else
      say_link(writer, first, "s0", NULL, 'v');
    say_link(writer, second, "s0", NULL, 'v');
  }
  for (unsigned i = 0; first->kind == LINK_PRODUCT && i < 4 * PRODUCT_SOURCES; i++)
    say_product(writer, first, i / 4 + 1);
  end_kernel(writer);
}

/* The uniform chain is the longer one, so the other links wait for it. */
static void say_uniform_chain(struct chain_writer *writer, const struct fact *first) {
  size_t partner = 0;
  start_kernel(writer);
  for (size_t i = 0; i < writer->links.count; i++) {
    if (writer->links.items[i]->kind == LINK_PRODUCT)
      continue;
    do
      partner = (partner + 1) % writer->links.count;
    while (writer->links.items[partner]->kind != LINK_UNIFORM);
    say_link(writer, writer->links.items[partner], "c", NULL, 'u');
    say_link(writer, first, "c", NULL, 'u');
    say_link(writer, writer->links.items[i], "s0", "c", 'v');
  }
  end_kernel(writer);
}

static bool run_ptxas(const cusass_buffer *ptx, const char *target, cusass_buffer *cubin) {
  FILE *file = tmpfile();
  char path[sizeof "/dev/fd/2147483647"];
  snprintf(path, sizeof path, "/dev/fd/%d", file ? fileno(file) : -1);
  const char *const arguments[] = {"ptxas", "-w", "-arch", target, "/dev/stdin", "-o", path, NULL};
  struct nvdisasm_output output = {0};
  bool compiled = nvdisasm_run(arguments, ptx->data, ptx->size, &output) &&
                  (output.succeeded || FAIL(whole_file("spec/chains.facts"),
                                            "ptxas refuses the chains:\n%s", output.errors)) &&
                  read_file(path, cubin);
  nvdisasm_output_free(&output);
  if (file)
    fclose(file);
  return compiled;
}

bool compile_chains(cusass_arch arch, cusass_buffer *cubin, char version[32]) {
  static const unsigned char text[] = {
#include "chains.facts.inc"
  };
  static const char *const kinds[] = {"uniform", "link", "product", NULL};
  struct facts facts = {0};
  struct chain_writer writer = {0};
  arch.variant = arch.sm >= FIRST_SPECIFIC_SM ? 'a' : 0;
  cusass_arch_text target = cusass_arch_name(arch);
  bool done = tool_version("ptxas", version) &&
              facts_parse("spec/chains.facts", text, sizeof text, kinds, &facts);
  for (size_t i = 0; done && i < facts.list.count; i++) {
    const struct fact *fact = &facts.list.items[i];
    if (!fact->architectures.length || list_has_architecture(fact->architectures, arch.sm))
      PUSH(writer.links, fact);
  }
  if (done)
    say(&writer.ptx, ".version %s\n.target %s\n.address_size 64\n",
        strncmp(version, "12.", 3) == 0 ? "8.8" : "9.0", target.text);
  for (size_t i = 0; i < writer.links.count; i++) {
    say_chain(&writer, writer.links.items[i]);
    if (writer.links.items[i]->kind == LINK_UNIFORM)
      say_uniform_chain(&writer, writer.links.items[i]);
  }
  done = done && run_ptxas(&writer.ptx, target.text, cubin);
  cusass_buffer_free(&writer.ptx);
  free((void *)writer.links.items);
  facts_free(&facts);
  return done;
}
