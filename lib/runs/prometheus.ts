import { z } from "zod";
import { readFile } from "node:fs/promises";
import { decoded } from "@/lib/api/decode";
import type { Alarms } from "@/lib/drain/policy-input";

export interface PrometheusSettings {
  url: string;
  gates?: readonly string[];
  token?: string;
  /** Read anew for each query, since a mounted token is rotated. */
  tokenFile?: string;
  /** The X-Scope-OrgID of Mimir, Cortex and Thanos. */
  tenant?: string;
}

const CRITICAL_ALERTS = 'ALERTS{alertstate="firing",severity="critical"}';
export const POLL_MS = 2000;
const DEADLINE_MS = 5000;
const MOST_NAMED = 20;

const series = z.array(z.object({ metric: z.record(z.string(), z.string()) }));
const replySchema = z.union([
  z.object({
    status: z.literal("success"),
    warnings: z.array(z.string()).nullish(),
    isPartial: z.boolean().nullish(),
    data: z.object({ resultType: z.enum(["vector", "matrix"]), result: series }),
  }),
  z.object({ status: z.literal("error"), error: z.string() }),
]);

async function headersFor({ url, token, tokenFile, tenant }: PrometheusSettings): Promise<Record<string, string>> {
  const { username, password } = new URL(url);
  const basic = username && `Basic ${Buffer.from(decodeURIComponent(`${username}:${password}`)).toString("base64")}`;
  const bearer = tokenFile
    ? decoded(await readFile(tokenFile).catch(() => Promise.reject(new Error("its token file cannot be read"))))
    : token;
  const authorization = bearer?.trim() ? `Bearer ${bearer.trim()}` : basic;
  return { ...(authorization && { authorization }), ...(tenant && { "x-scope-orgid": tenant }) };
}

/** The names of the series that a query returns. No error holds the address or a header, which may be a password. */
async function ask(settings: PrometheusSettings, query: string, signal: AbortSignal): Promise<string[]> {
  const [url, headers] = [new URL(settings.url), await headersFor(settings)];
  url.pathname = url.pathname.replace(/\/*$/, "/api/v1/query");
  url.username = url.password = "";
  const reply = await fetch(url, {
    method: "POST",
    headers,
    body: new URLSearchParams({ query }),
    redirect: "manual",
    signal: AbortSignal.any([signal, AbortSignal.timeout(DEADLINE_MS)]),
  }).catch(() => {
    throw new Error("it does not answer");
  });
  const secrets = Object.values(headers).map((value) => value.replace(/^(Basic|Bearer) /, ""));
  const quoted = (said: string): string =>
    secrets.reduce((text, secret) => text.replaceAll(secret, "…"), said).slice(0, 300);
  const body = replySchema.safeParse(await reply.json().catch(() => undefined)).data;
  if (body?.status === "error") throw new Error(`it refuses ${query} (${quoted(body.error)})`);
  if (!body || !reply.ok) throw new Error(`it answered ${reply.status} to ${query}, with no list of series to go by`);
  // Thanos and VictoriaMetrics answer from the stores that are up. Prometheus 2 also puts its advice on a query here.
  const gap = body.warnings?.find((warning) => !warning.startsWith("PromQL info"));
  if (gap !== undefined || body.isPartial)
    throw new Error(`its answer to ${query} is partial${gap ? ` (${quoted(gap)})` : ""}`);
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
    const { gates = [CRITICAL_ALERTS] } = this.settings;
    void Promise.all(gates.map((query) => ask(this.settings, query, signal)))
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
