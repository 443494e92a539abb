import { readFile } from "node:fs/promises";
import { dump } from "js-yaml";
import writeFileAtomic from "write-file-atomic";
import { z } from "zod";
import { SluiceError } from "@/lib/api/errors";
import type { Environment } from "../environment";
import { proxyFor } from "../http/proxy";
import { parseJson, readReply } from "../http/reply";
import { Transport } from "../http/transport";
import type { Credential } from "./credential";
import { readDocument, readKubeconfigFile, type UserEntry } from "./file";
import { pemOf } from "./pem";

type Settings = Record<string, string>;

const EARLY_MS = 10_000;
const TIMEOUT_MS = 20_000;

const claims = z.object({ exp: z.number() });
const discovery = z.object({ token_endpoint: z.url() });
const grant = z.object({ id_token: z.string(), refresh_token: z.string().optional() });

function expiryOf({ "id-token": token = "" }: Settings): number {
  const payload = parseJson(Buffer.from(token.split(".")[1] ?? "", "base64url").toString());
  return (claims.safeParse(payload).data?.exp ?? 0) * 1000 - EARLY_MS;
}

async function refresh(user: UserEntry, settings: Settings, env: Environment, signal: AbortSignal): Promise<Settings> {
  const {
    "idp-issuer-url": issuer = "",
    "refresh-token": token,
    "client-id": id = "",
    "client-secret": secret,
  } = settings;
  const expired = new SluiceError(
    "cluster-login",
    `The OIDC login of the user "${user.name}" has expired and could not be renewed: log in again, then retry.`,
  );
  if (!token || !URL.canParse(issuer)) throw expired;
  const ca = pemOf({ ...settings, file: user.file }, "idp-certificate-authority");

  async function ask(address: string, form?: Settings, authorization?: string): Promise<unknown> {
    const url = new URL(address);
    const transport = new Transport({ url: new URL(url.origin), ca, proxy: proxyFor(url, env) });
    const headers = { "content-type": "application/x-www-form-urlencoded", ...(authorization && { authorization }) };
    const body = form && new URLSearchParams(form).toString();
    const message = { method: form ? "POST" : "GET", path: url.pathname + url.search, headers, body };
    try {
      return (await transport.exchange({ ...message, signal, timeoutMs: TIMEOUT_MS }, readReply)).body;
    } finally {
      transport.close();
    }
  }

  const document = await ask(`${issuer.replace(/\/$/, "")}/.well-known/openid-configuration`);
  const endpoint = discovery.safeParse(document).data?.token_endpoint;
  if (!endpoint) throw expired;
  // Providers want the client's credentials either in a header or in the form.
  const form = { grant_type: "refresh_token", refresh_token: token };
  const basic = `Basic ${btoa(`${encodeURIComponent(id)}:${encodeURIComponent(secret ?? "")}`)}`;
  const granted =
    grant.safeParse(await ask(endpoint, form, basic)).data ??
    grant.safeParse(await ask(endpoint, { ...form, client_id: id, ...(secret && { client_secret: secret }) })).data;
  if (!granted) throw expired;
  return { "id-token": granted.id_token, "refresh-token": granted.refresh_token ?? token };
}

/** A refresh token may be good only once, so kubectl would be logged out if the new one were not saved. */
async function save({ file, name }: UserEntry, tokens: Settings): Promise<void> {
  const document = (await readDocument(file)) as { users: { name: unknown; user: UserEntry }[] };
  const config = document.users.find((entry) => String(entry.name) === name)?.user["auth-provider"]?.config;
  if (!config) return;
  Object.assign(config, tokens);
  const isJson = parseJson(await readFile(file, "utf8")) !== undefined;
  await writeFileAtomic(file, isJson ? JSON.stringify(document, null, 2) : dump(document, { lineWidth: -1 }));
}

/** The `oidc` auth-provider. */
export function oidcSource(user: UserEntry, env: Environment): (signal: AbortSignal) => Promise<Credential> {
  let settings = user["auth-provider"]?.config ?? {};
  return async (signal) => {
    // kubectl, or a new login, may have renewed the tokens meanwhile.
    const saved = (await readKubeconfigFile(user.file))?.users.find(({ name }) => name === user.name);
    const savedSettings = saved?.["auth-provider"]?.config ?? {};
    if (expiryOf(savedSettings) > expiryOf(settings)) settings = savedSettings;

    if (expiryOf(settings) <= Date.now()) {
      const tokens = await refresh(user, settings, env, signal);
      settings = { ...settings, ...tokens };
      // A read-only kubeconfig does not stop this process, which has the tokens.
      await save(user, tokens).catch(() => undefined);
    }
    return { authorization: `Bearer ${settings["id-token"]}`, expiresAt: expiryOf(settings) };
  };
}
