/* Asks ptxas about pairs of instructions, by compiling the chains of spec/chains.facts. */
#ifndef PROBE_TIMING_CHAINS_H
#define PROBE_TIMING_CHAINS_H

#include "cusass_base.h"

/* Appends a cubin, and gives the version of the ptxas on PATH. It prints the cause of a failure. */
bool compile_chains(cusass_arch arch, cusass_buffer *cubin, char version[32]);

#endif
