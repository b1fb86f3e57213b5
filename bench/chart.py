"""Draws each kind of work's speed relative to stock, as bars on a log scale."""

import math
from collections.abc import Iterable
from html import escape

from bench.measure import NO_SPIN, OURS, TIME, Result, by_suite, ratios_by_kind
from bench.report import number

WIDTH, LEFT, RIGHT, TOP = 760, 220, 700, 56
LINE, BAR = 28, 10
SERIES = {OURS: ("default", "#1f6feb"), NO_SPIN: ("UVITE_SPIN=0", "#e08a1e")}


def text(x: float, y: float, content: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{escape(content)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    size = f'width="{width:.1f}" height="{height:.0f}"'
    return f'<rect x="{x:.1f}" y="{y:.0f}" {size} fill="{colour}"/>'


def draw(results: Iterable[Result]) -> str:
    suites = {
        suite: {side: ratios_by_kind(members, side, TIME) for side in SERIES}
        for suite, members in by_suite(results).items()
    }
    powers = [
        math.log2(ratio)
        for sides in suites.values()
        for kinds in sides.values()
        for ratio in kinds.values()
    ]
    least, most = math.floor(min([0, *powers])), math.ceil(max([1, *powers]))

    def x_of(ratio: float) -> float:
        return LEFT + (RIGHT - LEFT) * (math.log2(ratio) - least) / (most - least)

    bars = []
    y = TOP
    for suite, sides in suites.items():
        bars.append(text(10, y + 14, suite, 'font-weight="bold"'))
        y += LINE
        for kind in sides[OURS]:
            bars.append(text(LEFT - 10, y + 14, kind, 'text-anchor="end"'))
            for place, (side, (_, colour)) in enumerate(SERIES.items()):
                ratio, top = sides[side][kind], y + place * (BAR + 1)
                start, end = sorted((x_of(1), x_of(ratio)))
                bars.append(box(start, top, end - start, BAR, colour))
                bars.append(text(end + 4, top + 9, number(ratio), 'font-size="10"'))
            y += LINE

    frame = [box(0, 0, WIDTH, y + 10, "#ffffff")]
    frame.append(text(10, 22, "Times as fast as libuv 1.52.1", 'font-weight="bold"'))
    for place, (label, colour) in enumerate(SERIES.values()):
        frame.append(box(460 + place * 100, 13, BAR, BAR, colour))
        frame.append(text(475 + place * 100, 22, label))
    for power in range(least, most + 1):
        x = x_of(2**power)
        frame.append(box(x, TOP, 1, y - TOP, "#dddddd" if power else "#555555"))
        frame.append(text(x, TOP - 6, f"{2**power:g}x", 'text-anchor="middle"'))
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y + 10}" '
        'font-family="sans-serif" font-size="12" fill="#222222">'
    )
    return "\n".join([opening, *frame, *bars, "</svg>\n"])
