"""An agent's side of Holdpoint, with only Python's standard library."""
import json
import os
import urllib.request


def api(path, body=None):
    request = urllib.request.Request(
        os.environ["HOLDPOINT_URL"] + "/v1" + path,
        data=None if body is None else json.dumps(body).encode(),
        headers={"Authorization": "Bearer " + os.environ["HOLDPOINT_KEY"]},
    )
    with urllib.request.urlopen(request) as response:
        return json.load(response)


def execute(tool, schema, args, key):
    """Runs tool(**args) if it is allowed or approved. Returns what to tell the model."""
    turn = api("/rounds", {"tool": {"name": tool.__name__, "schema": schema}, "args": args, "key": key})
    while turn["status"] == "pending":
        if not turn["claimable"]:
            turn = api(f"/rounds/{turn['id']}?waitMs=50000")
            continue
        call = "/calls/" + turn["claimable"][0]
        claim = api(call + "/claim", {})
        turn = claim["round"]
        if claim["granted"]:
            try:
                ending = {"output": tool(**claim["args"])}  # the approver may have edited them
            except (TimeoutError, ConnectionError) as error:
                ending = {"cause": "interrupted", "reason": str(error)}
            except Exception as error:
                ending = {"cause": "threw", "reason": str(error)}
            turn = api(call + "/settle", {"token": claim["token"], **ending})
    return turn["results"][0]["message"]


def refund(order, amount):
    with open("refunds.txt", "a") as refunds:
        print(order, amount, file=refunds)
    return f"Refunded {amount}."


# With a schema, an approver can edit the arguments.
SCHEMA = {"type": "object", "properties": {"order": {"type": "string"}, "amount": {"type": "number"}}}
print(execute(refund, SCHEMA, {"order": "A1", "amount": 500}, key="ticket-17"))
