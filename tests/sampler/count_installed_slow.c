// Programs that nobody wrote with counting in mind give the same output counted as plain.
#include "tests/sampler/count_support.h"

static const char *check(const char *command)
{
	const char *out = run_plain_and_counted("", command).out;
	json_t *report = report_json("profile");
	assert_string_equal(counts_of(report), "counted");
	assert_between(coverage_of(report), 95, 100);
	assert_between(instructions_of(report, "*"), 1e8, 1e12);
	return out;
}

static void python_computes_the_same(void **state G_GNUC_UNUSED)
{
	write_file("script.py",
		   "import decimal, hashlib, json, math, random, re, signal, threading, zlib\n"
		   "random.seed(1)\n"
		   "signal.signal(signal.SIGALRM, lambda *_: None)\n"
		   "signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001)\n"
		   "rows = sorted([random.random(), math.sin(i), str(i)] for i in range(100000))\n"
		   "text = json.dumps(rows).encode()\n"
		   "found = {}\n"
		   "def search(digit): found[digit] = len(re.findall(b'%d+7' % digit, text))\n"
		   "threads = [threading.Thread(target=search, args=(i,)) for i in range(4)]\n"
		   "for thread in threads: thread.start()\n"
		   "for thread in threads: thread.join()\n"
		   "signal.setitimer(signal.ITIMER_REAL, 0)\n"
		   "print(hashlib.sha256(zlib.compress(text)).hexdigest(), sorted(found.items()))\n"
		   "print(decimal.Decimal(2).sqrt())\n");
	assert_contains(check("\"$(python3 -c 'import sys; print(sys.executable)')\" script.py"),
			"1.41421356237309504880");
}

static void sqlite_answers_the_same(void **state G_GNUC_UNUSED)
{
	skip_unless("command -v sqlite3", "sqlite3 is not installed");
	write_file(
		"script.sql",
		"create table t as with recursive n(i) as (select 1 union all select i + 1 from n\n"
		"  where i < 200000) select i, i * 7919 % 1009 as k, hex(i * i) as s from n;\n"
		"create index by_k on t(k, s);\n"
		"select k % 7, count(distinct s), avg(i / 3.0), max(s) from t group by 1;\n"
		"select 'rows', count(*) from t;\n");
	assert_contains(check("sqlite3 -batch < script.sql"), "rows|200000");
}

static void xz_compresses_the_same_on_two_threads(void **state G_GNUC_UNUSED)
{
	skip_unless("command -v xz", "xz is not installed");
	must("seq 300000 | rev > numbers");
	check("sh -c 'xz -T2 --block-size=500000 -c numbers | tee packed | cksum'");
	must("xz -d < packed | cmp - numbers");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(python_computes_the_same),
		SCRATCH_TEST(sqlite_answers_the_same),
		SCRATCH_TEST(xz_compresses_the_same_on_two_threads),
	};
	return RUN_TESTS(tests, argc, argv);
}
