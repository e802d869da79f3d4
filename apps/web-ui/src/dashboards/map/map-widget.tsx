// What the map and the image map share, but for their drawing, which is loaded when one is shown.
import type { Key, Widget } from '@thornbill/dashboards';
import type { ReactNode } from 'react';
import {
  type Binding,
  ChoiceField,
  LongTextField,
  Row,
  SwitchField,
  TextField,
} from '../../forms/index.js';
import { ImageField } from '../../images/image-field.js';
import { deferred } from '../../ui/deferred.js';
import { Loading } from '../../ui/index.js';
import { useRows } from '../data/use-rows.js';
import { ColorField, FunctionField, orNone } from '../parts/fields.js';
import { Found } from '../parts/found.js';

export const Markers = deferred(() => import('./markers.js'), <Loading />);

const MAX_MARKERS = 10_000;

const ROLES = {
  latitude: 'Latitude, or y from 0 to 1',
  longitude: 'Longitude, or x from 0 to 1',
  polygon: 'An area: a list of points',
  circle: 'A circle: latitude, longitude and radius',
  hidden: 'For texts and functions only',
};

export function MapView({ widget }: { widget: Widget<'map' | 'image-map'> }): ReactNode {
  return (
    <Found from={useRows(widget, { pageSize: MAX_MARKERS })}>
      {(found) => <Markers widget={widget} found={found} />}
    </Found>
  );
}

export function MarkerKeyFields({ of }: { of: Binding<Key> }): ReactNode {
  const role = of.at('role');
  return (
    <ChoiceField
      label="Role"
      placeholder="A value in the popup"
      choices={ROLES}
      of={role}
      onClear={() => role.set(undefined)}
    />
  );
}

export function MarkerFields({ of }: { of: Binding<Widget<'map'>> }): ReactNode {
  const [label, popup] = [of.at('label').or({}), of.at('popup').or({})];
  const parameters = '(data) gets the entity’s values, and returns';
  return (
    <>
      <SwitchField label="Let users place and move markers" of={of.at('movable')} />
      <Row>
        <TextField label="Label" placeholder="${entityLabel}" of={orNone(label.at('text'))} />
        <ColorField of={orNone(of.at('color'))} />
      </Row>
      <LongTextField
        label="Popup, in HTML"
        placeholder="The name and the values"
        code
        of={orNone(popup.at('text'))}
      />
      <ImageField label="Image of a marker" of={orNone(of.at('markerImage'))} />
      <FunctionField
        label="Colour"
        parameters={`${parameters} a colour`}
        of={of.at('colorFunction')}
      />
      <FunctionField label="Label" parameters={`${parameters} HTML`} of={label.at('function')} />
      <FunctionField label="Popup" parameters={`${parameters} HTML`} of={popup.at('function')} />
    </>
  );
}
