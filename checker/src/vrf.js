// ECVRF-EDWARDS25519-SHA512-TAI verification (RFC 9381). It accepts exactly what ledger/vrf.py accepts.
import { ed25519 } from "@noble/curves/ed25519.js";
import { bytesToNumberLE } from "@noble/curves/utils.js";
import { sha512 } from "@noble/hashes/sha2.js";
import { concat, demand, equal } from "./bytes.js";

const { Point } = ed25519;
const SUITE = 3;

// Section 5.3. Returns the output, or throws.
export function verifyVrf(publicKey, alpha, proof) {
  demand(proof.length === 80, "a proof is 80 bytes");
  const key = primeOrderPoint(publicKey);
  const gamma = primeOrderPoint(proof.slice(0, 32));
  const challenge = proof.slice(32, 48);
  const c = bytesToNumberLE(challenge);
  const s = bytesToNumberLE(proof.slice(48));
  demand(c > 0n && s > 0n && s < Point.Fn.ORDER, "the proof has a non-canonical scalar");
  const point = encodeToCurve(publicKey, alpha);
  const u = Point.BASE.multiplyUnsafe(s).subtract(key.multiplyUnsafe(c));
  const v = point.multiplyUnsafe(s).subtract(gamma.multiplyUnsafe(c));
  const expected = hash(2, ...[key, point, gamma, u, v].map((one) => one.toBytes())).slice(0, 16);
  demand(equal(expected, challenge), "the proof does not hold for this key and input");
  return hash(3, gamma.clearCofactor().toBytes());
}

function hash(purpose, ...fields) {
  return sha512(concat(Uint8Array.of(SUITE, purpose), ...fields, Uint8Array.of(0)));
}

function primeOrderPoint(bytes) {
  const point = Point.fromBytes(bytes, false);
  demand(!point.isSmallOrder() && point.isTorsionFree(), "a point is not of prime order");
  return point;
}

// Section 5.4.1.1.
function encodeToCurve(publicKey, alpha) {
  for (let counter = 0; counter < 256; counter++) {
    const candidate = hash(1, publicKey, alpha, Uint8Array.of(counter)).slice(0, 32);
    try {
      const point = Point.fromBytes(candidate, false).clearCofactor();
      if (!point.is0()) return point;
    } catch {
      // About half of all candidates are not on the curve.
    }
  }
  throw new Error("the input maps to no point");
}
