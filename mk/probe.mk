# Measuring the sets again, and comparing their documents with nvdisasm.

MEASURED := $(foreach set,$(SETS),$(if $(findstring _,$(set)),,$(set)))

## probe             measure the sets again with nvdisasm, parents first (needs CUDA)
.PHONY: probe $(MEASURED:%=probe-%)
probe: $(MEASURED:%=probe-%)
$(foreach set,$(MEASURED),$(eval probe-$(set): $(addprefix probe-,$(filter $(MEASURED),$(PARENT_$(set))))))
$(MEASURED:%=probe-%): probe-%: $(BUILD)/cusass-probe $(CORPUS)/%.bin
	$(call with_tools,$*) $< --arch $* --code $(CORPUS)/$*.bin -o $(SPEC)/$*

## verify            name each form that nvdisasm reads differently, in seconds (needs nvdisasm)
.PHONY: verify $(SETS:%=verify-%)
verify: $(SETS:%=verify-%)
$(SETS:%=verify-%): verify-%: $(BUILD)/cusass-probe
	@$(call with_tools,$*) $< --verify $(SPEC)/$*
