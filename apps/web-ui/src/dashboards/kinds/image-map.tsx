import { LandPlot } from 'lucide-react';
import type { ReactNode } from 'react';
import { ImageField } from '../../images/image-field.js';
import { exportLatest } from '../data/export.js';
import { MapView, Markers, MarkerFields, MarkerKeyFields } from '../map/map-widget.js';
import { orNone } from '../parts/fields.js';
import type { FormProps, Kind } from './kind.js';

export const imageMap: Kind<'image-map'> = {
  label: 'Image map',
  icon: LandPlot,
  group: 'Maps',
  size: { w: 6, h: 6 },
  defaults: {
    movable: true,
    keys: [
      { name: 'xPos', type: 'server', role: 'longitude' },
      { name: 'yPos', type: 'server', role: 'latitude' },
    ],
  },
  entities: 'many',
  keys: 'many',
  takesClicks: true,
  isFlush: true,
  exportCsv: exportLatest,
  KeyForm: MarkerKeyFields,
  Form,
  preload: Markers.preload,
  View: MapView,
};

function Form({ form }: FormProps<'image-map'>): ReactNode {
  return (
    <>
      <ImageField label="Image" of={orNone(form.at('image'))} />
      <MarkerFields of={form.as()} />
    </>
  );
}
