import type { JsResult } from '@thornbill/messages';
import { type Json, parseJson, stringifyJson } from '@thornbill/model';
import {
  type Script,
  ScriptCompileError,
  ScriptLimitError,
  type ScriptSource,
  type ScriptText,
} from '../script.js';
import type { JsEngine } from './js-engine.js';

export function functionOf({ body, argumentNames }: ScriptText): string {
  return `(function (${argumentNames.join()}) {${body}\n})`;
}

export async function compileJs(engine: JsEngine, script: ScriptSource): Promise<Script> {
  const { tenantId } = script;
  const source = functionOf(script);
  const compiled = await engine.run({ tenantId, source, arguments: [] });
  if (compiled.error) throw new ScriptCompileError(compiled.error);
  return ({ data, metadata, type }) => {
    const values = [strictJson(data), JSON.stringify(metadata), JSON.stringify(type)];
    return engine.run({ tenantId, source, arguments: values }).then(resultOf);
  };
}

function strictJson(text: string): string {
  try {
    JSON.parse(text);
    return text;
  } catch {
    return stringifyJson(parseJson(text));
  }
}

function resultOf({ output, error, isBreach }: JsResult): Json {
  if (error) throw isBreach ? new ScriptLimitError(error) : new Error(error);
  return output ? parseJson(output) : null;
}
