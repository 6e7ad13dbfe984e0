"""Writes the invented data of this example. The paper's own readings and losses are not available.

Storms drive the wind, and the wind drives waves and currents. A month's loss grows with its storms and with the sea's
rise, and is then blurred. As in the paper, 80 months from April to November have a loss; the last year has none.
"""

from pathlib import Path

import numpy as np

rng = np.random.default_rng(0)
readings, losses = ["date,wind,wave,flow,rise,temperature"], ["month,loss"]
for year in range(2009, 2020):
    for month in range(4, 12):
        summer = np.cos((month - 8) * np.pi / 6)
        storms, swell = 0.3 * summer + rng.uniform(0.3, 1.7), rng.uniform(0.0, 0.25)
        wind = rng.normal(7 + 5 * storms, 2, 10).clip(0)
        wave = rng.normal(0.22 * wind, 0.4).clip(0)
        flow = rng.normal(0.3 + 0.03 * wind, 0.15).clip(0)
        rise, temperature = rng.normal(swell, 0.05, 10), rng.normal(20 + 7 * summer, 1, 10)
        for day, row in zip(range(1, 30, 3), zip(wind, wave, flow, rise, temperature, strict=True), strict=True):
            readings.append("{}-{:02}-{:02},{:.1f},{:.1f},{:.2f},{:.2f},{:.1f}".format(year, month, day, *row))
        if year < 2019:
            losses.append(f"{year}-{month:02},{max(0, rng.normal(40 * storms + 160 * swell, 5)):.1f}")

for name, lines in (("readings", readings), ("losses", losses)):
    Path(__file__).with_name(f"invented-{name}.csv").write_text("\n".join(lines) + "\n")
