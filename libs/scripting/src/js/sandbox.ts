import variant from '@jitl/quickjs-wasmfile-release-sync';
import type { JsResult } from '@thornbill/messages';
import { LRUCache } from 'lru-cache';
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
  type QuickJSHandle,
  type QuickJSSyncVariant,
  type QuickJSWASMModule,
} from 'quickjs-emscripten-core';
import { SCRIPT_LIMITS } from '../script.js';

declare const WebAssembly: { Memory: new (limits: { initial: number; maximum: number }) => never };

const PAGES_PER_MIB = 16;
const MEMORY_LIMIT_MIB = 128;
const STACK_BYTES = 256 * 1024;
const MAX_COMPILED = 300;

// Takes the arguments as one JSON array, and gives JSON. It keeps its own `parse` and `stringify`.
const HARNESS =
  '(function (script) { var parse = JSON.parse, stringify = JSON.stringify;' +
  " return function (json) { return stringify(script.apply(undefined, parse(json))) || ''; }; })";

interface Compiled {
  readonly context: QuickJSContext;
  readonly entry: QuickJSHandle;
}

/** QuickJS in WebAssembly. Each function has a runtime of its own, and nothing of the host's in it. */
export class Sandbox {
  /** Set once memory has run out. */
  isSpent = false;
  private deadline = 0;
  private readonly compiled = new LRUCache<string, Compiled>({
    max: MAX_COMPILED,
    dispose: ({ context, entry }) => {
      entry.dispose();
      context.dispose();
    },
  });

  private constructor(private readonly module: QuickJSWASMModule) {}

  static async create(): Promise<Sandbox> {
    // QuickJS's own limit misses some allocations, so the memory itself is capped.
    const wasmMemory = new WebAssembly.Memory({
      initial: 16 * PAGES_PER_MIB,
      maximum: MEMORY_LIMIT_MIB * PAGES_PER_MIB,
    });
    const capped = newVariant(variant as unknown as QuickJSSyncVariant, { wasmMemory });
    return new Sandbox(await newQuickJSWASMModuleFromVariant(capped));
  }

  /** `key` stands for the tenant and the source. Without `values`, the source is only compiled. */
  run(key: string, source: string, values: string, timeLimitMs: number): JsResult {
    this.deadline = performance.now() + timeLimitMs;
    try {
      const compiled = this.compiled.get(key) ?? this.compile(key, source);
      if (!('entry' in compiled)) return compiled;
      if (values === '') return {};
      const { context, entry } = compiled;
      const result = context
        .newString(`[${values}]`)
        .consume((json) => context.callFunction(entry, context.undefined, json));
      if (result.error) return this.failure(context, result.error);
      const output = result.value.consume((handle) => context.getString(handle));
      return output.length > SCRIPT_LIMITS.result
        ? { error: `The result exceeds ${SCRIPT_LIMITS.result} characters` }
        : { output };
    } catch {
      // The module itself has trapped.
      return this.outOfMemory();
    }
  }

  private compile(key: string, source: string): Compiled | JsResult {
    const context = this.module.newContext();
    context.runtime.setMaxStackSize(STACK_BYTES);
    context.runtime.setInterruptHandler(() => performance.now() > this.deadline);
    const result = context.evalCode(`${HARNESS}(${source})`, 'script.js');
    if (result.error) {
      const failure = this.failure(context, result.error);
      if (!this.isSpent) context.dispose();
      return failure;
    }
    const compiled = { context, entry: result.value };
    this.compiled.set(key, compiled);
    return compiled;
  }

  private failure(context: QuickJSContext, error: QuickJSHandle): JsResult {
    const isLate = performance.now() > this.deadline;
    const text = error.consume((handle) => context.getString(handle));
    if (isLate) return { error: 'The script ran too long', isBreach: true };
    // With no memory left to make an error, QuickJS throws null.
    return ['InternalError: out of memory', 'null', ''].includes(text)
      ? this.outOfMemory()
      : { error: text.slice(0, 1000) };
  }

  private outOfMemory(): JsResult {
    this.isSpent = true;
    return { error: 'The script ran out of memory', isBreach: true };
  }
}
