# `make demo` takes a small trained model to MLIR and back. The tests run the C examples.

EXAMPLES := $(patsubst %.c,$(BUILD)/%,$(wildcard examples/*.c))

.PHONY: demo examples
examples: $(EXAMPLES)
lit-test: examples

$(BUILD)/examples/%: $(BUILD)/objects/examples/%.o $(BUILD)/libgraphferry.a
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBS) -o $@

demo: all
	$(BUILD)/graphferry import examples/stripes.pb -o $(BUILD)/stripes.mlir
	@grep -m1 -B1 -A2 '"tf.Conv2D"' $(BUILD)/stripes.mlir
	$(BUILD)/graphferry export $(BUILD)/stripes.mlir -o $(BUILD)/stripes.pb
	$(BUILD)/graphferry diff --exact examples/stripes.pb $(BUILD)/stripes.pb
	@echo "The model went to $(BUILD)/stripes.mlir and came back unchanged."
