#include "sampler/safe/stacks/modules.h"

#include "sampler/safe/system/process.h"
#include "sampler/safe/system/text.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>

enum {
	MAX_HEADERS = 128,
	MAX_NOTES = 4096,
	CHUNK = 512,
	CHUNKS = 127
};

int (*modules_find_object)(void *pc, void *result);

static struct pool modules;
static struct strings paths;

uint32_t modules_count(void)
{
	return LOAD(modules.count);
}

struct module *modules_at(uint32_t index)
{
	return pool_at(&modules, index, sizeof(struct module));
}

// Each copy is a system call, and most rules need the same few.
bool modules_read(const struct module *module, void *to, uint64_t address, size_t size)
{
	static struct chunk {
		const struct module *module;
		uint64_t address;
	} chunks[CHUNKS];
	static uint8_t bytes[CHUNKS][CHUNK];
	if (address % CHUNK > CHUNK - size)
		return sys_copy(to, address, size);
	unsigned slot = address / CHUNK % CHUNKS;
	struct chunk wanted = {module, address & -CHUNK};
	if (chunks[slot].module != module || chunks[slot].address != wanted.address)
		chunks[slot] =
			sys_copy(bytes[slot], wanted.address, CHUNK) ? wanted : (struct chunk){0};
	memcpy(to, bytes[slot] + address % CHUNK, size);
	return chunks[slot].module;
}

static void read_build_id(struct module *module, uint64_t address, uint64_t size,
			  uint64_t alignment)
{
	static _Alignas(8) char notes[MAX_NOTES];
	uint64_t note = (uint64_t)notes;
	size = MIN(size, sizeof notes);
	if (!sys_copy(notes, address, size))
		return;
	for (uint64_t end = note + size; note + sizeof(ElfW(Nhdr)) <= end;) {
		const ElfW(Nhdr) *header = (const void *)note;
		uint64_t body =
			(note + sizeof *header + header->n_namesz + alignment - 1) & -alignment;
		note = (body + header->n_descsz + alignment - 1) & -alignment;
		if (note > end || header->n_type != NT_GNU_BUILD_ID || header->n_namesz != 4 ||
		    memcmp(header + 1, "GNU", 4) != 0 ||
		    header->n_descsz > sizeof module->build_id / 2)
			continue;
		for (unsigned i = 0; i < 2 * header->n_descsz; i++)
			module->build_id[i] =
				"0123456789abcdef"[((uint8_t *)body)[i / 2] >> (i % 2 ? 0 : 4) &
						   15];
	}
}

struct module modules_describe(uint64_t bias, const ElfW(Phdr) * headers, unsigned count)
{
	struct module module = {
		.loaded = true, .bias = bias, .start = UINT64_MAX, .code_start = UINT64_MAX};
	unsigned holes = 0;
	for (const ElfW(Phdr) *header = headers; header < headers + count; header++) {
		uint64_t start = bias + header->p_vaddr, end = start + header->p_memsz;
		if (header->p_type == PT_LOAD) {
			if (module.end && start >= module.end + SMALLEST_PAGE &&
			    holes < MODULE_HOLES)
				module.holes[holes++] = (struct hole){module.end, start};
			module.start = MIN(start, module.start);
			module.end = MAX(end, module.end);
			if ((header->p_flags & (PF_X | PF_W)) == PF_X) {
				module.code_start = MIN(start, module.code_start);
				module.code_end = MAX(end, module.code_end);
			}
		} else if (header->p_type == PT_DYNAMIC) {
			module.dynamic = start;
		} else if (header->p_type == PT_GNU_EH_FRAME) {
			module.eh_frame_hdr = start;
		} else if (header->p_type == PT_NOTE) {
			read_build_id(&module, start, header->p_memsz,
				      header->p_align == 8 ? 8 : 4);
		}
	}
	return module;
}

static bool is_same(const struct module *a, const struct module *b)
{
	return a->bias == b->bias && a->size == b->size && a->mtime_ns == b->mtime_ns &&
	       !memcmp(a->build_id, b->build_id, sizeof a->build_id) && !strcmp(a->path, b->path);
}

static struct module *remember(struct module found, const char *path)
{
	struct stat file = {0};
	if (found.end)
		sys(SYS_newfstatat, AT_FDCWD, path, &file, 0);
	found.size = file.st_size;
	found.mtime_ns = (uint64_t)file.st_mtim.tv_sec * NS_PER_S + file.st_mtim.tv_nsec;
	found.path = path;
	// A library that comes back to its old place keeps its entry, and so its unwind rules.
	for (uint32_t i = 0; i < modules.count; i++)
		if (is_same(modules_at(i), &found)) {
			STORE(modules_at(i)->loaded, true);
			return modules_at(i);
		}
	struct module *module =
		modules.count < RAW_MAX_MODULES ? pool_prepare(&modules, sizeof *module) : NULL;
	found.path = module ? strings_keep(&paths, path) : NULL;
	if (!found.path)
		return NULL;
	found.index = modules.count;
	*module = found;
	pool_publish(&modules);
	return module;
}

void modules_add(const char *path, uint64_t bias, const ElfW(Phdr) * headers, unsigned count)
{
	remember(modules_describe(bias, headers, count), path);
}

struct module *modules_add_named(const char *name)
{
	return remember((struct module){.loaded = true}, name);
}

static bool copy_string(char *to, size_t size, uint64_t address)
{
	for (size_t done = 0, part; done < size - 1; done += part) {
		part = MIN(SMALLEST_PAGE - (address + done) % SMALLEST_PAGE, size - 1 - done);
		if (!sys_copy(to + done, address + done, part))
			return false;
		to[done + part] = '\0';
		if (strlen(to + done) < part)
			break;
	}
	return true;
}

// The kernel names a mapping by its exact bounds.
static bool find_mapped_file(char *path, size_t size, uint64_t start, uint64_t length)
{
	char link[80] = "/proc/self/map_files/";
	text_append_digits(link, sizeof link, start, 16);
	text_append(link, sizeof link, "-");
	text_append_digits(link, sizeof link,
			   (start + length + process.page_size - 1) & -process.page_size, 16);
	long found = sys(SYS_readlinkat, AT_FDCWD, link, path, size - 1);
	path[found > 0 ? found : 0] = '\0';
	return found > 0;
}

static const char *path_of(const struct link_map *entry, const ElfW(Phdr) * headers, unsigned count)
{
	static char name[PATH_MAX], path[PATH_MAX];
	if (!copy_string(name, sizeof name, (uint64_t)entry->l_name))
		return NULL;
	if (name[0] == '/')
		return name;
	if (!memcmp(name, "linux-vdso", 10))
		return "[vdso]";
	// The program may have changed its directory since it loaded the library.
	while (count > 1 && headers->p_type != PT_LOAD)
		headers++, count--;
	if (find_mapped_file(path, sizeof path, entry->l_addr, headers->p_filesz))
		return path;
	if (sys(SYS_getcwd, path, sizeof path) > 0)
		text_append(path, sizeof path, "/");
	text_append(path, sizeof path, name);
	return path;
}

// Another thread may be changing the list and unmapping what it names, so all is read by copy.
static bool find_entry(uint64_t pc, struct link_map *nearest)
{
	// glibc's struct dl_find_object, which older headers lack.
	struct {
		uint64_t flags, start, end, entry, rest[28];
	} object;
	if (modules_find_object)
		return !modules_find_object((void *)pc, &object) &&
		       sys_copy(nearest, object.entry, sizeof *nearest);
	struct link_map entry = {.l_next = _r_debug.r_map};
	for (int i = 0; i < RAW_MAX_MODULES && entry.l_next &&
			sys_copy(&entry, (uint64_t)entry.l_next, sizeof entry);
	     i++)
		if (entry.l_addr <= pc && entry.l_addr > nearest->l_addr)
			*nearest = entry;
	return nearest->l_addr;
}

static bool holds(const struct module *module, uint64_t pc)
{
	if (pc < module->start || pc >= module->end)
		return false;
	uint64_t page = pc & -process.page_size;
	for (const struct hole *hole = module->holes; hole < module->holes + MODULE_HOLES; hole++)
		if (page >= hole->start && page + process.page_size <= hole->end)
			return false;
	return true;
}

static struct module *discover(uint64_t pc)
{
	static ElfW(Phdr) headers[MAX_HEADERS];
	struct link_map nearest = {0};
	ElfW(Ehdr) elf = {0};
	if (!find_entry(pc, &nearest) || !sys_copy(&elf, nearest.l_addr, sizeof elf) ||
	    memcmp(elf.e_ident, ELFMAG, SELFMAG) != 0 || elf.e_phnum > MAX_HEADERS ||
	    !sys_copy(headers, nearest.l_addr + elf.e_phoff, elf.e_phnum * sizeof *headers))
		return NULL;
	struct module found = modules_describe(nearest.l_addr, headers, elf.e_phnum);
	if (found.dynamic != (uint64_t)nearest.l_ld || !holds(&found, pc))
		return NULL;
	const char *path = path_of(&nearest, headers, elf.e_phnum);
	return path ? remember(found, path) : NULL;
}

struct module *modules_find(uint64_t pc)
{
	for (uint32_t i = 0; i < modules.count; i++) {
		struct module *module = modules_at(i);
		if (module->loaded && holds(module, pc))
			return module;
	}
	return discover(pc);
}

// The executable, which is the first, stays. The others are found again when a stack next meets
// them, which also tells apart a library that another thread has put in the same place by now.
void modules_forget_libraries(void)
{
	for (uint32_t i = 1; i < modules.count; i++)
		STORE(modules_at(i)->loaded, false);
}
