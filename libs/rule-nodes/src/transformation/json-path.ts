import { MAX_MESSAGE_BYTES } from '@thornbill/messages';
import { type Json, parseJson, type RuleMessage, stringifyJson } from '@thornbill/model';
import {
  failure,
  type NodeBehaviour,
  type Outcome,
  RuleNode,
  SUCCESS,
  success,
} from '@thornbill/rule-engine';
import { MainThreadGuard } from '@thornbill/scripting';
import { exec, type JsonValue } from 'jsonpath-rfc9535';
import { z } from 'zod';

/** Wildcards, scans, filters, slices and unions. A path with none of them names one value, not a list. */
const INDEFINITE = /\*|\.\.|\?|:|,/;
const QUOTED = /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"/g;

const configuration = z.object({
  jsonPath: z
    .string()
    .max(1000)
    .transform((path) => (path.startsWith('$') ? path : `$.${path}`))
    .superRefine((path, context) => {
      const bare = path.replace(QUOTED, '');
      // These two would run a tenant's expression on a backtracking engine.
      if (/(match|search)\s*\(/.test(bare))
        context.addIssue('match() and search() are not available');
      if (bare.split('..').length > 3) context.addIssue('A path may scan with .. at most twice');
      try {
        exec(null, path, () => undefined);
      } catch (error) {
        context.addIssue(String(error));
      }
    })
    .describe('The path, as in RFC 9535.'),
});

@RuleNode({
  type: 'org.thingsboard.rule.engine.transform.TbJsonPathNode',
  name: 'json path',
  category: 'TRANSFORMATION',
  description: 'Replaces the body with the part that a JSONPath selects.',
  labels: SUCCESS.labels,
  configuration,
  defaults: { jsonPath: '$' },
})
export class JsonPath implements NodeBehaviour {
  private readonly path: string;
  private readonly givesList: boolean;

  constructor({ jsonPath }: z.output<typeof configuration>) {
    this.path = jsonPath;
    this.givesList = INDEFINITE.test(jsonPath.replace(QUOTED, ''));
  }

  onMessage(message: RuleMessage): Outcome {
    const body = parseJson(message.data);
    const plain = JSON.parse(stringifyJson(body)) as JsonValue;
    const guard = new MainThreadGuard('The JSONPath');
    const matches: string[] = [];
    let length = 0;
    // The library finds the places, and the values come from our own tree, whose numbers are exact.
    exec(this.givesList ? guarded(plain, guard) : plain, this.path, (_, steps) => {
      const match = stringifyJson(steps.reduce(step, body));
      if ((length += match.length + 1) > MAX_MESSAGE_BYTES)
        throw new Error(`What the JSONPath selects exceeds ${MAX_MESSAGE_BYTES} characters`);
      matches.push(match);
    });
    const data = this.givesList ? `[${matches.join()}]` : matches[0];
    if (data === undefined) return failure(new Error(`The body has nothing at ${this.path}`));
    return success({ ...message, data });
  }
}

/** Unions and nested filters can visit a value any number of times, and the library has no limit. */
function guarded(value: JsonValue, guard: MainThreadGuard): JsonValue {
  if (typeof value !== 'object' || value === null) return value;
  return new Proxy(value, {
    get: (target, key) => (guard.check(), guarded(Reflect.get(target, key) as JsonValue, guard)),
  });
}

function step(json: Json, key: string | number): Json {
  return (json instanceof Map ? json.get(String(key)) : (json as Json[]).at(Number(key))) ?? null;
}
