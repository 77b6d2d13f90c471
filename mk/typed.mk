# Compares each form's typed encoder with its struct encoder, in one program a set. Optimising
# thousands of calls takes minutes, so only `make conformance-typed` does.

TYPED := $(BUILD)/typed
TYPED_CFLAGS ?= -O0
TYPED_PARTS := $(call objects,$(BUILD),tests/typed/forms/compare.c tests/typed/forms/arguments.c) \
  $(addprefix $(BUILD)/,parts/support.a parts/gen.a libcusass.a)
TYPED_COMPILE = $(COMPILE) -Werror $(TYPED_CFLAGS)
TYPED_INPUTS := $(wildcard runtime/cusass*.h) tests/typed/forms/calls.h \
  $(call remember,$(TYPED)/flags,$(CC) $(TYPED_CFLAGS))

$(TYPED)/write_calls: $(BUILD)/obj/tests/typed/forms/write_calls.o $(addprefix $(BUILD)/parts/,gen.a runtime.a)
	$(call step,LINK) $(LINK) $^ -o $@
$(SETS:%=$(TYPED)/%.c): $(TYPED)/%.c: $(TYPED)/write_calls $(STAMPS)/%.mk $(BUILD)/archs $(BUILD)/libcusass.a
	$(call step,GEN) $< $(SPEC)/$* $(NAME_$*) $(SETS) >$@
$(SETS:%=$(TYPED)/%.o): $(TYPED)/%.o: $(TYPED)/%.c $(TYPED_INPUTS)
	$(call step,CC) $(TYPED_COMPILE) -I$(OUT)/$* -c $< -o $@
$(SETS:%=$(TYPED)/%): %: %.o $(TYPED_PARTS)
	$(call step,LINK) $(LINK) -no-pie $^ -o $@

# The random document of mk/codec.mk has what no real one has, such as tables of flags.
$(TYPED)/random.c: $(TYPED)/write_calls $(RANDOM)/set.c
	$(call step,GEN) $< $(RANDOM)/random random >$@
$(TYPED)/random.o: $(TYPED)/random.c $(TYPED_INPUTS)
	$(call step,CC) $(TYPED_COMPILE) -I$(RANDOM)/out -c $< -o $@
$(TYPED)/random: $(TYPED)/random.o $(RANDOM)/plain.o $(TYPED_PARTS)
	$(call step,LINK) $(LINK) -no-pie $^ -o $@

.PHONY: test-typed-forms conformance-typed
test: test-typed-forms
test-typed-forms: $(SETS:%=$(TYPED)/%) $(TYPED)/random
	@for set in $(SETS); do $(TYPED)/$$set $(SPEC)/$$set || exit; done
	@$(TYPED)/random $(RANDOM)/random --random

## conformance-typed compare typed and struct encoders for every form, at -O2; try misuse under clang too
conformance-typed:
	@$(MAKE) TYPED_CFLAGS=-O2 OTHER_COMPILERS=1 test-typed-forms script-typed/compile
