// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mm.h>
#include <linux/sched.h>
#include <asm/plpar_wrappers.h>

#include "bolt.h"

#ifdef CONFIG_PPC_64S_HASH_MMU

/* Other CPUs evict and insert entries while we work, and the hypervisor may be busy. */
#define ATTEMPTS 64

/* Bits of an entry's first word that firmware uses as locks, and may show in any state. */
#define HPTE_V_FIRMWARE 0x60UL

struct entry {
	unsigned long index;
	unsigned long v;
	unsigned long r;
};

static size_t page_bytes(int psize)
{
	return 1UL << mmu_psize_defs[psize].shift;
}

/*
 * Without H_R_XLATE, PowerVM gives a page number that means nothing in this partition.
 * Return: 0, -ENOENT, or -EIO if the hypervisor has not shown every slot.
 */
static int find_entry(struct entry *entry, const void *page, int psize)
{
	unsigned long address = (unsigned long)page;
	int ssize = mmu_kernel_ssize, err = -ENOENT;
	unsigned long vpn = hpt_vpn(address, get_kernel_vsid(address, ssize), ssize);
	unsigned long hash = hpt_hash(vpn, mmu_psize_defs[psize].shift, ssize);
	unsigned long avpn = hpte_encode_avpn(vpn, psize, ssize);

	for (int i = 0; i < 2 * HPTES_PER_GROUP; i++) {
		bool secondary = i >= HPTES_PER_GROUP;

		entry->index = ((secondary ? ~hash : hash) & htab_hash_mask) * HPTES_PER_GROUP +
			       i % HPTES_PER_GROUP;
		if (plpar_pte_read(H_R_XLATE, entry->index, &entry->v, &entry->r) != H_SUCCESS)
			err = -EIO;
		else if (entry->v & HPTE_V_VALID && HPTE_V_COMPARE(entry->v, avpn) &&
			 !!(entry->v & HPTE_V_SECONDARY) == secondary)
			return 0;
	}
	return err;
}

/* An entry is copied only if its page number agrees with the page tables. */
static bool maps(const struct entry *entry, const void *page, int psize)
{
	return ALIGN_DOWN(entry->r & HPTE_R_RPN, page_bytes(psize)) ==
	       PFN_PHYS(vmalloc_to_pfn(page)) + offset_in_page(page);
}

/* Return: 0 or -EIO. */
static int remove_entry(const struct entry *entry)
{
	unsigned long v, r;
	long rc = plpar_pte_remove(H_AVPN, entry->index, entry->v & ~0x7fUL, &v, &r);

	return rc == H_SUCCESS ? 0 : -EIO;
}

static bool enter_bolted(const struct entry *entry, bool evict)
{
	unsigned long v = (entry->v & ~(HPTE_V_LOCK | HPTE_V_FIRMWARE)) | HPTE_V_BOLTED;
	unsigned long group = ALIGN_DOWN(entry->index, HPTES_PER_GROUP);

	for (int i = 1; i < HPTES_PER_GROUP; i++) {
		unsigned long index = group + (entry->index + i) % HPTES_PER_GROUP;
		unsigned long old_v, old_r;

		/* The kernel makes room in the same way: any entry that is not bolted can go. */
		if (evict)
			plpar_pte_remove(H_ANDCOND, index, HPTE_V_BOLTED, &old_v, &old_r);
		if (plpar_pte_enter(H_EXACT, index, v, entry->r, &index) == H_SUCCESS)
			return true;
	}
	return false;
}

/*
 * Two entries for one page would cause a machine check, so the kernel's goes first.
 * Memory hotplug resizes the table in stop_machine(), which preempt_disable() holds off.
 */
static bool bolt_page(const void *page)
{
	struct entry entry;
	bool bolted = false;

	for (int attempt = 0; attempt < ATTEMPTS && !bolted; attempt++) {
		preempt_disable();
		READ_ONCE(*(const char *)page);
		bolted = !find_entry(&entry, page, mmu_vmalloc_psize) &&
			 maps(&entry, page, mmu_vmalloc_psize) && !remove_entry(&entry) &&
			 (enter_bolted(&entry, false) || enter_bolted(&entry, true));
		preempt_enable();
		cond_resched();
	}
	return bolted;
}

static void unbolt_pages(const void *start, const void *end, int psize)
{
	for (const void *page = start; page < end; page += page_bytes(psize)) {
		struct entry entry;
		int err = -EIO;

		for (int attempt = 0; attempt < ATTEMPTS && err == -EIO; attempt++) {
			preempt_disable();
			err = find_entry(&entry, page, psize) ?: remove_entry(&entry);
			preempt_enable();
			cond_resched();
		}
		if (err == -EIO)
			pr_crit("the hypervisor does not remove a bolted hash table entry\n");
	}
}

/* Call before the pages are freed: Linux does not know of our entries.  May sleep. */
void lp_unbolt(const void *start, const void *end)
{
	if (!lp_faults_make_hcalls())
		return;
	unbolt_pages(start, end, mmu_vmalloc_psize);
	/* A mapping that is not cacheable can take the vmalloc area down to 4K at any time. */
	if (page_bytes(mmu_vmalloc_psize) < PAGE_SIZE)
		unbolt_pages(start, end, MMU_PAGE_64K);
}

/* Bolt all pages of the range or none, unless faults make no hcalls here.  May sleep. */
bool lp_bolt(const void *start, const void *end)
{
	if (!lp_faults_make_hcalls())
		return true;
	for (const void *page = start; page < end; page += page_bytes(mmu_vmalloc_psize)) {
		if (!bolt_page(page)) {
			lp_unbolt(start, page);
			return false;
		}
	}
	return true;
}

#endif /* CONFIG_PPC_64S_HASH_MMU */
