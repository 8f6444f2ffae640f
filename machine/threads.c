#include "machine/threads.h"

#include "base/error.h"
#include "machine/cores.h"

#include <errno.h>
#include <sched.h>
#include <string.h>

enum {
	MOST_CPUS = 8192
};

struct member {
	struct team *team;
	int cpu;
	double values[MOST_WORKER_VALUES];
	struct machine machine;
	GThread *thread;
	GError *error;
};

struct team {
	struct member *members;
	int size, arrived, meetings;
	GMutex gate; // held until all threads exist, or one cannot
	bool is_whole;
	double seconds;
};

// It spins, as waking a thread takes a good part of a trial.
static void meet(struct team *team)
{
	int meetings = g_atomic_int_get(&team->meetings);
	if (g_atomic_int_add(&team->arrived, 1) == team->size - 1) {
		g_atomic_int_set(&team->arrived, 0);
		g_atomic_int_inc(&team->meetings);
	}
	while (g_atomic_int_get(&team->meetings) == meetings)
		continue;
}

static void most_of_team(const struct workers *workers, double values[], int count)
{
	struct member *self = workers->data;
	struct team *team = self->team;
	memcpy(self->values, values, count * sizeof *values);
	meet(team);
	for (int member = 0; member < team->size; member++)
		for (int i = 0; i < count; i++)
			values[i] = MAX(values[i], team->members[member].values[i]);
	meet(team);
}

static void *work(void *data)
{
	struct member *self = data;
	struct team *team = self->team;
	cpu_set_t own[MOST_CPUS / CPU_SETSIZE] = {0};
	CPU_SET_S(self->cpu, sizeof own, own);
	sched_setaffinity(0, sizeof own, own);
	g_mutex_lock(&team->gate);
	g_mutex_unlock(&team->gate);
	if (team->is_whole)
		cores_measure(&self->machine,
			      &(struct workers){team->size, true, most_of_team, self, 0},
			      team->seconds, self == team->members ? &self->error : NULL);
	return NULL;
}

bool threads_measure(struct machine *machine, double seconds, GError **error)
{
	cpu_set_t allowed[MOST_CPUS / CPU_SETSIZE];
	if (sched_getaffinity(0, sizeof allowed, allowed))
		return fail_with(error, "cannot list the allowed CPUs: %s", g_strerror(errno));
	int size = CPU_COUNT_S(sizeof allowed, allowed), started = 0;
	if (size < 2)
		return true;
	g_autofree struct member *members = g_new0(struct member, size);
	struct team team = {members, size, .is_whole = true, .seconds = seconds};
	g_mutex_init(&team.gate);
	g_mutex_lock(&team.gate);
	for (int cpu = 0; started < size && team.is_whole; cpu++) {
		if (!CPU_ISSET_S(cpu, sizeof allowed, allowed))
			continue;
		struct member *member = &members[started];
		*member = (struct member){&team, cpu, .machine = *machine};
		member->thread = g_thread_try_new("measure", work, member, error);
		team.is_whole = member->thread;
		started += team.is_whole;
	}
	g_mutex_unlock(&team.gate);
	while (started--)
		g_thread_join(members[started].thread);
	g_mutex_clear(&team.gate);
	*machine = members->machine;
	if (!members->error)
		return team.is_whole;
	g_propagate_error(error, members->error);
	return false;
}
