# SPDX-License-Identifier: BSD-3-Clause

# For scripts/lint: flags under which any C file of the project parses, from the top source
# directory. A local.mk whose files need more adds them to LINT_CPPFLAGS.
.PHONY: lint-flags
lint-flags: $(PAPI_CONFIGURED)
	@printf '%s\n' -std=gnu11 -I$(abs_top_srcdir)/src $(filter-out -I%,$(AM_CPPFLAGS)) \
		$(PAPI_CPPFLAGS) $(JANSSON_CFLAGS) \
		$(CMOCKA_CFLAGS) $(LINT_CPPFLAGS)

EXTRA_DIST += scripts
