#include "report/html/document.h"

#include "report/report.h"

extern const char page_script[], page_style[]; // assets.S

enum {
	DIGITS = 7,
	SHA256_SIZE = 32
};

static char *hash_of(const char *text)
{
	g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
	guint8 digest[SHA256_SIZE];
	g_checksum_update(checksum, (const guchar *)text, -1);
	g_checksum_get_digest(checksum, digest, &(gsize){sizeof digest});
	return g_base64_encode(digest, sizeof digest);
}

// JSON has a "<" only inside strings, and without one nothing can end the element.
static int write_escaped(const char *json, size_t size, void *out)
{
	for (const char *at = json; at < json + size; at++)
		if (*at == '<')
			fputs_unlocked("\\u003c", out);
		else
			fputc_unlocked(*at, out);
	return 0;
}

void document_print(FILE *out, const void *data)
{
	g_autofree char *script = hash_of(page_script), *style = hash_of(page_style);
	fprintf(out,
		"<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
		"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
		"img-src data:; script-src 'sha256-%s'; style-src 'sha256-%s'\">\n"
		"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
		"<meta name=\"generator\" content=\"sample-run " VERSION "\">\n"
		"<title>sample-run</title>\n<link rel=\"icon\" href=\"data:,\">\n"
		"<style>%s</style>\n<body>\n"
		"<p id=\"unready\">This page needs JavaScript. If it stays like this, the file is "
		"cut short, or a viewer has blocked its script: open it in a browser.</p>\n"
		"<script type=\"application/json\" id=\"data\">",
		script, style, page_style);
	json_dump_callback(data, write_escaped, out, JSON_COMPACT | JSON_REAL_PRECISION(DIGITS));
	fprintf(out, "</script>\n<script type=\"module\">%s</script>\n</html>\n", page_script);
}
