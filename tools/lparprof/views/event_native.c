// SPDX-License-Identifier: GPL-2.0-only
/*
 * The native events that libpfm4 knows.  It has POWER's only when it is built for POWER.
 */
#include "views/events.h"

#ifdef HAVE_LIBPFM
#include <perfmon/pfmlib.h>

/*
 * libpfm4's first event for the PMU that the kernel drives, or -1.  Left to itself
 * it would go by the CPU's model, whatever mode that runs in.
 */
int first_native(const struct capture *capture)
{
	const char *driver = as_text(info(capture, "pmu"));
	pfm_pmu_t pmu;

	/* POWER11 has POWER10's events. */
	if (!strcasecmp(driver, "power11"))
		driver = "power10";
	if (strncasecmp(driver, "power", 5))
		return -1;
	setenv("LIBPFM_FORCE_PMU", driver, true);
	pfm_initialize();
	unsetenv("LIBPFM_FORCE_PMU");

	pfm_for_all_pmus(pmu) {
		pfm_pmu_info_t found = { .size = sizeof(found) };

		if (pfm_get_pmu_info(pmu, &found) == PFM_SUCCESS && found.is_present &&
		    !strcasecmp(found.name, driver))
			return found.first_event;
	}
	return -1;
}

/* Fill @event from *@index, and move that on. */
bool next_native(int *index, struct native_event *event)
{
	pfm_event_info_t found = { .size = sizeof(found) };

	if (*index < 0 || pfm_get_event_info(*index, PFM_OS_NONE, &found) != PFM_SUCCESS)
		return false;
	*event = (struct native_event) { found.name, found.desc, found.code };
	*index = pfm_get_event_next(*index);
	return true;
}
#else
int first_native(const struct capture *capture)
{
	return -1;
}

bool next_native(int *index, struct native_event *event)
{
	return false;
}
#endif
