import { Button, Group, Progress as Bar, Select, Text, TextInput } from '@mantine/core';
import { Download, FileSpreadsheet } from 'lucide-react';
import Papa from 'papaparse';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { Link, useLocation } from 'wouter';
import { useChange } from '../api/queries.js';
import { Form, optionsOf, SwitchField, useBinding } from '../forms/index.js';
import { useLeaveGuard } from '../shell/leave-guard.js';
import {
  ActionButtons,
  chooseFile,
  countOf,
  DataTable,
  Empty,
  formatNumber,
  Page,
  Panel,
  Problem,
  readFile,
  saveFile,
  Titled,
} from '../ui/index.js';
import { readTable, type Table } from './csv.js';
import { checkTargets, guessTargets, type Importable, needsKey, TARGETS } from './mapping.js';
import { dataRowsOf, type Plan, type Progress, runImport } from './run-import.js';

const SHOWN_FAILURES = 100;

async function open(file: File): Promise<Table & { name: string }> {
  if (/\.(xlsx?|ods|numbers)$/i.test(file.name))
    throw new Error(`${file.name} is a workbook. Save it as CSV first.`);
  const table = readTable(await readFile(file, 'readAsText'));
  if (table.rows.length === 0) throw new Error(`${file.name} is empty.`);
  return { ...table, name: file.name };
}

export default function ImportPage(): ReactNode {
  const noun: Importable = useLocation()[0].startsWith('/assets') ? 'asset' : 'device';
  const file = useChange(open);
  const parent =
    noun === 'asset'
      ? { label: 'Assets', href: '/assets' }
      : { label: 'Devices', href: '/devices' };
  return (
    <Page title={`Import ${noun}s`} parent={parent} layout="form">
      {file.data ? (
        <Import noun={noun} table={file.data} listHref={parent.href} restart={file.reset} />
      ) : (
        <>
          <section
            className="panel"
            style={{
              borderStyle: 'dashed',
              borderColor: 'var(--mantine-color-default-border)',
              paddingBlock: 32,
            }}
            onDragOver={(event) => event.preventDefault()}
            onDrop={(event) => {
              event.preventDefault();
              if (event.dataTransfer.files[0]) file.mutate(event.dataTransfer.files[0]);
            }}
          >
            <Empty
              icon={FileSpreadsheet}
              title="Drop a CSV file here"
              action={
                <Button
                  loading={file.isPending}
                  onClick={() => void chooseFile('.csv,.tsv,.txt').then(file.mutate)}
                >
                  Choose a file
                </Button>
              }
            >
              A row for each {noun}, with at least its name. You choose what the columns mean before
              anything is saved.
            </Empty>
          </section>
          <Problem error={file.error} />
        </>
      )}
    </Page>
  );
}

interface ImportProps {
  noun: Importable;
  table: Table & { name: string };
  listHref: string;
  restart: () => void;
}

function Import({ noun, table, listHref, restart }: ImportProps): ReactNode {
  const headings = Array.from(
    { length: table.width },
    (_, index) => table.rows[table.headerAt]?.cells[index] ?? '',
  );
  const plan = useBinding<Plan>(() => ({
    hasHeader: true,
    update: true,
    targets: guessTargets(headings, noun),
  }));
  const [progress, setProgress] = useState<Progress>();
  const isStopped = useRef(false);
  const stop = (): void => void (isStopped.current = true);
  useEffect(() => stop, []);
  const run = useChange(async () => {
    for await (const step of runImport(noun, table, plan.value)) {
      setProgress(step);
      if (isStopped.current) break;
    }
  });
  useLeaveGuard(run.isPending);

  if (progress) {
    return (
      <>
        <Outcome progress={progress} isRunning={run.isPending} error={run.error} />
        <Group gap="xs">
          {run.isPending ? (
            <Button variant="default" onClick={stop}>
              Stop
            </Button>
          ) : (
            <>
              <Button component={Link} href={listHref}>
                Show {noun}s
              </Button>
              <Button variant="default" onClick={restart}>
                Import another file
              </Button>
            </>
          )}
        </Group>
        <Failures failures={progress.failures} />
      </>
    );
  }

  const { hasHeader, targets } = plan.value;
  const rows = dataRowsOf(table, hasHeader);
  const start = (): void => {
    checkTargets(targets, noun);
    run.mutate();
  };
  const setHeader = (isOn: boolean): void =>
    plan.patch({
      hasHeader: isOn,
      targets: guessTargets(
        headings.map((heading) => (isOn ? heading : '')),
        noun,
      ),
    });
  const nameOf = (index: number): string => (hasHeader && headings[index]) || `Column ${index + 1}`;
  const change = (index: number, members: Partial<Plan['targets'][number]>): void =>
    plan.patch({
      targets: targets.map((target, at) => (at === index ? { ...target, ...members } : target)),
    });
  return (
    <Form
      submit={start}
      buttons={() => (
        <Group gap="xs">
          <Button type="submit" disabled={rows.length === 0}>
            Import {countOf(rows.length, 'row')}
          </Button>
          <Button variant="default" onClick={restart}>
            Choose another file
          </Button>
        </Group>
      )}
    >
      <Panel
        flush
        title={table.name}
        actions={
          <SwitchField
            label={`Line ${table.rows[table.headerAt]?.line ?? 1} is the header`}
            of={{ value: hasHeader, set: setHeader }}
          />
        }
      >
        <DataTable
          label="Columns"
          rows={[...targets.entries()]}
          keyOf={([index]) => String(index)}
          columns={[
            {
              title: 'Column',
              cell: ([index]) => (
                <Titled
                  title={<span className="row-lead">{nameOf(index)}</span>}
                  note={rows
                    .slice(0, 3)
                    .map(({ cells }) => cells[index]?.slice(0, 30))
                    .filter(Boolean)
                    .join(', ')}
                />
              ),
            },
            {
              title: 'Becomes',
              cell: ([index, { type }]) => (
                <Select
                  miw={130}
                  aria-label={`${nameOf(index)} becomes`}
                  allowDeselect={false}
                  data={optionsOf(TARGETS[noun])}
                  value={type}
                  onChange={(picked) => picked && change(index, { type: picked })}
                />
              ),
            },
            {
              title: 'Key',
              cell: ([index, target]) =>
                needsKey(target) && (
                  <TextInput
                    miw={100}
                    aria-label={`Key of ${nameOf(index)}`}
                    required
                    value={target.key}
                    onChange={(event) => change(index, { key: event.target.value })}
                  />
                ),
            },
          ]}
        />
      </Panel>
      <SwitchField
        label={`Also write attributes and time series to ${noun}s that exist`}
        description="A row with an existing name always updates its other fields."
        of={plan.at('update')}
      />
    </Form>
  );
}

function Outcome({
  progress,
  isRunning,
  error,
}: {
  progress: Progress;
  isRunning: boolean;
  error: Error | null;
}): ReactNode {
  const { done, total, created, updated, failures } = progress;
  return (
    <Panel
      title={isRunning ? 'Importing…' : done < total ? 'Import stopped' : 'Import finished'}
      description={`${formatNumber(done)} of ${countOf(total, 'row')}`}
    >
      <Bar value={(100 * done) / Math.max(total, 1)} animated={isRunning} aria-label="Progress" />
      <Text size="sm" role="status">
        {formatNumber(created)} created, {formatNumber(updated)} updated,{' '}
        {formatNumber(failures.length)} failed
      </Text>
      <Problem error={error} />
    </Panel>
  );
}

function Failures({ failures }: Pick<Progress, 'failures'>): ReactNode {
  if (failures.length === 0) return null;
  const download = (): void =>
    saveFile(
      'failed rows.csv',
      new Blob([Papa.unparse([...failures], { escapeFormulae: true })], { type: 'text/csv' }),
    );
  return (
    <Panel
      flush
      title={
        failures.length > SHOWN_FAILURES
          ? `The first ${SHOWN_FAILURES} rows that failed`
          : 'Rows that failed'
      }
      actions={
        <ActionButtons actions={[{ label: 'Download all', icon: Download, run: download }]} />
      }
    >
      <DataTable
        label="Rows that failed"
        rows={failures.slice(0, SHOWN_FAILURES)}
        keyOf={({ line }) => String(line)}
        columns={[
          { title: 'Line', cell: ({ line }) => line },
          { title: 'Cause', cell: ({ cause }) => cause },
        ]}
      />
    </Panel>
  );
}
