#!/bin/bash
# Usage: boot.sh INITRD KERNEL CPU SHIFT
# Becomes a QEMU guest without a network, whose console (see init.sh) is standard input and output.
# Each instruction takes 2^SHIFT cycles of 1 ns. A second CPU would corrupt QEMU's counts.
exec qemu-system-aarch64 -nodefaults -machine virt -accel tcg -smp 1 -m 1280 -cpu "$3" \
	-icount "shift=$4,sleep=off" -display none -serial stdio -no-reboot \
	-initrd "$1" -kernel "$2" -append "console=ttyAMA0 quiet panic=-1"
