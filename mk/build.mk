# The programs, the libraries and the generated sources.

VERSION := $(shell sed -n 's/.*define CUSASS_VERSION "\(.*\)"/\1/p' runtime/cusass.h)
SO_VERSION := $(basename $(VERSION))

WARNINGS := -Wall -Wextra -Wpedantic -Wconversion $(if $(WERROR),-Werror)
# Public headers are included by name, as they are once installed; all others by their path.
LIB_HEADERS := $(wildcard lib/cusass_*.h lib/*/cusass_*.h)
LIB_INCLUDES := $(addprefix -I,$(sort $(patsubst %/,%,$(dir $(LIB_HEADERS)))))
INCLUDES := -D_XOPEN_SOURCE=700 -D_DEFAULT_SOURCE -I. -Iruntime $(LIB_INCLUDES) -I$(BUILD)/include
# One set of objects serves the static and the shared library. A word is faster in two registers
# than in a vector.
LIBRARY_FLAGS := -fPIC -fno-semantic-interposition -ffunction-sections -fdata-sections \
  -fno-tree-slp-vectorize
LIB_LIBS := -ldw -lelf -lzstd -llz4 -liberty
# Loading these as shared libraries takes longer than listing a small kernel does, so the cusass
# program holds its own copies where the system has them. PROGRAM_LIBS='$(LIB_LIBS)' opts out.
has_archives = $(if $(filter-out /%,$(foreach name,$1,$(shell $(CC) -print-file-name=lib$(name:-l%=%).a))),,yes)
STATIC_LIBS = -Wl,-Bstatic $(LIB_LIBS) -lz -Wl,-Bdynamic
PROGRAM_LIBS ?= $(if $(call has_archives,$(LIB_LIBS) -lz),$(STATIC_LIBS),$(LIB_LIBS))
TOOL_LIBS := $(LIB_LIBS) -pthread
COMPILE = $(CC) -std=c11 $(WARNINGS) $(INCLUDES) $(CPPFLAGS) $(CFLAGS) $(OWN_FLAGS) -MMD -MP
LINK = $(CC) $(CFLAGS) $(LDFLAGS)

# $(call step,WORD) starts a recipe line: it makes the target's folder and names the step.
step = $(if $(V),,@echo '  $1 $@' && )mkdir -p $(@D) &&
files_under = $(sort $(shell find $1 -name '$2' 2>/dev/null))
# $(call remember,FILE,TEXT) gives FILE, with a rule that rewrites it only when TEXT has changed.
remember = $(foreach sum,$(call checksum,$2),$(eval $1: $(if $(filter $(sum),$(file <$1)),,FORCE) ; \
  @mkdir -p $$(@D) && echo $(sum) >$$@))$1
checksum = $(firstword $(shell echo '$(subst ',,$1)' | cksum))

RUNTIME_SOURCES := $(filter-out runtime/sets.c,$(call files_under,runtime,*.c))
LEXERS := $(call files_under,gen lib,*.re)
GEN_SOURCES := $(filter-out gen/main.c,$(call files_under,gen,*.c)) $(filter gen/%,$(LEXERS))
LIB_SOURCES := $(call files_under,lib,*.c) $(filter lib/%,$(LEXERS))
TOOL_SOURCES := $(filter-out %/main.c,$(call files_under,tools/cusass,*.c))
PROBE_SOURCES := $(filter-out %/main.c,$(call files_under,tools/probe,*.c))
SUPPORT_SOURCES := $(wildcard tests/support/*.c)
FACTS := $(patsubst spec/%,$(BUILD)/include/%.inc,$(wildcard spec/*.facts)) \
  $(BUILD)/include/reference.css.inc $(BUILD)/include/search.js.inc
LIBRARY_NAMES := libcusass libcusass_lib
OBJCOPY ?= objcopy
PROGRAMS := $(BUILD)/cusass-gen $(BUILD)/cusass $(BUILD)/cusass-probe

## [all]             regenerate out/, then build the programs and libraries into build/
all: $(PROGRAMS) $(foreach name,$(LIBRARY_NAMES),$(BUILD)/$(name).a $(BUILD)/$(name).so)

# ---- Generated sources ---------------------------------------------------------------------------

# A facts file, a style sheet or a script becomes a list of bytes, to #include in an array.
AS_BYTES = od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g'
EMBED = $(call step,EMBED) <$< $(AS_BYTES) >$@
$(BUILD)/include/%.inc: spec/% ; $(EMBED)
$(BUILD)/include/%.inc: gen/emit/html/% ; $(EMBED)

# cusass-gen carries the written sources of a vendored pair, which all need only the C library.
NEW_CUBIN := attributes complete image module needs target
VENDORED := LICENSE $(call files_under,runtime lib/base lib/kernel lib/analysis lib/builder,*.[ch]) \
  $(wildcard lib/cubin/cusass_cubin.h $(NEW_CUBIN:%=lib/cubin/%.[ch]))
VENDORED := $(filter-out lib/base/file.%,$(VENDORED))
$(BUILD)/include/vendored_sources.inc: $(VENDORED) $(call remember,$(BUILD)/vendored,$(VENDORED))
	$(call step,EMBED) for file in $(VENDORED); do printf '%s\0' $$file; cat $$file; printf '\0'; \
	  done | $(AS_BYTES) >$@

# A release tarball brings its lexers in lexers/, and so needs no re2c.
RE2C = re2c -W --no-generation-date --no-version -i
$(BUILD)/lexers/%.c: %.re
	$(call step,RE2C) if [ -f lexers/$*.c ] && [ ! $< -nt lexers/$*.c ]; \
	  then cp lexers/$*.c $@; else $(RE2C) -I$(<D) $< -o $@; fi
.SECONDARY: $(LEXERS:%.re=$(BUILD)/lexers/%.c) $(FACTS)

# SM90a, sm_90a and sm_90 all name the folder sm90a.
spellings = $1 $(shell echo '$1' | tr A-Z a-z | sed 's/^sm_/sm/; p; s/[af]$$//; p; s/$$/a/')
folder_of = $(firstword $(notdir $(or $(wildcard $(SPEC)/$1),\
  $(wildcard $(addprefix $(SPEC)/,$(call spellings,$1))),$1)))
SETS := $(sort $(foreach arch,$(ARCHS),$(call folder_of,$(arch))))

# Generating a set tells which sources it has, its parents' among them; make then starts over.
STAMPS := $(BUILD)/sets/$(call checksum,$(abspath $(SPEC) $(OUT)))
$(STAMPS)/%.mk: $(BUILD)/cusass-gen mk/generate.sh FORCE
	@sh mk/generate.sh $(BUILD)/cusass-gen $(SPEC) $(OUT) $* $@

.PHONY: FORCE generate check-generated
WITHOUT_SETS := help deps clean check-generated vendor format uninstall corpus reference \
  $(BUILD)/cusass-gen $(BUILD)/cusass-probe $(BUILD)/conformance/gather \
  $(BUILD)/obj/gen/% $(BUILD)/obj/runtime/% $(BUILD)/obj/lib/% $(BUILD)/obj/tools/% $(BUILD)/parts/%
ifneq ($(filter-out $(WITHOUT_SETS),$(GOALS)),)
include_sets = $(foreach set,$1,$(if $(filter $(set),$(INCLUDED)),,$(eval INCLUDED += $(set))\
  $(shell mkdir -p $(STAMPS) && : >>$(STAMPS)/$(set).mk)$(eval include $(STAMPS)/$(set).mk)\
  $(call include_sets,$(PARENT_$(set)))))
INCLUDED :=
$(strip $(call include_sets,$(SETS)))
endif
SET_SOURCES := $(sort $(foreach set,$(SETS),$(SOURCES_$(set))))
SET_NAMES := $(foreach set,$(SETS),$(NAME_$(set)))
SET_HEADERS := $(foreach set,$(SETS),$(OUT)/$(set)/cusass_$(NAME_$(set)).h)
SET_INCLUDES := $(SETS:%=-I$(OUT)/%) $(shell echo '$(SET_NAMES:%=-DHAVE_%)' | tr a-z A-Z)

## generate          regenerate out/ and compile nothing of it
generate: ; @:

## check-generated   fail, naming the files, if out/ is not what spec/ generates
check-generated: $(BUILD)/cusass-gen
	@stale=0; for set in $(SETS); do $< --check $(SPEC)/$$set -o $(OUT)/$$set || stale=1; done; \
	for made in $(OUT)/*/sources.txt; do set=$$(basename "$$(dirname "$$made")"); \
	  [ ! -f "$$made" ] || [ -d "$(SPEC)/$$set" ] || \
	  { echo "$(OUT)/$$set: error: stale: $(SPEC)/$$set is gone" >&2; stale=1; }; done; exit $$stale

# ---- Objects -------------------------------------------------------------------------------------

objects = $(patsubst %,$1/obj/%.o,$(basename $2))
SETS_FLAG := '-DCUSASS_SETS=$(foreach name,$(SET_NAMES),SET($(name)))'

# $(call variant,FOLDER,FLAGS,SETS): everything, compiled with FLAGS into FOLDER. Sets other than
# SETS are slow to compile and all alike, so they come from the plain build.
define variant
$1_FLAGS := $(call remember,$1/flags,$(CC) $(CPPFLAGS) $(CFLAGS) $2 $(LIBRARY_FLAGS))
$1/obj/%.o: %.c $$($1_FLAGS) | $(FACTS)
	$$(call step,CC) $$(COMPILE) $2 -c $$< -o $$@
$1/obj/%.o: $(BUILD)/lexers/%.c $$($1_FLAGS) | $(FACTS)
	$$(call step,CC) $$(COMPILE) $2 -I$$(*D) -c $$< -o $$@
$1/sets/%.o: $(OUT)/%.c $$($1_FLAGS) $(call remember,$1/origin,$(abspath $(OUT))$(SET_CFLAGS)) \
  $(wildcard runtime/cusass*.h)
	$$(call step,CC) $$(filter-out -MMD -MP,$$(COMPILE)) $2 -c $$< -o $$@
$1/obj/gen/amalgamate/amalgamate.o: $(BUILD)/include/vendored_sources.inc
$1/obj/runtime/%.o: OWN_FLAGS = $(LIBRARY_FLAGS)
$1/obj/lib/%.o: OWN_FLAGS = $(LIBRARY_FLAGS) -fvisibility=hidden
$1/sets/%.o: OWN_FLAGS = $(LIBRARY_FLAGS) $$(SET_CFLAGS)
$1/obj/runtime/sets.o: OWN_FLAGS = $(LIBRARY_FLAGS) $(SETS_FLAG)
$1/obj/tests/%.o $1/obj/examples/%.o: OWN_FLAGS = $(SET_INCLUDES)
$1/obj/runtime/sets.o $(call objects,$1,$(call files_under,tests examples,*.c)): \
  $(call remember,$1/archs,$(SETS))
# Each program and library has one of these, so other LDFLAGS link them all again.
$(call objects,$1,runtime/sets.c gen/main.c tools/probe/main.c): $(call remember,$1/links,$(LDFLAGS))

$1_LIBRARY := $(call objects,$1,$(RUNTIME_SOURCES) runtime/sets.c) $(foreach source,$(SET_SOURCES),\
  $(if $(filter $(3:=/%),$(source)),$1,$(BUILD))/sets/$(source:.c=.o))
$1/libcusass.a: $$($1_LIBRARY)
$1/parts/runtime.a: $(call objects,$1,$(RUNTIME_SOURCES))
$1/parts/lib.a: $(call objects,$1,$(LIB_SOURCES))
$1/parts/gen.a: $(call objects,$1,$(GEN_SOURCES) $(filter lib/base/%,$(LIB_SOURCES)))
$1/parts/tool.a: $(call objects,$1,$(TOOL_SOURCES))
$1/parts/probe.a: $(call objects,$1,$(PROBE_SOURCES))
$1/parts/support.a: $(call objects,$1,$(SUPPORT_SOURCES))
$1/libcusass.a $(patsubst %,$1/parts/%.a,runtime lib gen tool probe support):
	$$(call step,AR) rm -f $$@ && $$(AR) qcs $$@ $$^

$1/cusass-gen: $1/obj/gen/main.o $1/parts/gen.a $1/parts/runtime.a
	$$(call step,LINK) $$(LINK) $2 $$^ -o $$@
$1/cusass-probe: $1/obj/tools/probe/main.o $1/parts/probe.a $1/parts/gen.a $1/parts/lib.a \
  $1/parts/runtime.a
	$$(call step,LINK) $$(LINK) $2 $$^ $$(TOOL_LIBS) -lm -o $$@
# Relocating every set's descriptors would take longer than a small listing does.
$1/cusass: $1/obj/tools/cusass/main.o $1/parts/tool.a $1/parts/lib.a $1/libcusass.a
	$$(call step,LINK) $$(LINK) $2 -no-pie $$^ $$(PROGRAM_LIBS) -pthread -o $$@

-include $(call files_under,$1/obj,*.d)
endef

$(eval $(call variant,$(BUILD),,))

# ---- The libraries that users link ---------------------------------------------------------------

SHARED_LINK = $(LINK) -shared -Wl,-soname,$(@F).$(SO_VERSION) -Wl,-Bsymbolic

# The codec exports the names that its installed headers mention.
$(BUILD)/libcusass.exports: $(BUILD)/libcusass.a
	$(call step,EXPORTS) cat runtime/cusass*.h $(SET_HEADERS) | tr -cs 'A-Za-z0-9_' '\n' | sort -u >$@.all
	@{ echo '{ global:'; nm -g --defined-only $< | awk 'NF == 3 { print $$3 }' | sort -u | \
	  comm -12 - $@.all | sed 's/$$/;/'; echo 'local: *; };'; } >$@
$(BUILD)/libcusass.so: $($(BUILD)_LIBRARY) $(BUILD)/libcusass.exports
	$(call step,LINK) $(SHARED_LINK) -Wl,--version-script,$(lastword $^) $(filter %.o,$^) -o $@
	@ln -sf $(@F) $@.$(SO_VERSION)

# As one object, lib/ can keep its private names from clashing with a program's.
$(BUILD)/libcusass_lib.a: $(call objects,$(BUILD),$(LIB_SOURCES))
	$(call step,AR) $(CC) -r -nostdlib $^ -o $(BUILD)/obj/cusass_lib.o && \
	  $(OBJCOPY) --localize-hidden $(BUILD)/obj/cusass_lib.o && rm -f $@ && \
	  $(AR) qcs $@ $(BUILD)/obj/cusass_lib.o
$(BUILD)/libcusass_lib.so: $(call objects,$(BUILD),$(LIB_SOURCES)) $(BUILD)/libcusass.so
	$(call step,LINK) $(SHARED_LINK) -Wl,--exclude-libs,ALL,-rpath,'$$ORIGIN' $^ $(LIB_LIBS) -o $@
	@ln -sf $(@F) $@.$(SO_VERSION)
