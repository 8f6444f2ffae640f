# One shim for each MPI that is installed. MPICC lists compiler wrappers; of those with the same
# ABI, the first counts. Only their mpi.h is used: a shim links no MPI. For MPI 5's standard
# ABI, STANDARD_MPI_HEADERS may name that header's folder instead.

MPICC ?= mpicc mpicc.openmpi mpicc.mpich mpicc_abi /usr/lib64/openmpi/bin/mpicc /usr/lib64/mpich/bin/mpicc
MPI_FOUND := $(shell sh mpi-shim/find-mpi.sh $(MPICC)) $(STANDARD_MPI_HEADERS:%=standard=%)
mpi_headers = $(patsubst $(1)=%,%,$(firstword $(filter $(1)=%,$(MPI_FOUND))))
MPI_ABIS := $(foreach abi,openmpi mpich standard,$(if $(call mpi_headers,$(abi)),$(abi)))
MPI_ABSENT := $(filter-out $(MPI_ABIS),openmpi mpich)
SHIM_SOURCES := $(wildcard mpi-shim/*.c)
SHIMS := $(MPI_ABIS:%=$(LIB)/libsample-mpi-%.so)
CLANG_TIDY ?= clang-tidy

.PHONY: shims lint-shims $(MPI_ABIS:%=lint-shim-%)
all: shims
shims: $(SHIMS)
	@$(foreach abi,$(MPI_ABSENT),echo "No shim for $(abi): none of MPICC is its compiler wrapper.";) :
lint-shims: $(MPI_ABIS:%=lint-shim-%)

define shim_rules
$$(B)/obj/$(1)/%.o: %.c
	@mkdir -p $$(@D)
	$$(CC) $$(BASE_FLAGS) -isystem $(2) $$(CPPFLAGS) $$(CFLAGS) $$(TARGET_FLAGS) -MMD -MP -c $$< -o $$@
$$(LIB)/libsample-mpi-$(1).so: $$(call objects,$(1),$$(SHIM_SOURCES))
	@mkdir -p $$(@D)
	$$(CC) $$(TARGET_LDFLAGS) $$(LDFLAGS) $$^ -o $$@
lint-shim-$(1):
	$$(CLANG_TIDY) --quiet $$(SHIM_SOURCES) -- $$(BASE_FLAGS) -isystem $(2)
endef
# With MPI_ABI, an implementation's mpi.h is the standard's.
$(foreach abi,$(MPI_ABIS),$(eval $(call shim_rules,$(abi),$(call mpi_headers,$(abi)) $(if $(filter standard,$(abi)),-DMPI_ABI))))
