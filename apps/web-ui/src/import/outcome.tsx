import { Progress as Bar, Text } from '@mantine/core';
import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import {
  ActionButtons,
  countOf,
  DataTable,
  formatNumber,
  Panel,
  Problem,
  saveFile,
} from '../ui/index.js';
import type { Progress } from './run-import.js';

const SHOWN_FAILURES = 100;

export function Outcome({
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

export function Failures({
  progress: { failures, failedFile },
}: {
  progress: Progress;
}): ReactNode {
  if (failures.length === 0) return null;
  const download = (): void =>
    saveFile('failed rows.csv', new Blob([failedFile], { type: 'text/csv' }));
  return (
    <Panel
      flush
      title={
        failures.length > SHOWN_FAILURES
          ? `The first ${SHOWN_FAILURES} rows that failed`
          : 'Rows that failed'
      }
      description="Download them, mend them, and import that file."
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
