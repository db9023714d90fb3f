"""An application on a real port of loopback, with the official client."""

import threading
from contextlib import contextmanager

import openai
import uvicorn

from core.network import listen


@contextmanager
def client_of(app, key="secret"):
    listener, url = listen("127.0.0.1", 0)
    server = uvicorn.Server(uvicorn.Config(app, log_level="critical", ws="none"))
    threading.Thread(target=server.run, args=[[listener]], daemon=True).start()
    try:
        yield openai.OpenAI(base_url=f"{url}/v1", api_key=key, max_retries=0, timeout=60)
    finally:
        server.should_exit = True


ASK = [{"role": "user", "content": "Box 77 is for SKY"}]
