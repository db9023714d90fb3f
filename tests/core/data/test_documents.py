"""PDF, Word and HTML files, as people save them, give their text, or a message that names the cause."""

import gzip
import io
import zipfile
from concurrent.futures import ThreadPoolExecutor

import docx
import pytest
from docx.oxml import parse_xml

from core.config.options import Options
from core.data.formats.workbook import COMPOUND_FILE, ENCRYPTED_STREAM
from core.data.preview import preview
from core.data.read import read_rows
from core.data.rows import DataFile
from core.data.sets.resolve import find_sets
from core.data.task import see_task
from core.problems import UserError
from core.shipped import EXAMPLES
from tests.core.data.pdfs import SCAN, line, lines, pdf
from tests.core.data.using import entries_of
from tests.driving import finished, train_here

FERRY = "The ferry leaves the north pier at nine each morning\nand returns before dark. Tickets are sold on board."
FERRY_TEXT = FERRY.replace("\n", " ")
NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)


@pytest.fixture
def read(tmp_path):
    """Each row's text or reason by its number. The warnings' codes are left in `read.warnings`."""

    def read(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        data_file = DataFile(tmp_path / name, "dataset")
        rows = {row.number: str(row.parse_error or row.cells["text"]) for row in read_rows(data_file)}
        read.warnings = [warning.code for warning in data_file.warnings]
        return rows

    return read


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def word_file(*bodies):
    document = docx.Document()
    for element in parse_xml(f"<w:body {NAMESPACES}>{''.join(bodies)}</w:body>"):
        document.element.body.sectPr.addprevious(element)
    return saved(document)


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def zipped(**files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


@pytest.mark.parametrize(
    ("page", "text"),
    [
        (line("Boats", y=730, size=16) + lines(f"{FERRY}\n\n{FERRY}"), f"# Boats\n\n{FERRY_TEXT}\n\n{FERRY_TEXT}"),
        (
            lines(
                "The o\ufb03ce keeps a \ufb01le on the yearly mainte-\n"
                "nance of each boat, and of its well-\nknown crew. All is well."
            ),
            "The office keeps a file on the yearly maintenance of each boat, and of its well-known crew. All is well.",
        ),
        (
            lines(
                "渡し船は毎朝九時に北の桟橋を出て、日が暮れる前に\n戻ります。切符は船の上で買えます。\u2f47曜は休みです。"
            ),
            "渡し船は毎朝九時に北の桟橋を出て、日が暮れる前に戻ります。切符は船の上で買えます。日曜は休みです。",
        ),
        (
            lines(
                "Bring these:\n• a coat that keeps out both the wind and\n  the rain\n• a ticket\n\n"
                "Pier House\n4 Quay Road"
            ),
            "Bring these:\n\n- a coat that keeps out both the wind and the rain\n- a ticket\n\nPier House\n4 Quay Road",
        ),
        (
            "".join(line(a, y=y) + line(b, 250, y) for a, b, y in [("Day ticket", "4.50", 700), ("Dog", "free", 688)]),
            "| Day ticket | 4.50 |\n| Dog | free |",
        ),
        (lines(FERRY) + line("DRAFT", 200, 300, 60, turn="0.7 0.7 -0.7 0.7"), FERRY_TEXT),
        (line("Up to 10", y=400) + line("3", 112, 403, 7) + line(" litres", 115.5, 400), "Up to 10^3 litres"),
        (f"q 0 1 -1 0 800 0 cm {lines(FERRY)} Q", FERRY_TEXT),
    ],
    ids=["paragraphs", "hyphens", "japanese", "lists", "table", "watermark", "power", "turned"],
)
def test_a_pdfs_page_reads_as_it_was_typed(read, page, text):
    assert read("a.pdf", pdf(page)) == {1: text}


def test_a_blank_cell_shifts_no_other_to_the_wrong_column(read):
    rows = [("Part", "Count", "Price"), ("Bolt", "", "4"), ("", "3", "5"), ("Nut", "7", "")]
    cells = ((text, 72 + 120 * column, 700 - 12 * at) for at, row in enumerate(rows) for column, text in enumerate(row))
    page = "".join(line(*cell) for cell in cells if cell[0])
    assert read("parts.pdf", pdf(page)) == {1: "| Part | Count | Price |\n| Bolt | | 4 |\n| | 3 | 5 |\n| Nut | 7 | |"}


@pytest.mark.parametrize(
    ("broken", "whole"),
    [
        ("up-\nto-date", "up-to-date"),
        ("day-to-\nday", "day-to-day"),
        ("pre-\nand post-war", "pre- and post-war"),
        ("Ein-\nund Ausgang", "Ein- und Ausgang"),
        ("in-\nformation", "information"),
        ("col-\nor", "color"),
    ],
)
def test_a_hyphen_at_a_lines_end_stays_only_where_it_is_the_words_own(read, broken, whole):
    text = "The office in the harbour has put out its new {} list for all who sail."
    assert read("list.pdf", pdf(lines(text.format(broken)))) == {1: text.format(whole)}


def test_two_columns_are_read_one_after_the_other_however_they_are_drawn(read):
    left = ["The ferry leaves the north pier", "at nine. It calls at the island", "and at the old lighthouse, where"]
    right = ["it waits for an hour. Then it is", "back before dark. All tickets are", "sold on board."]
    by_column = lines("\n".join(left)) + lines("\n".join(right), 320)
    across = "".join(line(a, y=y) + line(b, 320, y) for a, b, y in zip(left, right, (700, 688, 676), strict=True))
    assert read("a.pdf", pdf(by_column)) == read("b.pdf", pdf(across)) == {1: " ".join(left + right)}


def test_running_lines_go_and_a_sentence_stays_on_the_page_where_it_starts(read):
    bodies = [
        f"{FERRY}\nDogs travel free of charge, and so do children under",
        "five. Bicycles cost extra.",
        "Chapter 3",
    ]
    pages = [
        line("Harbour guide", y=770, size=8) + lines(body, y=600) + line(f"Spring edition, page {number + 10}", y=30)
        for number, body in enumerate(bodies)
    ]
    assert read("a.pdf", pdf(*pages)) == {
        1: f"{FERRY_TEXT} Dogs travel free of charge, and so do children under five.",
        2: "Bicycles cost extra.",
        3: "Chapter 3",
    }
    assert read("b.pdf", pdf(lines(FERRY) + line("- 7 -", 300, 30))) == {1: FERRY_TEXT}


def test_scanned_and_garbled_pages_are_named_by_their_numbers(read):
    own_codes = "!\"#$%&#'(!)*+,$-.#/!0%(*&#)$+'!-,"
    stamped = SCAN + line("Scanned with a phone", y=400)
    rows = read(
        "a.pdf",
        pdf(
            SCAN,
            lines(FERRY),
            "",
            lines(FERRY, font="Unmapped"),
            line(own_codes),
            stamped,
            SCAN + lines(f"{FERRY}\n\n{FERRY}"),
        ),
    )
    assert [*rows] == [1, 2, 4, 5, 6, 7]
    assert rows[2] == FERRY_TEXT and rows[7].startswith(FERRY_TEXT)  # The last is a scan that has been through OCR.
    assert "is a scan" in rows[1] == rows[6] and "do not say which characters" in rows[4] == rows[5]


def test_a_few_glyphs_without_a_character_are_left_out_with_a_warning(read):
    assert read("a.pdf", pdf(lines(FERRY) + line("x", 340, 688, font="Unmapped"))) == {1: FERRY_TEXT}
    assert read.warnings == ["pdf_glyphs_left_out"]


def test_a_pdf_with_only_an_owners_password_or_gzipped_is_read(read):
    assert read("a.pdf", pdf(lines(FERRY), password="")) == {1: FERRY_TEXT}
    assert read("b.PDF.gz", gzip.compress(pdf(lines(FERRY)))) == {1: FERRY_TEXT}


def test_threads_read_pdfs_at_once_and_a_changed_file_is_read_anew(read):
    def text_of(number):
        return read(f"{number}.pdf", pdf(*[lines(f"Boat {number}.", y=400)] * 4))[4]

    with ThreadPoolExecutor(8) as pool:
        assert [*pool.map(text_of, range(16))] == [f"Boat {number}." for number in range(16)]
    assert read("0.pdf", pdf(lines(FERRY))) == {1: FERRY_TEXT}


def test_the_handbook_that_a_browser_printed(read):
    rows = read("a.pdf", (EXAMPLES / "handbook.pdf").read_bytes())
    whole = "\n\n".join(rows.values())
    assert [*rows] == [1, 2, 3] and whole.count("Larkspur T2 Handbook") == 1 and "Page" not in whole
    assert "## The water tank\n\nThe tank holds 3.5 litres of water. A full tank lasts about 18 days." in whole
    assert all(block.startswith("#") or (block.endswith(".") and "\n" not in block) for block in whole.split("\n\n"))


def test_a_word_documents_headings_lists_and_tables_keep_their_order(read):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Confidential"
    document.add_heading("Guide", 0)
    document.add_heading("Fares", 2)
    table = document.add_table(3, 2)
    for cell, text in zip(table._cells, ["Who", "Fare", "Adult", "4 | 5", "", "3"], strict=True):
        cell.text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    document.add_paragraph("Pay on\xa0board.")
    document.add_heading("Steps", 2)
    for text, style in [("Queue", "List Number"), ("Board", "List Number"), ("Smile", "List Bullet")]:
        document.add_paragraph(text, style)
    assert read("a.docx", saved(document)) == {
        1: "# Guide\n\n## Fares\n\n| Who | Fare |\n| Adult | 4 \\| 5 |\n| Adult | 3 |\n\nPay on board.",
        2: "## Steps\n\n1. Queue\n2. Board\n- Smile",
    }


def test_a_word_document_reads_as_with_its_changes_accepted(read):
    box = f"<w:txbxContent><w:p>{run('In a box.')}</w:p></w:txbxContent>"
    drawn = f"<mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></mc:AlternateContent>"
    prompt = "<w:sdtPr><w:showingPlcHdr/></w:sdtPr>"
    content = word_file(
        f"<w:p>{run('It leaves at ')}<w:del><w:r><w:delText>ten</w:delText></w:r></w:del><w:ins>{run('nine')}</w:ins>",
        f"<w:moveFrom>{run(' moved')}</w:moveFrom>{run(' secretly', '<w:vanish/>')}{run('.')}<w:r>{drawn}</w:r></w:p>",
        f"<w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{run('See ')}</w:p>",
        f"<w:p><w:r><w:instrText>HYPERLINK x</w:instrText></w:r><w:hyperlink>{run('the map')}</w:hyperlink></w:p>",
        f"<w:sdt><w:sdtContent><w:p>{run('Filled in.')}</w:p></w:sdtContent></w:sdt>",
        f"<w:sdt>{prompt}<w:sdtContent><w:p>{run('Click here')}</w:p></w:sdtContent></w:sdt>",
    )
    assert read("a.docx", content) == {1: "It leaves at nine.\n\nIn a box.\n\nSee the map\n\nFilled in."}


def test_a_web_page_gives_what_it_shows_without_its_navigation(read):
    page = """<!DOCTYPE html><title>Tab</title><script>let a = "<p>code</p>"</script>
    <style>.gone, .tab { display: none } .tab.open { display: block } @media print { .web { display: none } }</style>
    <header><a href=/>Home</a></header><nav>Menu</nav><form><h1>Caf&eacute; &amp; bar</h1>
    <p class=web>Open   <b>da</b>ily,
    from&nbsp;9.<br>Seats: 10<sup>2</sup><!-- note --><p hidden>a<p style="DISPLAY: none">b<p class=gone>c<p class=tab>d
    <p class="tab open">Shown.<h2>Prices</h2><ol start=3><li><p>Tea<ul><li>green</ul><li>Cake</ol>
    <table><tr><th>Item<th>Size<tr><td rowspan=2>Tea<td>small<tr><td>large</table><pre>a = 1\n  b</pre>
    <button>Order</button></form><footer>Imprint</footer>"""
    assert read("a.html", page) == {
        1: "# Café & bar\n\nOpen daily, from 9.\nSeats: 10^2\n\nShown.",
        2: "## Prices\n\n3. Tea\n  - green\n4. Cake\n\n"
        "| Item | Size |\n| Tea | small |\n| Tea | large |\n\n```\na = 1\n  b\n```",
    }


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ('<meta charset="ISO-8859-1"><p>“Café”'.encode("cp1252"), "“Café”"),
        ('<meta http-equiv="Content-Type" content="text/html; charset=koi8-r"><p>Да'.encode("koi8-r"), "Да"),
        ("<meta charset=shift_jis><p>①船".encode("cp932"), "①船"),
        ("<meta charset=windows-1252><p>Café crème".encode(), "Café crème"),
        ("<html><p>Café".encode("utf-16"), "Café"),
        (b"<div>Cookies</div><main><header>Boats</header></main>", "Boats"),
        (b"<table><tr><td><h1>Boats</h1><td>Nine.</table>", "# Boats\n\nNine."),
        (b"<font>" * 3000 + b"Deep", "Deep"),
    ],
    ids=["latin", "koi8", "japanese", "saved anew", "utf-16", "main", "layout", "unclosed"],
)
def test_web_pages_of_all_ages(read, content, text):
    assert read("a.htm", content) == {1: text}


@pytest.mark.parametrize(
    ("name", "make", "code"),
    [
        ("a.pdf", lambda: pdf(SCAN, SCAN + line("2", 300, 30)), "pdf_scan"),
        ("a.pdf", lambda: pdf(lines(FERRY, font="Unmapped")), "pdf_garbled"),
        ("a.pdf", lambda: pdf(lines(FERRY), password="secret"), "password_protected"),
        ("a.pdf", lambda: pdf(""), "document_has_no_text"),
        ("a.pdf", lambda: pdf(lines(FERRY))[:300], "data_damaged"),
        ("a.pdf", lambda: "<!DOCTYPE html><p>Log in", "web_page"),
        ("a.csv", lambda: "<!DOCTYPE html><p>Log in", "web_page"),
        ("a.docx", lambda: COMPOUND_FILE + ENCRYPTED_STREAM, "password_protected"),
        ("a.docx", lambda: COMPOUND_FILE, "old_word_file"),
        ("a.doc", lambda: COMPOUND_FILE, "old_word_file"),
        ("a.docx", lambda: zipped(part=bytes(40 * 2**20)), "document_too_large"),
        ("a.docx", lambda: zipped(**{"[Content_Types].xml": "<cut"}), "data_damaged"),
        ("a.docx", lambda: "text", "data_damaged"),
        ("a.docx", word_file, "document_has_no_text"),
        ("a.html", lambda: "<div id=app></div><script>draw()</script>", "document_has_no_text"),
    ],
)
def test_a_file_that_cannot_be_read_is_named_with_its_cause(read, name, make, code):
    with pytest.raises(UserError, match=name) as refusal:
        read(name, make())
    assert refusal.value.problems[0].code == code


@pytest.mark.parametrize("is_zipped", [False, True])
def test_one_bad_document_is_named_and_the_others_are_read(tmp_path, is_zipped):
    files = {
        "a.pdf": pdf(lines(FERRY), password="secret"),
        "b.pdf": pdf(SCAN, lines(FERRY)),
        "c.docx": word_file(f"<w:p>{run('Word.')}</w:p>"),
        "d.html": b"<p>Web.",
        "d_files/frame.html": b"<p>Buy now",
        "e.md": b"Notes.",
    }
    path = tmp_path / ("papers.zip" if is_zipped else "papers")
    if is_zipped:
        path.write_bytes(zipped(**files))
    else:
        (path / "d_files").mkdir(parents=True)
        for name, content in files.items():
            (path / name).write_bytes(content)
    texts = [entry.example.answer for entry in entries_of(path, stage="pt") if entry.example]
    assert texts == [FERRY_TEXT, "Word.", "Web.", "Notes."]
    options = Options.partial(dataset=[str(path)])
    shown = preview(find_sets(options, "dataset")[0], options)
    assert shown.columns == ["text"] and shown.first.answer == FERRY_TEXT
    assert "a.pdf, row 1: the file is protected by a password" in shown.warnings[-1].cause
    assert "b.pdf, row 1: the page is a scan" in shown.warnings[-1].cause
    assert (see_task(options).kind, see_task(options).rows) == ("plain_text", 4)


@pytest.mark.parametrize(
    ("table", "content"), [("a.csv", "prompt,response\nq,a\n"), ("a.txt", "prompt\tresponse\nq\ta\nr\tb\n")]
)
def test_documents_beside_a_table_stay_notes(tmp_path, table, content):
    (tmp_path / table).write_text(content)
    for name in ("paper.pdf", "guide.docx", "index.html", "more.html"):
        (tmp_path / name).write_text("not read")
    [dataset] = find_sets(Options.partial(dataset=[str(tmp_path)]), "dataset")
    assert [*dataset.files] == [table]


def test_a_pdf_is_trained_on_as_plain_text(workspace, config):
    run = train_here(
        workspace,
        config
        | {
            "stage": "pt",
            "dataset": "example:handbook",
            "max_steps": 1,
            "val_size": 0,
            "block_size": 256,
            "plot_loss": False,
        },
    )
    finished(run)
    assert run.current_record().data["rows"] == 3
