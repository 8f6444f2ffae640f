// A profile holds source text, so it and all that is made from it are no more readable than its
// most private source.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Who, beside the user, may read something.
struct readers {
	enum {
		READERS_ALL,
		READERS_GROUP,
		READERS_NONE
	} kind;
	unsigned group;
};

// Each takes away those who may not read another thing: a file by its own permissions, or a file
// with the directories above it.
void readers_narrow(struct readers *readers, struct readers other);
void readers_narrow_to_file(struct readers *readers, const char *path);
void readers_narrow_to_path(struct readers *readers, const char *path);

// As g_mkstemp_full: a new file for these readers, as far as the umask allows. -1 on failure.
int readers_create_file(struct readers readers, char *template);
// Takes from a file or directory that is not yet in its place the permissions of all others.
void readers_restrict(struct readers readers, const char *path);
