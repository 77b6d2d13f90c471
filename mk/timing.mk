# The checker and the assigner on real code, and their speed.

TIMING_JUDGE := $(BUILD)/conformance/timing
TIMING_GROWTH := $(BUILD)/bench/timing
ANALYSIS_SUPPORT := tests/analysis/mutants.c tests/analysis/reassign.c

define analysis_suites
$1/tests/analysis/compiled: $(call objects,$1,$(ANALYSIS_SUPPORT))
$1/tests/analysis/model: $(call objects,$1,tests/analysis/machine.c)
endef
$(foreach variant,$(BUILD) $(SAN),$(eval $(call analysis_suites,$(variant))))

$(TIMING_JUDGE): $(call objects,$(BUILD),tests/analysis/conformance.c $(ANALYSIS_SUPPORT))
$(TIMING_GROWTH): $(call objects,$(BUILD),tests/analysis/growth.c)
$(TIMING_JUDGE) $(TIMING_GROWTH): $(addprefix $(BUILD)/,parts/probe.a parts/gen.a parts/lib.a \
  libcusass.a)
	$(call step,LINK) $(LINK) -no-pie $(filter %.o,$^) $(filter %.a,$^) $(TOOL_LIBS) -o $@

BENCHMARKS += bench-timing

## bench-timing      time the assigner and the checker on saxpy, and on huge kernels at two sizes
.PHONY: bench-timing
bench-timing: $(TIMING_GROWTH)
	@$<

# Nothing is learnt from these libraries.
TIMING_HELD_OUT ?= cusolver cusparse
# The planted hazards and the stripped kernels take one kernel in this many.
TIMING_SAMPLE ?= 10
TIMING_CHECKS := $(WHOLE_SETS:%=conformance-timing-%)
# A toolkit need not have every library.
timing_libraries = $(foreach library,$2,$(if $(call library_files,$1,$(library)),$(library)))

define timing_prerequisites
conformance-timing-$1: $(CORPUS)/own/$1.bin $(patsubst %,$(call cubins_dir,$1)/%.done,\
  $(call timing_libraries,$1,$(LIBRARIES) $(TIMING_HELD_OUT))) | $(call tools_needed,$1,nvcc)
endef
$(foreach set,$(WHOLE_SETS),$(eval $(call timing_prerequisites,$(set))))

## conformance-timing  check compiled code, plant hazards in it, and choose its control fields anew
.PHONY: conformance-timing $(TIMING_CHECKS)
conformance-timing: $(TIMING_CHECKS)
$(TIMING_CHECKS): conformance-timing-%: $(TIMING_JUDGE)
	@$(call with_tools,$*) JUDGE=$< CUBINS=$(call cubins_dir,$*) OWN=$(CORPUS)/own/$* \
	  LEARNT='$(LIBRARIES)' HELD_OUT='$(TIMING_HELD_OUT)' SAMPLE=$(TIMING_SAMPLE) \
	  sh tests/analysis/conformance.sh $(call sm_number,$*)
