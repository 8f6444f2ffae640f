#!/bin/sh
# Builds the cases, their libraries and the other programs that need nothing special, here.
set -eu
from=$(dirname "$0")
compile() { "${CC:-cc}" -O1 -g -D_GNU_SOURCE -pthread "$@"; }

"${CXX:-c++}" -O1 -g -shared -fPIC "$from/thrower.cpp" -o libthrower.so &
thrower=$!
compile -shared -fPIC "$from/plugin.c" -o libfirst.so
compile -shared -fPIC -DPLUGIN_WORK=later_work "$from/plugin.c" -o libsecond.so
compile -shared -fPIC "$from/allocator.c" -o liballocator.so
compile -shared -fPIC "$from/pool.c" -o libpool.so
compile -shared -fPIC "$from/io_tool.c" -o libio_tool.so -ldl
compile "$from/probe.c" -o probe
compile "$from/refuse.c" -o refuse
compile -g0 -fno-asynchronous-unwind-tables -fno-unwind-tables -c "$from/untabled.c"
# Bound at once, as lazy binding would not fit on the small stacks.
for part in cases threads stacks signals handlers processes resources files allocations; do
	set -- "$@" "$from/$part.c"
done
compile "$@" untabled.o -Wl,-z,now,--enable-new-dtags,-rpath,"$PWD" -ldl -lm -o cases
wait "$thrower"
