import { valueOf, type Db } from "./database";

/** Longer than a login lasts. */
const REMEMBERED_MS = 90 * 24 * 3600 * 1000;

/** What tells one login of a person from their next. */
export interface Login {
  name: string;
  /** The ID token's nonce, which many providers keep when they refresh it. */
  nonce?: string;
  issuedAt: number;
  expiresAt: number;
}

/** The logins that people have ended. The proxy keeps a session in its cookie alone, so it cannot end a copy of one. */
export class SignOuts {
  constructor(private readonly db: Db) {}

  add({ name, nonce, issuedAt }: Login): void {
    this.db.prepare("DELETE FROM sign_outs WHERE at < ?").run([Date.now() - REMEMBERED_MS]);
    this.db.prepare("INSERT INTO sign_outs VALUES (?, ?, ?, ?)").run([name, nonce ?? null, issuedAt, Date.now()]);
  }

  /** Without two nonces to compare, every token that is no newer than the one that signed out has ended. */
  has({ name, nonce, issuedAt }: Login): boolean {
    const query = "SELECT 1 FROM sign_outs WHERE name = ? AND coalesce(nonce = ?, issued_at >= ?)";
    return valueOf(this.db, query, name, nonce ?? null, issuedAt) !== undefined;
  }
}
