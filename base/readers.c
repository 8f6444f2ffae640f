#include "base/readers.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>

void readers_narrow(struct readers *readers, struct readers other)
{
	if (readers->kind == READERS_GROUP && other.kind == READERS_GROUP &&
	    readers->group != other.group)
		readers->kind = READERS_NONE;
	else if (other.kind > readers->kind)
		*readers = other;
}

// With an access control list, the group's bits are a mask, and do not say what the group may do.
static bool has_acl(const char *path)
{
	return getxattr(path, "system.posix_acl_access", NULL, 0) > 0;
}

void readers_narrow_to_file(struct readers *readers, const char *path)
{
	struct stat file = {0};
	stat(path, &file);
	bool is_directory = S_ISDIR(file.st_mode),
	     by_group = file.st_mode & (is_directory ? S_IXGRP : S_IRGRP),
	     by_others = file.st_mode & (is_directory ? S_IXOTH : S_IROTH);
	if (by_group && by_others)
		return;
	readers_narrow(readers,
		       (struct readers){by_group && !has_acl(path) ? READERS_GROUP : READERS_NONE,
					file.st_gid});
}

void readers_narrow_to_path(struct readers *readers, const char *path)
{
	g_autofree char *real = realpath(path, NULL);
	readers_narrow_to_file(readers, path);
	for (char *slash; real && (slash = strrchr(real, '/')) && slash > real;) {
		*slash = '\0';
		readers_narrow_to_file(readers, real);
	}
}

static mode_t allowed_mode(struct readers readers, const struct stat *file)
{
	if (readers.kind == READERS_ALL)
		return 0777;
	return readers.kind == READERS_GROUP && readers.group == file->st_gid ? 0770 : 0700;
}

int readers_create_file(struct readers readers, char *template)
{
	int fd = g_mkstemp_full(template, O_RDWR | O_CLOEXEC,
				readers.kind == READERS_ALL ? 0666 : 0600);
	// Which group a file gets is known only once it exists.
	struct stat file;
	if (fd >= 0 && readers.kind == READERS_GROUP && !fstat(fd, &file) && !has_acl(template)) {
		mode_t mask = umask(0);
		umask(mask);
		fchmod(fd, 0666 & ~mask & allowed_mode(readers, &file));
	}
	return fd;
}

void readers_restrict(struct readers readers, const char *path)
{
	struct stat file;
	if (readers.kind != READERS_ALL && !stat(path, &file))
		chmod(path, file.st_mode & (has_acl(path) ? 0700 : allowed_mode(readers, &file)));
}
