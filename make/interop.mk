# `make interop` holds the programs against real TensorFlow; INTEROP=models runs test_models.py alone.

TENSORFLOW_PYTHON = $$(tools/tensorflow-release 2.19)

.PHONY: interop
interop: all python
	GRAPHFERRY_BIN=$(abspath $(BUILD)) $(TENSORFLOW_PYTHON) -m unittest discover --verbose \
	  --start-directory tests/interop --pattern 'test_$(or $(INTEROP),*).py'

# These judge --target in real releases: docs/versions.md. SWEEP holds options for sweep.py.
.PHONY: sweep reach
sweep: all
	GRAPHFERRY_BIN=$(abspath $(BUILD)) $(TENSORFLOW_PYTHON) tests/interop/sweep.py $(SWEEP)

reach: all
	GRAPHFERRY_BIN=$(abspath $(BUILD)) $(TENSORFLOW_PYTHON) tests/interop/reach.py $(BUILD)/reach
