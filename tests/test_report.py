"""The report's page, the terminal's answer, methods.md, and tables and figures for a journal."""

import io
import re
import shutil
import subprocess
from dataclasses import asdict, replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

import hashtag_lib as hl
from hashtag_lib.panel import Source
from hashtag_lib.plots import column, style
from hashtag_lib.study.latex import latex_bytes
from hashtag_lib.study.parameters import Parameters
from hashtag_lib.study.report import report
from hashtag_lib.study.results import Outcome, Results, Section
from hashtag_lib.study.tables import Grid, table_views

TAGS = ["50%_off", "$x^$", r"\input", "[a]&#{b}~", "<script>", "café", "东京", "W" * 70]
WIDE = pd.DataFrame(
    {f"A long heading {k}": np.linspace(-1, 12345, len(TAGS)) for k in range(6)}
    | {"Status": "unreliable: too few series"},
    pd.Index(TAGS, name="Series"),
)


def finding(topic, evidence=(), caution="", **numbers):
    found = hl.Finding(
        f"{topic}?", f"Claim on {topic}.", "no", "Tested.", caution, {}, evidence, topic
    )
    return asdict(found) | {"kind": "finding", "text": found.text, "numbers": numbers}


def figure(name, text):
    return {"kind": "figure", "name": name, "text": text, "width": 800}


@pytest.fixture(scope="module")
def results():
    plt.imsave(image := io.BytesIO(), np.eye(3), format="png")
    images = {f"figures/{name}.png": image.getvalue() for name in ("volume", "curve")}
    table = {"kind": "table", "name": "wide", "text": "Roots of Eq. 14."}
    table["html"] = table_views(WIDE, 2)["text/html"]
    tail = {
        "tail_exponent": {"value": 1.234, "low": 1.011, "high": 1.457, "n": 4321, "status": "ok"},
        "tail_start": {"value": 793.0},
        "power_law_p": {"value": 0.004},
    }
    records = {
        "01_data": [finding("data", ("volume",)), figure("volume", "Volume.")],
        "03_tail": [
            finding("tail", ("curve", "wide"), "Only an average slope.", **tail),
            figure("curve", "Fig. 2 of the paper. The curve."),
            table,
        ],
        "04_growth": [finding("growth")],
        "07_model": [finding("model")],
    }
    sections = [Section(k, k, Outcome("done", "", v, images), {}) for k, v in records.items()]
    source = Source(title="<script>*" + "W" * 70)
    window = hl.Panel.from_matrix([[3, 4], [5, 6]], floor=3, source=source)
    return Results(window, asdict(Parameters()), {"hashtag-study": "9.9"}, sections)


@pytest.mark.parametrize(("verdict", "warned"), [("partly", True), ("no", False)])
def test_a_model_that_holds_in_part_is_shown_with_its_failed_long_run(results, verdict, warned):
    skipped = {"kind": "skipped", "text": "No search."}
    records = [finding("fit"), finding("model") | {"verdict": verdict}, skipped]
    last = Section("07_model", "", Outcome("done", "", records, {}), {})
    answer = "\n".join(report(replace(results, sections=[*results.sections[:-1], last]))[1])
    assert ("The long run: Claim on fit." in answer) == warned
    assert "No search." not in answer
    alone = "\n".join(report(replace(results, sections=[last]))[1])
    assert "No search." in alone


def test_the_first_screen_and_the_terminal_give_the_same_answer_with_its_caution(results):
    files, lines = report(results)
    first_screen = files["report.html"].decode().split("<main>")[0]
    for text in ["Claim on data.", "Claim on tail.", "Claim on model.", "Only an average slope."]:
        assert text in first_screen and text in "\n".join(lines)
    assert "Claim on growth." not in first_screen + "\n".join(lines)
    assert "Figure 1 (after the paper's Fig. 2)" in first_screen


def test_a_notebook_run_by_itself_prints_its_headline(results):
    sections = [replace(part, kept=part.name != "04_growth") for part in results.sections]
    assert "  Claim on growth. Tested." in report(replace(results, sections=sections))[1]


def test_findings_and_evidence_link_both_ways_and_terms_are_defined_once(results):
    page = report(results)[0]["report.html"].decode()
    links, targets = re.findall(r'href="#([^"]*)"', page), re.findall(r' id="([^"]*)"', page)
    assert {"figure-1", "figure-2", "table-1", "03_tail-1"} <= set(links) <= set(targets)
    assert re.findall(r'<figure id="figure-(\d)', page) == ["1", "2"]
    assert page.count("⟨b^α⟩ = 1") == 1
    assert "<script>" not in page


def test_methods_hold_the_runs_numbers_and_no_step_that_was_not_run(results):
    text = report(results)[0]["methods.md"].decode()
    assert "4,321 sizes of 793 or more" in text
    assert "α = 1.23 (95% interval 1.01 to 1.46)" in text
    assert "rejected the power law (p = 0.004)" in text
    assert r"\<script\>\*" in text
    assert "growth rates" not in text


def test_numbers_have_sensible_digits_and_no_p_is_zero():
    table = pd.DataFrame({"x": [1234.567, 0.126], "p": [1e-5, 0.004], "n": [1996, 25000]})
    assert Grid.of(table, 2).rows == [["1,235", "< 0.001", "1,996"], ["0.13", "0.004", "25,000"]]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
@pytest.mark.parametrize("width", [390, 1440])
def test_the_page_fits_its_window(results, tmp_path, width):
    from playwright.sync_api import sync_playwright

    (tmp_path / "report.html").write_bytes(report(results)[0]["report.html"])
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": width, "height": 800})
        page.goto((tmp_path / "report.html").as_uri())
        page.click("a[href='#table-1']")
        assert page.locator("#table-1").is_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize("synthetic", [False, True])
@pytest.mark.parametrize("shape", [(1, 1), (1, 3), (3, 3)])
def test_a_figure_for_a_column_is_legible_and_bears_no_name(shape, synthetic):
    drawn = style.finish(style.canvas(*shape), None)
    column.fit(drawn, 89, Source(title="my data", synthetic=synthetic))
    style.render(drawn, ["pdf"])
    assert drawn.get_figwidth() == pytest.approx(89 / 25.4)
    assert drawn.get_suptitle() == ("synthetic" if synthetic else "")
    assert min(text.get_fontsize() for text in drawn.findobj(Text)) >= 6
    assert min(ax.get_position().width for ax in drawn.axes) > 0.3


def has_latex():
    if not all(map(shutil.which, ["pdflatex", "kpsewhich", "pdftotext"])):
        return False
    return subprocess.run(["kpsewhich", "lmodern.sty"], capture_output=True).returncode == 0


@pytest.mark.skipif(not has_latex(), reason="needs pdflatex with lmodern, and pdftotext")
def test_tables_compile_in_two_columns_and_tags_stay_text(tmp_path):
    wide = WIDE.iloc[:-1]
    for name, table in {"narrow": wide.iloc[:, :1], "wide": wide}.items():
        (tmp_path / f"{name}.tex").write_bytes(latex_bytes(table, 2, name, "α ≥ 5% of #1"))
    (tmp_path / "paper.tex").write_text(
        r"\documentclass[twocolumn]{article}\usepackage[T1]{fontenc}\usepackage{lmodern}"
        r"\begin{document}Text.\input{narrow}\input{wide}\end{document}"
    )
    command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", "paper"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert "Overfull" not in (tmp_path / "paper.log").read_text("latin-1")
    text = subprocess.check_output(["pdftotext", "paper.pdf", "-"], cwd=tmp_path, text=True)
    for tag in [*TAGS[:6], "[U+4E1C][U+4EAC]"]:
        assert text.count(tag) == 2
