"""A live call's tally, as the opaque text that its client keeps between requests.

It is not compressed, so it cannot expand, and reading it takes time in proportion to its length.
"""

import base64
import zlib

import msgspec

from mctn.conversation.tally import Tally
from mctn.errors import InputError

# Room for about 300,000 turns, at 14 characters each. Topics take more.
MAX_STATE_CHARACTERS = 4_000_000

_CHECKSUM_BYTES = 4


def write_state(tally: Tally) -> str:
    """Text that is safe in JSON."""
    content = msgspec.msgpack.encode(tally)
    return base64.b64encode(_checksum(content) + content).decode()


def read_state(state: str) -> Tally:
    """Raises InputError unless the text is one that `write_state` gave."""
    if len(state) > MAX_STATE_CHARACTERS:
        message = f"The state is over {MAX_STATE_CHARACTERS:,} characters. Start a new call."
        raise InputError("state_too_large", message)
    try:
        sealed = base64.b64decode(state, validate=True)
        checksum, content = sealed[:_CHECKSUM_BYTES], sealed[_CHECKSUM_BYTES:]
        if checksum != _checksum(content):
            raise ValueError("The checksum differs.")
    except ValueError:
        message = "The state is damaged. Send it exactly as it came, or send the call whole."
        raise InputError("invalid_state", message) from None
    try:
        return msgspec.msgpack.decode(content, type=Tally)
    except (ValueError, RecursionError):
        raise stale_state("The state is from another release of mctn.") from None


def stale_state(cause: str) -> InputError:
    """The refusal of a state that is whole, but cannot be carried on."""
    return InputError("stale_state", f'{cause} Send the call whole, with "" as its state.')


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(_CHECKSUM_BYTES)
