"""Loopback stand-ins for PagerDuty, Slack and a heartbeat monitor.

Each is a context manager with a `url`, and refuses what the real service documents as invalid.
"""

import html
import json
import threading
from collections import deque
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class StandIn:
    method = "POST"
    path = "/"

    def __init__(self):
        self.requests = 0
        self._scripted = deque()
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        self.url = f"http://127.0.0.1:{self._server.server_port}{self.path}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def fail(self, status, times=1, *, retry_after=None, body="try again"):
        """Answer the next requests with `status`, or with "drop" or "hang" not at all."""
        headers = {} if retry_after is None else {"Retry-After": str(retry_after)}
        self._scripted.extend([(status, body, headers)] * times)

    def answer(self, method, path, body):
        with self._lock:
            self.requests += 1
            if self._scripted:
                reply = self._scripted.popleft()
            elif (method, path) != (self.method, self.path):
                reply = (404, f"Cannot {method} {path}", {})
            else:
                reply = (*self.receive(body), {})
        if reply[0] == "hang":
            self._closing.wait()
        return reply

    def receive(self, body):
        raise NotImplementedError


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, text, headers = self.server.stand_in.answer(self.command, self.path, body)
        if status in ("drop", "hang"):
            return
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(text.encode())}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        """Keep test output clean."""


@dataclass
class Incident:
    key: str
    triggers: list
    status: str = "open"


class PagerDutyServer(StandIn):
    """`incidents` lists every incident ever opened; `events`, every event accepted."""

    path = "/v2/enqueue"
    routing_key = "0123456789abcdef" * 2

    def __init__(self):
        super().__init__()
        self.events = []
        self.incidents = []

    @property
    def open(self):
        return {each.key: each for each in self.incidents if each.status == "open"}

    def receive(self, body):
        if len(body) > 512_000:
            return 400, "Payload too large"
        event = json.loads(body)
        if errors := self._errors(event):
            return 400, json.dumps({"status": "invalid event", "errors": errors})
        self.events.append(event)
        key = event.get("dedup_key") or f"generated-{len(self.events)}"
        if event["event_action"] == "trigger":
            if key not in self.open:
                self.incidents.append(Incident(key, []))
            self.open[key].triggers.append(event)
        elif event["event_action"] == "resolve" and key in self.open:
            self.open[key].status = "resolved"
        return 202, json.dumps({"status": "success", "dedup_key": key})

    def _errors(self, event):
        action, key = event.get("event_action"), event.get("dedup_key", "")
        payload = event.get("payload", {})
        rules = {
            "Invalid routing key": event.get("routing_key") == self.routing_key,
            "Invalid event_action": action in ("trigger", "acknowledge", "resolve"),
            "dedup_key is too long": len(key) <= 255,
            "dedup_key is missing": action == "trigger" or key,
        }
        if action == "trigger":
            rules |= {
                "summary is missing or too long": 0 < len(payload.get("summary", "")) <= 1024,
                "source is missing": payload.get("source"),
                "Invalid severity": payload.get("severity")
                in ("critical", "error", "warning", "info"),
                "A link has no href": all(link.get("href") for link in event.get("links", [])),
            }
        return [error for error, holds in rules.items() if not holds]


class SlackServer(StandIn):
    """`messages` lists the payloads accepted; `texts`, each as a reader sees it."""

    path = "/services/T0000000/B0000000/stand-in-webhook-token"

    def __init__(self):
        super().__init__()
        self.messages = []

    @property
    def texts(self):
        return [
            html.unescape("\n".join(block["text"]["text"] for block in message["blocks"]))
            for message in self.messages
        ]

    def receive(self, body):
        message = json.loads(body)
        blocks = message.get("blocks", [])
        if not blocks and not message.get("text"):
            return 400, "no_text"
        if len(blocks) > 50 or not all(map(self._is_valid, blocks)):
            return 400, "invalid_blocks"
        self.messages.append(message)
        return 200, "ok"

    @staticmethod
    def _is_valid(block):
        text = block["text"]
        if block["type"] == "header":
            return text["type"] == "plain_text" and 0 < len(text["text"]) <= 150
        return block["type"] == "section" and 0 < len(text["text"]) <= 3000


class HeartbeatServer(StandIn):
    method = "GET"
    path = "/ping/stand-in-heartbeat-token"
    pings = 0

    def receive(self, body):
        self.pings += 1
        return 200, "OK"
