#include "machine/link.h"

#include <mpi.h>
#include <stdint.h>
#include <time.h>

static MPI_Comm groups[GROUPS];
static int partner;

static MPI_Comm group_where(bool is_member, int rank)
{
	MPI_Comm group;
	MPI_Comm_split(MPI_COMM_WORLD, is_member ? 0 : MPI_UNDEFINED, rank, &group);
	return group;
}

static void start(struct link_place *place)
{
	static char library[MPI_MAX_LIBRARY_VERSION_STRING];
	int rank, size, first_on_host, far;
	MPI_Comm host;
	MPI_Init(NULL, NULL);
	MPI_Get_library_version(library, &(int){0});
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	*place = (struct link_place){.rank = rank, .library = library};
	MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &host);
	MPI_Allreduce(&rank, &first_on_host, 1, MPI_INT, MPI_MIN, host);
	MPI_Comm_free(&host);
	MPI_Allreduce(&(int){rank == first_on_host}, &place->hosts, 1, MPI_INT, MPI_SUM,
		      MPI_COMM_WORLD);
	MPI_Allreduce(&(int){first_on_host ? rank : 0}, &far, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
	groups[GROUP_WORLD] = MPI_COMM_WORLD;
	groups[GROUP_HOST] = group_where(!first_on_host, rank);
	groups[GROUP_PAIR] = group_where(!rank || rank == (far ? far : size - 1), rank);
	partner = !rank;
	for (enum group group = 0; group < GROUPS; group++)
		if (groups[group] != MPI_COMM_NULL)
			MPI_Comm_size(groups[group], &place->sizes[group]);
}

static void stop(void)
{
	MPI_Finalize();
}

static void most(enum group group, double values[], int count)
{
	MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_MAX, groups[group]);
}

static void doze_until(MPI_Request *request, long nap_ns)
{
	for (int done; MPI_Test(request, &done, MPI_STATUS_IGNORE), !done;)
		nanosleep(&(struct timespec){.tv_nsec = nap_ns}, NULL);
}

static void rest(void)
{
	MPI_Request request;
	MPI_Ibarrier(MPI_COMM_WORLD, &request);
	doze_until(&request, 5000000);
}

static void round_trip(char *buffer, int bytes)
{
	if (partner)
		MPI_Send(buffer, bytes, MPI_BYTE, partner, 0, groups[GROUP_PAIR]);
	MPI_Recv(buffer, bytes, MPI_BYTE, partner, 0, groups[GROUP_PAIR], MPI_STATUS_IGNORE);
	if (!partner)
		MPI_Send(buffer, bytes, MPI_BYTE, partner, 0, groups[GROUP_PAIR]);
}

static void exchange(const char *from, char *to, int bytes, double *send_s)
{
	MPI_Request requests[2];
	MPI_Status statuses[2];
	MPI_Irecv(to, bytes, MPI_BYTE, partner, 0, groups[GROUP_PAIR], &requests[0]);
	double before = send_s ? MPI_Wtime() : 0;
	MPI_Isend(from, bytes, MPI_BYTE, partner, 0, groups[GROUP_PAIR], &requests[1]);
	if (send_s)
		*send_s += MPI_Wtime() - before;
	MPI_Waitall(2, requests, statuses);
}

static void poll_in_vain(long times)
{
	enum {
		UNUSED_TAG = 1
	};
	while (times--)
		MPI_Iprobe(partner, UNUSED_TAG, groups[GROUP_PAIR], &(int){0}, MPI_STATUS_IGNORE);
}

static void barrier(void)
{
	MPI_Barrier(MPI_COMM_WORLD);
}

static void allreduce(const char *from, char *to, int bytes)
{
	MPI_Allreduce(from, to, bytes / (int)sizeof(double), MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

enum {
	NAP_NS = 500000,
	LONGEST_NAP_NS = 10000000,
	LARGEST_PIECE = 1 << 30
};

static int piece_of(uint64_t size)
{
	return size < LARGEST_PIECE ? (int)size : LARGEST_PIECE;
}

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it does not know that a test ends a request
// The size goes first, and not before it is received, so both are awake for the rest.
static void send_message(int to, const void *bytes, size_t size)
{
	uint64_t whole = size;
	MPI_Request request;
	MPI_Issend(&whole, 1, MPI_UINT64_T, to, 0, MPI_COMM_WORLD, &request);
	doze_until(&request, NAP_NS);
	for (uint64_t at = 0; at < whole; at += LARGEST_PIECE)
		MPI_Send((const char *)bytes + at, piece_of(whole - at), MPI_BYTE, to, 0,
			 MPI_COMM_WORLD);
}

static void receive_message(int from, void *(*room)(void *data, size_t size), void *data)
{
	uint64_t whole;
	MPI_Request request;
	MPI_Irecv(&whole, 1, MPI_UINT64_T, from, 0, MPI_COMM_WORLD, &request);
	// It may wait for as long as the others read their files, and each look costs CPU time.
	long nap_ns = NAP_NS;
	for (int done; MPI_Test(&request, &done, MPI_STATUS_IGNORE), !done;) {
		nanosleep(&(struct timespec){.tv_nsec = nap_ns}, NULL);
		if (nap_ns < LONGEST_NAP_NS)
			nap_ns += nap_ns / 16;
	}
	char *bytes = room(data, whole);
	for (uint64_t at = 0; at < whole; at += LARGEST_PIECE)
		MPI_Recv(bytes + at, piece_of(whole - at), MPI_BYTE, from, 0, MPI_COMM_WORLD,
			 MPI_STATUS_IGNORE);
}

// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

const struct link link_table __asm__(LINK_SYMBOL) __attribute__((visibility("default"))) = {
	start,        stop,    most,      rest,         round_trip,     exchange,
	poll_in_vain, barrier, allreduce, send_message, receive_message};
