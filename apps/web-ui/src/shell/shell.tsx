import { Burger, Button, Drawer, Loader } from '@mantine/core';
import { Compass } from 'lucide-react';
import { type ReactNode, Suspense, useEffect, useRef, useState } from 'react';
import { Link, Redirect, Route, Switch, useLocation } from 'wouter';
import { NULL_ID } from '../api/entities.js';
import { queryClient, useApi } from '../api/queries.js';
import { Bell } from '../inbox/bell.js';
import { isOffline, socket } from '../live/use-live.js';
import { useImagePolicy } from '../maps/tiles.js';
import { DialogHost } from '../ui/dialogs.js';
import { Empty, Loaded, Loading } from '../ui/states.js';
import { useStore } from '../ui/store.js';
import { Brand } from './brand.js';
import { ErrorBoundary } from './error-boundary.js';
import { PAGES } from './pages.js';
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
          <Frame />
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

function Frame(): ReactNode {
  const { authority, id } = useUser();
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
      {/* The visitor of a public dashboard has no inbox. */}
      {id.id !== NULL_ID && <Bell />}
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
          <Suspense
            fallback={
              <div className="page">
                <Loading />
              </div>
            }
          >
            <Switch>
              {pages.map(({ path, component: Content }) => (
                <Route key={path} path={path}>
                  <Content />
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
          </Suspense>
        </ErrorBoundary>
      </main>
      {useStore(isOffline) && (
        <div className="offline" role="status">
          <Loader size={14} color="currentColor" />
          Reconnecting. Live values are paused.
        </div>
      )}
    </div>
  );
}
