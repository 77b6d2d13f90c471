# Checks of the generator's input side that are too large for `make test`.

# The published pages are not part of the project. PAGES is the folder of their archives.
PAGES ?= ../shared/data
PAGE_CHECK_90a := 85 58
PAGE_CHECK_89 := 65 48

## conformance-pages generate sets from the published pages in PAGES, and compare them with nvdisasm
.PHONY: conformance-pages conformance-pages-90a conformance-pages-89 conformance-tabs
conformance: $(if $(filter pages,$(CHECKS)),conformance-pages)
conformance-pages: conformance-pages-90a conformance-pages-89
conformance-pages-90a conformance-pages-89: conformance-pages-%: $(BUILD)/cusass-gen \
  $(BUILD)/cusass-probe $(BUILD)/tests/gen/tabs | need-nvdisasm need-cuobjdump
	@$(TEST_ENV) CUDA_LIB='$(CUDA_LIB)' sh tests/conformance/pages.sh \
	  '$(PAGES)/pages-sm$*.tar.xz' $* $(PAGE_CHECK_$*)

## conformance-tabs  remove and add each tab in the grids of DOCUMENTS (default: all of spec/)
DOCUMENTS ?= $(SPEC)/*/*.txt
conformance-tabs: $(BUILD)/tests/gen/tabs
	@DOCUMENTS='$(DOCUMENTS)' $<
