# The comparison with nvdisasm, and the real code that it and the probe need.

CUDA_LIB ?= $(patsubst %/bin/,%/lib64,$(dir $(realpath $(shell command -v nvcc))))
LIBRARIES ?= curand cublas cublasLt nccl
HELD_OUT ?= cusparse
CORPUS ?= $(BUILD)/corpus
CACHE ?= $(BUILD)/nvdisasm-cache
CHECKS ?= real fresh forms encoders held-out accesses cubins pages
REAL ?= all
FRESH ?= 1000000
SEED ?= 1
# CUDA 13 dropped Volta, so these sets take NVIDIA's programs and libraries from VOLTA_CUDA, a folder
# with the bin/ and the lib/ or lib64/ of CUDA 12.9.
VOLTA_SETS ?= sm70 sm72
VOLTA_CUDA ?=

JUDGE := $(BUILD)/conformance/judge
GATHER := $(BUILD)/conformance/gather
RESULTS := $(BUILD)/conformance/results
# A set with a suffix, such as sm90a_published, holds only a part of its architecture.
WHOLE_SETS := $(foreach set,$(SETS),$(if $(findstring _,$(set)),,$(set)))
sm_number = $(shell echo '$1' | tr -dc 0-9)

# Each of these takes a set. `with_tools` starts a command, and `tools_needed` is a prerequisite.
is_volta = $(filter $(VOLTA_SETS),$(firstword $(subst _, ,$1)))
with_tools = $(if $(call is_volta,$1),export PATH='$(abspath $(VOLTA_CUDA))/bin':"$$PATH" &&)
tools_needed = $(if $(call is_volta,$1),need-volta,$(addprefix need-,$2))
cubins_dir = $(CORPUS)/$(if $(call is_volta,$1),volta-)cubins
library_dirs = $(if $(call is_volta,$1),$(addprefix $(VOLTA_CUDA)/,lib64 lib),$(CUDA_LIB))
# $(call library_files,SET,LIBRARIES). A toolkit without headers has only names such as libX.so.12.
library_files = $(foreach library,$2,$(abspath $(firstword \
  $(wildcard $(addsuffix /lib$(library).so*,$(call library_dirs,$1))))))

$(GATHER): $(call objects,$(BUILD),tests/conformance/gather.c tests/conformance/words.c) $(BUILD)/parts/gen.a
	$(call step,LINK) $(LINK) $^ -lelf -o $@
$(JUDGE): $(call objects,$(BUILD),$(filter-out %/gather.c %/pages.c,$(wildcard tests/conformance/*.c))) \
  $(addprefix $(BUILD)/,parts/support.a parts/probe.a parts/gen.a parts/lib.a libcusass.a)
	$(call step,LINK) $(LINK) -no-pie $^ -pthread -lm -o $@

need-%: FORCE
	@command -v $* >/dev/null || { echo "error: $* is not on PATH. The CUDA toolkit has it; or run" \
	  '`micromamba create -p DIR -c conda-forge cuda-nvdisasm=13.2 cuda-cuobjdump=13.2`' \
	  'for those two, and add DIR/bin to PATH.' >&2; exit 1; }

need-volta: FORCE
	@[ -x '$(VOLTA_CUDA)/bin/nvdisasm' ] || { echo 'error: $(VOLTA_SETS) need CUDA 12.9: set' \
	  'VOLTA_CUDA to its folder (docs/probe.md tells how to get it), or leave them out of ARCHS.' >&2; \
	  exit 1; }

# ---- The corpus ----------------------------------------------------------------------------------

# $(call extract,SET,WHICH) is a recipe that extracts cubins from the library $* of SET's toolkit.
extract = $(call step,EXTRACT) $(call with_tools,$1) library='$(call library_files,$1,$*)' && \
  { [ -n "$$library" ] || { echo 'error: no lib$*.so in "$(call library_dirs,$1)": set' \
    '$(if $(call is_volta,$1),VOLTA_CUDA,CUDA_LIB), or leave it out of LIBRARIES and HELD_OUT' >&2; \
    exit 1; }; } && mkdir -p $(@D)/$* && \
  (cd $(@D)/$* && cuobjdump -xelf $2 "$$library" >/dev/null) && touch $@

$(CORPUS)/cubins/%.done: | need-cuobjdump
	$(call extract,,all)
$(CORPUS)/volta-cubins/%.done: | need-volta
	$(call extract,sm70,sm_70)

# $(call gather,LIBRARIES) is a recipe that gathers their code for the set $*.
gather = $(call step,GATHER) $(GATHER) $@ $$(find $(1:%=$(call cubins_dir,$*)/%/) \
  -name '*.sm_$(call sm_number,$*).cubin' -o -name '*.sm_$(call sm_number,$*)[af].cubin')
HELD_OUT_DIR := $(CORPUS)/$(subst $() ,+,$(strip $(HELD_OUT)))

define corpus_prerequisites
$(CORPUS)/libraries/$1.bin: $(LIBRARIES:%=$(call cubins_dir,$1)/%.done)
$(HELD_OUT_DIR)/$1.bin: $(HELD_OUT:%=$(call cubins_dir,$1)/%.done)
$(CORPUS)/own/$1.bin: | $(call tools_needed,$1,nvcc)
conformance-$1 vectors-$1 verify-$1 probe-$1: | $(call tools_needed,$1,nvdisasm)
endef
$(foreach set,$(SETS),$(eval $(call corpus_prerequisites,$(set))))

$(CORPUS)/libraries/%.bin: | $(GATHER)
	$(call gather,$(LIBRARIES))
$(HELD_OUT_DIR)/%.bin: | $(GATHER)
	$(call gather,$(HELD_OUT))
$(CORPUS)/own/%.bin: $(wildcard tests/conformance/kernels/*) | $(GATHER)
	$(call step,NVCC) $(call with_tools,$*) \
	  sh tests/conformance/kernels/compile.sh $(call sm_number,$*) $(@D)/$* && \
	  $(GATHER) $@ $(@D)/$*/*.cubin
$(WHOLE_SETS:%=$(CORPUS)/%.bin): $(CORPUS)/%.bin: $(CORPUS)/libraries/%.bin $(CORPUS)/own/%.bin
	$(call step,GATHER) $(GATHER) $@ $^

## corpus            gather each set's distinct compiled words into build/corpus/SET.bin (needs CUDA)
.PHONY: corpus conformance vectors $(SETS:%=conformance-%) $(SETS:%=vectors-%)
corpus: $(WHOLE_SETS:%=$(CORPUS)/%.bin)

# ---- The checks ----------------------------------------------------------------------------------

$(WHOLE_SETS:%=conformance-%): conformance-%: $(CORPUS)/%.bin \
  $(if $(filter held-out,$(CHECKS)),$(HELD_OUT_DIR)/%.bin)
$(SETS:%=conformance-%): conformance-%: $(JUDGE) $(if $(filter cubins,$(CHECKS)),$(BUILD)/cusass)
	@$(call with_tools,$*) $(TEST_ENV) CUBINS='$(call cubins_dir,$*)' \
	  LIBRARY_FILES='$(call library_files,$*,$(LIBRARIES))' \
	  $(foreach name,JUDGE RESULTS CORPUS CACHE HELD_OUT_DIR FRESH SEED REAL,$(name)='$($(name))') \
	  sh tests/conformance/run.sh $* $(filter-out pages,$(CHECKS))

## conformance       compare with nvdisasm; CHECKS="real fresh ..." and FRESH=100000 shorten it
conformance: $(SETS:%=conformance-%)
	@cat $(SETS:%=$(RESULTS)/%.figures) | awk -f tests/conformance/table.awk

## vectors           renew the committed words and texts that make test checks (needs nvdisasm)
vectors: $(SETS:%=vectors-%)
$(SETS:%=vectors-%): vectors-%: $(JUDGE)
	@mkdir -p $(RESULTS) $(CACHE) && $(call with_tools,$*) \
	  SPEC=$(SPEC) CACHE=$(CACHE) $(JUDGE) $* vectors $(if $(findstring _,$*),32,5) $(PARENT_$*) >$(RESULTS)/$*.tsv && \
	  mv $(RESULTS)/$*.tsv tests/conformance/vectors/

$(BUILD)/fuzz/bin/roundtrip: $(BUILD)/fuzz/obj/tests/support/checks.o
