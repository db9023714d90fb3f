"""A dashboard's users, and logging in as one."""

from core.serve.users import Users

PASSWORD = "correct horse"


def log_in(page, name="ana"):
    page.get_by_label("Name", exact=True).fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.wait_for_selector("body[data-ready]", state="attached")


def users_file(tmp_path_factory, *names):
    """In a folder of its own, which the dashboard may not read from."""
    users = Users(tmp_path_factory.mktemp("private") / "users.json")
    for name in names:
        users.set_password(name, PASSWORD)
    return users.path
