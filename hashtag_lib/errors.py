"""The one error that users are meant to see."""


class InputError(ValueError):
    """The data or a parameter cannot be used. The message names the cause and the remedy.

    >>> import hashtag_lib as hl
    >>> hl.load("weibo-like", perod="week")  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    hashtag_lib.errors.InputError: ...'perod'...period...
    """

    def _render_traceback_(self) -> list[str]:
        # IPython shows these lines in place of a traceback.
        return [str(self)]
