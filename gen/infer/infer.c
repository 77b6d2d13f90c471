#include "infer.h"
enum verdict infer_form(const struct drawing *drawing, struct form *form, struct notes *notes) {
  (void)drawing;
  (void)form;
  (void)notes;
  return VERDICT_LEFT_OUT;
}
void infer_page(struct document *document, struct notes *notes) {
  (void)document;
  (void)notes;
}
