# SPDX-License-Identifier: BSD-3-Clause
# With our tarball and PAPI's in one directory:
#   rpmbuild -tb papi-amd-uncore-VERSION.tar.gz [--define 'papi_version 7.1.0'] [--without functions]
%{!?papi_version: %global papi_version 7.2.0}
%{!?papi_components: %global papi_components rapl}
%ifarch x86_64
%bcond_without functions
%else
%bcond_with functions
%endif

# Apart from the system's papi and libpfm, whose sonames these libraries have but must not provide.
%global home /opt/%{name}
%global __provides_exclude_from ^%{home}/
%global __requires_exclude ^lib(papi|pfm|sde)\\.so
%global __brp_check_rpaths %{nil}

# Older PAPIs have a script for "python", which this step refuses.
%global __brp_mangle_shebangs %{nil}
# libpapi.a must link with any compiler.
%global _lto_cflags %{nil}
# Our binaries do not name the build directory, so rpm would find no sources for them.
%undefine _debugsource_packages
# Otherwise the main package gets a link to the excluded papi_amd_uncored.
%global _build_id_links alldebug

%global unitdir %{_prefix}/lib/systemd/system
%global modulesloaddir %{_prefix}/lib/modules-load.d
%global units %{name}.socket %{name}.service

Name:           papi-amd-uncore
Version:        0.1.0
Release:        1.papi%{papi_version}%{?dist}
Summary:        PAPI with the L3, fabric and memory-controller counters of AMD Zen processors
# The tool has libiberty's demangler linked in.
License:        BSD-3-Clause AND MIT%{?with_functions: AND LGPL-2.0-or-later}
Source0:        %{name}-%{version}.tar.gz
Source1:        papi-%{papi_version}.tar.gz

BuildRequires:  diffutils findutils gcc gcc-gfortran make perl-interpreter
BuildRequires:  pkgconfig(jansson)
BuildRequires:  systemd-rpm-macros
%if %{with functions}
BuildRequires:  binutils-devel pkgconfig(libdw) zydis-devel >= 4
%endif
Recommends:     environment(modules)

%description
PAPI %{papi_version} with the amd_l3 and amd_df components, the tool
papi_amd_uncore with its recorder, a libpfm4 that knows the same events, and
the documentation. All are in %{home};
"module load %{name}" puts them in the environment.

%package service
Summary:        AMD L3, fabric and memory-controller counters for ordinary users
License:        BSD-3-Clause
Requires(pre):  /usr/sbin/groupadd
%{?systemd_ordering}

%description service
papi_amd_uncored, its systemd units, and a file that loads the amd-uncore driver
at boot. It serves any PAPI that has the amd_l3 and amd_df components, for root
and the group perf_users. It is off until %{name}.socket is enabled.

%prep
%setup -q

%build
%set_build_flags
./configure --prefix=%{home} --enable-tool --with-modulefiledir=%{_datadir}/modulefiles \
    --%{?with_functions:en}%{!?with_functions:dis}able-functions \
    --with-papi-source=%{SOURCE1} --with-papi-components='%{papi_components}'
%make_build

%install
%make_install systemdunitdir=%{unitdir} modulesloaddir=%{modulesloaddir}
cp papi/tree/LICENSE.txt LICENSE.papi
cp papi/tree/src/libpfm4/COPYING LICENSE.libpfm4

%pre service
getent group perf_users >/dev/null || groupadd --system perf_users

%post service
%{?systemd_post:%systemd_post %{units}}

%preun service
%{?systemd_preun:%systemd_preun %{units}}

%postun service
%{?systemd_postun_with_restart:%systemd_postun_with_restart %{name}.service}

%files
%license LICENSE LICENSE.papi LICENSE.libpfm4
%{home}
%{_datadir}/modulefiles/%{name}
%exclude %{home}/sbin
%exclude %{home}/share/man/man8
%exclude %{home}/share/%{name}/slurm
%exclude %{home}/share/%{name}/systemd

%files service
%license LICENSE
%dir %{home}
%dir %{home}/share
%dir %{home}/share/man
%dir %{home}/share/%{name}
%{home}/sbin
%{home}/share/man/man8
%{home}/share/%{name}/slurm
%{home}/share/%{name}/systemd
%{unitdir}/%{name}.service
%{unitdir}/%{name}.socket
%{modulesloaddir}/%{name}.conf
