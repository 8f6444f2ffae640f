# The generator of synthetic ranks, for tests and benchmarks.

SYNTHESIZE := $(B)/tests/bench/synthesize
$(SYNTHESIZE): $(call objects,host,tests/bench/synthesize/*.c sampler/safe/output/raw_writer.c) $(B)/obj/host.a | $(B)/bin/sample-report
	@mkdir -p $(@D)
	$(CC) $(SANITIZE) $(LDFLAGS) $^ $(HOST_LIBS) -o $@
