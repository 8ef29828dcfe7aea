// SPDX-License-Identifier: GPL-2.0-only
/*
 * Timed loops.  Results are in picoseconds for each turn, which under QEMU's
 * -icount are thousandths of an instruction.
 */
#include <linux/moduleparam.h>
#include <linux/percpu.h>
#include <asm/time.h>

#include "load.h"

/* Turns are timed in batches; the fastest is one that nothing interrupted. */
#define BATCH 1000

/* For "time" from one place.  Where each hcall takes long, no batch of BATCH goes undisturbed. */
static unsigned int batch = BATCH;
module_param(batch, uint, 0444);

static s64 picoseconds(u64 batch_tb, unsigned int turns)
{
	return batch_tb * (NSEC_PER_SEC * 1000 / turns) / ppc_tb_freq;
}

static noinline void from_one_place(u64 first, unsigned int opcodes)
{
	const unsigned long sprg0 = SAME_SPRG0, calls = batch;

	for (unsigned int i = 0; i < calls; i += opcodes)
		for (unsigned int j = 0; j < opcodes; j++)
			plpar_hcall_norets(first + 4 * j, sprg0);
}

static noinline void from_below(s64 frames, u64 first, unsigned int opcodes)
{
	if (frames > 0)
		from_below(frames - 1, first, opcodes);
	else
		from_one_place(first, opcodes);
	barrier();
}

#define PLACES 500

/* A row of stubs that each make the call and return, so each is another caller. */
asm(".pushsection .text\n"
	".p2align 5\n"
	"hcall_load_places:\n"
	".rept " __stringify(PLACES) "\n"
	"	mflr 0\n"
	"	std 0,16(1)\n"
	"	stdu 1,-128(1)\n"
	"	bl plpar_hcall_norets\n"
	"	nop\n"
	"	addi 1,1,128\n"
	"	ld 0,16(1)\n"
	"	mtlr 0\n"
	"	blr\n"
	".endr\n"
	".popsection");

#define PLACE_BYTES 36

static noinline void from_many_places(u64 opcode, unsigned int places)
{
	const unsigned long sprg0 = SAME_SPRG0;
	const char *first;

	asm("addis %0,2,hcall_load_places@toc@ha; addi %0,%0,hcall_load_places@toc@l"
	    : "=b" (first));
	for (unsigned int i = 0; i < BATCH; i++)
		((void (*)(u64, unsigned long))(first + i % places * PLACE_BYTES))(opcode, sprg0);
}

/*
 * time OPCODE BATCHES OPCODES PLACES FRAMES: hcalls that go round that many opcodes, or come
 * from that many places.  Either number must divide 1000.  Their stack is FRAMES deeper.
 */
s64 do_time(const s64 *arg)
{
	u64 best_tb = U64_MAX;

	if (arg[3] > PLACES || arg[4] > 32 || (arg[3] && !IS_ENABLED(CONFIG_PPC64_ELF_ABI_V2)))
		return -EINVAL;
	for (s64 i = 0; i < arg[1] && keep_going(); i++) {
		u64 start_tb = mftb();

		if (arg[3] > 0)
			from_many_places(arg[0], arg[3]);
		else
			from_below(arg[4], arg[0], max(arg[2], 1LL));
		best_tb = min(best_tb, mftb() - start_tb);
	}
	return picoseconds(best_tb, arg[3] > 0 ? BATCH : batch);
}

struct sums {
	u64 calls, tb, purr;
};

static DEFINE_PER_CPU(struct sums, sums);

enum guard { NO_GUARD, PREEMPTION_OFF, INTERRUPTS_OFF };

static __always_inline u64 time_updates(enum guard guard, bool purr)
{
	u64 batch_tb = mftb();

	for (int i = 0; i < BATCH; i++) {
		u64 start_tb = mftb(), start_purr = purr ? mfspr(SPRN_PURR) : 0;
		unsigned long flags;
		struct sums *mine;

		if (guard == PREEMPTION_OFF)
			preempt_disable();
		if (guard == INTERRUPTS_OFF)
			local_irq_save(flags);
		mine = raw_cpu_ptr(&sums);
		mine->calls++;
		mine->tb += mftb() - start_tb;
		if (purr)
			mine->purr += mfspr(SPRN_PURR) - start_purr;
		if (guard == INTERRUPTS_OFF)
			local_irq_restore(flags);
		if (guard == PREEMPTION_OFF)
			preempt_enable();
		barrier();
	}
	return mftb() - batch_tb;
}

/* time_update GUARD PURR: the bare update of a count and its sums. */
s64 do_time_update(const s64 *arg)
{
	u64 best_tb = U64_MAX;

	for (int i = 0; i < 20; i++) {
		u64 tb;

		if (!arg[1])
			tb = time_updates(NO_GUARD, false);
		else if (arg[0] == PREEMPTION_OFF)
			tb = time_updates(PREEMPTION_OFF, true);
		else if (arg[0] == INTERRUPTS_OFF)
			tb = time_updates(INTERRUPTS_OFF, true);
		else
			tb = time_updates(NO_GUARD, true);
		best_tb = min(best_tb, tb);
	}
	return picoseconds(best_tb, BATCH);
}

static notrace void empty_probe(void *unused)
{
}

/* empty_probes 1|0: the least that any user of the tracepoints pays.  Radix only. */
s64 do_empty_probes(const s64 *arg)
{
	static bool is_attached;
	int err = 0;

	if (arg[0] && !radix_enabled())
		return -EOPNOTSUPP;
	if (arg[0] && !is_attached) {
		for (int i = 0; i < HCALL_TRACEPOINTS; i++)
			hcall_tracepoints[i].func = empty_probe;
		err = lp_probes_attach(hcall_tracepoints, HCALL_TRACEPOINTS);
	} else if (!arg[0] && is_attached) {
		lp_probes_detach(hcall_tracepoints, HCALL_TRACEPOINTS);
	}
	is_attached = arg[0] && !err;
	return err;
}

/* evict_probes 1|0: take off the probes of CONFIG_HCALL_STATS, or put them back. */
s64 do_evict_probes(const s64 *arg)
{
	static struct lp_probe theirs[HCALL_TRACEPOINTS];
	int err = 0;

	if (arg[0] && !theirs[0].func) {
		for (int i = 0; i < HCALL_TRACEPOINTS; i++) {
			theirs[i] = hcall_tracepoints[i];
			theirs[i].func = attached(&theirs[i])->func;
			theirs[i].data = attached(&theirs[i])->data;
		}
		if (!theirs[0].func)
			return -ENOENT;
		lp_probes_detach(theirs, HCALL_TRACEPOINTS);
	} else if (!arg[0] && theirs[0].func) {
		err = lp_probes_attach(theirs, HCALL_TRACEPOINTS);
		theirs[0].func = NULL;
	}
	return err;
}
