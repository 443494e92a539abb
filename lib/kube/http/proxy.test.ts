import { expect, test } from "vitest";
import { proxyFor } from "./proxy";

const PROXY = "proxy.test:3128";

test.each([
  ["https://api.corp.test", "", true],
  ["https://api.corp.test", "*", false],
  ["https://api.corp.test", "other.test, CORP.test", false],
  ["https://corp.test", ".corp.test", true],
  ["https://api.corp.test", "*.corp.test", false],
  ["https://api.notcorp.test", "corp.test", true],
  ["https://api.corp.test", "corp.test:443", false],
  ["https://api.corp.test:6443", "corp.test:443", true],
  ["https://192.0.2.7:6443", "192.0.2.0/24", false],
  ["https://192.0.2.7:6443", "192.0.2.0/99,192.0.2.128/25,2.7", true],
  ["https://192.0.2.7:6443", "192.0.2.7:6443", false],
  ["https://[2001:db8::1]", "2001:db8::/32", false],
  ["https://localhost:6443", "", false],
  ["https://127.0.0.2:6443", "", false],
  ["https://[::1]:6443", "", false],
  ["http://api.corp.test", "", false],
])("%s with NO_PROXY=%s goes through HTTPS_PROXY: %s", (server, exemptions, isProxied) => {
  const proxy = proxyFor(new URL(server), { HTTPS_PROXY: PROXY, no_proxy: exemptions });
  expect(proxy?.href).toBe(isProxied ? `http://${PROXY}/` : undefined);
});

test("proxy-url overrides the environment, and a bad one is refused without its password", () => {
  const server = new URL("https://localhost");
  expect(proxyFor(server, { NO_PROXY: "*" }, `socks5://${PROXY}`)?.href).toBe(`socks5h://${PROXY}`);
  expect(() => proxyFor(server, {}, `ftp://admin:secret@${PROXY}`)).toThrow(/^(?!.*secret).*proxy-url is not/);
});
