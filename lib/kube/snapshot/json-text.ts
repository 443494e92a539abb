import { messageOf } from "@/lib/api/errors";
import { Flaw } from "./format";

/** etcd stores no object over 1.5 MiB, so this leaves room for any indentation. */
const LARGEST_VALUE_MIB = 32;
const [QUOTE, BACKSLASH] = [34, 92];
const VISIBLE = /[^ \t\r\n]/g;
const AFTER_SCALAR = /[\s,\]}]/g;

function countLines(text: string): number {
  let lines = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) lines += 1;
  return lines;
}

function search(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from;
  return pattern.test(text) ? pattern.lastIndex - 1 : -1;
}

/** At the quote that closes the string which opens at `from`, or -1. */
function closingQuote(text: string, from: number): number {
  for (let at = text.indexOf('"', from + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let escapes = 0;
    while (text.charCodeAt(at - escapes - 1) === BACKSLASH) escapes++;
    if (escapes % 2 === 0) return at;
  }
  return -1;
}

/** Just past the value that begins at `from`, or -1 if the text ends first. It checks nothing. */
function endOfValue(text: string, from: number): number {
  if (!'"{['.includes(text.charAt(from))) return search(AFTER_SCALAR, text, from + 1);
  let depth = 0;
  for (let at = from; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE && (at = closingQuote(text, at)) < 0) break;
    if (code === 123 || code === 91) depth++;
    else if (code === 125 || code === 93) depth--;
    if (depth === 0) return at + 1;
  }
  return -1;
}

/** Where an object ends if it is laid out as tools write it: on one line, or closed at the indentation that it opens at. */
function likelyEnd(text: string, from: number): number {
  if (text.charAt(from) !== "{") return -1;
  if (text.charAt(from + 1) !== "\n") {
    const end = text.indexOf("\n", from);
    return text.charAt(end - 1) === "," ? end - 1 : end;
  }
  const closing = `\n${text.slice(text.lastIndexOf("\n", from) + 1, from)}}`;
  const at = text.indexOf(closing, from);
  return at < 0 ? -1 : at + closing.length;
}

/**
 * A position in JSON that arrives in pieces. Each value is cut out whole and given to `JSON.parse`, which is several
 * times as fast as a parser written in JavaScript.
 */
export class JsonText {
  private text = "";
  private at = 0;
  /** Where the last value began. */
  private start = 0;
  /** Until the layout has misled once. */
  private isRegular = true;
  /** Of the text that has been let go. */
  private readonly passed = { lines: 0, bytes: 0 };

  constructor(private readonly chunks: AsyncIterator<string>) {}

  readonly place = (): string => {
    const before = this.text.slice(0, this.start);
    return `at line ${this.passed.lines + countLines(before) + 1} (byte ${this.passed.bytes + Buffer.byteLength(before) + 1})`;
  };

  /** The next visible character, or nothing at the end. */
  async peek(): Promise<string> {
    do {
      const found = search(VISIBLE, this.text, this.at);
      if (found >= 0) return this.text.charAt((this.at = found));
    } while (await this.readMore());
    return "";
  }

  /** Passes over the next character if it is this one. */
  async accept(character: string): Promise<boolean> {
    if ((await this.peek()) !== character) return false;
    this.at += 1;
    return true;
  }

  async expect(character: string): Promise<void> {
    if (!(await this.accept(character))) throw (await this.peek()) ? this.invalidAt(this.at) : this.cutShort();
  }

  async value(): Promise<unknown> {
    await this.peek();
    const object = this.byLayout();
    if (object) return object;
    do {
      this.start = this.at;
      const end = endOfValue(this.text, this.at);
      if (end >= 0) return this.parse(end);
    } while (await this.readMore());
    return this.parse(this.text.length);
  }

  async key(): Promise<string> {
    if (!["", '"'].includes(await this.peek())) throw this.invalidAt(this.at);
    return (await this.value()) as string;
  }

  /** Passes over the rest of the line, which has to match, and then over everything up to what `endFor` makes of that. */
  async skipSection(opening: RegExp, endFor: (match: RegExpExecArray) => string): Promise<void> {
    while (!this.text.includes("\n", this.at) && (await this.readMore()));
    const match = opening.exec(this.text.slice(this.at, this.text.indexOf("\n", this.at)));
    if (!match) throw this.invalidAt(this.at);
    const end = endFor(match);
    let found: number;
    while ((found = this.text.indexOf(end, this.at)) < 0) {
      this.at = Math.max(this.at, this.text.length - end.length);
      if (!(await this.readMore())) throw this.cutShort();
    }
    this.at = found + end.length;
  }

  /** Lets go of what has been read, and at least doubles the rest, so that a long value is not searched many times. */
  private async readMore(): Promise<boolean> {
    const [read, rest] = [this.text.slice(0, this.at), this.text.slice(this.at)];
    this.passed.lines += countLines(read);
    this.passed.bytes += Buffer.byteLength(read);
    [this.text, this.at, this.start] = [rest, 0, 0];
    this.limit(rest.length);
    const pieces = [rest];
    for (let added = 0; added <= rest.length;) {
      const next = await this.chunks.next();
      if (next.done) break;
      pieces.push(next.value);
      added += next.value.length;
    }
    this.text = pieces.join("");
    return this.text.length > rest.length;
  }

  /** Finding an object's end by its brackets takes as long as parsing it. Text that parses has the right end. */
  private byLayout(): unknown {
    const end = this.isRegular ? likelyEnd(this.text, this.at) : -1;
    if (end < 0 || end - this.at > LARGEST_VALUE_MIB * 2 ** 20) return undefined;
    try {
      const object: unknown = JSON.parse(this.text.slice(this.at, end));
      [this.start, this.at] = [this.at, end];
      return object;
    } catch {
      this.isRegular = false;
      return undefined;
    }
  }

  /** Where `JSON.parse` names no position, the value's start stands for it. Its own words would quote the file. */
  private parse(end: number): unknown {
    this.limit(end - this.start);
    try {
      return JSON.parse(this.text.slice(this.start, (this.at = end)));
    } catch (error) {
      const message = messageOf(error);
      if (message.startsWith("Unexpected end")) throw this.cutShort();
      const at = this.start + Number(/ at position (\d+)( \(.*\))?$/.exec(message)?.[1] ?? 0);
      throw at < this.text.length ? this.invalidAt(at) : this.cutShort();
    }
  }

  private limit(length: number): void {
    if (length > LARGEST_VALUE_MIB * 2 ** 20)
      throw new Flaw(`has a value over ${LARGEST_VALUE_MIB} MiB ${this.place()}: write the objects as a List`);
  }

  private invalidAt(at: number): Flaw {
    this.start = at;
    return new Flaw(`is not valid JSON ${this.place()}: correct it, or write it again`);
  }

  private cutShort(): Flaw {
    this.start = Math.max(0, this.text.length - 1);
    return new Flaw(`is cut short ${this.place()}: write it again`);
  }
}
