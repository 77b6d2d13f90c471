# Checks of the written code. Each file that has passed leaves a stamp.

WRITTEN := $(call files_under,gen runtime lib tools tests examples,*.[ch])
WRITTEN_SCRIPTS := .ci/run $(call files_under,mk tests tools,*.sh)
LINT_FLAGS = -std=c11 $(WARNINGS) -Werror $(INCLUDES) $(SET_INCLUDES)

.PHONY: lint lint-format lint-layers lint-scripts format

## lint              clang-format, clang-tidy, shellcheck, warnings and the folders' layers
lint: lint-format lint-layers lint-scripts $(patsubst %,$(BUILD)/lint/%.passed,$(filter %.c,$(WRITTEN)))

lint-format:
	@clang-format --dry-run --Werror $(WRITTEN)

lint-layers:
	@sh mk/layers.sh

lint-scripts:
	@shellcheck --external-sources $(WRITTEN_SCRIPTS)

$(BUILD)/lint/%.passed: % .clang-tidy | $(FACTS)
	$(call step,LINT) $(CC) $(LINT_FLAGS) -O2 -MMD -MP -MT $@ -MF $@.d -S $< -o $@
	@clang-tidy --quiet $< -- $(LINT_FLAGS) -fno-caret-diagnostics
$(BUILD)/lint/gen/amalgamate/amalgamate.c.passed: $(BUILD)/include/vendored_sources.inc
-include $(call files_under,$(BUILD)/lint,*.d)

## format            run clang-format on the written code
format:
	@clang-format -i $(WRITTEN)
