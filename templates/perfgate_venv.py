"""Gives the project in the present folder a .venv with what it declares. perfgate-venv runs this.

The user's own Python is the outer one. The new environment has its interpreter, and finds in it any
package that the project does not declare.
"""

from __future__ import annotations

import argparse
import importlib
import importlib.metadata
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from typing import Any, Iterable, Iterator

HERE = Path.cwd()
TREE = Path(__file__).parents[2] / "tree"
VENV = HERE / ".venv"
PYTHON = str(VENV / "bin/python")
PACKAGES = Path(sysconfig.get_path("purelib", "posix_prefix", {"base": str(VENV)}))
OUTER_PATHS = PACKAGES / "perfgate-outer.pth"
DONE = VENV / "perfgate-done"
UV = shutil.which("uv")
COMPILED = re.compile(r"\.([ch](c|h|pp|xx)?|inl|[it]pp|cuh?|[sS]|[fF](\d\d)?|rs|go|pyx|px[di])$")

PARSER = argparse.ArgumentParser(prog="perfgate-venv", description=__doc__)
PARSER.add_argument("--reuse", action="store_true", help="install only what the outer Python lacks")
PARSER.add_argument("--no-test-deps", action="store_true",
                    help="leave out the requirements of tests and benchmarks")
PARSER.add_argument("-r", action="append", default=[], type=Path, metavar="FILE",
                    help="install these requirements, in place of the usual files")
PARSER.add_argument("more", nargs="*", metavar="REQUIREMENT", help="install this too")
OPTIONS = PARSER.parse_args()


def library(*names: str) -> Any:
    """The first of these modules that the outer Python has, or None."""
    for name in names:
        try:
            return importlib.import_module(name)
        except ImportError:
            continue
    return None


def folders_up_to_the_top() -> list[Path]:
    return [folder for folder in (HERE, *HERE.parents) if TREE in (folder, *folder.parents)]


def nearest(*names: str) -> Path | None:
    files = (folder / name for folder in folders_up_to_the_top() for name in names)
    return next((file for file in files if file.is_file()), None)


def text_of(file: Path) -> str:
    return file.read_text("utf-8-sig", "replace") if file.is_file() else ""


def read_toml(file: Path) -> dict[str, Any]:
    toml = library("tomllib", "tomli", "pip._vendor.tomli")
    if toml is None:
        sys.exit(f"{sys.executable} cannot read TOML. Install tomli, or use Python 3.11 or later.")
    return dict(toml.loads(text_of(file)))


def plain(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def switch_to_the_checkouts_python() -> None:
    """The user may have an environment in the checkout, and not have activated it."""
    if sys.prefix != sys.base_prefix:
        return
    for folder in folders_up_to_the_top():
        for name in (".venv", "venv", "env"):
            top = Path(os.environ["PERFGATE_SOURCE"], folder.relative_to(TREE), name)
            python = top / "bin/python"
            if (top / "pyvenv.cfg").is_file() and os.access(python, os.X_OK):
                os.execv(python, [str(python), *sys.argv])


def check_that_nothing_needs_compiling() -> None:
    """A failure has perfgate build again from clean, which is the only sure way to compile."""
    for folder, inner, files in os.walk(HERE):
        inner[:] = [name for name in inner if not name.startswith(".")]
        for file in (Path(folder, name) for name in files if COMPILED.search(name)):
            if file.lstat().st_mtime > DONE.stat().st_mtime:
                sys.exit(f"{file} is newer than {VENV}.")


def outer_has(requirement: str) -> bool:
    packaging = library("packaging.requirements", "pip._vendor.packaging.requirements")
    try:
        wanted = packaging.Requirement(re.sub(r"\s--hash\S+", "", requirement))
        if wanted.marker and not wanted.marker.evaluate():
            return True
        version = importlib.metadata.version(wanted.name)
        return not wanted.url and bool(wanted.specifier.contains(version, prereleases=True))
    except (AttributeError, ImportError, ValueError):
        return False


def show_the_outer_packages() -> None:
    """An editable install of the user's checkout is left out."""
    checkout = Path(os.environ["PERFGATE_SOURCE"])
    folders = [folder for folder in map(Path, sys.path[1:]) if folder.is_dir() and (
        folder.name.endswith("-packages")
        or not {checkout, TREE, Path(os.__file__).parent} & {folder, *folder.parents})]
    OUTER_PATHS.write_text("".join(f"{folder}\n" for folder in folders))


def succeeds(*command: str, **variables: str) -> bool:
    print("$", *command, flush=True)
    return subprocess.run(command, env={**os.environ, **variables}, check=False).returncode == 0


def install(*arguments: str, **variables: str) -> bool:
    if UV:
        return succeeds(UV, "pip", "install", "--python", PYTHON, *arguments, **variables)
    if outer_has("pip>=22.3"):
        pip = [sys.executable, "-m", "pip", "--python", PYTHON]
    else:
        pip = [PYTHON, "-m", "pip"]
    return succeeds(*pip, "install", "--no-compile", "--disable-pip-version-check", *arguments,
                    **variables)


def for_benchmarks(names: Iterable[str]) -> list[str]:
    """Of a project's extras, groups or files of requirements, those that its benchmarks need."""
    every = [] if OPTIONS.no_test_deps else sorted(names)
    return ([name for name in every if re.search(r"(\b|_)(bench|perf\b|(py)?test)", name)]
            or [name for name in every if re.search(r"(\b|_)dev", name)])


def steady_version() -> dict[str, str]:
    """A version that names the commit would make every change differ in what the benchmarks read."""
    if not re.search("scm|vcs|dynamic.versioning", "".join(
            text_of(HERE / name) for name in ("pyproject.toml", "setup.py", "setup.cfg"))):
        return {}
    tag = subprocess.run(["git", "describe", "--tags", "--abbrev=0", "--match=*[0-9]*"],
                         capture_output=True, text=True, check=False).stdout
    number = re.search(r"\d+(\.\d+)+", tag)
    return {name: os.environ.get(name, number.group() if number else "0.1") for name in (
        "SETUPTOOLS_SCM_PRETEND_VERSION", "PDM_BUILD_SCM_VERSION",
        "POETRY_DYNAMIC_VERSIONING_BYPASS", "UV_DYNAMIC_VERSIONING_BYPASS")}


def install_the_project(settings: dict[str, Any]) -> Path | None:
    """Returns the folder of its metadata, if it is a package."""
    tools = settings.get("tool", {})
    says_how = (HERE / "setup.py").exists() or "[metadata]" in text_of(HERE / "setup.cfg") or (
        "build-system" in settings)
    if (tools.get("uv", {}).get("package") is False
            or tools.get("poetry", {}).get("package-mode") is False
            or not (says_how or "project" in settings and not nearest("uv.lock"))):
        return None
    system = settings.get("build-system", {})
    # Editable, its extensions lie beside its sources. meson-python would build at each import.
    what = ["--no-deps", *([] if system.get("build-backend") == "mesonpy" else ["-e"]), "."]
    version = steady_version()
    before = set(PACKAGES.glob("*.dist-info"))
    show_the_outer_packages()
    is_installed = (all(map(outer_has, system.get("requires", ["setuptools"])))
                    and install("--no-build-isolation", *what, **version))
    OUTER_PATHS.unlink()
    if not is_installed and not install(*what, **version):
        if says_how or "dependencies" in settings["project"].get("dynamic", []):
            sys.exit("The project could not be installed.")
        return None
    (about,) = set(PACKAGES.glob("*.dist-info")) - before
    # Python reads these to find a version, and after their first blank line comes the README.
    for file in (about / "METADATA", *HERE.glob("*.egg-info/PKG-INFO"),
                 *HERE.glob("*/*.egg-info/PKG-INFO")):
        heading = text_of(file).split("\n\n")[0]
        file.unlink(missing_ok=True)  # It may be a hard link into uv's cache.
        file.write_text(heading + "\n", "utf-8")
    return about


def requirements_of_a_package(about: Path) -> Iterator[str]:
    metadata = importlib.metadata.Distribution.at(about).metadata
    extras = [plain(name) for name in for_benchmarks(metadata.get_all("Provides-Extra") or [])]
    for line in metadata.get_all("Requires-Dist") or []:
        extra = re.search(r"""extra *== *["']([^"']+)["']""", line)
        if not extra or plain(extra[1]) in extras:
            yield line.replace(extra[0], "python_version > '0'") if extra else line


def requirements_in(settings: dict[str, Any], is_installed: bool) -> Iterator[str]:
    """Those of pyproject.toml that a package's metadata does not have."""
    project = {} if is_installed else settings.get("project", {})
    yield from project.get("dependencies", [])
    for table in (project.get("optional-dependencies", {}), settings.get("dependency-groups", {})):
        names = for_benchmarks(table)
        for name in names:
            for item in table[name]:
                if isinstance(item, str):
                    yield item
                elif item["include-group"] not in names:
                    names.append(item["include-group"])
    poetry = settings.get("tool", {}).get("poetry", {})
    groups = poetry.get("group", {})
    # Their versions come from the lock file.
    for table in ({} if is_installed else poetry.get("dependencies", {}),
                  poetry.get("dev-dependencies", {}),
                  *(groups[name].get("dependencies", {}) for name in for_benchmarks(groups))):
        yield from (name for name in table if name != "python")
    if (HERE / "Pipfile.lock").exists():
        lock = json.loads(text_of(HERE / "Pipfile.lock"))
        for name, about in {**lock.get("develop", {}), **lock.get("default", {})}.items():
            markers = "; " + about["markers"] if "markers" in about else ""
            yield name + about.get("version", "") + markers


def locked_versions() -> dict[str, str]:
    """A package that is locked at several versions, for several Pythons, is left out."""
    file = nearest("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml")
    lock = read_toml(file) if file else {}
    versions: dict[str, set[str]] = {}
    for package in lock.get("package", []) + lock.get("packages", []):
        if "version" in package and not {"editable", "virtual"} & set(package.get("source", {})):
            versions.setdefault(plain(package["name"]), set()).add(package["version"])
    return {name: found.pop() for name, found in versions.items() if len(found) == 1}


def lines_of(file: Path) -> Iterator[str]:
    """With the files that it includes, and without the project itself."""
    for line in re.sub(r"(?m)\\\n|(^|\s)#.*", " ", text_of(file)).splitlines():
        option = re.fullmatch(r"\s*(-[rcf]|--requirement|--constraint|--find-links)[ =]*(\S+)\s*", line)
        if option and option[1] in ("-r", "--requirement"):
            yield from lines_of(file.parent / option[2])
        elif option and (file.parent / option[2]).exists():
            yield f"{option[1]} {(file.parent / option[2]).as_uri()}"
        elif not re.fullmatch(r"\s*((-e|--editable)?\s*(file:)?\./?(\[.*\])?)?\s*", line):
            yield line.strip()


def files_of_requirements() -> list[Path]:
    patterns = ("*requirements*.txt", "requirements/*.txt", "[tb]e*/requirements*.txt")
    names = {str(file.relative_to(HERE)) for each in patterns for file in HERE.glob(each)}
    main = {name for name in names
            if re.fullmatch(r"requirements(/(base|common|main|prod\w*|runtime))?\.txt", name)}
    return [HERE / name for name in (*sorted(main), *for_benchmarks(names - main))]


def install_all(lines: Iterable[str], locked: dict[str, str], reuses: bool) -> None:
    def is_there(line: str) -> bool:
        name = plain(re.split(r"[^\w.-]", line)[0])
        return outer_has(line) and (name not in locked or outer_has(f"{name}=={locked[name]}"))

    wanted = [line for line in lines if not (reuses and is_there(line))]
    if all(re.match("-[^e]", line) for line in wanted):
        return
    (VENV / "requirements.txt").write_text("\n".join(wanted), "utf-8")
    (VENV / "constraints.txt").write_text(
        "".join(f"{name}=={version}\n" for name, version in locked.items()), "utf-8")
    if not install("-r", ".venv/requirements.txt", "-c", ".venv/constraints.txt"):
        sys.exit("The project's dependencies could not be installed.")


def sync_with_uv(uv: str, settings: dict[str, Any]) -> None:
    extras = for_benchmarks(settings.get("project", {}).get("optional-dependencies", {}))
    groups = for_benchmarks(settings.get("dependency-groups", {}))
    if not succeeds(uv, "sync", "--python", PYTHON, "--inexact", "--no-install-project",
                    *(f"--extra={name}" for name in extras), *(f"--group={name}" for name in groups),
                    UV_PROJECT_ENVIRONMENT=str(VENV), VIRTUAL_ENV=str(VENV)):
        sys.exit("The project's dependencies could not be installed.")


def main() -> None:
    if DONE.exists():
        check_that_nothing_needs_compiling()
        return
    switch_to_the_checkouts_python()
    for file in OPTIONS.r:
        if not file.is_file():
            sys.exit(f"{file} does not exist. Name a committed file of requirements.")
    venv.create(VENV, symlinks=True, with_pip=not UV and not outer_has("pip>=22.3"))

    settings = read_toml(HERE / "pyproject.toml") if (HERE / "pyproject.toml").exists() else {}
    about = install_the_project(settings)
    if OPTIONS.reuse:
        show_the_outer_packages()
    locked = locked_versions()
    if UV and nearest("uv.lock") and not OPTIONS.reuse:
        sync_with_uv(UV, settings)
        lists = [lines_of(file.resolve()) for file in OPTIONS.r]
    else:
        lists = [lines_of(file.resolve()) for file in OPTIONS.r or files_of_requirements()]
        lists.append(iter([*(requirements_of_a_package(about) if about else []),
                           *requirements_in(settings, about is not None)]))
    for lines in (*lists, OPTIONS.more):
        install_all(lines, locked, OPTIONS.reuse)

    show_the_outer_packages()
    install_all([name for name in ("pytest", "pytest-benchmark")
                 if not any(PACKAGES.glob(name.replace("-", "_") + "-*.dist-info"))], {}, True)
    DONE.touch()


if __name__ == "__main__":
    main()
