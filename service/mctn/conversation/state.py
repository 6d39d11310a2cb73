"""A live call's tally as the opaque text that its client keeps between requests."""

import base64
import zlib

import msgspec

from mctn.conversation.tally import Tally
from mctn.errors import InputError

MAX_STATE_CHARACTERS = 2_000_000


class State(msgspec.Struct, array_like=True):
    """A call so far, and the model that scored it."""

    model_version: str
    tally: Tally


def write_state(state: State) -> str:
    """Text that is safe in JSON and in a URL."""
    content = msgspec.msgpack.encode(state)
    return base64.urlsafe_b64encode(_checksum(content) + content).decode()


def read_state(text: str) -> State:
    """Raises InputError unless the text is one that `write_state` gave."""
    if len(text) > MAX_STATE_CHARACTERS:
        message = f"The state is over {MAX_STATE_CHARACTERS:,} characters. Start a new call."
        raise InputError("state_too_large", message)
    try:
        sealed = base64.urlsafe_b64decode(text)
        if sealed[:4] == _checksum(sealed[4:]):
            return msgspec.msgpack.decode(sealed[4:], type=State)
    except ValueError:
        pass
    raise InputError("invalid_state", "The state is damaged. Send it exactly as it was answered.")


def stale_state(cause: str) -> InputError:
    """The refusal of a state that is sound, but cannot be carried on."""
    return InputError("stale_state", f'{cause} Send the call whole, with "" as its state.')


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(4)
