import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { dump } from "js-yaml";
import type { Credentials } from "./api";

/** A user is the administrator impersonating them, so RBAC judges them as themselves. */
export type Identity = { user: string; groups?: readonly string[] } | { token: string };

/** Writes a kubeconfig with the one context `sandbox` into `folder`, and returns its path. */
export function writeKubeconfig(
  folder: string,
  { url, ca, token, serverName }: Credentials & { serverName?: string },
  identity: Identity,
): string {
  const name = "sandbox";
  const user = "token" in identity ? identity : { token, as: identity.user, "as-groups": identity.groups };
  const config = {
    apiVersion: "v1",
    kind: "Config",
    "current-context": name,
    contexts: [{ name, context: { cluster: name, user: name } }],
    clusters: [
      {
        name,
        cluster: {
          server: url,
          "tls-server-name": serverName,
          "certificate-authority-data": Buffer.from(ca).toString("base64"),
        },
      },
    ],
    users: [{ name, user }],
  };
  const file = path.join(folder, `${randomUUID()}.kubeconfig`);
  writeFileSync(file, dump(config, { skipInvalid: true }), { mode: 0o600 });
  return file;
}
