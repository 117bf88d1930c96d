"""The simulator and the exact law, against one simulation done with NumPy masks."""

import hashtag_lib as hl
from hashtag_lib.models import experiments

from .harness import Row, baseline_simulation, best_of


def rows():
    baseline = "baseline simulation", baseline_simulation()
    kept = hl.load("weibo-like").persistent()
    model = hl.GrowthModel.fit(kept)
    yield Row("Simulate 5,805 series × 200,000 steps", best_of(model.simulate, 5), *baseline, 75)
    large = best_of(lambda: model.simulate(58_050), 1)
    yield Row("Simulate 58,050 series × 200,000 steps", large)

    def table2():
        return experiments.by_partition(kept, experiments.divisions(kept))

    searches = [len(model.rebirth.distances) for model in table2().models.values()]
    work = f"Table 2: {len(searches)} divisions, {max(searches)} values of λ in each search"
    yield Row(work, best_of(table2), *baseline, 100)
