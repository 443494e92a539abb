import { setTimeout as sleep } from "node:timers/promises";
import type { Environment } from "@/lib/kube/environment";
import { proxyFor } from "@/lib/kube/http/proxy";
import { readReply, type Reply } from "@/lib/kube/http/reply";
import { Transport } from "@/lib/kube/http/transport";

const TIMEOUT_MS = 5000;
const ATTEMPTS = 4;

const mayPass = ({ status }: Reply): boolean => status === 408 || status === 429 || status >= 500;

/** Posts JSON to one address, through the environment's proxy. */
export class WebhookClient {
  /** The last answer asked for a pause. */
  isThrottled = false;

  constructor(
    private readonly url: string,
    private readonly env: Environment = process.env,
    private readonly firstBackoffMs = 1000,
  ) {}

  /** Resolves with why it was not delivered. The address is a credential, so no words that could hold it are passed on. */
  async deliver(body: string, signal: AbortSignal): Promise<string | undefined> {
    for (let attempt = 1; !signal.aborted; attempt++) {
      const reply = await this.post(body, signal).catch(() => undefined);
      this.isThrottled = reply?.status === 429;
      if (reply?.ok) return undefined;
      const cause = reply ? `the webhook answered ${reply.status}` : "the webhook did not answer";
      if (attempt === ATTEMPTS || (reply && !mayPass(reply))) return cause;
      const waitMs = Math.max((reply?.retryAfterSeconds ?? 0) * 1000, this.firstBackoffMs * 2 ** (attempt - 1));
      await sleep(waitMs, undefined, { signal }).catch(() => undefined);
      if (signal.aborted) return `${cause} before Sluice stopped`;
    }
    return "Sluice stopped while the webhook kept an earlier one waiting";
  }

  private async post(body: string, signal: AbortSignal): Promise<Reply> {
    const url = new URL(this.url);
    const transport = new Transport({ url: new URL("/", url), proxy: proxyFor(url, this.env) });
    const headers = {
      "content-type": "application/json",
      "content-length": Buffer.byteLength(body),
      "user-agent": "sluice",
    };
    const message = { method: "POST", path: url.pathname + url.search, headers, body, signal, timeoutMs: TIMEOUT_MS };
    return transport.exchange(message, readReply).finally(() => transport.close());
  }
}
