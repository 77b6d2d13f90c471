# The ways out of the tree: vendoring, installing and the tarball.

SYMBOL_PREFIX ?= cusass
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
MANDIR ?= $(PREFIX)/share/man
INSTALL ?= install

# Generated code needs all of the runtime's headers.
HEADERS := $(wildcard runtime/cusass*.h) $(LIB_HEADERS)
MANUALS := $(wildcard docs/man/*.1)
DIST := cusass-$(VERSION)

.PHONY: vendor install uninstall dist

## vendor DEST=dir   write the library as cusass.c and cusass.h (ONLY="LDG F*" BUILDER=1 SYMBOL_PREFIX=)
vendor: $(BUILD)/cusass-gen
	@[ -n "$(DEST)" ] || { echo 'error: name a folder: make vendor DEST=dir' >&2; exit 2; }
	@$< --amalgamate --prefix '$(SYMBOL_PREFIX:_=)' $(ONLY:%=--only '%') $(if $(BUILDER),--builder) \
	  $(SETS:%=$(SPEC)/%) -o "$(DEST)"

# $(call pkg_config,NAME,DESCRIPTION,LIBRARY,LINE...) installs NAME.pc.
pkg_config = printf '%s\n' 'prefix=$(PREFIX)' 'libdir=$(LIBDIR)' 'includedir=$(INCLUDEDIR)' '' \
  'Name: $1' 'Description: $2' 'Version: $(VERSION)' 'Cflags: "-I$${includedir}"' \
  'Libs: "-L$${libdir}" -l$3' $4 >$(BUILD)/$1.pc && \
  $(INSTALL) -m 644 $(BUILD)/$1.pc "$(DESTDIR)$(LIBDIR)/pkgconfig"

## install           install under PREFIX=dir (and DESTDIR=dir); `uninstall` takes it back
install: all
	$(INSTALL) -d "$(DESTDIR)$(BINDIR)" "$(DESTDIR)$(LIBDIR)/pkgconfig" "$(DESTDIR)$(MANDIR)/man1" \
	  $(INCLUDED:%="$(DESTDIR)$(INCLUDEDIR)/cusass/%")
	$(INSTALL) -m 755 $(PROGRAMS) "$(DESTDIR)$(BINDIR)"
	$(INSTALL) -m 644 $(HEADERS) $(SET_HEADERS) "$(DESTDIR)$(INCLUDEDIR)"
	for set in $(INCLUDED); do \
	  $(INSTALL) -m 644 $(OUT)/$$set/*.h "$(DESTDIR)$(INCLUDEDIR)/cusass/$$set" || exit; done
	for header in $(patsubst $(OUT)/%.h,%_typed.h,$(SET_HEADERS)); do \
	  echo "#include \"cusass/$$header\"" >$(BUILD)/forward.h && \
	  $(INSTALL) -m 644 $(BUILD)/forward.h "$(DESTDIR)$(INCLUDEDIR)/$${header#*/}" || exit; done
	$(INSTALL) -m 644 $(MANUALS) "$(DESTDIR)$(MANDIR)/man1"
	for name in $(LIBRARY_NAMES); do \
	  $(INSTALL) -m 644 $(BUILD)/$$name.a "$(DESTDIR)$(LIBDIR)" && \
	  $(INSTALL) -m 644 $(BUILD)/$$name.so "$(DESTDIR)$(LIBDIR)/$$name.so.$(VERSION)" && \
	  ln -sf $$name.so.$(VERSION) "$(DESTDIR)$(LIBDIR)/$$name.so.$(SO_VERSION)" && \
	  ln -sf $$name.so.$(SO_VERSION) "$(DESTDIR)$(LIBDIR)/$$name.so" || exit; done
	$(call pkg_config,cusass,Encoders and decoders for NVIDIA GPU machine code (SASS),cusass)
	$(call pkg_config,cusass-lib,Read and write NVIDIA GPU kernels,cusass_lib,\
	  'Requires: cusass = $(VERSION)' 'Libs.private: $(LIB_LIBS)')

uninstall:
	rm -f $(foreach file,$(notdir $(PROGRAMS)),"$(DESTDIR)$(BINDIR)/$(file)") \
	  $(foreach file,$(notdir $(MANUALS)),"$(DESTDIR)$(MANDIR)/man1/$(file)") \
	  $(foreach file,$(notdir $(HEADERS) $(wildcard $(OUT)/*/cusass_*.h)),\
	    "$(DESTDIR)$(INCLUDEDIR)/$(file)") \
	  $(foreach file,pkgconfig/cusass.pc pkgconfig/cusass-lib.pc $(foreach name,$(LIBRARY_NAMES),\
	    $(addprefix $(name).,a so so.$(SO_VERSION) so.$(VERSION))),"$(DESTDIR)$(LIBDIR)/$(file)")
	for header in $(OUT)/*/*.h; do echo "$${header#$(OUT)/}"; done | \
	  { ! cd "$(DESTDIR)$(INCLUDEDIR)/cusass" 2>/dev/null || xargs rm -f; }
	-rmdir "$(DESTDIR)$(INCLUDEDIR)"/cusass/* "$(DESTDIR)$(INCLUDEDIR)/cusass"

## dist              write a tarball that builds without re2c or git
dist: $(LEXERS:%.re=$(BUILD)/lexers/%.c)
	@rm -rf $(BUILD)/dist && mkdir -p $(BUILD)/dist/$(DIST)
	@cp -R $(wildcard Makefile *.md LICENSE MANIFEST.in pyproject.toml setup.py .clang-* .ci) \
	  docs examples gen lib mk python runtime tests tools \
	  $(BUILD)/dist/$(DIST)
	@cd $(BUILD)/dist/$(DIST) && mkdir spec out
	@cp -R $(wildcard spec/*.*) $(INCLUDED:%=$(SPEC)/%) $(BUILD)/dist/$(DIST)/spec
	@cp -R $(INCLUDED:%=$(OUT)/%) $(BUILD)/dist/$(DIST)/out
	@cp -R $(BUILD)/lexers $(BUILD)/dist/$(DIST)
	@tar -C $(BUILD)/dist --sort=name --owner=0 --group=0 --numeric-owner \
	  -czf $(BUILD)/dist/$(DIST).tar.gz $(DIST)
	@mv $(BUILD)/dist/$(DIST).tar.gz $(BUILD) && rm -rf $(BUILD)/dist
	@echo 'Wrote $(BUILD)/$(DIST).tar.gz.'
