# `make fuzz` runs each of FUZZ_TARGETS for FUZZ_SECONDS under libFuzzer, ASan and UBSan. What they
# learn, and any input that shows a fault, stays in $(BUILD)/fuzz. Such an input belongs, once the
# fault is mended, in tests/fuzz/findings/TARGET, which `make test` replays.

FUZZ_TARGETS ?= wire text mlir bytecode checkpoint events graph model dialect
FUZZ_SECONDS ?= 60
FUZZ_FLAGS ?=
FUZZ = $(BUILD)/fuzz
FUZZ_CFLAGS := -O1 -gline-tables-only -fno-omit-frame-pointer \
  -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all \
  -fno-sanitize-coverage=trace-cmp

FUZZ_TARGET_OBJECTS := $(call objects_of,$(wildcard tests/fuzz/*.c))
$(BUILD)/tests/fuzz_findings_test: $(FUZZ_TARGET_OBJECTS)

# The driver is not instrumented, so that its own work does not count as coverage.
FUZZ_DRIVER_OBJECTS := $(call objects_of,$(wildcard tests/fuzz/driver/*.c))
$(FUZZ_DRIVER_OBJECTS): COMPILE += -fno-sanitize=fuzzer-no-link

$(BUILD)/fuzzer: $(FUZZ_DRIVER_OBJECTS) $(FUZZ_TARGET_OBJECTS) $(BUILD)/tests/support.a \
    $(BUILD)/internal.a
	$(LINK) -fsanitize=fuzzer $^ $(LIBS) -lcmocka -o $@

.PHONY: fuzz fuzzer
fuzzer:
	$(MAKE) BUILD=$(FUZZ) CC=$(call llvm,bindir)/clang CFLAGS='$(FUZZ_CFLAGS)' $(FUZZ)/fuzzer

$(FUZZ)/seeds: tests/fuzz/make-seeds | $(BUILD)/graphferry
	tests/fuzz/make-seeds $(BUILD)/graphferry $(call llvm,bindir)/mlir-opt $@

fuzz: fuzzer $(FUZZ)/seeds
	for target in $(FUZZ_TARGETS); do \
	  mkdir -p $(FUZZ)/corpus/$$target && \
	  $(FUZZ)/fuzzer --target=$$target -max_total_time=$(FUZZ_SECONDS) -timeout=10 -max_len=40000 \
	    -entropic_scale_per_exec_time=1 -dict=tests/fuzz/words.dict \
	    -artifact_prefix=$(FUZZ)/$$target- $(FUZZ_FLAGS) \
	    $(FUZZ)/corpus/$$target $(FUZZ)/seeds/$$target || exit; \
	done
