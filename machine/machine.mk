# What sample-machine and sample-merge need beyond the other commands. The link to each MPI is the one
# thing that is linked with that MPI, by the first of MPICC that has the ABI.

MACHINE_LINKS := $(patsubst %,$(LIB)/libsample-machine-%.so,$(filter-out standard,$(MPI_ABIS)))
mpi_wrapper = $(firstword $(foreach wrapper,$(MPICC),\
	$(if $(filter $(1)=%,$(shell sh mpi-shim/find-mpi.sh $(wrapper))),$(wrapper))))

all: $(MACHINE_LINKS)
$(LIB)/libsample-machine-%.so: $(B)/obj/%/machine/mpi/link.o
	@mkdir -p $(@D)
	$(call mpi_wrapper,$*) -shared $(LDFLAGS) $^ -o $@

# The kernels must reach the peak, and use FMA, however the rest is built.
$(B)/obj/host/machine/kernels.o: override CFLAGS += -O2 -ffp-contract=fast -fno-sanitize=all
