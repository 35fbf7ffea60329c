"""The measurements of one suite as Markdown."""

from statistics import geometric_mean, median


def _speedup(points, over, under):
    ratios = [point["us"][over] / point["us"][under] for point in points]
    return f"{geometric_mean(ratios):.2f}x (least {min(ratios):.2f}x)"


def _row(*cells):
    return f"| {' | '.join(map(str, cells))} |"


def markdown(points, ratios):
    names = list(points[0]["us"])
    heads = ["N x K", "M", *names, *(f"{over} / {under}" for over, under in ratios)]
    lines = [_row(*heads), _row(*["---:"] * len(heads))]
    for point in points:
        us = point["us"]
        cells = [
            *(f"{us[name]:.1f}" for name in names),
            *(f"{us[over] / us[under]:.2f}" for over, under in ratios),
        ]
        lines.append(_row(f"{point['n']} x {point['k']}", point["m"], *cells))
    few, many = [p for p in points if p["m"] <= 64], [p for p in points if p["m"] > 64]
    errors = ", ".join(f"{name} {max(point['nmse'][name] for point in points):.1e}" for name in names)
    repacks = [point["repack_us"] for point in points]
    return "\n".join(
        [
            *lines,
            "",
            *(
                f"- {' / '.join(pair)}: {_speedup(points, *pair)}; "
                f"M <= 64: {_speedup(few, *pair)}; M > 64: {_speedup(many, *pair)}"
                for pair in ratios
            ),
            f"- Largest NMSE: {errors}",
            f"- One repack: {min(repacks):.0f} to {max(repacks):.0f} us",
            f"- Host time of the Python call: {median(point['python_us'] for point in points):.1f} us",
        ]
    )
