import { closeSync, mkdirSync, openSync } from "node:fs";
import { dirname } from "node:path";
import Database from "libsql";
import { isSluiceError, messageOf, SluiceError } from "@/lib/api/errors";

/** Entry N takes a journal from version N to N + 1. A released entry never changes. */
const MIGRATIONS = [
  `CREATE TABLE runs (
     id TEXT PRIMARY KEY,
     cluster TEXT NOT NULL,
     context TEXT NOT NULL,
     server TEXT NOT NULL,
     subject TEXT,
     nodes TEXT NOT NULL,
     search TEXT NOT NULL,
     scheduled INTEGER NOT NULL,
     state TEXT NOT NULL,
     owner TEXT,
     seen_at INTEGER NOT NULL
   );
   CREATE INDEX runs_by_state ON runs (state);
   CREATE TABLE events (
     run TEXT NOT NULL REFERENCES runs (id),
     id INTEGER NOT NULL,
     body TEXT NOT NULL,
     PRIMARY KEY (run, id)
   );`,
  `CREATE TABLE attendants (
     run TEXT PRIMARY KEY,
     holder TEXT NOT NULL,
     name TEXT NOT NULL,
     working TEXT NOT NULL,
     seen_at INTEGER NOT NULL
   );
   CREATE TABLE sign_outs (name TEXT NOT NULL, nonce TEXT, issued_at INTEGER NOT NULL, at INTEGER NOT NULL);
   CREATE INDEX sign_outs_by_name ON sign_outs (name);`,
];

export type Db = Database.Database;

export function valueOf(db: Db, query: string, ...parameters: unknown[]): unknown {
  return (db.prepare(query).raw().get(parameters) as unknown[] | undefined)?.[0];
}

/** Takes the write lock first, so that what `work` reads still holds when it writes. */
export function transaction<T>(db: Db, work: () => T): T {
  db.exec("BEGIN IMMEDIATE");
  try {
    const result = work();
    db.exec("COMMIT");
    return result;
  } catch (error) {
    // SQLite has rolled back by itself after some errors, a full disk among them.
    if (db.inTransaction) db.exec("ROLLBACK");
    throw error;
  }
}

export const storageError = (path: string, error: unknown): SluiceError =>
  isSluiceError(error)
    ? error
    : new SluiceError(
        "storage",
        `The journal ${path} cannot be used (${messageOf(error)}): check its disk and rights, or give another --data-dir.`,
      );

function versionOf(db: Db, path: string): number {
  const version = Number(valueOf(db, "PRAGMA user_version"));
  if (version <= MIGRATIONS.length) return version;
  throw new SluiceError(
    "storage",
    `The journal ${path} was written by a newer Sluice (format ${version}): upgrade Sluice, or give another --data-dir.`,
  );
}

export function openDatabase(path: string): Db {
  let db: Db | undefined;
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    // SQLite gives its side files the mode of this one.
    closeSync(openSync(path, "a", 0o600));
    const opened = (db = new Database(path));
    opened.exec("PRAGMA busy_timeout = 5000");
    const version = versionOf(opened, path);
    // Every time, since a backup is a single file.
    opened.exec("PRAGMA journal_mode = WAL");
    if (version < MIGRATIONS.length) {
      transaction(opened, () => {
        for (const migration of MIGRATIONS.slice(versionOf(opened, path))) opened.exec(migration);
        opened.exec(`PRAGMA user_version = ${MIGRATIONS.length}`);
      });
    }
    // An intent has to survive a power cut before its step is sent.
    opened.exec("PRAGMA synchronous = FULL");
    return opened;
  } catch (error) {
    db?.close();
    throw storageError(path, error);
  }
}
