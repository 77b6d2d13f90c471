# Every command of the project. `make help` lists them.

SPEC ?= spec
OUT ?= out
BUILD ?= build
ARCHS ?= $(sort $(notdir $(patsubst %/,%,$(dir $(wildcard $(SPEC)/*/*)))))
CFLAGS ?= -O2

GOALS := $(or $(MAKECMDGOALS),all)
.SUFFIXES:
.DELETE_ON_ERROR:
MAKEFLAGS += --no-builtin-rules --no-print-directory

# `make deps all` and `make clean all` must finish one goal before they look at the next.
ifneq ($(and $(filter deps clean,$(GOALS)),$(word 2,$(GOALS))),)

.PHONY: $(GOALS) in-turn
$(GOALS): in-turn ; @:
in-turn:
	@for goal in $(GOALS); do $(MAKE) -f $(firstword $(MAKEFILE_LIST)) $$goal \
	  DEPS='$(DEPS) $(GOALS)' || exit; done

else

# A -j on the command line wins; under another make, so does its job server.
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
ifeq ($(filter -j% --jobserver%,$(shell printenv MAKEFLAGS)),)
MAKEFLAGS += -j$(JOBS)
endif

.PHONY: all help deps clean
all:

include mk/build.mk mk/test.mk
include $(filter-out mk/build.mk mk/test.mk,$(sort $(wildcard mk/*.mk)))

help:
	@sed -n 's/^## /  make /p' Makefile mk/*.mk
	@echo 'Variables: ARCHS="sm80 sm90a" SPEC=dir OUT=dir BUILD=dir CC CFLAGS LDFLAGS V=1'

## deps              install what is missing for the build, the tests and the other goals named
deps:
	@sh mk/deps.sh $(DEPS)

## clean             remove the build folder
clean:
	rm -rf $(BUILD)

endif
