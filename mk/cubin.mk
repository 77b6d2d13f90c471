# The checks of lib/cubin that need NVIDIA's tools or libraries.

REWRITE := $(BUILD)/conformance/rewrite
$(REWRITE): $(call objects,$(BUILD),tests/cubin/rewrite.c tests/support/cubin_edits.c) \
  $(BUILD)/parts/lib.a $(BUILD)/libcusass.a
	$(call step,LINK) $(LINK) -no-pie $^ $(LIB_LIBS) -o $@
