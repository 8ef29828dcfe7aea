// SPDX-License-Identifier: GPL-2.0-only
/*
 * The names of this machine's events.  They come from the PMU driver that the
 * kernel chose, which in a compatibility mode is not that of the CPU's model.
 */
#include <linux/cpu.h>
#include <linux/perf_event.h>

#include "names.h"
#include "spec.h"
#include "state.h"

/* Events that every PMU since POWER8 has, but that no driver lists.  PMC5 and PMC6 are fixed. */
static const struct perfmon_name architected[] = {
	{ "PM_RUN_CYC",		PERF_TYPE_RAW, 0x600f4 },
	{ "PM_RUN_INST_CMPL",	PERF_TYPE_RAW, 0x500fa },
	{ "PM_CYC",		PERF_TYPE_RAW, 0, "cpu-cycles" },
	{ "PM_INST_CMPL",	PERF_TYPE_RAW, 0, "instructions" },
};

/* The list behind /sys/bus/event_source/devices/cpu/events, or NULL. */
static struct attribute **listed;

static char pmu_name[32];

static struct attribute **find_group(const struct attribute_group **groups, const char *name)
{
	for (; groups && *groups; groups++)
		if ((*groups)->name && !strcmp((*groups)->name, name))
			return (*groups)->attrs;
	return NULL;
}

static u64 code_of(const struct attribute *attr)
{
	return container_of(attr, struct perf_pmu_events_attr, attr.attr)->id;
}

static bool find_listed(const char *name, u64 *code)
{
	for (struct attribute **attr = listed; attr && *attr; attr++) {
		if (!strcasecmp(name, (*attr)->name)) {
			*code = code_of(*attr);
			return true;
		}
	}
	return false;
}

bool perfmon_find_native(const char *name, u64 *code)
{
	if (find_listed(name, code))
		return true;
	for (size_t i = 0; listed && i < ARRAY_SIZE(architected); i++) {
		if (strcasecmp(name, architected[i].name))
			continue;
		*code = architected[i].config;
		return !architected[i].native || find_listed(architected[i].native, code);
	}
	return false;
}

bool perfmon_has_native_names(void)
{
	return listed;
}

/* NULL without a PMU. */
const char *perfmon_pmu_name(void)
{
	return *pmu_name ? pmu_name : NULL;
}

static void show_name(struct seq_file *m, const char *name, const char *kind, const u64 *code)
{
	lp_put_text(m, name);
	lp_put_word(m, kind);
	lp_put_known(m, code, code ? *code : 0);
	lp_end_row(m);
}

static bool is_generic(const char *name)
{
	for (const struct perfmon_name *known = perfmon_generic_names; known->name; known++)
		if (!strcmp(known->name, name))
			return true;
	return false;
}

int perfmon_show_names(struct seq_file *m)
{
	u64 code;

	for (const struct perfmon_name *known = perfmon_generic_names; known->name; known++) {
		if (known->type == PERF_TYPE_SOFTWARE)
			show_name(m, known->name, "software", NULL);
		else if (find_listed(known->native ?: known->name, &code))
			show_name(m, known->name, "generic", &code);
	}
	for (struct attribute **attr = listed; attr && *attr; attr++) {
		code = code_of(*attr);
		if (!is_generic((*attr)->name))
			show_name(m, (*attr)->name, "native", &code);
	}
	for (size_t i = 0; i < ARRAY_SIZE(architected); i++)
		if (!find_listed(architected[i].name, &code) &&
		    perfmon_find_native(architected[i].name, &code))
			show_name(m, architected[i].name, "native", &code);
	return 0;
}

/*
 * A kernel that does not name its driver chose it by the real CPU's model, whatever the
 * compatibility mode, or else took the generic one, whose events have no threshold fields.
 */
static const char *name_by_model(const struct pmu *pmu)
{
	struct attribute **format = find_group(pmu->attr_groups, "format");

	while (format && *format && strcmp((*format)->name, "thresh_sel"))
		format++;
	if (!format || !*format)
		return pmu->name;
	switch (PVR_VER(mfspr(SPRN_PVR))) {
	case PVR_POWER8:
	case PVR_POWER8E:
	case PVR_POWER8NVL:
		return "POWER8";
	case PVR_POWER9:
		return "POWER9";
	case PVR_POWER10:
		return "POWER10";
	default:
		return pmu->name;
	}
}

static int read_pmu_name(const struct pmu *pmu)
{
	struct attribute **caps = find_group(pmu->attr_update, "caps");
	struct device_attribute *attr;
	char *page;

	strscpy(pmu_name, name_by_model(pmu), sizeof(pmu_name));
	if (!caps || strcmp(caps[0]->name, "pmu_name"))
		return 0;
	/* sysfs_emit() insists on a page of its own. */
	page = (char *)get_zeroed_page(GFP_KERNEL | __GFP_NOWARN);
	if (!page)
		return perfmon_no_memory("the PMU's name");
	attr = container_of(caps[0], struct device_attribute, attr);
	if (attr->show(pmu->dev, attr, page) > 0)
		strscpy(pmu_name, strim(page), sizeof(pmu_name));
	free_page((unsigned long)page);
	return 0;
}

/* Open an event, as only that leads to the struct pmu.  Its driver is built in, and stays. */
int perfmon_names_init(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.disabled = true,
	};
	struct perf_event *perf;
	int err;

	cpus_read_lock();
	perf = perf_event_create_kernel_counter(&attr, cpumask_first(cpu_online_mask), NULL, NULL,
						NULL);
	cpus_read_unlock();
	if (perf == ERR_PTR(-ENOMEM))
		return perfmon_no_memory("a counter");
	/* Without a PMU driver, software events still work. */
	if (IS_ERR(perf))
		return 0;

	listed = find_group(perf->pmu->attr_groups, "events");
	err = read_pmu_name(perf->pmu);
	perf_event_release_kernel(perf);
	return err;
}
