"""Print the requirements of the tests, each at the oldest version that pyproject.toml allows.

A package that is named as an argument is left free.
"""

import re
import sys
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
bounds = {}
for requirement in project["dependencies"]:
    if not (found := re.fullmatch(r"([\w-]+)>=([\d.]+)(,<[\d.]+)?", requirement)):
        sys.exit(f"{requirement} in pyproject.toml needs a lower bound, as in name>=1.2")
    bounds[found[1]] = found[2]
if unknown := set(sys.argv[1:]) - set(bounds):
    sys.exit(f"wildsuit does not depend on {', '.join(sorted(unknown))}")
for name, version in bounds.items():
    print(name if name in sys.argv[1:] else f"{name}=={version}")
print(*project["optional-dependencies"]["dev"], sep="\n")
