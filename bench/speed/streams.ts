import { once } from "node:events";
import { get, type IncomingMessage } from "node:http";
import { createParser, type EventSourceParser } from "eventsource-parser";
import type { ServedSluice } from "@/e2e/support/sluice";
import type { NodesPatch } from "@/lib/api/nodes";

/** What an open nodes page holds. Nothing is read from it until the caller does so. */
export async function openNodesStream({ url, token }: ServedSluice, signal?: AbortSignal): Promise<IncomingMessage> {
  const request = get(`${url}/api/nodes/stream`, {
    agent: false,
    signal,
    headers: { authorization: `Bearer ${token}` },
  });
  request.on("error", () => {});
  const [stream] = (await once(request, "response")) as [IncomingMessage];
  if (stream.statusCode !== 200) throw new Error(`The nodes stream answered ${stream.statusCode}.`);
  // It ends by being cut, from either side.
  return stream.on("error", () => {});
}

/** Keeps each node's latest verdict, as an open nodes page does. */
export async function followVerdicts(sluice: ServedSluice, signal: AbortSignal): Promise<ReadonlyMap<string, string>> {
  const verdicts = new Map<string, string>();
  const parser = verdictParser((name, verdict) => verdicts.set(name, verdict));
  (await openNodesStream(sluice, signal)).setEncoding("utf8").on("data", (chunk: string) => parser.feed(chunk));
  return verdicts;
}

const verdictParser = (onVerdict: (name: string, verdict: string) => unknown): EventSourceParser =>
  createParser({
    onEvent({ data }) {
      for (const { name, drain } of (JSON.parse(data) as NodesPatch).nodes) if (drain) onVerdict(name, drain.verdict);
    },
  });

/** Resolves once every node has its verdict. `judged` gathers their names meanwhile. */
export async function awaitVerdicts(
  sluice: ServedSluice,
  size: number,
  judged: Set<string>,
  signal: AbortSignal,
): Promise<void> {
  const parser = verdictParser((name) => judged.add(name));
  for await (const chunk of (await openNodesStream(sluice, signal)).setEncoding("utf8")) {
    parser.feed(chunk as string);
    if (judged.size === size) return;
  }
  throw new Error("The nodes stream ended early.");
}
