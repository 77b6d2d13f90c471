# The checks of lib/cubin that need NVIDIA's tools or libraries.

REWRITE := $(BUILD)/conformance/rewrite
$(REWRITE): $(call objects,$(BUILD),tests/cubin/rewrite.c tests/support/cubin_edits.c) \
  $(BUILD)/parts/lib.a $(BUILD)/libcusass.a
	$(call step,LINK) $(LINK) -no-pie $^ $(LIB_LIBS) -o $@

# nvdisasm is slow, so it sees every NOP_SAMPLE'th cubin under 1 MB.
NOP_SAMPLE ?= 40
TWIN_SETS := $(filter sm75 sm86 sm90a sm120,$(SETS))
cubin_tools = $(call with_tools,$*) export PATH='$(abspath $(BUILD)):$(abspath $(dir $(REWRITE)))':"$$PATH" &&
library_cubins = find $(LIBRARIES:%=$(call cubins_dir,$*)/%/) $1 \
  \( -name '*.sm_$(call sm_number,$*).cubin' -o -name '*.sm_$(call sm_number,$*)[af].cubin' \) | sort
CUBIN_CHECKS := $(WHOLE_SETS:%=conformance-cubin-%)

define cubin_prerequisites
conformance-cubin-$1: $(LIBRARIES:%=$(call cubins_dir,$1)/%.done) \
  | $(call tools_needed,$1,nvcc nvdisasm cuobjdump)
endef
$(foreach set,$(WHOLE_SETS),$(eval $(call cubin_prerequisites,$(set))))

## conformance-cubin  rewrite the libraries' cubins; compare edits and new cubins with ptxas's
.PHONY: conformance-cubin $(CUBIN_CHECKS)
conformance-cubin: $(CUBIN_CHECKS)
$(CUBIN_CHECKS): conformance-cubin-%: $(REWRITE) $(BUILD)/cusass
	@$(cubin_tools) sh tests/cubin/check_modules.sh $(subst sm,sm_,$*)
	@$(cubin_tools) for check in $(if $(filter $*,$(TWIN_SETS)),twins nvlink); do \
	  sh tests/cubin/check_$$check.sh $(subst sm,sm_,$*) || exit; done
	@for mode in same nops; do $(library_cubins) | xargs -r $(REWRITE) $$mode || exit; done
	@$(cubin_tools) $(call library_cubins,-size -1000k -size +20k) | awk 'NR % $(NOP_SAMPLE) == 1' | \
	  xargs -r sh tests/cubin/check_nops.sh
