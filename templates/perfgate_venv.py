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
    data = file.read_bytes() if file.is_file() else b""
    return data.decode(json.detect_encoding(data), "replace")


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
                    PIP_USE_PEP517="1", **variables)


def for_benchmarks(names: Iterable[str]) -> list[str]:
    """Of a project's extras, groups or files of requirements, those that its benchmarks need."""
    every = [] if OPTIONS.no_test_deps else sorted(names)
    return ([name for name in every if re.search(r"(\b|_)(bench|perf\b|(py)?test)", name)]
            or [name for name in every if re.search(r"(\b|_)dev", name)])


def steady_version() -> dict[str, str]:
    """A version that names the commit would differ in every change, and benchmarks read it."""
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
    eggs = [*HERE.glob("*.egg-info"), *HERE.glob("*/*.egg-info")]
    about = [*(set(PACKAGES.glob("*.dist-info")) - before), *eggs][0]
    # Python reads these to find a version, and after their first blank line comes the README.
    for file in filter(Path.exists, (about / "METADATA", *(egg / "PKG-INFO" for egg in eggs))):
        heading = text_of(file).split("\n\n")[0]
        file.unlink()  # It may be a hard link into uv's cache.
        file.write_text(heading + "\n", "utf-8")
    return about


def chosen_extras(names: Iterable[str]) -> list[str]:
    """With those that a file of requirements asks for, as in "-e .[fast]"."""
    asked = {plain(extra.strip()) for file in files_of_requirements()
             for extras in re.findall(r"(?m)^[^#\n]*\./?\[(.*)\]", text_of(file))
             for extra in extras.split(",")}
    every = list(names)
    return sorted({*for_benchmarks(every), *(name for name in every if plain(name) in asked)})


def requirements_of_a_package(about: Path) -> Iterator[str]:
    package = importlib.metadata.Distribution.at(about)
    extras = set(map(plain, chosen_extras(package.metadata.get_all("Provides-Extra") or [])))
    for line in package.requires or []:
        extra = re.search(r"""extra *== *["']([^"']+)["']""", line)
        if not extra or plain(extra[1]) in extras:
            yield line.replace(extra[0], "python_version > '0'") if extra else line


def from_its_source(name: str, source: dict[str, Any], folder: Path) -> str | None:
    """The requirement for a package that Poetry or uv takes from a path or an address."""
    for key in ("path", "editable", "directory"):
        if isinstance(source.get(key), str):
            path = Path(folder, source[key]).resolve()
            return ("-e " if path.is_dir() else "") + path.as_uri()
    if "git" in source:
        address = re.match(r"([^?#]*)[^#]*#?(.*)", source["git"]) or ["", "", ""]
        revision = address[2] or source.get("rev") or source.get("tag") or source.get("branch")
        return f"{name} @ git+{address[1]}" + (f"@{revision}" if revision else "")
    return f"{name} @ {source['url']}" if "url" in source else None


def from_poetry(versions: str) -> str:
    """Poetry writes ^1.2 for >=1.2,==1.*, ~1.2 for >=1.2,==1.2.*, and 1.2 for ==1.2."""
    if "|" in versions or versions == "*":
        return ""
    if not re.match(r"\^|~[^=]", versions):
        return "==" + versions if versions[0].isdigit() else versions
    parts = versions[1:].strip().split(".")
    kept = 2 if versions[0] == "~" else 1 + next((i for i, n in enumerate(parts) if n != "0"), 0)
    return f">={'.'.join(parts)},=={'.'.join(parts[:kept])}.*"


def requirement_of_poetry(name: str, asked: Any) -> str:
    """Of a list of choices, the lock file picks one."""
    if isinstance(asked, list):
        return name
    table = {"version": asked} if isinstance(asked, str) else asked
    extras = f"[{','.join(table['extras'])}]" if "extras" in table else ""
    return (from_its_source(name, table, HERE)
            or name + extras + from_poetry(table.get("version", "*")))


def requirements_in(settings: dict[str, Any], is_installed: bool) -> Iterator[str]:
    """Those of pyproject.toml that a package's metadata does not have."""
    project = {} if is_installed else settings.get("project", {})
    yield from project.get("dependencies", [])
    for table in (project.get("optional-dependencies", {}), settings.get("dependency-groups", {})):
        names = chosen_extras(table)
        for name in names:
            for item in table[name]:
                if isinstance(item, str):
                    yield item
                elif item["include-group"] not in names:
                    names.append(item["include-group"])
    poetry = settings.get("tool", {}).get("poetry", {})
    groups = poetry.get("group", {})
    for table in ({} if is_installed else poetry.get("dependencies", {}),
                  poetry.get("dev-dependencies", {}),
                  *(groups[name].get("dependencies", {}) for name in for_benchmarks(groups))):
        yield from (requirement_of_poetry(name, asked) for name, asked in table.items()
                    if name != "python")
    if (HERE / "Pipfile.lock").exists():
        lock = json.loads(text_of(HERE / "Pipfile.lock"))
        for name, about in {**lock.get("develop", {}), **lock.get("default", {})}.items():
            markers = "; " + about["markers"] if "markers" in about else ""
            yield name + about.get("version", "") + markers


def is_for_this_python(package: dict[str, Any]) -> bool:
    """Of a package in a lock file. Each tool has keys of its own for that."""
    parser = library("packaging.requirements", "pip._vendor.packaging.requirements")
    markers = package.get("resolution-markers") or package.get("markers") or package.get("marker")
    choices = ([markers] if isinstance(markers, str)
               else markers.values() if isinstance(markers, dict) else markers or [])
    pythons = package.get("python-versions") or package.get("requires_python") or "*"
    try:
        fits = [parser.Requirement(f"a; {each}").marker.evaluate() for each in choices]
        versions = parser.Requirement("a" + from_poetry(pythons)).specifier
        return (not fits or any(fits)) and sys.version.split()[0] in versions
    except (AttributeError, ValueError):
        return False


class Lock:
    """What the lock file and uv's settings say of each package, by its plain name."""

    def __init__(self, settings: dict[str, Any]) -> None:
        self.versions: dict[str, str] = {}
        self.sources = {
            plain(name): from_its_source(name, source, HERE) for name, source in
            settings.get("tool", {}).get("uv", {}).get("sources", {}).items()
            if isinstance(source, dict)}
        file = nearest("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml")
        if file is None:
            return
        lock = read_toml(file)
        packages = lock.get("package", []) + lock.get("packages", [])
        names = [plain(package["name"]) for package in packages]
        # A package may be locked at a version for each Python.
        for name, package in zip(names, packages):
            source = package.get("source", {})
            if names.count(name) > 1 and not is_for_this_python(package):
                continue
            if file.name == "uv.lock" and "registry" not in source:
                self.sources[name] = from_its_source(name, source, file.parent)
            elif "version" in package:
                self.versions[name] = package["version"]


def lines_of(file: Path) -> Iterator[str]:
    """With the files that it includes, and without the project itself."""
    for line in re.sub(r"(?m)\\\n|(^|\s)#.*", " ", text_of(file)).splitlines():
        option = re.fullmatch(r"(-[rcf]|--requirement|--constraint|--find-links)[ =]*(\S+)",
                              line.strip())
        if option and option[1] in ("-r", "--requirement"):
            yield from lines_of(file.parent / option[2])
        elif option and (file.parent / option[2]).exists():
            yield f"{option[1]} {(file.parent / option[2]).as_uri()}"
        elif not re.fullmatch(r"\s*((-e|--editable)?\s*(file:)?\./?(\[.*\])?)?\s*", line):
            yield line.strip()


def files_of_requirements() -> list[Path]:
    if OPTIONS.r:
        return [file.resolve() for file in OPTIONS.r]
    patterns = ("*requirements*.txt", "requirements*.lock", "requirements/*.txt",
                "[tb]e*/requirements*.txt")
    names = {str(file.relative_to(HERE)) for each in patterns for file in HERE.glob(each)}
    usual = r"requirements([/._-](requirements|base|common|main|prod\w*|runtime|lock))?\.(txt|lock)"
    main = {name for name in names if re.fullmatch(usual, name)}
    return [HERE / name for name in (*sorted(main), *for_benchmarks(names - main))]


def install_all(lines: Iterable[str], lock: Lock, reuses: bool) -> None:
    wanted = []
    for line in lines:
        name = plain(re.split(r"[^\w.-]", line)[0])
        version = lock.versions.get(name)
        if source := lock.sources.get(name):
            wanted.append(source)
        elif not (reuses and outer_has(line) and (not version or outer_has(f"{name}=={version}"))):
            wanted.append(line)
    if all(re.match("-[^e]", line) for line in wanted):
        return
    constraints = [f"{name}=={version}" for name, version in lock.versions.items()]
    for file in (HERE / "constraints.txt", HERE / "requirements/constraints.txt"):
        constraints += lines_of(file)
    (VENV / "requirements.txt").write_text("\n".join(wanted), "utf-8")
    (VENV / "constraints.txt").write_text("\n".join(constraints), "utf-8")
    options = ["-c", ".venv/constraints.txt"] if constraints else []
    if not install("-r", ".venv/requirements.txt", *options):
        sys.exit("The project's dependencies could not be installed.")


def sync_with_uv(uv: str, settings: dict[str, Any]) -> None:
    extras = for_benchmarks(settings.get("project", {}).get("optional-dependencies", {}))
    groups = for_benchmarks(settings.get("dependency-groups", {}))
    if not succeeds(uv, "sync", "--python", PYTHON, "--inexact", "--no-install-project",
                    *(f"--extra={name}" for name in extras),
                    *(f"--group={name}" for name in groups),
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
    lock = Lock(settings)
    lists = [list(lines_of(file)) for file in files_of_requirements()]
    if UV and nearest("uv.lock") and not OPTIONS.reuse:
        sync_with_uv(UV, settings)
        lists = lists if OPTIONS.r else []
    else:
        lists.append([*(requirements_of_a_package(about) if about else []),
                      *requirements_in(settings, about is not None)])
    for lines in (*lists, OPTIONS.more):
        install_all(lines, lock, OPTIONS.reuse)

    show_the_outer_packages()
    install_all([name for name in ("pytest", "pytest-benchmark")
                 if not any(PACKAGES.glob(name.replace("-", "_") + "-*.dist-info"))], lock, True)
    DONE.touch()


if __name__ == "__main__":
    main()
