// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mm.h>
#include <asm/plpar_wrappers.h>

#include "bolt.h"

#ifdef CONFIG_PPC_64S_HASH_MMU

/* Other CPUs evict and insert entries while we work. */
#define LP_BOLT_ATTEMPTS 64

struct lp_hash_entry {
	unsigned long index;
	unsigned long v;
	unsigned long r;
};

static bool lp_hash_read(struct lp_hash_entry *entry, unsigned long index)
{
	entry->index = index;
	return plpar_pte_read(0, index, &entry->v, &entry->r) == H_SUCCESS &&
	       entry->v & HPTE_V_VALID;
}

static bool lp_hash_find(struct lp_hash_entry *entry, unsigned long address)
{
	int psize = mmu_vmalloc_psize, ssize = mmu_kernel_ssize;
	unsigned long vpn = hpt_vpn(address, get_kernel_vsid(address, ssize), ssize);
	unsigned long hash = hpt_hash(vpn, mmu_psize_defs[psize].shift, ssize);
	unsigned long avpn = hpte_encode_avpn(vpn, psize, ssize);

	for (int secondary = 0; secondary < 2; secondary++, hash = ~hash) {
		unsigned long group = (hash & htab_hash_mask) * HPTES_PER_GROUP;

		for (int i = 0; i < HPTES_PER_GROUP; i++)
			if (lp_hash_read(entry, group + i) && HPTE_V_COMPARE(entry->v, avpn) &&
			    !!(entry->v & HPTE_V_SECONDARY) == secondary)
				return true;
	}
	return false;
}

/* Remove @entry, unless something else has taken its slot. */
static void lp_hash_remove(const struct lp_hash_entry *entry)
{
	unsigned long v, r;

	plpar_pte_remove(H_AVPN, entry->index, entry->v & ~0x7fUL, &v, &r);
}

static bool lp_hash_bolt(const struct lp_hash_entry *entry, bool evict)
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

static bool lp_bolt_page(const void *page)
{
	struct lp_hash_entry entry;

	for (int attempt = 0; attempt < LP_BOLT_ATTEMPTS; attempt++) {
		READ_ONCE(*(const char *)page);
		if (!lp_hash_find(&entry, (unsigned long)page))
			continue;
		/* Two entries for one page would be a machine check. */
		lp_hash_remove(&entry);
		if (lp_hash_bolt(&entry, false) || lp_hash_bolt(&entry, true))
			return true;
	}
	return false;
}

static size_t lp_hash_page_size(void)
{
	return 1UL << mmu_psize_defs[mmu_vmalloc_psize].shift;
}

/* Linux does not know of our entries, which would outlive the pages. */
void lp_unbolt(const void *start, const void *end)
{
	struct lp_hash_entry entry;

	if (!lp_faults_make_hcalls())
		return;
	for (const void *page = start; page < end; page += lp_hash_page_size())
		if (lp_hash_find(&entry, (unsigned long)page))
			lp_hash_remove(&entry);
}

/* Bolt all of these whole pages, where that is needed, or none. */
bool lp_bolt(const void *start, const void *end)
{
	if (!lp_faults_make_hcalls())
		return true;
	for (const void *page = start; page < end; page += lp_hash_page_size()) {
		if (!lp_bolt_page(page)) {
			lp_unbolt(start, end);
			return false;
		}
	}
	return true;
}

#endif /* CONFIG_PPC_64S_HASH_MMU */
