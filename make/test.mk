# `make test` runs the unit tests, the tests of the programs and those of the Python package.

UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/*_test.c))
TEST_SUPPORT := $(call objects_of,$(wildcard tests/support/*.c))

.PHONY: test unit-test lit-test tsan-test coverage
test: unit-test lit-test python-test

$(BUILD)/tests/support.a: $(TEST_SUPPORT)
	@mkdir -p $(@D)
	@rm -f $@
	$(AR) qcsT $@ $^

$(BUILD)/tests/%_test: $(BUILD)/objects/tests/unit/%_test.o $(BUILD)/tests/support.a \
    $(BUILD)/internal.a
	$(LINK) $(filter %.o,$^) $(filter %.a,$^) $(LIBS) -lcmocka -o $@

# The library with its allocations sent to the test, which fails them.
FALLIBLE := malloc calloc realloc arena_create arena_alloc arena_guess arena_copy arena_text \
  arena_format
$(BUILD)/tests/failure_test: $(BUILD)/objects/fallible.o
$(BUILD)/objects/fallible.o: $(LIBRARY_OBJECTS)
	$(LD) -r $(FALLIBLE:%=--wrap=%) $^ -o $@

unit-test: $(UNIT_TESTS)
	@failed=0; for test in $^; do $$test || failed=1; done; exit $$failed

lit-test: all
	$(call llvm,bindir)/lit --succinct --verbose --no-progress-bar -Dbuild=$(abspath $(BUILD)) \
	  -Dllvm=$(call llvm,bindir) -Dpython=$(PYTHON) $(or $(LIT_TESTS),tests/lit)

coverage:
	$(MAKE) BUILD=$(BUILD)/coverage CFLAGS='-O0 --coverage' test
	python3 tools/coverage.py $(BUILD)/coverage $(LAYERS) cli python

# Unoptimised, since the build takes far longer than the run.
tsan-test:
	$(MAKE) BUILD=$(BUILD)/tsan CC=$(call llvm,bindir)/clang CFLAGS='-O0 -g1 -fsanitize=thread' \
	  $(BUILD)/tsan/tests/threads_test
	$(BUILD)/tsan/tests/threads_test
