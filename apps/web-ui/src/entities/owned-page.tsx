import type { ReactNode } from 'react';
import { AlarmList } from '../alarms/alarm-list.js';
import type { Asset, EntityRef, EntityView } from '../api/entities.js';
import { AuditList } from '../audit/audit-list.js';
import { useReadings } from '../live/values.js';
import { navigate } from '../shell/leave-guard.js';
import { useUser } from '../shell/user.js';
import {
  ActionMenu,
  type Actions,
  Facts,
  humanize,
  Page,
  PageTabs,
  Panel,
  type Tab,
  Time,
} from '../ui/index.js';
import { AttributesTab } from './attributes-tab.js';
import { EntityLink } from './entity-link.js';
import { HistoryTab } from './history-tab.js';
import { LiveValues } from './live-values.js';
import { descriptionOf, ownedActions, type OwnedKind } from './owned.js';
import { RelationsTab } from './relations-tab.js';

interface Props {
  kind: OwnedKind;
  entity: EntityRef;
  row: Asset | (EntityView & { label?: undefined });
  list: { label: string; href: string };
  editor: ReactNode;
  /** Beside those that every kind has. */
  facts: Record<string, ReactNode>;
  status?: ReactNode;
  actions?: Actions;
  tabs?: (Tab | false)[];
}

/** The page of an asset or an entity view. */
export function OwnedPage(props: Props): ReactNode {
  const { kind, entity, row, list, editor, status, actions = [], tabs = [] } = props;
  const user = useUser();
  return (
    <Page
      title={row.name}
      description={row.label}
      parent={list}
      status={status}
      actions={
        <ActionMenu
          large
          label={`${humanize(entity.entityType)} actions`}
          actions={[
            ...actions,
            ...ownedActions(kind, row, user, editor, () => navigate(list.href)),
          ]}
        />
      }
    >
      <PageTabs
        base={`${list.href}/${entity.id}`}
        tabs={[
          { path: 'overview', label: 'Overview', content: <Overview {...props} /> },
          {
            path: 'history',
            label: 'History',
            content: <HistoryTab entity={entity} name={row.name} />,
          },
          { path: 'attributes', label: 'Attributes', content: <AttributesTab entity={entity} /> },
          { path: 'alarms', label: 'Alarms', content: <AlarmList originator={entity} /> },
          ...tabs,
          user.isTenantAdmin && {
            path: 'audit-log',
            label: 'Audit log',
            content: <AuditList entity={entity} />,
          },
        ]}
      />
    </Page>
  );
}

function Overview({ entity, row, facts }: Props): ReactNode {
  const readings = useReadings(entity).data;
  return (
    <>
      {readings !== undefined && readings.size > 0 && (
        <LiveValues entity={entity} readings={readings} />
      )}
      <div className="split" style={{ '--columns': 'minmax(0, 5fr) minmax(0, 7fr)' }}>
        <Panel title="Details">
          <Facts
            of={{
              ...facts,
              Customer: row.customerTitle && (
                <EntityLink entity={row.customerId} name={row.customerTitle} />
              ),
              Created: <Time ts={row.createdTime} />,
              Description: descriptionOf(row),
              ID: <span className="mono">{entity.id}</span>,
            }}
          />
        </Panel>
        <RelationsTab entity={entity} />
      </div>
    </>
  );
}
