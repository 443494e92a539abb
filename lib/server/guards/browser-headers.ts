import type { IncomingMessage, ServerResponse } from "node:http";
import { randomSecret } from "./credentials";

const policy = (nonce: string, dev: boolean): string =>
  [
    "default-src 'none'",
    // React's development build evaluates code, and the development overlay writes its own styles.
    `script-src 'self' 'nonce-${nonce}' 'strict-dynamic'${dev ? " 'unsafe-eval'" : ""}`,
    `style-src 'self' ${dev ? "'unsafe-inline'" : `'nonce-${nonce}'`}`,
    "style-src-attr 'unsafe-inline'",
    "img-src 'self' data:",
    "font-src 'self'",
    "connect-src 'self'",
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join("; ");

/** Sets what every reply tells a browser, and returns the nonce that the page's scripts and styles must carry. */
export function setBrowserHeaders(request: IncomingMessage, response: ServerResponse, dev: boolean): string {
  const nonce = randomSecret();
  const contentPolicy = policy(nonce, dev);
  // Next takes the nonce from the request.
  request.headers["content-security-policy"] = contentPolicy;
  request.headers["x-nonce"] = nonce;
  response.setHeader("content-security-policy", contentPolicy);
  response.setHeader("x-frame-options", "DENY");
  response.setHeader("x-content-type-options", "nosniff");
  response.setHeader("referrer-policy", "same-origin");
  response.setHeader("cross-origin-resource-policy", "same-origin");
  return nonce;
}
