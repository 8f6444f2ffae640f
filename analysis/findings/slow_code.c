// The user's routines that stall, or do their flops one at a time. Each loop has one ailment.
#include "analysis/findings/properties.h"

#include "analysis/findings/diagnosis.h"
#include "analysis/findings/hot_location.h"
#include "analysis/summaries/summarize.h"

#include <math.h>

// The parts of one function that have one ailment.
struct patient {
	int function;
	enum ailment ailment;
	struct build build;
	struct figures main; // of the largest part
	double seconds;      // that could be won back
	GArray *portions;    // of those, by loop
};

static void patient_clear(void *patient)
{
	g_array_unref(((struct patient *)patient)->portions);
}

// `portions` are the loops that the figures are about, with their own time.
static void admit(struct patient *patients, const struct figures *figures,
		  const struct portion *portions, guint count)
{
	enum ailment ailment = diagnose(figures);
	struct patient *patient = &patients[ailment];
	double gain = ailment_gain(ailment, figures, &patient->build);
	for (guint i = 0; i < count; i++)
		g_array_append_vals(patient->portions,
				    &(struct portion){portions[i].id, gain * portions[i].seconds},
				    1);
	patient->seconds += gain * figures->seconds;
	if (figures->seconds > patient->main.seconds)
		patient->main = *figures;
}

// A loop with enough samples is judged by itself, and the others with the rest of the function.
static void examine(const struct profile *profile, const struct row *function,
		    const GPtrArray *loops, GArray *all)
{
	struct build build = build_of(profile, function->key.function);
	struct figures rest, own;
	if (build.level == 0 || !figures_of_row(&rest, profile, function))
		return;
	struct patient patients[AILMENTS];
	for (int ailment = 0; ailment < AILMENTS; ailment++)
		patients[ailment] = (struct patient){
			function->key.function, ailment, build,
			.portions = g_array_new(FALSE, FALSE, sizeof(struct portion))};
	g_autoptr(GArray) others = g_array_new(FALSE, FALSE, sizeof(struct portion));
	struct portion outside = {NONE, function->time.self};
	for (guint i = 0; i < loops->len; i++) {
		const struct row *loop = loops->pdata[i];
		if (loop->key.function != function->key.function)
			continue;
		struct portion portion = {loop->key.loop, loop->time.self};
		outside.seconds -= portion.seconds;
		if (figures_of_row(&own, profile, loop)) {
			admit(patients, &own, &portion, 1);
			figures_subtract(&rest, &own);
		} else {
			g_array_append_val(others, portion);
		}
	}
	g_array_append_val(others, outside);
	rest.trips = NAN;
	if (rest.samples >= FEWEST_SAMPLES && rest.cycles > 0 && rest.instructions > 0)
		admit(patients, &rest, (const struct portion *)others->data, others->len);
	for (int ailment = 0; ailment < AILMENTS; ailment++)
		if (patients[ailment].seconds > 0)
			g_array_append_val(all, patients[ailment]);
		else
			patient_clear(&patients[ailment]);
}

// By function.
static double *count_mpi_calls(const struct profile *profile)
{
	double *calls = g_new0(double, profile_count(profile, TABLE_FUNCTIONS) + 1);
	for (int id = 0; id < profile_count(profile, TABLE_ROWS); id++) {
		const struct row *row = row_at(profile, id);
		int caller = row->key.view == VIEW_MPI && row->context != NONE
				     ? context_at(profile, row->context)->parent
				     : NONE;
		if (caller != NONE)
			calls[context_function(profile, caller)] += row->calls;
	}
	return calls;
}

// Those of the hottest functions come first.
static GArray *find_patients(const struct profile *profile)
{
	GArray *patients = g_array_new(FALSE, FALSE, sizeof(struct patient));
	g_array_set_clear_func(patients, patient_clear);
	if (!run_of(profile)->counting && metric_with_role(profile, ROLE_CYCLES) == NONE)
		return patients;
	g_autoptr(GPtrArray) functions = rows_of_view(profile, VIEW_FUNCTIONS),
			     loops = rows_of_view(profile, VIEW_LOOPS);
	// The time between such frequent calls is polling, or the wake of the calls and their
	// timers.
	const double most_calls_a_second = 1e6;
	g_autofree double *mpi_calls = count_mpi_calls(profile);
	for (guint i = 0; i < functions->len; i++) {
		const struct row *row = functions->pdata[i];
		if (row->time.samples >= FEWEST_SAMPLES &&
		    function_is_users(profile, row->key.function) &&
		    mpi_calls[row->key.function] < most_calls_a_second * row->time.self)
			examine(profile, row, loops, patients);
	}
	return patients;
}

// Returns the finding, and in *place where it is, which the caller frees.
static struct finding *add_patient(struct inquiry *inquiry, const struct patient *patient,
				   double seconds, double confidence, char **place)
{
	struct spot spot = spot_among_loops(inquiry->profile, patient->function, patient->portions);
	struct finding *finding = inquiry_add(inquiry, seconds, confidence);
	finding_set_spot(finding, &spot);
	finding->is_estimate = true;
	*place = spot_in_words(inquiry->profile, &spot);
	return finding;
}

static bool is_scalar(const struct patient *patient)
{
	return patient->ailment == SCALAR || patient->ailment == SCALAR_SHORT_LOOP;
}

static const char *advise_scalar(const struct patient *patient)
{
	const struct build *build = &patient->build;
	const char *report = build->is_gcc ? "-fopt-info-vec-missed" : "The vectoriser's report";
	if (build->no_vectors)
		return advice_printf("Build it without %s.", build->no_vectors);
	if (patient->ailment == SCALAR_SHORT_LOOP)
		return "Make a longer loop the innermost.";
	if (!build->is_known)
		return "Try -O3 -march=native, if it was built without.";
	if (!build->vectorizes)
		return build->is_for_cpu ? "Try -O3." : "Try -O3 -march=native.";
	if (!build->is_for_cpu)
		return advice_printf("Try -march=native. %s says what is in the way.", report);
	return advice_printf("%s says what is in the way%s.", report,
			     build->has_fast_math ? "" : "; a sum needs `omp simd reduction`");
}

// `others` is how many lesser routines are reported with it.
static void add_scalar(struct inquiry *inquiry, const struct patient *patient, double seconds,
		       int others)
{
	const struct figures *main = &patient->main;
	g_autofree char *place = NULL;
	struct finding *finding = add_patient(
		inquiry, patient, seconds,
		ailment_gain(patient->ailment, main, &patient->build) < 0.5 ? 0.4 : 0.7, &place);
	GString *text = g_string_new(place);
	if (others)
		g_string_append_printf(text, " and %d lesser routine%s do their", others,
				       others == 1 ? "" : "s");
	else
		g_string_append_printf(text, " does %sall its",
				       main->vector_flops > main->flops / 200 ? "nearly " : "");
	g_string_append(text, " flops one at a time");
	if (patient->ailment == SCALAR_SHORT_LOOP)
		g_string_append_printf(text, ", in a loop of %.2g trips", main->trips);
	finding->what = g_string_free(g_string_append_c(text, '.'), FALSE);
	finding->advice = advise_scalar(patient);
}

void find_scalar_code(struct inquiry *inquiry)
{
	g_autoptr(GArray) patients = find_patients(inquiry->profile);
	// Routines too small for a finding each add up, where the same flags would cure them all.
	const struct patient *first_lesser = NULL;
	double lesser_s = 0;
	int lesser = 0;
	for (guint i = 0; i < patients->len; i++) {
		const struct patient *patient = &g_array_index(patients, struct patient, i);
		if (is_scalar(patient) && inquiry_is_worth(inquiry, patient->seconds)) {
			add_scalar(inquiry, patient, patient->seconds, 0);
		} else if (patient->ailment == SCALAR && patient->build.is_known &&
			   !patient->build.vectorizes) {
			first_lesser = first_lesser ? first_lesser : patient;
			lesser_s += patient->seconds;
			lesser++;
		}
	}
	if (first_lesser && inquiry_is_worth(inquiry, lesser_s))
		add_scalar(inquiry, first_lesser, lesser_s, lesser - 1);
}

static const struct {
	const char *verdict, *advice;
	double confidence;
} stalls[AILMENTS] = {
	[DIVIDES] = {"it waits for the divider",
		     "Do fewer of them, as by multiplying with a reciprocal.", 0.7},
	[CHAIN] = {"each flop waits for the one before",
		   "Work on several independent chains at once.", 0.6},
	[MEMORY] = {"it waits for memory",
		    "Use data in the order it is stored, and again while it is in the cache.", 0.6},
	[MEMORY_OR_CHAIN] = {"it waits for memory, or each flop for the one before",
			     "If a smaller problem has the same IPC, split the chain.", 0.5},
	[STALLS] = {"it mostly stalls", NULL, 0.3},
};

static void append_evidence(GString *text, const struct patient *patient)
{
	const struct figures *main = &patient->main;
	double flops_a_byte = main->flops / main->bytes;
	if (patient->ailment == DIVIDES)
		g_string_append_printf(text, " with a divide or root every %.2g cycles",
				       main->cycles / main->divides);
	else if (patient->ailment == CHAIN)
		g_string_append_printf(text, " and %.2g cycles a flop", main->cycles / main->flops);
	else if (patient->ailment != STALLS && flops_a_byte >= 0.005)
		g_string_append_printf(text, " with %.2f flop a byte", flops_a_byte);
}

void find_low_ipc(struct inquiry *inquiry)
{
	g_autoptr(GArray) patients = find_patients(inquiry->profile);
	for (guint i = 0; i < patients->len; i++) {
		const struct patient *patient = &g_array_index(patients, struct patient, i);
		if (is_scalar(patient) || !inquiry_is_worth(inquiry, patient->seconds))
			continue;
		g_autofree char *place = NULL;
		struct finding *finding = add_patient(inquiry, patient, patient->seconds,
						      stalls[patient->ailment].confidence, &place);
		double ipc = patient->main.instructions / patient->main.cycles;
		GString *text = g_string_new(place);
		g_string_append_printf(text, " runs at IPC %s%.*f",
				       cycles_are_estimated(inquiry->profile) ? "~" : "",
				       ipc < 0.1 ? 2 : 1, ipc);
		append_evidence(text, patient);
		g_string_append_printf(text, ": %s.", stalls[patient->ailment].verdict);
		finding->what = g_string_free(text, FALSE);
		finding->advice = stalls[patient->ailment].advice;
	}
}
