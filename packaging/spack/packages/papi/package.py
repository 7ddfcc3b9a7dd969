# SPDX-License-Identifier: BSD-3-Clause
"""Spack's papi, built by the release of papi-amd-uncore that this file lies in."""

import shlex
from pathlib import Path
from typing import List

from spack.package import conflicts, depends_on, variant

try:
    from spack_repo.builtin.packages.papi.package import Papi as SpackPapi
except ImportError:  # before Spack 1.0
    from spack.pkg.builtin.papi import Papi as SpackPapi

RELEASE = "0.1.0"
TOP = Path(__file__).resolve().parents[4]


class Papi(SpackPapi):  # type: ignore[misc]
    """PAPI with the amd_l3 and amd_df components, which count the L3 caches, data fabric and
    memory controllers of AMD Zen processors, and with the tool papi_amd_uncore."""

    # A variant, so that another release has another hash.
    variant(
        "amd_uncore",
        default=RELEASE,
        values=(RELEASE,),
        description="Release of papi-amd-uncore",
    )

    # Off by default, since Spack has no package of Zydis.
    variant(
        "functions",
        default=False,
        when="target=x86_64:",
        description="papi_amd_uncore run --functions, with the system's Zydis 4",
    )

    depends_on("elfutils", when="+functions")
    depends_on("libiberty+pic", when="+functions")
    depends_on("jansson")
    depends_on("perl", type="build")
    depends_on("pkgconfig", type="build")

    conflicts("@:5", msg="papi-amd-uncore needs PAPI 6.0 or later")
    conflicts("platform=darwin", msg="papi-amd-uncore needs Linux")

    @property
    def configure_directory(self) -> str:
        if not (TOP / "configure").is_file():
            raise FileNotFoundError(
                f"{TOP} has no configure: use this repository where it lies in an unpacked "
                "release of papi-amd-uncore"
            )
        return str(TOP)

    @property
    def build_directory(self) -> str:
        return str(Path(self.stage.path) / "build")

    def configure_args(self) -> List[str]:
        """Hands what Spack's recipe asks of PAPI's configure to ours, which passes it on."""
        components, options = "", []
        for argument in super().configure_args():
            name, _, value = argument.partition("=")
            if name == "--with-components":
                components = value
            elif name != "--with-tests":
                options.append(shlex.quote(argument))
        return [
            "--enable-tool",
            "--enable-functions" if self.spec.satisfies("+functions") else "--disable-functions",
            f"--with-papi-source={self.stage.source_path}",
            f"--with-papi-components={components}",
            f"--with-papi-options={' '.join(options)}",
        ]

    def check(self) -> None:
        """Our `make check` boots virtual machines, which a package's build must not."""
