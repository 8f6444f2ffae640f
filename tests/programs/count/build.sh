#!/bin/sh
# Builds the cases of counting and their libraries, here.
set -eu
from=$(dirname "$0")
compile() { "${CC:-cc}" -O1 -g -D_GNU_SOURCE -pthread "$@"; }

"${CXX:-c++}" -O1 -g -shared -fPIC "$from/catcher.cpp" -o libcatcher.so
compile -shared -fPIC "$from/plugin.c" -o libfirst.so
compile -shared -fPIC -DNAME=later_kernel -DANSWER=2 "$from/plugin.c" -o libsecond.so
compile -no-pie -fno-pie -mcmodel=medium "$from/large.c" -o large
compile -no-pie -fno-pie -mcmodel=medium -Wl,-z,lazy,-Ttext-segment=0x10000 "$from/large.c" -o low
# With -fexceptions, cancellation finds its cleanup handlers by the unwind tables.
compile -fopenmp -fexceptions "$from/../harm/cases.c" "$from/flow.c" "$from/code.c" \
	"$from/generated.c" "$from/handlers.c" -Wl,-z,lazy,-rpath,"$PWD" -ldl -o cases
