/* Which files of a folder are documents, and which folders are sets. */
#ifndef GEN_DOCUMENT_FOLDER_H
#define GEN_DOCUMENT_FOLDER_H

#include "gen/model/set.h"

#define SET_FACTS "set.facts"

typedef ARRAY(char *) path_list;

void paths_free(path_list *paths);

/* Gives the paths of the folder's files in order, without hidden files and backup copies. */
bool list_files(const char *folder, path_list *paths);
/* Gives the sets in a folder such as spec/, or none if the folder is a set itself. */
bool list_sets(const char *folder, path_list *sets);

/* The last name in the path; for `.` and the like, in the path that it stands for. */
struct set_name name_of_folder(const char *folder);
/* The number in a name such as sm_89 or sm90a_published, or 0. */
unsigned architecture_of_folder(const char *folder);
/* The path of the folder `name` beside `folder`. The caller frees it. */
char *sibling_folder(const char *folder, const char *name);

#endif
