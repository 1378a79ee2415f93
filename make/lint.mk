# `make format` rewrites the C sources; `make tidy` checks them, or only those in FILES.

C_FILES = $(shell git ls-files --cached --others --exclude-standard '*.c' '*.h')
FILES = $(C_FILES)

.PHONY: format format-check tidy folder-check
format:
	@$(call llvm,bindir)/clang-format -i $(FILES)

format-check:
	@$(call llvm,bindir)/clang-format --dry-run --Werror $(FILES)

folder-check:
	@python3 tools/check_folders.py $(LAYERS)

tidy: $(SCHEMA_HEADERS) $(BUILD)/generated/commands.inc
	@printf '%s\n' $(filter %.c,$(FILES)) | xargs -P "$$(nproc)" -I{} \
	  $(call llvm,bindir)/clang-tidy --quiet {} -- $(SOURCE_FLAGS) $(PYTHON_FLAGS)
