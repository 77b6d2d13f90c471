# The checker and the assigner on real code, and their speed.

TIMING_JUDGE := $(BUILD)/conformance/timing
ANALYSIS_SUPPORT := tests/analysis/mutants.c tests/analysis/reassign.c

$(foreach variant,$(BUILD) $(SAN),\
  $(eval $(variant)/tests/analysis/compiled: $(call objects,$(variant),$(ANALYSIS_SUPPORT))))

$(TIMING_JUDGE): $(call objects,$(BUILD),tests/analysis/conformance.c $(ANALYSIS_SUPPORT)) \
  $(addprefix $(BUILD)/,parts/gen.a parts/lib.a libcusass.a)
	$(call step,LINK) $(LINK) -no-pie $^ $(TOOL_LIBS) -o $@
