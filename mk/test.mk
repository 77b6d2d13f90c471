# tests/FOLDER/NAME_test.c is a Check suite and NAME_test.sh a shell test. `make test-FOLDER/NAME`
# runs one; `make suite-FOLDER/NAME` leaves out the sanitizers.

SAN := $(BUILD)/sanitized
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
SANITIZED_ARCHS ?= sm90a_published
$(eval $(call variant,$(SAN),$(SANITIZE),$(SANITIZED_ARCHS)))

SUITES := $(patsubst tests/%_test.c,%,$(call files_under,tests,*_test.c))
SCRIPTS := $(patsubst tests/%_test.sh,%,$(call files_under,tests,*_test.sh))
TEST_PARTS := parts/support.a parts/tool.a parts/probe.a parts/gen.a parts/lib.a libcusass.a
TEST_LIBS = $(shell pkg-config --libs check) $(TOOL_LIBS) -lm
TEST_ENV = BUILD='$(abspath $(BUILD))' SPEC='$(abspath $(SPEC))' OUT='$(abspath $(OUT))' \
  SETS='$(SETS)' CC='$(CC)' MAKEFLAGS=

$(SUITES:%=$(BUILD)/tests/%): $(BUILD)/tests/%: $(BUILD)/obj/tests/%_test.o $(TEST_PARTS:%=$(BUILD)/%)
	$(call step,LINK) $(LINK) -no-pie $(filter %.o,$^) $(filter %.a,$^) $(TEST_LIBS) -o $@
$(SUITES:%=$(SAN)/tests/%): $(SAN)/tests/%: $(SAN)/obj/tests/%_test.o $(TEST_PARTS:%=$(SAN)/%)
	$(call step,LINK) $(LINK) $(SANITIZE) -no-pie $(filter %.o,$^) $(filter %.a,$^) $(TEST_LIBS) -o $@

.PHONY: test $(foreach name,$(SUITES),suite-$(name) sanitized-$(name)) $(SCRIPTS:%=script-%)
$(SUITES:%=suite-%): suite-%: $(BUILD)/tests/%
	@$(TEST_ENV) $<
$(SUITES:%=sanitized-%): sanitized-%: $(SAN)/tests/%
	@$(TEST_ENV) $<
$(SCRIPTS:%=script-%): script-%: all
	@$(TEST_ENV) sh tests/$*_test.sh
# The tests of the cusass program also run it under the sanitizers, whose findings exit with 99.
PROGRAM_SCRIPTS := $(filter-out cusass/walk,$(filter cusass/% listing/%,$(SCRIPTS)))
.PHONY: $(PROGRAM_SCRIPTS:%=sanitized-%)
$(PROGRAM_SCRIPTS:%=sanitized-%): sanitized-%: $(SAN)/cusass
	@$(TEST_ENV) BUILD='$(abspath $(SAN))' ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99 \
	  sh tests/$*_test.sh
$(PROGRAM_SCRIPTS:%=test-%): test-%: sanitized-%
$(SUITES:%=test-%): test-%: suite-% sanitized-%
$(SCRIPTS:%=test-%): test-%: script-%

## test              run the tests, the Check suites and the cusass program also under ASan and UBSan
test: $(SUITES:%=test-%) $(SCRIPTS:%=test-%)
	@echo 'All tests passed.'
