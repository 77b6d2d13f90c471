/* Each tests/NAME_test.c defines add_tests; main.c runs what it adds, from the project's root. */
#ifndef TESTS_SUITE_H
#define TESTS_SUITE_H

#include <check.h>

void add_tests(TCase *tests);

#endif
