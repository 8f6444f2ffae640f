# Tests and lint. The folders of tests/ mirror those of the source, and each C file in them is one
# CMocka program. NAME_live.c profiles real programs, NAME_slow.c is left out of `make test`, and a
# plain NAME.c tests code outside the target, mostly on input that it makes itself.

programs_in = $(patsubst %.c,$(B)/%,$(wildcard $(1)))
ALL_TESTS := $(call programs_in,$(FOLDERS:%=tests/%/*.c))
TESTS := $(filter %_live,$(ALL_TESTS)) $(filter-out %_live %_slow,$(ALL_TESTS))
# These run again with a counted run after each profiled one.
COUNTED_TESTS := $(patsubst tests/%.c,$(B)/tests/counted/%,$(wildcard tests/sampler/harm_*.c tests/mpi-shim/*.c))
SLOW_TESTS := $(filter %_slow,$(ALL_TESTS)) $(COUNTED_TESTS)
# These can run under sanitizers.
HOST_TESTS := $(filter-out %_live,$(TESTS))
ALONE := %/waits_live %/pairing_slow %/findings_live %/openmp_findings_live %/openmp_findings_slow \
	%/hosts_slow %/installed_slow %/outside_findings_slow %/tutorial_slow
in_order = $(filter-out $(ALONE),$(1)) --alone $(filter $(ALONE),$(1))
TEST_FLAGS := -DSOURCE_DIR='"$(CURDIR)"' -DBUILD_DIR='"$(abspath $(B))"'
SUPPORT := $(call objects,host,tests/support/*.c) $(B)/obj/safe.a
SUBMAKE := $(MAKE) -s --no-print-directory $(JOBS)

include tests/bench/synthesize/synthesize.mk

.PHONY: test test-slow test-mpi5 test-python test-sanitized soak fuzz bench casebook lint
$(B)/obj/host/tests/%.o: HOST_FLAGS += $(TEST_FLAGS)
$(B)/obj/host/tests/counted/%.o: tests/%.c
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) $(HOST_FLAGS) $(CPPFLAGS) $(CFLAGS) -DALSO_COUNTED=true -MMD -MP -c $< -o $@
# Signal-safe code for tests that call it directly, but not its copies of the C library's functions.
$(B)/obj/safe.a: $(call objects,target,$(filter-out %/bytes.c,$(call sources_in,sampler/safe)) $(addprefix sampler/,unwinder.c dso.c imports.c own_files.c))
	$(RM) $@ && $(AR) rcs $@ $^
$(B)/tests/%: $(B)/obj/host/tests/%.o $(SUPPORT) $(B)/obj/host.a
	@mkdir -p $(@D)
	$(CC) $(SANITIZE) $(LDFLAGS) $^ $(HOST_LIBS) -lcmocka -o $@

test:
	@scripts/install-packages.sh build mpi test
	@echo "Building..."
	+@$(SUBMAKE) all example $(SYNTHESIZE) $(TESTS)
	@scripts/run-tests.sh $(call in_order,$(TESTS))

test-slow:
	@scripts/install-packages.sh build mpi test slow deb
	+@$(SUBMAKE) all example $(SYNTHESIZE) $(SLOW_TESTS)
	@scripts/run-tests.sh $(call in_order,$(SLOW_TESTS))

# The shims that were built for the system's MPIs serve the newer ones too.
MPI5_TESTS := $(call programs_in,tests/mpi-shim/*.c tests/aggregate/pairing_slow.c tests/aggregate/waits_live.c)
test-mpi5:
	@scripts/install-packages.sh build mpi test
	@scripts/install-mpi5.sh $(B)/mpi5
	+@$(SUBMAKE) STANDARD_MPI_HEADERS=$(abspath $(B))/mpi5/mpich/include all $(MPI5_TESTS)
	@MPI_PREFIXES=$(abspath $(B))/mpi5 SEEDS=$${SEEDS:-10} scripts/run-tests.sh $(call in_order,$(MPI5_TESTS))

test-python:
	@scripts/install-packages.sh build mpi test slow
	+@$(SUBMAKE) all $(B)/tests/sampler/python_slow
	@pythons=$$(scripts/install-pythons.sh $(B)/pythons) && for python in $$pythons; do echo "$$python"; \
		PYTHON=$$python scripts/run-tests.sh $(B)/tests/sampler/python_slow || exit; done

-include tests/pmu/pmu.mk
include tests/page/page.mk tests/systems/systems.mk

SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
SANITIZED_TESTS := $(HOST_TESTS:$(B)/%=$(B)/sanitized/%)
test-sanitized:
	@scripts/install-packages.sh build mpi test
	+@$(SUBMAKE) B=$(B)/sanitized SANITIZE='$(SANITIZERS)' all $(SANITIZED_TESTS)
	@G_SLICE=always-malloc scripts/run-tests.sh $(SANITIZED_TESTS)

SOAK_RUNS ?= 500
soak:
	@scripts/install-packages.sh build mpi test
	+@$(SUBMAKE) all
	@tests/soak/soak.sh $(B) $(SOAK_RUNS)

# Each tests/bench/bench_NAME.py is one benchmark; BENCH=NAME picks some.
BENCH_ROUNDS ?= 5
bench:
	@scripts/install-packages.sh build mpi optional slow bench casebook
	+@$(SUBMAKE) all example $(SYNTHESIZE)
	@python3 -B tests/bench/run.py $(B) $(BENCH_ROUNDS) $(BENCH)

CASEBOOK_RUNS ?= 5
casebook:
	@scripts/install-packages.sh build mpi test slow casebook
	+@$(SUBMAKE) all
	@set -f; python3 -B tests/casebook/run.py $(B) $(CASEBOOK_RUNS) $(CASES)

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
	@FOLDERS='$(FOLDERS)' HOST_FLAGS='$(subst ','\'',$(BASE_FLAGS) $(HOST_FLAGS) $(TEST_FLAGS))' scripts/lint.sh
	+@$(SUBMAKE) lint-shims
	+@$(SUBMAKE) B=$(B)/lint WERROR=-Werror EXAMPLE_FLAGS='-O2 -Wall -Wextra -Werror' all example \
		$(patsubst $(B)/%,$(B)/lint/%,$(SYNTHESIZE) $(TESTS) $(SLOW_TESTS) $(SYSTEM_TESTS))
	@scripts/check-imports.sh $(B)/lint/obj/target
