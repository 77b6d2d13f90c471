# The one test that needs a GPU.

$(BUILD)/tests/launch: $(BUILD)/obj/tests/gpu/launch.o
	$(call step,LINK) $(LINK) $^ -ldl -o $@

## test-gpu          run a patched and a reassembled kernel through the CUDA driver
.PHONY: test-gpu
test-gpu: $(BUILD)/cusass $(BUILD)/tests/launch
	@$(TEST_ENV) sh tests/gpu/run.sh
