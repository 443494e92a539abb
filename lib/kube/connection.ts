import { setTimeout as sleep } from "node:timers/promises";
import { SluiceError } from "@/lib/api/errors";
import type { Credential } from "./config/credential";
import { Login } from "./config/login";
import type { Target } from "./config/target";
import { unlessAborted, withController } from "./http/abort";
import { readReply, type Reply } from "./http/reply";
import { Slots } from "./http/slots";
import { Transport, type Reader } from "./http/transport";

export interface Request {
  method?: string;
  path: string;
  query?: Record<string, string | number | undefined>;
  /** JSON; with PATCH, a merge patch. */
  body?: string;
  accept?: string;
  signal?: AbortSignal;
  /** For the answer to begin, counted from when the request is sent. */
  timeoutMs?: number;
  /** Waits out `Retry-After` and asks again, a few times. */
  patient?: boolean;
  /** Lists and watches keep the cache current, so they never queue behind other requests. */
  skipsQueue?: boolean;
  /** Consumes a successful response in place of reading it as JSON. */
  read?: Reader<void>;
}

const IN_FLIGHT = 32;
const SLOT_LEASE_MS = 3000;
const TIMEOUT_MS = 20_000;
const PATIENT_ATTEMPTS = 6;

function pathOf({ path, query = {} }: Request): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  return given.length > 0 ? `${path}?${new URLSearchParams(given.map(([name, value]) => [name, `${value}`]))}` : path;
}

/** Requests to one cluster as one user. It stays bound to them whatever happens to the kubeconfig. */
export class Connection {
  readonly server: string;
  /** Set where the context has no user, or names one that is not defined. */
  readonly missingUser?: string;
  private readonly closed = new AbortController();
  private readonly slots = new Slots(IN_FLIGHT, SLOT_LEASE_MS);
  private readonly transport: Transport;
  private readonly login: Login;

  constructor(
    readonly context: string,
    private readonly target: Target,
  ) {
    this.transport = new Transport(target.endpoint);
    this.login = new Login(target.obtainCredential, this.closed.signal);
    this.missingUser = target.missingUser;
    this.server = this.transport.address;
  }

  /** Resolves with any status. Rejects with a SluiceError if no answer can be had, or with the signal's reason. */
  request(request: Request): Promise<Reply> {
    return withController([request.signal, this.closed.signal], async ({ signal }) => {
      const attempt = (): Promise<Reply> => this.sendLoggedIn(request, signal);
      for (let attempts = 1; ; attempts++) {
        const reply = await (request.skipsQueue ? attempt() : this.slots.run(attempt, signal));
        if (!request.patient || !reply.retryAfterSeconds || attempts === PATIENT_ATTEMPTS) return reply;
        await sleep(reply.retryAfterSeconds * 1000, undefined, { signal });
      }
    });
  }

  close(): void {
    this.closed.abort(new SluiceError("unreachable", `The connection to ${this.server} has been closed.`));
    this.transport.close();
  }

  /** A request that got a 401 was not carried out, so it is safe to repeat with a new credential. */
  private async sendLoggedIn(request: Request, signal: AbortSignal): Promise<Reply> {
    const first = await unlessAborted(this.login.credential(), signal);
    const reply = await this.send(request, first, signal);
    if (reply.status !== 401) return reply;
    this.login.reject(first);
    const second = await unlessAborted(this.login.credential(), signal);
    const isNew = second.authorization !== first.authorization || second.cert !== first.cert;
    return isNew ? this.send(request, second, signal) : reply;
  }

  private send(request: Request, { authorization, cert, key }: Credential, signal: AbortSignal): Promise<Reply> {
    const { method = "GET", timeoutMs = TIMEOUT_MS, body, read } = request;
    const headers = {
      ...this.target.headers,
      accept: request.accept ?? "application/json",
      "user-agent": "sluice",
      ...(authorization && { authorization }),
      ...(this.target.compresses && !read && { "accept-encoding": "gzip" }),
      ...(body && {
        "content-type": method === "PATCH" ? "application/merge-patch+json" : "application/json",
        "content-length": Buffer.byteLength(body),
      }),
    };
    const message = { method, path: pathOf(request), headers, body, cert, key, signal, timeoutMs };
    return this.transport.exchange(message, async (response, allow) => {
      if (!read || response.statusCode !== 200) return readReply(response, allow, authorization?.split(" ")[1]);
      await read(response, allow);
      return { status: 200, ok: true, body: undefined, message: "" };
    });
  }
}
