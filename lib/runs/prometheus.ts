import { z } from "zod";
import type { Alarms } from "@/lib/drain/policy-input";

export interface PrometheusSettings {
  url: string;
  gates?: readonly string[];
}

const CRITICAL_ALERTS = 'ALERTS{alertstate="firing",severity="critical"}';
export const POLL_MS = 2000;
const DEADLINE_MS = 5000;
const MOST_NAMED = 20;

const series = z.array(z.object({ metric: z.record(z.string(), z.string()) }));
const replySchema = z.union([
  z.object({
    status: z.literal("success"),
    data: z.object({ resultType: z.enum(["vector", "matrix"]), result: series }),
  }),
  z.object({ status: z.literal("error"), error: z.string() }),
]);

/** The names of the series that a query returns. No error holds the address, which may hold a password. */
async function ask(base: string, query: string, signal: AbortSignal): Promise<string[]> {
  const url = new URL("api/v1/query", base.replace(/\/?$/, "/"));
  const login = url.username && Buffer.from(decodeURIComponent(`${url.username}:${url.password}`)).toString("base64");
  url.username = url.password = "";
  const reply = await fetch(url, {
    method: "POST",
    headers: login ? { authorization: `Basic ${login}` } : {},
    body: new URLSearchParams({ query }),
    redirect: "manual",
    signal: AbortSignal.any([signal, AbortSignal.timeout(DEADLINE_MS)]),
  }).catch(() => {
    throw new Error("it does not answer");
  });
  const body = replySchema.safeParse(await reply.json().catch(() => undefined)).data;
  if (!body) throw new Error(`it answered ${reply.status} to ${query}, with no list of series`);
  if (body.status === "error") throw new Error(`it refuses ${query} (${body.error.slice(0, 300)})`);
  return body.data.result.map(({ metric }) => metric.alertname ?? `a series for ${query}`);
}

/** Keeps the latest answer to the gate queries, for as long as a run keeps asking. */
export class Prometheus {
  latest: Alarms = { askedAt: 0, firing: [] };
  private isAsking = false;

  constructor(private readonly settings: PrometheusSettings) {}

  refresh(signal: AbortSignal, onAnswer: () => void): void {
    const askedAt = Date.now();
    if (this.isAsking || askedAt < this.latest.askedAt + POLL_MS) return;
    this.isAsking = true;
    const { url, gates = [CRITICAL_ALERTS] } = this.settings;
    void Promise.all(gates.map((query) => ask(url, query, signal)))
      .then(
        (names): Alarms => ({ askedAt, firing: [...new Set(names.flat())].sort().slice(0, MOST_NAMED) }),
        (error: Error): Alarms => ({ askedAt, firing: [], error: error.message }),
      )
      .then((alarms) => {
        this.latest = alarms;
        this.isAsking = false;
        onAnswer();
      });
  }
}
