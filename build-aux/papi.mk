# SPDX-License-Identifier: BSD-3-Clause
# Builds and installs PAPI with our components in it. For other makefile fragments:
#
#   PAPI_CONFIGURED   depend on this to use PAPI_CPPFLAGS or PFM_CPPFLAGS
#   PAPI_BUILT        depend on this to use PAPI_STATIC_LIBS, PFM_LIBS or PAPI's programs
#   PAPI_CPPFLAGS     compiles code that includes PAPI's headers, internal ones too
#   PAPI_STATIC_LIBS  links libpapi.a, which holds libpfm4 and both components
#   PFM_CPPFLAGS, PFM_LIBS   the libpfm4 that this PAPI uses
#   PAPI_EVENTS_CSV   PAPI's table of presets as it was given; a target
#   PAPI_TREE         PAPI's src/ directory, built

PAPI_CONFIGURED = papi/configure.stamp
PAPI_BUILT = papi/make.stamp
PFM_DROP_IN = papi/drop-in.stamp
PAPI_TREE = $(abs_top_builddir)/papi/tree/src
PAPI_EVENTS_CSV = papi/papi_events.csv
PAPI_CPPFLAGS = $$(cat papi/papi-cpp.flags)
PAPI_STATIC_LIBS = $(PAPI_TREE)/libpapi.a $$(cat papi/papi-link.flags) -ldl
PFM_CPPFLAGS = $$(cat papi/pfm-cpp.flags)
PFM_LIBS = $$(cat papi/pfm-link.flags)

build_papi = MAKE='$(MAKE)' $(srcdir)/build-aux/build-papi
# `+` shares the job server, but also runs a command under `make -n`.
papi_step = $(if $(findstring n,$(firstword -$(MAKEFLAGS))),,+)@echo "  PAPI     $1 (log: papi/$1.log)"; \
	$(build_papi) $1 && touch papi/$1.stamp
papi_additions = $(srcdir)/scripts/add-to-papi $(wildcard $(srcdir)/components/*/*) \
	$(wildcard $(patsubst %,$(srcdir)/src/%/*.[ch],base machine events backend counting papi))
drop_in_sources = $(srcdir)/scripts/add-to-libpfm4 $(wildcard $(srcdir)/libpfm4/*.*) \
	$(wildcard $(patsubst %,$(srcdir)/%/*.[ch],libpfm4/lib src/base src/machine src/events))

# config.status keeps this up to date.
papi/settings: | build-aux/papi.conf
	@$(MKDIR_P) papi && cp build-aux/papi.conf $@

papi/unpack.stamp: papi/settings $(srcdir)/build-aux/build-papi \
		$(srcdir)/components/power10_presets/detect-power11
	$(call papi_step,unpack)

$(PAPI_EVENTS_CSV): papi/unpack.stamp ;

$(PAPI_CONFIGURED): papi/unpack.stamp
	$(call papi_step,configure)

papi/hook.stamp: papi/unpack.stamp $(srcdir)/build-aux/hook-papi-hl $(srcdir)/src/recorder/hl_hook.h
	@$(srcdir)/build-aux/hook-papi-hl papi/tree && touch $@

# The makefile changes when a source file is removed.
$(PAPI_BUILT): $(PAPI_CONFIGURED) papi/hook.stamp $(filter-out %.o %.md %.mk,$(papi_additions)) Makefile
	$(call papi_step,make)

# PAPI's libpfm4 with our PMUs. It is not the one that libpapi is linked with.
$(PFM_DROP_IN): $(PAPI_CONFIGURED) $(drop_in_sources) | $(PAPI_BUILT)
	$(call papi_step,drop-in)

papi_image = \
	papi/drop-in/image "$(DESTDIR)$(pkglibdir)" \
	papi/image/bin "$(DESTDIR)$(bindir)" \
	papi/image/lib "$(DESTDIR)$(libdir)" \
	papi/image/include "$(DESTDIR)$(includedir)" \
	papi/image/man "$(DESTDIR)$(mandir)" \
	papi/image/data "$(DESTDIR)$(datadir)/papi"
papi_modulefile = $(DESTDIR)$(modulefiledir)/$(PACKAGE)/$(VERSION)-papi-$(PAPI_VERSION)
fill_in = sed -e 's|@[p]refix@|$(prefix)|' -e 's|@[b]indir@|$(bindir)|' \
	-e 's|@[l]ibdir@|$(libdir)|' -e 's|@[i]ncludedir@|$(includedir)|' \
	-e 's|@[m]andir@|$(mandir)|' -e 's|@[V]ERSION@|$(VERSION)|' \
	-e 's|@[P]API_VERSION@|$(PAPI_VERSION)|'

# PAPI's papi.pc leaves out what libpapi.a needs. Ours is written through the link of that name.
.PHONY: install-papi uninstall-papi
install-papi: $(PAPI_BUILT) $(PFM_DROP_IN)
	@$(srcdir)/build-aux/install-image install $(papi_image)
	@$(fill_in) $(srcdir)/build-aux/papi.pc.in >"$(DESTDIR)$(libdir)/pkgconfig/papi.pc"
	@$(MKDIR_P) "$(DESTDIR)$(modulefiledir)/$(PACKAGE)"
	@$(fill_in) $(srcdir)/build-aux/modulefile.in >"$(papi_modulefile)"
	@chmod 644 "$(papi_modulefile)" "$(DESTDIR)$(libdir)/pkgconfig/papi.pc"

uninstall-papi: $(PAPI_BUILT) $(PFM_DROP_IN)
	@$(srcdir)/build-aux/install-image uninstall $(papi_image)
	rm -f "$(papi_modulefile)"

EXTRA_DIST += build-aux/build-papi build-aux/hook-papi-hl build-aux/install-image \
	build-aux/modulefile.in build-aux/papi.pc.in
