import type { Db } from "./database";
import { isAlive } from "./owner";

/** The one client that runs a roll's --exec. The command itself is never stored. */
export interface Attendant {
  run: string;
  /** Names the client's process. */
  holder: string;
  by: string;
  alive: boolean;
}

interface Row extends Omit<Attendant, "alive"> {
  seen_at: number;
}

export class Attendants {
  constructor(private readonly db: Db) {}

  all(): Attendant[] {
    const rows = this.db.prepare("SELECT run, holder, name AS `by`, seen_at FROM attendants").all() as Row[];
    return rows.map(({ seen_at: seenAt, ...row }) => ({
      ...row,
      alive: isAlive(row.holder, seenAt, Date.now()),
    }));
  }

  put({ run, holder, by, alive }: Attendant): void {
    this.db.prepare("REPLACE INTO attendants VALUES (?, ?, ?, '[]', ?)").run([run, holder, by, alive ? Date.now() : 0]);
  }

  remove(run: string): void {
    this.db.prepare("DELETE FROM attendants WHERE run = ?").run([run]);
  }

  /** Starts their time afresh, since they could not have been heard. */
  excuse(): void {
    this.db.prepare("UPDATE attendants SET seen_at = ? WHERE seen_at > 0").run([Date.now()]);
  }
}
