"""Runs LibreOffice, whose `soffice` must be on the path."""

import shutil
import subprocess
import tempfile
from pathlib import Path

SETTINGS = """<oor:items xmlns:oor="http://openoffice.org/2001/registry"><item oor:path="/org.openoffice.Setup/L10N">
<prop oor:name="ooSetupSystemLocale"><value>{}</value></prop></item></oor:items>"""


def convert(source: Path, result: Path, target: str = "", locale: str = "en-US", options: tuple[str, ...] = ()) -> None:
    """Saves `source` as `result`, with a new profile. `target` names a filter, where the ending is not enough."""
    with tempfile.TemporaryDirectory() as folder:
        user = Path(folder, "profile", "user")
        user.mkdir(parents=True)
        (user / "registrymodifications.xcu").write_text(SETTINGS.format(locale))
        command = ["soffice", f"-env:UserInstallation={user.parent.as_uri()}", "--headless", *options]
        subprocess.run([*command, "--convert-to", target or result.suffix[1:], "--outdir", folder, source], check=True)
        shutil.copyfile(Path(folder, source.stem + result.suffix), result)
