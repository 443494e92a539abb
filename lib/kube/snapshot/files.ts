import { DecodeStream } from "encoding-sniffer";
import { createGunzip } from "node:zlib";
import { pipeline, type Readable } from "node:stream";
import { join } from "node:path";
import { opendir, stat } from "node:fs/promises";
import { createReadStream, type Stats } from "node:fs";
import { UNICODE } from "@/lib/api/decode";
import { Flaw } from "./format";

const MOST_ENTRIES = 100_000;
const DEEPEST_FOLDER = 16;
const DATA_FILE = /\.(json|ya?ml)(\.gz)?$/i;

export interface File {
  /** `-` is stdin. */
  path: string;
  /** On disk. A pipe has none. */
  size: number;
  /** It was found in a folder, and may be about something other than Kubernetes. */
  isFound?: boolean;
}

/** The file itself, or the JSON and YAML files under a folder, by name. */
export async function filesAt(path: string): Promise<File[]> {
  if (path === "-") {
    if (process.stdin.isTTY) throw new Flaw("is a terminal: pipe a file in");
    return [{ path, size: 0 }];
  }
  const root = await stat(path);
  if (!root.isDirectory()) return [{ path, size: root.size }];

  const files: File[] = [];
  let entries = 0;
  async function walk(folder: string, depth: number): Promise<void> {
    if (depth > DEEPEST_FOLDER)
      throw new Flaw(`is over the limit of ${DEEPEST_FOLDER} folders deep: give a folder inside it`);
    for await (const entry of await opendir(folder, { bufferSize: 256 })) {
      if (++entries > MOST_ENTRIES)
        throw new Flaw("is over the limit of 100,000 files and folders: give a folder inside it");
      const [inner, isData] = [join(folder, entry.name), DATA_FILE.test(entry.name)];
      if (entry.name.startsWith(".") || (entry.isFile() && !isData)) continue;
      // A link that leads nowhere matters only if it stands for objects.
      const found: Stats | undefined = await stat(inner).catch((error: unknown) =>
        isData ? Promise.reject(error) : undefined,
      );
      if (found?.isDirectory()) await walk(inner, depth + 1);
      else if (found?.isFile() && isData) files.push({ path: inner, size: found.size, isFound: true });
    }
  }
  await walk(path, 0);
  return files.sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** The first chunks, until `isEnough`, and then all chunks from the start. */
export async function peek<T>(
  source: AsyncIterable<T>,
  isEnough: (head: T[]) => boolean,
): Promise<[head: T[], all: AsyncGenerator<T>]> {
  const rest = source[Symbol.asyncIterator]();
  const head: T[] = [];
  for (let next = await rest.next(); !next.done; next = await rest.next()) {
    head.push(next.value);
    if (isEnough(head)) break;
  }
  async function* all(): AsyncGenerator<T> {
    yield* head;
    yield* { [Symbol.asyncIterator]: () => rest };
  }
  return [head, all()];
}

/** Lends `work` the file's text, unpacked and decoded, and how much of the file has been read. */
export async function withText(
  { path }: File,
  work: (text: AsyncIterable<string>, bytesRead: () => number) => Promise<void>,
): Promise<void> {
  const source: Readable & { bytesRead: number } =
    path === "-" ? process.stdin : createReadStream(path, { highWaterMark: 2 ** 16 });
  const decoded = new DecodeStream(UNICODE);
  try {
    const [head, bytes] = await peek<Buffer>(source, (chunks) => Buffer.concat(chunks).length >= 2);
    const isZipped = Buffer.concat(head).toString("hex", 0, 2) === "1f8b";
    // A failure destroys `decoded`, and so reaches `work`.
    if (isZipped) pipeline(bytes, createGunzip({ chunkSize: 2 ** 16 }), decoded, () => {});
    else pipeline(bytes, decoded, () => {});
    await work(decoded, () => source.bytesRead);
  } finally {
    source.destroy();
    decoded.destroy();
  }
}
