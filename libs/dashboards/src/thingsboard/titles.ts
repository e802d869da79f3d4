import type { Widget } from '../widget.js';
import type { Context, Draft } from './context.js';
import { ifTrue } from './read.js';
import { sentenceCase, words } from './words.js';

const MAX_DERIVED_LENGTH = 60;

/** A title that was never shown is mostly still the name of the widget's type. */
const STOCK_TITLE =
  /^new |\b(card|widget|gauge|chart|table|control|button|switch|indicator|bar|flot|justgage|attributes?)$|^(digital|analogue) /i;

export function titleOf(
  { config, typeName }: Context,
  draft: Draft,
): Pick<Widget, 'title' | 'hidesTitle'> {
  const given = draft.title ?? words(config.title);
  if (config.showTitle !== false && given) return { title: given.trim() };
  const own = given && !STOCK_TITLE.test(given) ? given : undefined;
  const title =
    draft.caption?.replace(/:\s*$/, '') ??
    own ??
    contentOf(draft) ??
    given?.replace(/^New /, '') ??
    sentenceCase(typeName.slice(typeName.lastIndexOf('.') + 1));
  return {
    title: title.trim() || 'Widget',
    hidesTitle: ifTrue(draft.caption === undefined && isLabelled(draft)),
  };
}

/** A name from what the tile shows. */
function contentOf(draft: Draft): string | undefined {
  if (draft.type === 'card') return firstLineOf(draft.text ?? '');
  if (draft.type === 'button') return draft.label;
  const isOfEntities = ['entities', 'alarms', 'map', 'image-map'].includes(draft.type);
  return isOfEntities ? undefined : labelsOf(draft);
}

function firstLineOf(markup: string): string | undefined {
  return markup
    .replace(/<(script|style)\b[^]*?(<\/\1>|$)|<!--[^]*?(-->|$)/g, '')
    .replace(/<[^<>]*>/g, '\n')
    .replace(/\$\{[^{}]*\}|&#?\w+;|[#*]/g, '')
    .split('\n')
    .map((line) => line.trim())
    .find((line) => /\p{L}{3}/u.test(line) && !/[<>=]/.test(line))
    ?.slice(0, MAX_DERIVED_LENGTH);
}

export function labelsOf({ keys = [] }: Pick<Draft, 'keys'>): string | undefined {
  const shown = keys.filter(({ role }) => role === undefined).slice(0, 3);
  return shown.map(({ label, name }) => label ?? name).join(', ') || undefined;
}

/** Whether a tile says what it is without its title. */
function isLabelled(draft: Draft): boolean {
  switch (draft.type) {
    case 'line':
    case 'bar':
    case 'pie':
      return draft.hidesLegend !== true;
    case 'value':
    case 'gauge':
    case 'level':
    case 'signal':
    case 'indicator':
    case 'switch':
    case 'slider':
    case 'unsupported':
      return false;
    default:
      return true;
  }
}
