# The one test that needs a GPU, and the programs that it runs.

$(BUILD)/obj/tests/gpu/launch.o: tests/gpu/kernels.fatbin
$(BUILD)/tests/launch: $(call objects,$(BUILD),tests/gpu/launch.c tests/gpu/examples.c)
	$(call step,LINK) $(LINK) $^ -ldl -o $@
$(BUILD)/examples/jit: $(BUILD)/obj/examples/jit.o $(BUILD)/libcusass_lib.a $(BUILD)/libcusass.a
	$(call step,LINK) $(LINK) $^ $(LIB_LIBS) -ldl -o $@

.PHONY: gpu-programs test-gpu
gpu-programs: $(BUILD)/cusass $(BUILD)/tests/launch $(if $(filter sm90a,$(SETS)),$(BUILD)/examples/jit)
script-gpu/harness: gpu-programs

## test-gpu          run edited, reassigned, rebuilt and repacked kernels through the CUDA driver
test-gpu: gpu-programs
	@$(TEST_ENV) sh tests/gpu/run.sh
