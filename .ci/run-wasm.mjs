// Runs a test program built for wasm32-unknown-unknown. It cannot print, so a failure shows only as the stack of its
// panic, which names the test.
import { readFileSync } from "node:fs";

Error.stackTraceLimit = 50;
const module = new WebAssembly.Module(readFileSync(process.argv[2]));
// zip brings imports of wasm-bindgen, which nothing calls.
const imports = {};
for (const { module: from, name } of WebAssembly.Module.imports(module)) {
    (imports[from] ??= {})[name] = () => {
        throw Error(`${name} was called`);
    };
}
const instance = await WebAssembly.instantiate(module, imports);
process.exitCode = instance.exports.main(0, 0);
console.log(process.exitCode === 0 ? "passed" : "failed");
