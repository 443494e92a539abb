/** What a terminal or a chat would obey rather than show: control characters, and those that reorder or break a line. */
const COMMANDS = /(?![\n\t])[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

/** Spells such characters out as JSON would, so JSON stays valid and keeps its meaning. Line breaks stay. */
export const inert = (text: string): string =>
  text.replace(COMMANDS, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
