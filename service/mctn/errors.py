"""Failures that a user can act on. Messages name the cause and never repeat the input."""


class MctnError(Exception):
    """A `code` for programs, and a `message` for people."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class InputError(MctnError, ValueError):
    """The input cannot be scored."""


class NoSuchFileError(InputError, FileNotFoundError):
    """A string names no file. It may be someone's words, so the message leaves it out."""


class BundleError(MctnError):
    """A model is unknown, damaged or too new."""


class DeviceError(MctnError):
    """The runtime or the requested device is not usable."""


def not_english(subject: str = "text") -> InputError:
    """The refusal of a text or a transcript by a model that knows only English."""
    return InputError(
        "not_english",
        f"The {subject} does not look like English. For other languages, use the model multi. "
        "If you lack it, run `mctn export multi --out DIR`, then load or serve DIR.",
    )
