# tests/fuzz/NAME.c is a libFuzzer target, and `make fuzz-NAME` runs it. Its seeds are the files in
# tests/fuzz/NAME/ and those of a line `/* seeds: GLOB... */`. Findings land in build/fuzz/.

FUZZ := $(BUILD)/fuzz
FUZZ_CC ?= clang
FUZZ_FLAGS ?= -max_total_time=600
FUZZ_SANITIZE := -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
FUZZERS := $(patsubst tests/fuzz/%.c,%,$(wildcard tests/fuzz/*.c))

$(eval $(call variant,$(FUZZ),$(FUZZ_SANITIZE),$(SANITIZED_ARCHS)))
$(FUZZ)/%: private override CC = $(FUZZ_CC)

$(FUZZERS:%=$(FUZZ)/bin/%): $(FUZZ)/bin/%: $(FUZZ)/obj/tests/fuzz/%.o $(TEST_PARTS:%=$(FUZZ)/%)
	$(call step,LINK) $(LINK) $(FUZZ_SANITIZE) -fsanitize=fuzzer -no-pie \
	  $(filter %.o,$^) $(filter-out %/support.a,$(filter %.a,$^)) $(TOOL_LIBS) -lm -o $@

## fuzz              fuzz each parser and round trip for 10 minutes (FUZZ_FLAGS=-runs=1000)
.PHONY: fuzz $(FUZZERS:%=fuzz-%)
fuzz: $(FUZZERS:%=fuzz-%)
# Lines are independent, so many short listings find more than a few long ones.
fuzz-listing: OWN_FUZZ_FLAGS = -max_len=3000
$(FUZZERS:%=fuzz-%): fuzz-%: $(FUZZ)/bin/%
	@mkdir -p $(FUZZ)/corpus/$* && for seed in tests/fuzz/$*/* \
	  $$(sed -n 's|^/\* seeds: \(.*\) \*/$$|\1|p' tests/fuzz/$*.c); do \
	  [ ! -f "$$seed" ] || cp -f "$$seed" $(FUZZ)/corpus/$*/seed-$$(cksum <"$$seed" | tr ' ' -); done
	@$< -timeout=25 -rss_limit_mb=2048 -close_fd_mask=3 -artifact_prefix=$(FUZZ)/$*- \
	  $(OWN_FUZZ_FLAGS) $(FUZZ_FLAGS) $(FUZZ)/corpus/$* >$(FUZZ)/$*.log 2>&1 || { tail -n 60 $(FUZZ)/$*.log; exit 1; }
	@echo "fuzz $*: $$(tail -n 1 $(FUZZ)/$*.log)"
