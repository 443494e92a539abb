import { readFileSync } from "node:fs";
import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { Readable } from "node:stream";
import { json, text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { createParser, type EventSourceMessage } from "eventsource-parser";
import { errorReplySchema, isSluiceError, messageOf, SluiceError, type ErrorCode } from "@/lib/api/errors";
import { proxyFor } from "@/lib/kube/http/proxy";
import { agentFor } from "@/lib/kube/http/transport";
import { stopping } from "../signals";
import { warn } from "../terminal/output";

export interface ServerAddress {
  server: string;
  context?: string;
}

interface Call {
  query?: object;
  /** With one, the call is a POST. */
  body?: object;
  /** A POST that does no harm if it arrives twice. */
  repeatable?: boolean;
  /** How long the server may say nothing. */
  silenceMs?: number;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

/** As long as a server may be away and still go on with its runs by itself. */
const PATIENCE_MS = 5 * 60_000;
const RETRY_MS = 1000;
/** A stream has a heartbeat every 15 s. */
const SILENCE_MS = 45_000;

/** Read for each request, since a projected token is replaced during a long roll. */
function readToken(): string | undefined {
  const { SLUICE_TOKEN, SLUICE_TOKEN_FILE } = process.env;
  let token: string | undefined;
  try {
    token = (SLUICE_TOKEN ?? (SLUICE_TOKEN_FILE && readFileSync(SLUICE_TOKEN_FILE, "utf8")))?.trim();
  } catch (error) {
    throw new SluiceError("invalid", `SLUICE_TOKEN_FILE cannot be read (${messageOf(error)}).`);
  }
  if (!/[^ -~]/.test(token ?? "")) return token;
  throw new SluiceError("invalid", "The token has a line break, or another character that no token has.");
}

const isPassing = (error: unknown): boolean =>
  isSluiceError(error) && ["unreachable", "cluster-login", "busy"].includes(error.code);

/** The HTTP API of a shared server. It throws the server's own errors, and follows no redirect. */
export class ServerApi {
  private readonly base: URL;
  private readonly agent: Promise<http.Agent>;
  private warned = false;
  /** Whoever follows a run waits for a server that restarts. Others are told at once. */
  private following = false;

  constructor(private readonly address: ServerAddress) {
    const url = URL.parse(address.server.replace(/\/*$/, "/"));
    // The value is not repeated, since a sign-in link or a password may be in it.
    if (!url || !/^https?:$/.test(url.protocol) || url.search || url.username || url.password) {
      throw new SluiceError(
        "invalid",
        "--server takes an address such as https://sluice.example.com, and the token goes in SLUICE_TOKEN.",
      );
    }
    this.base = url;
    this.agent = agentFor({ url, proxy: proxyFor(url, process.env) });
  }

  async json<Reply>(path: string, call: Call = {}): Promise<Reply> {
    const reply = await this.text(path, call);
    try {
      return JSON.parse(reply) as Reply;
    } catch {
      throw this.notSluice("with something other than JSON", "invalid");
    }
  }

  text(path: string, call: Call): Promise<string> {
    const attempt = async (): Promise<string> => text(this.chunksOf(await this.send(path, call)));
    return call.body && !call.repeatable ? attempt() : this.patiently(attempt, call.signal);
  }

  async bytes(path: string): Promise<Readable> {
    return Readable.from(this.chunksOf(await this.send(path, { silenceMs: PATIENCE_MS })));
  }

  /** Goes on where it was cut. It ends when the server ends it, or the signal fires. */
  async *stream<Message>(path: string, signal: AbortSignal, after = 0): AsyncGenerator<Message> {
    this.following = true;
    for (let lastId = String(after); !signal.aborted;) {
      let response: IncomingMessage | undefined;
      try {
        const call = { headers: { "last-event-id": lastId }, signal };
        response = await this.patiently(() => this.send(path, call), signal);
        const events: EventSourceMessage[] = [];
        const parser = createParser({ onEvent: (event) => events.push(event) });
        for await (const chunk of response.setEncoding("utf8")) {
          parser.feed(chunk as string);
          for (const { id = lastId, data } of events.splice(0)) {
            lastId = id;
            yield JSON.parse(data) as Message;
          }
        }
        return;
      } catch (error) {
        if (signal.aborted) return;
        if (!response) throw error;
        await sleep(RETRY_MS);
      }
    }
  }

  private async patiently<Result>(attempt: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(RETRY_MS)) {
      try {
        const result = await attempt();
        this.warned = false;
        return result;
      } catch (error) {
        const isOver = stopping.aborted || signal?.aborted || Date.now() > deadline;
        if (!this.following || !isPassing(error) || isOver) throw error;
        if (!this.warned) warn(`${messageOf(error)} Trying again for five minutes.`);
        this.warned = true;
      }
    }
  }

  private async send(
    path: string,
    { query, body, headers, signal, silenceMs = SILENCE_MS }: Call,
  ): Promise<IncomingMessage> {
    const url = new URL(`api/${path}`, this.base);
    for (const [name, value] of Object.entries({ ...query, context: this.address.context })) {
      if (value !== undefined) url.searchParams.set(name, String(value));
    }
    const token = readToken();
    const options = {
      agent: await this.agent,
      method: body ? "POST" : "GET",
      headers: {
        ...headers,
        ...(token && { authorization: `Bearer ${token}` }),
        ...(body && { "content-type": "application/json" }),
      },
      signal,
    };
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const request = (url.protocol === "https:" ? https : http).request(url, options, resolve);
      request.setTimeout(silenceMs, () => request.destroy(new Error(`silent for ${silenceMs / 1000} s`)));
      request.on("error", (error) => reject(this.lost(error))).end(JSON.stringify(body));
    });
    const { statusCode: status = 0 } = response;
    if (status < 300) return response;
    const reply = errorReplySchema.loose().safeParse(await json(response).catch(() => undefined)).data;
    if (status === 401) {
      const cause = token ? "does not accept the token, which may have expired" : "needs a token";
      throw new SluiceError(
        "unauthenticated",
        `The server ${this.base.origin} ${cause}: set SLUICE_TOKEN to its own, or to a Kubernetes token.`,
      );
    }
    if (!reply) throw this.notSluice(String(status), status >= 500 ? "unreachable" : "invalid");
    const { error, ...details } = reply;
    throw new SluiceError(error.code as ErrorCode, error.message, details);
  }

  private async *chunksOf(response: IncomingMessage): AsyncGenerator<Buffer> {
    try {
      yield* response;
    } catch (error) {
      throw this.lost(error);
    }
  }

  private notSluice(how: string, code: ErrorCode): SluiceError {
    return new SluiceError(
      code,
      `${this.base.href} answered ${how}, and not as Sluice does: check --server, and any proxy in between.`,
    );
  }

  private lost(error: unknown): SluiceError {
    const cause = messageOf(error) || (error as NodeJS.ErrnoException).code;
    return new SluiceError("unreachable", `There is no answer from the server ${this.base.origin} (${cause}).`);
  }
}
