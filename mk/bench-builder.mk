# saxpy through the builder, ptxas and nvJitLink.

$(BUILD)/bench/builder: $(BUILD)/obj/tests/bench/builder.o $(BUILD)/parts/lib.a $(BUILD)/libcusass.a
	$(call step,LINK) $(LINK) $^ $(LIB_LIBS) -ldl -o $@

BENCHMARKS += $(if $(filter sm90a,$(SETS)),bench-builder bench-emit)
## bench-builder     time the C builder against ptxas and nvJitLink
.PHONY: bench-builder
bench-builder: $(BUILD)/bench/builder $(BUILD)/bench/process | need-ptxas
	@$< "$$($(BUILD)/bench/process 20 ptxas -arch sm_90 tests/builder/saxpy.ptx -o $<.cubin | cut -f 1)" \
	  $(CUDA_LIB)/libnvJitLink.so tests/builder/saxpy.ptx
