// Time in calls on files, by the user's routine that made them.
#include "analysis/findings/properties.h"

#include "analysis/io.h"
#include "base/numbers.h"

// Below the 4 KiB of the C library's own buffer, a call costs more than its bytes.
static const double SMALL_BYTES = 2048;
static const double MANY_CALLS = 1000;

struct routine_io {
	struct io_sums all, of_kind[CALL_METADATA + 1];
	double waited_s; // for other ranks, in collective calls
};

static bool is_small(const struct routine_io *io)
{
	const struct io_sums *reads = &io->of_kind[CALL_READ], *writes = &io->of_kind[CALL_WRITE];
	double calls = reads->calls + writes->calls;
	return calls >= MANY_CALLS &&
	       io->all.read_bytes + io->all.written_bytes < SMALL_BYTES * calls &&
	       reads->seconds + writes->seconds >=
		       io->of_kind[CALL_SYNC].seconds + io->of_kind[CALL_OPEN].seconds;
}

static enum call_kind main_kind(const struct routine_io *io)
{
	enum call_kind most = CALL_READ;
	for (enum call_kind kind = CALL_READ; kind <= CALL_METADATA; kind++)
		if (io->of_kind[kind].seconds > io->of_kind[most].seconds)
			most = kind;
	return most;
}

static char *describe_small(const struct routine_io *io, const char *place, const char *files)
{
	bool reads = io->of_kind[CALL_READ].seconds > io->of_kind[CALL_WRITE].seconds;
	const struct io_sums *sums = &io->of_kind[reads ? CALL_READ : CALL_WRITE];
	g_autofree char *calls = text_count(sums->calls),
			*size = text_bytes((sums->read_bytes + sums->written_bytes) /
					   MAX(sums->calls, 1));
	return g_strdup_printf("%s %s %s in %s calls of %s each.", place,
			       reads ? "reads" : "writes", files, calls, size);
}

static char *describe_slow(const struct profile *profile, const struct routine_io *io,
			   const char *place, const char *files)
{
	enum call_kind kind = main_kind(io);
	const struct io_sums *sums = &io->of_kind[kind];
	double moved = kind == CALL_READ ? io->all.read_bytes : io->all.written_bytes;
	g_autofree char *calls = text_count(sums->calls), *bytes = text_bytes(moved),
			*rate = text_bytes(moved / sums->seconds);
	if (kind == CALL_READ || kind == CALL_WRITE)
		return g_strdup_printf("%s %s %s %s %s, at %s/s.", place,
				       kind == CALL_READ ? "reads" : "writes", bytes,
				       kind == CALL_READ ? "from" : "to", files, rate);
	return g_strdup_printf("%s waits in %s on %s, %s time%s.", place,
			       function_at(profile, sums->heaviest->key.function)->name, files,
			       calls, sums->calls == 1 ? "" : "s");
}

static const char *advice_for_slow(const struct io_sums *sums, enum call_kind kind)
{
	if (kind == CALL_SYNC)
		return sums->calls > 1
			       ? "Sync less often: once for a file that a restart needs, and no "
				 "other."
			       : "Write less, or leave the sync out if no restart needs the file.";
	if (kind == CALL_READ)
		return "Read less, or keep what is read again in memory.";
	if (kind == CALL_METADATA)
		return "Make those calls less often.";
	return kind == CALL_WRITE ? NULL : "Use fewer files, and keep them open.";
}

// The rank that has most of the routine's time in that call, or NONE.
static int lone_rank(const struct analysis *analysis, const struct row *row)
{
	for_each_row (site, analysis->profile, VIEW_IO_SITES)
		if (site->key.function == row->key.function &&
		    site->key.caller == row->key.caller && site->key.line == row->key.line)
			return analysis->overview->rank_count > 1 &&
					       site->max_s > ALL_BUT_A_LITTLE * site->time.self
				       ? site->slowest_rank
				       : NONE;
	return NONE;
}

static void add_finding(struct analysis *analysis, const struct routine_io *io)
{
	const struct profile *profile = analysis->profile;
	enum call_kind kind = main_kind(io);
	const struct io_sums *sums = &io->of_kind[kind];
	const struct row *row = sums->heaviest;
	struct finding *finding = analysis_add(analysis, io->all.seconds - io->waited_s, 1);
	g_autofree char *place = finding_set_hot_location(
		finding, profile,
		(struct hot_location){row->key.caller, row->key.file, row->key.line,
				      .context = row->context});
	g_autofree char *known = io_files_in_words(profile, sums);
	const char *files = known ? known : "files";
	finding->what = is_small(io) ? describe_small(io, place, files)
				     : describe_slow(profile, io, place, files);
	if (!is_small(io))
		finding->advice = advice_for_slow(sums, kind);
	if ((finding->cause_rank = lone_rank(analysis, row)) != NONE)
		finding->why = g_strdup_printf("Rank %d does it all.", finding->cause_rank);
}

void find_file_io(struct analysis *analysis)
{
	const struct profile *profile = analysis->profile;
	if (!analysis_is_notable(analysis, analysis->overview->time_s[TIME_IO]))
		return;
	g_autoptr(GHashTable) by_routine = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) routines = g_ptr_array_new_with_free_func(g_free);
	for_each (const struct row, row, profile->tables[TABLE_ROWS]) {
		bool is_io = row->key.function != NONE &&
			     function_at(profile, row->key.function)->kind == FUNCTION_IO;
		if (!is_io || row->key.caller == NONE ||
		    (row->key.view != VIEW_IO && row->key.view != VIEW_IO_SITES))
			continue;
		struct routine_io *io =
			g_hash_table_lookup(by_routine, GINT_TO_POINTER(row->key.caller));
		if (!io) {
			g_ptr_array_add(routines, io = g_new0(struct routine_io, 1));
			g_hash_table_insert(by_routine, GINT_TO_POINTER(row->key.caller), io);
		}
		if (row->key.view == VIEW_IO_SITES) {
			io->waited_s += row->wait_s;
		} else if (call_kind_is_on_files(io_row_kind(profile, row))) {
			io_sums_add(&io->all, profile, row);
			io_sums_add(&io->of_kind[io_row_kind(profile, row)], profile, row);
		}
	}
	for_each_pointer (const struct routine_io, io, routines)
		if (analysis_is_worth(analysis, io->all.seconds - MAX(io->waited_s, 0)) &&
		    is_small(io) == (analysis->property->variant == SMALL_IO))
			add_finding(analysis, io);
}
