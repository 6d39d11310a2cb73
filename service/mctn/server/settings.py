"""What an operator can set. Each field is a `mctn serve` option and an MCTN_* variable."""

from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from mctn.engine.runtime import DeviceChoice

MIB = 2**20
_DEVICES = get_args(DeviceChoice)


def _option(default: Any, help: str, **rules: Any) -> Any:
    return field(default=default, metadata={"help": help, **rules})


@dataclass(frozen=True)
class Settings:
    """The last two are set in other ways than the rest, so they have no `_option`."""

    host: str = _option("127.0.0.1", "address to listen on")
    port: int = _option(8000, "port to listen on; 0 picks a free one", least=0, most=65535)
    workers: int = _option(1, "processes, each with its own copy of the models")
    threads: int = _option(0, "inference threads per worker; 0 shares out the CPUs", least=0)
    device: Literal["auto", "cpu", "cuda"] = _option("auto", "where to run", choices=_DEVICES)
    log_level: str = _option("info", "what to log", choices=("info", "warning", "error"))
    max_body_bytes: int = _option(64 * MIB, "largest request body")
    max_transcript_bytes: int = _option(32 * MIB, "largest transcript; a quarter if plain")
    max_items: int = _option(50_000, "most texts, sequences or segments in a request")
    max_characters: int = _option(5_000_000, "most characters to score in a request")
    max_bytes_in_flight: int = _option(256 * MIB, "most bytes of large bodies a worker holds")
    max_queue_seconds: float = _option(2.0, "most work that a short request may wait behind")
    max_long_queue_seconds: float = _option(10.0, "most work that a long job may wait behind")
    client_timeout: float = _option(10.0, "seconds that a client may stall")
    drain_seconds: float = _option(0.0, "seconds to serve on, unready, after SIGTERM", least=0)
    shutdown_timeout: float = _option(120.0, "seconds that accepted work then has to finish")
    models: tuple[str, ...] = ()
    api_key: str = field(default="", repr=False)
