import http, { type ClientRequest, type IncomingMessage, type OutgoingHttpHeaders } from "node:http";
import https from "node:https";
import { isIP } from "node:net";
import { checkServerIdentity } from "node:tls";
import { urlToHttpOptions } from "node:url";
import { networkFailure, NoAnswer } from "./failures";
import { hostOf } from "./proxy";

export interface Endpoint {
  /** Its path is a prefix for every request. */
  url: URL;
  ca?: string;
  skipsVerification?: boolean;
  serverName?: string;
  proxy?: URL;
}

export interface Message {
  method: string;
  path: string;
  headers: OutgoingHttpHeaders;
  body?: string;
  cert?: string;
  key?: string;
  signal: AbortSignal;
  /** For the response to begin. */
  timeoutMs: number;
}

/** Consumes a response. `allow` gives it that much more time, from now. */
export type Reader<T> = (response: IncomingMessage, allow: (ms: number) => void) => Promise<T>;

/** Idle connections are closed before load balancers forget them. */
const POOL = { keepAlive: true, timeout: 50_000 };

export async function agentFor({ url, proxy }: Endpoint): Promise<http.Agent> {
  const isSecure = url.protocol === "https:";
  if (!proxy) return new (isSecure ? https : http).Agent(POOL);
  if (proxy.protocol === "socks5h:") return new (await import("socks-proxy-agent")).SocksProxyAgent(proxy, POOL);
  if (isSecure) return new (await import("https-proxy-agent")).HttpsProxyAgent(proxy, POOL);
  return new (await import("http-proxy-agent")).HttpProxyAgent(proxy, POOL);
}

/** HTTP to one server, over connections that are kept alive. */
export class Transport {
  /** The server's address, fit to be shown. */
  readonly address: string;
  private readonly prefix: string;
  private agent?: http.Agent;
  private agentReady?: Promise<http.Agent>;

  constructor(private readonly endpoint: Endpoint) {
    this.prefix = endpoint.url.pathname.replace(/\/+$/, "");
    this.address = endpoint.url.origin + this.prefix;
  }

  /** Rejects with the signal's reason if aborted, and with a SluiceError if the network fails. */
  async exchange<T>(message: Message, read: Reader<T>): Promise<T> {
    this.agent = await (this.agentReady ??= agentFor(this.endpoint));
    message.signal.throwIfAborted();
    let request: ClientRequest | undefined;
    let timer: NodeJS.Timeout | undefined;
    let abort = (): void => {};
    try {
      return await new Promise<T>((resolve, reject) => {
        const allow = (ms: number): void => {
          clearTimeout(timer);
          timer = setTimeout(() => reject(new NoAnswer(this.address, ms)), ms);
        };
        allow(message.timeoutMs);
        message.signal.addEventListener("abort", (abort = () => reject(message.signal.reason)));
        request = this.open(message).on("error", reject);
        // Otherwise the proxy's refusal would be read as the cluster's.
        request.on("proxyConnect", ({ statusCode }: { statusCode: number }) => {
          if (statusCode !== 200) reject(new Error(`the proxy answered ${statusCode}`));
        });
        request.on("response", (response) => void read(response, allow).then(resolve, reject)).end(message.body);
      });
    } catch (error) {
      request?.destroy();
      message.signal.throwIfAborted();
      // What broke or silenced one connection has probably done the same to the idle ones.
      for (const socket of Object.values(this.agent.freeSockets).flat()) socket?.destroy();
      throw networkFailure(error, this.address, this.endpoint.proxy);
    } finally {
      clearTimeout(timer);
      message.signal.removeEventListener("abort", abort);
    }
  }

  close(): void {
    this.agent?.destroy();
  }

  private open({ method, path, headers, cert, key }: Message): ClientRequest {
    const { url, ca, skipsVerification, serverName = hostOf(url) } = this.endpoint;
    const options = { ...urlToHttpOptions(url), agent: this.agent, method, path: this.prefix + path, headers };
    if (url.protocol === "http:") return http.request(options);
    return https.request({
      ...options,
      ca,
      cert,
      key,
      // Go trusts whichever certificate it is given, a root or not.
      allowPartialTrustChain: true,
      rejectUnauthorized: !skipsVerification,
      servername: isIP(serverName) ? "" : serverName,
      checkServerIdentity: (_, certificate) => checkServerIdentity(serverName, certificate),
    });
  }
}
