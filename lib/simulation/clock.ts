const ACTIONS_AT_A_TIME = 100;

/** Simulated time, and what is due when. Things due at the same time happen in the order of their booking. */
export class Clock {
  private readonly due = new Map<number, (() => void)[]>();
  /** Latest first. */
  private readonly times: number[] = [];

  constructor(public now: number) {}

  at(time: number, action: () => void): void {
    const when = Math.max(this.now, time);
    if (this.due.get(when)?.push(action)) return;
    this.due.set(when, [action]);
    this.times.splice(this.times.findLastIndex((other) => other > when) + 1, 0, when);
  }

  /** A function that books `action` for `delay` from now, unless it is booked already. */
  debounced(delay: number, action: () => void): () => void {
    let booked = false;
    return () => {
      if (booked) return;
      booked = true;
      this.at(this.now + delay, () => {
        booked = false;
        action();
      });
    };
  }

  nextAt(): number | undefined {
    return this.times.at(-1);
  }

  /** Moves to the next moment at which something is due, and lets some of it happen. */
  tick(): void {
    this.now = this.nextAt() ?? this.now;
    const booked = this.due.get(this.now) ?? [];
    const actions = booked.splice(0, ACTIONS_AT_A_TIME);
    if (booked.length === 0 && this.due.delete(this.now)) this.times.pop();
    for (const action of actions) action();
  }
}
