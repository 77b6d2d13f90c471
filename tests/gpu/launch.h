/* Between the launcher's two files. */
#ifndef TESTS_GPU_LAUNCH_H
#define TESTS_GPU_LAUNCH_H

#include <stdbool.h>
#include <stdio.h>

#define FAIL(format, ...) (fprintf(stderr, "launch: " format "\n", __VA_ARGS__), false)

/* Runs the kernel of examples/NAME.sass, and compares its output with the CPU's. */
bool run_example(void *kernel, const char *name);

#endif
