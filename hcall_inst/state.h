/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the hcall probes record.  Each CPU writes only its own state, with interrupts
 * off, and the kernel never enters the probes twice at once.  Readers hold lp_mutex,
 * which excludes a reset but not the probes.
 *
 * None of it may cause a hash fault: see probe.c.
 */
#ifndef _HCALL_INST_STATE_H
#define _HCALL_INST_STATE_H

#include <linux/sched.h>
#include <linux/sizes.h>

#include "lib/area.h"
#include "lib/bolt.h"
#include "lib/histogram.h"
#include "lib/info.h"
#include "lib/param.h"
#include "names.h"
#include "steal.h"

#define HCALL_SLOTS		256
#define HCALL_OTHER_SLOT	HCALL_SLOTS	/* sums the opcodes that found no slot */
#define HCALL_NESTING		16
#define HCALL_RETURNS		256
#define HCALL_SLOWEST		16
#define HCALL_NEAR_HISTOGRAMS	12
#define HCALL_FAR_HISTOGRAMS	27
#define HCALL_HISTOGRAMS	(HCALL_NEAR_HISTOGRAMS + HCALL_FAR_HISTOGRAMS)

/* A call in flight. */
struct hcall_start {
	u64 tb;
	u64 purr;
	const unsigned long *args;
};

/*
 * The figures of one opcode, in one cache line.
 *
 * An opcode's home is the slot that its number picks.  While it lives there, one
 * comparison with the gate tells a probe all that it needs:
 *
 *   opcode		no call is in flight, and entry may use "start"
 *   its own address	a call is in flight, and exit finds it in "start"
 *   closed		take the slow path, which keeps calls on a stack of frames
 *
 * A call on the slow path closes its home's gate until it ends.  Nested calls that
 * map to this slot then take the slow path too, and every exit finds its own start.
 */
struct hcall_slot {
	u64 gate;
	struct hcall_start start;
	u64 saved_gate;		/* what the gate was before slow calls closed it */
	u64 opcode;
	u32 slow_calls;		/* in flight, of the opcodes whose home this is */
	u8 detail;		/* the level, here so that a call touches one line */
	u8 kind;
	bool used;

	/* A reset clears from here on. */
	u64 calls;		/* but for the next, so that a call adds to only one of them */
	u64 zero_returns;	/* seen in detail */
	u64 tb;
	u64 purr;
	u64 min_tb;		/* U64_MAX until a call is seen in detail */
	u64 max_tb;
	u64 range_tb;		/* a call less than this above min_tb is no extreme of any kind */
	struct lp_histogram *histogram;
	struct hcall_return *last_return;	/* the row of the last code that was not 0 */
} __aligned(128);

struct hcall_frame {
	u64 opcode;
	struct hcall_start start;
};

struct hcall_return {
	u64 key[2];		/* slot + 1, return code */
	u64 calls;
};

/* A single call, for the tables slowest and inflight. */
struct hcall_record {
	u64 id;			/* opcode or RTAS token */
	u64 start_tb;
	u64 tb;
	s64 wall_ns;		/* see lib/wall.h */
	u32 cpu;
	s32 pid;		/* HCALL_PID_INTERRUPT if no task made the call */
	char comm[TASK_COMM_LEN];
};

#define HCALL_PID_INTERRUPT	(-1)

struct hcall_slowest {
	u32 sequence;		/* odd while a record is being replaced */
	u64 least_tb;
	struct hcall_record records[HCALL_SLOWEST];
};

enum hcall_loss {
	HCALL_LOST_IN_FLIGHT,
	HCALL_LOST_NESTING,
	HCALL_LOST_CLOCK,
	HCALL_LOST_PREEMPTED,
	HCALL_LOSSES
};

/* What the probes of all CPUs read.  The arrays are indexed by CPU number. */
struct hcall_shared {
	bool stack_known;	/* the caller is where hcall_caller_frame() says */
	bool counts_steal;	/* a sum of 0 in the VPA means that nothing was stolen */
	u64 stall_tb;		/* copies of lp_stall_tb, lp_stalls and lp_wall_ns() */
	struct lp_stall_log *stalls;
	s64 wall_ns;
	unsigned long modules_start;
	struct lp_histogram **far_histograms;
	struct lp_book **books;
	struct hcall_classes classes;
	func_desc_t descriptors[2];	/* see lp_bolted_function() */
};

struct hcall_cpu {
	/* First, where the probes can address them with the least work. */
	struct hcall_slot slots[HCALL_SLOTS + 1];

	bool paused;
	unsigned int number;
	const struct hcall_shared *shared;
	struct lp_book *book;			/* from @shared, at its first use */
	struct pt_regs *const *irq_regs;	/* what get_irq_regs() reads */
	const unsigned long *paused_args;	/* of the last call while paused */
	unsigned int depth;	/* slow calls in flight; may exceed HCALL_NESTING */
	struct hcall_frame frames[HCALL_NESTING];
	struct hcall_steal steal;

	/* A reset clears from here on. */
	u64 lost[HCALL_LOSSES];
	unsigned int histograms_used;
	struct hcall_slowest slowest;
	struct hcall_return returns[HCALL_RETURNS];	/* all but 0, which the slot counts */
	u64 other_returns[HCALL_SLOTS + 1][HCALL_OUTCOMES];	/* those that found no row */
	struct lp_histogram other_histogram;
	struct lp_histogram near_histograms[HCALL_NEAR_HISTOGRAMS];
};

static __always_inline unsigned long hcall_home(u64 opcode)
{
	return opcode / 4 % HCALL_SLOTS;
}

/* A closed gate equals neither an opcode of this home nor an address. */
static __always_inline u64 hcall_closed_gate(unsigned long home)
{
	return (home ^ 1) * 4;
}

extern struct lp_area hcall_states;
extern struct hcall_shared *hcall_shared;
extern unsigned int hcall_detail;
extern bool hcall_has_purr;

static inline struct hcall_cpu *hcall_cpu(unsigned int cpu)
{
	return lp_area_of(&hcall_states, cpu);
}

/* Whether a reader has anything to show for @slot. */
static inline bool hcall_slot_counted(const struct hcall_slot *slot)
{
	/* The opcode is stored before the first call is counted. */
	return smp_load_acquire(&slot->calls) || smp_load_acquire(&slot->zero_returns);
}

int hcall_state_init(void);
void hcall_state_exit(void);
void hcall_state_run(bool running);
void hcall_state_clear(void);
void hcall_state_set_detail(unsigned int detail);

#endif /* _HCALL_INST_STATE_H */
