/* How a call of a typed encoder finds its form while it is compiled, alike in C and C++. Not for
 * programs to use.
 *
 * The call declares an enum that describes its arguments: each one's tag, the operands' tags joined
 * into a shape, and what each modifier chooses. Generated code gives each call a list:
 *
 *     MODIFIERS(n, choices, required)                a list of choices, and the groups that need
 * one FORM(choices, encoder, guard, shape, present)  one way to write a form's operands
 *
 * Each FORM becomes a constant condition, and those that hold are tried in turn. That is nearly
 * always one, and the compiler drops the others before it looks into them. */
#ifndef CUSASS_CALL_H
#define CUSASS_CALL_H

#include "cusass_steps.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names, and pieces of expressions */

/* CUSASS_EACH_n gives f(x, i, i + 1, argument) for the arguments after the first. They are numbered
 * down from n - 1 to 1, so a running total starts at n and is complete at 1. */
#define CUSASS_EACH_1(f, x, ...)
#define CUSASS_EACH_2(f, x, _, a, ...) f(x, 1, 2, a) CUSASS_EACH_1(f, x, a, __VA_ARGS__)
#define CUSASS_EACH_3(f, x, _, a, ...) f(x, 2, 3, a) CUSASS_EACH_2(f, x, a, __VA_ARGS__)
#define CUSASS_EACH_4(f, x, _, a, ...) f(x, 3, 4, a) CUSASS_EACH_3(f, x, a, __VA_ARGS__)
#define CUSASS_EACH_5(f, x, _, a, ...) f(x, 4, 5, a) CUSASS_EACH_4(f, x, a, __VA_ARGS__)
#define CUSASS_EACH_6(f, x, _, a, ...) f(x, 5, 6, a) CUSASS_EACH_5(f, x, a, __VA_ARGS__)
#define CUSASS_EACH_7(f, x, _, a, ...) f(x, 6, 7, a) CUSASS_EACH_6(f, x, a, __VA_ARGS__)
#define CUSASS_EACH_8(f, x, _, a, ...) f(x, 7, 8, a) CUSASS_EACH_7(f, x, a, __VA_ARGS__)
#define CUSASS_EACH_9(f, x, _, a, ...) f(x, 8, 9, a) CUSASS_EACH_8(f, x, a, __VA_ARGS__)
#define CUSASS_EACH_10(f, x, _, a, ...) f(x, 9, 10, a) CUSASS_EACH_9(f, x, a, __VA_ARGS__)
#define CUSASS_EACH_11(f, x, _, a, ...) f(x, 10, 11, a) CUSASS_EACH_10(f, x, a, __VA_ARGS__)
#define CUSASS_EACH_12(f, x, _, a, ...) f(x, 11, 12, a) CUSASS_EACH_11(f, x, a, __VA_ARGS__)
#define CUSASS_EACH_13(f, x, _, a, ...) f(x, 12, 13, a) CUSASS_EACH_12(f, x, a, __VA_ARGS__)
#define CUSASS_EACH_14(f, x, _, a, ...) f(x, 13, 14, a) CUSASS_EACH_13(f, x, a, __VA_ARGS__)
#define CUSASS_EACH_15(f, x, _, a, ...) f(x, 14, 15, a) CUSASS_EACH_14(f, x, a, __VA_ARGS__)
#define CUSASS_EACH_16(f, x, _, a, ...) f(x, 15, 16, a) CUSASS_EACH_15(f, x, a, __VA_ARGS__)
#define CUSASS_EACH_17(f, x, _, a, ...) f(x, 16, 17, a) CUSASS_EACH_16(f, x, a, __VA_ARGS__)
#define CUSASS_EACH_18(f, x, _, a, ...) f(x, 17, 18, a) CUSASS_EACH_17(f, x, a, __VA_ARGS__)
#define CUSASS_EACH_19(f, x, _, a, ...) f(x, 18, 19, a) CUSASS_EACH_18(f, x, a, __VA_ARGS__)
#define CUSASS_EACH_20(f, x, _, a, ...) f(x, 19, 20, a) CUSASS_EACH_19(f, x, a, __VA_ARGS__)
#define CUSASS_EACH_21(f, x, _, a, ...) f(x, 20, 21, a) CUSASS_EACH_20(f, x, a, __VA_ARGS__)
#define CUSASS_EACH_22(f, x, _, a, ...) f(x, 21, 22, a) CUSASS_EACH_21(f, x, a, __VA_ARGS__)
#define CUSASS_EACH_23(f, x, _, a, ...) f(x, 22, 23, a) CUSASS_EACH_22(f, x, a, __VA_ARGS__)
#define CUSASS_EACH_24(f, x, _, a, ...) f(x, 23, 24, a) CUSASS_EACH_23(f, x, a, __VA_ARGS__)
#define CUSASS_EACH_INDEX(n, f, x)                                                                 \
  CUSASS_EACH_##n(f, x, ~, ~, ~, ~, ~, ~, ~, ~, ~, ~, ~, ~, ~, ~, ~, ~, ~, ~, ~, ~, ~, ~, ~, ~, ~)

#define CUSASS_COUNT(...)                                                                          \
  CUSASS_25TH(__VA_ARGS__, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, \
              5, 4, 3, 2, 1, ~)
#define CUSASS_25TH(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, count, \
                    ...)                                                                           \
  count

#ifdef __cplusplus
#define CUSASS_REQUIRE static_assert
#else
#define CUSASS_REQUIRE _Static_assert
#endif
#define CUSASS_QUOTE(text) #text
#define CUSASS_SITE(name, line) name " at " __FILE__ ":" CUSASS_QUOTE(line)

/* ---- The arguments -------------------------------------------------------------------------- */

/* An enumerator is an int, so the shape's sixty bits take two. */
#define CUSASS_DESCRIBE(x, i, before, argument)                                                    \
  cusass_tag_##i = (int)sizeof *(argument).tag,                                                    \
  cusass_is_##i = cusass_tag_##i <= (int)CUSASS_LAST_OPERAND_TAG,                                  \
  cusass_count_##i = cusass_count_##before + cusass_is_##i,                                        \
  cusass_high_##i = cusass_is_##i                                                                  \
                        ? cusass_high_##before % (1 << 25) * 32 + (cusass_low_##before >> 25)      \
                        : cusass_high_##before + 0,                                                \
  cusass_low_##i = cusass_is_##i ? cusass_low_##before % (1 << 25) * 32 + cusass_tag_##i           \
                                 : cusass_low_##before + 0,                                        \
  cusass_option_##i = (cusass_tag_##i / 32 == 1) << cusass_tag_##i % 16,                           \
  cusass_options_##i = cusass_options_##before | cusass_option_##i,
#define CUSASS_REPEATED(x, i, before, argument) | (cusass_options_##before & cusass_option_##i)
#define CUSASS_OPTION(tag) (1 << (int)CUSASS_TAG_##tag % 16)
#define CUSASS_HAS(options) ((cusass_options_1 & (options)) != 0)
#define CUSASS_CONTROL_PARTS                                                                       \
  (CUSASS_OPTION(STALL) | CUSASS_OPTION(NO_YIELD) | CUSASS_OPTION(WRITE) | CUSASS_OPTION(READ) |   \
   CUSASS_OPTION(WAIT))

#define CUSASS_PASS(x, i, before, argument)                                                        \
  cusass_pass(&cusass_the_call, cusass_tag_##i, cusass_is_##i ? cusass_count_##before + 0 : i,     \
              CUSASS_WIDEN((argument).value));

/* ---- The modifiers -------------------------------------------------------------------------- */

/* A list of choices serves a constant expression, and a function for choices at run time. */
#define CUSASS_IF_ID(id, wanted, choice) (id) == (wanted) ? (choice):
#define CUSASS_CASE_ID(id, wanted, choice)                                                         \
  case wanted:                                                                                     \
    return choice;
#define CUSASS_FINDER(choices)                                                                     \
  CUSASS_FOLDED int64_t choices##_find(uint64_t id) {                                              \
    switch (id) { choices(CUSASS_CASE_ID, id) default : return -1; }                               \
  }
#define cusass_no_modifiers(X, id)
CUSASS_FINDER(cusass_no_modifiers)

#define CUSASS_LOOK_UP(choices, i, before, argument)                                               \
  choices##_##i =                                                                                  \
      cusass_tag_##i < (int)CUSASS_FIRST_ID ? 0 : choices(CUSASS_IF_ID, cusass_tag_##i) - 1,
#define CUSASS_KNOWN(choices, i, before, argument) &&choices##_##i >= 0
#define CUSASS_GROUP_OF(choice) ((uint64_t)(choice > 0) << (((unsigned)choice >> 16) - 1) % 64)
#define CUSASS_ANY_GROUP(choices, i, before, argument) | CUSASS_GROUP_OF(choices##_##i)
#define CUSASS_ADD_GROUP(choices, i, before, argument) +CUSASS_GROUP_OF(choices##_##i)

/* The modifiers suit a list if it has them all, no two are of one group, and none is missing. */
#define CUSASS_JUDGE_MODIFIERS(n, choices, required)                                               \
  CUSASS_EACH_INDEX(n, CUSASS_LOOK_UP, choices)                                                    \
  choices##_suit =                                                                                 \
      (0 CUSASS_EACH_INDEX(n, CUSASS_ANY_GROUP, choices)) ==                                       \
          (0 CUSASS_EACH_INDEX(n, CUSASS_ADD_GROUP, choices)) &&                                   \
      (CUSASS_HAS(CUSASS_OPTION(SOME_MODIFIER)) ||                                                 \
       !((required) & ~(UINT64_C(0) CUSASS_EACH_INDEX(n, CUSASS_ANY_GROUP, choices))))             \
          CUSASS_EACH_INDEX(n, CUSASS_KNOWN, choices),

#define CUSASS_CHOOSE(choices, i, before, argument)                                                \
  &&(cusass_tag_##i == (int)CUSASS_TAG_SOME_MODIFIER                                               \
         ? !cusass_the_call.ids[i] ||                                                              \
               cusass_choose(&cusass_the_call, choices##_find(cusass_the_call.ids[i]))             \
         : choices##_##i <= 0 || cusass_choose(&cusass_the_call, choices##_##i))

/* ---- The forms ------------------------------------------------------------------------------ */

#define CUSASS_IGNORE(...)
#define CUSASS_HAS_SHAPE(shape) ((uint64_t)cusass_high_1 << 30 | (uint64_t)cusass_low_1) == (shape)
#define CUSASS_ANY_SHAPE(choices, encoder, guard, shape, present) || CUSASS_HAS_SHAPE(shape)
#define CUSASS_ANY_CHOICES(choices, encoder, guard, shape, present)                                \
  || (CUSASS_HAS_SHAPE(shape) && choices##_suit)
#define CUSASS_SUITS(choices, guard, shape)                                                        \
  CUSASS_HAS_SHAPE(shape) && choices##_suit &&                                                     \
      (cusass_guard_kind == 0 || cusass_guard_kind == (int)(guard))
#define CUSASS_ANY_FORM(choices, encoder, guard, shape, present)                                   \
  || (CUSASS_SUITS(choices, guard, shape))

#define CUSASS_TRY_MODIFIERS(n, choices, required)                                                 \
  || (choices##_suit &&                                                                            \
      cusass_clear_choices(&cusass_the_call) CUSASS_EACH_INDEX(n, CUSASS_CHOOSE, choices) &&       \
      cusass_never())
#define CUSASS_TRY_FORM(choices, encoder, guard, shape, present)                                   \
  || (CUSASS_SUITS(choices, guard, shape) && encoder(&cusass_the_call, present))

/* Each check stays silent where one before it has failed. */
#define CUSASS_CALL(forms, name, ...)                                                              \
  CUSASS_COUNTED_CALL(forms, name, CUSASS_COUNT(__VA_ARGS__), __VA_ARGS__, ~)
#define CUSASS_COUNTED_CALL(forms, name, n, ...) CUSASS_CALL_BODY(forms, name, n, __VA_ARGS__)
/* clang-format off */
#define CUSASS_CALL_BODY(forms, name, n, code, ...)                                                \
  do {                                                                                             \
    enum {                                                                                         \
      cusass_count_##n = 0, cusass_high_##n = 0, cusass_low_##n = 0, cusass_options_##n = 0,       \
      CUSASS_EACH_##n(CUSASS_DESCRIBE, ~, ~, __VA_ARGS__)                                          \
      forms(CUSASS_JUDGE_MODIFIERS, CUSASS_IGNORE, n)                                              \
      cusass_guard_kind = CUSASS_HAS(CUSASS_OPTION(IF_P)) * (int)CUSASS_P +                        \
                          CUSASS_HAS(CUSASS_OPTION(IF_UP)) * (int)CUSASS_UP,                       \
      cusass_operands_suit = cusass_count_1 <= (int)CUSASS_MAX_OPERANDS &&                         \
                             (0 forms(CUSASS_IGNORE, CUSASS_ANY_SHAPE, n)),                        \
      cusass_modifiers_suit = 0 forms(CUSASS_IGNORE, CUSASS_ANY_CHOICES, n)                        \
    };                                                                                             \
    CUSASS_REQUIRE(cusass_operands_suit, "no form of " name " takes these operands");              \
    CUSASS_REQUIRE(!cusass_operands_suit || cusass_modifiers_suit,                                 \
                   "a modifier of " name " is missing, given twice, or not one of this form");     \
    CUSASS_REQUIRE(!cusass_modifiers_suit forms(CUSASS_IGNORE, CUSASS_ANY_FORM, n),                \
                   "this form of " name " does not take this kind of guard");                      \
    CUSASS_REQUIRE(!((0 CUSASS_EACH_INDEX(n, CUSASS_REPEATED, ~)) &                                \
                     ~(CUSASS_OPTION(WAIT) | CUSASS_OPTION(SOME_MODIFIER))),                       \
                   "the guard or a control field is given twice");                                 \
    CUSASS_REQUIRE(!CUSASS_HAS(CUSASS_CONTROL_PARTS) ||                                            \
                       (CUSASS_HAS(CUSASS_OPTION(STALL)) && !CUSASS_HAS(CUSASS_OPTION(CONTROL))),  \
                   "control fields need either cusass_STALL or cusass_CONTROL alone");             \
    cusass_call cusass_the_call;                                                                   \
    cusass_open_call(&cusass_the_call, code);                                                      \
    CUSASS_EACH_##n(CUSASS_PASS, ~, ~, __VA_ARGS__)                                                \
    cusass_close_call(&cusass_the_call, 0 forms(CUSASS_TRY_MODIFIERS, CUSASS_TRY_FORM, n),         \
                      CUSASS_SITE(name, __LINE__));                                                \
  } while (0)
/* clang-format on */

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
