/** The one call that the examples' models make. */
export const REFUND = { id: "call_1", tool: "refund", args: { order: "A1", amount: 500 } };

export function refund({ order, amount }) {
  console.log(`Refunding $${amount} for ${order}.`);
  return "Refunded.";
}
