import { MantineProvider } from '@mantine/core';
import { Notifications } from '@mantine/notifications';
import { QueryClientProvider } from '@tanstack/react-query';
import { lazy, type ReactNode, Suspense, useEffect, useState } from 'react';
import { Router, useLocation } from 'wouter';
import { queryClient } from './api/queries.js';
import { PUBLIC_ID, useLoggedInUserId } from './api/session.js';
import { ErrorBoundary } from './shell/error-boundary.js';
import { mayGoTo } from './shell/leave-guard.js';
import { forgetUser, Shell } from './shell/shell.js';
import { cssVariables, theme } from './theme/theme.js';

const LoginPages = lazy(() => import('./auth/login-pages.js'));
const VisitorLogin = lazy(() => import('./auth/visitor-login.js'));
const AcknowledgePage = lazy(() => import('./alarms/acknowledge-page.js'));

/** Links in mail lead here, whoever is logged in. */
const OPEN_TO_ALL = /^\/(login\/.+|\w+LinkExpired)$/;

export function App(): ReactNode {
  return (
    <MantineProvider theme={theme} cssVariablesResolver={cssVariables} defaultColorScheme="auto">
      <QueryClientProvider client={queryClient}>
        <Notifications position="bottom-right" limit={3} />
        <Router aroundNav={(go, to, options) => mayGoTo(to) && go(to, options)}>
          <ErrorBoundary>
            <Suspense>
              <Entrance />
            </Suspense>
          </ErrorBoundary>
        </Router>
      </QueryClientProvider>
    </MantineProvider>
  );
}

/** The login shows in place of any page, so that a link still leads there afterwards. */
function Entrance(): ReactNode {
  const [location] = useLocation();
  const userId = useLoggedInUserId();
  const [shownTo, setShownTo] = useState(userId);
  useEffect(() => {
    if (userId === shownTo) return;
    forgetUser();
    setShownTo(userId);
  }, [userId, shownTo]);
  if (userId !== shownTo) return null;
  if (location === '/acknowledge') return <AcknowledgePage />;
  if (userId === null && PUBLIC_ID !== null) return <VisitorLogin publicId={PUBLIC_ID} />;
  return userId === null || OPEN_TO_ALL.test(location) ? <LoginPages /> : <Shell />;
}
