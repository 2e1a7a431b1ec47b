// drand quicknet, as in ledger/beacon.py. The chain's key is pinned here; a receipt cannot bring its own.
import { bls12_381 } from "@noble/curves/bls12-381.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { bigEndian, demand, equal, fromHex } from "./bytes.js";

const QUICKNET = {
  hash: "52db9ba70e0cc0f6eaf7803dd07447a1f5477735fd3f661792ba94600c84e971",
  publicKey:
    "83cf0f2896adee7eb8b5f01fcad3912212c437e0073e911fb90022d3e760183c8c4b450b6a0a6c3ac6a5776a2d106451" +
    "0d1fec758c921cc22b0e17e63aaf4bcb5ed66304de9cf809bd274ca73bab4af5a6e9c76a4bc09e76eae8991ef5ece45a",
  genesis: 1692803367,
  period: 3,
};
const DOMAIN = "BLS_SIG_BLS12381G1_XMD:SHA-256_SSWU_RO_NUL_";

export function roundFor(seconds) {
  return Math.max(1, Math.ceil((seconds + 6 - QUICKNET.genesis) / QUICKNET.period) + 1);
}

export function timeOf(round) {
  return QUICKNET.genesis + (round - 1) * QUICKNET.period;
}

export function verifyBeacon({ chain, round, signature }) {
  demand(chain === QUICKNET.hash, "the beacon's chain is unknown");
  const scheme = bls12_381.shortSignatures;
  const bytes = fromHex(signature, 48);
  const point = scheme.Signature.fromBytes(bytes);
  demand(equal(scheme.Signature.toBytes(point), bytes), "the beacon's signature is not canonical");
  const message = scheme.hash(sha256(bigEndian(round, 8)), DOMAIN);
  demand(scheme.verify(point, message, fromHex(QUICKNET.publicKey)), "the beacon did not sign this round");
}
