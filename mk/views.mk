# Comparisons of the views and of repacked files with NVIDIA's tools.

VIEW_LIBRARIES = $(call library_files,,$(LIBRARIES))
WITH_PROGRAMS = export PATH='$(abspath $(BUILD))':"$$PATH" &&

## conformance-views compare list, --lines, --cfg and --live with NVIDIA's tools (LIBRARIES)
.PHONY: conformance-views conformance-resources conformance-repack
conformance-views: conformance-resources | need-nvcc need-nvdisasm
	@$(WITH_PROGRAMS) status=0; $(foreach set,$(WHOLE_SETS),($(call with_tools,$(set)) \
	  sh tests/views/conformance.sh kernels $(call sm_number,$(set))) || status=1;) exit $$status
conformance-resources: $(BUILD)/cusass | need-cuobjdump
	@$(WITH_PROGRAMS) sh tests/views/conformance.sh resources $(VIEW_LIBRARIES)

## conformance-repack edit kernels inside objects, programs and libraries; link and load them
conformance-repack: $(BUILD)/cusass | need-nvcc need-cuobjdump
	@$(TEST_ENV) sh tests/container/conformance.sh $(VIEW_LIBRARIES)
