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

# `make lowering-answers` rewrites what tests/lit/lower/ops.test expects, from TensorFlow.
# `make lowering-docs` rewrites the list of ops that ends docs/lowering.md.
.PHONY: lowering-answers lowering-docs
lowering-answers:
	$(TENSORFLOW_PYTHON) tests/interop/store_lowering.py testdata/lowering

lowering-docs: $(BUILD)/graphferry
	sed -i '/^<!-- make lowering-docs/q' docs/lowering.md
	$< lower --list-ops | paste -sd, | sed 's/,/, /g' | fold -sw 100 | sed 's/ $$//' >>docs/lowering.md
