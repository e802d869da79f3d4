import type { Path } from '../api/field-problems.js';
import { mergeEdits } from '../forms/merge-edits.js';
import { titleOf, type Widget } from './widget-model.js';

type Widgets = readonly Widget[];

/** My changes to `basis`, made to `theirs` instead. A clash is named by its widget's title. */
export function mergeWidgets(
  basis: Widgets,
  mine: Widgets,
  theirs: Widgets,
): { widgets: Widget[]; clashes: Path[] } {
  const byId = (widgets: Widgets): Record<string, Widget | undefined> =>
    Object.fromEntries(widgets.map((widget) => [widget.id, widget]));
  const { value, clashes } = mergeEdits(byId(basis), byId(mine), byId(theirs));
  const titles = new Map([...theirs, ...mine].map((widget) => [widget.id, titleOf(widget)]));
  return {
    widgets: Object.values(value).filter((widget) => widget !== undefined),
    clashes: clashes.map(([id, ...member]) => [titles.get(String(id)) ?? '', ...member]),
  };
}
