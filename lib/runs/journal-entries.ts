import type { RecordedEvent } from "@/lib/drain/events";

export type Entry = RecordedEvent & { id: number; text: string };

/** Stands for a stored event that cannot be read. */
export type DamagedEntry = { id: number; at: number; type: "damaged"; text: string };

/** Takes bytes, since libsql ends the process on a text column that is not UTF-8. */
export function readEntry(id: number, body: ArrayBuffer, previousAt: number): Entry | DamagedEntry {
  try {
    const entry = JSON.parse(Buffer.from(body).toString()) as Entry;
    if (entry.id === id && Number.isFinite(entry.at) && typeof entry.type === "string") return entry;
  } catch {
    // It is reported as any other damage is.
  }
  return { id, at: previousAt, type: "damaged", text: "This event is damaged, and cannot be read." };
}
