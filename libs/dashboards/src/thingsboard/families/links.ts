import type { Action } from '../../action.js';
import { actionOf, ownPath } from '../actions.js';
import type { Context, Draft } from '../context.js';
import { at, text, texts } from '../read.js';
import { dataSources } from '../sources.js';
import { sentenceCase, words } from '../words.js';

/** What the lists of links offer until an owner narrows them. */
const MAIN_PAGES = [
  '/alarms',
  '/dashboards',
  '/devices',
  '/assets',
  '/entity-views',
  '/customers',
  '/rule-chains',
];

function linkTo(url: string, label = sentenceCase(url.slice(1)) || 'Home'): Action {
  return { on: 'click', label, opens: 'url', url };
}

function pagesOf(paths: string[], { omit }: Context): string[] {
  return paths.flatMap((path) => {
    const own = ownPath(path);
    if (!own) omit(`The link to ${path} is left out, because there is no such page.`);
    return own ?? [];
  });
}

export function navigationCard(context: Context): Draft {
  const { path, name } = context.settings;
  const pages = pagesOf([text(path) ?? '/devices'], context);
  return { type: 'link', actions: pages.map((page) => linkTo(page, words(name))) };
}

export function navigationCards(context: Context): Draft {
  const { filterType, filter } = context.settings;
  const excluded = new Set(filterType === 'exclude' ? texts(filter).map(ownPath) : []);
  const pages =
    filterType === 'include'
      ? pagesOf(texts(filter), context)
      : MAIN_PAGES.filter((page) => !excluded.has(page));
  return { type: 'link', actions: pages.map((page) => linkTo(page)) };
}

/** ThingsBoard keeps each user's own choice outside the dashboard. */
export function quickLinks(): Draft {
  return { type: 'link', actions: MAIN_PAGES.slice(0, 3).map((page) => linkTo(page)) };
}

export function segments(context: Context): Draft {
  const { settings, omit } = context;
  const actions = ['left', 'right'].flatMap((side) => {
    const name = at(settings, 'appearance', `${side}Appearance`).label;
    return actionOf('click', { ...at(settings, `${side}ButtonClick`), name }, omit);
  });
  return { type: 'link', ...dataSources(context), actions };
}
