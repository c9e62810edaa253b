"""From a user's file to its training rows, or to a refusal that names the way forward."""

from collections.abc import Callable
from functools import lru_cache

from bakeoff.errors import Refused
from bakeoff.reading.formats.table import FileTable, read_file
from bakeoff.reading.objections import Objected, Objection, remedied
from bakeoff.reading.training import Training, training_rows
from bakeoff.reading.user_file import UserFile


def read_training(spec: UserFile) -> Training:
    """Read a user's table. A refusal lists every objection, and options that settle them all."""

    @lru_cache(maxsize=1)
    def table(sheet: str | None, skip_rows: int) -> FileTable:
        file = spec.model_copy(update={"sheet": sheet, "skip_rows": skip_rows})
        return read_file(file, [spec.target])

    def attempt(options: UserFile) -> Training:
        return training_rows(table(options.sheet, options.skip_rows), options)

    try:
        return attempt(spec)
    except Objected as first:
        raise _with_all_objections(first, spec, attempt) from None


def _with_all_objections(
    first: Objected, spec: UserFile, attempt: Callable[[UserFile], Training]
) -> Objected:
    """Take the advice until the table passes, since one objection may hide another."""
    latest = first.objections
    options = spec
    found = {each.text: each for each in latest}
    while remedied(options, latest) != options:
        options = remedied(options, latest)
        try:
            attempt(options)
        except Refused as error:
            latest = error.objections if isinstance(error, Objected) else [Objection(str(error))]
            found |= {each.text: each for each in latest}
        else:
            changes = {name: value for name, value in options if value != getattr(spec, name)}
            return Objected(list(found.values()), changes)
    return Objected(list(found.values()))
