# `make op-table` rewrites the committed table of ops from the TensorFlow that `make interop` uses.

.PHONY: op-table
op-table:
	$(TENSORFLOW_PYTHON) tools/make_op_table.py graph/op_table.txt
