"""docs/adding-a-system.md, followed to the letter on a copy of the rules."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_a_sixth_system_is_one_module_one_line_and_one_case_file(tmp_path):
    guide = (ROOT / "docs" / "adding-a-system.md").read_text(encoding="utf-8")
    module, line, cases = re.findall(r"```\w+\n(.*?)```", guide, re.DOTALL)
    systems = shutil.copytree(ROOT / "rules", tmp_path / "rules") / "systems"
    (systems / "twodice.py").write_text(module, encoding="utf-8")
    registry = (systems / "__init__.py").read_text(encoding="utf-8")
    (systems / "__init__.py").write_text(registry.replace("_MODULES = [\n", f"_MODULES = [\n{line}"), encoding="utf-8")
    (tmp_path / "twodice.toml").write_text(cases, encoding="utf-8")

    played = subprocess.run(
        [sys.executable, "-m", "rollwarden", "play", "twodice.toml"],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(map(str, (tmp_path, ROOT))), "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
    )

    assert played.returncode == 0, played.stdout + played.stderr
    assert "wits (2) + 1d6 (6) + 1d6 (6) = **14**" in played.stdout
    assert "Double six" in played.stdout
