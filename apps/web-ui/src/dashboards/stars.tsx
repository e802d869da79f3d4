import { ActionIcon, Anchor, Group, Tooltip } from '@mantine/core';
import { Star } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { api } from '../api/client.js';
import { perform, useApi } from '../api/queries.js';

const PATH = '/api/user/dashboards';

export function StarButton({ dashboardId }: { dashboardId: string }): ReactNode {
  const { starred = [], last = [] } = useApi(PATH).data ?? {};
  // Only the ten newest stars are listed.
  const isStarred = [...starred, ...last.filter((each) => each.starred)].some(
    ({ id }) => id === dashboardId,
  );
  const action = isStarred ? 'unstar' : 'star';
  return (
    <Tooltip label={isStarred ? 'Remove the star' : 'Star'}>
      <ActionIcon
        variant="default"
        size={36}
        aria-label="Star"
        aria-pressed={isStarred}
        onClick={() =>
          void perform(api.get(`${PATH}/{dashboardId}/{action}`, { dashboardId, action }))
        }
      >
        <Star size={16} fill={isStarred ? 'var(--mantine-color-yellow-5)' : 'none'} />
      </ActionIcon>
    </Tooltip>
  );
}

/** The user's starred dashboards, and then the last visited. */
export function Shortcuts(): ReactNode {
  const { starred = [], last = [] } = useApi(PATH).data ?? {};
  const recent = last.filter((each) => !each.starred).slice(0, 4);
  if (starred.length + recent.length === 0) return null;
  return (
    <Group component="nav" aria-label="Starred and recent dashboards" gap="4px 18px">
      {[...starred, ...recent].map(({ id, title }, index) => (
        <Anchor key={id} component={Link} href={`/dashboards/${id}`} size="sm" className="wrap">
          {index < starred.length && (
            <Star size={12} fill="currentColor" role="img" aria-label="Starred" />
          )}{' '}
          {title}
        </Anchor>
      ))}
      {recent.length > 0 && starred.length === 0 && <span className="subline">Last visited</span>}
    </Group>
  );
}
