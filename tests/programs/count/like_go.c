// Has what Go's linker leaves in a program: a section, a note, and names with dots.
__attribute__((section(".go.buildinfo"), used)) static char information[16];
__asm__(".pushsection .note.go.buildid, \"a\", @note\n"
	".balign 4\n.long 4, 4, 4\n.ascii \"Go\\0\\0abcd\"\n.popsection");

void kernel(void) __asm__("main.kernel");
__attribute__((noipa)) void kernel(void)
{
	for (volatile int i = 0; i < 100000000; i++)
		continue;
}

int main(void)
{
	kernel();
	return 0;
}
