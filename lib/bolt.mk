# SPDX-License-Identifier: GPL-2.0-only
#
# $(eval $(call bolted,OBJECT)): keep the compiler from adding calls or data to code
# that must not fault.  See bolt.h.

define bolted
CFLAGS_$(1) += -fno-stack-protector -fno-builtin -DDISABLE_BRANCH_PROFILING \
	       $$(call cc-option,-fno-tree-loop-distribute-patterns) \
	       $$(DISABLE_LATENT_ENTROPY_PLUGIN)
CFLAGS_REMOVE_$(1) += $$(CC_FLAGS_FTRACE)
GCOV_PROFILE_$(1) := n
KASAN_SANITIZE_$(1) := n
KCOV_INSTRUMENT_$(1) := n
KCSAN_SANITIZE_$(1) := n
UBSAN_SANITIZE_$(1) := n
endef
