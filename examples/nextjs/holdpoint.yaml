# Any other payment is the customer's own to approve.
allow:
  - { tool: credit, when: args.amount <= 10 }
require:
  - { tool: credit, when: args.amount > 1000, approvers: [finance] }
  - { tool: refund, when: args.amount > 1000, approvers: [finance] }
deny:
  - { tool: credit, when: args.amount > 9000, reason: Suspected fraud. }
  - { tool: refund, when: args.amount > 9000, reason: Suspected fraud. }
