#include "launch/count_obstacle.h"

#include "launch/installation.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <unistd.h>

char *count_obstacle(const char *installation)
{
	g_autofree char *library = g_build_filename(installation, COUNT_FILE, NULL);
	struct utsname system;
	if (access(library, R_OK)) {
		int cause = errno;
		if (!uname(&system) && !g_str_equal(system.machine, "x86_64"))
			return g_strdup_printf("counting works on x86-64 only, and this is %s",
					       system.machine);
		return g_strdup_printf("cannot read %s: %s", library, g_strerror(cause));
	}
	size_t size = sysconf(_SC_PAGESIZE);
	void *page = mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (page == MAP_FAILED)
		return g_strdup_printf("counting needs writable, executable memory, which is "
				       "refused here (%s), as SELinux or systemd's "
				       "MemoryDenyWriteExecute can do",
				       g_strerror(errno));
	munmap(page, size);
	return NULL;
}
