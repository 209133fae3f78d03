#!/usr/bin/env bash
# An agent's side of Holdpoint, with curl and jq.
set -euo pipefail
api() { curl -sS --fail-with-body -H "Authorization: Bearer $HOLDPOINT_KEY" "$HOLDPOINT_URL/v1$1" "${@:2}"; }

# With a schema, an approver can edit the arguments. Without one, "tool": "refund" is enough.
round=$(api /rounds -d '{
  "tool": {"name": "refund", "schema": {"properties": {"order": {"type": "string"}, "amount": {"type": "number"}}}},
  "args": {"order": "A1", "amount": 500},
  "key": "ticket-17"
}')
while [ "$(jq -r .status <<<"$round")" = pending ]; do
  call=$(jq -r '.claimable[0] // empty' <<<"$round")
  if [ -z "$call" ]; then
    round=$(api "/rounds/$(jq -r .id <<<"$round")?waitMs=50000")
    continue
  fi
  claim=$(api "/calls/$call/claim" -d '{}')
  round=$(jq .round <<<"$claim")
  if [ "$(jq .granted <<<"$claim")" = true ]; then
    jq -r '"\(.args.order) \(.args.amount)"' <<<"$claim" >>refunds.txt # the tool, run with the claim's arguments
    round=$(api "/calls/$call/settle" -d "$(jq '{token, output: "Refunded \(.args.amount)."}' <<<"$claim")")
  fi
done
jq -r '.results[0].message' <<<"$round"
