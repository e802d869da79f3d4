// What is secret in a node's configuration. Storage and exports both go by `withoutSecrets`.
import { type Document, isDocument } from '@thornbill/entities';
import { isSecretName, joinUrl, LEFT_OUT, splitUrl, urlWithoutSecrets } from '@thornbill/model';
import { isDeepStrictEqual } from 'node:util';
import type { NodeTypes } from './node-types.js';
import type { RuleNodeDraft } from './rule-graph.js';

/** Any entry of these may be a secret, whatever its name. */
const SECRET_MAPS = new Set(['headers', 'otherProperties']);
const HARMLESS_ENTRY =
  /^(content-type|accept|client\.id|compression\.type|security\.protocol|sasl\.mechanism)$/i;
const URL_FIELD = /url(pattern)?$/i;
const ADDRESS_FIELD = /(host|port|servers)$/i;

export interface TypedConfiguration {
  readonly type: string;
  readonly configuration?: unknown;
}

/** The node's configuration, with `LEFT_OUT` in the place of each secret. */
export function withoutSecrets(
  { type, configuration }: TypedConfiguration,
  types: NodeTypes,
): unknown {
  const known = types.all().find((each) => each.type === type);
  if (known === undefined) return hidden(configuration);
  if (known.category !== 'EXTERNAL') return configuration;
  return isDocument(configuration) ? mapFields(configuration, shownField) : hidden(configuration);
}

/** The fields whose secret was left out, and that the node cannot do without. */
export function missingSecrets(configuration: unknown): string[] {
  if (configuration === LEFT_OUT) return ['configuration'];
  if (!isDocument(configuration)) return [];
  const isOn = (name: string): boolean => String(configuration[name]) === 'true';
  if (Object.keys(configuration).some((name) => /^useSystem\w*Settings$/.test(name) && isOn(name)))
    return [];
  return Object.entries(configuration).flatMap(([name, value]) => {
    if (name === 'proxyPassword' && !isOn('enableProxy')) return [];
    if (isDocument(value))
      return value.type === 'anonymous' ? [] : missingSecrets(value).map((at) => `${name}.${at}`);
    return value === LEFT_OUT || (isUrl(name, value) && value.includes(LEFT_OUT)) ? name : [];
  });
}

/**
 * Fills what the drafts leave out from the chain's stored nodes. A draft's stored node has its id,
 * or else its type and name. It gives no secret to a draft that would send it to another server.
 */
export function withKeptSecrets(
  drafts: readonly RuleNodeDraft[],
  stored: readonly RuleNodeDraft[],
): RuleNodeDraft[] {
  return drafts.map((draft) => {
    if (!JSON.stringify(draft.configuration ?? null).includes(LEFT_OUT)) return draft;
    const old =
      stored.find(({ id, type }) => id === draft.id && type === draft.type) ??
      namesakeOf(draft, drafts, stored);
    if (old === undefined || !hasSameServer(draft.configuration, old.configuration)) return draft;
    return { ...draft, configuration: filled('', draft.configuration, old.configuration) };
  });
}

/** Among several of one type and name, the rest of the configuration decides, and only then the order. */
function namesakeOf(
  draft: RuleNodeDraft,
  drafts: readonly RuleNodeDraft[],
  stored: readonly RuleNodeDraft[],
): RuleNodeDraft | undefined {
  const isAlike = ({ type, name }: RuleNodeDraft): boolean =>
    type === draft.type && name === draft.name;
  let [given, had] = [drafts.filter(isAlike), stored.filter(isAlike)];
  if (given.length > 1 || had.length > 1) {
    const fits = ({ configuration }: RuleNodeDraft): boolean =>
      isDeepStrictEqual(filled('', draft.configuration, configuration), configuration);
    [given, had] = [given.filter(fits), had.filter(fits)];
  }
  return given.length === had.length ? had[given.indexOf(draft)] : undefined;
}

function shownField(name: string, value: unknown): unknown {
  if (isSecretName(name)) return hidden(value);
  if (isUrl(name, value)) return urlWithoutSecrets(value);
  if (!isDocument(value)) return SECRET_MAPS.has(name) ? hidden(value) : value;
  return mapFields(value, SECRET_MAPS.has(name) ? shownEntry : shownField);
}

function shownEntry(name: string, value: unknown): unknown {
  return HARMLESS_ENTRY.test(name) ? value : hidden(value);
}

function hidden(value: unknown): unknown {
  return (value ?? '') === '' ? value : LEFT_OUT;
}

function filled(name: string, given: unknown, old: unknown): unknown {
  // An empty one is no secret to keep: the node still needs it.
  if (given === LEFT_OUT) return hidden(old) === LEFT_OUT ? old : given;
  if (isDocument(given) && isDocument(old)) {
    const olds = new Map(Object.entries(old));
    return mapFields(given, (field, value) => filled(field, value, olds.get(field)));
  }
  if (!isUrl(name, given) || typeof old !== 'string') return given;
  const [url, oldUrl] = [splitUrl(given), splitUrl(old)];
  const part = (of: 'credentials' | 'query'): string | undefined =>
    filled(of, url[of], oldUrl[of]) as string | undefined;
  return joinUrl({ ...url, credentials: part('credentials'), query: part('query') });
}

function hasSameServer(given: unknown, old: unknown): boolean {
  if (!isDocument(given) || !isDocument(old)) return true;
  const serverIn = (name: string, value: unknown): string => {
    if (!isUrl(name, value)) return ADDRESS_FIELD.test(name) && value ? JSON.stringify(value) : '';
    const { scheme, host } = splitUrl(value);
    return scheme + host;
  };
  return Object.keys(given).every(
    (name) => serverIn(name, given[name]) === serverIn(name, old[name]),
  );
}

function isUrl(name: string, value: unknown): value is string {
  return typeof value === 'string' && URL_FIELD.test(name);
}

function mapFields(document: Document, map: (name: string, value: unknown) => unknown): Document {
  return Object.fromEntries(
    Object.entries(document).map(([name, value]) => [name, map(name, value)]),
  );
}
