# SPDX-License-Identifier: GPL-2.0-only
#
# "make help" lists the targets.

MAKEFLAGS += --no-print-directory

CACHE	?= $(CURDIR)/.cache
KDIR	?= /lib/modules/$(shell uname -r)/build
PREFIX	?= /usr/local
export CACHE DESTDIR PREFIX

RELEASE	= $(shell cut -sd\" -f2 $(KDIR)/include/generated/utsrelease.h 2>/dev/null)
BUILD	?= $(CACHE)/build/$(RELEASE)
TOOLS	?= $(CACHE)/build/tools

GUEST = $(if $(KERNEL),--kernel $(KERNEL)) $(if $(CPU),--cpu $(CPU)) $(if $(SMP),--smp $(SMP))

.PHONY: all modules tools selftests menuconfig install uninstall clean help
.PHONY: demo shell lint test test-full bench

all: modules tools

modules:
	+@tools/scripts/modules.sh "$(KDIR)" "$(BUILD)"

tools:
	+@$(MAKE) -C tools/lparprof O=$(abspath $(TOOLS))

selftests: tools
	+@SELFTESTS=y tools/scripts/modules.sh "$(KDIR)" "$(BUILD)"
	@selftests/install.sh "$(BUILD)" "$(TOOLS)/lparprof"

menuconfig:
	@tools/scripts/menuconfig.sh "$(KDIR)"

demo:
	@selftests/qemu/boot.sh $(GUEST) --demo "$(or $(SCRIPT),selftests/qemu/demo.sh)"

shell:
	@selftests/qemu/boot.sh $(GUEST) --demo --shell

lint:
	@selftests/run.sh quick '^lint'

test:
	@selftests/run.sh quick '$(ONLY)'

test-full:
	@selftests/run.sh full '$(ONLY)'

bench:
	@selftests/bench/run.sh $(ONLY)

clean:
	rm -rf "$(CACHE)/build" "$(CACHE)/run"

help:
	@echo 'On POWER:'
	@echo '  all          the modules, for the running kernel, and the command'
	@echo '  install      install them; DESTDIR= and PREFIX= apply, as to uninstall'
	@echo '  selftests    the kselftest programs, to run on this LPAR'
	@echo 'Anywhere:'
	@echo '  modules      the modules: KDIR=headers [ARCH=powerpc CROSS_COMPILE=prefix]'
	@echo '  tools        the command, for this machine'
	@echo '  menuconfig   choose the modules to build'
	@echo '  clean        remove what was built; downloads stay'
	@echo 'On Debian, in QEMU guests; these install what they need:'
	@echo '  demo         profile real work: [SCRIPT=file] [KERNEL=6.1] [CPU=power8] [SMP=4]'
	@echo '  shell        the same guest, interactive'
	@echo '  lint         checkpatch, sparse, kernel-doc and shellcheck'
	@echo '  test         lint and the quick tests: [ONLY=regex of job names]'
	@echo '  test-full    those, debug kernels, the soak and the fuzzers'
	@echo '  bench        the benchmarks, beside their peers: [ONLY=name]'
