"""Pictures and formulas in the rules."""

import base64

import pytest

from judger.server.markdown import as_html

PICTURE = b'<svg xmlns="http://www.w3.org/2000/svg" width="30" height="20"/>'


def test_a_picture_beside_the_page_is_put_into_it(tmp_path):
    (tmp_path / "pictures").mkdir()
    (tmp_path / "pictures" / "a böard.SVG").write_bytes(PICTURE)
    data = base64.b64encode(PICTURE).decode()
    assert as_html('![The "board"](<pictures/a böard.SVG>)', tmp_path) == (
        f'<p><img src="data:image/svg+xml;base64,{data}" alt="The &quot;board&quot;"></p>\n'
    )


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("gone.png", "no such picture"),
        ("../outside.png", "no such picture"),
        ("link.png", "no such picture"),
        ("a%00.png", "null byte"),
        ("secret.txt", "name ends in one of"),
        ("huge.png", "at most 2 MB"),
        ("https://example.org/a.png", '<a href="https://example.org/a.png">'),
    ],
)
def test_any_other_picture_is_not_loaded(tmp_path, name, words):
    (folder := tmp_path / "game").mkdir()
    (tmp_path / "outside.png").write_bytes(PICTURE)
    (folder / "link.png").symlink_to(tmp_path / "outside.png")
    (folder / "secret.txt").write_bytes(PICTURE)
    (folder / "huge.png").write_bytes(bytes(3 << 20))
    page = as_html(f"![x]({name})", folder)
    assert words in page and "<img" not in page


def test_formulas_become_mathml():
    page = as_html("It costs $d^2 < 9$.\n\n$$\n\\frac{a}{b}\n$$\n")
    assert "<msup><mi>d</mi><mn>2</mn></msup><mo>&lt;</mo>" in page
    assert 'display="block"' in page and "<mfrac>" in page


@pytest.mark.parametrize("text", ["Prizes are $100 and $50.", "Win 5$, 10$ or $20-$30."])
def test_money_is_no_formula(text):
    assert as_html(text) == f"<p>{text}</p>\n"


@pytest.mark.parametrize(
    "text",
    ["<b>x</b>", r"$\text{<b>x</b>}$", r"$\text{&lt;b&gt;}$", "$<b>^$", r"$\href{rules.md}{x}$", "[x](a.md)"],
)
def test_html_stays_text_and_dead_links_keep_only_their_words(text):
    assert "<b>" not in as_html(text) and "href=" not in as_html(text)
