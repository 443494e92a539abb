/** Across files the first definition wins, whole: of the current context, and of each name. */
import { listed } from "@/lib/api/common";
import { SluiceError } from "@/lib/api/errors";
import { brokenKubeconfig, type ClusterEntry, type KubeconfigFile, type UserEntry } from "./file";

export const contextNames = (files: KubeconfigFile[]): string[] => [
  ...new Set(files.flatMap(({ contexts }) => contexts.flatMap(({ name }) => name || []))),
];

export const currentContext = (files: KubeconfigFile[]): string | undefined =>
  files.find(({ current }) => current)?.current;

function missing(files: KubeconfigFile[], what: string): SluiceError {
  const names = contextNames(files);
  const wayOut =
    names.length > 0
      ? `choose one with --context (it has ${listed(names, 8)})`
      : "add one, or name another kubeconfig with --kubeconfig";
  return new SluiceError("invalid", `The kubeconfig has no ${what}: ${wayOut}.`);
}

/** As in kubectl, a context whose user is not defined is anonymous. */
export function resolveContext(
  files: KubeconfigFile[],
  wanted?: string,
): { name: string; cluster: ClusterEntry; user: UserEntry; missingUser?: string } {
  const name = wanted || currentContext(files);
  if (!name) throw missing(files, contextNames(files).length > 0 ? "current context" : "contexts");
  const context = files.flatMap(({ contexts }) => contexts).find((entry) => entry.name === name);
  if (!context) throw missing(files, `context "${name}"`);
  const cluster = files.flatMap(({ clusters }) => clusters).find((entry) => entry.name === context.cluster);
  if (!cluster) {
    throw brokenKubeconfig(context.file, `has no cluster "${context.cluster ?? ""}" for the context "${name}"`);
  }
  const user = files.flatMap(({ users }) => users).find((entry) => entry.name === context.user);
  return {
    name,
    cluster,
    user: user ?? { name: "", file: context.file },
    missingUser: user ? undefined : context.user || "",
  };
}
