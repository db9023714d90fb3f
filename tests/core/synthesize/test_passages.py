from hypothesis import given, settings
from hypothesis import strategies as st

from core.synthesize.passages import passages_of
from core.synthesize.seed_data import Text

SENTENCE = "The valve opens when the pressure in the lower tank is above the usual mark."


def test_a_passage_runs_over_pages_but_not_over_documents():
    pages = [Text("a.pdf", page, f"{SENTENCE} Page {page}.", page > 1) for page in (1, 2, 3)]
    passages = passages_of([*pages, Text("b.pdf", 1, SENTENCE, False)], 200)
    assert [(one.file, [sentence.row for sentence in one.sentences]) for one in passages] == [
        ("a.pdf", [1, 1, 2, 2]),
        ("a.pdf", [3, 3]),
        ("b.pdf", [1]),
    ]


def test_a_title_page_and_a_table_of_contents_give_no_passage():
    contents = "\n".join(f"How the valve number {number} opens ........ {number}" for number in range(5))
    assert not passages_of([Text("a.pdf", 1, "# Manual\n\nEdition 3", False), Text("b.pdf", 1, contents, False)], 500)


def test_a_script_without_spaces_is_cut_at_its_sentences():
    text = "".join(f"下のタンクの圧力が{number}を超えると弁が開きます。" for number in range(40))
    passages = passages_of([Text("a.txt", 1, text, False)], 200)
    assert "".join(passage.text for passage in passages) == text
    assert all(passage.text.endswith("。") for passage in passages)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 8), min_size=1, max_size=12), st.integers(200, 600))
def test_every_sentence_is_in_one_passage_that_is_not_too_long(counts, longest):
    blocks = [
        " ".join(f"Fact {block}x{number} holds: {SENTENCE}" for number in range(count)) or f"## Part {block}"
        for block, count in enumerate(counts)
    ]
    passages = passages_of([Text("a.md", 1, "\n\n".join(blocks), False)], longest)
    assert sum(passage.text.count("Fact") for passage in passages) == sum(counts)
    for passage in passages:
        assert len("".join(sentence.text for sentence in passage.sentences).strip()) <= longest
        assert passage.text.endswith("mark.")
