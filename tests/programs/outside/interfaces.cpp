// Writes and reads one file through each of POSIX, stdio and C++ streams, and leaves the last for
// the exit to flush.
#include <cstdio>
#include <fcntl.h>
#include <fstream>
#include <string>
#include <sys/uio.h>
#include <unistd.h>

static char bytes[100000] = "SECRET-CONTENTS";

__attribute__((noinline)) static bool with_posix()
{
	int fd = open("posix.dat", O_RDWR | O_CREAT | O_TRUNC, 0600), copy = dup(fd);
	iovec parts[] = {{bytes, 10}, {bytes, 20}};
	for (int i = 0; i < 100; i++)
		if (write(fd, bytes, 1000) < 0) // POSIX WRITE
			return false;
	return writev(copy, parts, 2) == 30 && !fsync(fd) &&
	       pread(fd, bytes, sizeof bytes, 50000) == 50030 && !close(fd) && !close(copy);
}

__attribute__((noinline)) static bool with_stdio()
{
	FILE *file = fopen("stdio.dat", "w+");
	for (int i = 0; i < 10000; i++)
		fprintf(file, "%d\n", i); // STDIO WRITE
	rewind(file);
	while (fgets(bytes, 100, file))
		continue;
	return !fclose(file);
}

__attribute__((noinline)) static bool with_streams()
{
	std::ofstream out("streams.dat");
	for (int i = 0; i < 10000; i++)
		out << i << '\n'; // STREAM WRITE
	out.write(bytes, sizeof bytes);
	out.close();
	std::ifstream in("streams.dat");
	for (std::string line; std::getline(in, line);)
		continue;
	return in.eof();
}

int main()
{
	return !(with_posix() && with_stdio() && with_streams()) ||
	       fputs("unflushed", fopen("exit.dat", "w")) < 0;
}
