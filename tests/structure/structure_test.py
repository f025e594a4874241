"""The rules about what may include what, which docs/internals/architecture.md explains."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# A folder includes only itself and the folders before it.
ENGINE = (
    "base quant formats cache device layers model vision embedding kernels cpu vulkan stages text decode drafting "
    "cluster session worker"
)
APP = (
    "system storage pictures documents library/core tools scheduler server cli worker message speeds settings database "
    "store search inference content printing history files library controllers replies chat projects composer desktop"
)
ORDER = [f"engine/{name}/" for name in ENGINE.split()] + [f"app/{name}/" for name in APP.split()]

WITHOUT_QT = ("engine/", "app/scheduler/", "app/worker/")
WITHOUT_THREADS = ("engine/device/", "engine/layers/", "engine/model/")
THREADS = re.compile(r"engine/base/(thread_pool|cpu)\.h|thread|future|omp\.h")
SYSTEM = re.compile(
    r"(sys|linux|net|netinet|arpa)/.*|(unistd|fcntl|dirent|dlfcn|poll|pthread|sched|spawn|termios|windows|histedit)\.h"
    r"|QDBus.*"
)
FOR_ONE_SYSTEM = re.compile(r"/(linux|windows|macos)/")
# Only Linux builds these.
SPREADING = ("engine/cluster/", "engine/worker/", "engine/session/spreading.cpp", "app/worker/")
FILE_SET = (ROOT / "engine/CMakeLists.txt").read_text().split("FILE_SET HEADERS")[1].split(")")[0]
PUBLIC = {f"engine/{header}" for header in re.findall(r"\S+\.h\b", FILE_SET)}
REPEATER_IN_LAYOUT = re.compile(r"^( *)(?:.*: )?(?:Row|Column|Grid)Layout \{\n(?:\1 .*\n|\n)*?\1    Repeater \{", re.M)


def rank(path: str) -> int | None:
    folders = [folder for folder in ORDER if path.startswith(folder)]
    return ORDER.index(max(folders, key=len)) if folders and ".." not in path else None


def fault(source: str, include: str) -> str | None:
    """What is wrong with a source's include, which is given with its quotes or brackets. None if nothing is."""
    header = include[1:-1]
    own, other = rank(source), rank(header)
    if own is None:
        return "its folder has no place in the order"
    if header.startswith(("engine/", "app/", "tests/")) or re.match(r'"(?!moc_)', include):
        if other is None or other > own:
            return "against the order"
        if header.startswith("engine/") and header not in PUBLIC and (source.startswith("app/") or source in PUBLIC):
            return "not a public header"
    if header.startswith("Q") and source.startswith(WITHOUT_QT):
        return "Qt"
    if THREADS.fullmatch(header) and source.startswith(WITHOUT_THREADS):
        return "threads"
    if (system := FOR_ONE_SYSTEM.search(header)) and system[0] not in source and not source.startswith(SPREADING):
        return "another system's"
    if SYSTEM.fullmatch(header) and not source.startswith("engine/base/") and not FOR_ONE_SYSTEM.search(source):
        return "the operating system"
    return None


class Structure(unittest.TestCase):
    def test_every_include_keeps_the_rules(self) -> None:
        includes = [
            (str(file.relative_to(ROOT)), include)
            for pattern in ("engine/**/*.h", "engine/**/*.cpp", "app/**/*.h", "app/**/*.cpp")
            for file in ROOT.glob(pattern)
            for include in re.findall(r'^\s*#\s*include\s*(["<][^">]+[">])', file.read_text(), re.MULTILINE)
        ]
        self.assertGreater(len(includes), 1000)
        self.assertEqual([(*each, fault(*each)) for each in includes if fault(*each)], [])

    def test_no_file_asks_which_system_it_is_on(self) -> None:
        asks = re.compile(r"^\s*#\s*(if|elif).*(WIN|LINUX|linux|APPLE|Q_OS_)", re.MULTILINE)
        files = [file for folder in ("engine", "app") for file in (ROOT / folder).rglob("*.[hc]*") if file.is_file()]
        self.assertEqual([file for file in files if asks.search(file.read_text())], [])

    def test_one_file_alone_has_a_repeater_in_a_layout(self) -> None:
        """That file says why."""
        files = [file.name for file in ROOT.glob("qml/**/*.qml") if REPEATER_IN_LAYOUT.search(file.read_text())]
        self.assertEqual(files, ["RepeatedLayout.qml"])

    def test_each_kind_of_fault_is_caught(self) -> None:
        for source, include, expected in [
            ("engine/quant/a.cpp", '"engine/base/a.h"', None),
            ("engine/new/a.cpp", "<vector>", "its folder has no place in the order"),
            ("engine/quant/a.cpp", "<engine/text/a.h>", "against the order"),
            ("engine/quant/a.cpp", '"../text/a.h"', "against the order"),
            ("engine/cache/a.cpp", '"engine/cluster/a.h"', "against the order"),
            ("engine/layers/a.cpp", '"engine/cpu/a.h"', "against the order"),
            ("engine/session/a.cpp", '"app/storage/a.h"', "against the order"),
            ("app/settings/a.cpp", '"app/inference/a.h"', "against the order"),
            ("app/library/core/a.cpp", '"app/library/a.h"', "against the order"),
            ("app/cli/a.cpp", '"engine/text/tokenizer.h"', "not a public header"),
            ("engine/session/session.h", '"engine/cache/cache.h"', "not a public header"),
            ("app/scheduler/a.cpp", "<QString>", "Qt"),
            ("engine/layers/a.cpp", '"engine/base/thread_pool.h"', "threads"),
            ("app/cli/a.cpp", "<unistd.h>", "the operating system"),
            ("app/desktop/a.cpp", "<QDBusMessage>", "the operating system"),
            ("app/cli/windows/a.cpp", "<windows.h>", None),
            ("app/tools/a.cpp", '"engine/base/system/linux/process_group.h"', "another system's"),
        ]:
            with self.subTest(source=source, include=include):
                self.assertEqual(fault(source, include), expected)


if __name__ == "__main__":
    unittest.main()
