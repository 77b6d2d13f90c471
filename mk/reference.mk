# The reference in HTML.

REFERENCE ?= $(BUILD)/reference

## reference         write the instruction reference for every set to build/reference/index.html
.PHONY: reference
reference: $(BUILD)/cusass-gen
	@$< --html $(SPEC) -o $(REFERENCE) && echo '  HTML $(REFERENCE)/index.html'
