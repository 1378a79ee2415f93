# `make test` runs the unit tests and the tests of the programs.

UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/*_test.c))
TEST_SUPPORT := $(call objects_of,$(wildcard tests/support/*.c))

.PHONY: test unit-test lit-test
test: unit-test lit-test

$(BUILD)/tests/support.a: $(TEST_SUPPORT)
	@mkdir -p $(@D)
	@rm -f $@
	$(AR) qcsT $@ $^

$(BUILD)/tests/%_test: $(BUILD)/objects/tests/unit/%_test.o $(BUILD)/tests/support.a \
    $(BUILD)/internal.a
	$(LINK) $^ $(LIBS) -lcmocka -o $@

unit-test: $(UNIT_TESTS)
	@failed=0; for test in $^; do $$test || failed=1; done; exit $$failed

lit-test: all
	$(call llvm,bindir)/lit --succinct --verbose --no-progress-bar -Dbuild=$(abspath $(BUILD)) \
	  -Dllvm=$(call llvm,bindir) $(or $(LIT_TESTS),tests/lit)
