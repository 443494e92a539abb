export interface Credential {
  /** The header's value. */
  authorization?: string;
  cert?: string;
  key?: string;
  expiresAt: number;
}
