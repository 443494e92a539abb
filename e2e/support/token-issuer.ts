import { generateKeyPairSync, sign } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import type { Sandbox } from "@/sandbox/sandbox";

const encode = (json: object): string => Buffer.from(JSON.stringify(json)).toString("base64url");

/** Signs ID tokens with any claims, for a sandbox that was started with its `apiServerFlags`. */
export class TokenIssuer {
  readonly url: string;
  readonly apiServerFlags: string[];
  private readonly keys = generateKeyPairSync("rsa", { modulusLength: 2048 });
  private readonly server = createServer((_, response) => {
    // One document serves for both discovery and keys.
    const keys = [this.keys.publicKey.export({ format: "jwk" })];
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ issuer: this.url, jwks_uri: this.url, keys }));
  });

  constructor(private readonly port: number) {
    this.url = `https://127.0.0.1:${port}`;
    this.apiServerFlags = [`--oidc-issuer-url=${this.url}`, "--oidc-client-id=cluster", "--oidc-ca-file=apiserver.crt"];
  }

  /** Borrows the API server's certificate. The API server looks for its issuer every ten seconds. */
  async listen({ tlsFiles }: Sandbox): Promise<void> {
    this.server.setSecureContext({ cert: readFileSync(tlsFiles.cert), key: readFileSync(tlsFiles.key) });
    await once(this.server.listen(this.port, "127.0.0.1"), "listening");
  }

  sign(claims: object): string {
    const payload = { iss: this.url, aud: "cluster", exp: Math.floor(Date.now() / 1000) + 3600, ...claims };
    const signed = `${encode({ alg: "RS256" })}.${encode(payload)}`;
    return `${signed}.${sign("sha256", Buffer.from(signed), this.keys.privateKey).toString("base64url")}`;
  }

  stop(): void {
    this.server.close();
  }
}
