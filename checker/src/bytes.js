// Bytes as text, read as strictly as the Python verifier reads them.
import { bytesToHex, concatBytes, hexToBytes, utf8ToBytes } from "@noble/hashes/utils.js";

export { bytesToHex as toHex, concatBytes as concat, utf8ToBytes as utf8 };

export function demand(condition, reason) {
  if (!condition) throw new Error(reason);
}

export function fromHex(text, length) {
  demand(typeof text === "string" && /^[0-9a-f]*$/.test(text), "not lower-case hex");
  demand(length === undefined || text.length === 2 * length, `not ${length} bytes`);
  return hexToBytes(text);
}

export function fromBase64(text) {
  const binary = atob(text);
  demand(btoa(binary) === text, "not canonical base64");
  return Uint8Array.from(binary, (character) => character.charCodeAt(0));
}

export function bigEndian(number, length) {
  demand(Number.isSafeInteger(number) && number >= 0, "not a whole number");
  return fromHex(number.toString(16).padStart(2 * length, "0"), length);
}

export function equal(left, right) {
  return left.length === right.length && left.every((byte, place) => byte === right[place]);
}
