// gcc gives routines with internal linkage no mangled name in DWARF, and spells their types its own
// way. One pass over either spelling makes them agree and drops what the user never wrote.
#include <string.h>

#include "symbolize/names/names.h"

enum {
	MAX_NESTING = 64
};

struct rewriter {
	const char *in;
	GString *out;
	int depth;                     // in brackets of any kind
	size_t arguments[MAX_NESTING]; // where the current argument starts, at each depth
	size_t separator;              // the "::" that ends the qualifier, or 0
	bool is_in_conversion;         // past "operator ", where "::" belongs to a type
};

// The first match wins.
static const char *const respellings[][2] = {
	{"(anonymous namespace)::", ""},
	{"{anonymous}::", ""},
	{"__cxx11::", ""},
	{"__1::", ""},
	{"long long unsigned int", "unsigned long long"},
	{"long long int", "long long"},
	{"long unsigned int", "unsigned long"},
	{"long int", "long"},
	{"short unsigned int", "unsigned short"},
	{"short int", "short"},
};

static bool is_word(char c)
{
	return g_ascii_isalnum(c) || c == '_' || c == '$' || c & 0x80;
}

static bool take(const char **at, const char *prefix)
{
	size_t length = strlen(prefix);
	if (strncmp(*at, prefix, length) != 0)
		return false;
	*at += length;
	return true;
}

// From an opening bracket to just past its partner.
static const char *skip_brackets(const char *at, char open, char close)
{
	for (int depth = 0; *at; at++) {
		depth += (*at == open) - (*at == close);
		if (!depth)
			return at + 1;
	}
	return at;
}

static const char *skip_qualifiers(const char *at)
{
	while (take(&at, " const") || take(&at, " volatile") || take(&at, " mutable") ||
	       take(&at, " &&") || take(&at, " &"))
		;
	return at;
}

static const char *skip_lambda(const char *at)
{
	if (g_str_has_prefix(at, "{lambda"))
		return skip_brackets(at, '{', '}');
	if (g_str_has_prefix(at, "<lambda("))
		return skip_brackets(at, '<', '>');
	if (take(&at, "$_") && g_ascii_isdigit(*at)) // clang's, in a function that is not inline
		return at + strspn(at, "0123456789");
	return NULL;
}

// Numbers are dropped: compilers count lambdas in different ways, and DWARF does not at all.
static bool rewrite_lambda(struct rewriter *r)
{
	const char *end = skip_lambda(r->in);
	if (!end)
		return false;
	if (take(&end, "::operator()") && *end == '<')
		end = skip_brackets(end, '<', '>');
	r->in = end;
	g_string_append(r->out, "{lambda}");
	return true;
}

// Copies an operator's sign whole, so that it is not taken for brackets.
static bool rewrite_operator(struct rewriter *r)
{
	static const char *const signs[] = {"()", "[]", "<=>", "<<=", ">>=", "->*", "<<",
					    ">>", "<=", ">=",  "->",  "<",   ">",   ","};
	const char *end = r->in;
	if (!take(&end, "operator") || is_word(*end))
		return false;
	r->is_in_conversion |= *end == ' ' && !r->depth;
	for (size_t i = 0; i < G_N_ELEMENTS(signs) && !take(&end, signs[i]); i++)
		;
	g_string_append_len(r->out, r->in, end - r->in);
	r->in = end;
	return true;
}

static bool rewrite_word(struct rewriter *r)
{
	for (size_t i = 0; i < G_N_ELEMENTS(respellings); i++)
		if (*r->in == *respellings[i][0] && take(&r->in, respellings[i][0])) {
			g_string_append(r->out, respellings[i][1]);
			return true;
		}
	if (rewrite_lambda(r) || rewrite_operator(r))
		return true;
	const char *start = r->in;
	bool is_number = g_ascii_isdigit(*start);
	while (is_word(*r->in))
		r->in++;
	size_t length = r->in - start;
	while (is_number && strchr("ul", start[length - 1])) // 3ul
		length--;
	g_string_append_len(r->out, start, length);
	return length > 0;
}

// Drops an ABI tag, or the parameters of the function around a local class or lambda.
static bool drop_noise(struct rewriter *r)
{
	if (g_str_has_prefix(r->in, "[abi:")) {
		r->in = skip_brackets(r->in, '[', ']');
		return true;
	}
	if (*r->in != '(')
		return false;
	const char *end = skip_qualifiers(skip_brackets(r->in, '(', ')'));
	if (*end && !g_str_has_prefix(end, "::"))
		return false;
	r->in = end;
	return true;
}

// "char const*" becomes "const char*".
static bool rewrite_const(struct rewriter *r)
{
	if (!r->depth || r->depth >= MAX_NESTING || !g_str_has_prefix(r->in, " const") ||
	    is_word(r->in[strlen(" const")]) || strchr("*&),", r->out->str[r->out->len - 1]))
		return false;
	g_string_insert(r->out, MIN(r->arguments[r->depth], r->out->len), "const ");
	r->in += strlen(" const");
	return true;
}

static void shorten_string_type(GString *out)
{
	static const char *const spellings[] = {
		"std::basic_string<char, std::char_traits<char>, std::allocator<char>>",
		"std::basic_string<char>"};
	for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
		size_t length = strlen(spellings[i]);
		if (out->len >= length && strcmp(out->str + out->len - length, spellings[i]) == 0)
			g_string_append(g_string_truncate(out, out->len - length), "std::string");
	}
}

static void copy_punctuation(struct rewriter *r)
{
	// A lambda belongs to the class of the routine that holds it.
	if (!r->depth && !r->is_in_conversion && g_str_has_prefix(r->in, "::") &&
	    !skip_lambda(r->in + 2))
		r->separator = r->out->len;
	char c = *r->in++;
	if (c == ' ' && *r->in == '>')
		return;
	g_string_append_c(r->out, c);
	if (c == '<' || c == '(')
		r->depth++;
	else if ((c == '>' || c == ')') && r->depth)
		r->depth--;
	if (strchr("<(,", c) && r->depth < MAX_NESTING)
		r->arguments[r->depth] = r->out->len + (c == ',');
	if (c == '>')
		shorten_string_type(r->out);
}

struct name name_from_cxx(const char *spelling)
{
	struct rewriter r = {.in = spelling, .out = g_string_new("")};
	while (*r.in)
		if (!rewrite_word(&r) && !drop_noise(&r) && !rewrite_const(&r))
			copy_punctuation(&r);
	struct name name = {.qualifier = r.separator ? g_strndup(r.out->str, r.separator) : NULL};
	name.text = g_string_free(r.out, FALSE);
	return name;
}
