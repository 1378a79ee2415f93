# `make bench` measures the commands on graphs of its own; BENCH='--families chain' narrows it.

# TensorFlow is measured too once `make interop` has installed it.
INSTALLED_TENSORFLOW = $(wildcard $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/graphferry/tensorflow/bin/python)

.PHONY: bench
bench: all
	python3 bench/run.py $(BUILD)/graphferry $(INSTALLED_TENSORFLOW:%=--tensorflow %) $(BENCH)
