# All the published pages, which are not part of the project, as test input.

PAGES ?= ../shared/data/pages-sm90a.tar.xz

## conformance-pages read the archive PAGES of published pages, and compare it with nvdisasm
.PHONY: conformance-pages
conformance: $(if $(filter pages,$(CHECKS)),conformance-pages)
conformance-pages: $(BUILD)/cusass-gen | need-nvdisasm need-cuobjdump
	@$(TEST_ENV) CUDA_LIB='$(CUDA_LIB)' sh tests/conformance/pages.sh '$(PAGES)'
