import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import path from "node:path";
import envPaths from "env-paths";
import { execa } from "execa";
import pLimit from "p-limit";
import which from "which";
import { SluiceError } from "@/lib/api/errors";

const USUAL = "1.34";
/** The minor version of the control plane. */
export const kubernetesVersion = (): string => process.env.SLUICE_KUBERNETES || USUAL;
export const CACHE = path.join(envPaths("sluice", { suffix: "" }).cache, "tools");
const inTurn = pLimit(1);

interface Tool {
  /** What conda-forge calls it. */
  package: string;
  versionFlags: readonly string[];
  /** What a copy on PATH has to print. */
  version: RegExp;
}

const kubernetes = (part: string, ...versionFlags: string[]): Tool => ({
  get package() {
    return `kubernetes-${part}=${kubernetesVersion()}`;
  },
  versionFlags,
  get version() {
    return new RegExp(` v${kubernetesVersion()}\\.`);
  },
});

const TOOLS = {
  etcd: { package: "etcd", versionFlags: ["--version"], version: /Version: 3\.([4-9]|\d\d)\./ },
  "kube-apiserver": kubernetes("server", "--version"),
  "kube-controller-manager": kubernetes("server", "--version"),
  "kube-scheduler": kubernetes("server", "--version"),
  kubelet: kubernetes("server", "--version"),
  "kube-proxy": kubernetes("server", "--version"),
  kubectl: kubernetes("client", "version", "--client"),
  helm: { package: "kubernetes-helm", versionFlags: ["version"], version: /"v[34]\./ },
  "oauth2-proxy": { package: "oauth2-proxy", versionFlags: ["--version"], version: /oauth2-proxy/ },
  prometheus: { package: "prometheus", versionFlags: ["--version"], version: /prometheus, version [23]\./ },
} satisfies Record<string, Tool>;

export type ToolName = keyof typeof TOOLS;

const cacheOf = (name: ToolName): string =>
  name.startsWith("kube") && kubernetesVersion() !== USUAL ? `${CACHE}-${kubernetesVersion()}` : CACHE;

/** Looks in the folder $SLUICE_TOOLS, on PATH and in the cache folder, and else installs it there from conda-forge. */
export function findTool(name: ToolName, env = process.env, prefix = cacheOf(name)): Promise<string> {
  // One at a time, so that sandboxes which start together do not install into the same folder at once.
  return inTurn(() => findOrInstall(name, env, prefix));
}

async function findOrInstall(name: ToolName, env: NodeJS.ProcessEnv, prefix: string): Promise<string> {
  const cached = path.join(prefix, "bin", name);
  const found =
    (env.SLUICE_TOOLS && lookUp(name, env.SLUICE_TOOLS)) ||
    (await onPath(name, env)) ||
    lookUp(name, path.dirname(cached));
  if (found) return found;
  await install(name, prefix, env);
  return cached;
}

/** $SLUICE_BROWSER, else a Chromium on PATH. */
export function findBrowser(env = process.env): string | undefined {
  const names = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
  return env.SLUICE_BROWSER || names.map((name) => lookUp(name, env.PATH)).find(Boolean);
}

const lookUp = (name: string, folders: string | undefined): string | undefined =>
  (folders && which.sync(name, { path: folders, nothrow: true })) || undefined;

async function onPath(name: ToolName, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const file = lookUp(name, env.PATH);
  if (!file) return undefined;
  const { stdout } = await execa(file, TOOLS[name].versionFlags, { reject: false, timeout: 20_000 });
  return TOOLS[name].version.test(stdout) ? file : undefined;
}

async function install(name: ToolName, prefix: string, env: NodeJS.ProcessEnv): Promise<void> {
  const wanted = TOOLS[name].package;
  const byHand = `put conda-forge's ${wanted} on PATH or in the folder $SLUICE_TOOLS`;
  const installer = ["micromamba", "mamba", "conda"].map((each) => lookUp(each, env.PATH)).find(Boolean);
  if (!installer) {
    throw new SluiceError(
      "not-found",
      `The sandbox needs ${name}: install micromamba, which fetches it, or ${byHand}.`,
    );
  }
  console.error(`Installing ${wanted} from conda-forge into ${prefix}`);
  // `create` would empty a folder that holds other tools already.
  const verb = existsSync(path.join(prefix, "conda-meta")) ? "install" : "create";
  await mkdir(path.dirname(prefix), { recursive: true });
  const flags = ["--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"];
  const { failed, stderr } = await execa(installer, [verb, ...flags, wanted], { reject: false, env });
  if (failed) {
    const cause = stderr.trim().split("\n").at(-1)?.trim();
    throw new SluiceError(
      "unreachable",
      `${path.basename(installer)} could not install ${name} (${cause}): ${byHand}.`,
    );
  }
}
