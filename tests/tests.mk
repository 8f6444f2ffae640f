# Tests and lint. Each C file in tests/unit, tests/scenario and tests/slow is one CMocka program.

programs_in = $(patsubst %.c,$(B)/%,$(wildcard $(1)))
TESTS := $(call programs_in,tests/scenario/*.c tests/unit/*.c)
# These run again with a counted run after each profiled one.
COUNTED_TESTS := $(patsubst tests/scenario/%.c,$(B)/tests/counted/%,$(wildcard tests/scenario/harm_*.c tests/scenario/mpi_*.c))
SLOW_TESTS := $(call programs_in,tests/slow/*.c) $(COUNTED_TESTS)
# The code outside the target, which can run under sanitizers.
HOST_TESTS := $(call programs_in,tests/unit/*.c tests/scenario/commands.c tests/scenario/export.c tests/scenario/listings.c)
ALONE := %/scenario/waits %/scenario/pairing %/scenario/findings %/openmp_findings %/slow/hosts %/slow/installed
in_order = $(filter-out $(ALONE),$(1)) --alone $(filter $(ALONE),$(1))
TEST_FLAGS := -DSOURCE_DIR='"$(CURDIR)"' -DBUILD_DIR='"$(abspath $(B))"'
SUPPORT := $(call objects,host,tests/support/*.c sampler/safe/raw_writer.c)
SUBMAKE := $(MAKE) -s --no-print-directory $(JOBS)

include tests/bench/synthesize/synthesize.mk

.PHONY: test test-slow test-mpi5 test-sanitized soak fuzz bench lint
$(B)/obj/host/tests/%.o: HOST_FLAGS += $(TEST_FLAGS)
$(B)/obj/host/tests/counted/%.o: tests/scenario/%.c
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) $(HOST_FLAGS) $(CPPFLAGS) $(CFLAGS) -DALSO_COUNTED=true -MMD -MP -c $< -o $@
$(B)/tests/%: $(B)/obj/host/tests/%.o $(SUPPORT) $(B)/obj/host.a
	@mkdir -p $(@D)
	$(CC) $(SANITIZE) $(LDFLAGS) $^ $(HOST_LIBS) -lcmocka -o $@

test:
	@scripts/install-packages.sh build mpi test
	@echo "Building..."
	+@$(SUBMAKE) all example $(SYNTHESIZE) $(TESTS)
	@scripts/run-tests.sh $(call in_order,$(TESTS))

test-slow:
	@scripts/install-packages.sh build mpi test slow
	+@$(SUBMAKE) all example $(SYNTHESIZE) $(SLOW_TESTS)
	@scripts/run-tests.sh $(call in_order,$(SLOW_TESTS))

# The shims that were built for the system's MPIs serve the newer ones too.
MPI5_TESTS := $(call programs_in,tests/scenario/mpi_*.c tests/scenario/pairing.c tests/scenario/waits.c)
test-mpi5:
	@scripts/install-packages.sh build mpi test
	@scripts/install-mpi5.sh $(B)/mpi5
	+@$(SUBMAKE) all $(MPI5_TESTS)
	@MPI_PREFIXES=$(abspath $(B))/mpi5 SEEDS=$${SEEDS:-10} scripts/run-tests.sh $(call in_order,$(MPI5_TESTS))

-include tests/pmu/pmu.mk
include tests/page/page.mk

SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
SANITIZED_TESTS := $(HOST_TESTS:$(B)/%=$(B)/sanitized/%)
test-sanitized:
	@scripts/install-packages.sh build mpi test
	+@$(SUBMAKE) B=$(B)/sanitized SANITIZE='$(SANITIZERS)' all $(SANITIZED_TESTS)
	@G_SLICE=always-malloc scripts/run-tests.sh $(SANITIZED_TESTS)

SOAK_RUNS ?= 500
soak:
	@scripts/install-packages.sh build test
	+@$(SUBMAKE) all
	@tests/soak/soak.sh $(B) $(SOAK_RUNS)

# Each tests/bench/bench_NAME.py is one benchmark; BENCH=NAME picks some.
BENCH_ROUNDS ?= 5
bench:
	@scripts/install-packages.sh build mpi optional slow bench
	+@$(SUBMAKE) all example $(SYNTHESIZE)
	@python3 -B tests/bench/run.py $(B) $(BENCH_ROUNDS) $(BENCH)

# Each file in tests/fuzz is one libFuzzer target.
FUZZ_SECONDS ?= 600
FUZZERS := $(patsubst tests/fuzz/%.c,$(B)/fuzz/fuzzers/%,$(wildcard tests/fuzz/*.c))
$(B)/fuzzers/%: $(B)/obj/host/tests/fuzz/%.o $(B)/obj/host.a
	@mkdir -p $(@D)
	$(CC) $(SANITIZERS) -fsanitize=fuzzer $^ $(HOST_LIBS) -o $@
fuzz:
	@scripts/install-packages.sh build fuzz
	+@$(SUBMAKE) B=$(B)/fuzz CC=clang SANITIZE='$(SANITIZERS) -fsanitize=fuzzer-no-link' $(FUZZERS)
	@scripts/fuzz.sh $(FUZZ_SECONDS) $(FUZZERS)

lint:
	@scripts/install-packages.sh build mpi test lint
	@HOST_FLAGS='$(subst ','\'',$(BASE_FLAGS) $(HOST_FLAGS) $(TEST_FLAGS))' scripts/lint.sh
	+@$(SUBMAKE) lint-shims
	+@$(SUBMAKE) B=$(B)/lint WERROR=-Werror EXAMPLE_FLAGS='-O2 -Wall -Wextra -Werror' all example \
		$(patsubst $(B)/%,$(B)/lint/%,$(SYNTHESIZE) $(TESTS) $(SLOW_TESTS))
	@scripts/check-imports.sh $(B)/lint/obj/target
