"""Failures that a user can act on. Messages name the cause and never repeat the input."""


class MctnError(Exception):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class InputError(MctnError, ValueError):
    """The input cannot be scored."""


class BundleError(MctnError):
    """A model is unknown, damaged or too new."""


class DeviceError(MctnError):
    """The runtime or the requested device is not usable."""
