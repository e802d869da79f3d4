import { Button, Group, Text } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { Database, FlaskConical, History } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useState } from 'react';
import { api, Verbatim } from '../api/client.js';
import { parseExactly } from '../api/exact-json.js';
import { TextField } from '../forms/index.js';
import { useUser } from '../shell/user.js';
import { ActionButtons, CodeBlock, indentJson, Problem } from '../ui/index.js';
import { useEditedField } from './field-context.js';
import { argumentsOf, type Field } from './field-model.js';
import { sampleOf, type Samples, trialText } from './samples.js';
import { memberOf, storedSample } from './stored-values.js';

type Origin = 'event' | 'stored';

async function eventSamples(calculatedFieldId: string | undefined): Promise<Samples | undefined> {
  if (calculatedFieldId === undefined) return undefined;
  const event = (await api.get('/api/calculatedField/{calculatedFieldId}/debug', {
    calculatedFieldId,
  })) as {
    arguments?: string | null;
  } | null;
  try {
    const all = parseExactly(event?.arguments ?? '') as Record<string, object>;
    return Object.fromEntries(Object.entries(all).map(([name, each]) => [name, sampleOf(each)]));
  } catch {
    // It has none, or their text was too long and has been cut.
    return undefined;
  }
}

async function storedSamples(field: Field): Promise<Samples> {
  const member = await memberOf(field.entityId);
  const samples = Object.entries(argumentsOf(field.configuration)).map(
    async ([name, argument]) => [name, await storedSample(field, argument, member)] as const,
  );
  return Object.fromEntries((await Promise.all(samples)).filter(([, sample]) => sample));
}

async function samplesFrom(
  origin: Origin | undefined,
  field: Field,
  id: string | undefined,
): Promise<Samples> {
  if (origin === 'stored') return storedSamples(field);
  const ofEvent = await eventSamples(id);
  if (origin === undefined) return { ...(await storedSamples(field)), ...ofEvent };
  if (ofEvent) return ofEvent;
  throw new Error('No arguments have been recorded. Turn on recording in the Events tab.');
}

interface Props {
  expression: string;
  kind: 'formula' | 'script' | 'condition';
}

/** A button that runs an expression over the field's arguments on the server, and what came of it. */
export function ExpressionTest({ expression, kind }: Props): ReactNode {
  const { canManage } = useUser();
  const { field, id } = useEditedField();
  const all = argumentsOf(field.configuration);
  const [samples, setSamples] = useState<Samples>();

  const trial = useMutation({
    async mutationFn(origin?: Origin) {
      const given = samples && !origin ? samples : await samplesFrom(origin, field, id);
      setSamples(given);
      const body = new Verbatim(trialText(expression, all, given, Date.now(), kind === 'formula'));
      const path =
        kind === 'condition' ? '/api/alarm/rule/testScript' : '/api/calculatedField/testScript';
      return { ...(await api.post(path, {}, body)), tried: JSON.stringify([expression, given]) };
    },
    onError: () => setSamples((known) => known ?? {}),
  });
  const testOnEnter = (event: KeyboardEvent): void => {
    if (event.key !== 'Enter') return;
    event.preventDefault();
    trial.mutate(undefined);
  };
  const { data } = trial;
  return (
    <>
      {canManage && (
        <Button
          variant="default"
          size="xs"
          w="fit-content"
          mt={-6}
          leftSection={<FlaskConical size={14} />}
          loading={trial.isPending}
          onClick={() => trial.mutate(undefined)}
        >
          Test
        </Button>
      )}
      {samples && (
        <div
          className="field-group"
          role="group"
          aria-label={kind === 'formula' ? 'Formula test' : 'Script test'}
        >
          <Problem error={data?.error || trial.error} />
          {data?.error === '' && (
            <CodeBlock
              titled
              label={
                data.tried === JSON.stringify([expression, samples])
                  ? 'Result'
                  : 'Result, before your last change'
              }
            >
              {indentJson(data.output)}
            </CodeBlock>
          )}
          {data?.warnings && (
            <CodeBlock titled label="Warnings">
              {data.warnings.join('\n')}
            </CodeBlock>
          )}
          <div className="field-grid" onKeyDown={testOnEnter}>
            {Object.entries(all).map(([name, { refEntityKey, defaultValue }]) => (
              <TextField
                key={name}
                label={`Test ${name}`}
                placeholder={
                  refEntityKey.type === 'TS_ROLLING' ? '20.5, 21, 23' : (defaultValue ?? '')
                }
                of={{
                  value: samples[name]?.text,
                  set: (text) =>
                    setSamples({ ...samples, [name]: { text, times: samples[name]?.times ?? [] } }),
                }}
              />
            ))}
          </div>
          <Group gap="xs">
            <ActionButtons
              actions={[
                { label: 'Use stored values', icon: Database, run: () => trial.mutate('stored') },
                id !== undefined && {
                  label: 'Use the last debug event',
                  icon: History,
                  run: () => trial.mutate('event'),
                },
              ]}
            />
            {field.entityId?.entityType.endsWith('_PROFILE') && (
              <Text size="xs" c="dimmed">
                Stored values are those of the profile’s first member by name.
              </Text>
            )}
          </Group>
        </div>
      )}
    </>
  );
}
