"""The simulator and the exact law, against one simulation done with NumPy masks."""

import hashtag_lib as hl
from hashtag_lib.findings.simulation import variants_table

from .harness import Row, baseline_simulation, best_of


def rows():
    baseline = "baseline simulation", baseline_simulation()
    kept = hl.load("weibo-like").persistent()
    model = hl.GrowthModel.fit(kept)
    yield Row("Simulate 5,805 series × 200,000 steps", best_of(model.simulate, 5), *baseline, 75)
    large = best_of(lambda: model.simulate(58_050), 1)
    yield Row("Simulate 58,050 series × 200,000 steps", large)

    def table2():
        models = {k: hl.GrowthModel.fit(kept, hl.PAPER_EDGES[:k]) for k in range(1, 8)}
        return variants_table(models, kept, "division")

    work = f"Table 2: seven divisions, {len(model.rebirth.distances)} values of λ in each search"
    yield Row(work, best_of(table2), *baseline, 100)
