import { execa, type ResultPromise } from "execa";
import type { Api, Credentials } from "./api";
import type { ControlPlane } from "./control-plane";
import { writeKubeconfig, type Identity } from "./kubeconfig";
import { findTool } from "./tools";

/** The ways to a control plane, whatever its nodes are. */
export interface Access extends Credentials {
  /** The path of the administrator's kubeconfig. */
  kubeconfig: string;
  /** Temporary; it goes with the sandbox. */
  folder: string;
  /** Paths of a certificate for 127.0.0.1 that `ca` vouches for, and of its key. */
  tlsFiles: { cert: string; key: string };
  api: Api;
  /** It does not reject: read `exitCode`. */
  kubectl(...args: readonly string[]): ResultPromise<{ reject: false }>;
  kubeconfigFor(identity: Identity, server?: string): string;
  restartApiServer(): Promise<void>;
}

export async function accessTo(plane: ControlPlane): Promise<Access> {
  const { api, credentials, folder, tlsFiles } = plane;
  const kubectl = await findTool("kubectl");
  const kubeconfigFor: Access["kubeconfigFor"] = (identity, url = credentials.url) =>
    writeKubeconfig(folder, { ...credentials, url }, identity);
  const kubeconfig = kubeconfigFor({ token: credentials.token });
  return {
    ...credentials,
    kubeconfig,
    folder,
    tlsFiles,
    api,
    kubeconfigFor,
    // With the sandbox's folder for a home, kubectl reads no preferences and leaves no cache.
    kubectl: (...args) => execa(kubectl, args, { reject: false, env: { KUBECONFIG: kubeconfig, HOME: folder } }),
    restartApiServer: () => plane.restartApiServer(),
  };
}
