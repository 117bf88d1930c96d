"""Series that are totals of other series. Left in, they would pass for the tail."""

import re
from itertools import compress

import numpy as np
import pandas as pd

from ..._arrays import Flags, Floats
from ..._grain import grain_of
from ...errors import InputError
from ...reading import listed

TOTAL = (
    r"(?i)((grand |overall )?totals?|sum|all|overall|world|wld|owid_wrl|(ins)?gesamt|summe"
    r"|gesamt(ergebnis|summe)|total général|total general|totale|totaal|somme|合计|总计|总和|合計"
    r"|總計|全国|世界|monde|mundo|welt)( ?\(.*\))?[ :：*]*"
)
# Groups of countries, as the World Bank, Our World in Data and Eurostat name them.
_BLOCS = (
    r".*\b(High|Low|[Mm]iddle)[- ]income\b.*|.*\b(IDA|IBRD|OECD)\b.*|Euro area.*"
    r"|.* \((UN|WB|WHO|FAO|ILO|EI|EIA|BP|GCP|Ember|Shift|Maddison)\)|.* \(?excl[.u].*"
    r"|(.*,)?(EU|EA|EEA)\d\d(_\d{4})?"
)
_REGIONS = (
    r"(Arab )?World.*|Africa( [EW]\w+ and \w+)?|Asia|Europe|Oceania|Americas"
    r"|(North|South|Central) America"
    r"|(East|South) Asia\b.*|(Central )?Europe (&|and) .*|Latin America.*|Middle East.*"
    r"|Sub-Saharan Africa.*|European Union.*|.*[Ss]mall (states|island).*|.*demographic dividend"
    r"|(Least|Less|More|Land-locked) develop.*|Fragile and conflict.*|Heavily indebted.*"
    r"|G7|G20|OPEC|ASEAN|(.*,)?(EU|EA|EFTA|EEA\w+|DE_TOT|FX)"
)
_GROUPS = f"{_BLOCS}|{_REGIONS}"
_EUROSTAT_WHOLE = r"(.*,)?EU\d\d_\d{4}|European Union - .*"
_WORLD_BANK_CODES = """AFE AFW ARB CEB CSS EAP EAR EAS ECA ECS EMU EUU FCS HIC HPC IBD IBT IDA IDB
    IDX INX LAC LCN LDC LIC LMC LMY LTE MEA MIC MNA NAC OED OSS PRE PSS PST SAS SSA SSF SST TEA TEC
    TLA TMN TSA TSS UMC WLD"""
ROUNDING = 0.02  # by which a total may differ from the sum of its parts
MANY_SERIES = 10  # of which none is likely to outweigh all the others
SEARCHED = 30  # the largest series, among which every subset is tried
MOST_COUNTRIES = 5000
MOST_TIES = 50_000  # subsets with the right sum, beyond which a match says nothing
SPARE_BITS = 10  # by which a match must beat chance: one in a thousand
LARGEST = 200  # series that may be subtotals
MOST_CELLS = 500_000  # for which subtotals are sought


def find_totals(cells: pd.DataFrame, given: tuple[str, ...] | None, margins: set[str]) -> list[str]:
    """The series to leave out of distinct `cells` (tag, period, size), which their names show.

    Any that only its sizes show is refused. `given` is the option `totals`, and `margins` are the
    names that stand in place of a period too.
    """
    names = cells["tag"].cat.categories
    if unknown := [name for name in given or () if name not in names]:
        raise InputError(f"totals names {listed(map(repr, unknown))}, but no series is so called.")
    if given == () or len(names) < 3:
        return list(given or ())
    table = _Sizes(cells)
    known = list(given or _groups_of_countries(names) or names.intersection(list(margins)))
    known += [] if given else table.named_totals(known)
    found = known + ([] if given else table.named_wholes(known))
    found += table.layers(found)
    if table.exceed_their_total(found):
        raise InputError(
            f"The table seems to mix totals with their parts: {table.ranked[0]!r} is less than the "
            f"others' sum. The largest are {listed(map(repr, table.ranked[:SEARCHED]), SEARCHED)}. "
            'Keep one level, as with where={"level": "country"}, or list every total and group in '
            "the option totals. If there is none, set totals=[]."
        )
    found += table.subtotals(found) or table.unexplained(found)
    if suspects := [name for name in found if name not in known]:
        raise InputError(
            f"The table seems to mix totals with their parts: {listed(map(repr, suspects), 12)}. "
            'Keep one level, as with where={"level": "country"}, or name every total, as in '
            f"totals={[*dict.fromkeys(found)]!r}. If there is none, set totals=[]."
        )
    return known


def _groups_of_countries(names: pd.Index) -> list[str]:
    """Africa may be a hashtag, so it is a group only beside a name such as Low income."""
    if len(names) > MOST_COUNTRIES:
        return []
    names = names.astype(object)  # Arrow would compile these long patterns at every call
    groups = names[names.str.fullmatch(_GROUPS) | names.isin(_WORLD_BANK_CODES.split())]
    marks = groups.str.fullmatch(_BLOCS) & groups.str.contains("[ ,_]") | groups.isin(
        ["WLD", "HIC"]
    )
    of_countries = marks.sum() > 1 or groups.str.fullmatch(_EUROSTAT_WHOLE).any()
    return list(groups) if of_countries and len(groups) < len(names) else []


class _Sizes:
    """The sizes by period of any series, or of all but some."""

    def __init__(self, cells: pd.DataFrame) -> None:
        self.names = cells["tag"].cat.categories  # in the order written
        self.series, self.sizes = cells["tag"].cat.codes.to_numpy(), cells["size"].to_numpy()
        self.period, periods = pd.factorize(cells["period"], sort=True)
        self.volume = np.bincount(self.period, self.sizes, len(periods)).astype(float)
        order = np.argsort(-np.bincount(self.series, self.sizes), kind="stable")
        self.ranked = self.names[order[: SEARCHED + MOST_COUNTRIES]]
        self.top = self.of(self.ranked[:SEARCHED])
        self.tolerance = 5 * _last_digit(self.top)

    def of(self, names: pd.Index | list[str]) -> Floats:
        """A row for each of `names`."""
        at = np.flatnonzero(self.names.isin(names))
        row = np.full(len(self.names), -1)
        row[at] = pd.Index(names).get_indexer(self.names[at])
        chosen = (row >= 0)[self.series]
        matrix = np.zeros((len(names), len(self.volume)))
        matrix[row[self.series[chosen]], self.period[chosen]] = self.sizes[chosen]
        return matrix

    def without(self, names: list[str]) -> Floats:
        return self.volume - self.of(names).sum(axis=0) if names else self.volume

    def named_totals(self, found: list[str]) -> list[str]:
        """Each series with a name like Total that is about the others' sum."""
        named = [name for name in self.names[self.names.str.fullmatch(TOTAL)] if name not in found]
        if not named or len(self.names) - len(named) - len(found) < 2:
            return []
        others, everything = self.without(found + named), self.without(found)
        # Another such name may be a second total, or a real series.
        return [
            name
            for name, own in zip(named, self.of(named), strict=True)
            if any(_about(own[own > 0], sums[own > 0]) for sums in (others, everything - own))
        ]

    def named_wholes(self, found: list[str]) -> list[str]:
        """Groups of countries that lead or are half of all, or a Total above the others' sum."""
        largest, left = self.ranked[0], self.ranked.difference(found, sort=False)
        groups = [name for name in left[:MOST_COUNTRIES] if re.fullmatch(_GROUPS, name)]
        half = _about(self.without(found), 2 * self.without(found + groups))
        if 0 < len(groups) < len(left) and (half or re.fullmatch(f"World|{_BLOCS}", largest)):
            return groups
        # The total of a top list also covers what the list leaves out.
        named = largest in left and re.fullmatch(TOTAL, largest) and len(left) > MANY_SERIES
        above = named and np.all(self.top[0] >= self.without([*found, largest]))
        return [largest] if above else []

    def layers(self, found: list[str]) -> list[str]:
        """Sets of series that each add up to the whole, as regions do, and leave its parts over.

        The whole is the largest series, or a half or a third of all that is left.
        """
        names, sizes = self._largest(found)
        left = self.without(found)
        largest = self.top[0]
        bits = self._bits(sizes) + self._bits_of_level(sizes)
        for whole in (largest, left / 2, left / 3):
            totals: list[str] = []
            for subset in self._subsets(sizes, whole, bits):
                layer = list(compress(names, subset))
                fewer = 2 * len(layer) < len(self.names) - len(found) - len(totals)
                if fewer and not set(layer) & set(totals):
                    totals += layer
                    trivial = whole is largest and len(totals) == 1
                    if _about(self.without(found + totals), whole) and not trivial:
                        return totals
        return []

    def subtotals(self, found: list[str]) -> list[str]:
        """Each large series that is the sum of a run of those written just after or before it."""
        if len(self.names) * len(self.volume) > MOST_CELLS:
            return []
        names = self.names[~self.names.isin(found)]
        sizes, surprise = self.of(names), {}
        for order in (slice(None), slice(None, None, -1)):
            rows = sizes[order]
            sums = rows.sum(axis=1)
            largest = np.argsort(-sums)[:LARGEST]
            ends = np.searchsorted(sums.cumsum(), (sums.cumsum() + sums * (1 - 1e-6))[largest])
            for at, end in zip(largest, ends.clip(max=len(rows) - 1), strict=True):
                error = np.abs(rows[at + 1 : end + 1].sum(axis=0) - rows[at]).max()
                if end > at + 1 and error <= self.tolerance:
                    run = rows[at : end + 1]
                    bits = self._bits(run) + self._bits_of_level(run) - np.log2(4 * LARGEST)
                    surprise[names[order][at]] = max(0, bits)
        # Small counties say little one state at a time, and much over fifty.
        return list(surprise) if sum(surprise.values()) > SPARE_BITS else []

    def exceed_their_total(self, found: list[str]) -> bool:
        """Whether the others outweigh a series such as World, as they do with groups among them."""
        largest, whole = self.ranked[0], self.top[0]
        rest = self.without([*dict.fromkeys([*found, largest])])
        many = len(self.names) - len(found) > MANY_SERIES
        named = re.fullmatch(TOTAL, largest) and np.all(whole >= self.top.max(axis=0))
        # Each further level adds the whole once more.
        levels = found == [largest] and _about(rest, round(rest.sum() / whole.sum()) * whole)
        return bool(many and (named or levels) and np.all(rest > (1 + ROUNDING) * whole))

    def unexplained(self, found: list[str]) -> list[str]:
        """Large series that are sums of some others, or about the sum of all."""
        names, sizes = self._largest(found)
        sums = []
        for at in range(min(5, len(names) - 2)):
            smaller = sizes[at + 1 :]
            subsets = self._subsets(smaller, sizes[at], self._bits(smaller))
            if any(subset.sum() > 1 for subset in subsets):
                sums.append(names[at])
        largest = self.ranked[0]
        if sums or largest in found or len(self.names) - len(found) <= MANY_SERIES:
            return sums
        return [largest] if _about(self.without([*found, largest]), self.top[0]) else []

    def _largest(self, found: list[str]) -> tuple[list[str], Floats]:
        names = [name for name in self.ranked[: SEARCHED + len(found)] if name not in found]
        return names[:SEARCHED], self.of(names[:SEARCHED]) if found else self.top

    def _bits(self, sizes: Floats) -> float:
        """How unlikely sums are to match by chance: the binary digits in a series' own changes."""
        volume = sizes.sum(axis=0)
        changes = np.abs(np.diff(sizes / volume.clip(self.tolerance), axis=1)) * volume[1:]
        return float(np.median(np.log2(np.maximum(1, changes / self.tolerance)).sum(axis=1)))

    def _bits_of_level(self, sizes: Floats) -> float:
        """The digits in a series' usual size, which are all that a single period has."""
        return float(np.log2(max(1, np.median(sizes) / self.tolerance)))

    def _subsets(self, sizes: Floats, whole: Floats, bits: float) -> list[Flags]:
        """The subsets of rows that add up to `whole` in every period, the smallest first.

        Only so many rows are tried that a chance match stays below one in a thousand. The sums of
        one half's subsets are looked up among the other's (Horowitz and Sahni's method).
        """
        slack = self.tolerance * np.sqrt(len(whole))  # in a sum over all periods
        reach = min(bits - SPARE_BITS, np.log2(1 + whole.sum() / slack) + 8)
        sizes = sizes[: max(0, int(reach))]
        first, second = np.array_split(sizes.sum(axis=1), 2)
        lacking, offered = whole.sum() - _subset_sums(first), _subset_sums(second)
        order = np.argsort(offered)
        low, high = np.searchsorted(offered[order], [lacking - slack, lacking + slack])
        if np.sum(high - low) > MOST_TIES:
            return []
        pairs = [(i, j) for i in np.flatnonzero(high > low) for j in order[low[i] : high[i]]]
        codes = np.array([i + (j << len(first)) for i, j in pairs], np.int64)
        subsets = (codes[:, None] >> np.arange(len(sizes)) & 1).astype(bool)
        some = slice(-50, None)  # periods, which are plenty
        errors = np.abs(subsets @ sizes[:, some] - whole[some]).max(axis=1)
        return sorted(subsets[errors <= self.tolerance], key=np.sum)


def _subset_sums(values: Floats) -> Floats:
    """Entry i is the sum of the values whose bits are set in i."""
    sums = np.zeros(1)
    for value in values:
        sums = np.concatenate([sums, sums + value])
    return sums


def _last_digit(sizes: Floats) -> float:
    """The unit to which sizes seem to be rounded."""
    for decimals in range(4):
        if np.allclose(sizes, sizes.round(decimals), rtol=1e-13, atol=0):
            return max(10.0**-decimals, grain_of(sizes[sizes > 0]))
    return 1e-8 * sizes.max()


def _about(sizes: Floats, others: Floats) -> bool:
    return bool(np.all(np.abs(sizes - others) <= ROUNDING * others))
