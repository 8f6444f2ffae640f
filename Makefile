# `make` builds into build/, laid out like an installed tree. Other targets are in
# docs/install.md and CONTRIBUTING.md.

VERSION := 0.1.0
PREFIX ?= /usr/local
B ?= build
ARCH := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2>/dev/null)))
PKG_CONFIG ?= pkg-config

CFLAGS ?= -O2 -g
BASE_FLAGS := -std=gnu11 -D_GNU_SOURCE -I. -DVERSION='"$(VERSION)"' -DARCH_HEADER='"sampler/arch/$(ARCH)/arch.h"' \
	-Wall -Wextra -Wshadow -Wformat=2 $(WERROR)
JOBS := $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
system_includes = $(patsubst -I%,-isystem %,$(1))

# Outside the target: GLib no newer than RHEL 8 has.
HOST_PACKAGES := glib-2.0 libdw libelf liblzma sqlite3 jansson
HOST_FLAGS := $(call system_includes,$(shell $(PKG_CONFIG) --cflags $(HOST_PACKAGES) 2>/dev/null)) \
	-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_56 -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_56 $(SANITIZE)
HOST_LIBS := -Wl,--as-needed $(shell $(PKG_CONFIG) --libs $(HOST_PACKAGES) 2>/dev/null) -lZydis -ldl -liberty -lm
# Inside the target: bound at load time, as a signal handler must not enter the dynamic linker.
TARGET_FLAGS := -fPIC -fvisibility=hidden -fno-plt -fasynchronous-unwind-tables -U_FORTIFY_SOURCE
TARGET_LDFLAGS := -shared -Wl,-z,now,-z,nodelete,-z,noexecstack

LIB := $(B)/lib/sample-run
COMMANDS := $(patsubst bin/%.c,$(B)/bin/%,$(filter-out bin/sample-agent.c,$(wildcard bin/sample-*.c)))
# The folders, lowest first: each may include only from those before it (scripts/check-layers.sh).
FOLDERS := base format sampler mpi-shim symbolize profile analysis aggregate report launch machine bin
sources_in = $(foreach folder,$(1),$(wildcard $(folder)/*.[cS] $(folder)/*/*.[cS]))
HOST_SOURCES := $(filter-out bin/sample-%.c machine/mpi/% report/html/%.S, \
	$(call sources_in,$(filter-out sampler mpi-shim,$(FOLDERS))))
PRELOAD_SOURCES := $(filter-out sampler/count/%,$(call sources_in,sampler sampler/safe mpi-shim/stubs))
COUNT_SOURCES := $(call sources_in,sampler/count) sampler/safe/stacks/modules.c sampler/safe/output/raw_writer.c \
	$(patsubst %,sampler/safe/system/%.c,bytes process sys tables)
LIBRARIES := $(LIB)/libsample-run.so $(if $(filter x86_64,$(ARCH)),$(LIB)/libsample-count.so)
HEADERS := $(patsubst %,$(B)/%,$(wildcard include/*))
objects = $(patsubst %,$(B)/obj/$(1)/%.o,$(basename $(wildcard $(2))))

.PHONY: all demo demo-diff install uninstall dist clean
.SECONDARY:
all: $(COMMANDS) $(LIBRARIES) $(HEADERS) $(LIB)/sample-agent

include report/export/export.mk report/html/page.mk mpi-shim/shims.mk machine/machine.mk examples/example.mk tests/tests.mk \
	packaging/packaging.mk

$(B)/obj/host/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) $(HOST_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@
$(B)/obj/target/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) $(CPPFLAGS) $(CFLAGS) $(TARGET_FLAGS) -MMD -MP -c $< -o $@
$(B)/obj/target/%.o: %.S
	@mkdir -p $(@D)
	$(CC) -I. $(CPPFLAGS) -MMD -MP -c $< -o $@

# Counting interrupts the program between any two instructions, without a signal to save registers.
$(B)/obj/count/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) $(CPPFLAGS) $(CFLAGS) $(TARGET_FLAGS) -mgeneral-regs-only -MMD -MP -c $< -o $@
$(B)/obj/count/%.o: %.S
	@mkdir -p $(@D)
	$(CC) -I. $(CPPFLAGS) -MMD -MP -c $< -o $@

$(B)/include/%: include/%
	install -D -m 644 $< $@
$(B)/obj/host.a: $(call objects,host,$(HOST_SOURCES))
	$(RM) $@ && $(AR) rcs $@ $^
$(B)/bin/%: $(B)/obj/host/bin/%.o $(B)/obj/host.a
	@mkdir -p $(@D)
	$(CC) $(SANITIZE) $(LDFLAGS) $^ $(HOST_LIBS) -o $@
$(LIB)/sample-agent: $(B)/obj/host/bin/sample-agent.o $(B)/obj/host.a
	@mkdir -p $(@D)
	$(CC) $(SANITIZE) $(LDFLAGS) $^ $(HOST_LIBS) -o $@
# glibc 2.34 gave these functions new versions, with which the preload would end a program on a node
# or in a container with an older one. It is linked with stand-ins that have no versions.
OLD_libdl.so.2 := dladdr dladdr1 dlerror dlinfo dlmopen dlopen
OLD_libpthread.so.0 := pthread_attr_getstacksize pthread_key_create pthread_setspecific
$(B)/obj/unversioned/%: Makefile
	@mkdir -p $(@D)
	printf 'void %s(void) {}\n' $(OLD_$*) | $(CC) -shared -nostdlib -Wl,-soname,$* -x c - -o $@
$(LIB)/libsample-run.so: $(call objects,target,$(PRELOAD_SOURCES)) $(addprefix $(B)/obj/unversioned/,libdl.so.2 libpthread.so.0)
	@mkdir -p $(@D)
	$(CC) $(TARGET_LDFLAGS) -Wl,-z,defs $(LDFLAGS) $^ -o $@
$(LIB)/libsample-count.so: $(call objects,count,$(COUNT_SOURCES))
	@mkdir -p $(@D)
	$(CC) $(TARGET_LDFLAGS) -Wl,-z,defs $(LDFLAGS) $^ -lZydis -o $@

# A second make sees the packages that the first has installed.
demo:
	@scripts/install-packages.sh build mpi
	@echo "Building..."
	@$(MAKE) -s --no-print-directory $(JOBS) all example
	@scripts/demo.sh $(B)/bin/sample-run $(EXAMPLE)

demo-diff:
	@scripts/install-packages.sh build mpi
	@echo "Building..."
	@$(MAKE) -s --no-print-directory $(JOBS) all
	@for level in O2 O3; do $(MAKE) -s --no-print-directory example \
		EXAMPLE_FLAGS="-$$level -g" EXAMPLE=$(EXAMPLE)-$$level || exit; done
	@scripts/demo.sh $(B)/bin/sample-run $(EXAMPLE)-O2 $(EXAMPLE)-O3

ROOT = $(DESTDIR)$(PREFIX)
BASH_COMPLETIONS := share/bash-completion/completions
ZSH_FUNCTIONS := share/zsh/site-functions
install: all
	install -d "$(ROOT)/bin" "$(ROOT)/include" "$(ROOT)/lib/sample-run" "$(ROOT)/share/man/man1" "$(ROOT)/share/doc/sample-run"
	install $(COMMANDS) "$(ROOT)/bin"
	install $(LIBRARIES) $(LIB)/sample-agent $(SHIMS) $(MACHINE_LINKS) "$(ROOT)/lib/sample-run"
	install -m 644 $(HEADERS) "$(ROOT)/include"
	install -m 644 docs/man/*.1 "$(ROOT)/share/man/man1"
	for file in README.md CHANGELOG.md CONTRIBUTING.md docs/*.md docs/*.png docs/internals/* examples/reactor/*; do \
		install -D -m 644 $$file "$(ROOT)/share/doc/sample-run/$$file" || exit; done
	install -D -m 644 packaging/completion.zsh "$(ROOT)/$(ZSH_FUNCTIONS)/_sample-run"
	for name in $(notdir $(COMMANDS)); do \
		install -D -m 644 packaging/completion.bash "$(ROOT)/$(BASH_COMPLETIONS)/$$name" || exit; done

uninstall:
	$(RM) $(foreach name,$(notdir $(COMMANDS)),"$(ROOT)/bin/$(name)" "$(ROOT)/share/man/man1/$(name).1")
	$(RM) $(foreach name,$(notdir $(HEADERS)),"$(ROOT)/include/$(name)")
	$(RM) $(foreach name,$(notdir $(COMMANDS)),"$(ROOT)/$(BASH_COMPLETIONS)/$(name)") "$(ROOT)/$(ZSH_FUNCTIONS)/_sample-run"
	$(RM) -r "$(ROOT)/lib/sample-run" "$(ROOT)/share/doc/sample-run"

DIST_FILES := Makefile README.md CHANGELOG.md CONTRIBUTING.md .ci .clang-format .clang-tidy .gitignore \
	$(FOLDERS) docs examples include packaging scripts tests
dist:
	tar -czf sample-run-$(VERSION).tar.gz --sort=name --owner=0 --group=0 --numeric-owner --exclude node_modules \
		--transform 's,^,sample-run-$(VERSION)/,' $(DIST_FILES)

clean:
	$(RM) -r $(B)

-include $(shell find $(B)/obj -name '*.d' 2>/dev/null)
