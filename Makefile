# SPDX-License-Identifier: GPL-2.0-only
#
# "make help" lists the targets.

MAKEFLAGS += --no-print-directory

CACHE	?= $(CURDIR)/.cache
KDIR	?= /lib/modules/$(shell uname -r)/build
PREFIX	?= /usr/local
export CACHE DESTDIR PREFIX

ifneq ($(filter-out /%,$(PREFIX))$(word 2,$(DESTDIR)$(PREFIX)),)
$(error PREFIX must be an absolute path, and neither it nor DESTDIR may hold a space)
endif

RELEASE	= $(shell cut -sd\" -f2 $(KDIR)/include/generated/utsrelease.h 2>/dev/null)
BUILD	?= $(CACHE)/build/$(RELEASE)
TOOLS	?= $(CACHE)/build/tools

MAKE_TOOLS = $(MAKE) -C tools/lparprof O=$(abspath $(TOOLS)) DESTDIR=$(abspath $(DESTDIR))

# KDIR has a default, and is often in the environment for "make modules".
GIVEN_KDIR = $(if $(VMLINUX),$(if $(filter-out file,$(origin KDIR)),$(KDIR)),$(if $(filter command,$(origin KDIR)),$(KDIR)))
OWN_KERNEL = $(VMLINUX)$(GIVEN_KDIR)$(MODULES)

# The start of a recipe.  It sets $$kernel to the directory of the user's own kernel, or to KERNEL.
FIND_KERNEL = $(if $(OWN_KERNEL),$(if $(KERNEL),$(error KERNEL and VMLINUX both name a kernel; give one)) \
	kernel=$$(tools/scripts/own_kernel.sh "$(VMLINUX)" "$(GIVEN_KDIR)" "$(MODULES)"),kernel='$(KERNEL)')

# QEMU 7.2's PMU stops counting after two seconds.
BOOT = $(FIND_KERNEL) && selftests/qemu/boot.sh --qemu 10 --demo $${kernel:+--kernel "$$kernel"} \
	$(if $(CPU),--cpu $(CPU)) $(if $(SMP),--smp $(SMP)) $(if $(HYPERVISOR),--hypervisor $(HYPERVISOR))

.PHONY: all modules tools assets selftests menuconfig clean help
.PHONY: install install-tools install-dkms uninstall dist deb rpm
.PHONY: demo shell lint check test test-full coverage test-systemtap bench

all: modules tools

modules:
	+@tools/scripts/modules.sh "$(KDIR)" "$(BUILD)"

tools:
	+@$(MAKE_TOOLS)

assets:
	@tools/scripts/assets.sh

demo shell check test test-full: assets

selftests: tools
	+@SELFTESTS=y tools/scripts/modules.sh "$(KDIR)" "$(BUILD)"
	@selftests/install.sh "$(BUILD)" "$(TOOLS)/lparprof"

menuconfig:
	@tools/scripts/menuconfig.sh "$(KDIR)"

install: modules tools
	@tools/packaging/install.sh built "$(BUILD)" "$(RELEASE)"
	+@$(MAKE_TOOLS) install

install-dkms: tools
	@tools/packaging/install.sh dkms
	+@$(MAKE_TOOLS) install

install-tools: tools
	+@$(MAKE_TOOLS) install

uninstall:
	@tools/packaging/install.sh remove
	+@$(MAKE_TOOLS) uninstall

dist:
	@tools/packaging/dist.sh

deb:
	@tools/packaging/package.sh deb

# The modules are compiled only for a kernel that the user names, not for KDIR's default.
rpm:
	@tools/packaging/package.sh rpm $(if $(filter-out file,$(origin KDIR)),"$(KDIR)")

demo:
	@$(BOOT) "$(or $(SCRIPT),selftests/qemu/demo.sh)"

shell:
	@$(BOOT) --shell

lint:
	@selftests/run.sh quick '^lint'

check:
	@selftests/run.sh check

test:
	@$(FIND_KERNEL) && OWN_KERNEL=$$kernel selftests/run.sh $(if $(OWN_KERNEL),own,quick) '$(ONLY)'

test-full:
	@RESUME='$(RESUME)' selftests/run.sh full '$(ONLY)'

test-systemtap:
	@selftests/run.sh full '^systemtap-'

coverage:
	@selftests/run.sh coverage '$(ONLY)'
	@selftests/coverage/report.sh

bench:
	@selftests/bench/run.sh $(ONLY)

clean:
	rm -rf "$(CACHE)/build" "$(CACHE)/run"

help:
	@echo 'On POWER:'
	@echo '  all            the modules, for the running kernel, and the command'
	@echo '  install        install them; DESTDIR= and PREFIX= apply, as to uninstall'
	@echo '  install-dkms   the same, but leave building the modules to DKMS'
	@echo '  selftests      the kselftest programs, to run on this LPAR'
	@echo 'Anywhere:'
	@echo '  modules        the modules: KDIR=headers [ARCH=powerpc CROSS_COMPILE=prefix]'
	@echo '  tools          the command, for this machine'
	@echo '  assets         fetch the chart library that --html needs, for the next build'
	@echo '  install-tools  install the command alone, to read snapshots'
	@echo '  dist           the source tarball, in .cache/dist'
	@echo '  deb, rpm       the packages for POWER, there too; Debian can cross-build them'
	@echo '                 rpm KDIR=headers adds the compiled modules: [SIGN_KEY= SIGN_CERT=]'
	@echo '  menuconfig     choose the modules to build'
	@echo '  clean          remove what was built; downloads stay'
	@echo 'On Debian, in QEMU guests; these install what they need:'
	@echo '  demo           profile real work: [SCRIPT=file] [KERNEL=6.1] [CPU=power8] [SMP=4]'
	@echo '                 [HYPERVISOR=kvm]'
	@echo '  shell          the same guest, interactive'
	@echo '  lint           checkpatch, sparse, kernel-doc, shellcheck, eslint and tsc'
	@echo '  check          lint of what changed, host tests and one guest: two minutes'
	@echo '  test           lint and the quick tests: [ONLY=regex of job names]'
	@echo '  test-full      those, debug kernels, the soak and the fuzzers: [RESUME=y]'
	@echo '  test-systemtap  of those, the SystemTap tapset alone'
	@echo '  coverage       list the lines of the modules that the guests never run'
	@echo '  bench          the benchmarks, beside their peers: [ONLY=name]'
	@echo 'demo, shell and test take a kernel of your own: VMLINUX=file KDIR=headers [MODULES=dir]'
