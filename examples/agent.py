"""An agent's side of Holdpoint, with only Python's standard library."""
import json
import os
import threading
import time
import urllib.error
import urllib.request
import uuid
from decimal import Decimal

LEASE_MS = 30_000
PATIENCE_SECONDS = 60


def api(path, body=None):
    """Tries again while the server is away or busy. Each request below has a key or a token, so that is safe."""
    request = urllib.request.Request(
        os.environ["HOLDPOINT_URL"] + "/v1" + path,
        data=None if body is None else json.dumps(body, allow_nan=False).encode(),
        headers={"Authorization": "Bearer " + os.environ["HOLDPOINT_KEY"], "Content-Type": "application/json"},
    )
    deadline = None
    while True:
        try:
            with urllib.request.urlopen(request, timeout=70) as response:
                return json.load(response)
        except OSError as error:
            if isinstance(error, urllib.error.HTTPError) and error.code not in (429, 502, 503, 504):
                raise RuntimeError(f"Holdpoint refused {path}: {error.read().decode()}") from None
            deadline = deadline or time.monotonic() + PATIENCE_SECONDS
            if time.monotonic() > deadline:
                raise
            time.sleep(0.5)


def keep_lease(round_id, token, done):
    """Without this, a tool that outlasts its lease is taken for crashed, and its outcome for unknown."""
    while not done.wait(LEASE_MS / 3000):
        if not api(f"/rounds/{round_id}/renew", {"holder": token, "leaseMs": LEASE_MS})["held"]:
            return


def as_json(output):
    """It cannot fail, since the effect has happened. A Decimal or a date becomes text."""
    try:
        return json.loads(json.dumps(output, default=str, allow_nan=False))
    except (TypeError, ValueError, RecursionError):
        return repr(output)


def attempt(tool, args):
    try:
        output = tool(**args)
    except (TimeoutError, ConnectionError) as error:  # add your client's own: the effect may have happened
        return {"cause": "interrupted", "reason": repr(error)}
    except Exception as error:
        return {"cause": "threw", "reason": repr(error)}
    return {"output": as_json(output)}


def execute(tool, schema, args, key):
    """Runs tool(**args) if it is allowed or approved, once for each key. Returns what to tell the model."""
    turn = api("/rounds", {"tool": {"name": tool.__name__, "schema": schema}, "args": args, "key": key})
    while turn["status"] == "pending":
        if not turn["claimable"]:
            turn = api(f"/rounds/{turn['id']}?waitMs=50000")
            continue
        call, token = "/calls/" + turn["claimable"][0], uuid.uuid4().hex
        claim = api(call + "/claim", {"token": token, "leaseMs": LEASE_MS})
        turn = claim["round"]
        if claim["granted"]:
            done = threading.Event()
            threading.Thread(target=keep_lease, args=(turn["id"], token, done), daemon=True).start()
            try:
                ending = attempt(tool, claim["args"])  # the approver may have edited them
                turn = api(call + "/settle", {"token": token, **ending})
            finally:
                done.set()
    return turn["results"][0]["message"]


def refund(order, amount):
    with open("refunds.txt", "a") as refunds:
        print(order, amount, file=refunds)
    return {"message": f"Refunded {amount}.", "amount": Decimal(str(amount))}


if __name__ == "__main__":
    # With a schema, an approver can edit the arguments.
    SCHEMA = {"type": "object", "properties": {"order": {"type": "string"}, "amount": {"type": "number"}}}
    print(execute(refund, SCHEMA, {"order": "A1", "amount": 500}, key="ticket-17"))
