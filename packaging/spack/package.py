"""A recipe for Spack. It has not been tried: docs/install.md says how to use it."""
import os

from spack.package import Prefix, Spec, depends_on, make, variant, version
from spack_repo.builtin.build_systems.makefile import MakefilePackage


class SampleRun(MakefilePackage):
    """A sampling profiler for MPI and OpenMP programs."""

    # The archive that `make dist` writes, in the working directory.
    url = f"file://{os.getcwd()}/sample-run-0.1.0.tar.gz"
    manual_download = True

    version("0.1.0")

    variant("otf2", default=True, description="Export traces for Vampir and ViTE")

    depends_on("c", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("binutils+libiberty+headers", type=("build", "link"))
    depends_on("elfutils")
    depends_on("glib@2.56:")
    depends_on("jansson")
    depends_on("libpfm4")
    depends_on("libunwind")
    depends_on("mpi")
    depends_on("sqlite")
    depends_on("xz")
    depends_on("zycore-c")
    depends_on("zydis@4: cflags=-fPIC")  # a static library, which goes into a shared one
    depends_on("otf2@3:", when="+otf2")

    @property
    def build_targets(self) -> list:
        otf2 = "yes" if self.spec.satisfies("+otf2") else "no"
        # These two are loaded by name at run time.
        loaded = ":".join(self.spec[name].libs.directories[0] for name in ("libunwind", "libpfm4"))
        return [f"MPICC={self.spec['mpi'].mpicc}", f"OTF2={otf2}", f"LDFLAGS=-Wl,-rpath,{loaded}"]

    def install(self, spec: Spec, prefix: Prefix) -> None:
        make("install", f"PREFIX={prefix}", *self.build_targets)
