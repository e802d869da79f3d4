import type {
  Action,
  Aggregation,
  Dashboard,
  EntityRef,
  Range,
  State,
  TimeWindow,
} from '@thornbill/dashboards';
import { type ComponentType, createContext, use } from 'react';
import type { Step } from './trail.js';

export interface Window {
  readonly range: Range;
  readonly aggregation: Aggregation;
  readonly intervalMs?: number | undefined;
}

/** What a viewer has before them. */
export interface View {
  readonly dashboard: Dashboard;
  readonly state: State;
  readonly step: Step;
  readonly window: Window;
  /** By the ids of the aliases that let the viewer choose. */
  readonly choices: Readonly<Record<string, EntityRef | undefined>>;
  readonly run: (action: Action, entity?: EntityRef) => void;
  /** The states whose tiles hold this one. */
  readonly outerStates: readonly string[];
}

export const ViewContext = createContext<View | null>(null);

/** The grid draws every kind of widget, so the kind that draws a grid cannot import it. */
export const GridContext = createContext<ComponentType>(() => null);

export function useView(): View {
  const view = use(ViewContext);
  if (view === null) throw new Error('No dashboard is open');
  return view;
}

export const DEFAULT_WINDOW: Window = { range: '1h', aggregation: 'AUTO' };

/** An interval suits only the range that it was chosen for. */
export function windowOf({ range, aggregation, intervalMs }: TimeWindow, outer: Window): Window {
  return {
    range: range ?? outer.range,
    aggregation: aggregation ?? outer.aggregation,
    intervalMs: intervalMs ?? (range ? undefined : outer.intervalMs),
  };
}

export function useWindow(widget: TimeWindow): Window {
  const { window } = useView();
  return windowOf(widget, widget.range ? DEFAULT_WINDOW : window);
}
