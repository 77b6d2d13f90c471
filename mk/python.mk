# The Python package. setup.py calls the goal `python`.

PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)
PYTHON_INCLUDES = -isystem $(shell $(PYTHON) -c 'import sysconfig; print(sysconfig.get_path("include"))' 2>/dev/null)
PYTHON_OBJECTS := $(call objects,$(BUILD),$(wildcard python/*.c))
PYTHON_MODULE := $(BUILD)/python/cusass/__init__.abi3.so
PYTHON_ENV = PYTHON='$(PYTHON)' PYTHONPATH='$(abspath $(BUILD))/python' PYTHONDONTWRITEBYTECODE=1

$(PYTHON_OBJECTS): OWN_FLAGS = -fPIC -fvisibility=hidden $(PYTHON_INCLUDES)
$(PYTHON_MODULE): $(PYTHON_OBJECTS) $(BUILD)/parts/lib.a $(BUILD)/libcusass.a
	$(call step,LINK) $(LINK) -shared -Wl,--exclude-libs,ALL,--gc-sections,--as-needed $^ $(LIB_LIBS) -o $@

.PHONY: python lint-python bench-python

## python            build the Python module into build/python (PYTHON=python3)
python: $(PYTHON_MODULE)

# Without Python's headers, the tests say that they skipped.
HAVE_PYTHON = $(wildcard $(lastword $(PYTHON_INCLUDES))/Python.h)
script-python/module: $(if $(filter test test-% script-%,$(GOALS)),$(if $(HAVE_PYTHON),python))
script-python/%: TEST_ENV += $(PYTHON_ENV)

lint: lint-python
$(BUILD)/lint/python/%: LINT_FLAGS += $(PYTHON_INCLUDES)
lint-python: python
	@$(PYTHON) -m flake8 --max-line-length 100 --extend-ignore E704 \
	  --per-file-ignores '*.pyi:E301,E302,F821' setup.py \
	  python/cusass/__init__.pyi $(call files_under,python tests examples,*.py)
	@MYPYPATH=python $(PYTHON) -m mypy --no-error-summary -p cusass
	@MYPYPATH=python $(PYTHON) -m mypy --no-error-summary setup.py $(wildcard examples/*.py)
	@$(PYTHON_ENV) MYPYPATH=python $(PYTHON) -m mypy.stubtest --concise --mypy-config-file pyproject.toml cusass

BENCHMARKS += bench-python
## bench-python      time the Python package
bench-python: python $(BUILD)/cusass | need-nvdisasm
	@$(PYTHON_ENV) $(PYTHON) tests/bench/package.py '$(BENCH_LIBRARY)' $(BUILD)/cusass
