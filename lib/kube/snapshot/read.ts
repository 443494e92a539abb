import { open } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { DecodeStream } from "encoding-sniffer";
import { SluiceError } from "@/lib/api/errors";
import type { ClusterState } from "@/lib/cluster/state";
import { fileProblem, UNICODE } from "../files";
import { Collector } from "./collector";
import { Flaw } from "./format";

type Progress = (done: number, total: number) => void;

const FORMATS = {
  json: { limitMiB: 2048, wayOut: "write it with `sluice snapshot`, which keeps only what a drain needs" },
  yaml: { limitMiB: 64, wayOut: "write it as JSON, with `sluice snapshot` or `kubectl get -o json`" },
};

/** The text up to its first visible character, which tells the format. */
async function headOf(chunks: AsyncIterator<string>): Promise<string> {
  let head = "";
  while (head.trim() === "" && head.length < 2 ** 20) {
    const chunk = await chunks.next();
    if (chunk.done) break;
    head += chunk.value;
  }
  return head;
}

async function collect(path: string, onProgress?: Progress): Promise<ClusterState> {
  const file = await open(path);
  // A pipe has no size, so what has been read counts too.
  const { size } = await file.stat();
  const source = file.createReadStream();
  const collector = new Collector();

  await pipeline(source, new DecodeStream(UNICODE), async (decoded: AsyncIterable<string>) => {
    const rest = decoded[Symbol.asyncIterator]();
    const head = await headOf(rest);
    if (head.trim() === "") throw new Flaw("is empty: write it again");
    const format = /^\s*[{[]/.test(head) ? "json" : "yaml";
    const { limitMiB, wayOut } = FORMATS[format];

    async function* chunks(): AsyncGenerator<string> {
      for (let chunk: IteratorResult<string> = { value: head }; !chunk.done; chunk = await rest.next()) {
        const total = Math.max(size, source.bytesRead);
        if (total > limitMiB * 2 ** 20)
          throw new Flaw(`is over the ${limitMiB} MiB limit for ${format.toUpperCase()}: ${wayOut}`);
        yield chunk.value;
        onProgress?.(source.bytesRead, total);
      }
    }

    const read = format === "json" ? (await import("./json")).readJson : (await import("./yaml")).readYaml;
    await read(chunks(), collector);
  });
  return collector.finish();
}

/** Reads what `sluice snapshot` or `kubectl get -o json|yaml` wrote. Progress is in bytes. */
export async function readSnapshot(path: string, onProgress?: Progress): Promise<ClusterState> {
  try {
    return await collect(path, onProgress);
  } catch (error) {
    if (error instanceof Flaw) throw new SluiceError("invalid", `The snapshot ${path} ${error.message}.`);
    if (!(error instanceof Error && "errno" in error)) throw error;
    const problem = fileProblem(error as NodeJS.ErrnoException);
    throw new SluiceError("invalid", `The snapshot ${path} ${problem}: check the path given to --snapshot.`);
  }
}
