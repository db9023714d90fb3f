from core.inference.chat_model import Answer
from core.synthesize.replies import ReplyLog


def test_a_damaged_line_and_half_a_line_lose_no_other_reply(tmp_path):
    log = ReplyLog(tmp_path)
    log.add("first", Answer(0, "ok", "one"))
    with log.path.open("ab") as file:
        file.write(b"\0\0\0\n")
    log.add("second", Answer(0, "ok", "two"))
    with log.path.open("ab") as file:
        file.write(b'["half", "ans')
    ReplyLog(tmp_path).add("third", Answer(0, "ok", "three"))
    reopened = ReplyLog(tmp_path)
    assert [reopened.get(key).text for key in ("first", "second", "third")] == ["one", "two", "three"]
