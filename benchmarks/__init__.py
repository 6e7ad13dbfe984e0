"""Timings beside other tools, as ratios measured in one run. `python -m benchmarks NAME...` runs some of them."""
