import { setTimeout as sleep } from "node:timers/promises";
import { listed } from "@/lib/api/common";
import { inert } from "@/lib/api/inert";
import type { Options } from "@/lib/api/options";
import { whoRan } from "@/lib/api/record";
import type { DrainRequest, RunState } from "@/lib/api/runs";
import type { Plan } from "@/lib/drain/events";
import type { Run } from "@/lib/drain/run";
import { digestOf, outageSummary } from "./digest";
import type { Entry } from "./journal-entries";
import { WebhookClient } from "./webhook";

/** How long a pod stays stuck before anyone is called. */
const STUCK_MS = 15_000;

export interface Webhook {
  url: string;
  format: "json" | "slack";
}

type Occasion = "started" | "needs-attention" | "node-ready-for-maintenance" | "window-closed" | "ended";

/** A run that is queued again and again, as after a restart, has one window that closed. */
const wasWorking = ({ at }: Entry, run: Run): boolean => run.startedAt !== undefined && run.waitsSince === at;

interface Notice extends Pick<Plan, "by" | "reason"> {
  event: Occasion;
  /** Absent for a start that was refused. */
  run?: string;
  state: RunState | "refused";
  context: string;
  nodes: string[];
  node?: string;
  resumedBy?: string;
  message: string;
  digest?: string;
}

function occasionOf(entry: Entry, run: Run): Occasion | undefined {
  if (entry.type === "started" && entry.at === run.startedAt) return "started";
  if (entry.type === "paused" && !entry.by) return "needs-attention";
  if (entry.type === "maintenance-unattended") return "needs-attention";
  if (entry.type === "node-phase" && entry.phase === "maintenance") return "node-ready-for-maintenance";
  if (entry.type === "queued" && run.plan.schedule?.window && wasWorking(entry, run)) return "window-closed";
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

  private readonly client: WebhookClient;

  constructor(
    private readonly webhook: Webhook,
    private readonly onUndelivered: (message: string, run?: string) => void,
  ) {
    this.client = new WebhookClient(webhook.url);
  }

  notice(entry: Entry, run: Run, context: string): void {
    const occasion = occasionOf(entry, run);
    const text =
      occasion === "started"
        ? `Started by ${whoRan({ by: run.plan.by, resumedBy: run.resumedBy })}${run.plan.reason ? `: ${run.plan.reason}` : "."}`
        : entry.text;
    if (occasion) this.post(occasion, text, run, context, "node" in entry ? entry.node : undefined);
    if (entry.type === "pod-waiting" && entry.wait?.stuck) this.reportIfStillStuck(run, context);
    if (entry.type === "node-empty" || entry.type === "ended") this.stuck.delete(run.plan.id);
  }

  refused({ nodes, options, reason }: DrainRequest, by: string, context: string, message: string): void {
    this.send(options, { event: "needs-attention", state: "refused", context, nodes, by, reason, message });
  }

  /** Gives the last messages a moment to leave, and longer where the webhook has asked for a pause. */
  async close(): Promise<void> {
    await Promise.race([this.sending, sleep(2000, undefined, { ref: false })]);
    if (this.client.isThrottled) await Promise.race([this.sending, sleep(8000, undefined, { ref: false })]);
    this.closed.abort();
    await this.sending;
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
    const { state, resumedBy } = run;
    const nodes = [...run.nodes.keys()];
    const digest = options.roll && event !== "started" && !node ? inert(digestOf(run)) : undefined;
    // A roll that has succeeded says the rest itself.
    const more = digest && (state === "succeeded" ? outageSummary(run) : digest);
    this.send(options, { event, run: id, state, context, nodes, node, by, resumedBy, reason, message, digest }, more);
  }

  private send({ roll }: Options, notice: Notice, more?: string): void {
    const { event, run: id, state, context, nodes, message } = notice;
    const text = inert(
      `${roll ? "Roll" : "Drain"} ${id ? `${id} ` : ""}of ${listed(nodes)} on ${context} (${state}). ${message}${more ? ` ${more}` : ""}`,
    );
    const body = JSON.stringify(
      this.webhook.format === "slack"
        ? { text: slackText(text), mrkdwn: false, parse: "none" }
        : { ...notice, message: inert(message), text, at: new Date().toISOString() },
    );
    this.sending = this.sending.then(async () => {
      const cause = await this.client.deliver(body, this.closed.signal);
      if (cause) this.onUndelivered(`The "${event}" notification was not delivered: ${cause}.`, id);
    });
  }
}
