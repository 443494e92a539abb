import { isSluiceError, messageOf, SluiceError } from "@/lib/api/errors";

const CHECK_NETWORK = "check that the cluster is running and that your network or VPN reaches it";

/** No answer came in time. */
export class NoAnswer extends SluiceError {
  constructor(address: string, ms: number) {
    super("unreachable", `${address} did not answer within ${Math.round(ms / 1000)} s: ${CHECK_NETWORK}.`);
  }
}

const CAUSES: Readonly<Record<string, string>> = {
  ECONNREFUSED: "connection refused",
  ECONNRESET: "the connection was cut",
  EPIPE: "the connection was cut",
  ENOTFOUND: "no such host",
  EAI_AGAIN: "its name could not be looked up",
  ETIMEDOUT: "the connection timed out",
  EHOSTUNREACH: "no route to the host",
  ENETUNREACH: "no route to the network",
  EPROTO: "it does not speak TLS",
};

export function networkFailure(error: unknown, address: string, proxy?: URL): SluiceError {
  if (isSluiceError(error)) return error;
  const { code = "" } = error as NodeJS.ErrnoException;
  const cause = CAUSES[code] ?? messageOf(error).trim();
  if (/^ERR_(OSSL|INVALID_CHAR|SSL_.*ALERT.*(CERTIFICATE|_CA))/.test(code)) {
    return new SluiceError(
      "cluster-login",
      `The credentials for ${address} cannot be used (${code}): renew the kubeconfig's certificate or token.`,
    );
  }
  if (/CERT|UNABLE_TO_VERIFY/.test(code)) {
    return new SluiceError(
      "unreachable",
      `The certificate of ${address} is not trusted (${cause}): check the kubeconfig's certificate-authority and tls-server-name.`,
    );
  }
  const route = proxy ? ` through the proxy ${proxy.host}` : "";
  return new SluiceError("unreachable", `Cannot reach ${address}${route} (${cause}): ${CHECK_NETWORK}.`);
}
