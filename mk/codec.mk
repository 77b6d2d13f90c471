# tests/gen/codec_test.c runs the code that cusass-gen writes for a random document.

RANDOM := $(BUILD)/random

$(RANDOM)/write: $(BUILD)/obj/tests/gen/random_set/write.o $(addprefix $(BUILD)/parts/,support.a gen.a runtime.a)
	$(call step,LINK) $(LINK) $^ -o $@
$(RANDOM)/set.c: $(RANDOM)/write $(BUILD)/cusass-gen
	$(call step,GEN) mkdir -p $(@D)/random && $< >$(@D)/random/OP_2.txt && \
	  $(BUILD)/cusass-gen $(@D)/random -o $(@D)/out && cat $(@D)/out/*.c >$@
$(RANDOM)/plain.o $(RANDOM)/sanitized.o: $(RANDOM)/set.c $(wildcard runtime/cusass*.h)
	$(call step,CC) $(COMPILE) -Werror -c $< -o $@
$(RANDOM)/sanitized.o: OWN_FLAGS = $(SANITIZE) -O0
$(BUILD)/tests/gen/codec: $(RANDOM)/plain.o
$(SAN)/tests/gen/codec: $(RANDOM)/sanitized.o
