"""Pack the project, with the wheels that an offline GPU machine lacks, into one file that proves that machine.

    python deploy/offline_pack.py kit.pyz [--python 3.12] [--cuda 13.0] [--has FREEZE.txt]

Run it in the project's own environment, whose versions it packs. docs/doctor.md says what to do with the file.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from collections.abc import Iterable, Mapping
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parents[1]
MOST_BYTES = 60 * 2**20
# Too large to carry. Without --has, the machine is taken to have them, as images for machine learning do.
PRESUMED = ("torch", "numpy", "pandas", "pyarrow", "matplotlib", "pillow")
_NOT_NEEDED = ("gradio", "plotly", "fastapi-offline", "hf-xet")  # for the dashboard, and for downloads
_ALSO_NEEDED = ("bitsandbytes", "pytest", "pytest-timeout")
_NEWEST_GLIBC = 35  # Ubuntu 22.04's
_GPU_LIBRARY = re.compile(r"bitsandbytes/libbitsandbytes_((?:cuda|rocm|xpu)\d+)\.so")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kit", type=Path, help="the file to write")
    parser.add_argument("--python", default="3.12", help="the machine's Python (default: %(default)s)")
    parser.add_argument("--cuda", default="13.0", help="its torch.version.cuda (default: %(default)s)")
    parser.add_argument("--arch", default="x86_64", choices=("x86_64", "aarch64"))
    parser.add_argument("--has", type=Path, metavar="FILE", help="what `pip list --format=freeze` prints there")
    args = parser.parse_args()
    has = read_freeze(args.has.read_text()) if args.has else dict.fromkeys(PRESUMED)
    markers = {"python_version": args.python, "python_full_version": f"{args.python}.0"}
    markers |= {"sys_platform": "linux", "platform_system": "Linux", "platform_machine": args.arch}
    carried, expected = choose_packages(_roots(), has, markers)
    with tempfile.TemporaryDirectory() as temporary:
        wheels = Path(temporary)
        _fetch_wheels(carried, wheels, args.python, args.arch)
        for wheel in wheels.glob("bitsandbytes-*.whl"):
            keep_one_cuda(wheel, args.cuda)
        write_kit(args.kit, sorted(wheels.iterdir()), {"python": args.python, "expects": expected})
    print(f"{args.kit}: {args.kit.stat().st_size / 2**20:.1f} MiB, with {len(carried)} wheels.")
    print(f"The machine needs Python {args.python}, pip, and: {', '.join(expected)}.")
    print(f"There, run: python3 {args.kit.name} RESULTS_FOLDER")


def read_freeze(freeze: str) -> dict[str, str | None]:
    """Each package's version. A name without one stands for any version."""
    entries = re.findall(r"^([\w.-]+)(?:==(\S+))?", freeze, re.MULTILINE)
    return {canonicalize_name(name): version or None for name, version in entries}


def _roots() -> list[Requirement]:
    lines = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    return [*map(Requirement, [*lines, *_ALSO_NEEDED])]


def choose_packages(
    roots: Iterable[Requirement], has: Mapping[str, str | None], markers: Mapping[str, str]
) -> tuple[list[str], list[str]]:
    """The names of the packages to carry, and of those that the machine's own will do for. torch is never carried."""
    carried: set[str] = set()
    expected: set[str] = set()
    seen: set[Requirement] = set()
    pending = list(roots)
    while pending:
        wanted = pending.pop()
        name = canonicalize_name(wanted.name)
        if wanted in seen or name in _NOT_NEEDED:
            continue
        seen.add(wanted)
        theirs = has.get(name)
        if name == "torch" or (name in has and (not theirs or wanted.specifier.contains(theirs, prereleases=True))):
            expected.add(name)
            continue
        carried.add(name)
        try:
            needs = map(Requirement, distribution(name).requires or ())
        except PackageNotFoundError:
            raise SystemExit(f"{name} is not installed here. Run `pip install -c constraints.txt {name}`.") from None
        settings = [{**markers, "extra": extra} for extra in ("", *wanted.extras)]
        pending += [need for need in needs if not need.marker or any(map(need.marker.evaluate, settings))]
    return sorted(carried), sorted(expected - carried)


def _fetch_wheels(names: list[str], folder: Path, python: str, arch: str) -> None:
    """Download the wheels. Pure Python goes through `pip wheel`, since some of it is published only as source."""
    pure: list[str] = []
    compiled: list[str] = []
    for found in map(distribution, names):
        is_pure = "-none-any" in (found.read_text("WHEEL") or "")
        (pure if is_pure else compiled).append(f"{found.name}=={found.version}")
    tags = ["manylinux1", "manylinux2010", "manylinux2014", *(f"manylinux_2_{n}" for n in range(5, _NEWEST_GLIBC + 1))]
    target = ["--only-binary=:all:", f"--python-version={python}", *(f"--platform={tag}_{arch}" for tag in tags)]
    for arguments, pins in (
        (["wheel", f"--wheel-dir={folder}"], pure),
        (["download", *target, f"--dest={folder}"], compiled),
    ):
        command = [sys.executable, "-m", "pip", *arguments, "--quiet", "--no-deps", *pins]
        if pins and subprocess.run(command, check=False).returncode:
            raise SystemExit("pip could not fetch a wheel. Its message is above.")


def keep_one_cuda(wheel: Path, cuda: str) -> None:
    """Drop bitsandbytes' libraries for every other GPU and CUDA release, which are nine tenths of its wheel."""
    wanted = f"cuda{cuda.replace('.', '')}"

    def is_kept(path: str) -> bool:
        found = _GPU_LIBRARY.match(path)
        return not found or found[1] == wanted

    with zipfile.ZipFile(wheel) as whole:
        builds = [found[1] for found in map(_GPU_LIBRARY.match, whole.namelist()) if found]
        if wanted not in builds:
            raise SystemExit(f"bitsandbytes has no build for CUDA {cuda}. Give --cuda the nearest lower of: {builds}")
        kept = [(entry, whole.read(entry)) for entry in whole.infolist() if is_kept(entry.filename)]
    with zipfile.ZipFile(wheel, "w") as trimmed:
        for entry, content in kept:
            if entry.filename.endswith(".dist-info/RECORD"):
                content = "".join(filter(is_kept, content.decode().splitlines(keepends=True))).encode()
            trimmed.writestr(entry, content)


def write_kit(kit: Path, wheels: list[Path], manifest: Mapping[str, object]) -> None:
    """A zip file that Python runs. Of the project it holds only what git tracks, so no stray key or data travels."""
    tracked = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, text=True).split("\0")
    kit.parent.mkdir(parents=True, exist_ok=True)
    draft = kit.with_name(f".{kit.name}.partial")
    with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.write(Path(__file__).with_name("offline_prove.py"), "__main__.py")
        archive.writestr("manifest.json", json.dumps(manifest))
        for name in tracked:
            if (ROOT / name).is_file():
                archive.write(ROOT / name, f"project/{name}")
        for wheel in wheels:
            archive.write(wheel, f"wheels/{wheel.name}")
    size = draft.stat().st_size
    if size > MOST_BYTES:
        draft.unlink()
        largest = sorted(wheels, key=lambda wheel: -wheel.stat().st_size)[:3]
        listed = ", ".join(f"{wheel.name} ({wheel.stat().st_size / 2**20:.0f} MiB)" for wheel in largest)
        raise SystemExit(
            f"The kit would have {size / 2**20:.0f} MiB, and may have {MOST_BYTES // 2**20}. "
            f"Install the largest on the machine, and name them with --has: {listed}"
        )
    draft.replace(kit)


if __name__ == "__main__":
    main()
