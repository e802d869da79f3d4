import type { Key } from '@thornbill/dashboards';
import { MapPin } from 'lucide-react';
import type { ReactNode } from 'react';
import { NumberField, Row, SwitchField } from '../../forms/index.js';
import { exportLatest } from '../data/export.js';
import { MapView, Markers, MarkerFields, MarkerKeyFields } from '../map/map-widget.js';
import type { FormProps, Kind } from './kind.js';

const POSITION: Key[] = [
  { name: 'latitude', role: 'latitude' },
  { name: 'longitude', role: 'longitude' },
];

export const map: Kind<'map'> = {
  label: 'Map',
  icon: MapPin,
  group: 'Maps',
  size: { w: 6, h: 6 },
  defaults: { keys: POSITION },
  entities: 'many',
  keys: 'many',
  usesTime: ({ routes }) => routes,
  takesClicks: true,
  isFlush: true,
  exportCsv: exportLatest,
  KeyForm: MarkerKeyFields,
  Form,
  preload: Markers.preload,
  View: MapView,
};

function Form({ form }: FormProps<'map'>): ReactNode {
  const center = form.at('center');
  const part = (
    at: 0 | 1,
  ): { value: number | undefined; set: (degrees: number | null) => void } => ({
    value: center.value?.[at],
    set: (degrees) =>
      center.set(
        degrees === null
          ? undefined
          : ((center.value ?? [0, 0]).with(at, degrees) as [number, number]),
      ),
  });
  return (
    <>
      <SwitchField label="Draw each marker’s route during the time window" of={form.at('routes')} />
      <Row>
        <NumberField
          label="Centre’s latitude"
          placeholder="Fit the markers"
          min={-90}
          max={90}
          of={part(0)}
        />
        <NumberField
          label="Centre’s longitude"
          placeholder="Fit the markers"
          min={-180}
          max={180}
          of={part(1)}
        />
        <NumberField label="Zoom" min={0} max={24} of={form.at('zoom')} />
      </Row>
      <MarkerFields of={form.as()} />
    </>
  );
}
