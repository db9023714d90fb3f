"""Edits survive crashes, other users, moves and a file that changes, and never reach the wrong row."""

import os
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image

from core.data.sets.resolve import find_sets
from core.data.source import Source
from core.mend.download import write_download
from core.mend.editor import editors_of, newer_version_warnings
from core.mend.edits import Add, Correct, LeaveOut, PutBack, Revert
from core.problems import UserError
from core.runs.unused_data import remove_stale_uploads
from core.runs.uploads import keep_upload
from core.runs.workspace import Workspace
from tests.core.data.tables import written
from tests.core.data.using import options_for
from tests.core.mend.editing import editor_for, ids_of, pairs_of
from tests.driving import ANYWHERE


@pytest.fixture
def file(tmp_path):
    return written(tmp_path / "a.csv", "prompt,response\na,1\nb,2\nc,3\n")


def test_any_change_can_be_undone_and_a_state_is_saved_once(home, file):
    editor = editor_for(home, file)
    a, b, _ = ids_of(editor)
    first = editor.add([LeaveOut(a)], "ana")
    one = editor.save("ana")
    second = editor.add([Correct(b, {"Response": "two"})], "ben")
    two = editor.save("ben")
    editor.undo([first.id], "ana")
    assert pairs_of(editor.save("ana")) == [("a", "1"), ("b", "two"), ("c", "3")]
    editor.undo([second.id], "ana")
    assert editor.save("ana") == str(file)
    editor.redo([first.id], "ana")
    assert editor.save("ana") == one
    editor.restore(editor.versions()[1], "ana")
    assert editor.save("ana") == two
    editor.add([PutBack(a), Revert(b)], "ana")
    assert editor.save("ana") == str(file)
    assert [(one.number, one.parent, one.who) for one in editor.versions()] == [
        (1, 0, "ana"),
        (2, 1, "ben"),
        (3, 0, "ana"),
    ]
    assert pairs_of(one) == [("b", "2"), ("c", "3")]


def test_edits_follow_their_rows_through_a_new_save_of_the_file(home, file):
    editor = editor_for(home, file)
    a, b, c = ids_of(editor)
    editor.add([LeaveOut(a), Correct(b, {"response": "two"}), Correct(c, {"response": "three"})], "ana")
    entry = editor.save("ana")
    file.write_text("prompt,response\nnew,0\nc,33\nb,2\na,1\n")

    editor = editor_for(home, entry)
    assert not editor.is_up_to_date()
    assert pairs_of(editor.save("ana")) == [("new", "0"), ("c", "33"), ("b", "two")]
    [lost] = editor.unmatched(editor.rows(), 10)
    assert (lost.original["response"], lost.cells["response"]) == ("3", "three")
    assert pairs_of(entry) == [("b", "two"), ("c", "three")]
    with pytest.raises(UserError, match="no longer has a row"):
        editor.add([LeaveOut(c)], "ana")


def test_a_duplicate_that_the_user_has_removed_does_not_take_its_twin_along(home, file):
    file.write_text("prompt,response\na,1\na,1\nb,2\n")
    editor = editor_for(home, file)
    editor.add([LeaveOut(ids_of(editor)[0])], "ana")
    file.write_text("prompt,response\na,1\nb,2\n")
    assert pairs_of(editor_for(home, file).save("ana")) == [("a", "1"), ("b", "2")]


def test_a_download_saved_over_the_original_has_its_added_rows_once(home, file, tmp_path):
    editor = editor_for(home, file)
    editor.add([Add({"prompt": "d", "response": "4", "train_only": "added"})], "ana")
    expected = pairs_of(editor.save("ana"))
    (tmp_path / "out").mkdir()
    shutil.copyfile(write_download(editor.versions()[0], tmp_path / "out"), file)
    assert pairs_of(editor_for(home, file).save("ana")) == expected


def test_no_edit_is_lost_to_other_writers_or_to_a_crash(home, file):
    def add(number):
        editor = editor_for(home, file)
        editor.add([Add({"prompt": f"added {number}", "response": "x"})], "ana")
        return editor.save("ana")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, range(12)))
    folder = editor_for(home, file).folder
    with (folder / "changes.jsonl").open("a") as log:
        log.write('{"id": 13, "edits": [{"ro')
    (folder / ".version.partial").mkdir()
    assert sorted(prompt for prompt, _ in pairs_of(add(12))[3:]) == sorted(f"added {number}" for number in range(13))


def test_leaving_every_row_out_is_refused_at_the_save(home, file):
    editor = editor_for(home, file)
    editor.add([*map(LeaveOut, ids_of(editor))], "ana")
    with pytest.raises(UserError, match="Every row of a is left out"):
        editor.save("ana")


def test_an_upload_with_edits_never_expires_and_moves_with_its_workspace(home, file, tmp_path):
    edited = keep_upload(home, file, "ana")
    only_seen = keep_upload(home, written(tmp_path / "b.csv", "prompt,response\nz,9\n"), "ana")
    editor = editor_for(home, edited)
    editor.add([LeaveOut(ids_of(editor)[0])], "ana")
    entry = editor.save("ana")
    ids_of(editor_for(home, only_seen))
    for hold in home.uploads_dir.glob("*/.held-*"):
        os.utime(hold, (0, 0))
    remove_stale_uploads(home)
    assert (edited.exists(), only_seen.exists(), [*home.versions_dir.iterdir()]) == (True, False, [editor.folder])
    assert stat.S_IMODE(editor.folder.stat().st_mode) == 0o700

    moved = Workspace(home.path.rename(tmp_path / "moved"))
    original, version = (str(path).replace(str(home.path), str(moved.path)) for path in (edited, entry))
    assert editor_for(moved, original).save("ana") == version
    assert editor_for(moved, version).entry_of(None) == original


def test_a_config_that_lacks_edits_is_warned_of(home, file):
    assert newer_version_warnings(home, options_for(file), ANYWHERE) == []
    assert not home.versions_dir.exists()
    editor = editor_for(home, file)
    editor.add([LeaveOut(ids_of(editor)[0])], "ana")
    [warning] = newer_version_warnings(home, options_for(file), ANYWHERE)
    assert pairs_of(warning.values["entry"]) == [("b", "2"), ("c", "3")]
    assert newer_version_warnings(home, options_for(warning.values["entry"]), ANYWHERE) == []


def test_a_damaged_list_of_changes_is_named_and_not_taken_for_none(home, file):
    editor = editor_for(home, file)
    editor.add([LeaveOut(ids_of(editor)[0])], "ana")
    (editor.folder / "changes.jsonl").write_text("not JSON\n")
    with pytest.raises(UserError, match=r"changes\.jsonl"):
        editor_for(home, file).save("ana")


def test_places_are_refused_once_the_file_has_changed(home, file):
    editor = editor_for(home, file)
    written(file, "prompt,response\nc,3\nb,2\na,1\n\n")
    with pytest.raises(UserError, match="changed while it was being read"):
        editor.ids_at([("a.csv", 2)])


def test_a_versions_test_split_is_not_taken_for_its_training_rows(home, tmp_path):
    (tmp_path / "set").mkdir()
    written(tmp_path / "set" / "train.csv", "prompt,response\na,1\nb,2\nc,3\n")
    written(tmp_path / "set" / "test.csv", "prompt,response\nx,7\ny,8\n")
    editor = editor_for(home, tmp_path / "set")
    editor.add([LeaveOut(ids_of(editor)[2])], "ana")
    test = editor_for(home, f"{editor.save('ana')}@test")
    [row] = test.ids_at([(*test.dataset.files, 2)]).values()
    test.add([LeaveOut(row)], "ana")
    assert (pairs_of(test.save("ana")), pairs_of(editor.save("ana"))) == ([("y", "8")], [("a", "1"), ("b", "2")])


def test_a_versions_file_that_another_program_has_saved_gets_numbers_of_its_own(home, file, tmp_path):
    editor = editor_for(home, file)
    editor.add([Add({"prompt": "d", "response": "4"})], "ana")
    compact = Path(editor.save("ana")).read_text().replace('": ', '":')
    editor = editor_for(home, written(tmp_path / "again.jsonl", compact))
    editor.add([LeaveOut(ids_of(editor)[3])], "ana")
    options = options_for(editor.save("ana"))
    source = Source(find_sets(options, "dataset")[0], options)
    assert [row.number for row in source.rows(source.names[0])] == [1, 2, 3]


def test_a_folder_of_images_that_the_terminal_named_is_out_of_the_pages_reach(home, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "open").mkdir()
    Image.new("RGB", (4, 4)).save(tmp_path / "elsewhere" / "private.png")
    file = written(tmp_path / "open" / "a.csv", "prompt,response,image\na,1,\nb,2,\n")
    editor = editor_for(home, file, dataset_dir=tmp_path / "elsewhere")
    editor.add([LeaveOut(ids_of(editor)[0])], "ana")
    page = replace(ANYWHERE, roots=(home.path, file.parent))
    [editor] = editors_of(home, options_for(editor.save("ana")), page)
    editor.add([Correct(ids_of(editor)[1], {"image": "private.png"})], "ben")
    assert editor.save("ben").endswith("a.v2.jsonl")
    assert not [*home.path.rglob("*.png")]


def test_edits_outlast_a_new_file_in_the_folder_and_one_that_becomes_the_test(home, tmp_path):
    folder = tmp_path / "set"
    folder.mkdir()
    written(folder / "a.csv", "prompt,response\na,1\nb,2\n")
    editor = editor_for(home, folder)
    editor.add([LeaveOut(ids_of(editor)[0])], "ana")
    written(folder / "b.csv", "prompt,response\nx,7\n")
    entry = editor_for(home, folder).save("ana")
    assert pairs_of(entry) == [("b", "2"), ("x", "7")]

    assert pairs_of(entry, file_splits={"b.csv": "test"}) == [("b", "2")]
    entry = editor_for(home, entry, file_splits={"b.csv": "ignore"}).as_reread().save("ana")
    assert pairs_of(entry) == [("b", "2")]
    assert not editor_for(home, entry, file_splits={"b.csv": "ignore"}).as_reread()
    entry = editor_for(home, entry, file_splits={"b.csv": "train"}).as_reread().save("ana")
    assert pairs_of(entry) == [("b", "2"), ("x", "7")]
