import type { Members } from '../json.js';
import type { Widget, WidgetType } from '../widget.js';
import type { Aliases } from './aliases.js';
import type { Report } from './report.js';

/** One of ThingsBoard's widgets, while it is translated. */
export interface Context {
  /** The full name of its type, less `system.` in front of a stock one. */
  readonly typeName: string;
  readonly config: Members;
  readonly settings: Members;
  readonly aliases: Aliases;
  readonly omit: Report;
}

/**
 * What is particular to a family. Its `title` takes the place of the tile's. A `caption` is a name
 * that ThingsBoard drew inside the tile, and stands in where it showed no title.
 */
export type Draft<Type extends WidgetType = WidgetType> = Type extends unknown
  ? Partial<Widget<Type>> & { type: Type; caption?: string }
  : never;

export type Family = (context: Context) => Draft;
