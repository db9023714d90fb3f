"""Serve the dashboard. It admits its users if it has any, and otherwise only the account that started it."""

import gc
import os
import ssl
import threading
import webbrowser
from html import escape
from urllib.parse import urlsplit

from core.config.access import Access
from core.endpoints import Endpoint
from core.files import cache_home
from core.hardware import Machine
from core.locale import text
from core.network import is_loopback, listen
from core.private import private_home, write_private
from core.problems import Problem, UserError
from core.runs.unused_data import remove_stale_uploads
from core.runs.workspace import Workspace
from core.scheduler.queue import advance
from core.serve.hosting import Hosting
from core.serve.peer import can_look_up_peers
from core.serve.users import Users
from core.terminal.report import print_warning
from webui.context import Context
from webui.gradio_uploads import remove_unclaimed
from webui.server.proxy import Proxy


def serve(workspace: Workspace, hosting: Hosting) -> None:
    proxy = Proxy.of(hosting.root_path, hosting.trusted_host, hosting.framed)
    context = _context(workspace, hosting)
    listener, url = listen(hosting.host, hosting.port)
    advance(workspace)  # After a reboot, nothing else would.
    remove_stale_uploads(workspace)

    prepare_gradio()
    # Gradio takes seconds to import, so that comes after the checks, and with the garbage collector off.
    gc.disable()
    from core.serve.http_server import run_app
    from webui.server.app import create_app

    app = create_app(context, proxy, hosting.max_uploads_total * 2**20)
    gc.freeze()
    gc.enable()

    url = url.replace("http", "https", 1) if hosting.tls_cert else url
    to_open = _announce(url + proxy.root_path, proxy, has_users=bool(context.users))
    if hosting.open:
        threading.Thread(target=webbrowser.open, args=[to_open], daemon=True).start()
    run_app(app, listener, ssl_certfile=hosting.tls_cert, ssl_keyfile=hosting.tls_key)


def prepare_gradio() -> None:
    """Set the variables that Gradio reads as it is imported, and make its folder for uploads."""
    os.environ |= {"GRADIO_ANALYTICS_ENABLED": "False", "HF_HUB_DISABLE_TELEMETRY": "1"}
    incoming = cache_home() / f"incoming-{os.geteuid()}"  # Gradio's own folder is one that every account can read.
    incoming.mkdir(0o700, parents=True, exist_ok=True)
    remove_unclaimed(incoming)
    os.environ["GRADIO_TEMP_DIR"] = str(incoming)


def _announce(url: str, proxy: Proxy, has_users: bool) -> str:
    """Print the address and the owner's link. Returns what to open in a browser, whose command line anyone can read."""
    from core.serve.owner import may_print_secrets
    from webui.server.owner import OwnerGate

    if has_users:
        print(text("cli.serving", url=url), flush=True)
        return url
    gate = OwnerGate(proxy)
    link = gate.link(url)
    needs_link = proxy.is_declared or not can_look_up_peers()
    redirect = private_home() / f"open-{urlsplit(url).port}.html"
    if needs_link or not may_print_secrets():
        write_private(redirect, f'<meta http-equiv="refresh" content="0; url={escape(link)}">\n')
    if not may_print_secrets():
        lines = [text("cli.serving", url=url), text("cli.link_in_file", path=redirect)]
    elif needs_link:
        lines = [text("cli.serving", url=link)]
        lines += [text("cli.link_through_proxy", url=gate.link(outer)) for outer in proxy.likely_urls(url)]
    else:
        lines = [text("cli.serving", url=url), text("cli.link_if_refused", url=link)]
    if needs_link:
        lines.append(text("cli.token_in_file", path=gate.token_file))
    print("\n".join(lines), flush=True)
    return redirect.as_uri() if needs_link else url


def _context(workspace: Workspace, hosting: Hosting) -> Context:
    """Build the `Context`, and refuse settings that are unsafe or cannot work."""
    roots = (workspace.path, *(folder.expanduser().absolute() for folder in hosting.allow))
    for folder in roots[1:]:
        if not folder.is_dir():
            raise UserError(Problem("allow_missing", path=folder))
    if hosting.allow_remote_code and hosting.no_remote_code:
        raise UserError(Problem("flags_conflict", one="--allow-remote-code", other="--no-remote-code"))
    if hosting.framed and hosting.users:
        raise UserError(Problem("flags_conflict", one="--framed", other="--users"))
    remote_code = hosting.allow_remote_code or not (hosting.no_remote_code or hosting.users)
    endpoints = tuple(dict.fromkeys(map(Endpoint.parse, hosting.endpoint)))
    access = Access(roots, roots, remote_code, workspace.path_of, endpoints=endpoints)
    users = Users(hosting.users.expanduser().absolute()) if hosting.users else None
    if not is_loopback(hosting.host) and not users and not hosting.trusted_host:
        raise UserError(Problem("host_needs_login", host=hosting.host))
    for secret in filter(None, (users.path if users else None, hosting.tls_key or hosting.tls_cert)):
        if access.allows(secret):
            raise UserError(Problem("secret_in_reach", path=secret))
    if users and not users.names():
        raise UserError(Problem("users_unreadable", path=users.path))
    if hosting.tls_cert or hosting.tls_key:
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(hosting.tls_cert or "", hosting.tls_key)
        except OSError as error:
            raise UserError(Problem("tls_unusable", reason=error.strerror)) from None
    elif not is_loopback(hosting.host):
        if not (hosting.no_tls or hosting.trusted_host):
            raise UserError(Problem("host_needs_tls", host=hosting.host))
        print_warning(Problem("no_tls").as_json())
    workspace.path.mkdir(parents=True, exist_ok=True)
    return Context(workspace, access, Machine.this(), users, hosting.max_upload * 2**20)
