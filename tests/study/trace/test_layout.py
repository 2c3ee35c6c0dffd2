import re
from html.parser import HTMLParser

import attrs
import numpy as np
import pandas as pd
import pytest
from rich.cells import cell_len

from treefamily import (
    C45Classifier,
    CARTClassifier,
    CARTRegressor,
    ID3Classifier,
    ReducedError,
    TreeClassifier,
    datasets,
    trace,
)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_names_stay_text_in_the_page_and_in_the_terminal():
    X = pd.DataFrame({"</style><script>": ["R&D <5", "R&D <5", "two\nlines", "\x1b[31m"], 2024: [1, 1, 1, 1]})
    traced = trace(ID3Classifier(), X, ["<img>", "<img>", "men's", "men's"])
    for page in map(Page, (traced.to_html(), traced._repr_html_())):
        assert not page.tags & {"script", "img"}
        assert all(name in page.text for name in ("</style><script>", "R&D <5", "<img>", "men's", "2024"))
    assert "\x1b" not in str(traced) and r"two\nlines" in str(traced)
    assert traced.to_frame()["feature"].tolist() == list(X.columns)


def test_the_page_has_the_working_and_only_a_whole_page_has_a_head():
    traced = trace(ID3Classifier(), *datasets.load("buys_computer"))
    whole, fragment = Page(traced.to_html()), Page(traced._repr_html_())
    assert "gain = 0.940 − 0.694 = 0.247" in fragment.text
    assert whole.tags - fragment.tags == {"html", "head", "meta", "title", "body"}


def test_columns_line_up_under_chinese_names():
    lines = trace(ID3Classifier(), *datasets.load("loan")).to_text(max_depth=0).splitlines()
    table = [line for line in lines if line.endswith("entropy") or line.startswith("    = ")]
    assert len(table) == 14 and len(set(map(cell_len, table))) == 1


# A word is broken if it lies on two lines. The sums may wrap at their spaces.
FAULTS = """() => {
  const faults = [], walker = document.createTreeWalker(document.querySelector(".tf-trace"), NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const text = walker.currentNode;
    const box = (text.parentElement.closest(".tf-feature") || document.body).getBoundingClientRect();
    for (const word of text.data.matchAll(/[\\w.]+/g)) {
      const range = document.createRange();
      range.setStart(text, word.index), range.setEnd(text, word.index + word[0].length);
      const parts = [...range.getClientRects()];
      if (parts.length > 1 || parts.some(part => part.right > Math.min(box.right, innerWidth))) faults.push(word[0]);
    }
  }
  return faults;
}"""


@pytest.fixture(scope="module")
def pages():
    X, y = datasets.load("penguins")
    many = np.array([f"species_{number % 15}" for number in range(len(y))])
    traces = [
        trace(ID3Classifier(), *datasets.load("buys_computer")),
        trace(C45Classifier(), X, y),
        trace(CARTRegressor(max_depth=2), X.drop(columns="body_mass_g"), X["body_mass_g"].fillna(4000)),
        trace(CARTClassifier(max_depth=1, criterion="g_test"), X, many),
    ]
    return [own.to_html(max_depth=2) for own in traces]


@pytest.mark.parametrize("width", [360, 390])
def test_no_figure_or_name_is_cut_or_broken_on_a_phone(pages, visit, width):
    for page in pages:
        tab = visit(page, width)
        assert tab.evaluate("document.documentElement.scrollWidth") <= width
        assert tab.evaluate(FAULTS) == []


def test_the_outline_and_the_links_lead_to_the_nodes(pages, visit):
    tab = visit(pages[1], 390)
    assert tab.locator("nav a").count() == tab.locator(".tf-node").count()
    assert tab.evaluate("[...document.links].every(link => document.getElementById(link.hash.slice(1)))")
    tab.locator("nav").get_by_role("link", name="node 2", exact=True).click()
    target = tab.locator(":target")
    assert target.inner_text().startswith("Node 2:") and 0 <= target.bounding_box()["y"] < 100
    target.get_by_role("link", name="node 0", exact=True).click()
    assert tab.locator(":target").inner_text().startswith("Node 0:")


@pytest.fixture(scope="module")
def pruned():
    random = np.random.default_rng(0)
    X = random.normal(size=(400, 3)).round(1)
    model = CARTClassifier(cp=0.02)
    y = X[:, 0] + random.normal(size=400) > 0
    return trace(model, X, y), model.fit(X, y)


@pytest.mark.parametrize("width", [390, 1300])
def test_the_outline_shows_both_children_of_the_root_and_unfolds_the_rest(pruned, visit, width):
    traced, _ = pruned
    tab = visit(traced.to_html(), width)
    nav = tab.locator("nav")
    second = nav.get_by_role("link", name="node 2", exact=True).bounding_box()
    assert second["y"] + second["height"] < min(800, nav.bounding_box()["y"] + nav.bounding_box()["height"])
    n_links = nav.locator("a:visible").count()
    nav.locator("summary span").first.click()
    assert n_links < nav.locator("a:visible").count() <= nav.locator("a").count() == len(traced.nodes())


def test_the_outline_tells_a_new_leaf_from_a_removed_node(pruned):
    traced, model = pruned
    lines = re.findall(r"^node (\d+) (.*)", Page(re.search("(?s)<nav>.*</nav>", traced.to_html())[0]).text, re.M)
    lines = {int(id): words for id, words in lines}
    nodes = traced.nodes()
    for node in nodes.itertuples():
        assert ("removed" in lines[node.node]) == pd.isna(node.fitted_node)
    new_leaves = nodes.dropna(subset=["pruning", "fitted_node"])
    assert len(new_leaves)
    for node in new_leaves.itertuples():
        assert f": {model.tree_.node(node.fitted_node).prediction} made a leaf" in lines[node.node]


def test_a_trace_names_its_data_and_target():
    traced = trace(ID3Classifier(), *datasets.load("buys_computer"))
    named = "Data: 14 rows and 4 columns (Age, Credit_Rating, Income, Student). Target: Buy_Computer."
    assert named in traced.to_text() and named in Page(traced.to_html()).text
    held_out = TreeClassifier(attrs.evolve(CARTClassifier().to_recipe(), pruning=[ReducedError()]))
    text = trace(held_out, np.arange(360).reshape(60, 6), np.arange(60) // 30).to_text()
    assert "Data: 60 rows and 6 columns (x0, x1, x2, x3, x4, …). Target: y." in text


def test_a_split_on_hundreds_of_categories_is_shortened_but_whole_in_the_frame():
    X = pd.DataFrame({"code": [f"c{number:03}" for number in range(600)] * 2})
    traced = trace(CARTClassifier(), X, np.arange(1200) % 2)
    text = traced.to_text()
    assert max(map(len, text.splitlines())) < 130 and "290 more" in text
    split = traced.to_frame()["split"][0]
    assert all(code in split for code in X["code"])


def test_progress_is_shown_when_asked_for(capsys):
    traced = trace(ID3Classifier(), *datasets.load("fish"))
    assert traced.to_text() and not capsys.readouterr().err
    assert traced.to_text(progress=True) and "/5" in capsys.readouterr().err
