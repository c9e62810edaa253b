"""The one error that users are meant to see."""


class Refused(Exception):
    """Input or config that we will not run. Its message names the cause and the way forward."""
