/* The program's heap. */
#ifndef TOOL_HEAP_H
#define TOOL_HEAP_H

/* Prepares the heap for a large input. Call it before any thread starts. */
void widen_heap(void);

#endif
