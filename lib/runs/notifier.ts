import { setTimeout as sleep } from "node:timers/promises";
import { listed } from "@/lib/api/common";
import type { Run } from "@/lib/drain/run";
import type { Entry } from "./journal";

const DEADLINE_MS = 5000;
/** How long a pod stays stuck before anyone is called. */
const STUCK_MS = 15_000;

export interface Webhook {
  url: string;
  format: "json" | "slack";
}

type Occasion = "started" | "needs-attention" | "node-ready-for-maintenance" | "ended";

function occasionOf(entry: Entry, run: Run): Occasion | undefined {
  if (entry.type === "started" && entry.at === run.startedAt) return "started";
  if (entry.type === "paused" && !entry.by) return "needs-attention";
  if (entry.type === "node-phase" && entry.phase === "maintenance") return "node-ready-for-maintenance";
  return entry.type === "ended" ? "ended" : undefined;
}

/** Slack reads `<…>` as a link or a mention even with formatting off. */
const slackText = (text: string): string =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

/** Tells a webhook of a run's turning points, in order. A run never waits for it. */
export class Notifier {
  private sending: Promise<void> = Promise.resolve();
  private readonly closed = new AbortController();
  /** Runs whose stuck pods are being timed, or have been reported. */
  private readonly stuck = new Set<string>();

  constructor(
    private readonly webhook: Webhook,
    private readonly onError: (message: string) => void,
  ) {}

  notice(entry: Entry, run: Run, context: string): void {
    const occasion = occasionOf(entry, run);
    const text =
      occasion === "started"
        ? `Started by ${run.plan.by}${run.plan.reason ? `: ${run.plan.reason}` : "."}`
        : entry.text;
    if (occasion) this.post(occasion, text, run, context, "node" in entry ? entry.node : undefined);
    if (entry.type === "pod-waiting" && entry.wait?.stuck) this.reportIfStillStuck(run, context);
    if (entry.type === "node-empty" || entry.type === "ended") this.stuck.delete(run.plan.id);
  }

  /** Gives the last messages a moment to leave. */
  async close(): Promise<void> {
    await Promise.race([this.sending, sleep(2000, undefined, { ref: false })]);
    this.closed.abort();
  }

  private reportIfStillStuck(run: Run, context: string): void {
    if (this.stuck.has(run.plan.id)) return;
    this.stuck.add(run.plan.id);
    setTimeout(() => {
      const pod = run.state === "running" ? [...run.open].find(({ wait }) => wait?.stuck) : undefined;
      if (pod) this.post("needs-attention", `${pod.key}: ${pod.wait?.message}`, run, context, pod.node);
      else this.stuck.delete(run.plan.id);
    }, STUCK_MS).unref();
  }

  private post(event: Occasion, message: string, run: Run, context: string, node?: string): void {
    const { id, by, reason, options } = run.plan;
    const nodes = [...run.nodes.keys()];
    const text = `${options.roll ? "Roll" : "Drain"} ${id} of ${listed(nodes)} on ${context} (${run.state}). ${message}`;
    const body = JSON.stringify(
      this.webhook.format === "slack"
        ? { text: slackText(text), mrkdwn: false, parse: "none" }
        : {
            event,
            run: id,
            state: run.state,
            context,
            nodes,
            node,
            by,
            reason,
            message,
            text,
            at: new Date().toISOString(),
          },
    );
    this.sending = this.sending.then(() => this.deliver(body));
  }

  private async deliver(body: string): Promise<void> {
    const signal = AbortSignal.any([this.closed.signal, AbortSignal.timeout(DEADLINE_MS)]);
    const request = {
      method: "POST",
      headers: { "content-type": "application/json" },
      body,
      redirect: "error",
      signal,
    } as const;
    // The address is a credential, so no error that could hold it is passed on.
    const reply = await fetch(this.webhook.url, request).catch(() => undefined);
    await reply?.body?.cancel().catch(() => undefined);
    if (!reply?.ok) this.onError(`The notification webhook ${reply ? `answered ${reply.status}` : "did not answer"}.`);
  }
}
