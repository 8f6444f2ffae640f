#include "launch/rank_form.h"

#include "format/settings.h"

#include <string.h>

static bool find_rank(int *rank)
{
	static const char *const variables[][2] = ENV_RANK_VARIABLES;
	for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
		const char *number = g_getenv(variables[i][0]), *size = g_getenv(variables[i][1]);
		// A batch script, or the shell of an interactive job, is a task of Slurm's too.
		bool is_slurms = !strcmp(variables[i][1], "SLURM_STEP_NUM_TASKS");
		if (!number || (is_slurms && (size ? !strcmp(size, "1")
						   : !strcmp(variables[i][0], "SLURM_PROCID"))))
			continue;
		*rank = (int)g_ascii_strtoll(number, NULL, 10);
		return true;
	}
	return false;
}

bool rank_form_detect(struct rank_form *form)
{
	static const char *const ids[][3] = ENV_LAUNCH_VARIABLES;
	if (!find_rank(&form->rank))
		return false;
	size_t launcher = 0;
	while (launcher < G_N_ELEMENTS(ids) && !g_getenv(ids[launcher][0]))
		launcher++;
	g_autoptr(GString) id = g_string_new(NULL);
	for (int i = 1; launcher < G_N_ELEMENTS(ids) && i < 3; i++)
		if (ids[launcher][i] && g_getenv(ids[launcher][i]))
			g_string_append_printf(id, "%s ", g_getenv(ids[launcher][i]));
	form->has_job_id = id->len > 0;
	// Hashed, as one of them is a key that Open MPI keeps secret.
	form->job_key = id->len ? g_compute_checksum_for_string(G_CHECKSUM_SHA1, id->str, -1)
				: g_strdup("unknown");
	return true;
}

void rank_form_clear(struct rank_form *form)
{
	g_free(form->job_key);
}
