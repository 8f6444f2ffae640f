// Time in the system libraries that the program asks for and could do without: turning numbers into
// text and back, and allocating.
#include "analysis/findings/properties.h"

#include "analysis/io.h"

#define ALLOCATOR                                                                                  \
	"^(__(libc|GI___libc)_|tc_|je_)?((m|c|re|aligned_)alloc|c?free|(posix_)?memalign)$|^"      \
	"operator (new|delete)"
#define C_FORMATTING "printf|scanf|strto(d|f|ld|l|ul|ll)(_l|_internal)?$|^ato[fil]$|[ef]cvt"
#define FORMATTING                                                                                 \
	C_FORMATTING "|[io]stream.*::(_M_insert|_M_extract|operator(<<|>>))|^for_(write|read)_("   \
		     "seq|int)_(fmt|lis)"
#define GFORTRAN_IO "^_?gfortran_(transfer_|st_write|st_read)"

static bool matches(const char *pattern, const struct profile *profile, int function)
{
	return g_regex_match_simple(pattern, function_at(profile, function)->name, G_REGEX_RAW, 0);
}

bool context_is_in_allocator(const struct profile *profile, int context)
{
	for (; context != NONE && !function_is_users(profile, context_function(profile, context));
	     context = context_at(profile, context)->parent)
		if (matches(ALLOCATOR, profile, context_function(profile, context)))
			return true;
	return false;
}

// The rows of VIEW_ENTRIES whose function matches, added up by the user's routine.
struct routine_work {
	double seconds;
	const struct row *heaviest;
};

static struct routine_work *work_by_routine(const struct analysis *analysis, const char *pattern)
{
	const struct profile *profile = analysis->profile;
	struct routine_work *works =
		g_new0(struct routine_work, profile_count(profile, TABLE_FUNCTIONS) + 1);
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
	double all_s = 0;
	for_each (const struct row, row, profile->tables[TABLE_ROWS]) {
		if (row->key.view != VIEW_ENTRIES ||
		    !g_regex_match(regex, function_at(profile, row->key.function)->name, 0, NULL))
			continue;
		struct routine_work *work = &works[row->key.caller];
		work->seconds += row->time.self;
		all_s += row->time.self;
		if (!work->heaviest || row->time.self > work->heaviest->time.self)
			work->heaviest = row;
	}
	if (!analysis_is_notable(analysis, all_s))
		g_clear_pointer(&works, g_free);
	return works;
}

// Returns the place in words.
static char *add_finding(struct analysis *analysis, const struct routine_work *work,
			 struct finding **finding)
{
	const struct row *row = work->heaviest;
	*finding = analysis_add(analysis, work->seconds, 0.9);
	return finding_set_hot_location(*finding, analysis->profile,
					(struct hot_location){row->key.caller, row->key.file,
							      row->key.line,
							      .context = row->context});
}

void find_allocator_time(struct analysis *analysis)
{
	g_autofree struct routine_work *works = work_by_routine(analysis, ALLOCATOR);
	for (int id = 0; works && id < profile_count(analysis->profile, TABLE_FUNCTIONS); id++) {
		if (!works[id].heaviest || !analysis_is_worth(analysis, works[id].seconds))
			continue;
		struct finding *finding;
		g_autofree char *place = add_finding(analysis, &works[id], &finding);
		finding->what = g_strdup_printf(
			"%s spends that time allocating and freeing memory.", place);
	}
}

// gfortran's formatted and unformatted transfers have the same entry points, but only the former
// go on into the C library's conversions.
static bool gfortran_formats(const struct profile *profile)
{
	const double least_share = 0.1; // of libgfortran's time; writing real numbers gives a half
	double formatting_s = 0, all_s = 0;
	for_each (const struct row, row, profile->tables[TABLE_ROWS]) {
		if (row->key.view != VIEW_CALLS && row->key.view != VIEW_ENTRIES)
			continue;
		int module = function_at(profile, row->key.caller)->module;
		if (row->key.view == VIEW_ENTRIES &&
		    matches(GFORTRAN_IO, profile, row->key.function))
			all_s += row->time.self;
		else if (module != NONE &&
			 g_str_has_prefix(module_at(profile, module)->name, "libgfortran") &&
			 matches(C_FORMATTING, profile, row->key.function))
			formatting_s += row->time.total;
	}
	return formatting_s > least_share * all_s;
}

static char *files_of_routine(const struct profile *profile, int function, bool *reads)
{
	struct io_sums sums = {0};
	for_each_row (row, profile, VIEW_IO)
		if (row->key.caller == function && row->bytes > 0)
			io_sums_add(&sums, profile, row);
	*reads = sums.read_bytes > sums.written_bytes;
	return io_files_in_words(profile, &sums);
}

void find_formatted_io(struct analysis *analysis)
{
	const struct profile *profile = analysis->profile;
	g_autofree struct routine_work *works = work_by_routine(
		analysis, gfortran_formats(profile) ? FORMATTING "|" GFORTRAN_IO : FORMATTING);
	for (int id = 0; works && id < profile_count(profile, TABLE_FUNCTIONS); id++) {
		if (!works[id].heaviest || !analysis_is_worth(analysis, works[id].seconds))
			continue;
		struct finding *finding;
		bool reads;
		g_autofree char *place = add_finding(analysis, &works[id], &finding),
				*files = files_of_routine(profile, id, &reads);
		if (files)
			finding->what =
				g_strdup_printf(reads ? "%s parses numbers from the text in %s."
						      : "%s formats numbers as text, into %s.",
						place, files);
		else
			finding->what =
				g_strdup_printf("%s converts numbers to or from text.", place);
	}
}
