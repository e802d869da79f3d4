import {
  BellRing,
  ChartColumn,
  ChartLine,
  Gauge,
  Hash,
  type LucideIcon,
  Table2,
  ToggleRight,
} from 'lucide-react';
import type { EntityRef } from '../api/entities.js';
import type { Aggregation, WindowName } from '../charts/range.js';

export const COLUMNS = 12;
export const MAX_ROWS = 1000;

export interface Place {
  x: number;
  y: number;
  w: number;
  h: number;
}

export type WidgetType = 'line' | 'bar' | 'value' | 'gauge' | 'entities' | 'alarms' | 'switch';

/** Each type reads the members that it needs. */
export interface Widget {
  id: string;
  type: WidgetType;
  title: string;
  place: Place;
  entity?: EntityRef | null;
  /** What an entity table lists, and what the other types choose their entity from. */
  entityType: 'DEVICE' | 'ASSET';
  /** The name of an entity table's profile. It counts only if no profile has `profileId`. */
  profile?: string;
  profileId?: string;
  keys: string[];
  unit?: string;
  decimals?: number | null;
  range?: WindowName;
  aggregation?: Aggregation;
  min?: number;
  max?: number;
  severities?: string[];
  method?: string;
  twoWay?: boolean;
  /** Set on the stand-in for a stored widget that cannot be drawn. That is saved again as it was. */
  malformed?: { cause: string; stored: unknown };
}

interface Kind {
  label: string;
  icon: LucideIcon;
  size: Pick<Place, 'w' | 'h'>;
  defaults?: Partial<Widget>;
}

export const KINDS: Record<WidgetType, Kind> = {
  line: {
    label: 'Line chart',
    icon: ChartLine,
    size: { w: 6, h: 4 },
    defaults: { range: '1h', aggregation: 'AUTO' },
  },
  bar: {
    label: 'Bar chart',
    icon: ChartColumn,
    size: { w: 6, h: 4 },
    defaults: { range: '24h', aggregation: 'AVG' },
  },
  value: { label: 'Value card', icon: Hash, size: { w: 3, h: 2 } },
  gauge: { label: 'Gauge', icon: Gauge, size: { w: 3, h: 4 }, defaults: { min: 0, max: 100 } },
  entities: { label: 'Entity table', icon: Table2, size: { w: 6, h: 4 } },
  alarms: { label: 'Alarm table', icon: BellRing, size: { w: 6, h: 4 } },
  switch: {
    label: 'RPC switch',
    icon: ToggleRight,
    size: { w: 3, h: 2 },
    defaults: { method: 'setValue' },
  },
};

export function titleOf({ title, keys, type }: Widget): string {
  return title || (type !== 'entities' && keys.join(', ')) || KINDS[type].label;
}

/** The first gap, in reading order, that the size fits. */
export function freePlace(widgets: readonly Widget[], { w, h }: Kind['size']): Place {
  for (let y = 0; ; y++) {
    for (let x = 0; x + w <= COLUMNS; x++) {
      const isTaken = widgets.some(
        ({ place }) =>
          x < place.x + place.w && place.x < x + w && y < place.y + place.h && place.y < y + h,
      );
      if (!isTaken) return { x, y, w, h };
    }
  }
}
