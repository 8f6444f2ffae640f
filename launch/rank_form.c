#include "launch/rank_form.h"

#include "format/launchers.h"

bool rank_form_detect(struct rank_form *form)
{
	struct rank_variables variables = rank_variables_find();
	// Slurm's only task may be a script that goes on to start the ranks.
	if (!variables.rank || (variables.size_is_slurms && !g_strcmp0(variables.size, "1")))
		return false;
	form->rank = (int)g_ascii_strtoll(variables.rank, NULL, 10);
	const struct launch_variables *launcher = launch_variables_find();
	g_autoptr(GString) id = g_string_new(NULL);
	for (size_t i = 0; launcher && i < G_N_ELEMENTS(launcher->names); i++)
		if (launcher->names[i] && g_getenv(launcher->names[i]))
			g_string_append_printf(id, "%s ", g_getenv(launcher->names[i]));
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
