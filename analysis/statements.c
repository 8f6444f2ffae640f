#include "analysis/statements.h"

struct source_text *source_scan(const struct source_file *file)
{
	return file->text && !file->problem ? source_text_scan(file->path, file->text) : NULL;
}

static bool is_fortran_line(const struct source_text *text, int line)
{
	return text && text->is_fortran && line > 0 && line <= text->line_count;
}

int statement_first(const struct source_text *text, int line)
{
	while (is_fortran_line(text, line) && text->lines[line].kind == LINE_CONTINUATION)
		line--;
	return line;
}

int statement_last(const struct source_text *text, int line)
{
	return is_fortran_line(text, line) ? text->lines[statement_first(text, line)].last_line
					   : line;
}
