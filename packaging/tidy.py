"""Runs clang-tidy on the project's sources in a finished build.

Nearly all of clang-tidy's time goes on Qt's and the standard library's headers, once for each source. So sources are
checked in batches, pasted into one file; a batch that fails is checked again a source at a time, and that verdict
counts. A source that passed is remembered, and skipped until it, a header, a flag or the checks change.
"""

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "parlor-lint"
CACHE_SECONDS = 30 * 24 * 3600
TIDY = ["clang-tidy-19", "--quiet", f"--config-file={ROOT / '.clang-tidy'}"]
BATCH_SIZE = 12
FOR_ONE_KIND_OF_CPU = ("avx2", "avx512", "neon")
# For each top folder, a source whose flags also suit those in it that only Windows builds.
MODELS_FOR_WINDOWS = {
    "engine": "engine/session/engine.cpp",
    "app": "app/desktop/graphics.cpp",
    "tests": "tests/cli/cli_library_test.cpp",
}
# Flags that differ between targets and make no difference to a check.
INCIDENTAL_FLAGS = ("-O", "-fPI", "-DQT_TESTCASE_")

# The name that an unindented line declares, unless it is qualified.
DECLARATION = re.compile(
    r"^(?!namespace|template|using namespace)(?=[a-zA-Z])[^(={;\n]*?[ *&>](\w+) ?(?:[(={;[]|: )", re.M
)
MACRO = re.compile(r"^#\s*define (\w+)", re.M)
ALIAS = re.compile(r"^using (\w+) = (.*);", re.M)
# What would change the meaning of the sources after it, or be checked differently among them.
SOLITARY = re.compile(r"^#\s*(define \w+( \d+)?$|undef|pragma (?!GCC unroll|omp simd))|^int main\(", re.M)


@dataclass
class Source:
    path: Path
    flags: tuple[str, ...]
    include_flags: tuple[str, ...]
    uses_qt: bool  # Qt defines common words, such as emit, as macros.
    stamp: Path

    @cached_property
    def text(self) -> str:
        return self.path.read_text()

    @cached_property
    def names(self) -> dict[str, str]:
        """What each name declared here means. Only an alias can mean the same in two sources."""
        return dict.fromkeys(DECLARATION.findall(self.text), str(self.path)) | dict(ALIAS.findall(self.text))

    def pasted(self, index: int) -> str:
        """The text as part of a batch, where each test's main() needs a name of its own and macros must not leak."""
        undefine = "".join(f"#undef {macro}\n" for macro in ["main", *MACRO.findall(self.text)])
        # Only with arguments, since other things are called main too.
        return f"#define main(...) main##__VA_OPT__({index})(__VA_ARGS__)\n{self.text}\n{undefine}"

    def agrees_with(self, other: "Source") -> bool:
        clashes = self.uses_qt != other.uses_qt or any(
            other.names.get(name, meaning) != meaning for name, meaning in self.names.items()
        )
        return not clashes and all(flag.startswith(INCIDENTAL_FLAGS) for flag in {*self.flags} ^ {*other.flags})

    def fits(self, batch: list["Source"]) -> bool:
        if len(batch) >= BATCH_SIZE or SOLITARY.search(self.text) or SOLITARY.search(batch[0].text):
            return False
        return all(self.agrees_with(other) for other in batch)


@cache
def digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def files_read(build: Path) -> dict[str, list[Path]]:
    """For each object file, everything that the compiler read to make it."""
    listing = subprocess.check_output(["ninja", "-C", build, "-t", "deps"], text=True)
    records = [record.splitlines() for record in listing.split("\n\n") if record.strip()]
    return {lines[0].split(": #deps")[0]: [build / line.strip() for line in lines[1:]] for lines in records}


def our_sources(compiled: Path, build: Path) -> list[Path]:
    """The project's sources in a compiled file, which may be generated, or be one of sources.cmake's batches."""
    if compiled.is_relative_to(build / "batches"):
        return [ROOT / name for name in re.findall(r'#include "(.*)"', compiled.read_text())]
    return [] if compiled.is_relative_to(build) else [compiled]


def sources_for_windows(folder: str, model: Source, build: Path) -> list[Source]:
    """They get the flags of `model`. With no record of their headers, they are checked every time."""
    qt = next((Path(flag).parent for flag in model.flags if flag.endswith("/QtCore")), None)
    private = sorted(qt.glob("Qt[CG]*/6.*")) if qt else []
    headers = [build / "tests/windows/include", *private, *(path / path.parent.name for path in private)]
    own = (flag.replace("mkspecs/linux-g++", "mkspecs/win32-g++") for flag in model.flags)
    flags = (*own, "--target=x86_64-w64-mingw32", *(f"-isystem{path}" for path in headers))
    paths = (ROOT / folder).glob("**/windows/*.cpp")
    return [replace(model, path=path, flags=flags, stamp=CACHE / str(time.time())) for path in paths]


def read_sources(build: Path) -> list[Source]:
    inputs = files_read(build)
    version = subprocess.check_output([TIDY[0], "--version"], text=True)
    setup = [version, digest(ROOT / ".clang-tidy"), digest(Path(__file__))]
    sources: dict[Path, Source] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        options, output = words[1 : words.index("-o")], words[words.index("-o") + 1]
        # clang cannot read the precompiled header. Leaving it out also shows missing includes.
        is_precompiled = "-include" in options
        if is_precompiled:
            del options[options.index("-include") : options.index("-include") + 2]
        # Warnings are the compiler's business, and clang does not know all of its options.
        flags = tuple(option for option in options if not option.startswith(("-I", "-W")))
        # A target that `all` leaves out has no record of its headers, and is never taken as unchanged.
        contents = [digest(file) for file in inputs[output]] if output in inputs else [str(time.time())]
        has_precompiled_qt = is_precompiled and "-DQT_CORE_LIB" in flags
        uses_qt = has_precompiled_qt or any("QtCore" in file.parts for file in inputs.get(output, []))
        for path in our_sources(Path(entry["file"]).resolve(), build):
            include_flags = (*(option for option in options if option.startswith("-I")), f"-iquote{path.parent}")
            key = "\n".join([*setup, str(path), *flags, *contents]).replace(str(ROOT), "")
            stamp = CACHE / hashlib.sha256(key.encode()).hexdigest()
            sources[path] = Source(path, flags, include_flags, uses_qt, stamp)
    for folder, model in MODELS_FOR_WINDOWS.items():
        sources |= {source.path: source for source in sources_for_windows(folder, sources[ROOT / model], build)}
    # A source that the build hides from this list would otherwise pass unseen.
    written = {path for folder in ("app", "engine") for path in (ROOT / folder).rglob("*.cpp")}
    if missed := {path for path in written - sources.keys() if path.parent.name not in FOR_ONE_KIND_OF_CPU}:
        sys.exit(f"The build does not compile {', '.join(map(str, sorted(missed)))}")
    return [sources[path] for path in sorted(sources)]


def batched(sources: list[Source]) -> list[list[Source]]:
    batches: list[list[Source]] = []
    for source in sources:
        batch = next((batch for batch in batches if source.fits(batch)), None)
        if batch:
            batch.append(source)
        else:
            batches.append([source])
    return sorted(batches, key=len, reverse=True)


def findings(batch: list[Source], build: Path) -> str:
    """What clang-tidy objects to; empty if nothing."""
    with tempfile.TemporaryDirectory() as folder:
        file = batch[0].path
        if len(batch) > 1:
            # Pasted and not included, since some checks look at the main file alone.
            file = Path(folder, "batch.cpp")
            file.write_text("".join(source.pasted(index) for index, source in enumerate(batch)))
        include_flags = dict.fromkeys(flag for source in batch for flag in source.include_flags)
        command = [*TIDY, str(file), "--", *batch[0].flags, *include_flags]
        result = subprocess.run(command, cwd=build, capture_output=True, text=True)
    if result.returncode != 0:
        return result.stdout or result.stderr or f"clang-tidy ended with status {result.returncode} on {file}"
    for source in batch:
        source.stamp.touch()
    return ""


def main() -> int:
    parser = argparse.ArgumentParser(description="Runs clang-tidy on the project's sources.")
    parser.add_argument("build", type=Path, help="an up-to-date build folder")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    build = arguments.build.resolve()

    CACHE.mkdir(parents=True, exist_ok=True)
    for stamp in CACHE.iterdir():
        if stamp.stat().st_mtime < time.time() - CACHE_SECONDS:
            stamp.unlink()
    sources = read_sources(build)
    batches = batched([source for source in sources if not source.stamp.exists()])
    print(f"{sum(map(len, batches))} of {len(sources)} sources to check, in {len(batches)} batches", flush=True)

    failures = 0
    with ThreadPoolExecutor(arguments.jobs) as pool:
        while batches:
            retries: list[list[Source]] = []
            for batch, found in zip(batches, pool.map(lambda batch: findings(batch, build), batches), strict=True):
                if found and len(batch) > 1:
                    print(f"Checking {len(batch)} sources one by one, after: {found.splitlines()[0]}", flush=True)
                    retries += [[source] for source in batch]
                elif found:
                    print(found, flush=True)
                    failures += 1
            batches = retries
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
