// SPDX-License-Identifier: GPL-2.0-only
/*
 * Makes the machine look different from what it is, and looks into its MMU.
 */
#include <linux/debugfs.h>
#include <linux/kexec.h>
#include <linux/utsname.h>
#include <asm/kexec.h>
#include <asm/lppaca.h>
#include <asm/paca.h>
#include <asm/plpar_wrappers.h>

#include "load.h"

static char real_release[__NEW_UTS_LEN + 1];
static struct dentry *squatted;
static unsigned int crash_handlers;

/* steal CPU TB YIELDS: add to the hypervisor's counts.  For a guest only. */
s64 do_steal(const s64 *arg)
{
	struct lppaca *vpa;

	if (arg[0] < 0 || arg[0] >= nr_cpu_ids)
		return -EINVAL;
	vpa = &lppaca_of(arg[0]);
	be64_add_cpu(&lp_vpa_waits(vpa)->enqueue_dispatch_tb, arg[1] / 4);
	be64_add_cpu(&lp_vpa_waits(vpa)->ready_enqueue_tb, arg[1] - arg[1] / 4);
	be32_add_cpu((__be32 *)&vpa->yield_count, arg[2]);
	return 0;
}

/* bolted: how many entries of the hash table are. */
s64 do_bolted(const s64 *arg)
{
	unsigned long entries[PLPAR_HCALL9_BUFSIZE];
	s64 bolted = 0;

	for (u64 index = 0; index < (htab_hash_mask + 1) * HPTES_PER_GROUP; index += 4) {
		if (plpar_pte_read_4(0, index, entries) != H_SUCCESS || !keep_going())
			return -EIO;
		for (int i = 0; i < 8; i += 2)
			bolted += entries[i] & HPTE_V_VALID && entries[i] & HPTE_V_BOLTED;
	}
	return bolted;
}

/* release MAJOR MINOR PATCH: what uname says until this module goes. */
s64 do_release(const s64 *arg)
{
	char *release = init_utsname()->release;

	if (!real_release[0])
		strscpy(real_release, release, sizeof(real_release));
	snprintf(release, sizeof(real_release), "%lld.%lld.%lld-test", arg[0], arg[1], arg[2]);
	return 0;
}

/* squat: take debugfs's hcall_inst/, as a kernel with CONFIG_HCALL_STATS does. */
s64 do_squat(const s64 *arg)
{
	squatted = debugfs_create_dir("hcall_inst", NULL);
	debugfs_create_dir("theirs", squatted);
	return PTR_ERR_OR_ZERO(squatted);
}

/* rebooting 1|0: as if the reboot notifiers had been called already. */
s64 do_rebooting(const s64 *arg)
{
	system_state = arg[0] ? SYSTEM_RESTART : SYSTEM_RUNNING;
	return 0;
}

static void on_crash(void)
{
}

/* crowd: take all the room that is left for crash handlers. */
s64 do_crowd(const s64 *arg)
{
	while (IS_ENABLED(CONFIG_CRASH_DUMP) && !crash_shutdown_register(on_crash))
		crash_handlers++;
	return crash_handlers;
}

void machine_load_exit(void)
{
	for (; crash_handlers; crash_handlers--)
		crash_shutdown_unregister(on_crash);
	debugfs_remove(squatted);
	if (real_release[0])
		strscpy(init_utsname()->release, real_release, sizeof(real_release));
}
