import { Button, Group } from '@mantine/core';
import { BellPlus, Plus, Trash2, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { SeverityTag } from '../alarms/alarms.js';
import { SEVERITIES, type Severity } from '../api/entities.js';
import {
  Binding,
  ChoiceField,
  ListField,
  NumberField,
  Row,
  SwitchField,
  TagsField,
  TextField,
} from '../forms/index.js';
import { AddButton, Empty, humanize, IconButton, Panel, randomText, Tag } from '../ui/index.js';
import { ConditionFields } from './alarm-conditions.js';
import { newCondition, newRule, type ProfileAlarm, type Rule, type Spec } from './alarm-model.js';
import { ScheduleFields } from './alarm-schedule.js';

const TIMINGS = { SIMPLE: 'At once', DURATION: 'After a duration', REPEATING: 'After repeats' };

export function AlarmRules({
  of,
  keys,
}: {
  of: Binding<ProfileAlarm[] | null>;
  keys: readonly string[];
}): ReactNode {
  const alarms = of.value ?? [];
  const add = (
    <AddButton
      onClick={() =>
        of.set([
          ...alarms,
          { id: randomText(), alarmType: '', createRules: { CRITICAL: newRule() } },
        ])
      }
    >
      Add alarm rule
    </AddButton>
  );
  if (alarms.length === 0) {
    return (
      <Panel flush>
        <Empty icon={BellPlus} title="No alarm rules" action={add}>
          A rule raises an alarm when a device’s values meet its conditions, and can clear it again.
        </Empty>
      </Panel>
    );
  }
  return (
    <>
      {alarms.map((alarm, index) => (
        <Panel
          key={alarm.id ?? index}
          title={alarm.alarmType || 'New alarm rule'}
          actions={
            <IconButton
              icon={Trash2}
              label="Remove alarm rule"
              onClick={() => of.set(alarms.toSpliced(index, 1))}
            />
          }
        >
          <AlarmFields
            keys={keys}
            of={
              new Binding(alarm, (changed) => of.set(alarms.with(index, changed)), [
                ...of.path,
                index,
              ])
            }
          />
        </Panel>
      ))}
      <div>{add}</div>
    </>
  );
}

function AlarmFields({
  of,
  keys,
}: {
  of: Binding<ProfileAlarm>;
  keys: readonly string[];
}): ReactNode {
  const rules = of.at('createRules').or({});
  const unused = SEVERITIES.filter((severity) => !rules.value[severity]);
  const without = (severity: Severity): typeof rules.value =>
    Object.fromEntries(Object.entries(rules.value).filter(([each]) => each !== severity));
  const adder = (label: string, add: () => void): ReactNode => (
    <Button
      key={label}
      variant="default"
      size="compact-sm"
      leftSection={<Plus size={14} />}
      onClick={add}
    >
      {label}
    </Button>
  );
  return (
    <>
      <TextField
        label="Alarm type"
        placeholder="High temperature"
        required
        of={of.at('alarmType')}
      />
      {SEVERITIES.filter((severity) => rules.value[severity]).map((severity) => (
        <RuleFields
          key={severity}
          keys={keys}
          of={rules.at(severity).as<Rule>()}
          title={
            <>
              Raise as <SeverityTag severity={severity} /> when all of these hold
            </>
          }
          remove={() => rules.set(without(severity))}
        />
      ))}
      {of.value.clearRule && (
        <RuleFields
          keys={keys}
          of={of.at('clearRule').as<Rule>()}
          title={
            <>
              <Tag color="green">Clear</Tag> when all of these hold
            </>
          }
          remove={() => of.patch({ clearRule: null })}
        />
      )}
      <Group gap="xs">
        {unused.map((severity) =>
          adder(humanize(severity), () => rules.at(severity).set(newRule())),
        )}
        {!of.value.clearRule && adder('Clear rule', () => of.patch({ clearRule: newRule() }))}
      </Group>
      <Group>
        <SwitchField label="Show on related entities" of={of.at('propagate')} />
        <SwitchField label="Show on the owner" of={of.at('propagateToOwner')} />
        <SwitchField label="Show on the tenant" of={of.at('propagateToTenant')} />
      </Group>
      {of.value.propagate && (
        <TagsField
          label="Relations to follow"
          placeholder="Any"
          suggestions={['Contains', 'Manages']}
          of={of.at('propagateRelationTypes')}
        />
      )}
    </>
  );
}

function RuleFields({
  of,
  keys,
  title,
  remove,
}: {
  of: Binding<Rule>;
  keys: readonly string[];
  title: ReactNode;
  remove: () => void;
}): ReactNode {
  const spec = of.at('condition').at('spec').or({ type: 'SIMPLE' });
  const { type, predicate, value, count } = spec.value;
  const amount = {
    value: Number(predicate?.defaultValue ?? value ?? count) || null,
    set: (defaultValue: number) => spec.at('predicate').patch({ defaultValue }),
    path: spec.at('predicate').path,
  };
  const setTiming = (chosen: Spec['type']): void =>
    spec.set({ type: chosen, ...(chosen === 'DURATION' && { unit: 'MINUTES' }) });
  const [isWhole, setWhole] = useState(
    type !== 'SIMPLE' ||
      Boolean(of.value.alarmDetails) ||
      (of.value.schedule?.type ?? 'ANY_TIME') !== 'ANY_TIME',
  );
  return (
    <div className="field-group">
      <Group justify="space-between" wrap="nowrap">
        <Group gap={6} fw={500}>
          {title}
        </Group>
        <IconButton icon={X} label="Remove this rule" onClick={remove} />
      </Group>
      <ListField
        noun="condition"
        blank={newCondition}
        least={1}
        of={of.at('condition').at('condition')}
      >
        {(condition) => <ConditionFields of={condition.as()} keys={keys} />}
      </ListField>
      {isWhole ? (
        <>
          <Row>
            <ChoiceField label="Timing" choices={TIMINGS} of={{ value: type, set: setTiming }} />
            {type !== 'SIMPLE' && (
              <NumberField
                label={type === 'DURATION' ? 'Duration' : 'Times in a row'}
                required
                integer
                min={1}
                of={amount}
              />
            )}
            {type === 'DURATION' && (
              <ChoiceField<NonNullable<Spec['unit']>>
                label="Unit"
                choices={['SECONDS', 'MINUTES', 'HOURS', 'DAYS']}
                of={spec.at('unit')}
              />
            )}
            <TextField
              label="Details"
              placeholder="It is ${temperature} °C"
              of={of.at('alarmDetails')}
            />
          </Row>
          <ScheduleFields of={of.at('schedule').or({ type: 'ANY_TIME' })} />
        </>
      ) : (
        <Button
          variant="subtle"
          size="compact-sm"
          w="fit-content"
          mt={-8}
          leftSection={<Plus size={14} />}
          onClick={() => setWhole(true)}
        >
          Add timing, schedule or details
        </Button>
      )}
    </div>
  );
}
