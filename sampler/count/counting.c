#include "sampler/count/count.h"

#include "sampler/count/blocks.h"
#include "sampler/count/copy.h"
#include "sampler/count/gate.h"
#include "sampler/count/generated.h"
#include "sampler/count/handlers.h"
#include "sampler/count/inputs.h"
#include "sampler/count/landings.h"
#include "sampler/count/marks.h"
#include "sampler/count/system_calls.h"
#include "sampler/safe/system/process.h"

#include <asm/prctl.h>
#include <sys/auxv.h>

#define N RAW_NUMBER
#define S RAW_STRING

// Not given to the module table, as it does not yet know a library whose ifunc resolvers are
// running.
static int (*find_object)(void *pc, void *result);

static bool has_shadow_stack(void)
{
	uint64_t pointer = 0;
	__asm__ volatile(".byte 0xf3, 0x48, 0x0f, 0x1e, 0xc8" : "+a"(pointer)); // rdssp, or a nop
	return pointer;
}

static uint64_t gs_base(void)
{
	uint64_t base = 0;
	sys(SYS_arch_prctl, ARCH_GET_GS, &base);
	return base;
}

// At exit their destructors run before the program's, so the copies must lead through them.
static void add_own_libraries(const struct link_map *library)
{
	for (; library; library = library->l_next) {
		const ElfW(Ehdr) *elf = (const void *)library->l_addr;
		// The dynamic linker is listed too, and older ones give it no address.
		if (elf && library->l_addr != _r_debug.r_ldbase)
			modules_add(library->l_name, library->l_addr,
				    (const void *)(library->l_addr + elf->e_phoff), elf->e_phnum);
	}
}

static const char *start(const struct count_host *host)
{
	if (!cache_is_allowed())
		return "this system refuses executable memory";
	if (has_shadow_stack())
		return "the program runs with a shadow stack";
	if (marks_show_go(host->executable))
		return "the program is written in Go, whose stacks are too small for counting";
	if (marks_show_restartable_sequences(host->program))
		return "the program has restartable sequences, which cannot run from a copy";
	if (gs_base())
		return "the program uses the %gs register, which counting needs";
	// This library has a module table of its own: the sampler's is locked by code that is
	// itself being copied.
	process.page_size = getauxval(AT_PAGESZ);
	modules_add(host->program, host->executable->dlpi_addr, host->executable->dlpi_phdr,
		    host->executable->dlpi_phnum);
	add_own_libraries(host->own_libraries);
	units_lasting = modules_count();
	find_object = host->find_object;
	landings_init();
	system_calls_init();
	inputs_init(host->directory);
	handlers_init(host);
	return NULL;
}

static void *add_counters(uint64_t unused __attribute__((unused)))
{
	return landings_add_counters();
}

static struct counters *attach(struct counters *counters)
{
	counters = counters ? counters : gate_locked(add_counters, 0);
	return counters && !sys(SYS_arch_prctl, ARCH_SET_GS, counters) ? counters : NULL;
}

static bool is_attached(const struct counters *counters)
{
	return gs_base() == (uint64_t)counters;
}

static bool covers(const ucontext_t *context)
{
	uint64_t pc = context->uc_mcontext.gregs[REG_RIP];
	const struct module *module = cache_module_at(pc);
	return module ? !generated_is_kernel(module) : copy_is_own_code(pc);
}

static void enter(ucontext_t *context)
{
	greg_t *pc = &context->uc_mcontext.gregs[REG_RIP];
	// In generated code, each sample would search all libraries.
	uint64_t unused_result[32];
	if (cache_module_at(*pc) || (find_object && find_object((void *)*pc, unused_result)))
		return;
	handlers_adopt_all();
	*pc = (greg_t)gate_translate(*pc);
}

static void *discard_all(uint64_t unused __attribute__((unused)))
{
	units_recheck_protection();
	units_discard(0, UINT64_MAX);
	units_unload(0, UINT64_MAX);
	return NULL;
}

static void start_afresh(void)
{
	gate_locked(discard_all, 0);
	handlers_adopt_all();
}

static void *unload_all(uint64_t unused __attribute__((unused)))
{
	units_unload(0, UINT64_MAX);
	return NULL;
}

static void forget_libraries(void)
{
	gate_locked(unload_all, 0);
}

// A copy that another thread was making is simply not there: each is published when it is whole.
static void after_fork(void)
{
	gate_after_fork();
	landings_after_fork();
}

static void write_process(struct raw_writer *writer)
{
	uint64_t input_ns;
	const char *input = inputs_newest(&input_ns);
	raw_put(writer, RAW_COUNTING, N(LOAD(gate_departures)), S(""), S(input), N(input_ns));
	for (uint32_t i = 0; i < modules_count(); i++)
		modules_at(i)->written = false;
}

__attribute__((visibility("default")))
const struct counting sample_run_counting = {.start = start,
					     .attach = attach,
					     .is_attached = is_attached,
					     .pause = gate_pause,
					     .resume = gate_resume,
					     .covers = covers,
					     .enter = enter,
					     .forget_libraries = forget_libraries,
					     .start_afresh = start_afresh,
					     .after_fork = after_fork,
					     .modules_count = modules_count,
					     .modules_at = modules_at,
					     .write_process = write_process,
					     .write_counters = blocks_write};
