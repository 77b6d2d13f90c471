# The benchmark. It measures on a library that we do not tune on.

BENCH_LIBRARY ?= $(CUDA_LIB)/libcusolver.so
BENCH_WORDS ?= 3000000
BENCH_ARCHS ?= $(or $(filter sm90a sm80 sm120,$(SETS)),$(firstword $(SETS)))

$(BUILD)/bench/library: $(call objects,$(BUILD),tests/bench/library.c tests/conformance/words.c) \
  $(addprefix $(BUILD)/,parts/support.a parts/gen.a libcusass.a)
	$(call step,LINK) $(LINK) -no-pie $^ -o $@
$(BUILD)/bench/process: $(BUILD)/obj/tests/bench/process.o
	$(call step,LINK) $(LINK) $^ -o $@

## bench             time nvdisasm and each interface (BENCH_ARCHS, BENCH_LIBRARY, BENCH_WORDS)
.PHONY: bench
bench: $(BUILD)/bench/library $(BUILD)/bench/process $(BUILD)/cusass
	@for set in $(BENCH_ARCHS); do $(TEST_ENV) LIBRARY='$(abspath $(BENCH_LIBRARY))' \
	  WORDS=$(BENCH_WORDS) sh tests/bench/run.sh $$set || exit; done
	@$(if $(filter sm90a,$(SETS)),$(TEST_ENV) sh tests/bench/growth.sh)
