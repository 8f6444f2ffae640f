// How the time in an MPI call divides into waiting, transfer and what may be either.
#pragma once

#include "profile/profile.h"

// A wait is marked as an estimate once more than a tenth of it is in doubt.
static inline bool wait_is_estimated(double doubtful_s, double wait_s)
{
	return doubtful_s > wait_s / 10;
}

struct wait_split {
	bool is_known, is_estimated;
	double wait_s, transfer_s, unknown_s;
};

static inline struct wait_split row_wait_split(const struct row *row)
{
	double wait_s = MIN(row->wait_s, row->time.self), rest_s = row->time.self - wait_s,
	       unknown_s = MIN(row->unknown_s, rest_s);
	return (struct wait_split){
		wait_is_known(row->wait_s, row->unknown_s, row->time.self),
		wait_is_estimated(row->estimated_wait_s + row->unknown_s, wait_s), wait_s,
		rest_s - unknown_s, unknown_s};
}
