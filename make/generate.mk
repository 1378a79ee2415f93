# `make op-table` rewrites the committed table of ops from the TensorFlow that `make interop` uses.

.PHONY: op-table
op-table:
	$(TENSORFLOW_PYTHON) tools/make_op_table.py graph/op_table.txt

# These embed the table.
$(call objects_of,graph/op_registry.c tests/unit/op_registry_test.c): graph/op_table.txt
