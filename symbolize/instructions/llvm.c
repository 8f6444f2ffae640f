#include "symbolize/instructions/llvm.h"

#include <dlfcn.h>
#include <glib.h>
#include <string.h>

#define LACK "no disassembly, vector share or causes for loops, as "

enum {
	OLDEST_VERSION = 13,
	NEWEST_VERSION = 40, // leaves room for releases to come
};

static struct {
	void *context;
	size_t (*disassemble)(void *context, const void *bytes, uint64_t size, uint64_t address,
			      char *text, size_t text_size);
} llvm;

static bool start(const char *name)
{
	static const char *const initializers[] = {"LLVMInitializeAArch64TargetInfo",
						   "LLVMInitializeAArch64TargetMC",
						   "LLVMInitializeAArch64Disassembler"};
	void *library = dlopen(name, RTLD_LAZY);
	if (!library)
		return false;
	for (size_t i = 0; i < G_N_ELEMENTS(initializers); i++) {
		void (*initialize)(void) = dlsym(library, initializers[i]);
		if (!initialize)
			return false;
		initialize();
	}
	// "+all" came with version 15, and older ones complain of it on stderr. LLVMGetVersion
	// came with 16.
	const char *features =
		dlsym(library, "LLVMGetVersion")
			? "+all"
			: "+v8.7a,+fullfp16,+fp16fml,+aes,+sha2,+sha3,+sm4,+mte,+sve2,"
			  "+sve2-aes,+sve2-sha3,+sve2-sm4,+sve2-bitperm,+f32mm,+f64mm";
	void *(*create)(const char *triple, const char *cpu, const char *features, void *data,
			int tag_type, void *operand_callback, void *symbol_callback) =
		dlsym(library, "LLVMCreateDisasmCPUFeatures");
	llvm.disassemble = dlsym(library, "LLVMDisasmInstruction");
	if (create && llvm.disassemble)
		llvm.context = create("aarch64-linux-gnu", "", features, NULL, 0, NULL, NULL);
	return llvm.context;
}

static bool start_version(int version)
{
	// Distributions and versions differ in what goes before and after the number.
	static const char *const forms[][2] = {
		{".so.", ".1"}, {"-", ".so"}, {"-", ".so.1"}, {".so.", ""}};
	for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
		g_autofree char *name =
			g_strdup_printf("libLLVM%s%d%s", forms[i][0], version, forms[i][1]);
		if (start(name))
			return true;
	}
	return false;
}

static void *load(void *unused G_GNUC_UNUSED)
{
	const char *chosen = g_getenv("SAMPLE_LLVM");
	if (chosen && *chosen)
		return start(chosen) ? NULL
				     : LACK "SAMPLE_LLVM names no libLLVM that knows AArch64";
	for (int version = NEWEST_VERSION; version >= OLDEST_VERSION; version--)
		if (start_version(version))
			return NULL;
	return LACK "libLLVM 13 or later was not found; install it, or set SAMPLE_LLVM to its path";
}

const char *llvm_problem(void)
{
	static GOnce once = G_ONCE_INIT;
	return g_once(&once, load, NULL);
}

bool llvm_disassemble(uint32_t word, char text[LLVM_TEXT_SIZE])
{
	if (llvm_problem())
		return false;
	uint32_t bytes = GUINT32_TO_LE(word);
	if (!llvm.disassemble(llvm.context, &bytes, sizeof bytes, 0, text, LLVM_TEXT_SIZE))
		return false;
	char *comment = strstr(text, "//");
	if (comment)
		*comment = '\0';
	g_strstrip(g_strdelimit(text, "\t", ' '));
	return true;
}
