# `make install`, `make uninstall`, `make dist` and `make deb`; see docs/install.md.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
STRIP ?= strip
PACKAGES = $(BUILD)

DIST_NAME = graphferry-$(VERSION)-linux-$(shell uname -m)

# Packages carry the time of the last commit, so that the same source gives the same bytes.
SOURCE_DATE_EPOCH ?= $(shell git log -1 --format=%ct 2>/dev/null || date -r Makefile +%s)

PROJECT = BUILD='$(BUILD)' VERSION=$(VERSION) SONAME=$(SONAME) COMMANDS='$(COMMANDS)' \
  PROGRAMS='$(notdir $(PROGRAMS))'
DEPENDENCIES = LLVM_INCLUDEDIR='$(call llvm,includedir)' LLVM_LIBDIR='$(call llvm,libdir)' \
  MLIR_ARCHIVES='$(MLIR_ARCHIVES)' SYSTEM_LIBS='$(SYSTEM_LIBS)'
PLACES = DESTDIR='$(DESTDIR)' BINDIR='$(BINDIR)' LIBDIR='$(LIBDIR)' INCLUDEDIR='$(INCLUDEDIR)' \
  DATADIR='$(DATADIR)'

# Installs stripped files for a package into the fresh folder $1, with prefix $2 and libraries in $3.
stage = rm -rf $1 && $(PROJECT) $(DEPENDENCIES) STRIP='$(STRIP)' DESTDIR=$1 BINDIR=$2/bin \
  LIBDIR=$2/$3 INCLUDEDIR=$2/include DATADIR=$2/share packaging/files install

.PHONY: install install-strip uninstall dist deb
install: all
	@$(PROJECT) $(DEPENDENCIES) $(PLACES) STRIP= packaging/files install

install-strip: all
	@$(PROJECT) $(DEPENDENCIES) $(PLACES) STRIP='$(STRIP)' packaging/files install

uninstall:
	@$(PROJECT) $(PLACES) packaging/files uninstall

dist: all
	@$(call stage,$(PACKAGES)/dist,/$(DIST_NAME),lib)
	tar --create --gzip --sort=name --owner=0 --group=0 --numeric-owner \
	  --mtime=@$(SOURCE_DATE_EPOCH) --file $(PACKAGES)/$(DIST_NAME).tar.gz \
	  -C $(PACKAGES)/dist $(DIST_NAME)

deb: all
	@$(call stage,$(PACKAGES)/deb/debian/graphferry,/usr,lib/$(shell $(CC) -print-multiarch))
	@SOURCE_DATE_EPOCH=$(SOURCE_DATE_EPOCH) packaging/make-deb $(PACKAGES)/deb $(VERSION) $(PACKAGES)
