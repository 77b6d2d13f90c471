# The benchmark. It measures on a library that we do not tune on. Another mk/bench-NAME.mk joins it
# by adding its goal to BENCHMARKS.

BENCH_LIBRARY ?= $(CUDA_LIB)/libcusolver.so
BENCH_WORDS ?= 1000000
BENCH_ARCHS ?= $(or $(filter $(SETS),sm80 sm90a sm120),$(firstword $(SETS)))
BENCH_ENV = $(TEST_ENV) LIBRARY='$(abspath $(BENCH_LIBRARY))' WORDS=$(BENCH_WORDS)

$(BUILD)/bench/library: $(call objects,$(BUILD),tests/bench/library.c tests/conformance/words.c) \
  $(addprefix $(BUILD)/,parts/support.a parts/gen.a libcusass.a)
	$(call step,LINK) $(LINK) -no-pie $^ -o $@
$(BUILD)/bench/process: $(BUILD)/obj/tests/bench/process.o
	$(call step,LINK) $(LINK) $^ -o $@

# The parts run one after the other, since each needs the machine to itself.
## bench             time nvdisasm and each interface (BENCH_ARCHS, BENCH_LIBRARY, BENCH_WORDS)
.PHONY: bench bench-commands bench-growth
bench:
	@for goal in bench-commands bench-growth $(sort $(BENCHMARKS)); do $(MAKE) $$goal || exit; done
bench-commands: $(BUILD)/bench/library $(BUILD)/bench/process $(BUILD)/cusass
	@$(BENCH_ENV) sh tests/bench/commands.sh $(BENCH_ARCHS)
bench-growth: $(BUILD)/bench/library $(BUILD)/bench/process $(BUILD)/cusass $(BUILD)/cusass-gen
	@$(if $(filter sm90a,$(SETS)),$(BENCH_ENV) sh tests/bench/growth.sh)
