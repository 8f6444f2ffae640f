#include "bin/machine_options.h"

#include "analysis/models/fit.h"
#include "machine/file.h"

const struct table_view *machine_options_view(const struct cli *cli,
					      const struct machine_options *options,
					      const struct table_view *view)
{
	if (!options->here && (options->there || view == &roofline_view))
		cli_usage_error(
			cli,
			"%s needs --machine FILE, which `sample-machine -o FILE` writes where "
			"the program ran",
			options->there ? "--predict" : "the roofline");
	if (!options->there && view == &prediction_view)
		cli_usage_error(cli,
				"a prediction needs --machine HERE --predict THERE, files that "
				"`sample-machine -o FILE` writes on each machine");
	if (view || !options->here)
		return view;
	return options->there ? &prediction_view : &roofline_view;
}

bool machine_options_load(struct machine_options *options, struct report *report, GError **error)
{
	if (!options->here)
		return true;
	if (!machine_load(&options->machines[0], options->here, error) ||
	    (options->there && !machine_load(&options->machines[1], options->there, error)))
		return false;
	report->machine = &options->machines[0];
	report->other_machine = options->there ? &options->machines[1] : NULL;
	machines_check(report->profile, report->machine, report->other_machine);
	return true;
}
