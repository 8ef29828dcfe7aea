/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the hcall probes record.  Each CPU writes only its own, with interrupts
 * off, and the kernel never enters the probes twice at once.  Readers hold
 * hcall_mutex, which keeps resets away but not the writers.
 *
 * All of it is in the linear map, and must stay there: see probe.c.
 */
#ifndef _HCALL_INST_STATE_H
#define _HCALL_INST_STATE_H

#include <linux/cpumask.h>
#include <linux/percpu.h>
#include <linux/sched.h>
#include <linux/sizes.h>

#include "lib/histogram.h"

#define HCALL_SLOTS		256
#define HCALL_OTHER_SLOT	HCALL_SLOTS	/* sums the opcodes that found no slot */
#define HCALL_NESTING		16
#define HCALL_RETURNS		256
#define HCALL_SLOWEST		16
#define HCALL_NEAR_HISTOGRAMS	12
#define HCALL_FAR_HISTOGRAMS	27
#define HCALL_HISTOGRAMS	(HCALL_NEAR_HISTOGRAMS + HCALL_FAR_HISTOGRAMS)

#define HCALL_CALLERS		2048
#define HCALL_TASKS		4096
#define HCALL_SYSCALLS		1024
#define HCALL_DEVICES		256
#define HCALL_DEVICE_HISTOGRAMS	64

enum hcall_kind { HCALL_PLAIN, HCALL_UNIT, HCALL_LIOBN, HCALL_AWAY };
enum hcall_outcome { HCALL_SUCCESS, HCALL_RETRY, HCALL_ERROR };

/*
 * The probes' copy of the two lists: the opcodes that are not plain and the return
 * codes that are not errors.  Each ends at the number 0.
 */
struct hcall_class {
	u16 number;
	u16 class;
};

struct hcall_classes {
	struct hcall_class kinds[48];
	struct hcall_class outcomes[24];
};

static __always_inline unsigned int hcall_class_of(const struct hcall_class *list, u64 number,
						   unsigned int otherwise)
{
	for (; number <= U16_MAX && list->number; list++)
		if (list->number == number)
			return list->class;
	return otherwise;
}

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
 *   opcode	no call is in flight, and entry may use "start"
 *   ~opcode	a call is in flight, and exit finds it in "start"
 *   closed	take the slow path, which keeps calls on a stack of frames
 *
 * A call on the slow path closes its home's gate until it ends.  So what nests
 * in it goes the slow way too, and every exit finds its own start.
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
	u64 calls;
	u64 tb;
	u64 purr;
	u64 zero_returns;
	u64 min_tb;		/* U64_MAX until a call is seen in detail */
	u64 max_tb;
	u64 alarm_tb;		/* a call up to this long sets no record */
	struct lp_histogram *histogram;
} __aligned(128);

/* An opcode's calls that did not return 0. */
struct hcall_outcomes {
	u64 calls[HCALL_ERROR + 1];
	u64 other_returns;	/* which found no row in "returns" */
};

struct hcall_frame {
	u64 opcode;
	struct hcall_start start;
};

struct hcall_return {
	u64 key[2];		/* slot + 1, return code */
	u64 calls;
};

/* A call worth naming: a slow one, or one in flight. */
struct hcall_record {
	u64 id;			/* opcode or RTAS token */
	u64 start_tb;
	u64 tb;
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
	HCALL_LOSSES
};

struct hcall_cost {
	u64 calls;
	u64 tb;
};

struct hcall_caller {
	u64 key[3];		/* slot + 1, caller, origin or 0 */
	struct hcall_cost cost;
};

struct hcall_task {
	u64 key[3];		/* pid << 32 | slot + 1, and the 16 bytes of comm */
	struct hcall_cost cost;
};

struct hcall_syscall {
	u64 key[1];		/* enum hcall_context or number << 32 | slot + 1 */
	struct hcall_cost cost;
};

/* What a CPU was doing, if not a system call. */
enum hcall_context {
	HCALL_IN_INTERRUPT = 0x10000,
	HCALL_IN_KTHREAD,
	HCALL_IN_FAULT,
	HCALL_IN_EXCEPTION,
};

struct hcall_device_cost {
	struct hcall_cost cost;
	u64 errors;
	u64 retries;
};

struct hcall_device {
	u64 key[2];		/* slot + 1, unit */
	struct hcall_device_cost cost;
	struct lp_histogram *histogram;
};

/* Attribution comes in two parts, each just short of a power of two. */
struct hcall_who {
	struct hcall_caller callers[HCALL_CALLERS];
	struct hcall_task tasks[HCALL_TASKS];
	struct hcall_cost other_callers[HCALL_SLOTS + 1];
	struct hcall_cost other_tasks[HCALL_SLOTS + 1];
};

struct hcall_why {
	struct hcall_syscall syscalls[HCALL_SYSCALLS];
	struct hcall_device devices[HCALL_DEVICES];
	struct hcall_cost other_syscalls[HCALL_SLOTS + 1];
	struct hcall_device_cost other_devices[HCALL_SLOTS + 1];
	u64 lost_histograms;
	unsigned int histograms_used;
	struct lp_histogram histograms[HCALL_DEVICE_HISTOGRAMS];
};

struct hcall_cpu {
	/* First, where the probes can address them with the least work. */
	struct hcall_slot slots[HCALL_SLOTS + 1];

	bool paused;
	bool stack_known;	/* the caller is where hcall_caller_frame() says */
	unsigned int number;
	unsigned long modules_start;
	struct pt_regs *const *irq_regs;	/* what get_irq_regs() reads */
	struct hcall_who *who;
	struct hcall_why *why;
	struct lp_histogram *far_histograms;
	const unsigned long *paused_args;	/* of the last call while paused */
	unsigned int depth;	/* slow calls in flight; may exceed HCALL_NESTING */
	struct hcall_frame frames[HCALL_NESTING];
	struct hcall_classes classes;

	/* A reset clears from here on. */
	u64 lost[HCALL_LOSSES];
	unsigned int histograms_used;
	struct hcall_slowest slowest;
	struct hcall_outcomes outcomes[HCALL_SLOTS + 1];
	struct hcall_return returns[HCALL_RETURNS];
	struct lp_histogram other_histogram;
	struct lp_histogram near_histograms[HCALL_NEAR_HISTOGRAMS];
};

static __always_inline unsigned long hcall_home(u64 opcode)
{
	return opcode / 4 % HCALL_SLOTS;
}

/* It equals neither an opcode of this home nor the complement of one. */
static __always_inline u64 hcall_closed_gate(unsigned long home)
{
	return (home ^ 1) * 4;
}

DECLARE_PER_CPU(struct hcall_cpu *, hcall_cpus);

/* The CPUs that have been online since the module was loaded. */
extern struct cpumask hcall_seen_cpus;

static inline struct hcall_cpu *hcall_cpu(unsigned int cpu)
{
	/* Pairs with hcall_cpu_prepare(). */
	return smp_load_acquire(per_cpu_ptr(&hcall_cpus, cpu));
}

/* Whether a reader has anything to show for @slot. */
static inline bool hcall_slot_counted(const struct hcall_slot *slot)
{
	/* The opcode is stored before the first call is counted. */
	return smp_load_acquire(&slot->calls);
}

void hcall_list_classes(struct hcall_classes *classes);

int hcall_state_init(void);
void hcall_state_exit(void);
void hcall_state_run(bool running);
void hcall_state_clear(void);
void hcall_state_clear_attribution(void);
int hcall_state_reserve(unsigned int detail);
void hcall_state_set_detail(unsigned int detail);
void hcall_state_trust_stack(bool known);
size_t hcall_state_bytes(void);

#endif /* _HCALL_INST_STATE_H */
