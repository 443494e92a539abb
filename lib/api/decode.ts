import { getEncoding } from "encoding-sniffer/sniffer";

/** For encoding-sniffer: UTF-8, unless a byte-order mark says UTF-16, as in what PowerShell's `>` writes. */
export const UNICODE = { transportLayerEncodingLabel: "utf-8" };

export const decoded = (bytes: Uint8Array): string => new TextDecoder(getEncoding(bytes, UNICODE)).decode(bytes);
