"""Whether a worker can serve, as its probes tell it."""

import asyncio
import logging
from collections.abc import Callable

from mctn.errors import DeviceError
from mctn.server.http.refusals import Refusal
from mctn.server.monitoring.logs import log

_TRIALS = 15
_SECONDS_BETWEEN_TRIALS = 1.0


class Health:
    """A GPU may be full for a moment, but after some CUDA errors only a new process can use it."""

    def __init__(self, try_models: Callable[[], None]) -> None:
        self.stopping = False
        # The worker should exit with this.
        self.fatal: DeviceError | None = None
        self._failure: DeviceError | None = None
        self._try_models = try_models
        self._trials: asyncio.Task[None] | None = None

    def check_live(self) -> None:
        """Raises a 503 while the device fails."""
        if self._failure:
            raise Refusal(503, self._failure.code, self._failure.message)

    def check_ready(self) -> None:
        """Raises a 503 while the device fails, or the server is stopping."""
        self.check_live()
        if self.stopping:
            raise Refusal(503, "shutting_down", "The server is shutting down.")

    def suspect_device(self) -> None:
        """A request failed through no fault of its own. Find out whether a sample fails too."""
        if not self._trials or self._trials.done():
            self._trials = asyncio.create_task(self._try_until_it_works())

    async def _try_until_it_works(self) -> None:
        for _ in range(_TRIALS):
            try:
                await asyncio.to_thread(self._try_models)
            except Exception as error:  # Only the sample ran, so this quotes no user's text.
                self._failure = DeviceError("device_failed", str(error) or type(error).__name__)
                log(logging.ERROR, self._failure.message, {"error": self._failure.code})
                await asyncio.sleep(_SECONDS_BETWEEN_TRIALS)
            else:
                self._failure = None
                return
        self.fatal = self._failure
