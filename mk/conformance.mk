# The comparison with nvdisasm, and the real code that it and the probe need.

CUDA_LIB ?= $(patsubst %/bin/,%/lib64,$(dir $(realpath $(shell command -v nvcc))))
LIBRARIES ?= curand cublas cublasLt nccl
HELD_OUT ?= cusparse
CORPUS ?= $(BUILD)/corpus
CACHE ?= $(BUILD)/nvdisasm-cache
CHECKS ?= real fresh forms encoders held-out accesses cubins pages
FRESH ?= 1000000
SEED ?= 1

JUDGE := $(BUILD)/conformance/judge
GATHER := $(BUILD)/conformance/gather
RESULTS := $(BUILD)/conformance/results
# A set with a suffix, such as sm90a_published, holds only a part of its architecture.
WHOLE_SETS := $(foreach set,$(SETS),$(if $(findstring _,$(set)),,$(set)))
sm_number = $(shell echo '$1' | tr -dc 0-9)

$(GATHER): $(call objects,$(BUILD),tests/conformance/gather.c tests/conformance/words.c) $(BUILD)/parts/gen.a
	$(call step,LINK) $(LINK) $^ -lelf -o $@
$(JUDGE): $(call objects,$(BUILD),$(filter-out %/gather.c %/pages.c,$(wildcard tests/conformance/*.c))) \
  $(addprefix $(BUILD)/,parts/support.a parts/probe.a parts/gen.a libcusass.a)
	$(call step,LINK) $(LINK) -no-pie $^ -pthread -lm -o $@

need-%: FORCE
	@command -v $* >/dev/null || { echo "error: $* is not on PATH. The CUDA toolkit has it; or run" \
	  '`micromamba create -p DIR -c conda-forge cuda-nvdisasm=13.2 cuda-cuobjdump=13.2`' \
	  'for those two, and add DIR/bin to PATH.' >&2; exit 1; }

# ---- The corpus ----------------------------------------------------------------------------------

$(CORPUS)/cubins/%.done: | need-cuobjdump
	@[ -f $(CUDA_LIB)/lib$*.so ] || \
	  { echo 'error: no lib$*.so in "$(CUDA_LIB)": set CUDA_LIB to its folder' >&2; exit 1; }
	$(call step,EXTRACT) mkdir -p $(@D)/$* && \
	  (cd $(@D)/$* && cuobjdump -xelf all $(abspath $(CUDA_LIB))/lib$*.so >/dev/null) && touch $@

# $(call gather,LIBRARIES) is a recipe that gathers their code for the set $*.
gather = $(call step,GATHER) $(GATHER) $@ $$(find $(1:%=$(CORPUS)/cubins/%/) \
  -name '*.sm_$(call sm_number,$*).cubin' -o -name '*.sm_$(call sm_number,$*)[af].cubin')
HELD_OUT_DIR := $(CORPUS)/$(subst $() ,+,$(strip $(HELD_OUT)))

$(CORPUS)/libraries/%.bin: $(LIBRARIES:%=$(CORPUS)/cubins/%.done) | $(GATHER)
	$(call gather,$(LIBRARIES))
$(HELD_OUT_DIR)/%.bin: $(HELD_OUT:%=$(CORPUS)/cubins/%.done) | $(GATHER)
	$(call gather,$(HELD_OUT))
$(CORPUS)/own/%.bin: $(wildcard tests/conformance/kernels/*) | $(GATHER) need-nvcc
	$(call step,NVCC) sh tests/conformance/kernels/compile.sh $(call sm_number,$*) $(@D)/$* && \
	  $(GATHER) $@ $(@D)/$*/*.cubin
$(WHOLE_SETS:%=$(CORPUS)/%.bin): $(CORPUS)/%.bin: $(CORPUS)/libraries/%.bin $(CORPUS)/own/%.bin
	$(call step,GATHER) $(GATHER) $@ $^
.PRECIOUS: $(CORPUS)/cubins/%.done $(HELD_OUT_DIR)/%.bin

## corpus            gather each set's distinct compiled words into build/corpus/SET.bin (needs CUDA)
.PHONY: corpus conformance vectors $(SETS:%=conformance-%) $(SETS:%=vectors-%)
corpus: $(WHOLE_SETS:%=$(CORPUS)/%.bin)

# ---- The checks ----------------------------------------------------------------------------------

$(WHOLE_SETS:%=conformance-%): conformance-%: $(CORPUS)/%.bin \
  $(if $(filter held-out,$(CHECKS)),$(HELD_OUT_DIR)/%.bin)
$(SETS:%=conformance-%): conformance-%: $(JUDGE) $(if $(filter cubins,$(CHECKS)),$(BUILD)/cusass) \
  | need-nvdisasm
	@$(TEST_ENV) $(foreach name,JUDGE RESULTS CORPUS CACHE HELD_OUT_DIR CUDA_LIB LIBRARIES FRESH SEED,\
	  $(name)='$($(name))') sh tests/conformance/run.sh $* $(filter-out pages,$(CHECKS))

## conformance       compare with nvdisasm; CHECKS="real fresh ..." and FRESH=100000 shorten it
conformance: need-nvdisasm $(SETS:%=conformance-%)
	@cat $(SETS:%=$(RESULTS)/%.figures) | awk -f tests/conformance/table.awk

## vectors           renew the committed words and texts that make test checks (needs nvdisasm)
vectors: $(SETS:%=vectors-%)
$(SETS:%=vectors-%): vectors-%: $(JUDGE) | need-nvdisasm
	@mkdir -p $(RESULTS) && \
	  $(JUDGE) $* vectors $(if $(findstring _,$*),32,5) $(PARENT_$*) >$(RESULTS)/$*.tsv && \
	  mv $(RESULTS)/$*.tsv tests/conformance/vectors/

$(BUILD)/fuzz/bin/roundtrip: $(BUILD)/fuzz/obj/tests/support/checks.o
