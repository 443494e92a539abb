import type { IncomingMessage } from "node:http";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { z } from "zod";
import { struct } from "../objects/fields";

export interface Reply {
  status: number;
  ok: boolean;
  /** Undefined unless it is JSON. */
  body: unknown;
  /** For a failure: the server's own words, on one line. */
  message: string;
  /** At most a minute: a longer wait would look like a hang, and asking once a minute burdens nobody. */
  retryAfterSeconds?: number;
  /** What admission and the API server warn of, whether or not the request succeeded. */
  warnings?: string[];
}

const PAUSE_LIMIT_MS = 20_000;
const LONGEST_MESSAGE = 2000;
const LONGEST_RETRY_AFTER_SECONDS = 60;

const status = struct({
  code: z.number(),
  reason: z.string(),
  message: z.string(),
  details: struct({
    name: z.string(),
    kind: z.string(),
    retryAfterSeconds: z.number(),
    causes: z.array(struct({ reason: z.string(), message: z.string() })),
  }),
}).extend({ kind: z.literal("Status") });

/** The API server explains its failures in a Status. A proxy in front of it does not. */
export const statusOf = (body: unknown): z.infer<typeof status> | undefined => status.safeParse(body).data;

/** Undefined for anything else. The parser's own error would quote the text, which may hold a credential. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function secondsUntil(retryAfter: string | undefined): number | undefined {
  if (!retryAfter) return undefined;
  const seconds = /^\d+$/.test(retryAfter) ? Number(retryAfter) : (Date.parse(retryAfter) - Date.now()) / 1000;
  return seconds > 0 ? Math.ceil(seconds) : undefined;
}

function messageIn(body: unknown, text: string, response: IncomingMessage): string {
  const isPage = /^\s*</.test(text);
  const words = statusOf(body)?.message || (!isPage && text.trim()) || response.statusMessage || "";
  return words.replace(/\s+/g, " ");
}

/** Kubernetes sends `299 - "text"`. A proxy may join several into one header. */
const warningsIn = ({ headers }: IncomingMessage): string[] =>
  [
    ...Buffer.from(headers.warning ?? "", "latin1")
      .toString()
      .matchAll(/\b299 \S+ "((?:[^"\\]|\\.)*)"/g),
  ].map(([, text = ""]) => text.replace(/\\(.)/g, "$1"));

/** `secret` is kept out of the message, should a proxy echo the request. */
export async function readReply(
  response: IncomingMessage,
  allow: (ms: number) => void,
  secret?: string,
): Promise<Reply> {
  const chunks: Buffer[] = [];
  for await (const chunk of response) {
    chunks.push(chunk as Buffer);
    allow(PAUSE_LIMIT_MS);
  }
  const bytes = Buffer.concat(chunks);
  const isZipped = response.headers["content-encoding"] === "gzip";
  const text = (isZipped ? await promisify(gunzip)(bytes, { chunkSize: 1 << 18 }) : bytes).toString();
  const body = parseJson(text);
  const status = response.statusCode ?? 0;
  const shown = (words: string): string =>
    (secret ? words.replaceAll(secret, "[credential]") : words).slice(0, LONGEST_MESSAGE);
  const warnings = response.headers.warning ? warningsIn(response).map(shown) : undefined;
  if (status >= 200 && status < 300) return { status, ok: true, body, message: "", warnings };

  const asked = secondsUntil(response.headers["retry-after"]) ?? statusOf(body)?.details?.retryAfterSeconds ?? 0;
  return {
    status,
    ok: false,
    body,
    message: shown(messageIn(body, text, response)),
    warnings,
    retryAfterSeconds: asked > 0 ? Math.min(asked, LONGEST_RETRY_AFTER_SECONDS) : undefined,
  };
}
