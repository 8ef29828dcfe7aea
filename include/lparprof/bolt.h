/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Bolts pages of a module into the hash table, so that running them cannot fault.
 *
 * The kernel exports no way to do this.  So we let it map a page as usual, and
 * then enter a bolted copy of that entry in another slot of the same group.  It
 * has to be another slot: Linux remembers where it put its entry, and removes
 * whatever maps the page there whenever it flushes it.
 */
#ifndef _LPARPROF_BOLT_H
#define _LPARPROF_BOLT_H

#include <linux/mm.h>
#include <linux/stringify.h>
#include <asm/firmware.h>
#include <asm/mmu.h>
#include <asm/plpar_wrappers.h>

/*
 * Gives the section ".NAME.text" whole pages of its own, from NAME_start to NAME_end.
 * The compiler's code goes into subsection 0, between the two labels.
 */
#define LP_BOLTED_SECTION(name)					\
	asm(".pushsection ." #name ".text, \"ax\"\n"		\
	    ".p2align " __stringify(PAGE_SHIFT) "\n"		\
	    ".globl " #name "_start, " #name "_end\n"		\
	    #name "_start:\n"					\
	    ".subsection 1\n"					\
	    ".p2align " __stringify(PAGE_SHIFT) ", 0\n"		\
	    #name "_end:\n"					\
	    ".popsection")

#ifdef CONFIG_PPC_64S_HASH_MMU

/* Other CPUs evict and insert entries while we work. */
#define LP_BOLT_ATTEMPTS 64

struct lp_hash_entry {
	unsigned long index;
	unsigned long v;
	unsigned long r;
};

static inline bool lp_hash_read(struct lp_hash_entry *entry, unsigned long index)
{
	entry->index = index;
	return plpar_pte_read(0, index, &entry->v, &entry->r) == H_SUCCESS &&
	       entry->v & HPTE_V_VALID;
}

static inline bool lp_hash_find(struct lp_hash_entry *entry, unsigned long address)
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
static inline void lp_hash_remove(const struct lp_hash_entry *entry)
{
	unsigned long v, r;

	plpar_pte_remove(H_AVPN, entry->index, entry->v & ~0x7fUL, &v, &r);
}

static inline bool lp_hash_bolt(const struct lp_hash_entry *entry, bool evict)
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

static inline bool lp_bolt_page(const char *page)
{
	struct lp_hash_entry entry;

	for (int attempt = 0; attempt < LP_BOLT_ATTEMPTS; attempt++) {
		READ_ONCE(*page);
		if (!lp_hash_find(&entry, (unsigned long)page))
			continue;
		/* Two entries for one page would be a machine check. */
		lp_hash_remove(&entry);
		if (lp_hash_bolt(&entry, false) || lp_hash_bolt(&entry, true))
			return true;
	}
	return false;
}

static inline size_t lp_hash_page_size(void)
{
	return 1UL << mmu_psize_defs[mmu_vmalloc_psize].shift;
}

/* Whether a fault on a module's memory makes an hcall. */
static inline bool lp_faults_make_hcalls(void)
{
	return !radix_enabled() && firmware_has_feature(FW_FEATURE_LPAR);
}

/* Linux does not know of our entries, which would outlive the pages. */
static inline void lp_unbolt(const char *start, const char *end)
{
	struct lp_hash_entry entry;

	if (!lp_faults_make_hcalls())
		return;
	for (const char *page = start; page < end; page += lp_hash_page_size())
		if (lp_hash_find(&entry, (unsigned long)page))
			lp_hash_remove(&entry);
}

/* Bolt all of these whole pages, where that is needed, or none. */
static inline bool lp_bolt(const char *start, const char *end)
{
	if (!lp_faults_make_hcalls())
		return true;
	for (const char *page = start; page < end; page += lp_hash_page_size()) {
		if (!lp_bolt_page(page)) {
			lp_unbolt(start, end);
			return false;
		}
	}
	return true;
}

#else

static inline void lp_unbolt(const char *start, const char *end)
{
}

static inline bool lp_bolt(const char *start, const char *end)
{
	return true;
}

#endif /* CONFIG_PPC_64S_HASH_MMU */
#endif /* _LPARPROF_BOLT_H */
