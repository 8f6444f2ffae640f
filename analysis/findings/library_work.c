// Time in libraries that the program asks for and could do without: turning numbers into text and
// back, allocating, elementary functions, and a slow BLAS.
#include "analysis/findings/properties.h"

#include "analysis/io.h"
#include "analysis/summaries/summarize.h"

#define ALLOCATOR                                                                                  \
	"^(__(libc|GI___libc)_|tc_|je_)?((m|c|re|aligned_)alloc|c?free|(posix_)?memalign)$|^"      \
	"operator (new|delete)"
#define C_FORMATTING "printf|scanf|strto(d|f|ld|l|ul|ll)(_l|_internal)?$|^ato[fil]$|[ef]cvt"
#define FORMATTING                                                                                 \
	C_FORMATTING "|[io]stream.*::(_M_insert|_M_extract|operator(<<|>>))|^for_(write|read)_("   \
		     "seq|int)_(fmt|lis)"
#define GFORTRAN_IO "^_?gfortran_(transfer_|st_write|st_read)"
#define ELEMENTARY                                                                                 \
	"^(std::|_ZGV[a-z][NM][0-9x]+[vl0-9]+_|_*)(c?(pow|exp|log|sqrt|abs|a?(sin|cos|tan)h?)|"    \
	"exp(2|10|m1)|log(2|10|1p)|sincos|"                                                        \
	"atan2|"                                                                                   \
	"hypot|cbrt|erfc?|[lt]gamma|fmod|[jy][01n])(f|l|q|f32|f64|f32x)?(_finite|<.*)?$"
#define BLAS_3 "^[sdcz](gemm|(sy|he)(mm|rk|r2k)|tr[ms]m)$"
#define BLAS_2 "^[sdcz]((ge|sy|he|tr)mv|trsv|ger[uc]?|(sy|he)r2?)$"

static bool matches(const char *pattern, const struct profile *profile, int function)
{
	return g_regex_match_simple(pattern, function_at(profile, function)->name, G_REGEX_RAW, 0);
}

bool context_is_in_allocator(const struct profile *profile, int context)
{
	static GRegex *allocator;
	if (!allocator)
		allocator = g_regex_new(ALLOCATOR, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
	for (; context != NONE && !function_is_users(profile, context_function(profile, context));
	     context = context_at(profile, context)->parent)
		if (g_regex_match(allocator, function_in(profile, context)->name, 0, NULL))
			return true;
	return false;
}

// Rows added up by the user's routine.
struct routine_work {
	double seconds;
	const struct row *heaviest;
};

static void work_add_row(struct routine_work *work, const struct row *row)
{
	work->seconds += row->time.self;
	if (!work->heaviest || row->time.self > work->heaviest->time.self)
		work->heaviest = row;
}

// Of the rows of VIEW_ENTRIES whose function matches.
static struct routine_work *work_by_routine(const struct analysis *analysis, const char *pattern)
{
	const struct profile *profile = analysis->profile;
	struct routine_work *works =
		g_new0(struct routine_work, profile_count(profile, TABLE_FUNCTIONS) + 1);
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
	double all_s = 0;
	for_each (const struct row, row, profile->tables[TABLE_ROWS]) {
		if (row->key.view != VIEW_ENTRIES || row->key.function == NONE ||
		    row->key.caller == NONE ||
		    !g_regex_match(regex, function_at(profile, row->key.function)->name, 0, NULL))
			continue;
		work_add_row(&works[row->key.caller], row);
		all_s += row->time.self;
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

// By the tree, as the entry point is often a container's constructor, which does other work too.
void find_allocator_time(struct analysis *analysis)
{
	const struct profile *profile = analysis->profile;
	int functions = profile_count(profile, TABLE_FUNCTIONS);
	g_autofree struct routine_work *works = g_new0(struct routine_work, functions + 1);
	const struct frame *users;
	double all_s = 0;
	for_each_row (row, profile, VIEW_TREE)
		if (row->time.self > 0 && context_is_in_allocator(profile, row->context) &&
		    context_user_frames(profile, row->context, &users, 1)) {
			work_add_row(&works[users->function], row);
			all_s += row->time.self;
		}
	for (int id = 0; analysis_is_notable(analysis, all_s) && id < functions; id++) {
		if (!works[id].heaviest || !analysis_is_worth(analysis, works[id].seconds))
			continue;
		int context = works[id].heaviest->context;
		context_user_frames(profile, context, &users, 1);
		struct finding *finding = analysis_add(analysis, works[id].seconds, 0.9);
		g_autofree char *place = finding_set_hot_location(
			finding, profile,
			(struct hot_location){id, users->file, users->line, .context = context});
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
		if ((row->key.view != VIEW_CALLS && row->key.view != VIEW_ENTRIES) ||
		    row->key.function == NONE || row->key.caller == NONE)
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

// As in "pow (41%) and exp (22%)", with shares of all the time.
static char *math_functions_in_words(const struct analysis *analysis, int routine)
{
	enum {
		MOST_NAMED = 3
	};
	const struct profile *profile = analysis->profile;
	g_autoptr(GPtrArray) rows = rows_of_view(profile, VIEW_ENTRIES);
	GString *words = g_string_new(NULL);
	int named = 0;
	for_each_pointer (const struct row, row, rows)
		if (named < MOST_NAMED && row->key.caller == routine && row->key.function != NONE &&
		    (!named || analysis_is_worth(analysis, row->time.self)) &&
		    matches(ELEMENTARY, profile, row->key.function)) {
			g_string_append_printf(words, "%s%s (%.0f%%", named++ ? ", " : "",
					       function_at(profile, row->key.function)->name,
					       100 * row->time.self / analysis->overview->all_s);
			if (row->key.file != NONE)
				g_string_append_printf(words, ", line %d", row->key.line);
			g_string_append_c(words, ')');
		}
	return g_string_free(words, FALSE);
}

void find_math_library(struct analysis *analysis)
{
	const struct profile *profile = analysis->profile;
	g_autofree struct routine_work *works = work_by_routine(analysis, ELEMENTARY);
	for (int id = 0; works && id < profile_count(profile, TABLE_FUNCTIONS); id++) {
		// A script's time is in the interpreter, whatever it calls.
		if (!works[id].heaviest || !analysis_is_notable(analysis, works[id].seconds) ||
		    !module_does_work(profile, function_at(profile, id)->module))
			continue;
		struct finding *finding;
		g_autofree char *place = add_finding(analysis, &works[id], &finding),
				*functions = math_functions_in_words(analysis, id);
		finding->what = g_strdup_printf("%s spends that time in %s.", place, functions);
		int heaviest = works[id].heaviest->key.function;
		if (matches("^_ZGV", profile, heaviest)) // the vector form already
			finding->advice = "Compute those values less often, as by keeping those "
					  "that do not change.";
		if (matches("pow", profile, heaviest))
			finding->advice =
				"Multiply where the exponent is a small whole number, and use "
				"sqrt for a half.";
	}
}

// A tuned BLAS has its loops in kernels, and the reference one in the routines of the interface.
void find_slow_library(struct analysis *analysis)
{
	const double gain_3 = 0.8, gain_2 = 0.5; // the latter are bound by memory
	const struct profile *profile = analysis->profile;
	const struct row *heaviest = NULL;
	double seconds = 0;
	for_each_row (row, profile, VIEW_FUNCTIONS) {
		if (row->time.self <= row->time.total / 2 ||
		    row->time.self < analysis->overview->all_s / 1000 ||
		    !matches(BLAS_3 "|" BLAS_2, profile, row->key.function))
			continue;
		seconds += row->time.self *
			   (matches(BLAS_3, profile, row->key.function) ? gain_3 : gain_2);
		if (!heaviest || row->time.self > heaviest->time.self)
			heaviest = row;
	}
	if (!heaviest || heaviest->context == NONE || !analysis_is_notable(analysis, seconds))
		return;
	struct finding *finding = analysis_add(analysis, seconds, 0.9);
	const struct function *function = function_at(profile, heaviest->key.function);
	const struct frame *caller = NULL;
	int context = context_at(profile, heaviest->context)->parent;
	g_autoptr(GPtrArray) entries = rows_of_view(profile, VIEW_ENTRIES);
	for (guint i = entries->len; i--;) {
		const struct row *entry = entries->pdata[i];
		if (entry->context != NONE &&
		    context_function(profile, entry->context) == heaviest->key.function)
			context = entry->context;
	}
	context_user_frames(profile, context, &caller, 1);
	g_autofree char *place =
		caller ? finding_set_hot_location(finding, profile,
						  (struct hot_location){caller->function,
									caller->file, caller->line,
									.context = context})
		       : g_strdup("The program");
	finding->what = g_strdup_printf(
		"%s calls %s of the reference BLAS, in %s.", place, function->name,
		function->module == NONE ? "unknown code"
					 : module_at(profile, function->module)->name);
	finding->is_estimate = true;
}
