const WIDEST = 110;

/** Indented text. A terminal gets it wrapped between words; a file or pipe gets one line, which can be searched. */
export function paragraph(text: string, indent = ""): string[] {
  if (!process.stdout.isTTY) return text ? [indent + text] : [];
  const width = Math.max(20, Math.min(process.stdout.columns || WIDEST, WIDEST) - indent.length - 1);
  return (text.match(new RegExp(`\\S.{0,${width - 1}}(?=\\s|$)|\\S+`, "gs")) ?? []).map((line) => indent + line);
}
