import type { Source } from '@thornbill/dashboards';
import type { ReactNode } from 'react';
import { SEVERITIES } from '../../api/entities.js';
import { type Binding, ChoicesField, Row, SwitchField, TagsField } from '../../forms/index.js';
import { negated } from './fields.js';

export function AlarmCriteriaFields({ of }: { of: Binding<Source> }): ReactNode {
  return (
    <>
      <Row>
        <ChoicesField
          label="Severities"
          placeholder="All"
          choices={SEVERITIES}
          of={of.at('severities')}
        />
        <ChoicesField
          label="Statuses"
          placeholder="All"
          choices={['ACTIVE', 'CLEARED', 'UNACK', 'ACK']}
          of={of.at('statuses').or(['ACTIVE'])}
        />
        <TagsField label="Types" placeholder="All" of={of.at('alarmTypes')} />
      </Row>
      <SwitchField
        label="With alarms that are propagated to the entities"
        of={negated(of.at('ownAlarmsOnly'))}
      />
    </>
  );
}
