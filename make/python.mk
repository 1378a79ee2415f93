# `make python` puts the package in $(BUILD)/python, and `make wheel` packs it with the programs.

PYTHON ?= /usr/bin/python3
PYTHON_PACKAGE = $(BUILD)/python/graphferry
PYTHON_FLAGS = -isystem $(shell $(PYTHON) -c 'import sysconfig; print(sysconfig.get_path("include"))')
PYTHON_OBJECTS := $(call objects_of,$(wildcard python/native/*.c))
PYTHON_FILES := $(patsubst %,$(BUILD)/%,$(wildcard python/graphferry/*.py*) python/graphferry/py.typed)

.PHONY: python python-test wheel
python: $(PYTHON_PACKAGE)/_native.abi3.so $(PYTHON_FILES)

$(PYTHON_OBJECTS): COMPILE += $(PYTHON_FLAGS)

$(PYTHON_PACKAGE)/_native.abi3.so: $(PYTHON_OBJECTS) $(BUILD)/libgraphferry.so
	@mkdir -p $(@D)
	cp --remove-destination $(BUILD)/$(SONAME) $(@D)
	$(LINK) -shared -Wl,-rpath,'$$ORIGIN' $^ -o $@

$(PYTHON_FILES): $(BUILD)/%: %
	@mkdir -p $(@D)
	cp $< $@

# Python itself is not instrumented, and frees little at its exit.
SANITIZED_PYTHON = $(if $(findstring -fsanitize=address,$(CFLAGS)),ASAN_OPTIONS=detect_leaks=0 \
  LD_PRELOAD=$(shell $(CC) -print-file-name=libasan.so))

python-test: python all
	$(SANITIZED_PYTHON) PYTHONPATH=$(abspath $(BUILD))/python \
	  PATH="$(abspath $(BUILD)):$(call llvm,bindir):$$PATH" LD_LIBRARY_PATH=$(call llvm,libdir) \
	  $(PYTHON) -m pytest --quiet -p no:cacheprovider -p pytester -p graphferry.pytest_plugin tests/python

wheel:
	+BUILD=$(BUILD) $(PYTHON) -m pip wheel --quiet --no-build-isolation --no-deps \
	  --wheel-dir $(PACKAGES) .
