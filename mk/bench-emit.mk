# Typed encoders against hand-written shifts, under each compiler. The last line is that of $(CC).

BENCH_COMPILERS ?= $(filter-out $(CC),$(notdir $(shell command -v clang))) $(CC)
BENCHMARKS += bench-emit

## bench-emit        time the typed encoders against hand-written shifts (BENCH_COMPILERS)
.PHONY: bench-emit
bench-emit: $(BUILD)/libcusass.a
	@mkdir -p $(BUILD)/bench && for cc in $(BENCH_COMPILERS); do echo "$$cc -O2" && \
	  $$cc -std=c11 -O2 $(WARNINGS) $(INCLUDES) -I$(OUT)/sm90a tests/bench/emit/*.c $< \
	    -o $(BUILD)/bench/emit && $(BUILD)/bench/emit || exit; done
