# `make test-pmu`: the product, cross-built, on Linux's Arm PMU driver in a QEMU guest.

PMU := $(abspath $(B))/pmu
GUEST := $(PMU)/guest
GUEST_LIB := $(GUEST)/root/usr/lib/aarch64-linux-gnu
PMU_TESTS := $(call programs_in,tests/pmu/counts.c tests/pmu/loops.c tests/pmu/sampling.c)

# Only an AArch64 libpfm4 knows Arm's events, and only QEMU's fullest CPU runs the SVE loop.
ARM_RECIPES := $(PMU)/aarch64/tests/launch/flop_recipes

# The cross compiler would look in its own C library before the guest's.
CROSS := CC='aarch64-linux-gnu-gcc --sysroot=$(GUEST)/root -B$(GUEST_LIB)' AR=aarch64-linux-gnu-ar \
	CPPFLAGS='-isystem $(GUEST)/root/usr/include/aarch64-linux-gnu -isystem $(GUEST)/root/usr/include' \
	LDFLAGS='-L$(GUEST_LIB) -Wl,-rpath-link,$(GUEST_LIB):$(GUEST)/root/lib/aarch64-linux-gnu' \
	PKG_CONFIG='PKG_CONFIG_SYSROOT_DIR=$(GUEST)/root PKG_CONFIG_LIBDIR=$(GUEST_LIB)/pkgconfig pkg-config' \
	MPI_FOUND=openmpi=$(GUEST_LIB)/openmpi/include MPI_ABSENT= MACHINE_LINKS= WERROR=-Werror \
	PROGRAM_MPICC='$$(CC) -isystem $(GUEST_LIB)/openmpi/include' PROGRAM_MPI_LIBS=-l:libmpi.so.40

.PHONY: test-pmu pmu-programs pmu-initrd
test-pmu:
	@scripts/install-packages.sh build mpi test pmu
	+@$(SUBMAKE) all pmu-programs pmu-initrd $(PMU_TESTS)
	@scripts/run-tests.sh $(PMU_TESTS) $(PMU)/flop_recipes

$(GUEST)/system.cpio: tests/pmu/fetch-guest.sh
	$< $(GUEST)

pmu-initrd: $(GUEST)/system.cpio
	$(MAKE) B=$(PMU)/aarch64 $(CROSS) all pmu-programs $(ARM_RECIPES)
	tests/pmu/pack.sh $(PMU)/aarch64 | cat $< - >$(PMU)/initrd
	cat $(PMU)/initrd $(GUEST)/llvm.cpio >$(PMU)/initrd-llvm
	printf '#!/bin/sh\nexec qemu-aarch64 -cpu max -L $(GUEST)/root $(ARM_RECIPES)\n' >$(PMU)/flop_recipes
	chmod +x $(PMU)/flop_recipes

$(PMU_TESTS): $(B)/obj/host/tests/pmu/machine.o

# What the tests profile, for this machine or, in the make above, for the guest.
PROGRAM_MPICC ?= mpicc
PROGRAM_FLAGS = -std=gnu11 -D_GNU_SOURCE -O2 -g -Wall -Wextra -pthread -Wl,-z,lazy $(CPPFLAGS) $(LDFLAGS)
PROGRAMS := $(B)/pmu-programs
PROGRAM_HEADERS := $(wildcard tests/pmu/programs/*.h)
pmu-programs: $(addprefix $(PROGRAMS)/,known ranks stacks cases) \
	$(if $(filter aarch64,$(ARCH)),$(addprefix $(PROGRAMS)/,stacks-signed loops-scalar loops-neon loops-sve))

$(PROGRAMS)/%: tests/pmu/programs/%.c $(PROGRAM_HEADERS)
	@mkdir -p $(@D)
	$(CC) $(PROGRAM_FLAGS) -fomit-frame-pointer $< -o $@
$(PROGRAMS)/%-signed: tests/pmu/programs/%.c $(PROGRAM_HEADERS)
	@mkdir -p $(@D)
	$(CC) $(PROGRAM_FLAGS) -mbranch-protection=pac-ret+leaf+bti $< -o $@
$(PROGRAMS)/loops-scalar: VECTORS := -fno-tree-vectorize
$(PROGRAMS)/loops-sve: VECTORS := -march=armv8.2-a+sve
$(PROGRAMS)/loops-%: tests/pmu/programs/loops.c $(PROGRAM_HEADERS)
	@mkdir -p $(@D)
	$(CC) $(PROGRAM_FLAGS) -Ofast $(VECTORS) $< -o $@
$(PROGRAMS)/ranks: tests/pmu/programs/ranks.c $(PROGRAM_HEADERS)
	@mkdir -p $(@D)
	$(PROGRAM_MPICC) $(PROGRAM_FLAGS) $< $(PROGRAM_MPI_LIBS) -o $@
$(PROGRAMS)/cases: $(patsubst %,tests/programs/harm/%.c,cases threads handlers signals processes resources files allocations)
	@mkdir -p $(@D)
	$(CC) $(PROGRAM_FLAGS) -O1 $^ -ldl -lm -o $@
