# The ways out of the tree: vendoring, installing and the tarball.

SYMBOL_PREFIX ?= cusass
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
MANDIR ?= $(PREFIX)/share/man
INSTALL ?= install

# Generated code needs all of the runtime's headers.
HEADERS := $(wildcard runtime/cusass*.h)
MANUALS := $(wildcard docs/man/*.1)
SHARED := libcusass.so.$(VERSION)
DIST := cusass-$(VERSION)

.PHONY: vendor install uninstall dist

## vendor DEST=dir   write the library as cusass.c and cusass.h (SYMBOL_PREFIX=name renames all)
vendor:
	@sh mk/vendor.sh "$(DEST)" '$(SYMBOL_PREFIX)' '$(SET_NAMES)' $(SET_HEADERS) \
	  $(addprefix $(OUT)/,$(filter-out $(DISPATCH_SOURCES),$(SET_SOURCES)) $(DISPATCH_SOURCES))
DISPATCH_SOURCES = $(foreach set,$(SETS),$(lastword $(SOURCES_$(set))))

## install           install under PREFIX=dir (and DESTDIR=dir); `uninstall` takes it back
install: all
	$(INSTALL) -d "$(DESTDIR)$(BINDIR)" "$(DESTDIR)$(LIBDIR)/pkgconfig" "$(DESTDIR)$(INCLUDEDIR)" \
	  "$(DESTDIR)$(MANDIR)/man1"
	$(INSTALL) -m 755 $(PROGRAMS) "$(DESTDIR)$(BINDIR)"
	$(INSTALL) -m 644 $(HEADERS) $(SET_HEADERS) "$(DESTDIR)$(INCLUDEDIR)"
	$(INSTALL) -m 644 $(MANUALS) "$(DESTDIR)$(MANDIR)/man1"
	$(INSTALL) -m 644 $(BUILD)/libcusass.a "$(DESTDIR)$(LIBDIR)"
	$(INSTALL) -m 644 $(BUILD)/libcusass.so "$(DESTDIR)$(LIBDIR)/$(SHARED)"
	ln -sf $(SHARED) "$(DESTDIR)$(LIBDIR)/$(SONAME)"
	ln -sf $(SONAME) "$(DESTDIR)$(LIBDIR)/libcusass.so"
	printf '%s\n' 'prefix=$(PREFIX)' 'libdir=$(LIBDIR)' 'includedir=$(INCLUDEDIR)' '' 'Name: cusass' \
	  'Description: Encoders and decoders for NVIDIA GPU machine code (SASS)' 'Version: $(VERSION)' \
	  'Cflags: "-I$${includedir}"' 'Libs: "-L$${libdir}" -lcusass' >$(BUILD)/cusass.pc
	$(INSTALL) -m 644 $(BUILD)/cusass.pc "$(DESTDIR)$(LIBDIR)/pkgconfig"

uninstall:
	rm -f $(foreach file,$(notdir $(PROGRAMS)),"$(DESTDIR)$(BINDIR)/$(file)") \
	  $(foreach file,$(notdir $(MANUALS)),"$(DESTDIR)$(MANDIR)/man1/$(file)") \
	  $(foreach file,$(notdir $(HEADERS) $(wildcard $(OUT)/*/cusass_*.h)),\
	    "$(DESTDIR)$(INCLUDEDIR)/$(file)") \
	  $(foreach file,libcusass.a libcusass.so $(SONAME) $(SHARED) pkgconfig/cusass.pc,\
	    "$(DESTDIR)$(LIBDIR)/$(file)")

## dist              write a tarball that builds without re2c or git
dist: $(LEXERS:%.re=$(BUILD)/lexers/%.c)
	@rm -rf $(BUILD)/dist && mkdir -p $(BUILD)/dist/$(DIST)
	@cp -R $(wildcard Makefile *.md LICENSE .clang-* .ci docs examples gen lib mk runtime tests tools) \
	  $(BUILD)/dist/$(DIST)
	@cd $(BUILD)/dist/$(DIST) && mkdir spec out
	@cp -R $(wildcard spec/*.*) $(INCLUDED:%=$(SPEC)/%) $(BUILD)/dist/$(DIST)/spec
	@cp -R $(INCLUDED:%=$(OUT)/%) $(BUILD)/dist/$(DIST)/out
	@cp -R $(BUILD)/lexers $(BUILD)/dist/$(DIST)
	@tar -C $(BUILD)/dist --sort=name --owner=0 --group=0 --numeric-owner \
	  -czf $(BUILD)/dist/$(DIST).tar.gz $(DIST)
	@mv $(BUILD)/dist/$(DIST).tar.gz $(BUILD) && rm -rf $(BUILD)/dist
	@echo 'Wrote $(BUILD)/$(DIST).tar.gz.'
