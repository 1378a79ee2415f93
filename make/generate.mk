# `make op-table` rewrites the committed table of ops from the TensorFlow that `make interop` uses.

.PHONY: op-table
op-table:
	$(TENSORFLOW_PYTHON) tools/make_op_table.py ops/op_table.txt

# `make shape-answers` rewrites what tests/unit/shape_rules_test.c expects, likewise.
.PHONY: shape-answers
shape-answers:
	$(TENSORFLOW_PYTHON) tests/interop/store_shapes.py testdata/shapes

# `make kernel-answers` does the same for tests/unit/fold_test.c.
.PHONY: kernel-answers
kernel-answers:
	$(TENSORFLOW_PYTHON) tests/interop/store_kernels.py testdata/fold/cases.pb.gz

# These embed the table.
$(call objects_of,ops/registry.c tests/unit/op_registry_test.c): ops/op_table.txt
