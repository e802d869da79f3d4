import { Button, Group, Select } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { type ReactNode, useId, useState } from 'react';
import { api } from '../api/client.js';
import { useChange } from '../api/queries.js';
import { Form, SwitchField, useBinding } from '../forms/index.js';
import { countOf, Loading, Panel, Problem } from '../ui/index.js';
import { ColumnTable } from './column-table.js';
import { type Importable, isCredential, type Mapping, type Preview } from './mapping.js';
import { PAGE_SIZE, PreviewedRows, type RowChoice } from './previewed-rows.js';

const HEADER_LINES = 30;
const HEADER_CHOICES = [
  { value: '0', label: 'No header' },
  ...Array.from({ length: HEADER_LINES }, (_, at) => ({
    value: String(at + 1),
    label: `Header on line ${at + 1}`,
  })),
];

export interface OpenFile {
  name: string;
  text: string;
  guess: Preview;
}

export function guessMapping(
  noun: Importable,
  file: string,
  given: Partial<Mapping>,
): Promise<Preview> {
  return api.post(`/api/${noun}/bulk_import/preview`, {}, { file, mapping: given, limit: 0 });
}

interface Props {
  noun: Importable;
  file: OpenFile;
  start: (previewed: Preview) => void;
  restart: () => void;
}

export function MappingForm({ noun, file, start, restart }: Props): ReactNode {
  const form = useBinding(file.guess.mapping);
  const [choice, choose] = useState<RowChoice>({ outcome: null, page: 1 });
  const [mapping] = useDebouncedValue(form.value, 300);
  const request = {
    mapping,
    outcome: choice.outcome,
    offset: (choice.page - 1) * PAGE_SIZE,
    limit: PAGE_SIZE,
  };
  const dryRun = useQuery({
    queryKey: ['import', useId(), request],
    queryFn: () =>
      api.post(`/api/${noun}/bulk_import/preview`, {}, { ...request, file: file.text }),
    placeholderData: keepPreviousData,
    refetchOnWindowFocus: false,
  });
  const reguess = useChange(async (line: number) => {
    const layout = { header: line > 0, headerLine: line || null, columns: undefined };
    form.set((await guessMapping(noun, file.text, { ...form.value, ...layout })).mapping);
  });

  const preview = dryRun.data;
  const isStale = mapping !== form.value || dryRun.isPlaceholderData || reguess.isPending;
  const isReady = preview !== undefined && !isStale && !preview.problem && preview.totalRows > 0;
  return (
    <Form
      submit={() => isReady && start(preview)}
      buttons={() => (
        <Group gap="xs">
          <Button type="submit" disabled={!isReady}>
            Import {countOf((preview ?? file.guess).totalRows, 'row')}
          </Button>
          <Button variant="default" onClick={restart}>
            Choose another file
          </Button>
        </Group>
      )}
    >
      <Panel
        flush
        title={file.name}
        actions={
          <Select
            aria-label="Header"
            allowDeselect={false}
            data={HEADER_CHOICES}
            value={String(form.value.headerLine ?? 0)}
            onChange={(line) => reguess.mutate(Number(line))}
          />
        }
      >
        <ColumnTable
          noun={noun}
          found={(preview ?? file.guess).columns}
          columns={form.value.columns}
          onChange={(columns) => {
            form.patch({ columns });
            choose({ ...choice, page: 1 });
          }}
        />
      </Panel>
      <SwitchField
        label={`Also write attributes and time series to ${noun}s that exist`}
        description="A row with an existing name always updates its other fields."
        of={form.at('update')}
      />
      {form.value.columns.some(isCredential) && (
        <SwitchField
          label="Replace stronger credentials too"
          description="Otherwise a certificate stays, and so does an MQTT login where the row has a token."
          of={form.at('replaceCredentials')}
        />
      )}
      <Problem error={reguess.error ?? dryRun.error ?? preview?.problem} />
      {dryRun.isPending && <Loading />}
      {preview && !preview.problem && (
        <PreviewedRows preview={preview} isStale={isStale} choice={choice} choose={choose} />
      )}
    </Form>
  );
}
