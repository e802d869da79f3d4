import { Burger, Button, Drawer, Loader } from '@mantine/core';
import { Compass, Lock } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { Link, Redirect, Route, Switch, useLocation, useRoute } from 'wouter';
import { queryClient, useApi } from '../api/queries.js';
import { Bell } from '../inbox/bell.js';
import { isOffline, socket } from '../live/use-live.js';
import { useImagePolicy } from '../maps/tiles.js';
import { DialogHost } from '../ui/dialogs.js';
import { Empty, Loaded } from '../ui/states.js';
import { useStore } from '../ui/store.js';
import { Brand } from './brand.js';
import { ErrorBoundary } from './error-boundary.js';
import { DashboardPage, PAGES } from './pages.js';
import { Sidebar } from './sidebar.js';
import { UserContext, useUser } from './user.js';

/** Everything behind the login. It is mounted anew for each user, and keeps nothing of the last. */
export function Shell(): ReactNode {
  const user = useApi('/api/auth/user');
  const imagePolicy = useImagePolicy();
  if (imagePolicy.data === undefined) return <Loaded from={imagePolicy}>{() => null}</Loaded>;
  return (
    <Loaded from={user}>
      {(loaded) => (
        <UserContext value={loaded}>
          <Content />
          <OfflineNote />
          <DialogHost />
        </UserContext>
      )}
    </Loaded>
  );
}

export function forgetUser(): void {
  socket.close();
  queryClient.removeQueries({
    predicate: ({ queryKey }) => queryKey[0] !== '/api/noauth/branding',
  });
}

function OfflineNote(): ReactNode {
  return (
    useStore(isOffline) && (
      <div className="offline" role="status">
        <Loader size={14} color="currentColor" />
        Reconnecting. Live values are paused.
      </div>
    )
  );
}

/** `/dashboard/…` is a dashboard without the menu, as in ThingsBoard's links. Some users get nothing else. */
function Content(): ReactNode {
  const { isVisitor, isKeptToDashboards, additionalInfo, authority } = useUser();
  const { folder = '', id = '' } = useRoute('/:folder/:id')[1] ?? {};
  const isOnDashboard = folder === 'dashboard' || folder === 'dashboards';
  if (folder !== 'dashboard' && (isVisitor || isKeptToDashboards)) {
    const own = isOnDashboard ? id + location.search : String(additionalInfo?.defaultDashboardId);
    return isOnDashboard || !isVisitor ? (
      <Redirect to={`/dashboard/${own}`} replace />
    ) : (
      <main>
        <Empty icon={Lock} title="This link opens only its dashboard" />
      </main>
    );
  }
  if (folder !== 'dashboard' || authority === 'SYS_ADMIN') return <Frame />;
  return (
    <main>
      <ErrorBoundary key={id}>
        <DashboardPage dashboardId={id} />
      </ErrorBoundary>
    </main>
  );
}

function Frame(): ReactNode {
  const { authority } = useUser();
  const [location] = useLocation();
  const [isMenuOpen, setMenuOpen] = useState(false);
  const main = useRef<HTMLElement>(null);
  const pages = PAGES.filter(({ open }) => open.includes(authority));
  // An entity's tabs are one page.
  const page = location.split('/', 3).join('/');

  useEffect(() => {
    setMenuOpen(false);
    scrollTo(0, 0);
  }, [page]);

  return (
    <div className="frame">
      <button className="skip-link" onClick={() => main.current?.focus()}>
        Skip to content
      </button>
      <aside>
        <Sidebar pages={pages} />
      </aside>
      <header className="top-bar">
        <Burger size="sm" opened={isMenuOpen} onClick={() => setMenuOpen(true)} aria-label="Menu" />
        <Brand />
      </header>
      <Bell />
      <Drawer
        opened={isMenuOpen}
        onClose={() => setMenuOpen(false)}
        size={264}
        padding={0}
        withCloseButton={false}
        aria-label="Menu"
      >
        <Sidebar pages={pages} />
      </Drawer>
      <main ref={main} tabIndex={-1}>
        <ErrorBoundary key={page}>
          <Switch>
            {pages.map(({ path, component: Page }) => (
              <Route key={path} path={path}>
                <Page />
              </Route>
            ))}
            <Route path="/">
              <Redirect to="/tenants" replace />
            </Route>
            <Route path="/login">
              <Redirect to="/" replace />
            </Route>
            <Route>
              <Empty
                icon={Compass}
                title="There is no such page"
                action={
                  <Button component={Link} href="/" variant="default">
                    Go home
                  </Button>
                }
              >
                The link may be wrong, or meant for another kind of user.
              </Empty>
            </Route>
          </Switch>
        </ErrorBoundary>
      </main>
    </div>
  );
}
