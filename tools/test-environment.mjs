// Jest's environment for Node, without two costs that each test file would pay.
import { TestEnvironment } from 'jest-environment-node';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { runInContext } from 'node:vm';

const pglite = dirname(createRequire(import.meta.url).resolve('@electric-sql/pglite'));

/** While this copy lives, V8 gives each new database the code that it compiled for those before. */
export const postgres = new WebAssembly.Module(readFileSync(join(pglite, 'pglite.wasm')));

/** None that fake timers replace. */
const BUILT_INS = `Array, ArrayBuffer, BigInt, Boolean, Buffer, Error, JSON, Map, Math, Number,
  Object, Promise, Reflect, RegExp, Set, String, Symbol, Uint8Array, WeakMap`;

export default class extends TestEnvironment {
  async setup() {
    await super.setup();
    // In a sandbox, each read of a global is a call into Node. That of a constant is not.
    runInContext(`const { ${BUILT_INS} } = globalThis;`, this.context);
  }
}
