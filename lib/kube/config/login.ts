import type { Credential } from "./credential";
import type { CredentialSource } from "./credentials";

/** So that retries do not run a failing plugin, or open a browser, many times a second. */
const FAILURE_MEMORY_MS = 3000;

/** Keeps a credential until it expires or is rejected. Requests that need a new one share a single attempt. */
export class Login {
  private attempt?: Promise<Credential>;
  private current?: Credential;
  private goodUntil = 0;
  private wasRejected = false;

  constructor(
    private readonly obtain: CredentialSource,
    private readonly closed: AbortSignal,
  ) {}

  credential(): Promise<Credential> {
    if (this.attempt && Date.now() < this.goodUntil) return this.attempt;
    this.current = undefined;
    this.goodUntil = Infinity;
    this.attempt = this.obtain(this.closed, this.wasRejected);
    this.attempt.then(
      (credential) => {
        this.current = credential;
        this.wasRejected = false;
        this.goodUntil = credential.expiresAt;
      },
      () => (this.goodUntil = Date.now() + FAILURE_MEMORY_MS),
    );
    return this.attempt;
  }

  /** A late 401 for an earlier credential says nothing about the current one. */
  reject(credential: Credential): void {
    if (credential !== this.current) return;
    this.goodUntil = 0;
    this.wasRejected = true;
  }
}
