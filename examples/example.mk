# `make example` builds the solver that the demo profiles. To compare two builds:
#   make example EXAMPLE_FLAGS='-O3 -march=native -g' EXAMPLE=build/examples/reactor-O3

B ?= build
MPIFC ?= mpif90
EXAMPLE_FLAGS ?= -O2 -g
EXAMPLE ?= $(B)/examples/reactor
# Each module comes before those that use it.
EXAMPLE_SOURCES := $(patsubst %,examples/reactor/%.f90,mesh halo sparse chemistry detector exact reactor)
EXAMPLE_WORK := $(B)/obj/examples/$(notdir $(EXAMPLE))
EXAMPLE_COMMAND := $(MPIFC) $(EXAMPLE_FLAGS) -J $(EXAMPLE_WORK) $(EXAMPLE_SOURCES) -o $(EXAMPLE)

.PHONY: example example-command
example: $(EXAMPLE)

$(EXAMPLE): $(EXAMPLE_SOURCES) $(EXAMPLE_WORK)/command
	@mkdir -p $(@D)
	$(EXAMPLE_COMMAND)

# Rewritten only when the command changes, so that other flags bring a rebuild.
$(EXAMPLE_WORK)/command: example-command
	@mkdir -p $(@D)
	@echo '$(EXAMPLE_COMMAND)' | cmp -s - $@ || echo '$(EXAMPLE_COMMAND)' >$@
