// Takes the place of the other files here in a build without the OTF2 library.
#include "base/error.h"
#include "report/export/export.h"

bool otf2_write(const char *directory G_GNUC_UNUSED, const char *name G_GNUC_UNUSED,
		const struct export *export G_GNUC_UNUSED, GError **error)
{
	return fail_with(error, "this sample-export was built without the OTF2 library: install "
				"version 3 or later (libotf2-trace-dev in Debian) and build it "
				"again, or use --format perfetto");
}
