import type { Connection, Request } from "./connection";
import { resultOf, type Address } from "./requests";

/** A row of `kubectl get`: the name, the number of keys and the age. Even an object's metadata can hold its values. */
const WITHOUT_OBJECT = { accept: "application/json;as=Table;v=v1;g=meta.k8s.io", query: { includeObject: "None" } };

/** Whether the ConfigMap or Secret exists, if the server says. */
export async function exists(
  connection: Connection,
  address: Address,
  limits: Pick<Request, "signal" | "timeoutMs">,
): Promise<boolean | undefined> {
  const [namespace, name] = [address.namespace, address.name].map(encodeURIComponent);
  const path = `/api/v1/namespaces/${namespace}/${address.plural}/${name}`;
  const { outcome } = resultOf(await connection.request({ path, ...WITHOUT_OBJECT, ...limits }), address);
  return outcome === "refused" ? undefined : outcome === "done";
}
