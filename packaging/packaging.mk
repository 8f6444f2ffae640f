# The bundle and the Debian package. Both are made from the ordinary build.

BUNDLE := sample-run-$(VERSION)-x86_64
# glibc 2.28 to link with, a libunwind that runs on it, and the header of MPI 5's standard ABI.
BUNDLE_PARTS := $(abspath $(B))/bundle-parts
SYSROOT := $(BUNDLE_PARTS)/x86_64-conda-linux-gnu/sysroot
BUNDLE_TREE := $(B)/bundle/$(BUNDLE)

.PHONY: bundle bundle-archive deb
bundle:
	@grep -qx VERSION_CODENAME=bookworm /etc/os-release || \
		{ echo "The bundle is linked with Debian 12's static libraries: make it there, or in a container of it." >&2; exit 1; }
	@scripts/install-packages.sh build mpi bundle
	+@$(SUBMAKE) $(BUNDLE_PARTS)/is-complete
	+@$(SUBMAKE) STANDARD_MPI_HEADERS=$(BUNDLE_PARTS)/include OTF2=yes bundle-archive

$(BUNDLE_PARTS)/is-complete:
	@command -v micromamba >/dev/null || { echo "This needs micromamba: see https://mamba.readthedocs.io" >&2; exit 1; }
	micromamba create -y -q -p $(@D) --override-channels -c conda-forge --no-deps \
		sysroot_linux-64=2.28 libunwind=1.6 mpich=5 >/dev/null
	touch $@

# The commands hold their libraries, and take only the C library from the host. So the user's
# LD_LIBRARY_PATH cannot break them, and they can load the host's MPI.
OLD_CC = $(CC) --sysroot=$(SYSROOT) -B$(SYSROOT)/usr/lib64 -L$(SYSROOT)/usr/lib64 -static-libgcc -s -Wl,--gc-sections
OF_GLIBC := -lm -ldl -lpthread -pthread
STATIC_LIBS = -Wl,-Bstatic $(filter-out $(OF_GLIBC),$(shell $(PKG_CONFIG) --static --libs $(HOST_PACKAGES) otf2)) -liberty \
	-Wl,-Bdynamic,--as-needed -lZydis $(OF_GLIBC)
NEWER_GLIBC := $(B)/obj/host/packaging/newer_glibc.o
$(B)/bundle/lib/%: $(B)/obj/host/bin/%.o $(NEWER_GLIBC) $(B)/obj/host.a
	@mkdir -p $(@D)
	$(OLD_CC) $^ $(STATIC_LIBS) -Wl,-Map,$@.map -o $@
$(B)/bundle/bin/%: packaging/front.c $(NEWER_GLIBC) $(B)/obj/host.a
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) $(HOST_FLAGS) $(CFLAGS) -DCOMMAND='"$*"' -c $< -o $(B)/obj/front-$*.o
	$(OLD_CC) $(B)/obj/front-$*.o $(filter-out $<,$^) $(STATIC_LIBS) -o $@

bundle-archive: all $(COMMANDS:$(B)/%=$(B)/bundle/%) $(addprefix $(B)/bundle/lib/,$(notdir $(COMMANDS)) sample-agent)
	$(RM) -r $(BUNDLE_TREE)
	$(MAKE) install DESTDIR= PREFIX=$(BUNDLE_TREE)
	CC='$(CC)' packaging/bundle.sh $(BUNDLE_TREE) $(B)/bundle $(BUNDLE_PARTS)
	tar -C $(B)/bundle -cJf $(BUNDLE).tar.xz --sort=name --owner=0 --group=0 --numeric-owner --mode=go=u-w $(BUNDLE)
	@echo "Made $(BUNDLE).tar.xz"

DEB_FOLDER ?= .
deb:
	@scripts/install-packages.sh build mpi deb
	$(RM) -r $(B)/deb
	+@$(SUBMAKE) install DESTDIR=$(B)/deb/debian/sample-run PREFIX=/usr ZSH_FUNCTIONS=share/zsh/vendor-completions
	packaging/deb.sh $(B)/deb $(VERSION) "$(DEB_FOLDER)"
