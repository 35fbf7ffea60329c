"""The measurements of one suite as Markdown."""

from statistics import geometric_mean, median

_COLUMNS = ("ours f32", "ggml", "ours bf16", "humming", "cublas")


def _speedup(points, peer, ours):
    ratios = [point["us"][peer] / point["us"][ours] for point in points]
    return f"{geometric_mean(ratios):.2f}x (least {min(ratios):.2f}x)"


def _row(*cells):
    return f"| {' | '.join(map(str, cells))} |"


def markdown(points):
    lines = [_row("N x K", "M", *_COLUMNS, "ggml / ours", "humming / ours"), _row(*["---:"] * 9)]
    for point in points:
        us = point["us"]
        ratios = (us["ggml"] / us["ours f32"], us["humming"] / us["ours bf16"])
        times = (f"{us[name]:.1f}" for name in _COLUMNS)
        lines.append(_row(f"{point['n']} x {point['k']}", point["m"], *times, *(f"{r:.2f}" for r in ratios)))
    few, many = [p for p in points if p["m"] <= 64], [p for p in points if p["m"] > 64]
    errors = ", ".join(f"{name} {max(point['nmse'][name] for point in points):.1e}" for name in _COLUMNS)
    repacks = [point["repack_us"] for point in points]
    return "\n".join(
        [
            *lines,
            "",
            f"- Against ggml: {_speedup(points, 'ggml', 'ours f32')}",
            f"- Against Humming, M <= 64: {_speedup(few, 'humming', 'ours bf16')}",
            f"- Against Humming, M > 64: {_speedup(many, 'humming', 'ours bf16')}",
            f"- Largest NMSE: {errors}",
            f"- One repack: {min(repacks):.0f} to {max(repacks):.0f} us",
            f"- Host time of the Python call: {median(point['python_us'] for point in points):.1f} us",
        ]
    )
