# NVIDIA's listings, as each release of its tools prints them. To get a release:
#   micromamba create -p DIR -c conda-forge cuda-nvdisasm=12.1 cuda-cuobjdump=12.1

RELEASES ?= $(patsubst %/bin/,%,$(dir $(shell command -v nvdisasm)))
# Releases before 12.8 read only cubins from CUDA 12, so name some of those here too.
LISTED_CUBINS ?= $(WHOLE_SETS:%=$(CORPUS)/own/%/*.cubin)

## conformance-listings  assemble the listings of each nvdisasm and cuobjdump in RELEASES="DIR..."
.PHONY: conformance-listings
conformance-listings: $(BUILD)/cusass $(WHOLE_SETS:%=$(CORPUS)/own/%.bin) | need-nvdisasm
	@status=0; for release in $(RELEASES); do PATH='$(abspath $(BUILD))':"$$PATH" \
	  sh tests/conformance/listings.sh "$$release" $(LISTED_CUBINS) || status=1; done; exit $$status
