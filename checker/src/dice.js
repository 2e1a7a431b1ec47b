// From a post to the VRF's input, and from its output to faces, as in ledger/dice.py.
import { hmac } from "@noble/hashes/hmac.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { bigEndian, concat, demand, fromHex, utf8 } from "./bytes.js";

const NO_BEACON = { chain: "", round: 0, signature: "" };

export function rollInput(realm, post, time, slot, beacon) {
  const { chain, round, signature } = beacon ?? NO_BEACON;
  const fields = [
    utf8("rollwarden/v1/roll"),
    utf8(realm),
    utf8(post),
    bigEndian(time, 8),
    bigEndian(slot, 4),
    fromHex(chain),
    bigEndian(round, 8),
    fromHex(signature),
  ];
  return concat(...fields.flatMap((field) => [bigEndian(field.length, 2), field]));
}

export function drawDie(output, position, sides) {
  demand(Number.isInteger(sides) && sides >= 1 && sides <= 2 ** 32, "no such die");
  const width = Math.floor(2 ** 32 / sides);
  for (let attempt = 0; ; attempt++) {
    const message = concat(utf8("rollwarden/v1/die"), bigEndian(position, 4), bigEndian(attempt, 4));
    const digest = hmac(sha256, output, message);
    const face = Math.floor(new DataView(digest.buffer, digest.byteOffset).getUint32(0) / width);
    if (face < sides) return face + 1;
  }
}
