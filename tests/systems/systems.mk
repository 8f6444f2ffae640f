# The product on other systems than the one that builds it. These suites need root.

SYSTEM_TESTS := $(call programs_in,tests/systems/*.c)
DEBIAN_13 := $(B)/debian-13
IN_DEBIAN_13 := tests/systems/debian.sh trixie $(DEBIAN_13)

.PHONY: test-slurm test-bundle test-debian13
test-slurm:
	@scripts/install-packages.sh build mpi test slurm
	+@$(SUBMAKE) all $(B)/tests/systems/slurm
	@scripts/run-tests.sh $(B)/tests/systems/slurm

$(B)/glibc-2.17: | bundle
	micromamba create -y -q -p $(abspath $@) --override-channels -c conda-forge --no-deps sysroot_linux-64=2.17 >/dev/null

test-bundle: bundle $(B)/glibc-2.17
	@scripts/install-packages.sh test systems
	@scripts/install-mpi5.sh $(B)/mpi5
	@tests/systems/debian.sh bullseye $(B)/debian-11 sh -c 'test -d home/user || { apt-get update -qq && apt-get install -y -qq \
		--no-install-recommends xz-utils gfortran libopenmpi-dev openmpi-bin environment-modules && useradd -m user; }' >/dev/null
	+@$(SUBMAKE) $(B)/tests/systems/bundle
	@scripts/run-tests.sh $(B)/tests/systems/bundle

# The README's commands, on the source archive. Only make is installed beforehand.
test-debian13: dist
	@scripts/install-packages.sh systems
	@$(IN_DEBIAN_13) sh -c 'apt-get update -qq && apt-get install -y -qq make' >/dev/null
	@$(IN_DEBIAN_13) sh -c 'rm -rf source && mkdir source && cd source && tar -xz --strip-components=1 && \
		export WERROR=-Werror && make demo && make test' <sample-run-$(VERSION).tar.gz
