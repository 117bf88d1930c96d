"""How far a number can be trusted."""

from enum import StrEnum


class Status(StrEnum):
    """The standing of an estimate. Each member is also the text that tables and files show.

    >>> Status.OK == "ok", Status.TOO_FEW_SERIES.reliable
    (True, False)
    """

    OK = "ok"
    THESE_PERIODS = "for these periods only"

    # There is a value, but no conclusion should rest on it.
    TOO_FEW_SERIES = "unreliable: too few series"
    TOO_FEW_POINTS = "unreliable: too few points"
    TOO_MANY_TIES = "unreliable: too many ties"
    CUT_BY_FLOOR = "unreliable: cut off by the floor"
    COUNTING_NOISE = "unreliable: counting noise differs"
    UNEQUAL_PERIODS = "unreliable: the periods differ in length"
    TOO_SLOW = "unreliable: sizes move too slowly to solve exactly"
    PARTS_UNCLEAR = "unreliable: the parts cannot be told apart"

    # There is no value.
    NOT_COUNTS = "not counts"
    NOTHING_PASSES = "nothing clearly passes"
    NO_OBSERVATIONS = "no observations"
    NO_ESTIMATE = "no finite estimate"
    TOO_FEW_RATES = "too few growth rates"
    TOO_FEW_PERIODS = "too few periods"
    NO_TAIL = "no tail: the outermost rates are all equal"
    NO_SLOPE = "too short a curve for a slope"
    NO_ROOT = "no root: the rates do not both rise and fall"
    NO_POSITIVE_ROOT = "no positive root"
    NO_STATIONARY_LAW = "no stationary law"

    @property
    def reliable(self) -> bool:
        """Whether there is a value on which a conclusion may rest."""
        return self in (Status.OK, Status.THESE_PERIODS)
