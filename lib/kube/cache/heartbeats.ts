import { z } from "zod";
import type { Heartbeat } from "@/lib/cluster/heartbeats";
import type { Connection } from "../connection";
import { integer, struct, text } from "../objects/fields";

const EVERY_MS = 500;
/** The rest between two lists grows with the time that one takes, up to this. */
const SLOWEST_MS = 3000;
const FORGOTTEN_MS = 10_000;
const DEFAULT_LEASE_SECONDS = 40;

const item = z.object({
  metadata: z.object({ name: text }),
  spec: struct({ renewTime: text, leaseDurationSeconds: integer }).nullish(),
  status: struct({ conditions: z.array(struct({ type: text, lastHeartbeatTime: text })) }).nullish(),
});
const list = z.object({ items: z.array(item) });
type Item = z.infer<typeof item>;

interface Source {
  path: string;
  forbidden: string;
  missing: string;
  /** It changes with each beat, and is never read as a time. */
  stampOf(item: Item): string | null | undefined;
}

export const LEASES: Source = {
  path: "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases",
  forbidden: "Sluice may not list leases in kube-node-lease",
  missing: "it has no Lease",
  stampOf: ({ spec }) => spec?.renewTime,
};

export const STATUS_REPORTS: Source = {
  path: "/api/v1/nodes",
  forbidden: "Sluice may not list nodes",
  missing: "it is not registered",
  stampOf: ({ status }) => status?.conditions?.find(({ type }) => type === "Ready")?.lastHeartbeatTime,
};

interface Followed extends Heartbeat {
  askedAt: number;
  /** `at` is when the request was sent, so a later change has come after it. */
  read?: { stamp: ReturnType<Source["stampOf"]>; at: number };
}

/** Lists, and does not watch: a watch that lags would pass old beats off as new. */
export class HeartbeatPoller {
  private readonly followed = new Map<string, Followed>();
  private readonly stopped = new AbortController();
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly connection: Connection,
    private readonly source: Source,
    private readonly onPoll: () => void,
  ) {}

  of(node: string): Heartbeat {
    const askedAt = Date.now();
    const known = this.followed.get(node) ?? { beats: [], watchedSince: askedAt, patienceMs: patienceOf(undefined) };
    const followed = Object.assign(known, { askedAt });
    this.followed.set(node, followed);
    this.book(0);
    return followed;
  }

  stop(): void {
    this.stopped.abort();
    clearTimeout(this.timer);
  }

  private book(delay: number): void {
    if (!this.stopped.signal.aborted) this.timer ??= setTimeout(() => void this.poll(), delay);
  }

  private async poll(): Promise<void> {
    const at = Date.now();
    const { path, forbidden, missing, stampOf } = this.source;
    const asked = [...this.followed];
    const query = { fieldSelector: asked.length === 1 ? `metadata.name=${asked[0]?.[0]}` : undefined };
    const reply = await this.connection.request({ path, query, signal: this.stopped.signal }).catch(() => undefined);
    const items = reply?.ok ? list.safeParse(reply.body).data?.items : undefined;
    const byName = new Map(items?.map((each) => [each.metadata.name, each]));
    const restMs = Math.min(EVERY_MS + 10 * (Date.now() - at), SLOWEST_MS);
    for (const [node, followed] of asked) {
      if (at - followed.askedAt > FORGOTTEN_MS) this.followed.delete(node);
      if (reply?.status === 403) Object.assign(followed, { unreadable: forbidden, unchanged: undefined });
      if (!items) continue;
      const found = byName.get(node);
      const stamp = found && stampOf(found);
      const { read, beats, unchanged } = followed;
      if (read && stamp && stamp !== read.stamp) followed.beats = [read.at, ...beats.slice(0, 1)];
      Object.assign(followed, {
        read: { stamp, at },
        unchanged: { from: unchanged && stamp === read?.stamp ? unchanged.from : Date.now(), to: at },
        // The last beat is dated up to one rest early, and the next is seen up to one rest late.
        patienceMs: patienceOf(found) + 2 * restMs,
        unreadable: found ? undefined : missing,
      });
    }
    this.timer = undefined;
    if (this.followed.size > 0) this.book(restMs);
    this.onPoll();
  }
}

/** A kubelet renews four times in its Lease's duration, so this is two renewals. */
const patienceOf = (found: Item | undefined): number =>
  ((found?.spec?.leaseDurationSeconds ?? DEFAULT_LEASE_SECONDS) * 1000) / 2;
