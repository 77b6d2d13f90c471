# Measuring the sets again, and comparing their documents with nvdisasm.

# $(call timing_cubins,SET). Never HELD_OUT, on which `make conformance-timing` tests the result.
timing_cubins = $(addprefix --cubins ,$(CORPUS)/own/$1 $(LIBRARIES:%=$(call cubins_dir,$1)/%))
MEASURED := $(foreach set,$(SETS),$(if $(findstring _,$(set)),,$(set)))

## probe             measure the sets again with nvdisasm, parents first (needs CUDA)
.PHONY: probe $(MEASURED:%=probe-%)
probe: $(MEASURED:%=probe-%)
$(foreach set,$(MEASURED),$(eval probe-$(set): $(addprefix probe-,$(filter $(MEASURED),$(PARENT_$(set))))))
$(MEASURED:%=probe-%): probe-%: $(BUILD)/cusass-probe $(CORPUS)/%.bin
	$(call with_tools,$*) $< --arch $* --code $(CORPUS)/$*.bin $(call timing_cubins,$*) \
	  -o $(SPEC)/$*

## probe-timing      measure only the sets' timing again (needs CUDA)
.PHONY: probe-timing $(MEASURED:%=probe-timing-%)
probe-timing: $(MEASURED:%=probe-timing-%)
$(MEASURED:%=probe-timing-%): probe-timing-%: $(BUILD)/cusass-probe $(CORPUS)/%.bin
	$(call with_tools,$*) $< --timing --arch $* $(call timing_cubins,$*) -o $(SPEC)/$*

## verify            name each form that nvdisasm reads differently, in seconds (needs nvdisasm)
.PHONY: verify $(SETS:%=verify-%)
verify: $(SETS:%=verify-%)
$(SETS:%=verify-%): verify-%: $(BUILD)/cusass-probe
	@$(call with_tools,$*) $< --verify $(SPEC)/$*
