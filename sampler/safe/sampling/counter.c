#include "sampler/safe/sampling/counter.h"

#include "sampler/safe/sampling/thread_state.h"
#include "sampler/safe/system/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>

int counter_open(struct counter *counter, const struct event_spec *spec, uint64_t period)
{
	// Without descriptors to spare, an only thread still tries: it is in no other's way, and
	// the result shows whether more descriptors would help.
	bool may_keep = descriptors_to_spare();
	if (!may_keep && threads_count() > 1)
		return -EMFILE;
	struct perf_event_attr attributes = {
		.size = PERF_ATTR_SIZE_VER5,
		.type = spec->type,
		.config = spec->config,
		.config1 = spec->config1,
		.config2 = spec->config2,
		.sample_period = period,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
		.disabled = 1,
		// Ordinary users may count nothing else, and no signal then breaks into a system
		// call.
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};
	int fd = (int)sys(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	if (fd >= 0 && !may_keep) {
		sys(SYS_close, fd);
		return -EMFILE;
	}
	if (fd >= 0)
		fd = descriptors_move_away(fd);
	if (fd < 0)
		return fd;
	*counter = (struct counter){.period = period,
				    .is_new = true,
				    .needs_restart = spec->type == PERF_TYPE_SOFTWARE &&
						     spec->config > PERF_COUNT_SW_TASK_CLOCK,
				    .of_closed = counter->of_closed};
	struct f_owner_ex owner = {F_OWNER_TID, (int)sys(SYS_gettid)};
	if (sys(SYS_ioctl, fd, PERF_EVENT_IOC_ID, &counter->id) ||
	    sys(SYS_fcntl, fd, F_SETOWN_EX, &owner) ||
	    sys(SYS_fcntl, fd, F_SETSIG, SAMPLE_SIGNAL) || sys(SYS_fcntl, fd, F_SETFL, O_ASYNC)) {
		sys(SYS_close, fd);
		return -EINVAL;
	}
	counter->fd = fd;
	return 0;
}

static bool counter_is_ours(const struct counter *counter)
{
	uint64_t id = 0;
	return counter->fd && !sys(SYS_ioctl, counter->fd, PERF_EVENT_IOC_ID, &id) &&
	       id == counter->id;
}

void counter_close(struct counter *counter)
{
	if (counter_read(counter)) {
		// A forked child may hold a copy, which would keep the event signalling us.
		if (process_is_recording())
			sys(SYS_ioctl, counter->fd, PERF_EVENT_IOC_DISABLE, 0);
		sys(SYS_close, counter->fd);
	}
	struct counter_reading last = counter->last, closed = counter->of_closed;
	*counter = (struct counter){.of_closed = {closed.count + last.count,
						  closed.enabled_ns + last.enabled_ns,
						  closed.running_ns + last.running_ns}};
}

bool counter_read(struct counter *counter)
{
	struct counter_reading reading = {0};
	if (!counter_is_ours(counter))
		return false;
	if (sys(SYS_read, counter->fd, &reading, sizeof reading) == sizeof reading)
		counter->last = reading;
	return true;
}

void counter_enable(struct counter *counter)
{
	sys(SYS_ioctl, counter->fd, PERF_EVENT_IOC_ENABLE, 0);
}

void counter_grant_one(struct counter *counter)
{
	counter->armed = counter->last.count;
	sys(SYS_ioctl, counter->fd, PERF_EVENT_IOC_REFRESH, 1);
}

void counter_set_period(struct counter *counter, uint64_t period)
{
	if (sys(SYS_ioctl, counter->fd, PERF_EVENT_IOC_PERIOD, &period))
		return;
	counter->period = period;
	counter->armed = counter->last.count;
	// Linux would let a software event overflow at its next count, and then by the old period.
	if (counter->needs_restart) {
		sys(SYS_ioctl, counter->fd, PERF_EVENT_IOC_DISABLE, 0);
		counter_enable(counter);
	}
}
