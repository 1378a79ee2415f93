# `make setup` installs the Debian 12 packages that are missing for building and testing, and
# `make setup-ci` also those for lint, sanitizers, fuzzing and benchmarks.

BUILD_PACKAGES := gcc libc6-dev libstdc++-12-dev libprotobuf-c-dev protobuf-c-compiler zlib1g-dev
TEST_PACKAGES := libcmocka-dev python3 graphviz pkgconf cmake dpkg-dev python3-dev python3-numpy \
  locales python3-pytest python3-pip python3-setuptools python3-wheel
CI_PACKAGES := clang-22 clang-format-22 clang-tidy-22 libclang-rt-22-dev g++ git time valgrind
ifeq ($(origin LLVM_CONFIG),file)
BUILD_PACKAGES += libmlir-22-dev llvm-22-dev
TEST_PACKAGES += mlir-22-tools llvm-22-tools
endif

.PHONY: setup setup-ci
setup:
	@packaging/install-packages $(BUILD_PACKAGES) $(TEST_PACKAGES)

setup-ci: setup
	@packaging/install-packages $(CI_PACKAGES)
	@tools/conda-env lint ruff mypy >/dev/null

# Every object waits for the schemas, so `make -j setup test` compiles nothing too early.
$(SCHEMA_HEADERS) $(SCHEMA_HEADERS:.h=.c) format format-check: \
  | $(filter setup setup-ci,$(MAKECMDGOALS))
