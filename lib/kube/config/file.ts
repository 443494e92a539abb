import { z } from "zod";
import { decodeBuffer } from "encoding-sniffer";
import { basename, dirname, resolve } from "node:path";
import { readFile } from "node:fs/promises";
import { UNICODE } from "@/lib/api/decode";
import { SluiceError } from "@/lib/api/errors";
import { InvalidYaml, parseYaml } from "@/lib/api/yaml";
import { fileProblem } from "../files";
import { flag, optional, struct, text, texts } from "../objects/fields";

const cluster = struct({
  server: text,
  "certificate-authority": text,
  "certificate-authority-data": text,
  "insecure-skip-tls-verify": flag,
  "tls-server-name": text,
  "proxy-url": text,
  "disable-compression": flag,
  extensions: z.array(struct({ name: text, extension: z.unknown() })),
});

const exec = z.object({
  command: text,
  apiVersion: text,
  ...optional({
    args: texts,
    env: z.array(z.object({ name: text, value: text.optional() })),
    installHint: text,
    provideClusterInfo: flag,
    interactiveMode: text,
  }),
});

const user = struct({
  token: text,
  tokenFile: text,
  username: text,
  password: text,
  "client-certificate": text,
  "client-certificate-data": text,
  "client-key": text,
  "client-key-data": text,
  as: text,
  "as-uid": text,
  "as-groups": texts,
  "as-user-extra": z.record(z.string(), texts),
  exec,
  "auth-provider": struct({ name: text, config: z.record(z.string(), text) }),
});

const context = struct({ cluster: text, user: text });

const kubeconfig = struct({
  "current-context": text,
  clusters: z.array(struct({ name: text, cluster })),
  users: z.array(struct({ name: text, user })),
  contexts: z.array(struct({ name: text, context })),
});

/** An entry remembers its file, since its relative paths start there. */
type Entry<Schema extends z.ZodType> = z.infer<Schema> & { name: string; file: string };
export type ClusterEntry = Entry<typeof cluster>;
export type UserEntry = Entry<typeof user>;
export type ExecConfig = z.infer<typeof exec>;

export interface KubeconfigFile {
  current?: string;
  clusters: ClusterEntry[];
  users: UserEntry[];
  contexts: Entry<typeof context>[];
}

export const brokenKubeconfig = (file: string, problem: string): SluiceError =>
  new SluiceError("invalid", `The kubeconfig ${file} ${problem}: correct it, or name another with --kubeconfig.`);

export const besideFile = ({ file }: { file: string }, path: string): string => resolve(dirname(file), path);

/** A bare name is looked up on PATH. */
export const commandPath = (entry: UserEntry, command: string): string =>
  basename(command) === command ? command : besideFile(entry, command);

/** The first of its documents, as in kubectl. Undefined if there is no such file. */
export async function readDocument(file: string): Promise<unknown> {
  const bytes = await readFile(file).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ENOENT") throw brokenKubeconfig(file, fileProblem(error));
  });
  try {
    return bytes && parseYaml(decodeBuffer(bytes, UNICODE), "kubeconfig")[0];
  } catch (error) {
    if (!(error instanceof InvalidYaml)) throw error;
    throw brokenKubeconfig(
      file,
      error.message + (/alias/.test(error.reason) ? " (an alias is unknown, contains itself or adds over 4 MiB)" : ""),
    );
  }
}

/** Undefined if the file is missing or blank. */
export async function readKubeconfigFile(file: string): Promise<KubeconfigFile | undefined> {
  const content = await readDocument(file);
  if (content === undefined || content === null) return undefined;

  const { data, error } = kubeconfig.safeParse(content);
  if (!data) {
    const path = z.core.toDotPath(error.issues[0]?.path ?? []);
    throw brokenKubeconfig(file, path ? `has a missing or bad ${path}` : "does not list clusters, users and contexts");
  }

  function entries<K extends string, T>(key: K, list?: ({ name?: string | null } & { [_ in K]?: T | null })[] | null) {
    const named = (list ?? []).map((item) => ({ ...(item[key] as T), name: item.name ?? "", file }));
    const seen = new Set<string>();
    const repeated = named.find(({ name }) => seen.size === seen.add(name).size);
    if (repeated) throw brokenKubeconfig(file, `defines the ${key} "${repeated.name}" twice`);
    return named;
  }

  return {
    current: data["current-context"] || undefined,
    clusters: entries<"cluster", z.infer<typeof cluster>>("cluster", data.clusters),
    users: entries<"user", z.infer<typeof user>>("user", data.users),
    contexts: entries<"context", z.infer<typeof context>>("context", data.contexts),
  };
}
