/** kubectl's preferences, of which Sluice reads one: which credential plugins may run. */
import { z } from "zod";
import which from "which";
import { decodeBuffer } from "encoding-sniffer";
import { join, resolve } from "node:path";
import { homedir } from "node:os";
import { readFile } from "node:fs/promises";
import { UNICODE } from "@/lib/api/decode";
import { SluiceError } from "@/lib/api/errors";
import { InvalidYaml, parseYaml } from "@/lib/api/yaml";
import type { Environment } from "../environment";
import { fileProblem } from "../files";
import { struct } from "../objects/fields";

const preference = struct({
  credentialPluginPolicy: z.enum(["", "AllowAll", "DenyAll", "Allowlist"]),
  // kubectl 1.35 calls it `name`.
  credentialPluginAllowlist: z.array(struct({ command: z.string(), name: z.string() })),
});

/** A policy that cannot be read forbids every plugin. */
async function readPreference(file: string, mustExist: boolean): Promise<z.infer<typeof preference>> {
  const broken = (problem: string): SluiceError =>
    new SluiceError("invalid", `The kuberc ${file} ${problem}, so no credential plugin is run: correct it.`);
  let content: unknown;
  try {
    content = parseYaml(decodeBuffer(await readFile(file), UNICODE), "kubeconfig").find((document) => document);
  } catch (error) {
    if (error instanceof InvalidYaml) throw broken(error.message);
    const failure = error as NodeJS.ErrnoException;
    if (mustExist || failure.code !== "ENOENT") throw broken(fileProblem(failure));
  }
  const { data, error } = preference.safeParse(content ?? {});
  if (!data) throw broken(`has a bad ${z.core.toDotPath(error.issues[0]?.path ?? []) || "form"}`);
  if (data.credentialPluginAllowlist && !data.credentialPluginPolicy) throw broken("has an allowlist but no policy");
  return data;
}

/** The program to run for `command`. Under an allowlist it is the path that was checked, whatever PATH the plugin is given. */
export async function permittedPlugin(command: string, env: Environment): Promise<string> {
  if (env.KUBERC === "off" || env.KUBECTL_KUBERC === "false") return command;
  const file = env.KUBERC || join(env.HOME || homedir(), ".kube", "kuberc");
  const { credentialPluginPolicy: policy, credentialPluginAllowlist: entries } = await readPreference(
    file,
    !!env.KUBERC,
  );
  if (!policy || policy === "AllowAll") return command;

  async function find(name: string): Promise<string | undefined> {
    const found = await which(name, { nothrow: true, path: env.PATH });
    return found ? resolve(found) : undefined;
  }
  const allowed = policy === "Allowlist" ? (entries ?? []).flatMap((entry) => entry.command || entry.name || []) : [];
  const path = await find(command);
  if (allowed.includes(command) || (path && (await Promise.all(allowed.map(find))).includes(path)))
    return path ?? command;
  throw new SluiceError(
    "cluster-login",
    `The credential plugin ${command} is not allowed by the credentialPluginPolicy ${policy} in ${file}: allow it there, or use another context.`,
  );
}
