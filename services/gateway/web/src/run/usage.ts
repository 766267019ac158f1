import type { Run } from "../api/types";
import { dollars } from "../ui/format";

const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0);

export function usageOf({ model_calls, calls }: Run) {
  const prices = model_calls.flatMap((call) => call.cost_usd ?? []);
  const complete = prices.length === model_calls.length;
  return {
    tokens: sum(model_calls.map((call) => call.input_tokens + call.output_tokens)),
    modelSeconds: sum(model_calls.map((call) => call.seconds)),
    apiSeconds: sum(calls.map((call) => call.seconds ?? 0)),
    /** Null if no model's price is known. */
    cost: complete || prices.length ? `${complete ? "" : "over "}${dollars(sum(prices))}` : null,
  };
}
