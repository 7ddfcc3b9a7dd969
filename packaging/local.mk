# SPDX-License-Identifier: BSD-3-Clause

EXTRA_DIST += %D%/easybuild/PAPI-amd-uncore.eb %D%/rpm/papi-amd-uncore.spec %D%/spack/repo.yaml \
	%D%/spack/packages/papi/package.py

# The documentation, laid out as in the source so that its links work. It is distributed elsewhere.
nobase_doc_DATA = $(patsubst $(srcdir)/%,%,$(wildcard $(addprefix $(srcdir)/,CHANGELOG.md docs/*.* \
	components/*/README.md components/*/changes.txt tests/guest/rig/README.md)))
