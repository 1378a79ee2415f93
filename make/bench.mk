# `make bench` prints the table of docs/performance.md; BENCH='--only export' narrows it.

# TensorFlow is measured too once `make interop` has installed it.
INSTALLED_TENSORFLOW = $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/graphferry/tensorflow/bin/python

$(BUILD)/bench/api: $(BUILD)/objects/bench/api.o $(BUILD)/libgraphferry.a
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBS) -o $@

.PHONY: bench
bench: all python $(BUILD)/bench/api
	@PYTHONPATH=$(abspath $(BUILD))/python $(PYTHON) -B bench/run.py $(BUILD) \
	  --tensorflow $(INSTALLED_TENSORFLOW) $(BENCH)
