import { parseJson, stringifyJson } from '@thornbill/model';
import { type Script, ScriptCompileError, ScriptLimitError, type ScriptSource } from '../script.js';
import type { JsEngine } from './js-engine.js';

export async function compileJs(
  engine: JsEngine,
  { tenantId, body, argumentNames }: ScriptSource,
): Promise<Script> {
  const source = `(function (${argumentNames.join()}) {${body}\n})`;
  const compiled = await engine.run({ tenantId, source, arguments: [] });
  if (compiled.error) throw new ScriptCompileError(compiled.error);
  return async ({ data, metadata, type }) => {
    const values = [stringifyJson(parseJson(data)), JSON.stringify(metadata), JSON.stringify(type)];
    const { output, error, isBreach } = await engine.run({ tenantId, source, arguments: values });
    if (error) throw isBreach ? new ScriptLimitError(error) : new Error(error);
    return output ? parseJson(output) : null;
  };
}
