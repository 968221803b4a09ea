"""Timing whole commands, cold."""

import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import psutil

BIN = Path(sys.executable).parent


@dataclass(frozen=True)
class Cost:
    """Seconds by the clock and of CPU, and the peak memory of the largest process in megabytes."""

    wall: float
    cpu: float
    memory: float

    def scaled(self, one: "Cost", count: int, wanted: int) -> "Cost":
        """From the costs of `count` items and of one, that of `wanted`: start-up is paid once."""
        factor = (wanted - 1) / (count - 1)
        return Cost(
            one.wall + factor * (self.wall - one.wall), one.cpu + factor * (self.cpu - one.cpu), self.memory
        )

    def times(self, count: float) -> "Cost":
        return Cost(count * self.wall, count * self.cpu, self.memory)


def _busy_seconds() -> float:
    # The whole machine's, since kernels and sandboxes are not always waited for by their parents.
    times = psutil.cpu_times()
    return float(times.user + times.nice + times.system)


def timed(*command: object, cwd: Path, repeat: int = 1, stdin: str = "", **environment: str) -> Cost:
    """The cost of the quickest of `repeat` runs. A command that fails stops the benchmark."""
    return min((_once(command, cwd, stdin, environment) for _ in range(repeat)), key=lambda cost: cost.wall)


def _once(command: tuple[object, ...], cwd: Path, stdin: str, extra: dict[str, str]) -> Cost:
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"} | extra
    with tempfile.TemporaryDirectory() as folder:
        peak = Path(folder) / "peak"
        launcher = [sys.executable, "-S", str(Path(__file__).with_name("peak.py")), str(peak)]
        busy = _busy_seconds()
        done = subprocess.run(
            [*launcher, *map(str, command)],
            cwd=cwd,
            env=environment,
            input=stdin,
            text=True,
            capture_output=True,
        )
        cpu = _busy_seconds() - busy
        if done.returncode:
            raise RuntimeError(f"{command} failed:\n{done.stdout[-2000:]}\n{done.stderr[-2000:]}")
        wall, kilobytes = map(float, peak.read_text().split())
    return Cost(wall, cpu, kilobytes / 1024)


def show(label: str, cost: Cost) -> Cost:
    print(f"| {label} | {cost.wall:.2f} | {cost.cpu:.2f} | {cost.memory:.0f} |", flush=True)
    return cost


def heading(title: str) -> None:
    print(f"\n### {title}\n\n| Command | Wall (s) | CPU (s) | Peak (MB) |\n|---|--:|--:|--:|", flush=True)
