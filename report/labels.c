#include "report/labels.h"

#include "report/text.h"

#include <string.h>

void label_clear(void *item)
{
	struct label *label = item;
	g_free(label->name);
	g_free(label->place);
	g_free(label->remark);
}

static void make_printable(char **text)
{
	g_autofree char *raw = *text;
	*text = text_printable(raw ? raw : "");
}

struct label label_printable(struct label label)
{
	make_printable(&label.name);
	make_printable(&label.place);
	make_printable(&label.remark);
	return label;
}

char *label_text(const struct label *label, int name_width)
{
	int padding = LABEL_GAP + MAX(name_width - label->indent - text_width(label->name), 0);
	return g_strchomp(g_strdup_printf("%s%*s%s%s%s", label->name, padding, "", label->place,
					  *label->place ? " " : "", label->remark));
}

int label_width(const struct label *label)
{
	g_autofree char *text = label_text(label, 0);
	return label->indent + text_width(text);
}

static void replace(char **text, const char *pattern, const char *replacement)
{
	g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
	char *shorter = g_regex_replace_literal(regex, *text, -1, 0, replacement, 0, NULL);
	if (!shorter) // it was nested too deeply
		return;
	g_free(*text);
	*text = shorter;
}

void label_shorten(struct label *label, int room)
{
	static const char *const steps[][2] = {
		{"(?<![\\w:])(\\w++::(?=\\w++(<.*>)?::))+", ""}, // scopes around the last two
		{"(?<=\\w)(?<!operator)(<(?:[^<>]++|(?1))*+>)", "<...>"}};
	for (size_t i = 0; i < G_N_ELEMENTS(steps) && label_width(label) > room; i++) {
		replace(&label->name, steps[i][0], steps[i][1]);
		replace(&label->place, steps[i][0], steps[i][1]);
		replace(&label->remark, steps[i][0], steps[i][1]);
	}
	// A file and line tell a routine from others of its name, as its class or module does.
	if (label_width(label) > room && g_regex_match_simple("^\\S+:\\d", label->place, 0, 0)) {
		replace(&label->name, "^\\w++(<\\.\\.\\.>)?::(?=\\w)", "");
		replace(&label->remark, "(?<=^in )\\w++(<\\.\\.\\.>)?::(?=\\w)", "");
	}
}

struct label name_label(const json_t *record)
{
	return (struct label){.name = g_strdup(record_text(record, "name")), NULL};
}

struct label function_label(const json_t *record)
{
	const char *name = record_text(record, "name"), *module = record_text(record, "module");
	char *place = record_has(record, "system") ? NULL : record_place(record);
	if (!place && module && module[0] != '[' && !strstr(name, module))
		place = g_strdup(module);
	return (struct label){.name = g_strdup(name), place};
}

struct label line_label(const json_t *record)
{
	char *place = record_place(record);
	if (!place)
		place = g_strjoin("-", record_text(record, "address"),
				  record_text(record, "end_address"), NULL);
	const char *name = record_has(record, "routine") ? "routine" : "function";
	return (struct label){.name = g_strdup(record_text(record, name)), place};
}

bool record_is_users_call(const json_t *record)
{
	return !g_strcmp0(record_text(record, "caller"), record_text(record, "user_function"));
}

struct label call_label(const json_t *record)
{
	g_autoptr(json_t) users =
		json_pack("{sO* sO*}", "file", json_object_get(record, "user_file"), "line",
			  json_object_get(record, "user_line"));
	char *place = record_place(record_has(users, "file") ? users : record);
	return (struct label){.name = g_strdup(record_text(record, "call")),
			      place ? place : g_strdup(record_text(record, "caller"))};
}

struct label site_label(const json_t *record, const char *name, const char *function)
{
	char *place = record_place(record);
	if (place)
		return (struct label){0, g_strdup(name), place, g_strconcat("in ", function, NULL)};
	return (struct label){0, g_strdup(name), g_strdup(function),
			      g_strdup(record_text(record, "address"))};
}
