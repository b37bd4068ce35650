// Runs a test program built for wasm32-unknown-unknown. It cannot print, so a failure shows only as the stack of its
// panic, which names the test.
import { readFileSync } from "node:fs";

Error.stackTraceLimit = 50;
const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]));
process.exitCode = instance.exports.main(0, 0);
console.log(process.exitCode === 0 ? "passed" : "failed");
