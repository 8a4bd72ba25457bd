"""Makes the wheel, the npm package and the archive. It is also the backend that pip calls.

usage: packages.py BUILD DIST
"""

from __future__ import annotations

import base64
import hashlib
import io
import json
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).absolute().parent.parent
MACHINE = platform.machine()
PROJECT = re.findall(
    r'project\(latdb VERSION (\S+) DESCRIPTION "(.*)"', (ROOT / "CMakeLists.txt").read_text()
)
VERSION, DESCRIPTION = PROJECT[0]
EXTENSION = "lib/latdb/latdb.so"


class File(NamedTuple):
    content: bytes
    mode: int = 0o644


# By their paths.
Files = dict[str, File]


def files_in(folder: Path) -> Files:
    return {
        str(path.relative_to(folder)): File(
            path.read_bytes(), 0o755 if path.stat().st_mode & 0o100 else 0o644
        )
        for path in sorted(folder.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts
    }


def moved_into(folder: str, files: Files) -> Files:
    return {f"{folder}/{path}": file for path, file in files.items()}


def installed_files(build: Path) -> Files:
    """What `cmake --install` puts under a prefix."""
    cmake = re.findall("CMAKE_COMMAND:INTERNAL=(.*)", (build / "CMakeCache.txt").read_text())[0]
    with tempfile.TemporaryDirectory() as prefix:
        command = [cmake, "--install", build, "--strip", "--prefix", prefix]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        return files_in(Path(prefix))


def platform_tag(build: Path) -> str:
    """Only a portable build may claim to run on other systems."""
    if "LATDB_PORTABLE:BOOL=ON" in (build / "CMakeCache.txt").read_text():
        return f"manylinux2014_{MACHINE}.manylinux_2_17_{MACHINE}"
    return f"linux_{MACHINE}"


def write_tar(path: Path, files: Files) -> None:
    with tarfile.open(path, "w:gz") as archive:
        for name, file in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = len(file.content), file.mode
            entry.mtime = int((ROOT / "CMakeLists.txt").stat().st_mtime)
            archive.addfile(entry, io.BytesIO(file.content))


def core_metadata() -> File:
    return File(
        f"Metadata-Version: 2.2\nName: latdb\nVersion: {VERSION}\nSummary: {DESCRIPTION}\n"
        "Requires-Python: >=3.9\nClassifier: Typing :: Typed\n".encode()
    )


def record_line(path: str, file: File) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(file.content).digest()).decode().rstrip("=")
    return f"{path},sha256={digest},{len(file.content)}\n"


def write_wheel(installed: Files, tag: str, dist: Path) -> str:
    """The command is the program itself, with no Python to start first. It finds the extension
    under the prefix, and Python finds a second copy wherever the package is."""
    data, info = f"latdb-{VERSION}.data", f"latdb-{VERSION}.dist-info"
    under_prefix = {path: file for path, file in installed.items() if path != "bin/latdb"}
    tags = "".join(f"Tag: py3-none-{each}\n" for each in tag.split("."))
    files = {
        **files_in(ROOT / "packaging/python"),
        "latdb/latdb.so": installed[EXTENSION],
        f"{data}/scripts/latdb": installed["bin/latdb"],
        **moved_into(f"{data}/data", under_prefix),
        f"{info}/METADATA": core_metadata(),
        f"{info}/WHEEL": File(
            f"Wheel-Version: 1.0\nGenerator: latdb\nRoot-Is-Purelib: false\n{tags}".encode()
        ),
    }
    record = "".join(record_line(path, file) for path, file in files.items())
    files[f"{info}/RECORD"] = File(f"{record}{info}/RECORD,,\n".encode())
    name = f"latdb-{VERSION}-py3-none-{tag}.whl"
    with zipfile.ZipFile(dist / name, "w") as wheel:
        for path, file in files.items():
            entry = zipfile.ZipInfo(path)
            entry.external_attr = (0o100000 | file.mode) << 16
            wheel.writestr(entry, file.content, zipfile.ZIP_DEFLATED)
    return name


def write_npm_package(installed: Files, dist: Path) -> None:
    manifest = {
        "name": "latdb",
        "version": VERSION,
        "description": DESCRIPTION,
        "main": "index.cjs",
        "types": "index.d.cts",
        "bin": {"latdb": "bin/latdb"},
        "os": ["linux"],
        "cpu": [{"x86_64": "x64", "aarch64": "arm64"}[MACHINE]],
        "libc": ["glibc"],
    }
    files = {
        "package.json": File(json.dumps(manifest, indent=2).encode()),
        **files_in(ROOT / "packaging/node"),
        **installed,
    }
    write_tar(dist / f"latdb-{VERSION}.tgz", moved_into("package", files))


def write_packages(build: Path, dist: Path) -> None:
    installed = installed_files(build)
    write_wheel(installed, platform_tag(build), dist)
    write_npm_package(installed, dist)
    folder = f"latdb-{VERSION}-linux-{MACHINE}"
    write_tar(dist / f"{folder}.tar.gz", moved_into(folder, installed))


def build_for_pip() -> Path:
    """With conda-forge's compilers where a program can fetch them, and else with the system's."""
    if any(map(shutil.which, ["micromamba", "mamba", "conda"])):
        subprocess.run([ROOT / "packaging/portable.sh", ROOT / "build/portable"], check=True)
        return ROOT / "build/portable/build"
    if subprocess.run([ROOT / "dev", "build-for-pip"], check=False).returncode != 0:
        raise SystemExit("latdb was not built. With micromamba on PATH, it needs nothing else.")
    return ROOT / "build/pip"


def build_wheel(wheel_directory: str, *_: object, **__: object) -> str:
    build = build_for_pip()
    return write_wheel(installed_files(build), platform_tag(build), Path(wheel_directory))


def prepare_metadata_for_build_wheel(metadata_directory: str, *_: object, **__: object) -> str:
    """Without this, pip would build in silence just to learn the version."""
    info = Path(metadata_directory, f"latdb-{VERSION}.dist-info")
    info.mkdir()
    (info / "METADATA").write_bytes(core_metadata().content)
    return info.name


def build_sdist(sdist_directory: str, *_: object, **__: object) -> str:
    tracked = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, text=True)
    files = {"PKG-INFO": core_metadata()}
    for path in tracked.split("\0")[:-1]:
        files[path] = File((ROOT / path).read_bytes(), (ROOT / path).stat().st_mode & 0o777)
    name = f"latdb-{VERSION}.tar.gz"
    write_tar(Path(sdist_directory, name), moved_into(f"latdb-{VERSION}", files))
    return name


if __name__ == "__main__":
    write_packages(Path(sys.argv[1]), Path(sys.argv[2]))
