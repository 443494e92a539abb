import { generateKeyPairSync, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";

/** The provider's own form loads a font from the internet. */
const FORM = `<!doctype html><link rel="icon" href="data:,">
  <form method="post"><label>Account <input name="account"></label><button>Sign in</button></form>`;

export interface LoginProvider {
  issuerUrl: string;
  clientId: string;
  clientSecret: string;
  stop(): void;
}

/** An OpenID Connect provider on loopback. Whoever names an account is signed in with that account's claims. */
export async function startLoginProvider(callback: string, accounts: Record<string, object>): Promise<LoginProvider> {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const issuerUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const [clientId, clientSecret] = ["sluice", randomBytes(16).toString("hex")];
  const provider = new Provider(issuerUrl, {
    clients: [{ client_id: clientId, client_secret: clientSecret, redirect_uris: [callback] }],
    jwks: { keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })] },
    claims: { email: ["email", "email_verified"], profile: ["groups"] },
    // Puts the claims in the ID token, where Kubernetes looks for them.
    conformIdTokenClaims: false,
    pkce: { required: () => true },
    ttl: { AccessToken: 3600, Grant: 3600, IdToken: 3600, Interaction: 3600, Session: 3600 },
    features: { devInteractions: { enabled: false } },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...accounts[sub] }) }),
  });
  const answer = provider.callback();
  server.on("request", async (request, response) => {
    if (!request.url?.startsWith("/interaction/")) return answer(request, response);
    if (request.method === "GET") return void response.writeHead(200, { "content-type": "text/html" }).end(FORM);
    const accountId = new URLSearchParams(await text(request)).get("account") ?? "";
    const grant = new provider.Grant({ accountId, clientId });
    grant.addOIDCScope("openid email profile");
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    await provider.interactionFinished(request, response, result);
  });
  return { issuerUrl, clientId, clientSecret, stop: () => server.close().closeAllConnections() };
}
