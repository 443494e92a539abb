import { onTestFinished } from "vitest";
import type { CredentialSource } from "@/lib/kube/config/credentials";
import { Connection } from "@/lib/kube/connection";

/** A connection that lasts as long as the test. Unlike a kubeconfig's, it sends its credential over plain http. */
export function connectionTo(
  url: string,
  obtainCredential: CredentialSource = async () => ({ expiresAt: Infinity }),
): Connection {
  const target = { endpoint: { url: new URL(url) }, headers: {}, compresses: true, obtainCredential };
  const connection = new Connection("test", target);
  onTestFinished(() => connection.close());
  return connection;
}
