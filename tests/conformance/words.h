/* Lists of words, and the raw files that hold them. */
#ifndef CONFORMANCE_WORDS_H
#define CONFORMANCE_WORDS_H

#include "tools/probe/form_words.h"

/* These two end the program if the file cannot be read or written. The first appends. */
void read_words(const char *path, word_list *words);
void write_words(const char *path, const cusass_word *words, size_t count);

/* Sorts the list by its words' low halves, then their high ones, and drops repeats. */
void keep_distinct(word_list *words);

/* Searches a list that keep_distinct has sorted. */
bool has_word(const word_list *words, cusass_word word);

/* Keeps at most `most` words of each opcode, evenly spaced, so that rare opcodes stay whole. */
void keep_sample(word_list *words, size_t most);

#endif
