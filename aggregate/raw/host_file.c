#include "aggregate/raw/host_file.h"

#include "base/error.h"
#include "base/files.h"
#include "format/host_file.h"
#include "format/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const size_t LARGEST_FILE = 2ULL << 30;

struct extent {
	uint64_t offset, size, generation;
};

static int open_regular(const char *file, uint64_t *size, GError **error)
{
	int fd = open(file, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct stat found;
	bool is_open = fd >= 0 && !fstat(fd, &found);
	if (is_open && S_ISREG(found.st_mode)) {
		*size = found.st_size;
		return fd;
	}
	(void)fail_with(error, "%s", is_open ? "not a regular file" : g_strerror(errno));
	if (fd >= 0)
		close(fd);
	return -1;
}

enum found {
	FOUND_EXTENT,
	FOUND_ZEROS,
	FOUND_DAMAGE
};

static enum found read_header(int fd, uint64_t offset, struct extent_header *header)
{
	*header = (struct extent_header){0};
	if (pread(fd, header, sizeof *header, (off_t)offset) < 0)
		return FOUND_DAMAGE;
	if (!memcmp(header, &(struct extent_header){0}, sizeof *header))
		return FOUND_ZEROS;
	bool is_valid = !memcmp(header->magic, EXTENT_MAGIC, sizeof header->magic) &&
			header->capacity <= LARGEST_FILE && header->size <= header->capacity &&
			!header->stem[sizeof header->stem - 1] && !strchr(header->stem, '/');
	return is_valid ? FOUND_EXTENT : FOUND_DAMAGE;
}

// Fills `latest`, by stem. Returns the offset of the first damage, or -1.
static int64_t find_extents(int fd, uint64_t size, GHashTable *latest)
{
	int64_t damage = -1;
	for (uint64_t offset = 0; offset < size; offset += EXTENT_ALIGNMENT) {
		struct extent_header header;
		enum found found = read_header(fd, offset, &header);
		// What was cut off may have been a later snapshot, or another process.
		bool is_cut =
			found == FOUND_EXTENT && offset + sizeof header + header.capacity > size;
		if (damage < 0 && (found == FOUND_DAMAGE || is_cut))
			damage = (int64_t)offset;
		if (found != FOUND_EXTENT)
			continue;
		const struct extent *other = g_hash_table_lookup(latest, header.stem);
		if (header.size && (!other || other->generation < header.generation)) {
			struct extent *extent = g_new(struct extent, 1);
			*extent = (struct extent){offset, header.size, header.generation};
			g_hash_table_insert(latest, g_strdup(header.stem), extent);
		}
		offset +=
			(sizeof header + header.capacity - 1) / EXTENT_ALIGNMENT * EXTENT_ALIGNMENT;
	}
	return damage;
}

// `paths` may be NULL.
static bool list_extents(const char *file, GPtrArray *paths, GError **error)
{
	uint64_t size;
	int fd = open_regular(file, &size, error);
	if (fd < 0)
		return false;
	g_autoptr(GHashTable) latest =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	int64_t damage = find_extents(fd, size, latest);
	close(fd);
	GHashTableIter each;
	g_hash_table_iter_init(&each, latest);
	for (void *stem, *value; paths && g_hash_table_iter_next(&each, &stem, &value);) {
		const struct extent *extent = value;
		g_ptr_array_add(paths,
				g_strdup_printf("%s/%" PRIu64 "+%" PRIu64 "/%s" RAW_SUFFIX, file,
						extent->offset, extent->size, (const char *)stem));
	}
	return damage < 0 || fail_with(error, "corrupt or cut short at byte %" PRId64, damage);
}

void host_file_list(const char *file, GPtrArray *paths)
{
	if (!list_extents(file, paths, NULL))
		g_ptr_array_add(paths, g_strdup(file));
}

// Where "/OFFSET+SIZE/NAME" begins, or NULL for a file of its own.
static const char *extent_part(const char *path)
{
	const char *name = strrchr(path, '/'), *suffix = g_strrstr(path, HOST_FILE_SUFFIX "/");
	const char *part = suffix ? suffix + strlen(HOST_FILE_SUFFIX) : NULL;
	return part && part + 1 + strspn(part + 1, "0123456789+") == name ? part : NULL;
}

char *raw_file_holder(const char *path)
{
	const char *part = extent_part(path);
	return part ? g_strndup(path, part - path) : g_strdup(path);
}

// The size is taken anew, as the process may have written more since it was listed.
static GBytes *read_extent(const char *path, GError **error)
{
	g_autofree char *file = raw_file_holder(path);
	int fd = open_regular(file, &(uint64_t){0}, error);
	if (fd < 0)
		return NULL;
	uint64_t offset = g_ascii_strtoull(extent_part(path) + 1, NULL, 10);
	struct extent_header header;
	size_t wanted = read_header(fd, offset, &header) == FOUND_EXTENT ? header.size : 0;
	g_autofree char *bytes = g_malloc(wanted);
	ssize_t size = pread(fd, bytes, wanted, (off_t)(offset + sizeof header));
	if (size < 0)
		(void)fail_with(error, "%s", g_strerror(errno));
	close(fd);
	return size < 0 ? NULL : g_bytes_new_take(g_steal_pointer(&bytes), size);
}

GBytes *raw_file_read(const char *path, GError **error)
{
	if (extent_part(path))
		return read_extent(path, error);
	if (g_str_has_suffix(path, HOST_FILE_SUFFIX) && !list_extents(path, NULL, error))
		return NULL;
	return file_read(path, LARGEST_FILE, error);
}
