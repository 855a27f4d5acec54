"""The speed page's chart: a bar for each ratio, on a logarithmic axis."""

import math

WIDTH, LEFT, RIGHT, TOP, ROW = 760, 230, 50, 50, 17
AHEAD, BEHIND = "#2a6fb0", "#c8502d"


def ratio_chart(ratios: dict[str, float]) -> str:
    least = min(0, math.floor(math.log2(min(ratios.values()))))
    most = max(1, math.ceil(math.log2(max(ratios.values()))))
    bottom = TOP + ROW * len(ratios)

    def x_of(ratio: float) -> float:
        return round(LEFT + (WIDTH - LEFT - RIGHT) * (math.log2(ratio) - least) / (most - least), 1)

    def text(x: float, y: float, anchor: str, words: str) -> str:
        return f'<text x="{x:g}" y="{y}" text-anchor="{anchor}">{words}</text>'

    shapes = [
        '<rect width="100%" height="100%" fill="white"/>',
        text(LEFT, 18, "start", "The fastest peer's time over Variate's, by program and size"),
    ]
    for tick in (2.0**power for power in range(least, most + 1)):
        shapes.append(f'<path d="M{x_of(tick)} {TOP - 4}V{bottom}" stroke="{"#333" if tick == 1 else "#ddd"}"/>')
        shapes.append(text(x_of(tick), TOP - 10, "middle", f"{tick:g}×"))
    for row, name in enumerate(sorted(ratios, key=ratios.__getitem__, reverse=True)):
        ratio, y = ratios[name], TOP + ROW * row
        colour = AHEAD if ratio >= 1 else BEHIND
        shapes.append(f'<path d="M{x_of(1)} {y + 8}H{x_of(ratio)}" stroke="{colour}" stroke-width="11"/>')
        shapes.append(text(LEFT - 8, y + 12, "end", name))
        shapes.append(text(x_of(max(ratio, 1)) + 5, y + 12, "start", f"{ratio:.1f}×"))
    size = f'viewBox="0 0 {WIDTH} {bottom + 10}" width="{WIDTH}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    return "\n".join([opening, *shapes, "</svg>\n"])
