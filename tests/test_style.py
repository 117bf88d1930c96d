import warnings

import matplotlib.pyplot as plt
import pytest
from matplotlib import font_manager

from hashtag_lib.panel import Source
from hashtag_lib.plots import style
from tests.stand_ins import AWKWARD_TAGS


def drawn(names, title):
    """The labels and the key of a figure that draws with no glyph missing."""
    ax = style.canvas()
    labels = [style.legible(ax, name) for name in names]
    ax.set_yticks(range(len(names)), labels)
    figure = style.finish(ax, Source(title=title))
    with warnings.catch_warnings(action="error"):
        style.render(figure, ["png"])
    return labels, style.key(figure)


@pytest.fixture
def default_font_only(monkeypatch):
    fonts = [f for f in font_manager.fontManager.ttflist if f.name.startswith(("Deja", "Last"))]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", fonts)
    style._family_with.cache_clear()
    yield
    style._family_with.cache_clear()


def test_a_name_that_no_font_covers_is_numbered_and_named_in_the_key(default_font_only):
    labels, key = drawn([*AWKWARD_TAGS, "东京奥运会"], "微博")
    assert labels == ["<script>", "=1+1", "$x^$", "it's", "[1]", "007", "[1]"]
    assert key == "[1] is 东京奥运会. [2] is 微博."


def test_an_installed_font_draws_chinese():
    if not any("CJK" in font.name for font in font_manager.fontManager.ttflist):
        pytest.skip("needs a CJK font")
    assert drawn(AWKWARD_TAGS, "微博") == (AWKWARD_TAGS, "")


@pytest.mark.parametrize(
    ("low", "high", "labels"),
    [
        (400, 3000, ["500", "1,000", "2,000"]),
        (4e4, 3e5, ["5×10⁴", "10⁵", "2×10⁵"]),
        (0.7, 1.3, ["0.8", "1", "1.2"]),
        (1.3e9, 1.9e9, ["1.4×10⁹", "1.6×10⁹", "1.8×10⁹"]),
    ],
)
def test_an_axis_has_plain_values_or_powers_and_never_both(low, high, labels):
    ax = style.canvas()
    ax.set_xlim(low, high)
    ticks = style.log_axes(ax, "x").get_xticklabels()
    style.finish(ax, None)
    assert [t.get_text() for t in ticks if low < t.get_position()[0] < high] == labels


def test_drawing_leaves_the_users_settings_alone():
    @style.styled
    def plot():
        ax = style.canvas()
        ax.set_title(style.legible(ax, "东京 $x^$"))
        return style.label(ax, x="{Size} x(t)", y="Share of {series}")

    plt.close(plt.figure())  # Matplotlib picks its backend
    with plt.rc_context({"font.size": 20, "axes.spines.top": True}):
        before = dict(plt.rcParams)
        ax = style.reword(plot(), size="$ per $x^$", series="firms")
        style.render(style.finish(ax, Source(title="$x^$")), ["png", "pdf"])
        assert dict(plt.rcParams) == before
    assert not ax.spines.top.get_visible()
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("$ per $x^$ x(t)", "Share of firms")


def test_a_pdf_embeds_truetype_and_has_every_letter_in_any_face():
    def pdf():
        ax = style.canvas()
        ax.set(xlabel="α ≥ 10⁻²", ylabel="Zürich, Москва")
        ax.set_title("Bold", weight="bold")
        with warnings.catch_warnings(action="error"):  # a missing glyph warns
            return style.render(style.finish(ax, None), ["pdf"])["pdf"]

    first = pdf()
    assert b"DejaVuSans-Bold" in first
    assert b"/Type3" not in first
    assert pdf() == first


def test_logarithmic_axes_with_nothing_on_them_can_be_drawn():
    ax = style.canvas()
    ax.plot([5], [float("nan")])
    with warnings.catch_warnings(action="error"):
        assert style.render(style.finish(style.log_axes(ax), None), ["png"])
