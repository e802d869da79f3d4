import type { Action } from '@thornbill/dashboards';
import type { ReactNode } from 'react';
import {
  type Binding,
  byId,
  ChoiceField,
  EntityField,
  ListField,
  Row,
  SwitchField,
  TextField,
} from '../../forms/index.js';
import { orNone } from '../parts/fields.js';
import { StateField, useDraft } from './draft.js';

const TRIGGERS = {
  click: 'A click on a row, a marker or the tile',
  button: 'A button in each row or popup',
  header: 'A button beside the title',
  element: 'A click on a part of its HTML',
};

const TARGETS = {
  state: 'A state',
  dashboard: 'Another dashboard',
  entity: 'The entity’s page',
  url: 'A link',
};

export function ActionFields({ of }: { of: Binding<Action[] | undefined> }): ReactNode {
  const [{ states }] = useDraft();
  const blank = (): Action => ({
    on: 'click',
    label: '',
    opens: 'state',
    state: states[1]?.id,
    passesEntity: true,
  });
  return (
    <ListField noun="action" blank={blank} of={of}>
      {(action) => {
        const { on, opens, dashboardId } = action.value;
        const dashboard = {
          value: dashboardId,
          set: (id: string | null) => action.patch({ dashboardId: id ?? undefined }),
        };
        return (
          <>
            <Row>
              <ChoiceField label="On" choices={TRIGGERS} of={action.at('on')} />
              <TextField
                label={on === 'element' ? 'Its id or data-action' : 'Label'}
                required={on !== 'click'}
                of={action.at('label')}
              />
            </Row>
            <Row>
              <ChoiceField label="Opens" choices={TARGETS} of={action.at('opens')} />
              {opens === 'state' && (
                <StateField label="State" placeholder="The present one" of={action.at('state')} />
              )}
              {opens === 'dashboard' && (
                <>
                  <EntityField label="Dashboard" type="DASHBOARD" required of={byId(dashboard)} />
                  <TextField
                    label="Its state’s id"
                    placeholder="The first"
                    of={orNone(action.at('state'))}
                  />
                </>
              )}
              {opens === 'url' && (
                <TextField
                  label="Link"
                  required
                  placeholder="https://… or /devices"
                  of={orNone(action.at('url'))}
                />
              )}
            </Row>
            {(opens === 'state' || opens === 'dashboard') && (
              <SwitchField label="The entity becomes the state’s" of={action.at('passesEntity')} />
            )}
            {(opens === 'state' || opens === 'dashboard') && action.value.passesEntity && (
              <TextField
                label="Under the name"
                description="Only for a state that shows several chosen entities."
                of={orNone(action.at('parameter'))}
              />
            )}
          </>
        );
      }}
    </ListField>
  );
}
