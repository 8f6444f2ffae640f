#include "aggregate/waits/message_sizes.h"

#include "profile/call_kinds.h"
#include "profile/mpi_values.h"

DEFINE_ORDER(by_peer, struct raw_channel, item->peer)

static void add_traffic(GByteArray *values, const struct raw_process *process)
{
	g_autoptr(GArray) channels = g_array_new(FALSE, FALSE, sizeof(struct raw_channel));
	g_array_sort(g_array_append_vals(channels, process->channels->data, process->channels->len),
		     by_peer);
	struct mpi_value sum = {MPI_TRAFFIC, NONE, .cause = NO_CAUSE};
	for (guint i = 0; i < channels->len; i++) {
		const struct raw_channel *channel = &g_array_index(channels, struct raw_channel, i);
		sum.class = channel->peer;
		sum.count += channel->messages;
		sum.amount += channel->bytes;
		if (i + 1 < channels->len && channel[1].peer == channel->peer)
			continue;
		if (sum.count)
			mpi_values_append(values, sum);
		sum.count = sum.amount = 0;
	}
}

// A process's traffic goes with the first of its threads that made a call.
static bool is_first_caller(const struct raw_process *process, const struct raw_thread *raw)
{
	guint i = 0;
	while (!((struct raw_thread *)process->threads->pdata[i])->sites->len)
		i++;
	return ((struct raw_thread *)process->threads->pdata[i])->number == raw->number;
}

void message_sizes_append(GByteArray *values, const struct raw_process *process,
			  const struct raw_thread *raw, const int *site_contexts)
{
	for (guint i = 0; i < raw->sites->len; i++) {
		const struct raw_site *site = raw_site_at(raw, i);
		if (!call_type_of(site->name).is_mpi)
			continue;
		for (int by = 0; by < RAW_HISTOGRAMS; by++)
			for (int class = 0; class < RAW_CLASSES; class ++) {
				struct raw_class bucket = site->classes[by][class];
				struct mpi_value value = {by, site_contexts[i], class, bucket.count,
							  .amount = bucket.amount};
				if (bucket.count)
					mpi_values_append(values, value);
			}
	}
	if (is_first_caller(process, raw))
		add_traffic(values, process);
}
