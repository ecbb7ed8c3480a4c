// Prints the checksum of a run in WebAssembly.
import { readFileSync } from "node:fs";

const [file, fish, ticks] = process.argv.slice(2);
if (ticks === undefined) {
  console.error("usage: node run.mjs WASM_FILE FISH TICKS");
  process.exit(1);
}
// No imports: the module needs no clock, no threads and no source of randomness.
const { instance } = await WebAssembly.instantiate(readFileSync(file), {});
const checksum = instance.exports.sea_checksum(Number(fish), Number(ticks));
console.log(BigInt.asUintN(64, checksum).toString(16).padStart(16, "0"));
