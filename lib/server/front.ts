import type { Logger } from "pino";
import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { SluiceError } from "@/lib/api/errors";
import { errorReply, methodNotAllowed, type ErrorReply } from "./api/error-reply";
import { bodyTooLarge } from "./api/input";
import { requestContext, type ServerContext } from "./api/request-context";
import { setBrowserHeaders } from "./guards/browser-headers";
import { isSameSecret, sessionCookie } from "./guards/credentials";
import { callerOf, checkAddress, unauthenticated, type Access } from "./guards/guard";
import { signInPage } from "./guards/sign-in-page";
import { MAX_BODY_BYTES } from "./limits";
import type { NextHandler } from "./next-app";

interface Front {
  access: Access;
  server: ServerContext;
  next: NextHandler;
  dev: boolean;
}

const PAGE_METHODS = ["GET", "HEAD"];
const NO_SUCH_PAGE = "/no-such-page";

/** Every request passes here before Next sees it, so no route, page or file can be left unguarded. */
export const frontListener =
  (front: Front): RequestListener =>
  (request, response) => {
    pass(request, response, front).catch((error: unknown) => refuse(response, errorReply(error, front.server.log)));
  };

async function pass(request: IncomingMessage, response: ServerResponse, front: Front): Promise<void> {
  const { access, server, dev } = front;
  const { method = "", url: target = "" } = request;
  const nonce = setBrowserHeaders(request, response, dev);
  const url = target.startsWith("/") && URL.parse(`http://sluice${target}`);
  if (!url) throw new SluiceError("invalid", "The request must name a path that begins with a slash.");
  // Next must route by the very path that the guards judge.
  request.url = url.pathname + url.search;
  const isApi = /^\/api(\/|$)/.test(url.pathname);
  const logAs = logWhenClosed(request, response, url.pathname, server.log);
  if (isApi) response.setHeader("cache-control", "no-store");

  checkAddress(request, url.pathname, access);
  if (!isApi && access.token && access.code && isSameSecret(url.searchParams.get("code") ?? "", access.code)) {
    return signIn(request, response, url, access.token);
  }
  const caller = await callerOf(request, url.pathname, access);
  if (!caller) {
    if (isApi || !request.headers.accept?.includes("text/html")) throw unauthenticated();
    response.writeHead(401, { "content-type": "text/html; charset=utf-8", "cache-control": "no-store" });
    return void response.end(signInPage(nonce, access.code !== undefined));
  }
  logAs(caller.kind === "owner" ? "owner" : caller.subject.name);
  if (Number(request.headers["content-length"]) > MAX_BODY_BYTES) throw bodyTooLarge();

  if (isApi) explainWrongMethod(method, response);
  else if (!dev && !PAGE_METHODS.includes(method)) return refuse(response, methodNotAllowed(PAGE_METHODS));
  if (!isDecodable(url.pathname)) {
    if (isApi) throw new SluiceError("invalid", "The path has a % that is not part of a valid escape.");
    // Next would answer with a bare 500.
    request.url = NO_SUCH_PAGE + url.search;
  }
  // So that a page says so before its scripts have run.
  request.headers["x-rehearsal"] = String(!server.sluice.connection());
  request.headers["x-context"] = encodeURIComponent(server.sluice.clusters.current);
  await requestContext.run({ server, caller, response }, front.next, request, response);
}

function isDecodable(path: string): boolean {
  try {
    decodeURIComponent(path);
    return true;
  } catch {
    return false;
  }
}

/** Next answers a method that a route lacks with an empty 405, and has no hook for giving it a body. */
function explainWrongMethod(method: string, response: ServerResponse): void {
  const writeHead = response.writeHead.bind(response);
  response.writeHead = (status: number, ...rest: unknown[]) => {
    response.writeHead = writeHead;
    if (status !== 405) return writeHead(status, ...(rest as []));
    refuse(response, methodNotAllowed(["GET", "POST"].filter((other) => other !== method)));
    return response;
  };
}

/** Trades the code for a cookie, and takes it out of the address bar. */
function signIn(request: IncomingMessage, response: ServerResponse, url: URL, token: string): void {
  url.searchParams.delete("code");
  response.writeHead(303, {
    // Two leading slashes would name another host.
    location: url.pathname.replace(/^\/+/, "/") + url.search,
    "set-cookie": sessionCookie(request.headers, token, Date.now()),
    "cache-control": "no-store",
  });
  response.end();
}

function refuse(response: ServerResponse, { status, headers, body }: ErrorReply): void {
  if (response.headersSent) return void response.destroy();
  response.writeHead(status, { ...headers, "content-type": "application/json" }).end(JSON.stringify(body));
}

/** Leaves out the query and the headers, which may hold credentials. Reading and heartbeats are logged only at debug level. */
function logWhenClosed(
  { method }: IncomingMessage,
  response: ServerResponse,
  path: string,
  log: Logger,
): (user: string) => void {
  const began = performance.now();
  let user: string | undefined;
  response.once("close", () => {
    const status = response.statusCode;
    const level =
      (method === "POST" && !path.endsWith("/attendant")) || status === 401 || status === 403 ? "info" : "debug";
    log[level]({ method, path, status, user, ms: Math.round(performance.now() - began) }, "request");
  });
  return (name) => (user = name);
}
