/* Remembers the words of recent lines. Compiled code repeats about half of its lines exactly. */
#ifndef TOOL_MEMO_H
#define TOOL_MEMO_H

#include "cusass.h"

struct memo;

/* Gives a memo for the set, reusing `old` if there is one. free() releases it. */
struct memo *memo_for(struct memo *old, const cusass_set *set);

/* Assembles text that means the same at any address and without labels; false for other text, and
 * for errors. The text must outlive the memo, and the context's control must never change. */
bool memo_assemble(struct memo *memo, const char *text, size_t length,
                   const cusass_context *context, cusass_word *word);

#endif
