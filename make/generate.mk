# `make op-table` rewrites the committed table of ops from the TensorFlow that `make interop` uses.

.PHONY: op-table
op-table:
	$(TENSORFLOW_PYTHON) tools/make_op_table.py ops/op_table.txt

# These embed the table.
$(call objects_of,ops/registry.c tests/unit/op_registry_test.c): ops/op_table.txt
