import { Button, Group } from '@mantine/core';
import { FileSpreadsheet } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { Link, useLocation } from 'wouter';
import { useChange } from '../api/queries.js';
import { useLeaveGuard } from '../shell/leave-guard.js';
import { chooseFile, Empty, Page, Problem, readFile } from '../ui/index.js';
import { guessMapping, MappingForm, type OpenFile } from './mapping-form.js';
import { carriedOver, type Importable, type Preview } from './mapping.js';
import { Failures, Outcome } from './outcome.js';
import { type Progress, runImport } from './run-import.js';

async function open(noun: Importable, file: File, last: Preview | undefined): Promise<OpenFile> {
  if (/\.(xlsx?|ods|numbers)$/i.test(file.name))
    throw new Error(`${file.name} is a workbook. Save it as CSV first.`);
  const text = await readFile(file, 'readAsText');
  if (text.trim() === '') throw new Error(`${file.name} is empty.`);
  const guess = await guessMapping(noun, text, { update: true });
  return { name: file.name, text, guess: { ...guess, mapping: carriedOver(last, guess) } };
}

export default function ImportPage(): ReactNode {
  const noun: Importable = useLocation()[0].startsWith('/assets') ? 'asset' : 'device';
  const [last, setLast] = useState<Preview>();
  const file = useChange((chosen: File) => open(noun, chosen, last));
  const parent =
    noun === 'asset'
      ? { label: 'Assets', href: '/assets' }
      : { label: 'Devices', href: '/devices' };
  return (
    <Page title={`Import ${noun}s`} parent={parent} layout="form">
      {file.data ? (
        <Import
          noun={noun}
          file={file.data}
          onStart={setLast}
          listHref={parent.href}
          restart={file.reset}
        />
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
  file: OpenFile;
  onStart: (previewed: Preview) => void;
  listHref: string;
  restart: () => void;
}

function Import({ noun, file, onStart, listHref, restart }: ImportProps): ReactNode {
  const [progress, setProgress] = useState<Progress>();
  const isStopped = useRef(false);
  const stop = (): void => void (isStopped.current = true);
  useEffect(() => stop, []);
  const run = useChange(async (previewed: Preview) => {
    onStart(previewed);
    for await (const step of runImport(noun, file.text, previewed, progress)) {
      setProgress(step);
      if (isStopped.current) break;
    }
  });
  useLeaveGuard(run.isPending);
  const start = (previewed: Preview): void => {
    isStopped.current = false;
    run.mutate(previewed);
  };

  if (progress) {
    const unfinished = progress.done < progress.total ? run.variables : undefined;
    return (
      <>
        <Outcome progress={progress} isRunning={run.isPending} error={run.error} />
        <Group gap="xs">
          {run.isPending ? (
            // The second click of a double click on Continue lands here.
            <Button variant="default" onClick={({ detail }) => detail < 2 && stop()}>
              Stop
            </Button>
          ) : (
            <>
              {unfinished && <Button onClick={() => start(unfinished)}>Continue</Button>}
              <Button component={Link} href={listHref} variant={unfinished ? 'default' : 'filled'}>
                Show {noun}s
              </Button>
              <Button variant="default" onClick={restart}>
                Import another file
              </Button>
            </>
          )}
        </Group>
        <Failures progress={progress} />
      </>
    );
  }

  return <MappingForm noun={noun} file={file} start={start} restart={restart} />;
}
