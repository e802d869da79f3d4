import { UnstyledButton } from '@mantine/core';
import { ArrowRight, ExternalLink, Link2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { Empty } from '../../ui/index.js';
import { useFirstEntity } from '../data/selection.js';
import { useView } from '../view/view.js';
import type { Kind, ViewProps } from './kind.js';

export const link: Kind<'link'> = {
  label: 'Links',
  icon: Link2,
  group: 'Text',
  size: { w: 3, h: 2 },
  defaults: { actions: [{ on: 'click', label: '', opens: 'url' }] },
  entities: 'optional',
  keys: 'none',
  takesClicks: true,
  View,
};

function View({ widget }: ViewProps<'link'>): ReactNode {
  const { run } = useView();
  const target = useFirstEntity(widget);
  const links = widget.actions?.filter(({ on }) => on === 'click') ?? [];
  if (links.length === 0) return <Empty icon={Link2} title="No links" />;
  return (
    <nav className="widget-links" aria-label="Links">
      {links.map((action, index) => (
        <UnstyledButton key={index} role="link" onClick={() => run(action, target?.entity)}>
          {action.label || action.url || 'Open'}
          {action.opens === 'url' && !action.url?.startsWith('/') ? (
            <ExternalLink size={15} />
          ) : (
            <ArrowRight size={15} />
          )}
        </UnstyledButton>
      ))}
    </nav>
  );
}
