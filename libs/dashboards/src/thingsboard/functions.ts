// Tenants' JavaScript. It is only moved here, and never run.
import { membersOf } from '../json.js';
import type { Report } from './report.js';
import { at, text } from './read.js';

/** A function is stored as its body, or as `{body, modules}`. */
export function bodyOf(json: unknown, omit: Report): string | undefined {
  const body = text(json) ?? text(membersOf(json).body);
  if (body === undefined) return undefined;
  if (Object.keys(at(json, 'modules')).length > 0) {
    omit('A function that imports modules is left out.');
    return undefined;
  }
  if (/\bctx\??\.(?!date\b)/.test(body))
    omit('A function uses ThingsBoard’s widget context (ctx), and may fail without it.');
  return body;
}

export function bodyIf(isOn: unknown, json: unknown, omit: Report): string | undefined {
  return isOn === true ? bodyOf(json, omit) : undefined;
}

/** An expression that runs a body in a scope of its own. */
export function called(body: string, parameters = '', values = ''): string {
  return `(function (${parameters}) {\n${body}\n})(${values})`;
}

/** For a function to which ThingsBoard passes `ctx`, and our model does not. */
export function withContext(body: string | undefined): string | undefined {
  if (body === undefined || !/\bctx\b/.test(body)) return body;
  return `return ${called(body, 'ctx', "typeof ctx === 'undefined' ? {} : ctx")};`;
}
