// The form `LAUNCHER sample-run ./app`, in which every rank has a sample-run of its own.
#pragma once

#include <glib.h>
#include <stdbool.h>

struct rank_form {
	int rank;
	char *job_key; // from the launcher's job ID; "unknown" if it gives none
	bool has_job_id;
};
typedef struct rank_form RankForm;

// False if no launcher started this process.
bool rank_form_detect(struct rank_form *form);
void rank_form_clear(struct rank_form *form);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RankForm, rank_form_clear)
