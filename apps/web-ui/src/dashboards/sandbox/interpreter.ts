import variant from '@jitl/quickjs-wasmfile-release-sync';
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
  type QuickJSHandle,
  type QuickJSWASMModule,
} from 'quickjs-emscripten-core';
import { GUEST } from './guest.js';
import {
  type Job,
  MAX_OUTPUT_LENGTH,
  type Outcome,
  type Report,
  TIME_LIMIT_MS,
  TOO_LONG,
} from './protocol.js';

const PAGES_PER_MIB = 16;
const MEMORY_MIB = 128;
const STACK_BYTES = 256 * 1024;
const MAX_FUNCTIONS = 200;

interface Loaded {
  readonly context: QuickJSContext;
  readonly entry: QuickJSHandle;
}

/** QuickJS in WebAssembly. Each function has globals of its own, and is given nothing but JSON. */
export class Interpreter {
  private readonly loaded = new Map<string, Loaded>();
  private deadline = 0;

  private constructor(private readonly module: QuickJSWASMModule) {}

  static async create(): Promise<Interpreter> {
    // QuickJS's own limit misses some allocations, so the memory itself is capped.
    const pages = { initial: 16 * PAGES_PER_MIB, maximum: MEMORY_MIB * PAGES_PER_MIB };
    const wasmMemory = new WebAssembly.Memory(pages);
    const capped = newVariant(variant, { wasmMemory });
    return new Interpreter(await newQuickJSWASMModuleFromVariant(capped));
  }

  run({ body, input }: Job): Report {
    this.deadline = performance.now() + TIME_LIMIT_MS;
    try {
      const { context, entry } = this.loaded.get(body) ?? this.load(body);
      const texts = [body, input].map((text) => context.newString(text));
      const result = context.callFunction(entry, context.undefined, ...texts);
      for (const text of texts) text.dispose();
      const isFailure = result.error !== undefined;
      const output = (result.error ?? result.value).consume((handle) => context.getString(handle));
      if (performance.now() > this.deadline) return { error: TOO_LONG, isSpent: true };
      if (isFailure) return { error: output, isSpent: false };
      if (output.length > MAX_OUTPUT_LENGTH)
        return { error: 'Its result is too large.', isSpent: true };
      const outcomes = Array.from(JSON.parse(output) as Outcome[], (each) => ({ ...each }));
      if (outcomes.some(({ error }) => /out of memory/.test(error ?? ''))) throw new RangeError();
      return { outcomes };
    } catch {
      return { error: 'It needs too much memory.', isSpent: true };
    }
  }

  private load(body: string): Loaded {
    const [oldest] = this.loaded;
    if (oldest && this.loaded.size >= MAX_FUNCTIONS) {
      this.loaded.delete(oldest[0]);
      oldest[1].entry.dispose();
      oldest[1].context.dispose();
    }
    const context = this.module.newContext();
    context.runtime.setMaxStackSize(STACK_BYTES);
    context.runtime.setInterruptHandler(() => performance.now() > this.deadline);
    const loaded = { context, entry: context.unwrapResult(context.evalCode(GUEST)) };
    this.loaded.set(body, loaded);
    return loaded;
  }
}
