"""The errors that users are meant to see, without a traceback."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager


class Refused(Exception):
    """Input or options that bakeoff will not run. The message names the cause and the remedy.

    Examples
    --------
    >>> import bakeoff
    >>> try:
    ...     bakeoff.compare("absent.csv", "outcome")
    ... except bakeoff.Refused as refusal:
    ...     print(refusal)
    There is no file ...absent.csv.
    """


class Damaged(Exception):
    """The file that is its argument does not match its checksum."""

    def __str__(self) -> str:
        return f"{self.args[0]} is damaged or missing; running the study makes it again."


class Stopped(RuntimeError):
    """A step of the workflow could not finish."""


KNOWN_ERRORS = (Refused, Damaged, Stopped, OSError)


@contextmanager
def exit_on_known_errors() -> Iterator[None]:
    """Exit with 2 for what is refused, and with 1 for trouble with files.

    A terminal that lacks a letter, such as the minus sign, is no error.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        yield
    except KNOWN_ERRORS as error:
        print(f"Error: {error}", file=sys.stderr, flush=True)
        sys.exit(2 if isinstance(error, Refused) else 1)
    except KeyboardInterrupt:
        sys.exit(130)
