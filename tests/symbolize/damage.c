// Files that are not what ran, or not sound, give an error or bare addresses.
#include <sys/stat.h>

#include "tests/programs/symbolize/inspect.h"

// The error, or "opened".
static const char *try_open(struct binary_identity identity)
{
	g_autoptr(GError) error = NULL;
	struct binary *binary = binary_open(&identity, NULL, &error);
	binary_close(binary);
	return binary ? "opened" : text("%s", error->message);
}

static const char *try_path(const char *path)
{
	return try_open((struct binary_identity){path, "", 0, 0});
}

static struct binary_identity identity_of(const char *path, const char *build_id)
{
	struct stat status;
	assert_int_equal(stat(path, &status), 0);
	return (struct binary_identity){path, build_id, status.st_size,
					status.st_mtim.tv_sec * UINT64_C(1000000000) +
						status.st_mtim.tv_nsec};
}

static void the_build_id_decides_whether_it_is_the_same_file(void **state G_GNUC_UNUSED)
{
	must("gcc " INPUTS "/small.c -Wl,--build-id=0x0123456789abcdef -o app");
	struct binary_identity ran = identity_of("app", "0123456789abcdef");
	must("touch -d yesterday app");
	assert_string_equal(try_open(ran), "opened");
	must("gcc " INPUTS "/small.c -Wl,--build-id=0x0123456789abcdee -o app");
	assert_contains(try_open(ran), "app was rebuilt or changed since the run");
}

static void without_a_build_id_size_and_time_decide(void **state G_GNUC_UNUSED)
{
	must("gcc " INPUTS "/small.c -Wl,--build-id=none -o app");
	struct binary_identity ran = identity_of("app", "");
	assert_string_equal(try_open(ran), "opened");
	must("touch -d yesterday app");
	assert_contains(try_open(ran), "modification time differs");
	must("echo >> app");
	assert_contains(try_open(ran), "bytes and has");
}

static void what_is_no_binary_is_refused(void **state G_GNUC_UNUSED)
{
	must("mkfifo fifo && mkdir directory && touch empty && echo 'echo hello' > script");
	assert_contains(try_path("gone"), "cannot read gone");
	assert_contains(try_path("fifo"), "not a regular file");
	assert_contains(try_path("directory"), "not a regular file");
	assert_contains(try_path("empty"), "not an ELF file");
	assert_contains(try_path("script"), "not an ELF file");
}

static void addresses_outside_the_code_are_bare(void **state G_GNUC_UNUSED)
{
	must("gcc -g " INPUTS "/small.c -o app");
	struct binary *binary = open_binary("app");
	assert_string_equal(binary_resolve(binary, 0).symbol->routine.name, "app+0x0");
	struct code_place place = binary_resolve(binary, UINT64_MAX);
	assert_string_equal(place.symbol->routine.name, "app+0xffffffffffffffff");
	assert_null(place.frames[0].file);
	g_autoptr(GArray) code = binary_disassemble(binary, place.symbol);
	assert_int_equal(code->len, 0);
	binary_close(binary);
}

// Tells whether the file opened.
static bool explore(const char *path, const GArray *addresses)
{
	struct binary *binary = binary_open(&(struct binary_identity){path, "", 0, 0}, NULL, NULL);
	for (size_t i = 0; binary && i < addresses->len; i++) {
		const struct symbol *symbol =
			binary_resolve(binary, g_array_index(addresses, uint64_t, i)).symbol;
		g_autoptr(GArray) code = binary_disassemble(binary, symbol);
		for (size_t k = 0; k < code->len; k += 3) {
			struct code_place place = binary_resolve(
				binary, g_array_index(code, struct code_instruction, k).address);
			assert_non_null(innermost(place)->routine.name);
		}
	}
	binary_close(binary);
	return binary;
}

static void damaged_files_are_survived(void **state G_GNUC_UNUSED)
{
	enum {
		TRIALS = 400
	};
	must("gcc -g -O2 -fopenmp -shared -fPIC " INPUTS "/loops.c " INPUTS "/small.c -o app");
	g_autoptr(GArray) addresses = function_addresses("app");
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	int opened = 0;
	for (int trial = 0; trial < TRIALS; trial++) {
		g_autofree char *bytes = NULL;
		size_t size;
		assert_true(g_file_get_contents("app", &bytes, &size, NULL));
		for (int count = 1 << trial % 9; count > 0; count--)
			bytes[g_rand_int_range(random, 0, (int)size)] = (char)g_rand_int(random);
		if (trial % 10 == 0)
			size = g_rand_int_range(random, 0, (int)size);
		FILE *file = fopen("damaged", "w");
		assert_int_equal(fwrite(bytes, 1, size, file), size);
		assert_int_equal(fclose(file), 0);
		opened += explore("damaged", addresses);
	}
	assert_true(opened > TRIALS / 2);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(the_build_id_decides_whether_it_is_the_same_file),
		SCRATCH_TEST(without_a_build_id_size_and_time_decide),
		SCRATCH_TEST(what_is_no_binary_is_refused),
		SCRATCH_TEST(addresses_outside_the_code_are_bare),
		SCRATCH_TEST(damaged_files_are_survived),
	};
	return RUN_TESTS(tests, argc, argv);
}
