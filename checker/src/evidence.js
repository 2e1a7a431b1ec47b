// The line at the end of a reply, as in ledger/evidence.py.
import { demand } from "./bytes.js";

const BASE32 = "abcdefghijklmnopqrstuvwxyz234567";
const LINE = /rw1-([0-9]{1,15})-([0-9]{1,15})-([a-z2-7]{154})/g;

// The lines in pasted text, without what wrapping and quoting put into them.
export function findEvidence(text) {
  const joined = text.replace(/[\s>\\\u00ad\u200b-\u200d\u2060]/g, "").replace(/[\u2010-\u2013]/g, "-");
  return joined.toLowerCase().match(LINE) ?? [];
}

export function readEvidence(line) {
  demand(findEvidence(line)[0] === line, "not a line of evidence");
  const [, entry, size, digits] = line.split("-");
  const bits = [...digits].map((digit) => BASE32.indexOf(digit).toString(2).padStart(5, "0")).join("");
  const bytes = Uint8Array.from(bits.match(/.{8}/g), (byte) => parseInt(byte, 2));
  return { entry: Number(entry), size: Number(size), root: bytes.slice(0, 32), signature: bytes.slice(32) };
}
