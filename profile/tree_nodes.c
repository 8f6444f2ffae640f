#include "profile/tree_nodes.h"

struct tree_nodes tree_nodes_begin(const struct row *row)
{
	return (struct tree_nodes){row, blob_begin(row->folded)};
}

bool tree_nodes_next(struct tree_nodes *nodes, struct row *node)
{
	if (!nodes->row)
		return false;
	*node = *nodes->row;
	node->folded = NULL;
	struct folded_node folded;
	if (!blob_next(&nodes->folded, &folded_node_format, &folded)) {
		nodes->row = NULL;
		return true;
	}
	node->key.function = folded.function;
	node->key.inlined = folded.inlined;
	node->time.self = node->time.samples = 0;
	node->wait_s = node->estimated_wait_s = node->unknown_s = 0;
	return true;
}

int tree_nodes_count(const struct row *row)
{
	int count = 1;
	struct cursor cursor = blob_begin(row->folded);
	while (blob_next(&cursor, &folded_node_format, &(struct folded_node){0}))
		count++;
	return count;
}

int tree_nodes_first_function(const struct row *row)
{
	struct cursor cursor = blob_begin(row->folded);
	struct folded_node first = {.function = row->key.function};
	blob_next(&cursor, &folded_node_format, &first);
	return first.function;
}
