#include "aggregate/parallel/team.h"

void team_send(const struct team *team, int to, GByteArray *message)
{
	team->send(to, message->data, message->len);
	g_byte_array_set_size(message, 0);
}

static void *resize(void *message, size_t size)
{
	return g_byte_array_set_size(message, size)->data;
}

struct cursor team_receive(const struct team *team, int from, GByteArray *message)
{
	team->receive(from, resize, message);
	return cursor_over(message->data, message->len);
}

void team_stop(struct team *team)
{
	if (team->stop)
		team->stop();
	team->has_stopped = true;
}

// In each round the processes meet in pairs, of which the lower sends first.
void team_exchange(const struct team *team, void (*pack)(void *data, int to, GByteArray *out),
		   void (*unpack)(void *data, int from, struct cursor *in), void *data)
{
	g_autoptr(GByteArray) outgoing = g_byte_array_new(), incoming = g_byte_array_new();
	for (int round = 0; round < team->size; round++) {
		int other = (round - team->rank + team->size) % team->size;
		if (other == team->rank)
			continue;
		pack(data, other, outgoing);
		if (team->rank < other)
			team_send(team, other, outgoing);
		struct cursor in = team_receive(team, other, incoming);
		if (team->rank > other)
			team_send(team, other, outgoing);
		unpack(data, other, &in);
	}
}
