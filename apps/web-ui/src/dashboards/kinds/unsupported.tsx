import { sourcesOf } from '@thornbill/dashboards';
import { CircleAlert, Puzzle } from 'lucide-react';
import type { ReactNode } from 'react';
import { Empty } from '../../ui/index.js';
import { exportLatest } from '../data/export.js';
import { EntityTable } from './entities.js';
import type { Kind, ViewProps } from './kind.js';

export const unsupported: Kind<'unsupported'> = {
  label: 'Unsupported widget',
  icon: Puzzle,
  size: { w: 4, h: 3 },
  entities: 'optional',
  keys: 'many',
  takesClicks: true,
  isFlush: true,
  exportCsv: exportLatest,
  View,
};

function View({ widget }: ViewProps<'unsupported'>): ReactNode {
  if (widget.malformed)
    return (
      <Empty icon={CircleAlert} title="This widget is malformed">
        {widget.malformed.cause}
      </Empty>
    );
  const hasData = sourcesOf(widget).some(({ keys }) => keys.length > 0);
  return (
    <>
      <span className="subline widget-note" title={widget.originalType}>
        <Puzzle size={12} /> Not supported: {widget.originalType ?? 'an unknown type'}
      </span>
      {hasData && <EntityTable widget={widget} />}
    </>
  );
}
