"""Usage: generate.py SEED [--no-pie]

Prints an x86-64 program of random control flow, for driver.c to run. Its results depend on no
address and no undefined flag, and it adds up the instructions that it executes in %r15.
"""
import random
import sys

from operations import ALL_FLAGS, CONDITIONS, REGISTERS, Operations

# A function calls only those of later tiers, and backward jumps burn fuel, so every run ends.
TIERS = [["gen_0"], [f"gen_{i}" for i in range(1, 6)], [f"gen_{i}" for i in range(6, 12)]]
# These use no stack, so their caller's red zone outlives the call.
LEAVES = [f"gen_leaf_{i}" for i in range(3)]
LOCALS = [0, 8, 16]
FRAME = 40  # the locals, and room for a call's target
TRANSFERS = ("j", "loop", "call", "ret", "notrack", "bnd", "rep ret")


class Program(Operations):
    def __init__(self, seed, is_pie):
        super().__init__(random.Random(seed))
        self.is_pie = is_pie
        self.labels = 0
        self.tables = []
        self.red_zone = [-16, -128] + self.random.sample(range(-120, -16, 8), 2)
        # What is live at every label. Logic instructions leave AF undefined.
        self.live = ALL_FLAGS if seed % 2 else ALL_FLAGS - {"A"}
        self.has_unwind_tables = seed % 4 < 3

    def label(self):
        self.labels += 1
        return f".L{self.labels}"

    def settle(self):
        if not self.live <= self.defined:
            self.arithmetic()

    def place(self, label):
        self.emit(f"{label}:")
        self.defined = set(self.live)

    def fill(self, offsets):
        for offset in offsets:
            self.emit(f"mov %{self.register()}, {offset}(%rsp)")

    def drain(self, offsets):
        for offset in offsets:
            total, part = self.random.sample(REGISTERS, 2)
            self.emit(f"xchg {offset}(%rsp), %{part}", f"lea (%{total},%{part}), %{total}",
                      f"mov {offset}(%rsp), %{part}")

    def short_body(self):
        """At most 100 bytes, which leave %rcx alone."""
        self.reserved = {"rcx"}
        for _ in range(self.random.randint(0, 3)):
            self.random.choice([self.arithmetic, self.carry, self.neutral, self.conditional])()
        self.reserved = set()

    def tight_loop(self):
        top = self.label()
        self.settle()
        self.emit(f"movzbl %{self.register(8)}, %ecx")
        self.emit("lea 1(%rcx), %ecx")
        self.place(top)
        self.short_body()
        kind = self.random.choice(["loop", "loope", "loopne", "dec", "sub"])
        self.emit(*{"dec": ["dec %rcx", f"jnz {top}"],
                    "sub": ["sub $1, %ecx", f"ja {top}"]}.get(kind, [f"{kind} {top}"]))
        self.emit(f"lea (%rcx,%{self.register()}), %rcx")

    def skip_on_rcx(self):
        after = self.label()
        self.settle()
        self.emit("push %rcx", "mov $0, %ecx", f"set{self.condition()} %cl",
                  f"{self.random.choice(['jrcxz', 'jecxz'])} {after}")
        stack, self.stack = self.stack, []
        self.short_body()
        self.stack = stack
        self.place(after)
        self.emit("pop %rcx")

    def own_address(self):
        here, (found, known) = self.label(), self.random.sample(REGISTERS, 2)
        self.emit(f"call {here}", f"{here}:", f"pop %{found}", f"lea {here}(%rip), %{known}",
                  f"sub %{known}, %{found}", f"mov %{found}, %{known}")
        self.defined = set(ALL_FLAGS)

    def landing(self, target, register):
        """A way to the target that first takes the address out of the register."""
        label = self.label()
        other = self.random.choice([r for r in REGISTERS if r != register])
        self.landings += [f"{label}:", f"lea 7(%{other}), %{register}", f"jmp {target}"]
        return label

    def pointer_to(self, target):
        label = self.label()
        self.tables += [".data", f"{label}: .quad {target}"]
        return f"{label}(%rip)"

    def call(self, callees):
        is_leaf = not callees or self.random.random() < 0.5
        callee = self.random.choice(LEAVES if is_leaf else callees)
        if not is_leaf:
            self.drain(self.red_zone)
        self.settle()
        register, kind = self.register(), self.random.randrange(6)
        if kind == 0:
            self.emit(f"call *{self.pointer_to(callee)}")
        elif kind == 1:
            self.emit(f"lea {self.landing(callee, register)}(%rip), %{register}",
                      f"call *%{register}")
        elif kind == 2:
            # At -8, the return address overwrites the target.
            slot = self.random.choice([-8, 24])
            self.emit(f"push {self.pointer_to(callee)}", f"pop {slot}(%rsp)",
                      f"call *{slot}(%rsp)")
        elif kind == 3 and is_leaf:
            self.emit(f"push %{register}", "call gen_pops")
            is_leaf = False
        else:
            self.emit(f"call {callee}")
        self.defined = set(self.live)
        if not is_leaf:
            self.fill(self.red_zone)

    def jump_table(self, targets):
        table, (index, base) = self.label(), self.random.sample(REGISTERS, 2)
        conditions = [self.condition(), self.condition()]
        self.emit(f"mov $0, %{index}", f"mov $0, %{base}",
                  f"set{conditions[0]} %{self.part(index, 8)}",
                  f"set{conditions[1]} %{self.part(base, 8)}",
                  f"lea (%{index},%{base},2), %{index}")
        chosen = self.random.choices(targets, k=4)
        prefix = self.random.choice(["", "notrack "])
        if not self.is_pie and self.random.random() < 0.5:
            self.tables += [".section .rodata", f"{table}: .quad {', '.join(chosen)}"]
            self.emit(f"{prefix}jmp *{table}(,%{index},8)")
            return
        entries = [f"{self.landing(target, base)} - {table}" for target in chosen]
        self.tables += [".section .rodata", f"{table}: .long {', '.join(entries)}"]
        self.emit(f"lea {table}(%rip), %{base}", f"movslq (%{base},%{index},4), %{index}",
                  f"lea (%{base},%{index}), %{base}", f"mov $3, %{index}", f"{prefix}jmp *%{base}")

    def jump_back(self, target):
        out = self.label()
        if self.random.random() < 0.5:
            self.emit("dec %r13", f"jg {target}")
            return
        self.emit("xchg %r14, %rcx", f"jrcxz {out}", "lea -1(%rcx), %rcx", "xchg %r14, %rcx",
                  f"jmp {target}")
        self.place(out)
        self.emit("xchg %r14, %rcx")

    def end_block(self, earlier, later):
        self.settle()
        target, kind = self.random.choice(later[:4]), self.random.randrange(12)
        if kind < 4:
            for _ in range(self.random.randint(1, 2)):
                self.emit(f"j{self.random.choice(list(CONDITIONS))} "
                          f"{self.random.choice(later[:4])}")
        elif kind < 6:
            self.jump_back(self.random.choice(earlier))
        elif kind == 6:
            self.jump_table(later[:4])
        elif kind == 7:
            self.emit(f"jmp *{self.pointer_to(target)}")
        elif kind == 8:
            self.emit(f"push {self.pointer_to(target)}", "ret")
        elif kind == 9:
            self.emit(f"push {self.pointer_to(target)}", "pop -8(%rsp)", "jmp *-8(%rsp)")
        elif kind == 10:
            self.emit(f"j{self.condition()} {later[0]}", f"jmp {target}")

    def begin(self, name):
        self.lines, self.landings, self.stack = [], [], []
        self.place(name)
        if self.random.random() < 0.5:
            self.emit("endbr64")

    def function(self, name, callees):
        self.begin(name)
        pushes = self.random.randint(0, 2)
        self.emit(*[f"push %{self.register()}" for _ in range(pushes)],
                  f"lea -{FRAME - 8 * pushes}(%rsp), %rsp")
        self.stack = LOCALS + self.red_zone
        self.fill(self.stack)
        blocks = [self.label() for _ in range(self.random.randint(8, 30))]
        pieces = [self.tight_loop, self.skip_on_rcx, self.own_address, self.stack_operation,
                  self.string_operation, lambda: self.call(callees), lambda: self.call(callees)]
        for i, block in enumerate(blocks[:-1]):
            self.place(block)
            for _ in range(self.random.choice([0, 1, 2, 3, 5, 12])):
                self.random.choice(pieces)() if self.random.random() < 0.2 else self.any()
            self.end_block(blocks[:i + 1], blocks[i + 1:])
        self.place(blocks[-1])
        self.drain(self.stack)
        self.emit(f"lea {FRAME}(%rsp), %rsp",
                  self.random.choice(["ret", "rep ret", "bnd ret"] +
                                     [f"jmp {callee}" for callee in callees[:2]]))
        return self.finish(name)

    def leaf(self, name, last="ret"):
        self.begin(name)
        for _ in range(self.random.randint(0, 4)):
            self.any()
        self.settle()
        if self.random.random() < 0.7:  # an early way out, to an ending that is shared
            out = self.label()
            self.emit(f"j{self.condition()} {out}")
            for _ in range(self.random.randint(0, 2)):
                self.any()
            self.settle()
            self.place(out)
        self.emit(last)
        return self.finish(name)

    def finish(self, name):
        """Makes each straight run of instructions add its length to %r15."""
        lines, run = [], []
        for line in self.lines + self.landings:
            is_label = line.endswith(":")
            run += [] if is_label else [line]
            if run and (is_label or line.startswith(TRANSFERS)):
                at = self.random.randint(0, len(run) - (not is_label))
                lines += run[:at] + [f"lea {len(run) + 1}(%r15), %r15"] + run[at:]
                run = []
            lines += [line] if is_label else []
        if self.has_unwind_tables:
            lines = [".cfi_startproc", ".cfi_undefined %rip"] + lines + [".cfi_endproc"]
        return [f".type {name}, @function"] + lines + [f".size {name}, . - {name}"]

    def text(self):
        lines = [".text", ".globl gen_0, generated_start, generated_end", "generated_start = ."]
        for tier, names in enumerate(TIERS):
            for name in names:
                lines += self.function(name, sum(TIERS[tier + 1:], []))
        for name in LEAVES:
            lines += self.leaf(name)
        lines += self.leaf("gen_pops", "ret $8") + ["generated_end = .", "int3"]
        return "\n".join(lines + self.tables + ['.section .note.GNU-stack, "", @progbits'])


if __name__ == "__main__":
    print(Program(int(sys.argv[1]), "--no-pie" not in sys.argv).text())
