import { z } from "zod";
import { isSluiceError, messageOf, SluiceError } from "@/lib/api/errors";
import { MAX_BODY_BYTES, MAX_LIST_ITEMS } from "../limits";

export const bodyTooLarge = (): SluiceError =>
  new SluiceError("too-large", `The request's body is over the limit of ${MAX_BODY_BYTES / 2 ** 20} MiB.`);

/** No body counts as `{}`. */
export async function readJson(body: ReadableStream<Uint8Array> | null): Promise<unknown> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  // The rest of a body that is too large is discarded, not cut off: a client that cannot finish may never read the reply.
  await new Promise<void>((resolve, reject) => {
    const write = (chunk: Uint8Array): void => {
      size += chunk.length;
      if (size > MAX_BODY_BYTES) reject(bodyTooLarge());
      else chunks.push(chunk);
    };
    (body?.pipeTo(new WritableStream({ write })) ?? Promise.resolve()).then(resolve, reject);
  });
  try {
    return JSON.parse(new TextDecoder().decode(Buffer.concat(chunks)).trim() || "{}", refuseLongLists);
  } catch (error) {
    if (isSluiceError(error)) throw error;
    throw new SluiceError("invalid", `The request's body is not JSON (${messageOf(error)}).`);
  }
}

/** Before the schema sees it, since that keeps a record of the fault in every item. */
function refuseLongLists(key: string, value: unknown): unknown {
  if (!Array.isArray(value) || value.length <= MAX_LIST_ITEMS) return value;
  throw new SluiceError("invalid", `The list "${key.slice(0, 50)}" is over the limit of ${MAX_LIST_ITEMS} items.`);
}

/** A form sends its empty fields too. */
export const queryOf = (url: URL): Record<string, string> =>
  Object.fromEntries([...url.searchParams].filter(([, value]) => value !== ""));

export const lastEventIdSchema = z.coerce.number().int().min(0);

/** For a parameter that holds JSON. */
export function fromJson(text: string, context: z.RefinementCtx): unknown {
  try {
    return JSON.parse(text);
  } catch {
    context.addIssue("It is not JSON.");
  }
}
