"""The scheduler around a stand-in for a model, whose runs a test can count and hold back."""

import asyncio
import threading

import pytest

from mctn.engine.job import Abandoned, Job, Overloaded
from mctn.engine.pace import Pace
from mctn.engine.scheduler import Scheduler
from mctn.engine.scorer import Scorer

pytestmark = pytest.mark.anyio


class Device:
    """Each input is a number of tokens, and is also its own prediction."""

    def __init__(self, fixed=1e-3, per_token=1e-6):
        self.calls = []
        self.has_begun, self.may_run = threading.Event(), threading.Event()
        self.may_run.set()
        pace = Pace(fixed, per_token)
        pace.learn = lambda *_: None
        self.scorer = Scorer(self.encode, self.run, self.conclude, pace, on_cpu=False)

    def encode(self, inputs, first):
        return [[[0] * tokens] for tokens in inputs]

    def run(self, pieces):
        self.has_begun.set()
        self.may_run.wait(30)
        self.calls.append(len(pieces))
        return [1 // (len(piece) != 13) * len(piece) for piece in pieces]

    def conclude(self, items, outputs):
        outputs = iter(outputs)
        return [next(outputs) for _ in items]

    def submit(self, scheduler, *inputs, job=None):
        return asyncio.ensure_future(scheduler.score(job or Job(), self.scorer, inputs, inputs))


class Departed(Job):
    abandoned = True


async def test_waiting_jobs_share_a_call_and_a_fault_fails_only_its_own():
    device, scheduler = Device(), Scheduler(1, 2, 10)
    jobs = [device.submit(scheduler, *inputs) for inputs in ([1, 2], [], [3])]
    assert await asyncio.gather(*jobs) == [[1, 2], [], [3]]
    assert device.calls == [3]
    jobs = [device.submit(scheduler, tokens) for tokens in (12, 13, 14)]
    before, failure, after = await asyncio.gather(*jobs, return_exceptions=True)
    assert (before, type(failure), after) == ([12], ZeroDivisionError, [14])


async def test_a_device_with_a_cost_for_each_call_gets_few_calls_and_refuses_no_one():
    device, scheduler = Device(fixed=1e-3, per_token=1e-6), Scheduler(2, 2, 10)
    inputs = [n % 10 + 20 for n in range(5000)]
    jobs = [device.submit(scheduler, *inputs) for _ in range(8)]
    assert await asyncio.gather(*jobs) == [inputs] * 8
    assert len(device.calls) == 8 * 3


@pytest.mark.parametrize("tokens", [100, 10_000])
async def test_a_full_queue_refuses_and_an_idle_one_admits(tokens):
    device, scheduler, job = Device(), Scheduler(1, 1e-9, 1e-9), Job()
    device.may_run.clear()
    first = device.submit(scheduler, tokens, job=job)
    await asyncio.sleep(0)
    with pytest.raises(Overloaded):
        await device.submit(scheduler, tokens)
    device.may_run.set()
    assert await first == [tokens]
    scheduler.release(job)
    assert await device.submit(scheduler, tokens) == [tokens]


async def test_no_job_is_scored_after_waiting_past_the_limit_even_if_the_estimate_was_wrong():
    device, scheduler = Device(), Scheduler(1, 0.01, 10)
    device.may_run.clear()
    running = device.submit(scheduler, 5)
    await asyncio.to_thread(device.has_begun.wait, 30)
    waiting = device.submit(scheduler, 6)
    await asyncio.sleep(0.02)
    device.may_run.set()
    assert await running == [5]
    with pytest.raises(Overloaded):
        await waiting
    assert (scheduler.short.jobs, scheduler.short.wait_seconds) == (0, 0)


@pytest.mark.parametrize("tokens", [100, 10_000])
async def test_work_for_a_departed_caller_is_dropped(tokens):
    device = Device()
    with pytest.raises(Abandoned):
        await device.submit(Scheduler(1, 2, 10), tokens, job=Departed())
    assert device.calls == []


async def test_long_steps_hold_up_only_their_like_and_count_in_full_against_them():
    scheduler, may_finish = Scheduler(16, 2, 10), threading.Event()
    held = [asyncio.create_task(scheduler.prepare(Job(), 6, may_finish.wait)) for _ in range(2)]
    await asyncio.sleep(0)
    try:
        with pytest.raises(Overloaded):
            await scheduler.prepare(Job(), 6, dict)
        assert await scheduler.prepare(Job(), 0.1, lambda: "read") == "read"
        assert await Device().submit(scheduler, 1000) == [1000]
    finally:
        may_finish.set()
    await asyncio.gather(*held)
