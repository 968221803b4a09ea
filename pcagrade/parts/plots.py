"""Small figures as plain data, drawn as SVG. Matplotlib would cost more than the grading does."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

Style = Literal["bars", "line", "dashed", "points"]

_COLOURS = ("#2563a8", "#c8501e", "#2e7d4f", "#7b4fa3")
_WIDTH, _HEIGHT = 520, 290
_LEFT, _RIGHT, _TOP, _BOTTOM = 60, 504, 52, 246


@dataclass(frozen=True)
class Series:
    label: str
    style: Style
    x: tuple[float, ...]
    y: tuple[float, ...]


def series(label: str, style: Style, y: ArrayLike, x: ArrayLike | None = None) -> Series:
    """A series of points; `x` counts from 1 unless given."""
    heights = np.asarray(y, dtype=float)
    places = np.arange(1.0, len(heights) + 1) if x is None else np.asarray(x, dtype=float)
    return Series(label, style, *(tuple(float(f"{v:.4g}") for v in axis) for axis in (places, heights)))


@dataclass(frozen=True)
class Plot:
    """With `equal_axes`, a unit is as long across as up, so that a round cloud looks round."""

    title: str
    x_label: str
    y_label: str
    series: tuple[Series, ...]
    equal_axes: bool = False

    def svg(self) -> str:
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}" width="{_WIDTH}" '
            f'role="img" aria-label="{escape(self.title)}" font-family="sans-serif" font-size="12" '
            f'fill="#444"><rect width="{_WIDTH}" height="{_HEIGHT}" rx="6" fill="#fff"/>'
            f"{''.join(_shapes(self))}</svg>"
        )


@dataclass(frozen=True)
class _Axis:
    low: float
    high: float
    start: float
    end: float

    def __call__(self, value: float) -> float:
        return round(self.start + (value - self.low) / (self.high - self.low) * (self.end - self.start), 1)

    @property
    def per_pixel(self) -> float:
        return (self.high - self.low) / abs(self.end - self.start)

    def at_scale(self, per_pixel: float) -> "_Axis":
        middle, reach = (self.low + self.high) / 2, per_pixel * abs(self.end - self.start) / 2
        return _Axis(middle - reach, middle + reach, self.start, self.end)

    def ticks(self, most: int, whole: bool) -> list[float]:
        rough = max((self.high - self.low) / most, whole)
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
        return [step * i for i in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)]


def _axes(plot: Plot) -> tuple[_Axis, _Axis]:
    xs = [x for line in plot.series for x in line.x]
    ys = [y for line in plot.series for y in line.y]
    bars = any(line.style == "bars" for line in plot.series)
    x_pad = 0.7 * _bar_pitch(plot) if bars else 0.03 * (max(xs) - min(xs)) or 1.0
    y_pad = 0.06 * (max(ys) - min(ys) or abs(max(ys))) or 1.0
    across = _Axis(min(xs) - x_pad, max(xs) + x_pad, _LEFT, _RIGHT)
    up = _Axis(min(0, *ys) if bars else min(ys) - y_pad, max(ys) + y_pad, _BOTTOM, _TOP)
    if plot.equal_axes:
        scale = max(across.per_pixel, up.per_pixel)
        return across.at_scale(scale), up.at_scale(scale)
    return across, up


def _bar_pitch(plot: Plot) -> float:
    places = next(line.x for line in plot.series if line.style == "bars")
    return places[1] - places[0] if len(places) > 1 else 1.0


def _text(x: float, y: float, words: str, anchor: str = "middle", extra: str = "") -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}" {extra}>{escape(words)}</text>'


def _shapes(plot: Plot) -> Iterator[str]:
    across, up = _axes(plot)
    yield _text(_LEFT, 20, plot.title, "start", 'font-size="13" font-weight="bold" fill="#222"')
    yield _text((_LEFT + _RIGHT) / 2, _HEIGHT - 8, plot.x_label)
    yield _text(-(_TOP + _BOTTOM) / 2, 16, plot.y_label, extra='transform="rotate(-90)"')
    for tick in up.ticks(6, all(y.is_integer() for line in plot.series for y in line.y)):
        yield f'<path d="M{_LEFT} {up(tick)}H{_RIGHT}" stroke="#e6e6e6"/>'
        yield _text(_LEFT - 6, up(tick) + 4, f"{tick:g}", "end")
    for tick in across.ticks(16, all(x.is_integer() for line in plot.series for x in line.x)):
        yield _text(across(tick), _BOTTOM + 16, f"{tick:g}")
    yield f'<path d="M{_LEFT} {_TOP}V{_BOTTOM}H{_RIGHT}" stroke="#888" fill="none"/>'
    legend_at = _LEFT
    for index, line in enumerate(plot.series):
        colour = _COLOURS[index % len(_COLOURS)]
        points = [(across(x), up(y)) for x, y in zip(line.x, line.y, strict=True)]
        if line.style == "bars":
            width = 0.75 * _bar_pitch(plot) / across.per_pixel
            path, pen = "".join(f"M{x} {up(0)}V{y}" for x, y in points), f'stroke-width="{width:.1f}"'
        elif line.style == "points":
            path = "".join(f"M{x} {y}h.01" for x, y in points)
            pen = 'stroke-width="6" stroke-linecap="round" opacity=".7"'
        else:
            path = "M" + "L".join(f"{x} {y}" for x, y in points)
            pen = 'stroke-width="2"' + ' stroke-dasharray="5 4"' * (line.style == "dashed")
        yield f'<path d="{path}" stroke="{colour}" fill="none" {pen}/>'
        if line.label:
            yield f'<rect x="{legend_at}" y="31" width="10" height="10" fill="{colour}"/>'
            yield _text(legend_at + 15, 40, line.label, "start")
            legend_at += 32 + round(6.5 * len(line.label))


def scree_plot(eigenvalues: ArrayLike, title: str = "Your spectrum, sorted") -> Plot:
    heights = np.sort(np.asarray(eigenvalues, dtype=float))[::-1]
    return Plot(title, "component", "variance", (series("", "bars", heights),))
