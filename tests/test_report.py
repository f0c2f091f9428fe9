"""Reports in a real browser."""

import csv
import json
import random
import re
import statistics
from pathlib import Path
from xml.etree import ElementTree

import pytest
from rule_cases import CASES, EVIL, ROWS, case, package, program, thumbrule, write_csv

EXAMPLES = Path(__file__).parent.parent / "examples"
CANCER = [EXAMPLES / "breast_cancer.csv", "--target", "diagnosis"]
PENGUINS = [EXAMPLES / "penguins.csv", "--target", "species"]
SMALL = ["--max-conditions", "2"]
KINDS = {
    "rule": ["rules", *CANCER, *SMALL, "--shuffles", "5", "--compare", "mean_radius > 15"],
    "classes": ["rules", *PENGUINS, *SMALL],
    "untested": ["rules", *CANCER, *SMALL, "--folds", "0"],
    "cost": ["rules", *CANCER, *SMALL, "--metric", "cost:fp=1,fn=5"],
    "tiers": ["score", *CANCER, "--plain", "--min-sensitivity=0.99", "--min-specificity=0.99"],
    "evaluate": ["evaluate", *CANCER, "--rule", "mean_radius > 15 or worst_texture > 35"],
    "score": ["score", *CANCER, "--items", "3", "--by", "mean_radius"],
    "patterns": ["patterns", *PENGUINS],
    "stream": ["patterns", PENGUINS[0], "--stream"],
    "no target": ["patterns", PENGUINS[0]],
    "select": ["select", *PENGUINS, "--orders", "5"],
    "discover": ["discover", *CANCER, *SMALL, "--orders", "5", "--resamples", "2"],
}

# Enters each row. A label is chosen as a person would: in any case, unless case matters.
ENTER = """rows => JSON.parse(rows).map(row => {
  for (const label of document.querySelectorAll("#calculator .field")) {
    const [name, field] = [label.firstChild.textContent, label.lastChild];
    const text = ["NA", "?"].includes(row[name]) ? "" : row[name].trim();
    if (field.options) {
      const loosely = option => text.length > 2 && option.toLowerCase() === text.toLowerCase();
      const same = option => option === text || loosely(option) || +option === +text;
      const found = [...field.options].findIndex(option => same(option.text));
      field.selectedIndex = !text ? 0 : found < 0 ? field.length - 1 : found;
    } else if (field.matches(".ticks")) {
      const ticks = [...field.children];
      (ticks.find(tick => tick.textContent === text) ?? ticks.at(-1)).firstChild.checked = true;
    } else field.value = text;
    field.dispatchEvent(new Event("input", { bubbles: true }));
  }
  const output = document.querySelector("output");
  return [output.dataset.label, !["flagged", "cleared"].includes(output.className)];
})"""


@pytest.fixture(scope="module")
def browser():
    chromium = program("chromium", "chromium-browser")
    with package("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Opens pages, and fails the test if one complains or asks for anything but itself."""
    trouble, pages = [], []

    def visit(path, **settings):
        page = browser.new_page(offline=True, **settings)
        pages.append(page)
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda sent: sent.url == path.as_uri() or trouble.append(sent.url))
        page.goto(path.as_uri())
        return page

    yield visit
    for page in pages:
        page.close()
    assert trouble == []


@pytest.fixture
def report(tmp_path):
    def report(*args):
        path = tmp_path / "page.html"
        return path, json.loads(thumbrule(*args, "--json", "--report", path).stdout)

    return report


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_fits_a_phone(kind, report, visit):
    path, _ = report(*KINDS[kind])
    page = visit(path, viewport={"width": 360, "height": 740})
    page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert "checksum" in page.inner_text(".methods")
    assert "NaN" not in page.inner_html("main")


@pytest.mark.parametrize("name", CASES)
def test_the_calculator_agrees_with_predict(name, visit):
    expected = zip(case(name).labels, case(name).depends_on_blank, strict=True)
    answers = visit(case(name).page).evaluate(ENTER, json.dumps(ROWS))
    assert answers == [list(pair) for pair in expected]


@pytest.mark.parametrize("name", ["sets", "sets of numbers", "comparisons", "ranges", "points"])
def test_the_calculator_meets_the_conditions_that_predict_does(name, visit):
    page = visit(case(name).page)
    for row, why in zip(ROWS[:20], case(name).why, strict=False):
        page.evaluate(ENTER, json.dumps([row]))
        met = why.split("; ")[0] if why.startswith("met: ") else ""
        # Each condition has one sign, and no label here has any.
        signs = re.findall(r" (?:[<>=!]+|in|is) ", met)
        assert page.locator(".checks .met").count() == len(signs), why


def test_the_calculator_by_hand(report, visit):
    path, result = report(*KINDS["evaluate"])
    page = visit(path)
    output, radius = page.locator("output"), page.locator("#calculator").get_by_label("mean_radius")
    assert "Enter what you know" in output.inner_text()
    radius.fill("15")
    assert "It depends on worst_texture" in output.inner_text()
    radius.fill("-5")
    assert "Check mean_radius" in output.inner_text()
    radius.fill("15,925")
    assert output.get_by_role("button").all_inner_texts() == ["15925", "15.925"]
    output.get_by_role("button").last.click()
    assert "Predict diagnosis = malignant" in output.inner_text()
    radius.fill("15,5")
    page.locator("#calculator").get_by_label("worst_texture").fill("20")
    seen = result["outcomes"][0]["patterns"][1]
    assert f"{seen['rows']} rows" in output.inner_text()
    assert f"{seen['events']} had diagnosis = malignant" in output.inner_text()
    assert page.locator(".checks em").all_inner_texts() == ["holds", "does not hold"]


def test_the_calculator_takes_what_the_file_held(tmp_path, report, visit):
    levels = ["unknown", "lung", "skin"]
    rows = [
        {
            "dose": f"{at * 40} mg",
            "w": at % 9,
            "fever": at % 2,
            "site": levels[at % 3],
            "y": at % 5 // 3,
        }
        for at in range(60)
    ]
    rule = 'at least 2 of (dose / w > 300, fever = 1, site = "unknown")'
    table = write_csv(tmp_path / "t.csv", rows)
    page = visit(report("evaluate", table, "--target", "y", "--rule", rule)[0])
    form, checks = page.locator("#calculator"), page.locator(".checks em")
    form.get_by_role("radiogroup", name="fever").get_by_label("yes").check()
    form.get_by_label("site").select_option("unknown")
    form.get_by_role("textbox", name="w", exact=True).fill("4")
    for typed, answer in [("1,200.5 mg", "holds"), ("1 200", "does not hold"), ("N/A", "unknown")]:
        form.get_by_label("dose (mg)").fill(typed)
        assert checks.all_inner_texts() == [answer, "holds", "holds"]
    form.get_by_role("textbox", name="w", exact=True).fill("0")
    assert "dose / w divides by zero" in page.inner_text("output")
    form.get_by_label("dose (mg)").fill("2 g")
    assert "Check dose" in page.inner_text("output")
    assert page.inner_text(".caution") == page.inner_text(".alarm")


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_the_card_has_unseen_risks_and_prints_on_one_page(paper, report, visit):
    path, result = report(
        "rules",
        *CANCER,
        "--require",
        "mean_radius,mean_texture,worst_symmetry,worst_area",
        "--search",
        "quick",
        "--reference",
        "none",
    )
    page, outcome = visit(path), result["outcomes"][0]
    assert page.locator("#card tbody tr").count() == 16
    assert f"{outcome['performance']['precision']['score']:.0%}" in page.inner_text(
        ".risk >> nth=0"
    )
    for flagged in (True, False):
        rows = page.locator("#card tr.flagged td.n" if flagged else "#card tr:not(.flagged) td.n")
        patterns = result["model"]["rules"][0]["patterns"]
        total = sum(one["rows"] for one in patterns if one["yes"] == flagged)
        assert total - sum(map(int, rows.all_inner_texts())) not in range(1, 5)
    page.evaluate("document.body.classList.add('card-only')")
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 1


@pytest.mark.parametrize("paper", ["A4", "Letter"])
@pytest.mark.parametrize("kind", ["score", "tiers", "classes", "evaluate"])
def test_every_card_prints_on_one_page(kind, paper, report, visit):
    page = visit(report(*KINDS[kind])[0])
    page.evaluate("document.body.classList.add('card-only')")
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 1


def test_a_small_band_cannot_be_found_by_subtraction(tmp_path, report, visit):
    sizes = {(0, 0): 60, (1, 0): 50, (1, 1): 3}
    rows = [
        {"a": a, "b": b, "y": int(row % 10 < 3 + 4 * a)}
        for (a, b), count in sizes.items()
        for row in range(count)
    ]
    rule = "at least 3 points of (1: a > 0, 2: b > 0)"
    fitted = write_csv(tmp_path / "rows.csv", rows)
    path, _ = report("evaluate", fitted, "--target", "y", "--rule", rule)
    shown = visit(path).locator("#card tr[data-from] td:nth-child(2)").all_inner_texts()
    assert shown == ["60", "–", "–"]


def test_a_vote_of_genes_is_the_only_rule_that_is_recommended(tmp_path, report, visit):
    draw = random.Random(1)
    rows = [
        {
            f"g{at}": round(draw.gauss(8 + (at < 6) * (-1) ** at * (row % 2), 1), 3)
            for at in range(600)
        }
        | {"y": row % 2}
        for row in range(60)
    ]
    path, result = report("rules", write_csv(tmp_path / "genes.csv", rows), "--target", "y")
    assert result["outcomes"][0]["by_margin"]
    page = visit(path)
    assert page.locator(".alternatives .tag").count() == 0
    assert "This rule" in page.inner_text("#ladder")
    assert "shaded rule" not in page.inner_text("main")


def test_the_boxes_of_a_tree_are_named(report, visit):
    names = visit(report(*KINDS["stream"])[0]).locator(".tree small").all_inner_texts()
    assert names[0] == "All rows"
    assert (
        sum(name.startswith(("species", "island", "sex", "bill", "flipper")) for name in names) > 1
    )


def test_the_calculator_finds_the_band_of_a_score(report, visit):
    path, result = report(*KINDS["tiers"])
    page, outcome = visit(path), result["outcomes"][0]
    inputs = json.loads(page.get_attribute("#calculator", "data-program"))["inputs"]
    for field, known in zip(page.locator("#calculator input").all(), inputs, strict=True):
        field.fill(str(known["range"][1]))
    top = outcome["bands"][-1]
    assert page.locator("#card .now").get_attribute("data-from") == str(top["from"])
    assert "the risk of diagnosis = malignant" in page.locator("output").inner_text()
    assert "A black box" in page.locator("#ladder").inner_text()


def test_the_figures_show_without_scripts(report, visit):
    path, result = report(*KINDS["rule"])
    page, outcome = visit(path, java_script_enabled=False), result["outcomes"][0]
    verdicts = page.locator(".verdict h3").all_inner_texts()
    assert verdicts == ["Holds on unseen rows", "Proven best among these rules"]
    assert f"{outcome['held_out']['score']:.3f}" in page.locator(".verdict").first.inner_text()
    assert page.locator(".crowd svg").count() == 100
    found = page.locator(".crowd svg.event:not(.wrong)").count()
    assert abs(found - 100 * outcome["performance"]["counts"]["tp"] / result["rows"]) < 1
    assert page.locator("#card tbody tr").count() == 2 ** outcome["recommended"]["size"]
    assert page.locator("#card").is_visible()
    assert not page.locator("#calculator").is_visible()
    assert page.locator(".chart").count() == 6


def shown_columns(page):
    """The columns of the calculator, which must be those of the rule's words."""
    fields = page.locator("#calculator .field > span").all_inner_texts()
    assert all(name in page.inner_text(".rule") for name in fields)
    return sorted(fields)


@pytest.mark.parametrize("kind", ["rule", "classes"])
def test_switching_off_a_column_gives_the_best_rule_without_it(kind, report, visit):
    path, result = report(*KINDS[kind])
    page, before = visit(path), [one["name"] for one in result["model"]["inputs"]["columns"]]
    page.get_by_role("switch", name=before[0], exact=True).check()
    rules = page.locator(".option code:visible").all_inner_texts()
    assert not any(before[0] in rule for rule in rules)
    search = ["--drop", before[0], "--search", "quick", "--json"]
    dropped = json.loads(thumbrule(*KINDS[kind][:6], *search).stdout)["model"]
    after = shown_columns(page)
    assert before[0] not in after
    assert set(after) & {one["name"] for one in dropped["inputs"]["columns"]}
    assert "Holds on unseen rows" in page.inner_text(".verdicts")
    page.goto("about:blank")
    page.go_back()
    is_off = page.get_by_role("switch", name=before[0], exact=True).is_checked()
    assert shown_columns(page) == (after if is_off else sorted(before))


def test_a_listed_rule_becomes_the_page_s_rule_with_its_own_evidence(report, visit):
    page = visit(report(*KINDS["rule"])[0])
    before = shown_columns(page)
    option = page.locator(".option:has(button:visible)").first
    columns = sorted(json.loads(option.get_attribute("data-needs")))
    option.get_by_role("button").click()
    assert shown_columns(page) == columns != before
    assert "Not tested on unseen rows" in page.inner_text(".verdicts")
    assert "unseen" not in page.inner_text("#card")
    page.get_by_role("button", name="Back to the recommended rule").click()
    assert shown_columns(page) == before


def test_a_dictionary_and_the_table_of_the_rows(tmp_path, report, visit):
    words = [{"column": "body_mass_g", "label": f"Mass {EVIL}", "unit": "g"}]
    rule = ["--positive", "Gentoo", "--require", "body_mass_g", "--max-conditions", "1"]
    args = ["rules", *PENGUINS, *rule, "--dictionary", write_csv(tmp_path / "words.csv", words)]
    page = visit(report(*args)[0])
    assert re.search(f"Mass {re.escape(EVIL)} is above \\d+ g", page.inner_text(".rule"))
    assert f"body_mass_g: Mass {EVIL} (g)" in thumbrule(*args).stdout
    with PENGUINS[0].open() as file:
        rows = [row for row in csv.DictReader(file) if row["species"] == "Gentoo"]
    masses = [float(row["body_mass_g"]) for row in rows if row["body_mass_g"] != "NA"]
    low, median, high = statistics.quantiles(masses, method="inclusive")
    assert f"{median:.0f} ({low:.0f} to {high:.0f})" in page.inner_text(".cohort table")
    assert f"{len(rows)} (100%)" in page.inner_text(".cohort tr:has-text('Biscoe')")
    assert f"seen in {len(rows)} rows" in page.inner_text(".methods")


@pytest.mark.parametrize("kind", ["rule", "no target"])
def test_each_chart_is_a_file_that_stands_alone(kind, tmp_path, report, visit):
    page = visit(report(*KINDS[kind], "--figures", tmp_path / "figures")[0])
    files = sorted((tmp_path / "figures").iterdir())
    assert len(files) == page.locator(".chart").count() > 1
    for file, chart in zip(files, page.locator(".chart").all(), strict=True):
        texts = ElementTree.parse(file).iter("{http://www.w3.org/2000/svg}text")
        assert [text.text for text in texts] == chart.locator("text").all_text_contents()


def noise(folder, rows, columns):
    draw = random.Random(1)
    names = [f"x{at}" for at in range(columns)]
    table = [{"y": at % 2} | {x: draw.randrange(100) for x in names} for at in range(rows)]
    return [write_csv(folder / "noise.csv", table), "--target", "y"]


def test_noise_looks_like_noise_and_only_a_proof_is_called_one(tmp_path, report, visit):
    path, result = report("rules", *noise(tmp_path, 60, 1500), "--search", "quick", "--folds", "2")
    page, outcome = visit(path), result["outcomes"][0]
    assert "Do not rely on this rule" in page.inner_text(".alarm")
    assert not outcome["proven"]
    assert "Proven best among" not in page.inner_text("main")
    assert "Holds on" not in page.inner_text("main")


def test_an_untested_rule_says_so(report, visit):
    page = visit(report(*KINDS["untested"])[0])
    assert "Not tested on unseen rows" in page.inner_text(".verdicts")
    assert page.locator(".crowd").count() == 0


@pytest.mark.parametrize("command", ["rules", "patterns", "select", "discover"])
def test_text_stays_text_and_no_row_shows(command, tmp_path, report, visit):
    rows = [{EVIL: at % 2 * 50 + at % 7, "z": at % 5, "y": [EVIL, "b"][at % 2]} for at in range(80)]
    rows[0]["z"] = 987000
    path, _ = report(command, write_csv(tmp_path / "t.csv", rows), "--target", "y")
    page = visit(path)
    assert EVIL in page.inner_text("main")
    assert page.locator("img").count() == 0
    assert "987000" not in path.read_text()


def test_a_mean_of_one_known_value_is_not_shown(tmp_path, report):
    rows = [dict.fromkeys("ab", at % 2 * 90 + at % 3) for at in range(60)]
    for at, row in enumerate(rows):
        row["lab"] = 4321 if at == 59 else "" if at % 2 else 1000 * (at % 7)
    path, result = report("patterns", write_csv(tmp_path / "t.csv", rows), "--stream")
    assert any(one["rows"] >= 5 and one["values"]["lab"] == 4321 for one in result["patterns"])
    assert "4321" not in path.read_text()
    assert "4321" not in str(report("patterns", tmp_path / "t.csv")[1]["patterns"])


def test_a_wide_table_gives_a_small_page(tmp_path, report):
    path, _ = report(
        "select",
        *noise(tmp_path, 20, 20_000),
        "--size",
        "600",
        "--folds",
        "0",
        "--orders",
        "1",
        "--resamples",
        "0",
    )
    assert path.stat().st_size < 500_000


def test_merged_shards_give_the_same_answer(tmp_path, report, visit):
    shards = [tmp_path / f"{at}.json" for at in (1, 2)]
    search = [*KINDS["classes"], "--search", "exact"]
    for at, shard in enumerate(shards, 1):
        thumbrule(*search, "--shard", f"{at}/2", "--save", shard)
    merged, whole = (
        visit(report(*args)[0]).inner_html("#answer") for args in (["merge", *shards], search)
    )
    assert re.sub("<fieldset.*</fieldset>", "", merged) == re.sub(
        "<fieldset.*</fieldset>", "", whole
    )


def test_a_report_never_replaces_its_input(tmp_path):
    table = noise(tmp_path, 20, 2)
    before = table[0].read_bytes()
    refusal = thumbrule("rules", *table, "--report", table[0], check=False)
    assert "would be overwritten" in refusal.stderr
    assert table[0].read_bytes() == before
