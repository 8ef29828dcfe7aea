// SPDX-License-Identifier: GPL-2.0-only
/*
 * Bolts the probes' pages into the hash table, so that running them cannot fault.
 *
 * The kernel exports no way to do this.  So we let it map a page as usual, and
 * then enter a bolted copy of that entry in another slot of the same group.  It
 * has to be another slot: Linux remembers where it put its entry, and removes
 * whatever maps the page there whenever it flushes it.
 */
#include <linux/mm.h>
#include <asm/mmu.h>
#include <asm/plpar_wrappers.h>

#include "hcall_inst.h"
#include "probe.h"

#ifdef CONFIG_PPC_64S_HASH_MMU

/* Other CPUs evict and insert entries while we work. */
#define PIN_ATTEMPTS 64

struct hash_entry {
	unsigned long index;
	unsigned long v;
	unsigned long r;
};

static bool read_entry(struct hash_entry *entry, unsigned long index)
{
	entry->index = index;
	return plpar_pte_read(0, index, &entry->v, &entry->r) == H_SUCCESS &&
	       entry->v & HPTE_V_VALID;
}

static bool find_entry(struct hash_entry *entry, unsigned long address)
{
	int psize = mmu_vmalloc_psize, ssize = mmu_kernel_ssize;
	unsigned long vpn = hpt_vpn(address, get_kernel_vsid(address, ssize), ssize);
	unsigned long hash = hpt_hash(vpn, mmu_psize_defs[psize].shift, ssize);
	unsigned long avpn = hpte_encode_avpn(vpn, psize, ssize);

	for (int secondary = 0; secondary < 2; secondary++, hash = ~hash) {
		unsigned long group = (hash & htab_hash_mask) * HPTES_PER_GROUP;

		for (int i = 0; i < HPTES_PER_GROUP; i++)
			if (read_entry(entry, group + i) && HPTE_V_COMPARE(entry->v, avpn) &&
			    !!(entry->v & HPTE_V_SECONDARY) == secondary)
				return true;
	}
	return false;
}

/* Remove @entry, unless something else has taken its slot. */
static void remove_entry(const struct hash_entry *entry)
{
	unsigned long v, r;

	plpar_pte_remove(H_AVPN, entry->index, entry->v & ~0x7fUL, &v, &r);
}

static bool enter_bolted(const struct hash_entry *entry, bool evict)
{
	unsigned long group = ALIGN_DOWN(entry->index, HPTES_PER_GROUP);
	/* The hypervisor's own bits are not ours to pass back. */
	unsigned long v = entry->v & ~(HPTE_V_LOCK | 0x60UL);

	for (int i = 1; i < HPTES_PER_GROUP; i++) {
		unsigned long index = group + (entry->index + i) % HPTES_PER_GROUP;
		unsigned long old_v, old_r;

		/* As the kernel makes room: any entry that is not bolted can go. */
		if (evict)
			plpar_pte_remove(H_ANDCOND, index, HPTE_V_BOLTED, &old_v, &old_r);
		if (plpar_pte_enter(H_EXACT, index, v | HPTE_V_BOLTED, entry->r, &index) ==
		    H_SUCCESS)
			return true;
	}
	return false;
}

static bool pin_page(const char *page)
{
	struct hash_entry entry;

	for (int attempt = 0; attempt < PIN_ATTEMPTS; attempt++) {
		READ_ONCE(*page);
		if (!find_entry(&entry, (unsigned long)page))
			continue;
		/* Two entries for one page would be a machine check. */
		remove_entry(&entry);
		if (enter_bolted(&entry, false) || enter_bolted(&entry, true))
			return true;
	}
	return false;
}

static size_t hash_page_size(void)
{
	return 1UL << mmu_psize_defs[mmu_vmalloc_psize].shift;
}

/* Linux does not know of our entries, which would outlive the pages. */
void hcall_unpin(void)
{
	struct hash_entry entry;

	if (radix_enabled())
		return;
	for (const char *page = hcall_probe_start; page < hcall_probe_end;
	     page += hash_page_size())
		if (find_entry(&entry, (unsigned long)page))
			remove_entry(&entry);
}

int hcall_pin(void)
{
	unsigned int cpu;

	if (radix_enabled())
		return 0;

	for_each_possible_cpu(cpu) {
		if (is_vmalloc_addr(per_cpu_ptr(&hcall_cpus, cpu))) {
			pr_err("per-CPU data can fault on this kernel, so tracing hcalls could hang it; boot without percpu_alloc=page\n");
			return -EOPNOTSUPP;
		}
	}

	for (const char *page = hcall_probe_start; page < hcall_probe_end;
	     page += hash_page_size()) {
		if (!pin_page(page)) {
			pr_err("cannot bolt the probes into the hash table\n");
			hcall_unpin();
			return -EBUSY;
		}
	}
	return 0;
}

#else

void hcall_unpin(void)
{
}

int hcall_pin(void)
{
	return 0;
}

#endif /* CONFIG_PPC_64S_HASH_MMU */
