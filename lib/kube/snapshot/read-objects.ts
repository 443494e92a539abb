import { SluiceError } from "@/lib/api/errors";
import { fileProblem } from "../files";
import { filesAt, peek, withText, type File } from "./files";
import { Flaw } from "./format";
import { Lists, type Visitor } from "./lists";

export type Progress = (done: number, total: number) => void;

const MIB = 2 ** 20;
const FORMATS = {
  json: { limitMiB: 2048, wayOut: "write it with `sluice snapshot`, which keeps only what a drain needs" },
  yaml: { limitMiB: 64, wayOut: "write it as JSON, with `sluice snapshot` or `kubectl get -o json`" },
};

const HEAD_LENGTH = 2 ** 14;
const NAMES_A_KIND = /\b(apiVersion|kind)["']?\s*:/;
/** An OpenShift Insights archive gives an object's kind only by its folder. */
const INSIGHTS_FOLDER = /(?:^|[\\/])config[\\/](\w+)[\\/](?:[^\\/]+[\\/])?[^\\/]+\.json$/;
const INSIGHTS_KINDS = new Map([
  ["node", "Node"],
  ["pod", "Pod"],
  ["pdbs", "PodDisruptionBudget"],
  ["persistentvolumes", "PersistentVolume"],
]);
const ARCHIVE = /^PK\p{Cc}{2}|^[^]{0,257}\0ustar/u;

/** `what` begins an error's sentence, and `flag` is where the path was given. */
export interface Source {
  paths: readonly string[];
  what: string;
  flag: string;
}

/** Turns what is wrong with a file into an error that names it. */
export async function naming<T>({ what, flag }: Source, path: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const refusal = (problem: string): SluiceError =>
      new SluiceError("invalid", `${what} ${path === "-" ? "on stdin" : path} ${problem}.`);
    if (error instanceof Flaw) throw refusal(error.message);
    if (!(error instanceof Error && "errno" in error)) throw error;
    const failure = error as NodeJS.ErrnoException;
    if (failure.code?.startsWith("Z_")) throw refusal("is a gzip file that is damaged or cut short: write it again");
    if (failure.path && failure.path !== path) throw refusal(`holds ${failure.path}, which ${fileProblem(failure)}`);
    throw refusal(`${fileProblem(failure)}: check the path given to ${flag}`);
  }
}

/** Hands every Kubernetes object in these files and folders to `visitor`. Progress is in bytes on disk. */
export async function readObjects(source: Source, visitor: Visitor, onProgress?: Progress): Promise<void> {
  const files: File[][] = [];
  for (const path of new Set(source.paths)) files.push(await naming(source, path, () => filesAt(path)));
  const total = files.flat().reduce((sum, { size }) => sum + size, 0);
  let done = 0;
  let lengthOfAll = 0;

  async function read(file: File, text: AsyncIterable<string>, bytesRead: () => number): Promise<void> {
    const [first, all] = await peek(
      text,
      (chunks) => chunks.join("").trim().length >= HEAD_LENGTH || chunks.join("").length > MIB,
    );
    const head = first.join("");
    const kind = INSIGHTS_KINDS.get(INSIGHTS_FOLDER.exec(file.path)?.[1] ?? "");
    if (kind) visitor.sample?.();
    else if (file.isFound && !NAMES_A_KIND.test(head)) return;
    if (head.trim() === "") throw new Flaw("is empty: write it again");
    if (ARCHIVE.test(head)) throw new Flaw("is an archive: unpack it, and give the folder");
    const format = /^\s*[{[]/.test(head) ? "json" : "yaml";
    const { limitMiB, wayOut } = FORMATS[format];

    async function* limited(): AsyncGenerator<string> {
      let length = 0;
      for await (const chunk of all) {
        length += chunk.length;
        lengthOfAll += chunk.length;
        if (Math.max(file.size, length) > limitMiB * MIB) {
          throw new Flaw(`is over the ${limitMiB} MiB limit for ${format.toUpperCase()}: ${wayOut}`);
        }
        if (Math.max(total, lengthOfAll) > FORMATS.json.limitMiB * MIB) {
          throw new Flaw(`and the other files are over the ${FORMATS.json.limitMiB} MiB limit: ${FORMATS.json.wayOut}`);
        }
        // What has been read from the disk runs ahead of what has been parsed.
        const at = done + Math.min(bytesRead(), length);
        onProgress?.(at, Math.max(at, total));
        yield chunk;
      }
    }

    const parse = format === "json" ? (await import("./json")).readJson : (await import("./yaml")).readYaml;
    await parse(limited(), new Lists(visitor, file.isFound, kind ? { kind: `${kind}List` } : undefined));
  }

  for (const file of files.flat()) {
    await naming(source, file.path, () => withText(file, (text, bytesRead) => read(file, text, bytesRead)));
    done += file.size;
  }
  onProgress?.(total, total);
}
