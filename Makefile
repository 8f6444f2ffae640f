# `make` builds into build/, laid out like an installed tree. README.md lists the other targets.

VERSION := 0.1.0
PREFIX ?= /usr/local
B ?= build
ARCH := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))
PKG_CONFIG ?= pkg-config

CFLAGS ?= -O2 -g
BASE_FLAGS := -std=gnu11 -D_GNU_SOURCE -I. -DVERSION='"$(VERSION)"' -DARCH_HEADER='"sampler/arch/$(ARCH)/arch.h"' \
	-Wall -Wextra -Wshadow -Wformat=2 $(WERROR)
system_includes = $(patsubst -I%,-isystem %,$(1))

# Outside the target: GLib no newer than RHEL 8 has.
HOST_PACKAGES := glib-2.0 libdw libelf sqlite3 jansson
HOST_FLAGS := $(call system_includes,$(shell $(PKG_CONFIG) --silence-errors --cflags $(HOST_PACKAGES))) \
	-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_56 -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_56 $(SANITIZE)
HOST_LIBS := -Wl,--as-needed $(shell $(PKG_CONFIG) --silence-errors --libs $(HOST_PACKAGES)) -lZydis -liberty -lm
# Inside the target: bound at load time, as a signal handler must not enter the dynamic linker.
TARGET_FLAGS := -fPIC -fvisibility=hidden -fno-plt -fasynchronous-unwind-tables -U_FORTIFY_SOURCE
TARGET_LDFLAGS := -shared -Wl,-z,now,-z,nodelete,-z,noexecstack

LIB := $(B)/lib/sample-run
COMMANDS := $(patsubst bin/%.c,$(B)/bin/%,$(filter-out bin/sample-agent.c,$(wildcard bin/sample-*.c)))
HOST_SOURCES := $(wildcard symbolize/*.c aggregate/*.c report/*.c launch/*.c) bin/cli.c
PRELOAD_SOURCES := $(wildcard sampler/*.c sampler/*/*.c mpi-shim/stubs/*.[cS])
objects = $(patsubst %,$(B)/obj/$(1)/%.o,$(basename $(wildcard $(2))))

.PHONY: all clean test
.SECONDARY:
all: $(COMMANDS) $(LIB)/libsample-run.so $(LIB)/sample-agent

include mpi-shim/shims.mk examples/example.mk

$(B)/obj/host/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) $(HOST_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@
$(B)/obj/target/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) $(CPPFLAGS) $(CFLAGS) $(TARGET_FLAGS) -MMD -MP -c $< -o $@
$(B)/obj/target/%.o: %.S
	@mkdir -p $(@D)
	$(CC) -I. $(CPPFLAGS) -MMD -MP -c $< -o $@

$(B)/obj/host.a: $(call objects,host,$(HOST_SOURCES))
	$(RM) $@ && $(AR) rcs $@ $^
$(B)/bin/%: $(B)/obj/host/bin/%.o $(B)/obj/host.a
	@mkdir -p $(@D)
	$(CC) $(SANITIZE) $(LDFLAGS) $^ $(HOST_LIBS) -o $@
$(LIB)/sample-agent: $(B)/obj/host/bin/sample-agent.o $(B)/obj/host.a
	@mkdir -p $(@D)
	$(CC) $(SANITIZE) $(LDFLAGS) $^ $(HOST_LIBS) -o $@
$(LIB)/libsample-run.so: $(call objects,target,$(PRELOAD_SOURCES))
	@mkdir -p $(@D)
	$(CC) $(TARGET_LDFLAGS) -Wl,-z,defs $(LDFLAGS) $^ -ldl -pthread -o $@

# Each file in tests/unit and tests/scenario is one CMocka program.
TESTS := $(patsubst %.c,$(B)/%,$(wildcard tests/unit/*.c tests/scenario/*.c))
$(B)/obj/host/tests/%.o: HOST_FLAGS += -DSOURCE_DIR='"$(CURDIR)"' -DBUILD_DIR='"$(abspath $(B))"'
$(B)/tests/%: $(B)/obj/host/tests/%.o $(call objects,host,tests/support/*.c) $(B)/obj/host.a
	@mkdir -p $(@D)
	$(CC) $(SANITIZE) $(LDFLAGS) $^ $(HOST_LIBS) -lcmocka -o $@

clean:
	$(RM) -r $(B)

-include $(shell find $(B)/obj -name '*.d' 2>/dev/null)
