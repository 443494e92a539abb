/** Go's rules for choosing a proxy. Node's libraries differ on address ranges, subdomains and loopback. */
import { BlockList, isIP } from "node:net";
import { SluiceError } from "@/lib/api/errors";
import type { Environment } from "../environment";

export const hostOf = (url: URL): string => url.hostname.replace(/^\[|\]$/g, "");

function isInRange(host: string, range: string): boolean {
  const [address = "", bits] = range.split("/");
  const version = isIP(address);
  const width = version === 4 ? 32 : 128;
  const prefix = Number(bits ?? width);
  if (!version || version !== isIP(host) || !/^\d+$/.test(String(prefix)) || prefix > width) return false;
  const family = version === 4 ? "ipv4" : "ipv6";
  const list = new BlockList();
  list.addSubnet(address, prefix, family);
  return list.check(host, family);
}

function isExempt(url: URL, entry: string): boolean {
  const host = hostOf(url);
  if (entry === "*" || isInRange(host, entry)) return true;
  const [, name, port] = /^\[?(.+?)\]?(?::(\d+))?$/.exec(entry) ?? [];
  if (!name || (port && port !== (url.port || (url.protocol === "https:" ? "443" : "80")))) return false;
  if (isIP(host)) return isInRange(host, name);
  return /^\*?\./.test(name) ? host.endsWith(name.replace("*", "")) : host === name || host.endsWith(`.${name}`);
}

function fromEnvironment(url: URL, env: Environment): string | undefined {
  const variable = (name: string): string => env[name] || env[name.toLowerCase()] || "";
  const exemptions = ["127.0.0.0/8", "::1", ...variable("NO_PROXY").toLowerCase().split(",")];
  if (url.hostname === "localhost" || exemptions.some((entry) => isExempt(url, entry.trim()))) return undefined;
  const proxy = variable(url.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY");
  return !proxy || proxy.includes("://") ? proxy : `http://${proxy}`;
}

/** `configured` is the cluster's `proxy-url`, to which no exemption applies. */
export function proxyFor(url: URL, env: Environment, configured?: string): URL | undefined {
  const address = configured ?? fromEnvironment(url, env);
  if (!address) return undefined;
  // In Go a SOCKS proxy always resolves the name itself.
  const proxy = URL.parse(address.replace(/^socks5:/, "socks5h:"));
  if (proxy && /^(https?|socks5h):$/.test(proxy.protocol)) return proxy;
  const source = configured ? "The kubeconfig's proxy-url" : "The proxy in HTTPS_PROXY or HTTP_PROXY";
  throw new SluiceError("invalid", `${source} is not an http, https or socks5 URL: correct it.`);
}
