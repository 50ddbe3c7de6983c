"""The one error that is meant for users' eyes."""


class InputError(Exception):
    """Something that a user gave or asked for cannot be done.

    The message names the place and the mend. Commands print it and exit with status 2, pages show it at
    `field`, the API answers 400 with it, and a job ends with it as its reason.
    """

    def __init__(self, message: str, *, field: str = "") -> None:
        super().__init__(message)
        self.field = field
