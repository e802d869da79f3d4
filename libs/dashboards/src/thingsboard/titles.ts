import type { Widget } from '../widget.js';
import type { Context, Draft } from './context.js';
import { ifTrue } from './read.js';
import { sentenceCase, words } from './words.js';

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
    draft.caption ??
    own ??
    (isLabelled(draft) ? undefined : labelsOf(draft)) ??
    given?.replace(/^New /, '') ??
    sentenceCase(typeName.slice(typeName.lastIndexOf('.') + 1));
  return {
    title: title.trim() || 'Widget',
    hidesTitle: ifTrue(draft.caption === undefined && isLabelled(draft)),
  };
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
