// The sampler's tree holds only paths that a raw file may have.
#include "sampler/safe/stacks/tree.h"
#include "tests/support/support.h"

static void only_a_region_stands_above_missing_callers(void **state G_GNUC_UNUSED)
{
	static struct tree tree;
	static const enum raw_node_kind pushed[] = {RAW_FRAME, RAW_MARK,   RAW_FRAME,
						    RAW_MARK,  RAW_OPENMP, RAW_FRAME},
					kept[] = {RAW_FRAME, RAW_MARK, RAW_OPENMP, RAW_FRAME};
	for (size_t i = 0; i < G_N_ELEMENTS(pushed); i++)
		tree_push(&tree, pushed[i], RAW_MARK_INCOMPLETE);
	const struct node *node = tree_add_pushed(&tree, 0);
	for (size_t i = 0; i < G_N_ELEMENTS(kept); i++, node = tree_node(&tree, node->parent))
		assert_int_equal(node_kind(node), kept[i]);
	assert_int_equal(node->index, 0);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_a_region_stands_above_missing_callers)};
	return RUN_TESTS(tests, argc, argv);
}
