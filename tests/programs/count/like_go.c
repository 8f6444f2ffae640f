// Has what Go's linker leaves in a program: a section, a note, and names with dots.
#include "../profile/spin.h"

__attribute__((section(".go.buildinfo"), used)) static char information[16];
__asm__(".pushsection .note.go.buildid, \"a\", @note\n"
	".balign 4\n.long 4, 4, 4\n.ascii \"Go\\0\\0abcd\"\n.popsection");

void kernel(void) __asm__("main.kernel");
__attribute__((noipa)) void kernel(void)
{
	spin(0.05);
}

int main(void)
{
	kernel();
	return 0;
}
