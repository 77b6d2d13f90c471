# Measuring the sets again.

MEASURED := $(foreach set,$(SETS),$(if $(findstring _,$(set)),,$(set)))

## probe             measure the sets again with nvdisasm, parents first (needs CUDA)
.PHONY: probe $(MEASURED:%=probe-%)
probe: $(MEASURED:%=probe-%)
$(foreach set,$(MEASURED),$(eval probe-$(set): $(addprefix probe-,$(filter $(MEASURED),$(PARENT_$(set))))))
$(MEASURED:%=probe-%): probe-%: $(BUILD)/cusass-probe $(CORPUS)/%.bin | need-nvdisasm
	$< --arch $* --code $(CORPUS)/$*.bin -o $(SPEC)/$*
