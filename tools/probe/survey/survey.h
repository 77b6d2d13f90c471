/* Finds every form of an architecture. */
#ifndef PROBE_SURVEY_H
#define PROBE_SURVEY_H

#include "gen/model/model.h"
#include "tools/probe/corpus.h"

typedef ARRAY(struct form) form_list;

struct survey {
  const struct corpus *corpus;
  const struct target *target;
  bool verbose;        /* name the words that no form was found for */
  form_list forms;     /* the result, in order of opcode; no two overlap */
  cusass_word spacing; /* as in a struct set */
  size_t abandoned;    /* how many studies found no form */
};

/* Fills in the results of a struct survey. Pass it to tasks_run. */
void run_survey(void *item);

#endif
