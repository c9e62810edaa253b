"""Whose a file is. bakeoff replaces or deletes only what it wrote and is unchanged since.

A folder's manifest has a line for each file written there: its maker, path and checksum. The line
is written before the file, so a run that is killed between the two leaves no stranger behind.
"""

import json
import sys
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from bakeoff.errors import Refused
from bakeoff.store.files import checksum, sha256, write_bytes, write_text
from bakeoff.store.layout import MANIFEST
from bakeoff.store.upgrade import folders as old_folders

Manifest = dict[Path, tuple[str, list[str]]]  # each file's maker, and the checksums that it had


@dataclass(frozen=True)
class Owner:
    folder: Path
    maker: str  # as in "written by the study heart"

    def check(self, paths: Iterable[Path]) -> list[Path]:
        """Refuse if another's file is among these paths. Return ours that have changed."""
        taken = list(filter(_is_taken, paths))
        if not taken:  # a large study writes thousands of files, and its manifest is as long
            return []
        manifest = self.manifest()
        earlier = old_folders.makers(self.folder)
        changed = []
        foreign = []
        for path in taken:
            maker, checksums = manifest.get(path, (earlier.get(path), None))
            if maker != self.maker or not path.is_file():
                foreign.append(f"{path} (written by {maker})" if maker else str(path))
            elif checksums and sha256(path) not in checksums:
                changed.append(path)
        if foreign:
            more = f" and {len(foreign) - 3} more files" if len(foreign) > 3 else ""
            raise Refused(
                f"In the way, and not written by {self.maker}: {', '.join(foreign[:3])}{more}. "
                "Nothing was changed. Choose another place for the results, or move what is there."
            )
        return changed

    def claim(self, paths: Iterable[Path]) -> None:
        """Make sure that writing to these paths loses nothing."""
        for path in self.check(paths):
            set_aside(path)
        old_folders.shelve(self.folder, self.maker)

    def write(self, files: Mapping[Path, bytes]) -> None:
        self.claim(files)
        self.folder.mkdir(parents=True, exist_ok=True)
        lines = [self._line(self.maker, path, checksum(data)) for path, data in files.items()]
        with (self.folder / MANIFEST).open("a", encoding="utf-8") as manifest:
            manifest.write("".join(lines))
        for path, data in files.items():
            write_bytes(path, data)

    def written(self) -> list[Path]:
        return [path for path, (maker, _) in self.manifest().items() if maker == self.maker]

    def discard(self, keep: Collection[Path] = ()) -> None:
        """Remove what this maker wrote earlier."""
        outdated = {path for path in self.written() if path not in keep}
        if not outdated:
            return
        self.claim(outdated)
        for path in outdated:
            path.unlink(missing_ok=True)
        lines = [
            self._line(maker, path, digest)
            for path, (maker, checksums) in self.manifest().items()
            if path not in outdated
            for digest in checksums
        ]
        write_text(self.folder / MANIFEST, "".join(lines))

    def manifest(self) -> Manifest:
        found: Manifest = {}
        path = self.folder / MANIFEST
        for line in path.read_bytes().splitlines() if path.is_file() else []:
            with suppress(ValueError, TypeError):  # a line that a kill cut short
                maker, name, digest = json.loads(line)
                _, earlier = found.get(self.folder / name, ("", []))
                found[self.folder / name] = maker, [*earlier, digest]
        return found

    def _line(self, maker: str, path: Path, digest: str) -> str:
        return "\n" + json.dumps([maker, path.relative_to(self.folder).as_posix(), digest])


def set_aside(path: Path, why: str = "is damaged or was edited") -> None:
    names = (path.with_name(f"{path.stem}.kept-{number}{path.suffix}") for number in count(1))
    kept = next(name for name in names if not _is_taken(name))
    path.rename(kept)
    print(f"{path} {why}. It is kept as {kept.name}.", file=sys.stderr)


def _is_taken(path: Path) -> bool:
    return path.exists() or path.is_symlink()
