import type { State } from '../dashboard.js';
import type { Members } from '../json.js';
import type { Report } from './report.js';
import { arrange, type Spot } from './layout.js';
import { at, entries, text } from './read.js';
import { words } from './words.js';

/** Each state with the spots of its widgets, the root first. */
export function statesOf(
  configuration: Members,
  widgets: ReadonlyMap<string, Members>,
  omitAt: (where: string) => Report,
): { state: State; spots: Spot[] }[] {
  const stored = entries(configuration.states);
  if (stored.length === 0) stored.push(['default', onlyState(configuration, widgets)]);
  const root = stored.find(([, state]) => state.root === true);
  const ordered = root ? [root, ...stored.filter((each) => each !== root)] : stored;
  return ordered.map(([id, { name: given, layouts }]) => {
    const name = words(given) ?? '';
    const main = at(layouts, 'main');
    const grid = at(main, 'gridSettings');
    const omit = omitAt(name || id);
    if (text(grid.backgroundImageUrl)) omit('The page’s background image is left out.');
    if (Object.keys(at(main, 'breakpoints')).length > 0)
      omit('The layouts for other screen sizes are left out.');
    const { columns, spots } = arrange([main, at(layouts, 'right')], widgets);
    const rows = grid.autoFillHeight === true ? 'fill' : 'square';
    return { state: { id, name, columns, rows, keepsGaps: true }, spots };
  });
}

/** Before there were states, each widget held its own place. */
function onlyState({ gridSettings }: Members, widgets: ReadonlyMap<string, Members>): Members {
  return { layouts: { main: { gridSettings, widgets: Object.fromEntries(widgets) } } };
}
