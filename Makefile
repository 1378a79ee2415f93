# `make` builds the libraries and programs into $(BUILD). docs/architecture.md and
# docs/install.md list the other targets.

BUILD ?= build
LLVM_CONFIG ?= llvm-config-22
CFLAGS ?= -O2 -g
OBJCOPY ?= objcopy

# `make setup demo` must not look for LLVM before `setup` has installed it, so ask on first use.
llvm = $(or $(llvm_$1),$(eval llvm_$1 := $(shell $(LLVM_CONFIG) --$1))$(llvm_$1))

VERSION := $(shell sed -n 's/^.define GRAPHFERRY_VERSION "\(.*\)"/\1/p' include/graphferry/base.h)
# Before 1.0, a minor release may change a call.
SONAME := libgraphferry.so.$(basename $(VERSION))

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
SOURCE_FLAGS = -std=c11 -D_GNU_SOURCE -I. -Iinclude -I$(BUILD)/generated \
  -isystem $(call llvm,includedir)
COMPILE = $(CC) $(SOURCE_FLAGS) $(WARNINGS) -fPIC -fvisibility=hidden -ffunction-sections \
  -fdata-sections -MMD -MP $(CPPFLAGS) $(CFLAGS)

# The dialects of mlir_io/upstream.c and what they need, in link order.
UPSTREAM_ARCHIVES := MLIRCAPITensor MLIRCAPISCF MLIRCAPIMath MLIRCAPILinalg MLIRLinalgDialect \
  MLIRMathDialect MLIRCAPIControlFlow MLIRCAPIComplex MLIRCAPIArith MLIRIndexingMapOpInterface \
  MLIRSCFDialect MLIRTransformUtils MLIRControlFlowDialect MLIRTensorDialect \
  MLIRParallelCombiningOpInterface MLIRSparseTensorDialect MLIRAffineDialect MLIRMemRefDialect \
  MLIRValueBoundsOpInterface MLIRDestinationStyleOpInterface MLIRMemorySlotInterfaces \
  MLIRMemOpInterfaces MLIRArithUtils MLIRComplexDialect MLIRDialectUtils MLIRArithDialect \
  MLIRUBDialect MLIRInferIntRangeCommon MLIRShapedOpInterfaces MLIRCastInterfaces MLIRAnalysis \
  MLIRViewLikeInterface MLIRSideEffectInterfaces MLIRPresburger MLIRLoopLikeInterface \
  MLIRInferTypeOpInterface MLIRInferIntRangeInterface
MLIR_ARCHIVES := $(UPSTREAM_ARCHIVES) \
  MLIRCAPIFunc MLIRCAPIIR MLIRFuncDialect MLIRParser MLIRBytecodeReader \
  MLIRBytecodeWriter MLIRAsmParser MLIRBytecodeOpInterface MLIRControlFlowInterfaces \
  MLIRFunctionInterfaces MLIRCallInterfaces MLIRIR MLIRSupport LLVMSupport LLVMDemangle
MLIR_LIBS = $(MLIR_ARCHIVES:%=$(call llvm,libdir)/lib%.a)

# Everything that a bare system lacks is linked in, so that what is installed needs no packages.
PROTOBUF_C = $(shell $(CC) $(LDFLAGS) -print-file-name=libprotobuf-c.a)
# Relaxing, ld 2.40 turns a `push` from a newer assembler, as in conda-forge's MLIR, into a `call`.
SYSTEM_LIBS := -lz -lstdc++ -lm -pthread -Wl,--no-relax
LIBS = $(MLIR_LIBS) $(PROTOBUF_C) $(SYSTEM_LIBS)
# Loading libstdc++ would take a third of the time of a small job, and in a process with TensorFlow
# it would shut out the newer one that TensorFlow needs.
STATIC_LIBS = $(patsubst -lstdc++,-l:libstdc++.a -static-libgcc,$(LIBS))
# The wrapping is for cli/guard.c.
PROGRAM_LIBS = $(STATIC_LIBS) -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc
LINK = $(CC) $(CFLAGS) -Wl,--gc-sections,--as-needed,-z,relro,-z,now $(LDFLAGS)

# A folder uses only those before it.
LAYERS := support proto ops graph transforms versions models inspect mlir_io dialect importer exporter \
  lowering formats translate api
sources_in = $(sort $(wildcard $(addsuffix /*.c,$1) $(addsuffix /*/*.c,$1)))
objects_of = $(patsubst %.c,$(BUILD)/objects/%.o,$1)

SCHEMAS := $(wildcard proto/*.proto)
SCHEMA_HEADERS := $(SCHEMAS:%.proto=$(BUILD)/generated/%.pb-c.h)
LIBRARY_OBJECTS := $(call objects_of,$(call sources_in,$(LAYERS))) \
  $(SCHEMAS:%.proto=$(BUILD)/objects/%.pb-c.o)

COMMANDS := $(sort $(basename $(notdir $(wildcard cli/commands/*.c))))
CLI_OBJECTS := $(call objects_of,$(filter-out cli/main.c,$(wildcard cli/*.c)))
PROGRAMS := $(BUILD)/graphferry $(BUILD)/graphferry-translate
LIBRARIES := $(BUILD)/libgraphferry.a $(BUILD)/libgraphferry.so

.PHONY: all clean
.DELETE_ON_ERROR:
.SECONDARY:

all: $(PROGRAMS) $(BUILD)/tfg-translate $(LIBRARIES)

clean:
	rm -rf $(BUILD)

$(BUILD)/generated/%.pb-c.c $(BUILD)/generated/%.pb-c.h: %.proto $(SCHEMAS)
	@mkdir -p $(@D)
	protoc-c --c_out=$(BUILD)/generated $<

# It depends on the folder, whose time changes when a command comes or goes.
$(BUILD)/generated/commands.inc: cli/commands/.
	@mkdir -p $(@D)
	printf 'COMMAND(%s)\n' $(COMMANDS) >$@
$(BUILD)/objects/cli/main.o: $(BUILD)/generated/commands.inc

$(BUILD)/objects/%.pb-c.o: $(BUILD)/generated/%.pb-c.c | $(SCHEMA_HEADERS)
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

$(BUILD)/objects/%.o: %.c | $(SCHEMA_HEADERS)
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

# These embed a table, in assembly that the compiler does not track and that LTO would lose.
EMBEDDERS := $(call objects_of,$(shell grep -l '^EMBED_FILE' $(call sources_in,$(LAYERS) tests/*)))
$(EMBEDDERS): $(wildcard $(LAYERS:%=%/*.txt))
$(EMBEDDERS): COMPILE += -fno-lto

# Every symbol, for the programs and the unit tests.
$(BUILD)/internal.a: $(LIBRARY_OBJECTS)
	@rm -f $@
	$(AR) qcsT $@ $^

# One object in which only the API is global, so that no name of ours clashes with a host's.
$(BUILD)/libgraphferry.a: $(LIBRARY_OBJECTS)
	$(LD) -r $^ $(PROTOBUF_C) -o $(BUILD)/objects/graphferry.o
	$(OBJCOPY) --localize-hidden --wildcard --keep-global-symbol='graphferry_*' \
	  $(BUILD)/objects/graphferry.o
	@rm -f $@
	$(AR) qcs $@ $(BUILD)/objects/graphferry.o

# The shared library has an MLIR of its own, which would crash on a host's handles. So it exports
# the calls of every header but mlir.h.
$(BUILD)/generated/exports.map: $(filter-out %/mlir.h,$(wildcard include/graphferry/*.h))
	@mkdir -p $(@D)
	{ echo '{ global:'; grep -oh 'graphferry_[a-z0-9_]*(' $^ | tr '(' ';' | sort -u; \
	  echo 'local: *; };'; } >$@

$(BUILD)/libgraphferry.so: $(BUILD)/generated/exports.map $(LIBRARY_OBJECTS)
	$(LINK) -shared -Wl,-soname,$(SONAME),--version-script,$< $(LIBRARY_OBJECTS) $(STATIC_LIBS) \
	  -o $(@D)/$(SONAME)
	ln -sf $(SONAME) $@

$(BUILD)/graphferry: $(call objects_of,cli/main.c $(COMMANDS:%=cli/commands/%.c)) $(CLI_OBJECTS) \
    $(BUILD)/internal.a
	$(LINK) $^ $(PROGRAM_LIBS) -o $@

$(BUILD)/graphferry-translate: $(call objects_of,cli/translate/main.c) $(CLI_OBJECTS) \
    $(BUILD)/internal.a
	$(LINK) $^ $(PROGRAM_LIBS) -o $@

$(BUILD)/tfg-translate: | $(BUILD)/graphferry-translate
	ln -sf graphferry-translate $@

include $(sort $(wildcard make/*.mk))
-include $(shell find $(BUILD)/objects -name '*.d' 2>/dev/null)
