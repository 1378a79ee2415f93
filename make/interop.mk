# `make interop` holds the programs against real TensorFlow; INTEROP=models runs test_models.py alone.

TENSORFLOW_PYTHON = $$(tools/conda-env tensorflow tensorflow-cpu=2.19.1 python=3.12)/bin/python

.PHONY: interop
interop: all
	GRAPHFERRY_BIN=$(abspath $(BUILD)) $(TENSORFLOW_PYTHON) -m unittest discover --verbose \
	  --start-directory tests/interop --pattern 'test_$(or $(INTEROP),*).py'
