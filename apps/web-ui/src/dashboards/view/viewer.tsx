import { Button } from '@mantine/core';
import { type Translation, widgetsIn } from '@thornbill/dashboards';
import { LayoutDashboard, LogOut, Maximize, Minimize, Pencil, TriangleAlert } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { useLocation, useSearch } from 'wouter';
import { AlarmDrawer } from '../../alarms/alarm-drawer.js';
import { api } from '../../api/client.js';
import type { Dashboard } from '../../api/entities.js';
import { navigate } from '../../shell/leave-guard.js';
import { logOut, useUser } from '../../shell/user.js';
import {
  ActionButtons,
  ActionMenu,
  Dialog,
  Empty,
  IconButton,
  openDialog,
  Page,
  Panel,
} from '../../ui/index.js';
import { customersOf, dashboardActions } from '../dashboards.js';
import { Omissions } from '../omissions.js';
import { StarButton } from '../stars.js';
import { Grid } from './grid.js';
import { Crumbs, Toolbar } from './toolbar.js';
import { useAddress } from './use-address.js';
import { ViewContext } from './view.js';

export const LIST = { label: 'Dashboards', href: '/dashboards' };

interface Props extends Translation {
  stored: Dashboard;
  /** A home dashboard may show only its title and its states. */
  hidesToolbar?: boolean | undefined;
}

export function Viewer({ stored, dashboard, omissions, hidesToolbar }: Props): ReactNode {
  const { canManage, isTenantAdmin, isVisitor, isKeptToDashboards } = useUser();
  const address = useAddress(dashboard);
  const [[path], search] = [useLocation(), useSearch()];
  const { id } = stored.id;
  const isAlone = path.startsWith('/dashboard/');
  useEffect(() => {
    // The list of recent dashboards can do without one visit.
    if (!isVisitor)
      api
        .get('/api/user/dashboards/{dashboardId}/{action}', { dashboardId: id, action: 'visit' })
        .catch(() => undefined);
  }, [id, isVisitor]);

  const open = (folder: string, more = ''): void =>
    navigate(`/${folder}/${id}?${[search, more].filter(Boolean).join('&')}`);
  const setAlone = (is: boolean): void => {
    open(is ? 'dashboard' : 'dashboards');
    // A browser may refuse, and the page then only loses its menu.
    (is ? document.documentElement.requestFullscreen() : document.exitFullscreen()).catch(
      () => undefined,
    );
  };
  const manages = isTenantAdmin && !isAlone;
  const customers = manages && customersOf(stored);
  const report = (
    <Dialog title="Not carried over from ThingsBoard" size="lg">
      <Omissions of={omissions} />
    </Dialog>
  );
  const tools = (
    <>
      <Toolbar address={address} />
      {!isAlone && <StarButton dashboardId={id} />}
      {!isVisitor && !isKeptToDashboards && (
        <IconButton
          variant="default"
          icon={isAlone ? Minimize : Maximize}
          label={isAlone ? 'Leave full screen' : 'Full screen'}
          onClick={() => setAlone(!isAlone)}
        />
      )}
      {manages && (
        <>
          <ActionButtons
            actions={[
              canManage && {
                label: 'Edit',
                icon: Pencil,
                run: () => open('dashboards', 'edit=true'),
              },
            ]}
          />
          <ActionMenu
            large
            label="Dashboard actions"
            actions={dashboardActions(stored, canManage, () => navigate(LIST.href))}
          />
        </>
      )}
    </>
  );
  return (
    <ViewContext value={address.view}>
      <Page
        title={stored.title}
        layout="wide"
        parent={path.startsWith(LIST.href) ? LIST : undefined}
        status={
          <>
            <Crumbs address={address} />
            {customers && <span className="faint">Shared with {customers}</span>}
            {manages && omissions.length > 0 && (
              <Button
                variant="subtle"
                color="gray"
                size="compact-xs"
                leftSection={<TriangleAlert size={13} />}
                onClick={() => openDialog(report)}
              >
                {omissions.length} not carried over
              </Button>
            )}
          </>
        }
        actions={
          <>
            {!hidesToolbar && tools}
            {isKeptToDashboards && (
              <IconButton
                variant="default"
                icon={LogOut}
                label="Log out"
                onClick={() => void logOut()}
              />
            )}
          </>
        }
      >
        {widgetsIn(dashboard, address.view.state).length === 0 && (
          <Panel flush>
            <Empty icon={LayoutDashboard} title="This dashboard is empty" />
          </Panel>
        )}
        <Grid key={address.view.state.id} />
        {!isVisitor && <AlarmDrawer />}
      </Page>
    </ViewContext>
  );
}
