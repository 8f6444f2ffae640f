"""Random x86-64 instructions that transfer no control, and the flags that they leave defined."""

# %r13 and %r14 hold fuel, and %r15 the count. driver.c has the same order.
REGISTERS = "rax rbx rcx rdx rsi rdi rbp r8 r9 r10 r11 r12".split()
FLAG_BITS = {"C": 0x1, "P": 0x4, "A": 0x10, "Z": 0x40, "S": 0x80, "O": 0x800}
ALL_FLAGS = frozenset(FLAG_BITS)
CONDITIONS = {negation + name: set(flags) for negation in ("", "n") for name, flags in
              dict(o="O", b="C", e="Z", be="CZ", s="S", p="P", l="SO", le="SOZ").items()}
DATA_BYTES = 256


class Operations:
    def __init__(self, random):
        self.random = random
        self.lines = []
        self.defined = set(ALL_FLAGS)
        self.reserved = set()  # registers that must keep their values
        self.stack = []  # offsets from %rsp that hold data

    def emit(self, *lines):
        self.lines += lines

    @staticmethod
    def part(register, bits):
        if register[1].isdigit():
            return register + {8: "b", 16: "w", 32: "d", 64: ""}[bits]
        low = register[1] + "l" if register[2] == "x" else register[1:] + "l"
        return {8: low, 16: register[1:], 32: "e" + register[1:], 64: register}[bits]

    def register(self, bits=64):
        return self.part(self.random.choice([r for r in REGISTERS if r not in self.reserved]), bits)

    def datum(self, alignment=8):
        return f"data+{self.random.randrange(0, DATA_BYTES, alignment)}(%rip)"

    def memory(self):
        if self.stack and self.random.random() < 0.6:
            return f"{self.random.choice(self.stack)}(%rsp)"
        return self.datum()

    def need(self, flags):
        if not flags <= self.defined:
            self.arithmetic()

    def condition(self):
        if not any(flags <= self.defined for flags in CONDITIONS.values()):
            self.arithmetic()
        return self.random.choice([c for c, flags in CONDITIONS.items() if flags <= self.defined])

    def binary(self, *names):
        bits = self.random.choice([8, 16, 32, 64, 64, 64])
        name = self.random.choice(names) + {8: "b", 16: "w", 32: "l", 64: "q"}[bits]
        one, other = f"%{self.register(bits)}", f"%{self.register(bits)}"
        number = f"${self.random.randrange(1 << min(bits, 32) - 1)}"
        operands = self.random.choice([(one, other), (one, other), (number, other),
                                       (self.memory(), other), (one, self.memory()),
                                       (number, self.memory())])
        self.emit(f"{name} {', '.join(operands)}")

    def arithmetic(self):
        self.binary("add", "sub", "cmp")
        self.defined = set(ALL_FLAGS)

    def carry(self):
        self.need({"C"})
        self.binary("adc", "sbb")
        self.defined = set(ALL_FLAGS)

    def logic(self):
        self.binary("xor", "xor", "xor", "test", "and", "or")
        self.defined = set(ALL_FLAGS - {"A"})

    def neutral(self):
        one, other = self.register(), self.register()
        self.emit(self.random.choice([
            f"lea 12345(%{one},%{other},2), %{one}", f"not %{one}", f"bswap %{one}",
            f"xchg %{one}, %{other}", f"mov %{one}, {self.memory()}", "nopw 0(%rax,%rax)",
            f"prefetcht0 {self.datum()}", f"notq {self.memory()}"]))

    def conditional(self):
        condition = self.condition()
        self.emit(self.random.choice([f"set{condition} %{self.register(8)}",
                                      f"set{condition} {self.memory()}",
                                      f"cmov{condition} %{self.register()}, %{self.register()}",
                                      f"cmov{condition} {self.memory()}, %{self.register()}"]))

    def partial(self):
        """Writes only some flags, or only if %cl is not 0: the others must live through it."""
        self.need({"C"})
        one, other = self.register(), self.register()
        line, defines, spoils = self.random.choice([
            (f"inc %{one}", "PAZSO", ""), (f"decq {self.memory()}", "PAZSO", ""),
            ("stc", "C", ""), ("clc", "C", ""), ("cmc", "C", ""), ("sahf", "CPAZS", ""),
            (f"rol $1, %{one}", "CO", ""), (f"ror $13, %{one}", "C", "O"),
            (f"rcl $1, %{one}", "CO", ""), (f"rol %cl, %{one}", "", "O"),
            (f"shl %cl, %{one}", "", "OA"), (f"shrd %cl, %{one}, %{other}", "", "OA"),
            (f"sar $0, %{one}", "", ""), (f"shl $64, %{one}", "", ""),
            (f"shr $32, %{self.register(32)}", "", ""),
            (f"btc %{one}, %{other}", "C", "PASO"), (f"imul %{one}, %{other}", "CO", "PAZS"),
            (f"imul $77777, {self.memory()}, %{one}", "CO", "PAZS"),
            (f"mulq {self.datum()}", "CO", "PAZS"),
            (f"lock xadd %{one}, {self.datum()}", "CPAZSO", ""),
            (f"lock cmpxchg %{one}, {self.datum()}", "CPAZSO", ""),
            (f"lock cmpxchg8b {self.datum()}", "Z", "")])
        if "%cl" in line and self.random.random() < 0.5:
            self.emit("mov $0, %cl")
        self.emit(line)
        self.defined = (self.defined | set(defines)) - set(spoils)

    def vector(self):
        one, other = (f"%xmm{self.random.randrange(16)}" for _ in range(2))
        line = self.random.choice([
            f"paddq {self.datum(16)}, {one}", f"pshufd $57, {self.datum(16)}, {one}",
            f"movq %{self.register()}, {one}", f"movq {one}, %{self.register()}",
            f"paddd {one}, {other}", f"movups {one}, {self.datum(16)}", f"ucomisd {one}, {other}"])
        self.emit(line)
        self.defined |= ALL_FLAGS if line.startswith("ucomisd") else set()

    def any(self):
        self.random.choice([self.arithmetic, self.carry, self.carry, self.logic, self.neutral,
                            self.conditional, self.conditional, self.partial, self.partial,
                            self.vector])()

    def stack_operation(self):
        if self.random.random() < 0.3:
            self.emit(f"push {self.memory()}", f"pop {self.memory()}")
            return
        mask = sum(FLAG_BITS[flag] for flag in self.defined)
        self.emit("pushf", f"andq ${mask}, (%rsp)", f"add (%rsp), %{self.register()}",
                  "lea 8(%rsp), %rsp")
        self.defined = set(ALL_FLAGS)

    def string_operation(self):
        if self.random.random() < 0.1:  # sched_get_priority_min(SCHED_OTHER)
            self.emit("mov $147, %eax", "mov $0, %edi", "syscall", "mov %rbx, %rcx",
                      "mov %rdx, %r11")
            return
        # With a count of 0, a comparison leaves the flags alone.
        self.emit("mov $0, %ecx", f"set{self.condition()} %cl", "lea (%rcx,%rcx,8), %ecx",
                  "lea data+64(%rip), %rsi", "lea data+160(%rip), %rdi")
        self.emit(*self.random.choice([["rep movsb"], ["rep stosw"], ["repe cmpsb"],
                                       ["repne scasb"], ["std", "rep movsl", "cld"]]))
        self.emit("lea (%rcx,%r8), %rsi", "lea 1(%r9), %rdi", "mov %r10, %rcx")
