#include "launch/spare.h"

#include "base/files.h"
#include "format/host_file.h"
#include "format/layout.h"
#include "format/settings.h"
#include "report/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

void spare_init(struct spare *spare, const struct output *output)
{
	// Not in $TMPDIR, which jobs clean too.
	g_autofree char *directory = g_strdup("/tmp/sample-run-XXXXXX");
	*spare = (struct spare){
		.raw = open(output->raw_directory, O_PATH | O_DIRECTORY | O_CLOEXEC)};
	if (spare->raw < 0 || !g_mkdtemp(directory))
		return;
	g_autofree char *target = g_strdup_printf("/proc/%d/fd/%d", getpid(), spare->raw),
			*link = g_strconcat(directory, SPARE_RENAMED, NULL),
			*raw = g_strconcat(directory, SPARE_RAW, NULL);
	if (!symlink(target, link))
		mkdir(raw, 0777);
	spare->directory = g_steal_pointer(&directory);
}

void spare_deinit(struct spare *spare)
{
	if (spare->directory)
		file_remove_tree(spare->directory);
	g_clear_pointer(&spare->directory, g_free);
}

static bool copy_file(const char *from, const char *to)
{
	struct stat file;
	int in = open(from, O_RDONLY | O_CLOEXEC);
	if (in < 0)
		return errno == ENOENT; // a draft of a process that is still running
	// A host's file may hold other processes, and of two snapshots the merge takes the later.
	bool appends = g_str_has_suffix(to, HOST_FILE_SUFFIX);
	int out = fstat(in, &file)
			  ? -1
			  : open(to, O_WRONLY | O_CREAT | O_CLOEXEC | (appends ? 0 : O_TRUNC),
				 file.st_mode);
	if (out >= 0 && appends)
		lseek(out, -lseek(out, 0, SEEK_END) & (EXTENT_ALIGNMENT - 1), SEEK_END);
	ssize_t sent = -1;
	while (out >= 0 && (sent = sendfile(out, in, NULL, INT_MAX)) > 0)
		continue;
	close(in);
	// A kept binary has its original's time.
	return out >= 0 && !futimens(out, (struct timespec[]){file.st_atim, file.st_mtim}) &&
	       !close(out) && !sent;
}

static bool copy_files(const char *spare, const char *name, const char *to)
{
	g_autofree char *from = g_build_filename(spare, name, NULL);
	g_autoptr(GDir) listing = g_dir_open(from, 0, NULL);
	for (const char *file; listing && (file = g_dir_read_name(listing));) {
		g_autofree char *source = g_build_filename(from, file, NULL),
				*target = g_build_filename(to, file, NULL);
		if (g_mkdir_with_parents(to, 0777) || !copy_file(source, target))
			return false;
	}
	return true;
}

static void follow(struct output *output, const char *raw)
{
	g_autofree char *profile = g_path_get_dirname(raw),
			*named = realpath(output->directory, NULL);
	g_free(output->raw_directory);
	output->raw_directory = g_strdup(raw);
	if (g_strcmp0(named, profile) == 0)
		return;
	text_paragraph(stderr, "sample-run: ", "%s was moved during the run; the profile is in %s.",
		       output->directory, profile);
	g_free(output->directory);
	output->directory = g_steal_pointer(&profile);
}

bool spare_recover(struct spare *spare, struct output *output, bool is_still_used)
{
	if (spare->raw < 0)
		return false;
	g_autofree char *held = g_strdup_printf("/proc/self/fd/%d", spare->raw),
			*found = realpath(held, NULL);
	g_autofree char *raw = g_strdup(found ? found : output->raw_directory);
	close(spare->raw);
	bool was_renamed = !g_str_equal(raw, output->raw_directory);
	g_mkdir_with_parents(raw, 0777);
	if (was_renamed || !found)
		follow(output, raw);
	if (!spare->directory)
		return !found;
	g_autofree char *trace = g_build_filename(output->directory, TRACE_DIRECTORY, NULL),
			*link = g_strconcat(spare->directory, SPARE_RENAMED, NULL);
	if (!copy_files(spare->directory, SPARE_RAW, raw) ||
	    !copy_files(spare->directory, TRACE_DIRECTORY, trace)) {
		text_paragraph(
			stderr, "sample-run: ",
			"cannot write in %s: %s. Run sample-merge on %s, which has the raw files.",
			raw, g_strerror(errno), spare->directory);
		g_clear_pointer(&spare->directory, g_free);
	} else if (was_renamed && is_still_used && !unlink(link) && !symlink(raw, link)) {
		g_clear_pointer(&spare->directory, g_free);
	}
	spare_deinit(spare);
	return !found;
}
