"""Run the guards of `bakeoff compare` over a local copy of PMLB, read as plain tables.

python benchmarks/guards.py PMLB_DIR

Prints each refusal, dropped column and note. Nothing is fitted.
"""

import sys
from pathlib import Path

from bakeoff.data.files.load import load
from bakeoff.data.files.options import UserFile
from bakeoff.errors import Refused


def main(folder: Path) -> None:
    paths = sorted(folder.glob("datasets/*/*.tsv.gz"))
    refused = 0
    for path in paths:
        try:
            about = load(UserFile(path=path, target="target")).about
        except Refused as refusal:
            refused += 1
            print(f"{path.parent.name}: REFUSED. {refusal}")
            continue
        for name, reason in about["dropped_columns"].items():
            print(f"{path.parent.name}: dropped {name!r}, {reason}")
        for note in about["notes"]:
            print(f"{path.parent.name}: {note}")
    print(f"{refused} of {len(paths)} tables refused")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
