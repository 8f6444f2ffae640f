// `resumes HOW SHARE` does SHARE percent of its work if it finds what an earlier run has left.
// HOW it looks: read, update (as Fortran opens files), stat, or hidden (in a directory's name).
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static volatile double sum;

__attribute__((noipa)) static void solve(long steps)
{
	for (long i = 0; i < steps; i++)
		sum += 1 / (sum + 1);
}

static int has_run_before(const char *how)
{
	char letter;
	if (!strcmp(how, "hidden"))
		return mkdir("earlier", 0777) != 0;
	if (!strcmp(how, "stat"))
		return !stat("restart", &(struct stat){0});
	return read(open("restart", strcmp(how, "read") ? O_RDWR : O_RDONLY), &letter, 1) > 0;
}

int main(int argc, char **argv)
{
	if (argc < 3)
		return 2;
	int resumes = has_run_before(argv[1]);
	// Output is examined, and opened for reading too, without being input.
	stat("output", &(struct stat){0});
	int output = open("output", O_RDWR | O_CREAT, 0666);
	solve(400000 * (resumes ? strtol(argv[2], NULL, 10) : 100));
	return write(output, "x", 1) < 0 || (!resumes && write(creat("restart", 0666), "x", 1) < 0);
}
