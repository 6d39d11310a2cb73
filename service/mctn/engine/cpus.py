"""How many CPUs this process may use, which in a container is fewer than the host has."""

import os
from collections.abc import Iterator
from pathlib import Path


def available_cpus() -> int:
    """Whole CPUs within the affinity mask and every cgroup quota, and at least one."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, int(min([allowed or 1, *cgroup_quotas()])))


def cgroup_quotas(root: Path = Path("/")) -> Iterator[float]:
    """The quota, in CPUs, of this process's cgroup and of each one above it."""
    mount = root / "sys/fs/cgroup"
    for line in _read(root / "proc/self/cgroup").splitlines():
        _, controllers, group = line.split(":", 2)
        path = Path(group.lstrip("/"))
        for folder in (mount / controllers / level for level in (path, *path.parents)):
            version_1 = [_read(folder / f"cpu.cfs_{name}_us") for name in ("quota", "period")]
            quota, period = _read(folder / "cpu.max").split() or version_1
            if quota.isdigit():  # No quota reads "max", or "-1" in version 1.
                yield int(quota) / int(period)


def _read(path: Path) -> str:
    try:
        return path.read_text().strip()
    except OSError:
        return ""
